"""A rule's state on a target: what its detector says, and then what may settle an `unknown`."""

from functools import cache

from patcher.engine.choices import Choices
from patcher.engine.jobs import Job, JobFinder
from patcher.files.sources import Sources
from patcher.rule import Finding, State


class Judge:
    def __init__(self, choices: Choices, finder: JobFinder) -> None:
        self._choices = choices
        self._finder = finder
        self._neighbours = cache(finder.undoable_neighbours)

    def finding(self, job: Job, sources: Sources) -> Finding:
        finding = job.detect(sources)
        if finding.state is State.ABSENT and self._has_lost_its_class(job, sources):
            message = f"found neither the code to change, nor another {job.rule.file} that has it"
            finding = Finding(State.UNKNOWN, message)
        if finding.state is not State.UNKNOWN:
            return finding
        from patcher.engine.undoing import fixed_beneath  # a clean check need not import it

        if beneath := fixed_beneath(job, self._neighbours(job), sources):
            return beneath
        return self._with_acceptance(job, finding, sources)

    def _has_lost_its_class(self, job: Job, sources: Sources) -> bool:
        """A generated rule calls a namesake `absent`. That is wrong if the tree has only those."""
        if not job.rule.is_generated:
            return False
        findings = (other.detect(sources) for other in self._finder.namesakes(job))
        return all(finding.state is State.ABSENT for finding in findings)

    def _with_acceptance(self, job: Job, unknown: Finding, sources: Sources) -> Finding:
        from patcher.engine.fingerprint import fingerprint, recorded_path

        accepted = self._choices.for_tree(job.target.top, sources.origin).accepted
        path = recorded_path(job.target)
        entries = [e for e in accepted if e.rule == job.rule.name and e.path == path]
        if not entries:
            return unknown
        now = fingerprint(unknown, job.target, sources)
        for entry in entries:
            if entry.fingerprint == now:
                return unknown._replace(state=State.ACCEPTED, message=f"accepted: {entry.reason}")
        return unknown._replace(message=f"changed since it was accepted: {unknown.message}")
