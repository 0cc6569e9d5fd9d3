"""The pipeline that every command shares: from targets to findings and changed texts."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.engine.choices import Choices, begun
from patcher.engine.repair import Repair, detect, repair
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.java import JavaFile
from patcher.rule import Finding, Option, Rule, State

HOW_TO_SWITCH = "to switch, restore the file with git and apply again"


class Result(NamedTuple):
    """One rule on one target."""

    rule: Rule
    target: Target
    finding: Finding
    option: Option | None = None
    """The option chosen for an open finding."""
    repair: Repair | None = None
    declined: str | None = None
    """Why the finding, or a part of it, has no automatic fix."""

    @property
    def message(self) -> str:
        if self.declined:
            return f"{self.finding.message}. No automatic fix: {self.declined}"
        return self.finding.message

    @property
    def is_resolved(self) -> bool:
        """Whether `check` has nothing to say once the repair, if any, is written."""
        if self.option is None:
            return not self.finding.is_open
        return not (self.declined or self.option.danger)


class Change(NamedTuple):
    target: Target
    """The target whose fix this is. A fix may change other files of the target's tree too."""
    before: JavaFile
    after: JavaFile


def examine(targets: Iterable[Target], choices: Choices, sources: Sources) -> list[Result]:
    """Run each rule on its targets as they stand, independently of the other rules."""
    results: dict[Path, list[Result]] = {}
    for target in targets:
        sources.links[target.path] = target.links
        rules = [rule for rule in choices.rules if rule.file == target.found_at.name]
        results[target.path] = [_examine(r, target, choices, sources) for r in rules]
    return [result for of_target in results.values() for result in of_target]


def combine(
    results: Sequence[Result], choices: Choices, sources: Sources
) -> tuple[list[Result], list[Change]]:
    """Stack the repairs. A rule whose file another has changed runs again on the new text."""
    current, combined = sources, []
    causes: dict[Path, Target] = {}
    for result in results:
        if result.repair and any(file.path in current.changed for file in result.repair.files):
            result = _examine(result.rule, result.target, choices, current)
        if result.repair:
            current = current.with_changes(result.repair.files)
            causes |= {file.path: result.target for file in result.repair.files}
        combined.append(result)
    changes = [Change(target, sources[path], current[path]) for path, target in causes.items()]
    return [_rechecked(result, current) for result in combined], changes


def _examine(rule: Rule, target: Target, choices: Choices, sources: Sources) -> Result:
    finding = detect(rule, target.path, sources)
    if not finding.is_bug:
        return Result(rule, target, finding)
    option = choices.option(rule, finding)
    try:
        if (other := begun(rule, finding)) and other is not option:
            raise Decline(f"the file has part of option {other.letter}; {HOW_TO_SWITCH}")
        fix = repair(rule, option, target.path, sources, finding)
    except Decline as reason:
        return Result(rule, target, finding, option, declined=str(reason))
    return Result(rule, target, finding, option, fix, fix.remainder)


def _rechecked(result: Result, final: Sources) -> Result:
    """One rule's fix can undo another's. That must not pass for success."""
    path = result.target.path
    has_last_word = result.repair and final[path] in result.repair.files
    if path not in final.changed or has_last_word or not result.is_resolved:
        return result
    finding = detect(result.rule, path, final)
    if finding.state in (State.FIXED, State.ABSENT):
        return result
    option = result.option or result.rule.options[result.rule.recommended]
    declined = "another rule's fix changes the same code"
    return result._replace(finding=finding, option=option, declined=declined)
