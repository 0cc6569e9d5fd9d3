"""What every command gets from the engine, for each rule on each of its targets."""

from typing import NamedTuple

from patcher.engine.jobs import Job
from patcher.engine.repair import Repair
from patcher.files.targets import Target
from patcher.rule import Finding, Option, Rule


class Result(NamedTuple):
    """A job's finding, and what is done about it."""

    rule: Rule
    target: Target
    finding: Finding
    option: Option | None = None
    """The option to fix it with. None unless the finding is a bug."""
    repair: Repair | None = None
    declined: str | None = None
    """Why the finding, or a part of it, has no automatic fix."""
    chosen: str | None = None
    """The letter that the user asked for, by a flag or in the settings."""
    needs: tuple[Rule, ...] = ()
    """The rules whose fixes must be made first."""
    afterwards: Finding | None = None
    """The finding once the other rules' fixes are made, if they change its state."""
    has_file: bool = True
    """False for a rule that misses its files. The target is then where the first one was."""

    @property
    def job(self) -> Job:
        return Job(self.rule, self.target)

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
