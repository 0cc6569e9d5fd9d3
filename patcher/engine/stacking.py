"""Put many repairs on top of each other, so that `check` promises only what `apply` does.

The work goes in rounds. A round merges the repairs that are independent of each other, and checks
the result once. The others are made again on that result, for the next round.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.engine.examiner import Examiner, paths_behind_repair
from patcher.engine.footprint import Footprint
from patcher.engine.jobs import Job
from patcher.engine.merging import merged, repair_of
from patcher.engine.places import deciding_code
from patcher.engine.result import Result
from patcher.files.change import Change
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.java import JavaFile
from patcher.rule import Rule, State

_CLASH = "another rule's fix changes the same code"


class _Round(NamedTuple):
    results: Sequence[Result]
    """Those whose repairs it makes."""
    files: Sequence[JavaFile]
    """The files that it changes, as it leaves them."""


class _Harm(NamedTuple):
    """What a round does to the rules that are not in it."""

    spoils: Rule | None
    """A rule whose fix is there, and would be lost."""
    hides_a_bug: bool
    """Whether a rule that sees its bug now would no longer see it."""


class Stack:
    def __init__(self, results: Sequence[Result], examiner: Examiner, sources: Sources) -> None:
        self._examiner = examiner
        self._original = sources
        self._current = sources
        self._first = {result.job: result for result in results}
        """Each job's result on the original files."""
        self._waiting = dict(self._first)
        """The jobs that have made no fix yet, with their results on the current files."""
        self._made: dict[Job, Result] = {}

    def make_all(self) -> None:
        while next_round := self._harmless_round() or self._last_resort():
            for result in next_round.results:
                del self._waiting[result.job]
                earlier = list(self._made.values())
                self._made[result.job] = _stacked(self._first[result.job], result, earlier)
            self._current = self._current.with_changes(next_round.files)
            for job in self._waiting:
                self._waiting[job] = self._examiner.result(job, self._current)

    def results(self) -> list[Result]:
        return [
            self._made.get(job) or _passed_over(first, self._waiting[job])
            for job, first in self._first.items()
        ]

    def changes(self) -> list[Change]:
        """The changed files, in the order of their fixes, whichever round made each."""
        position = {job: index for index, job in enumerate(self._first)}

        def turn(result: Result) -> int:
            needed = [job for job in self._made if job.rule in result.needs]
            return max(position[job] for job in [result.job, *needed])

        causes: dict[Path, Target] = {}
        for result in sorted(self._made.values(), key=turn):
            for file in repair_of(result).files:
                causes[file.path] = result.target
        return [Change(cause, self._original[p], self._current[p]) for p, cause in causes.items()]

    def _harmless_round(self) -> _Round | None:
        largest = self._extended(_Round([], []), list(self._independent()))
        return largest if largest.results else None

    def _ready(self) -> list[Result]:
        return [result for result in self._waiting.values() if result.repair]

    def _independent(self) -> Iterator[Result]:
        """The repairs that need not wait for a fix that comes before them."""
        earlier: dict[Job, Footprint] = {}
        put_off: list[Footprint] = []
        unknown: list[Result] = []
        for job, result in self._waiting.items():
            if result.finding.state in (State.UNKNOWN, State.ACCEPTED):
                unknown.append(result)
            if not result.repair:
                continue
            own = Footprint(result, self._current)
            neighbours = [
                other for other in unknown if not own.paths.isdisjoint(other.target.files)
            ]
            must_wait = (
                any(other.disturbs(own) for other in earlier.values())
                or any(own.disturbs(other) for other in put_off)
                or any(self._may_build_on(other, earlier) for other in neighbours)
            )
            earlier[job] = own
            if must_wait:
                put_off.append(own)
            else:
                yield result

    def _may_build_on(self, unknown: Result, fixes: dict[Job, Footprint]) -> bool:
        """Whether a rule that does not know its code may see its bug once these fixes are made."""
        code = deciding_code(unknown.finding, unknown.target, self._current)
        for job, footprint in fixes.items():
            if footprint.paths.isdisjoint(unknown.target.files):
                continue
            if unknown.rule.is_generated:  # it may take several commits, so trying each will not do
                if footprint.touches(code):
                    return True
            elif unknown.job.detect(self._after(job)).is_bug:
                return True
        return False

    def _after(self, job: Job) -> Sources:
        return self._current.with_changes(repair_of(self._waiting[job]).files)

    def _extended(self, base: _Round, candidates: Sequence[Result]) -> _Round:
        """The round, with those candidates that do no harm. If some do, halving finds them."""
        if not candidates:
            return base
        results = [*base.results, *candidates]
        if files := merged(results, self._current):
            attempt = _Round(results, files)
            harm = self._harm(attempt)
            if not harm.spoils and not harm.hides_a_bug:
                return attempt
        if len(candidates) == 1:
            return base
        middle = len(candidates) // 2
        return self._extended(self._extended(base, candidates[:middle]), candidates[middle:])

    def _last_resort(self) -> _Round | None:
        """One repair alone: a harmless one, or else the first that only hides another's bug.

        One that would spoil a fix is declined.
        """
        first_that_hides = None
        for result in self._ready():
            alone = _Round([result], repair_of(result).files)
            harm = self._harm(alone)
            if harm.spoils:
                reason = f"{_CLASH}: {harm.spoils.name}"
                self._waiting[result.job] = result._replace(repair=None, declined=reason)
            elif not harm.hides_a_bug:
                return alone
            elif not first_that_hides:
                first_that_hides = alone
        return first_that_hides

    def _harm(self, attempt: _Round) -> _Harm:
        own = {result.job for result in attempt.results}
        changed = {file.path for file in attempt.files}
        after = self._current.with_changes(attempt.files)
        hides_a_bug = False
        for job in self._first:
            made = self._made.get(job)
            if job in own or (made and changed.isdisjoint(paths_behind_repair(made, after))):
                continue  # a re-check has seen its files as they will be
            new = self._examiner.judge.finding(job, after)
            if made and not new.is_open:
                continue
            old = self._examiner.judge.finding(job, self._current)
            if old.state is new.state:
                continue
            if new.is_open and (made or old.state is State.FIXED):
                return _Harm(job.rule, hides_a_bug)
            if old.is_bug and not new.is_bug:
                hides_a_bug = True
        return _Harm(None, hides_a_bug)


def _stacked(first: Result, now: Result, earlier: Sequence[Result]) -> Result:
    """The result for a fix that is made. Its places are those in the files as they are on disk."""
    if first.repair:
        return now._replace(finding=first.finding, alone=first.repair)
    needs = _needs(first, earlier)
    message = f"{now.finding.message} (builds on {', '.join(rule.name for rule in needs)})"
    finding = now.finding._replace(message=message, at=first.finding.at)
    return now._replace(finding=finding, alone=None, needs=needs)


def _needs(result: Result, earlier: Sequence[Result]) -> tuple[Rule, ...]:
    """The earlier fixes of its files, or else all earlier fixes, and those that they need."""
    own = result.target.files
    in_its_files = [other for other in earlier if not repair_of(other).paths.isdisjoint(own)]
    rules: list[Rule] = []
    for other in in_its_files or earlier:
        rules += [*other.needs, other.rule]
    return tuple(dict.fromkeys(rules))


def _passed_over(first: Result, now: Result) -> Result:
    """The result for a rule that makes no fix, given what it finds after the others' fixes."""
    result = first._replace(repair=None, alone=None)
    if now.finding.state is first.finding.state:
        return result._replace(declined=now.declined)
    if first.finding.is_bug:
        clash = _CLASH if now.finding.is_open else None
        result = result._replace(declined=now.declined or clash)
    return result._replace(afterwards=now.finding)
