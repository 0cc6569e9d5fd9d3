"""Run one rule on one file: detect, fix in memory, and re-check the result."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from patcher.edit import Edit, close_gap, in_order, splice
from patcher.errors import Decline, FileError, PatcherError
from patcher.files.sources import Sources
from patcher.imports import Import, import_edits
from patcher.java import JavaFile, Unrecognised
from patcher.rule import Finding, Option, Remainder, Rule, State
from patcher.tree import Tree


class Repair(NamedTuple):
    edits: dict[JavaFile, list[Edit]]
    """In order, by file, the rule's own target first."""
    remainder: str | None
    """Why some of the finding's places are still open, if any are."""
    files: Sequence[JavaFile] = ()
    """The edited files as they are afterwards. Only the re-check gives them."""


def detect(rule: Rule, path: Path, sources: Sources) -> Finding:
    file = sources[path]
    _ = file.outline  # a file that is not whole has no state, whatever the rule looks at
    with _blaming(rule, path):
        tree = Tree(file, sources)
        try:
            finding = rule.detect(file, tree)
        except Unrecognised as difference:
            at, message = difference.at, str(difference)
            if at.file is not file:
                message += f" ({at.file.path.name}, line {at.line})"
            places = [at] if at.file is file else []
            return Finding(State.UNKNOWN, message, places, rests_on=rule.rests_on(file, tree))
        if not isinstance(finding, Finding):
            raise TypeError(f"its detector must return a Finding, not {finding!r}")
    return finding


def draft(rule: Rule, option: Option, path: Path, sources: Sources) -> Repair:
    """An option's edits, not yet checked. Raises Decline if the rule offers none."""
    target = sources[path]
    with _blaming(rule, path):
        steps = list(option.fix(target, Tree(target, sources)))
        if not all(isinstance(step, Edit | Import | Remainder) for step in steps):
            raise TypeError("a fix may only yield Edit, Import and Remainder")
    remainder = "; ".join(step.reason for step in steps if isinstance(step, Remainder)) or None
    touched = dict.fromkeys(step.file for step in steps if isinstance(step, Edit))
    if not touched:
        raise Decline(remainder or f"option {option.letter} has nothing more to change")

    by_file = {}
    for file in sorted(touched, key=lambda file: file is not target):
        edits = in_order(step for step in steps if isinstance(step, Edit) and step.file is file)
        needed = [step for step in steps if isinstance(step, Import) and step.file is file]
        imports = import_edits(file, needed, edits)
        by_file[file] = in_order(map(close_gap, in_order([*imports, *edits])))
    return Repair(by_file, remainder)


def repair(rule: Rule, option: Option, path: Path, sources: Sources, finding: Finding) -> Repair:
    """Fix a finding in memory. Raises Decline unless the result passes the re-check."""
    from patcher.engine.soundness import require_sound  # a clean check repairs nothing

    drafted, tree = draft(rule, option, path, sources), Tree(sources[path], sources)
    files = [splice(file, edits) for file, edits in drafted.edits.items()]
    for (before, edits), after in zip(drafted.edits.items(), files, strict=True):
        require_sound(before, after, edits, tree, others=files)
    result = detect(rule, path, sources.with_changes(files))
    if not _is_expected(result, option, finding, drafted.remainder):
        raise Decline(f"the result would fail the re-check ({result.state}: {result.message})")
    return drafted._replace(files=files)


def _is_expected(result: Finding, option: Option, before: Finding, remainder: str | None) -> bool:
    if remainder:
        return result.is_open and len(result.at) < len(before.at)
    expected = State.PARTIAL if option.danger else State.FIXED
    return (result.state, result.option) == (expected, option.letter)


@contextmanager
def _blaming(rule: Rule, path: Path) -> Iterator[None]:
    """Turn a crash in a rule into an error that names the rule's file."""
    try:
        yield
    except (Decline, PatcherError):
        raise
    except Exception as crash:
        cause = f"rule {rule.name} ({rule.module_path}) failed: {type(crash).__name__}: {crash}"
        raise FileError(path, cause) from crash
