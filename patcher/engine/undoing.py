"""Recognise a fix whose code later fixes have changed, by undoing those in memory."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from patcher.edit import Edit, splice
from patcher.engine.draft import draft, final_edits
from patcher.engine.jobs import Job
from patcher.engine.places import deciding_code, overlap
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.java import JavaFile, Place
from patcher.rule import Finding, Option, State

# Later fixes are undone in every order that works, up to this many tries. Then it stays unknown.
_MOST_TRIES = 200


class _Try(NamedTuple):
    undone: frozenset[Job]
    sources: Sources
    """The files without those fixes."""


class _Undo:
    """The edits that take one fix out. Most are never made, so the files are built on demand."""

    def __init__(self, edits: dict[JavaFile, list[Edit]]) -> None:
        self._edits = edits
        self._files: list[JavaFile] = []
        self.places = [Place(e.file, e.start, e.end) for some in edits.values() for e in some]

    def files(self) -> list[JavaFile]:
        if not self._files:
            self._files = [splice(file, edits) for file, edits in self._edits.items()]
        return self._files


def fixed_beneath(job: Job, others: Sequence[Job], sources: Sources) -> Finding | None:
    """`fixed`, if the job's fix is there once some of the other jobs' fixes are undone."""
    if not others:
        return None
    question = ("beneath", job, tuple(others))
    return sources.remembered(question, lambda view: _search(job, others, view))


def _search(job: Job, others: Sequence[Job], sources: Sources) -> Finding | None:
    tries = islice(_tries(job, others, sources), _MOST_TRIES)
    for _, same_depth in groupby(tries, key=lambda each: len(each.undone)):
        findings = {each.undone: job.detect(each.sources) for each in same_depth}
        # Undoing an earlier fix can leave code that only looks like this one. So if another way
        # to undo as many fixes shows the bug, the answer is no.
        if any(finding.is_bug for finding in findings.values()):
            return None
        for undone, finding in findings.items():
            if finding.state is State.FIXED:
                later = ", ".join(sorted(other.rule.name for other in undone))
                message = f"fixed, then changed by {later}"
                return Finding(State.FIXED, message, option=finding.option)
    return None


def _tries(job: Job, others: Sequence[Job], sources: Sources) -> Iterator[_Try]:
    """The ways to undo some of the other fixes, breadth first."""
    pending = deque([_Try(frozenset(), sources)])
    seen: set[frozenset[Job]] = set()
    while pending:
        last = pending.popleft()
        remaining = [other for other in others if other not in last.undone]
        in_doubt = _code_in_doubt(job, remaining, last.sources)
        for other in _in_files_of(in_doubt, remaining, last.sources):
            undone = last.undone | {other}
            if undone in seen or other.detect(last.sources).state is not State.FIXED:
                continue
            undo = _undo(other, last.sources)
            if undo and overlap(undo.places, in_doubt):
                seen.add(undone)
                deeper = _Try(undone, last.sources.with_changes(undo.files()))
                pending.append(deeper)
                yield deeper


def _code_in_doubt(job: Job, others: Sequence[Job], sources: Sources) -> list[Place]:
    """The job's own code, and that of the unknown fixes that overlap it, however indirectly.

    One of those may have to be uncovered and undone before the job's own fix shows.
    """
    places = deciding_code(job.detect(sources), job.target, sources)
    remaining = list(others)
    has_grown = True
    while has_grown:
        has_grown = False
        for other in _in_files_of(places, remaining, sources):
            finding = other.detect(sources)
            if finding.state is not State.UNKNOWN:
                remaining.remove(other)
                continue
            code = deciding_code(finding, other.target, sources)
            if overlap(code, places):
                remaining.remove(other)
                places += code
                has_grown = True
    return places


def _in_files_of(places: Sequence[Place], jobs: Sequence[Job], sources: Sources) -> list[Job]:
    """The jobs that have a file with one of these places. The others need not even be detected."""
    files = {place.file for place in places}
    return [job for job in jobs if not files.isdisjoint(map(sources.follow, job.target.files))]


def _undo(job: Job, sources: Sources) -> _Undo | None:
    def work(view: Sources) -> _Undo | None:
        assert job.rule.undo
        option = Option("undo", "Take the fix out", job.rule.undo, danger=None)
        try:
            drafted = draft(job.rule, option, job.target.path, view.locating(job.target.located))
            return _Undo({file: final_edits(file, [drafted]) for file in drafted.files})
        except Decline:
            return None

    return sources.remembered(("undo", job), work)
