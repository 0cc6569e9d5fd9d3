"""What the commands that run rules have in common."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from patcher.console import plain, warn
from patcher.engine.choices import Choices
from patcher.engine.plan import HOW_TO_SWITCH, Change, Result, combine, examine
from patcher.engine.registry import load_rules
from patcher.errors import FileError
from patcher.files.sources import Sources
from patcher.files.targets import find_targets, resolve_given
from patcher.rule import State
from patcher.tree import Tree


def choices_from(args: Namespace) -> Choices:
    return Choices(
        load_rules(args.rules),
        select=args.select,
        ignore=args.ignore,
        fix=args.fix,
        unsafe=args.unsafe,
    )


def examine_paths(paths: Sequence[str], choices: Choices, sources: Sources) -> list[Result]:
    return examine(find_targets(paths, choices.target_names), choices, sources)


def plan_changes(
    paths: Sequence[str], choices: Choices, sources: Sources
) -> tuple[list[Result], list[Change]]:
    """What `diff` prints and `apply` writes."""
    results, changes = combine(examine_paths(paths, choices, sources), choices, sources)
    given = [resolve_given(path) for path in paths]
    for change in changes:
        _require_within(given, change, sources)
    return results, changes


def _require_within(given: list[Path], change: Change, sources: Sources) -> None:
    """A link must not lead a write out of the paths that were given."""
    path, target = change.before.path, change.target
    if path != target.path:  # another file of the target's tree
        tree = Tree(sources[target.path], sources)
        given = [*given, tree.lucene_dir or target.path.parent]
    if not any(path.is_relative_to(folder) for folder in given):
        cause = f"a link leads to {path}, outside the given paths; name that file to fix it"
        raise FileError(target.found_at, cause)


def announce_options(results: Sequence[Result]) -> None:
    """One line for each rule that runs with another option than the recommended one."""
    chosen = dict.fromkeys((r.rule, r.option) for r in results if r.option and r.repair)
    for rule, option in chosen:
        if option and option.letter != rule.recommended:
            danger = f"; it is unsafe: {option.danger}" if option.danger else ""
            warn(
                f"note: {rule.name} uses option {option.letter}, "
                f"not the recommended {rule.recommended}{danger}"
            )


def report_left_alone(results: Sequence[Result], choices: Choices) -> bool:
    """Say what was not changed, and why. Returns whether that leaves a request unmet."""
    unmet = False
    for result in results:
        rule, finding, where = result.rule, result.finding, plain(result.target.shown)
        wanted = choices.letter(rule) or (finding.option and rule.recommended)
        if result.declined:
            warn(f"{where}: {rule.name}: {result.message}")
            unmet = True
        elif finding.state is State.FIXED and wanted in rule.options.keys() - {finding.option}:
            how = f"with option {finding.option}" if finding.option else "in another way"
            warn(f"{where}: {rule.name}: already fixed {how}, so left alone; {HOW_TO_SWITCH}")
            unmet |= choices.is_named(rule)
    return unmet
