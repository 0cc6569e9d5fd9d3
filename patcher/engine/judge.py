"""What a job comes to on one version of the files: its finding, and the repair for a bug."""

from functools import cache
from typing import NamedTuple

from patcher.engine.choices import Choices, begun_option
from patcher.engine.jobs import Job, jobs_of
from patcher.engine.locate import Locator
from patcher.engine.registry import file_names
from patcher.engine.repair import Repair
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.rule import Finding, Option, Rule, State

HOW_TO_SWITCH = (
    "to switch, restore the file with git, and any other file that the fix changed, and apply again"
)


class Attempt(NamedTuple):
    job: Job
    finding: Finding
    option: Option | None = None
    """The option to fix it with. None unless the finding is a bug."""
    repair: Repair | None = None
    declined: str | None = None
    """Why the finding, or a part of it, has no automatic fix."""

    def declining(self, reason: object) -> "Attempt":
        return self._replace(repair=None, declined=str(reason))


class Judge:
    """A job's state can depend on the settings and on other rules, and not only on its detector."""

    def __init__(self, choices: Choices, locator: Locator) -> None:
        self._choices = choices
        self._locator = locator
        self._undoable_at = cache(self._find_undoable)
        self._undoable_by_name: dict[str, list[Rule]] = {}
        for rule in (rule for rule in choices.flags.loaded.values() if rule.undo):
            for name in file_names(rule):
                self._undoable_by_name.setdefault(name, []).append(rule)

    def without_repair(self, job: Job, sources: Sources) -> Attempt:
        """A job's finding, and for a bug the option to fix it with."""
        finding, choices = self.finding(job, sources), self._choices.for_target(job.target)
        if finding.is_bug:
            return Attempt(job, finding, choices.option(job.rule, finding))
        named = choices.letters.get(job.rule.name)
        if finding.state is State.FIXED and named not in (None, finding.option):
            reason = f"{already_fixed(finding)}, not with the chosen {named}; {HOW_TO_SWITCH}"
            return Attempt(job, finding, declined=reason)
        return Attempt(job, finding)

    def with_repair(self, job: Job, sources: Sources) -> Attempt:
        """The same with the option's edits, not yet checked, or else with the reason for none."""
        attempt = self.without_repair(job, sources)
        if not (option := attempt.option):
            return attempt
        begun = begun_option(job.rule, attempt.finding)
        if begun and begun is not option:
            return attempt.declining(f"the file has part of option {begun.letter}; {HOW_TO_SWITCH}")

        def run_fix(view: Sources) -> Repair | str:
            try:
                return Repair(job, option, view)
            except Decline as reason:
                return str(reason)

        repair = sources.remembered(("repair", job, option), run_fix)
        if isinstance(repair, str):
            return attempt.declining(repair)
        if command := sources.origin.how_to_fetch(repair.paths):
            reason = f"it edits a file that this checkout leaves out. Bring it in with: {command}"
            return attempt.declining(reason)
        return attempt._replace(repair=repair, declined=repair.remainder)

    def finding(self, job: Job, sources: Sources) -> Finding:
        """The detector's finding, unless a later fix or an acceptance explains an `unknown`."""
        finding = job.detect(sources)
        if finding.state is State.ABSENT and self._has_lost_its_class(job, sources):
            message = f"found neither the code to change, nor another {job.rule.file} that has it"
            finding = Finding(State.UNKNOWN, message)
        if finding.state is not State.UNKNOWN:
            return finding
        from patcher.engine.undoing import fixed_beneath  # a clean check need not import it

        if fixed := fixed_beneath(job, self._undoable_neighbours(job), sources):
            return fixed
        return self._with_acceptance(job, finding, sources)

    def _has_lost_its_class(self, job: Job, sources: Sources) -> bool:
        """Whether a generated rule finds only unrelated classes of its class's name."""
        if not job.rule.is_generated:
            return False
        namesakes = self._locator.namesakes(job.rule.file, job.target)
        return all(Job(job.rule, each).detect(sources).state is State.ABSENT for each in namesakes)

    def _with_acceptance(self, job: Job, unknown: Finding, sources: Sources) -> Finding:
        """The finding as `accepted` if the settings vouch for this very code; else `unknown`."""
        from patcher.engine.fingerprint import fingerprint, recorded_path

        accepted = self._choices.settings_in(job.target.root).accepted
        path = recorded_path(job.target)
        entries = [e for e in accepted if e.rule == job.rule.name and e.path == path]
        if not entries:
            return unknown
        now = fingerprint(job.deciding_code(unknown, sources))
        for entry in entries:
            if entry.fingerprint == now:
                return unknown._replace(state=State.ACCEPTED, message=f"accepted: {entry.reason}")
        return unknown._replace(message=f"changed since it was accepted: {unknown.message}")

    def _undoable_neighbours(self, job: Job) -> list[Job]:
        """The other jobs that can be undone and share files with a job, however indirectly."""
        neighbours: dict[Job, None] = {}
        target = job.target
        paths = list(target.files)
        for path in paths:  # the list grows on the way
            plain = Target(path, path, target.given, target.root, target.is_in_git)
            for other in self._undoable_at(plain):
                if other.rule is not job.rule and other not in neighbours:
                    neighbours[other] = None
                    paths += [file for file in other.target.files if file not in paths]
        return list(neighbours)

    def _find_undoable(self, target: Target) -> list[Job]:
        """The jobs on this target of the loaded rules that can be undone."""
        rules = self._undoable_by_name.get(target.path.name, ())
        return [job for rule in rules for job in jobs_of(rule, [target], self._locator)]


def already_fixed(finding: Finding) -> str:
    """The words that say which option a fixed file has."""
    if finding.option:
        return f"already fixed with option {finding.option}"
    return "already fixed in another way"
