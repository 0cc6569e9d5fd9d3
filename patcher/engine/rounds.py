"""Make the repairs of several jobs in memory, and check each result before it is kept."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from patcher.edit import Edit, splice
from patcher.engine.jobs import Job
from patcher.engine.judge import Attempt, Judge
from patcher.engine.repair import edits_by_file, overlap
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.java import JavaFile, Place
from patcher.rule import Rule, State
from patcher.tree import Tree

CLASH = "another rule's fix changes the same code"


class Rounds:
    """Makes fixes as Ruff does: all that do not overlap at once, and then again for the rest."""

    def __init__(self, jobs: Sequence[Job], judge: Judge, sources: Sources) -> None:
        self._jobs = jobs
        self._judge = judge
        self._original = sources
        self.sources = sources
        """The files with the fixes so far."""
        self.last: dict[Job, Attempt] = {}
        """For each job: the attempt that was made, or else the last one that was tried alone."""
        self.made: dict[Job, tuple[Rule, ...]] = {}
        """The jobs whose fixes are made, each with the rules that it builds on."""

    def run(self) -> None:
        while self._make_together() or self._make_one_at_a_time():
            pass

    def _make_together(self) -> bool:
        """Make all the repairs that do not overlap. Returns False if they fail the re-check."""
        attempts = (self._judge.with_repair(job, self.sources) for job in self._waiting())
        batch = _without_overlaps(attempt for attempt in attempts if attempt.repair)
        if self._make_if_harmless(batch):
            return True
        # One fix that is declined by itself is common, and should not slow the others down.
        sound = [attempt for attempt in batch if checked_alone(attempt, self.sources).repair]
        return len(sound) < len(batch) and self._make_if_harmless(sound)

    def _make_one_at_a_time(self) -> bool:
        """Make each repair on the text that the others leave. Returns False if none was made."""
        count_before = len(self.made)
        hiding = []
        for job in self._waiting():
            attempt = self._judge.with_repair(job, self.sources)
            attempt = self.last[job] = checked_alone(attempt, self.sources)
            if not attempt.repair:
                continue
            after = self.sources.with_changes(attempt.repair.files)
            if spoiled := self._spoiled_rule([attempt], after):
                self.last[job] = attempt.declining(f"{CLASH}: {spoiled.name}")
            elif self._hides_a_bug([attempt], after):
                hiding.append((attempt, after))
            else:
                self._keep([attempt], after)
        # A fix that keeps another rule from seeing its bug goes last, so that both may be made.
        if hiding and len(self.made) == count_before:
            attempt, after = hiding[0]
            self._keep([attempt], after)
        return len(self.made) > count_before

    def _waiting(self) -> list[Job]:
        return [job for job in self._jobs if job not in self.made]

    def _make_if_harmless(self, batch: Sequence[Attempt]) -> bool:
        with suppress(Decline):
            if batch:
                after = _recheck(batch, self.sources)
                if not self._spoiled_rule(batch, after) and not self._hides_a_bug(batch, after):
                    self._keep(batch, after)
                    return True
        return False

    def _keep(self, batch: Sequence[Attempt], after: Sources) -> None:
        self.made |= {attempt.job: self._needs(attempt) for attempt in batch}
        self.last |= {attempt.job: attempt for attempt in batch}
        self.sources = after

    def _spoiled_rule(self, batch: Sequence[Attempt], after: Sources) -> Rule | None:
        """A rule outside the batch whose fix is there now, and would be lost."""
        for job, state in self._other_states(batch):
            if state is State.FIXED or job in self.made:
                finding = self._judge.finding(job, after)
                if finding.is_open and finding.state is not state:
                    return job.rule
        return None

    def _hides_a_bug(self, batch: Sequence[Attempt], after: Sources) -> bool:
        """Whether a rule outside the batch would no longer recognise the bug that it sees now."""
        bugs = (State.AFFECTED, State.PARTIAL)
        return any(
            state in bugs and self._judge.finding(job, after).state not in (*bugs, State.FIXED)
            for job, state in self._other_states(batch)
        )

    def _other_states(self, batch: Sequence[Attempt]) -> Iterable[tuple[Job, State]]:
        own = {attempt.job for attempt in batch}
        others = (job for job in self._jobs if job not in own)
        return ((job, self._judge.finding(job, self.sources).state) for job in others)

    def _needs(self, attempt: Attempt) -> tuple[Rule, ...]:
        """The rules whose fixes a fix builds on. Empty if it can be made on the original files."""
        if not self.made:
            return ()
        on_disk = self._judge.with_repair(attempt.job, self._original)
        if checked_alone(on_disk, self._original).repair:
            return ()
        members = _edited_members(attempt)
        nearby = [job for job in self.made if members & _edited_members(self.last[job])]
        needed = (rule for job in nearby or self.made for rule in (*self.made[job], job.rule))
        return tuple(dict.fromkeys(needed))


def checked_alone(attempt: Attempt, sources: Sources) -> Attempt:
    """The attempt if its repair passes the re-check by itself, and else with the reason."""
    try:
        if attempt.repair:
            _recheck([attempt], sources)
    except Decline as reason:
        return attempt.declining(reason)
    return attempt


def _without_overlaps(attempts: Iterable[Attempt]) -> list[Attempt]:
    """The attempts whose edits have some code between them and each earlier one's."""
    batch = []
    taken: dict[JavaFile, list[Place]] = {}
    for attempt in attempts:
        assert attempt.repair
        places = [*map(_up_to_next_code, attempt.repair.edits)]
        if not any(overlap([place], taken.get(place.file, ())) for place in places):
            batch.append(attempt)
            for place in places:
                taken.setdefault(place.file, []).append(place)
    return batch


def _up_to_next_code(edit: Edit) -> Place:
    """An edit's span and the blanks after it. Two fixes may add the same line to one gap."""
    code = re.compile(r"\S").search(edit.file.code, edit.end)
    return Place(edit.file, edit.start, code.start() if code else len(edit.file.code))


def _recheck(batch: Sequence[Attempt], sources: Sources) -> Sources:
    """The files with these repairs made. Raises Decline unless they are sound, and all mended."""
    from patcher.engine import soundness  # a slow import

    repairs = [attempt.repair for attempt in batch if attempt.repair]
    edits = edits_by_file(repairs)
    files = repairs[0].files if len(repairs) == 1 else [splice(*each) for each in edits.items()]
    targets = {path: a.job.target.path for a in batch if a.repair for path in a.repair.paths}
    for before, after in zip(edits, files, strict=True):
        tree = Tree(sources[targets[before.path]], sources)
        soundness.require_sound(before, after, edits[before], tree, others=files)
        soundness.require_independent(before, after, edits[before], repairs)
        # What one fix takes away must not be excused by what another happens to change.
        if len(batch) > 1 and (excused := soundness.excused_members(before, after, edits[before])):
            for attempt in (a for a in batch if a.repair and overlap(a.repair.edits, excused)):
                _recheck([attempt], sources)
    changed = sources.with_changes(files)
    for attempt in batch:
        _require_mended(attempt, changed)
    return changed


def _require_mended(attempt: Attempt, changed: Sources) -> None:
    assert attempt.option and attempt.repair
    finding = attempt.job.detect(changed)
    if attempt.repair.remainder:
        is_mended = finding.is_open and len(finding.at) < len(attempt.finding.at)
    else:
        expected = State.PARTIAL if attempt.option.danger else State.FIXED
        is_mended = finding.state is expected and finding.option == attempt.option.letter
    if not is_mended:
        raise Decline(f"the result would fail the re-check ({finding.state}: {finding.message})")


def _edited_members(attempt: Attempt) -> set[tuple[str, str]]:
    """The file and the full name of each member that an attempt's repair edits."""
    assert attempt.repair
    return {
        (str(edit.file.path), member.full_name)
        for edit in attempt.repair.edits
        for member in edit.file.members
        if overlap([edit], [member])
    }
