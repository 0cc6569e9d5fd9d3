"""Run one rule on one file: detect, fix in memory, and re-check the result."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.edit import Edit, splice
from patcher.engine.crashes import RunningRule
from patcher.engine.draft import Draft, draft, final_edits
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.java import JavaFile, Unrecognised
from patcher.rule import Finding, Option, Rule, State
from patcher.tree import Tree


class Repair(NamedTuple):
    """A draft that has passed the re-check."""

    draft: Draft
    edits: dict[JavaFile, list[Edit]]
    """For each file, from top to bottom, with those of the import lines."""
    files: Sequence[JavaFile]
    """The same files, as they are afterwards."""

    @property
    def paths(self) -> set[Path]:
        return {file.path for file in self.files}


def detect(rule: Rule, path: Path, sources: Sources) -> Finding:
    file = sources[path]
    file.require_whole()  # a damaged file has no state, whichever part the rule looks at
    tree = Tree(file, sources)
    with RunningRule(rule, path):
        try:
            finding = rule.detect(file, tree)
        except Unrecognised as difference:
            return _unknown(file, difference)._replace(rests_on=rule.rests_on(file, tree))
        if not isinstance(finding, Finding):
            raise TypeError(f"its detector must return a Finding, not {finding!r}")
    return finding


def _unknown(file: JavaFile, difference: Unrecognised) -> Finding:
    at = difference.at
    if at.file is file:
        return Finding(State.UNKNOWN, str(difference), [at])
    return Finding(State.UNKNOWN, f"{difference} ({at.file.path.name}, line {at.line})")


def repair(rule: Rule, option: Option, path: Path, sources: Sources, finding: Finding) -> Repair:
    """Fix a finding in memory. Raises Decline unless the result passes the re-check."""
    from patcher.engine.soundness import require_sound  # a clean check need not import it

    drafted = draft(rule, option, path, sources)
    edits = {file: final_edits(file, [drafted]) for file in drafted.files}
    files = [splice(file, edits[file]) for file in edits]
    tree = Tree(sources[path], sources)
    for before, after in zip(edits, files, strict=True):
        require_sound(before, after, edits[before], tree, others=files)
    result = detect(rule, path, sources.with_changes(files))
    if not is_mended(finding, result, option, drafted):
        raise Decline(f"the result would fail the re-check ({result.state}: {result.message})")
    return Repair(drafted, edits, files)


def is_mended(before: Finding, after: Finding, option: Option, drafted: Draft) -> bool:
    """Whether the rule says of the edited files what it should, given that draft."""
    if drafted.remainder:
        return after.is_open and len(after.at) < len(before.at)
    expected = State.PARTIAL if option.danger else State.FIXED
    return after.state is expected and after.option == option.letter
