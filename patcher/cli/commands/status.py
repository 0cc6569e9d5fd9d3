import gc
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from patcher.cli.commands.shared import check_choices, choice_flags, flags_from
from patcher.cli.reports import full_message, patcher_command, table
from patcher.cli.reports.table import Cell
from patcher.console import plain, say
from patcher.engine.choices import Choices
from patcher.engine.coverage import lost, no_file, unmet_requirements
from patcher.engine.flags import Flags
from patcher.engine.plan import Planner
from patcher.engine.result import Result
from patcher.errors import PatcherError
from patcher.files import git
from patcher.files.settings import SETTINGS_FILE, read_settings
from patcher.files.snapshots import Repository
from patcher.files.sources import Sources
from patcher.files.targets import find_scope
from patcher.rule import Rule, State

_WORST_FIRST = list(State)
_MOST_UNCOLLECTED_OBJECTS = 100_000  # about 40 MB; collecting sooner would slow a short run down


def run(args: Namespace) -> int:
    flags, sources, here = flags_from(args), Sources(), Path.cwd()
    cells: list[Cell] = []
    runs: list[Choices] = []

    def add_column(ref: str | None, root: Path, sources: Sources) -> None:
        scope = find_scope([str(root)], flags.target_names, sources.origin, may_be_empty=True)
        runs.append(Choices(flags, scope, read_settings(scope.settings, sources.origin)))
        cells.extend(_cells(ref, root, Planner(runs[-1], sources), args.format))

    if not args.refs:
        add_column(None, _work_tree(here, flags, sources), sources)
    else:
        with Repository(here) as repository:
            for ref in repository.refs(args.refs, here, {*flags.target_names, SETTINGS_FILE}):
                sources = sources.at(ref)
                _free_earlier_refs()
                try:
                    add_column(ref.name, here, sources)
                except PatcherError as error:
                    raise PatcherError(f"{plain(ref.name)}: {error}") from None
    check_choices(*runs)
    check = patcher_command("check", args.rules, choice_flags(args))
    optional = {name for name, rule in flags.loaded.items() if not rule.is_default}
    say(table.as_json(cells) if args.format == "json" else table.as_text(cells, optional, check))
    return int(any(cell.is_open for cell in cells))


def _free_earlier_refs() -> None:
    """A file and its members refer to each other, and `main` has made garbage collection rare."""
    if gc.get_count()[0] > _MOST_UNCOLLECTED_OBJECTS:
        gc.collect()


def _work_tree(here: Path, flags: Flags, sources: Sources) -> Path:
    """The root of the work tree around this folder or, outside git, the folder itself."""
    if not (root := git.root_of(here)) and not sources.origin.search(here, flags.target_names):
        raise PatcherError("there is no work tree here; in a bare clone, name a REF, such as HEAD")
    return root or here


def _cells(ref: str | None, root: Path, planner: Planner, output: str) -> Iterator[Cell]:
    """A table cell for each rule, on one ref or on the work tree."""
    choices, flags = planner.choices, planner.choices.flags
    by_folder = unmet_requirements(choices, planner.sources.origin)
    unmet = {name: cause for causes in by_folder.values() for name, cause in causes.items()}
    # The table shows states. Only JSON says why a fix is declined, which takes the repair.
    results = planner.fix_together(planner.jobs)[0] if output == "json" else planner.states_only()
    running = set(choices.rules_in(root))
    for rule in flags.loaded.values():
        own = [result for result in results if result.rule is rule]
        cause = unmet.pop(rule.name, None)
        # One folder may lack the file that it requires, while another has it.
        if any(result.is_open for result in own) or (own and not cause):
            yield _worst(ref, own, flags)
        elif cause or rule in running:
            # A ref with no target at all may keep Lucene under other names, or elsewhere.
            is_needed = rule in flags.selected or not choices.scope.targets
            yield _without_file(ref, rule, is_needed, cause)
    for name, cause in unmet.items():
        yield Cell(ref, name, State.UNKNOWN, cause, is_open=True, lacks="not loaded")


def _worst(ref: str | None, results: Sequence[Result], flags: Flags) -> Cell:
    """The cell for a rule that has several files: that of the one in the worst state."""
    worst = min(results, key=lambda r: (not r.is_open, _WORST_FIRST.index(r.finding.state)))
    rule, finding = worst.rule, worst.finding
    message = full_message(worst, flags.rule_folders)
    return Cell(ref, rule.name, finding.state, message, worst.is_open, finding.option, rule.commit)


def _without_file(ref: str | None, rule: Rule, is_needed: bool, unmet: str | None) -> Cell:
    """The cell for a rule that found no file: `absent`, or `unknown` if it is needed."""
    is_open = is_needed or rule.is_generated or bool(unmet)
    state = State.UNKNOWN if is_open else State.ABSENT
    message = unmet or (lost(rule).message if rule.is_generated else no_file(rule))
    return Cell(ref, rule.name, state, message, is_open, commit=rule.commit, lacks="no file")
