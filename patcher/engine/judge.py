"""A rule's state on a target: what its detector says, and then what may settle an `unknown`."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby, islice

from patcher.edit import splice
from patcher.engine.choices import Choices, file_names
from patcher.engine.fingerprint import deciding_code, fingerprint, recorded_path
from patcher.engine.locate import Locator
from patcher.engine.repair import Repair, detect, draft
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.java import Place
from patcher.rule import Finding, Option, Rule, State

# Later fixes are undone in every order that works, up to this many tries. Then it stays unknown.
_MOST_TRIES = 200

Job = tuple[Rule, Target]


class Judge:
    def __init__(self, choices: Choices, sources: Sources) -> None:
        self._choices, self._origin = choices, sources.origin
        self._locator = Locator(choices.target_names, sources)
        self._neighbours = cache(self._find_neighbours)

    def jobs(self, targets: Sequence[Target], rules: Iterable[Rule]) -> Iterator[Job]:
        """Each rule with each of its targets."""
        for rule in rules:
            names = file_names(rule)
            own = [target for target in targets if target.found_at.name in names]
            for target in self._locator.targets(rule, own) if rule.paths else own:
                yield rule, target

    def finding(self, rule: Rule, target: Target, sources: Sources) -> Finding:
        finding = detected(rule, target, sources)
        is_namesake = rule.is_generated and finding.state is State.ABSENT
        if is_namesake and not self._has_own_file(rule, target, sources):
            message = f"found neither the code to change, nor another {rule.file} that has it"
            finding = Finding(State.UNKNOWN, message)
        if finding.state is not State.UNKNOWN:
            return finding
        job, others = (rule, target), tuple(self._neighbours(rule, target))
        search = partial(_beneath_later_fixes, job, others)
        if others and (beneath := sources.remembered((job, others), search)):
            return beneath
        return self._vouched_for(rule, target, finding, sources)

    def _has_own_file(self, rule: Rule, namesake: Target, sources: Sources) -> bool:
        paths = map(self._origin.resolve, self._locator.named(rule.file, namesake.top))
        others = (namesake._replace(found_at=path, path=path) for path in paths)
        return any(detected(rule, other, sources).state is not State.ABSENT for other in others)

    def _vouched_for(
        self, rule: Rule, target: Target, finding: Finding, sources: Sources
    ) -> Finding:
        accepted, path = (
            self._choices.for_tree(target.top, self._origin).accepted,
            recorded_path(target),
        )
        if not (entries := [e for e in accepted if (e.rule, e.path) == (rule.name, path)]):
            return finding
        now = fingerprint(finding, target, sources)
        if entry := next((entry for entry in entries if entry.fingerprint == now), None):
            return finding._replace(state=State.ACCEPTED, message=f"accepted: {entry.reason}")
        return finding._replace(message=f"changed since it was accepted: {finding.message}")

    def _find_neighbours(self, rule: Rule, target: Target) -> list[Job]:
        """The loaded rules that can be undone and share files with this one, however indirectly."""
        others = [r for r in self._choices.loaded.values() if r.undo and r is not rule]
        files, jobs = list(target.files), []
        for path in files if others else ():  # the list grows on the way
            place = target._replace(found_at=path, path=path, links=(), located=(), doubt=None)
            for other, its in self.jobs([place], others):
                if (other, its) not in jobs:
                    jobs.append((other, its))
                    files += [file for file in its.files if file not in files]
        return jobs


def detected(rule: Rule, target: Target, sources: Sources) -> Finding:
    if target.doubt:
        return Finding(State.UNKNOWN, target.doubt)
    return sources.remembered(
        ("detect", rule, target),
        lambda view: detect(rule, target.path, view.locating(target.located)),
    )


def _beneath_later_fixes(job: Job, others: Sequence[Job], sources: Sources) -> Finding | None:
    """`fixed`, if the rule's fix is there once other rules' fixes are taken out again.

    Taking out an earlier fix can hide the bug beside a lookalike of the fix. So no other way to
    take out as few fixes may show the bug.
    """
    undoings = islice(_undoings(job, others, sources), _MOST_TRIES)
    for _, as_few in groupby(undoings, key=lambda undoing: len(undoing[0])):
        findings = [(undone, detected(*job, view)) for undone, view in as_few]
        if any(finding.is_bug for _, finding in findings):
            return None
        for undone, finding in findings:
            if finding.state is State.FIXED:
                later = ", ".join(sorted(other.name for other, _ in undone))
                return Finding(State.FIXED, f"fixed, then changed by {later}", (), finding.option)
    return None


def _undoings(
    job: Job, others: Sequence[Job], sources: Sources
) -> Iterator[tuple[frozenset[Job], Sources]]:
    """The files with some of the other fixes undone, the fewest first."""
    pending: deque[tuple[frozenset[Job], Sources]] = deque([(frozenset(), sources)])
    seen = set()
    while pending:
        undone, view = pending.popleft()
        findings = {other: detected(*other, view) for other in others if other not in undone}
        in_doubt = _code_in_doubt(job, findings, view)
        for other, finding in findings.items():
            if finding.state is not State.FIXED or (more := undone | {other}) in seen:
                continue
            edits = undo.edits if (undo := _undo(*other, view)) else {}
            places = (Place(e.file, e.start, e.end) for some in edits.values() for e in some)
            if undo and _overlap(places, in_doubt):
                seen.add(more)
                pending.append((more, view.with_changes(undo.files)))
                yield pending[-1]


def _code_in_doubt(job: Job, others: dict[Job, Finding], sources: Sources) -> list[Place]:
    """The code that is worth uncovering: the rule's own, and that of unknown fixes on top of it."""
    places = deciding_code(detected(*job, sources), job[1], sources)
    unknown = [
        deciding_code(finding, target, sources)
        for (_, target), finding in others.items()
        if finding.state is State.UNKNOWN
    ]
    while touching := [code for code in unknown if _overlap(code, places)]:
        unknown = [code for code in unknown if code not in touching]
        places += [place for code in touching for place in code]
    return places


def _overlap(some: Iterable[Place], others: Sequence[Place]) -> bool:
    return any(
        a.file is b.file and a.start <= b.end and b.start <= a.end for a in some for b in others
    )


def _undo(rule: Rule, target: Target, sources: Sources) -> Repair | None:
    def undo(view: Sources) -> Repair | None:
        assert rule.undo
        option = Option("undo", "Take the fix out", rule.undo, None)
        try:
            drafted = draft(rule, option, target.path, view.locating(target.located))
        except Decline:
            return None
        return drafted._replace(files=[splice(*each) for each in drafted.edits.items()])

    return sources.remembered(("undo", rule, target), undo)
