import gc
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from patcher.cli.commands.shared import choice_flags, choices_from
from patcher.cli.reports import full_message, patcher_command, table
from patcher.cli.reports.table import Cell
from patcher.console import plain, say
from patcher.engine.choices import Choices
from patcher.engine.coverage import lost, no_file, unmet_requirements
from patcher.engine.plan import combine, find, states
from patcher.engine.result import Result
from patcher.errors import PatcherError
from patcher.files import git
from patcher.files.settings import SETTINGS_FILE
from patcher.files.snapshots import Repository
from patcher.files.sources import Sources
from patcher.files.targets import Target, find_scope
from patcher.rule import Rule, State

_WORST_FIRST = list(State)
_MOST_UNCOLLECTED_OBJECTS = 100_000  # about 40 MB; collecting sooner would slow a short run down
_Plan = Callable[[list[Target], Choices, Sources], list[Result]]


def run(args: Namespace) -> int:
    choices = choices_from(args)
    sources = Sources()
    here = Path.cwd()
    # The table shows states. Only JSON says why a fix is declined, which takes the repair.
    plan = _with_repairs if args.format == "json" else states
    if not args.refs:
        root = _work_tree(here, choices, sources)
        cells = list(_cells(None, root, plan, choices, sources))
    else:
        cells = []
        with Repository(here) as repository:
            for ref in repository.refs(args.refs, here, {*choices.target_names, SETTINGS_FILE}):
                sources = sources.at(ref)
                _free_earlier_refs()
                try:
                    cells += _cells(ref.name, here, plan, choices, sources)
                except PatcherError as error:
                    raise PatcherError(f"{plain(ref.name)}: {error}") from None
    choices.require_known_names()
    check = patcher_command("check", args.rules, choice_flags(args))
    optional = {name for name, rule in choices.loaded.items() if not rule.is_default}
    say(table.as_json(cells) if args.format == "json" else table.as_text(cells, optional, check))
    return int(any(cell.is_open for cell in cells))


def _free_earlier_refs() -> None:
    """A file and its members refer to each other, and `main` has made garbage collection rare."""
    if gc.get_count()[0] > _MOST_UNCOLLECTED_OBJECTS:
        gc.collect()


def _with_repairs(targets: list[Target], choices: Choices, sources: Sources) -> list[Result]:
    """The results as `check` gives them, with the reason for each declined fix."""
    results, _ = combine(find(targets, choices, sources), choices, sources)
    return results


def _work_tree(here: Path, choices: Choices, sources: Sources) -> Path:
    """The root of the work tree around this folder or, outside git, the folder itself."""
    if not (root := git.root_of(here)) and not sources.origin.search(here, choices.target_names):
        raise PatcherError("there is no work tree here; in a bare clone, name a REF, such as HEAD")
    return root or here


def _cells(
    ref: str | None, root: Path, plan: _Plan, choices: Choices, sources: Sources
) -> Iterator[Cell]:
    """A table cell for each rule, on one ref or on the work tree."""
    origin = sources.origin
    scope = find_scope([str(root)], choices.target_names, origin, may_be_empty=True)
    unmet: dict[str, str] = {}
    for folder in scope.settings:
        unmet.update(unmet_requirements(folder, choices, origin))
    results = plan(scope.targets, choices, sources)
    running = set(choices.for_tree(root, origin).rules)
    for rule in choices.loaded.values():
        own = [result for result in results if result.rule is rule]
        cause = unmet.pop(rule.name, None)
        # One folder may lack the file that it requires, while another has it.
        if any(result.is_open for result in own) or (own and not cause):
            yield _worst(ref, own, choices)
        elif cause or rule in running:
            # A ref with no target at all may keep Lucene under other names, or elsewhere.
            is_needed = rule in choices.selected or not scope.targets
            yield _without_file(ref, rule, is_needed, cause)
    for name, cause in unmet.items():
        yield Cell(ref, name, State.UNKNOWN, cause, is_open=True, lacks="not loaded")


def _worst(ref: str | None, results: Sequence[Result], choices: Choices) -> Cell:
    """The cell for a rule that has several files: that of the one in the worst state."""
    worst = min(results, key=lambda r: (not r.is_open, _WORST_FIRST.index(r.finding.state)))
    rule, finding = worst.rule, worst.finding
    message = full_message(worst, choices.rule_folders)
    return Cell(ref, rule.name, finding.state, message, worst.is_open, finding.option, rule.commit)


def _without_file(ref: str | None, rule: Rule, is_needed: bool, unmet: str | None) -> Cell:
    """The cell for a rule that found no file: `absent`, or `unknown` if it is needed."""
    is_open = is_needed or rule.is_generated or bool(unmet)
    state = State.UNKNOWN if is_open else State.ABSENT
    message = unmet or (lost(rule).message if rule.is_generated else no_file(rule))
    return Cell(ref, rule.name, state, message, is_open, commit=rule.commit, lacks="no file")
