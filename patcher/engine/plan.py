"""The pipeline that every command shares: from targets to findings and changed texts."""

from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.engine.choices import Choices, begun
from patcher.engine.judge import Job, Judge, detected
from patcher.engine.repair import Repair, repair
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.java import JavaFile
from patcher.rule import Finding, Option, Rule, State

HOW_TO_SWITCH = "to switch, restore the file with git and apply again"
_CLASH = "another rule's fix changes the same code"


class Result(NamedTuple):
    """One rule on one target."""

    rule: Rule
    target: Target
    finding: Finding
    option: Option | None = None
    """The option for an open finding."""
    repair: Repair | None = None
    declined: str | None = None
    """Why the finding, or a part of it, has no automatic fix."""
    chosen: str | None = None
    """The letter that the user asked for, by a flag or in the settings."""
    alone: Repair | None = None
    """The repair for the files as they are now. `repair` may be for what other fixes leave."""
    needs: tuple[Rule, ...] = ()
    """The rules whose fixes must be made first."""
    afterwards: Finding | None = None
    """What the other rules' fixes make of the state, where they change it."""
    has_file: bool = True
    """False for a rule that misses its files. The target is then where the first one was."""

    @property
    def message(self) -> str:
        if self.declined:
            return f"{self.finding.message}. No automatic fix: {self.declined}"
        return self.finding.message

    @property
    def is_open(self) -> bool:
        """Whether `check` reports it. That includes a fix with another option than the chosen."""
        return self.finding.is_open or self.declined is not None

    @property
    def is_resolved(self) -> bool:
        """Whether `check` has nothing to say once all the repairs are written."""
        if self.repair and self.option:
            return not (self.declined or self.option.danger)
        return not (self.declined or (self.afterwards or self.finding).is_open)


class Change(NamedTuple):
    target: Target
    """The target whose fix this is. A fix may change other files of the target's tree too."""
    before: JavaFile
    after: JavaFile


def examine(targets: Iterable[Target], choices: Choices, sources: Sources) -> list[Result]:
    """Run each rule on its targets as they stand, independently of the other rules."""
    planner = _Planner(choices, sources)
    return [planner.attempt(*job, sources) for job in planner.jobs(list(targets), sources)]


def combine(
    results: Sequence[Result], choices: Choices, sources: Sources
) -> tuple[list[Result], list[Change]]:
    """Stack the repairs: each is made on the text that the ones before it leave."""
    if not any(result.repair for result in results):
        return list(results), []
    planner, current = _Planner(choices, sources), sources
    now, made = list(results), dict[int, Result]()
    causes: dict[Path, Target] = {}
    while step := planner.next_fix(now, made, current):
        index, fix = step
        made[index] = _stacked(results[index], now[index], list(made.values()))
        causes |= {file.path: results[index].target for file in fix.files}
        current = current.with_changes(fix.files)
        now = [
            result if index in made else planner.attempt(result.rule, result.target, current)
            for index, result in enumerate(now)
        ]
    combined = [made.get(i) or _passed_over(result, now[i]) for i, result in enumerate(results)]
    return combined, [Change(target, sources[p], current[p]) for p, target in causes.items()]


class _Planner:
    def __init__(self, choices: Choices, sources: Sources) -> None:
        self._choices = choices
        self.judge = Judge(choices, sources)

    def jobs(self, targets: Sequence[Target], sources: Sources) -> list[Job]:
        """Each rule with each of its targets, in the order of the targets."""
        sources.links |= {target.path: target.links for target in targets}
        jobs: list[Job] = []
        for top in dict.fromkeys(target.top for target in targets):
            within = [target for target in targets if target.top == top]
            jobs += self.judge.jobs(within, self._choices.for_tree(top, sources.origin).rules)
        order = {target.path: index for index, target in enumerate(targets)}
        return sorted(jobs, key=lambda job: order.get(job[1].path, len(order)))

    def attempt(self, rule: Rule, target: Target, sources: Sources) -> Result:
        choices = self._choices.for_tree(target.top, sources.origin)
        finding = self.judge.finding(rule, target, sources)
        result = Result(rule, target, finding, chosen=choices.letter(rule))
        if not finding.is_bug:
            is_held = finding.state is State.FIXED and choices.is_named(rule)
            if is_held and finding.option != result.chosen:
                reason = f"{already_fixed(finding)}, not with the chosen {result.chosen}"
                return result._replace(declined=f"{reason}; {HOW_TO_SWITCH}")
            return result
        result = result._replace(option=(option := choices.option(rule, finding)))
        fix = sources.remembered(
            (rule, target, option),
            lambda view: _repair_or_reason(rule, option, target, view),
        )
        if isinstance(fix, str):
            return result._replace(declined=fix)
        if command := sources.origin.how_to_fetch(file.path for file in fix.files):
            reason = f"it edits a file that this checkout leaves out. Bring it in with: {command}"
            return result._replace(declined=reason)
        return result._replace(repair=fix, alone=fix, declined=fix.remainder)

    def next_fix(
        self, now: list[Result], made: dict[int, Result], current: Sources
    ) -> tuple[int, Repair] | None:
        """The fix to make next. One that would spoil a fix which is there is declined, in `now`."""
        last_resort = None
        for index, result in enumerate(now):
            if index in made or not result.repair:
                continue
            others = {i: other for i, other in enumerate(now) if i != index}
            upset = dict(self._upset_by(result.repair, others, made, current))
            if spoiled := [
                now[i].rule.name
                for i, (old, new) in upset.items()
                if new.is_open and (i in made or old.state is State.FIXED)
            ]:
                now[index] = result._replace(repair=None, declined=f"{_CLASH}: {spoiled[0]}")
            elif any(old.is_bug and not new.is_bug for old, new in upset.values()):
                last_resort = last_resort or (index, result.repair)  # the other goes first
            else:
                return index, result.repair
        return last_resort

    def _upset_by(
        self, fix: Repair, others: dict[int, Result], made: Container[int], current: Sources
    ) -> Iterator[tuple[int, tuple[Finding, Finding]]]:
        """The findings whose state a fix changes, before and after."""
        after, changed = current.with_changes(fix.files), {file.path for file in fix.files}
        for index, other in others.items():
            rule, target = other.rule, other.target
            if index in made and not changed & current.paths_behind((rule, target, other.option)):
                continue  # it has passed its re-check, on files that stay as they are
            old, new = (self.judge.finding(rule, target, view) for view in (current, after))
            if old.state is not new.state:
                yield index, (old, new)


def _repair_or_reason(rule: Rule, option: Option, target: Target, sources: Sources) -> Repair | str:
    finding = detected(rule, target, sources)
    try:
        if (other := begun(rule, finding)) and other is not option:
            raise Decline(f"the file has part of option {other.letter}; {HOW_TO_SWITCH}")
        return repair(rule, option, target.path, sources.locating(target.located), finding)
    except Decline as reason:
        return str(reason)


def _stacked(first: Result, now: Result, earlier: list[Result]) -> Result:
    """The result for a fix that is made. Its places are those in the files as they are on disk."""
    if first.repair:
        return now._replace(finding=first.finding, alone=first.repair)
    own = {*first.target.files}
    below = [r for r in earlier if r.repair and own & {file.path for file in r.repair.files}]
    needs = tuple(dict.fromkeys(rule for r in below or earlier for rule in (*r.needs, r.rule)))
    message = f"{now.finding.message} (builds on {', '.join(rule.name for rule in needs)})"
    finding = now.finding._replace(message=message, at=first.finding.at)
    return now._replace(finding=finding, alone=None, needs=needs)


def _passed_over(first: Result, now: Result) -> Result:
    """The result for a rule that makes no fix, given what it finds after the others' fixes."""
    result = first._replace(repair=None, alone=None)
    if now.finding.state is first.finding.state:
        return result._replace(declined=now.declined)
    if first.finding.is_bug:
        result = result._replace(declined=now.declined or (_CLASH if now.finding.is_open else None))
    return result._replace(afterwards=now.finding)


def already_fixed(finding: Finding) -> str:
    return (
        f"already fixed {f'with option {finding.option}' if finding.option else 'in another way'}"
    )
