"""The engine's front door. Every command makes a Planner, and asks it one of three questions."""

from collections.abc import Sequence

from patcher.engine.choices import Choices
from patcher.engine.coverage import lost_rules
from patcher.engine.jobs import Job, chosen_jobs
from patcher.engine.judge import Attempt, Judge
from patcher.engine.locate import Locator
from patcher.engine.result import Result
from patcher.engine.rounds import CLASH, Rounds, checked_alone
from patcher.files.change import ChangedFile
from patcher.files.sources import Sources
from patcher.rule import Rule


class Planner:
    def __init__(self, choices: Choices, sources: Sources) -> None:
        self.choices, self.sources = choices, sources
        sources.links.update({target.path: target.links for target in choices.scope.targets})
        locator = Locator(choices.flags.target_names, sources)
        self.jobs = chosen_jobs(choices, locator)
        self._judge = Judge(choices, locator)

    def fix_together(
        self, only: Sequence[Job] | None = None
    ) -> tuple[list[Result], list[ChangedFile]]:
        """What `apply` would do: the results with all the fixes made, and the changed files.

        Without `only`, there is also a result for each rule that has lost its files.
        """
        jobs = self.jobs if only is None else only
        on_disk = [self._judge.without_repair(job, self.sources) for job in jobs]
        rounds = Rounds(jobs, self._judge, self.sources)
        if any(attempt.option for attempt in on_disk):
            rounds.run()
        results = [
            self._result(first, rounds.last.get(first.job, first), rounds.made.get(first.job, ()))
            for first in on_disk
        ]
        targets = {path: r.target for r in results if r.repair for path in r.repair.paths}
        changes = [ChangedFile(t, self.sources[p], rounds.sources[p]) for p, t in targets.items()]
        if only is None:
            results += lost_rules(jobs, self.choices, self.sources.origin)
        return results, changes

    def fix_each_alone(self, only: Sequence[Job] | None = None) -> list[Result]:
        """Each job's result with its repair, as if no other rule ran."""
        jobs = self.jobs if only is None else only
        attempts = (self._judge.with_repair(job, self.sources) for job in jobs)
        return [self._result(a, checked_alone(a, self.sources)) for a in attempts]

    def states_only(self) -> list[Result]:
        """Results with the states that `fix_together` gives, but with as few repairs as possible.

        Unrecognised code may turn out to be `affected` once another rule's fix is made. So repairs
        are still made in the files around such code.
        """
        on_disk = [self._judge.without_repair(job, self.sources) for job in self.jobs]
        paths = {path for a in on_disk if a.finding.is_unrecognised for path in a.job.target.files}
        while True:
            around = [job for job in self.jobs if not paths.isdisjoint(job.target.files)]
            reached = {path for job in around for path in job.target.files}
            if reached == paths:
                break
            paths = reached
        repaired = {result.job: result for result in self.fix_together(around)[0]}
        return [repaired.get(first.job) or self._result(first, first) for first in on_disk]

    def _result(self, first: Attempt, last: Attempt, needs: tuple[Rule, ...] = ()) -> Result:
        """A job's result, from its attempt on the files on disk and its last one.

        The finding is that of the first, since the user can see only the files on disk.
        """
        job, finding, declined, afterwards = first.job, first.finding, last.declined, None
        if needs:
            message = f"{last.finding.message} (builds on {', '.join(rule.name for rule in needs)})"
            finding = last.finding._replace(message=message, at=finding.at)
        elif not last.repair and last.finding.state is not finding.state:
            afterwards = last.finding
            clash = CLASH if afterwards.is_open else None
            declined = (declined or clash) if finding.is_bug else first.declined
        option = last.option if last.repair else first.option
        chosen = self.choices.for_target(job.target).letter(job.rule)
        return Result(*job, finding, option, last.repair, declined, chosen, needs, afterwards)
