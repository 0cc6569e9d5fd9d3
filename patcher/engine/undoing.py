"""Recognise a fix whose code later fixes have changed, by undoing those in memory."""

from collections.abc import Iterator, Sequence

from patcher.engine.jobs import Job
from patcher.engine.repair import Repair, edits_by_file, overlap
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.java import Place
from patcher.rule import Finding, Option, State

# Later fixes are undone in every order that helps, up to this many ways. Then it stays unknown.
_MOST_ATTEMPTS = 200


def fixed_beneath(job: Job, others: Sequence[Job], sources: Sources) -> Finding | None:
    """A `fixed` finding if the job's fix shows once some other fixes are undone; else None."""
    if not others or _only_lacks_an_import(job, job.detect(sources)):
        return None
    question = ("beneath", job, tuple(others))
    return sources.remembered(question, lambda view: _search(job, others, view))


def _search(job: Job, others: Sequence[Job], sources: Sources) -> Finding | None:
    """Undo one other fix, then two, and so on. Returns the `fixed` finding that shows, or None."""
    attempts: dict[frozenset[Job], Sources] = {frozenset(): sources}
    attempts_left = _MOST_ATTEMPTS
    while attempts and attempts_left > 0:
        deeper: dict[frozenset[Job], Sources] = {}
        for undone, files in attempts.items():
            remaining = [other for other in others if other not in undone]
            for other, without in _helpful_undos(job, remaining, files):
                deeper.setdefault(undone | {other}, without)
            if len(deeper) > attempts_left:
                break
        attempts, attempts_left = deeper, attempts_left - len(deeper)
        findings = {undone: job.detect(files) for undone, files in attempts.items()}
        # Undoing an earlier fix can leave code that only looks like this one. So if another way
        # to undo as many fixes shows the bug, the answer is no.
        if any(finding.is_bug for finding in findings.values()):
            return None
        for undone, finding in findings.items():
            # Undoing brings no import back, so a change that only lacks one is there too.
            if finding.state is State.FIXED or _only_lacks_an_import(job, finding):
                later = ", ".join(sorted(other.rule.name for other in undone))
                message = f"fixed, then changed by {later}"
                return Finding(State.FIXED, message, option=finding.option)
    return None


def _only_lacks_an_import(job: Job, finding: Finding) -> bool:
    return job.rule.is_generated and finding.state is State.UNKNOWN and bool(finding.option)


def _helpful_undos(
    job: Job, others: Sequence[Job], sources: Sources
) -> Iterator[tuple[Job, Sources]]:
    """Each other job whose undoing changes what the unknown jobs find, with the files after it."""
    unknown, code = _unknown_around(job, others, sources)
    messages = [each.detect(sources).message for each in unknown]
    for other in _with_a_file_of(code, others, sources):
        if other.detect(sources).state is not State.FIXED:
            continue
        undo = _undo(other, sources)
        if undo and overlap(undo.edits, code):
            without = sources.with_changes(undo.files)
            pairs = zip(unknown, messages, strict=True)
            if any(each.detect(without).message != message for each, message in pairs):
                yield other, without


def _unknown_around(
    job: Job, others: Sequence[Job], sources: Sources
) -> tuple[list[Job], list[Place]]:
    """The job and the unknown jobs whose code overlaps its own, however indirectly; and that code.

    One of those may have to be uncovered and undone before the job's own fix shows.
    """
    unknown = [job]
    code: list[Place] = []
    for each in unknown:  # the list grows on the way
        own = each.deciding_code(each.detect(sources), sources)
        code += own
        for other in _with_a_file_of(own, others, sources):
            finding = other.detect(sources)
            is_new = finding.state is State.UNKNOWN and other not in unknown
            if is_new and overlap(other.deciding_code(finding, sources), own):
                unknown.append(other)
    return unknown, code


def _with_a_file_of(places: Sequence[Place], jobs: Sequence[Job], sources: Sources) -> list[Job]:
    """The jobs that have a file with one of these places. The others need not even be detected."""
    files = {place.file for place in places}
    return [job for job in jobs if not files.isdisjoint(map(sources.follow, job.target.files))]


def _undo(job: Job, sources: Sources) -> Repair | None:
    """The edits that take a job's fix out again. None if its rule declines that."""

    def run(view: Sources) -> Repair | None:
        assert job.rule.undo
        try:
            undo = Repair(job, Option("undo", "Take the fix out", job.rule.undo, None), view)
            edits_by_file([undo])  # it declines what cannot be spliced
        except Decline:
            return None
        return undo

    return sources.remembered(("undo", job), run)
