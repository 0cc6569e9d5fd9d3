"""The pipeline that every command shares: from targets to findings and changed texts."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from patcher.engine.choices import Choices
from patcher.engine.examiner import Examiner, with_repair
from patcher.engine.result import Result
from patcher.files.change import Change
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.rule import State


def examine(targets: Iterable[Target], choices: Choices, sources: Sources) -> list[Result]:
    """Run each rule on its targets as they stand, independently of the other rules."""
    return [with_repair(result, sources) for result in _findings(targets, choices, sources)]


def combine(
    results: Sequence[Result], choices: Choices, sources: Sources
) -> tuple[list[Result], list[Change]]:
    """Stack the repairs: each is made as on the text that the ones before it leave."""
    if not any(result.repair for result in results):
        return list(results), []
    from patcher.engine.stacking import Stack  # a clean check need not import it

    stack = Stack(results, Examiner(choices, sources), sources)
    stack.make_all()
    return stack.results(), stack.changes()


def states(targets: Iterable[Target], choices: Choices, sources: Sources) -> list[Result]:
    """The states that `examine` and `combine` give, for a caller that needs no repair.

    Unrecognised code may turn out to be `affected` once another rule's fix is made. So repairs are
    still made in the files around such code.
    """
    results = _findings(targets, choices, sources)
    in_doubt = _around_unrecognised_code(results)
    repaired = [with_repair(result, sources) for result in in_doubt]
    stacked, _ = combine(repaired, choices, sources)
    by_job = {result.job: result for result in stacked}
    return [by_job.get(result.job, result) for result in results]


def _findings(targets: Iterable[Target], choices: Choices, sources: Sources) -> list[Result]:
    listed = list(targets)
    sources.links.update({target.path: target.links for target in listed})
    examiner = Examiner(choices, sources)
    return [examiner.without_repair(job, sources) for job in examiner.finder.chosen(listed)]


def _around_unrecognised_code(results: Sequence[Result]) -> list[Result]:
    """The results that share a file with an unrecognised one, however indirectly."""
    paths: set[Path] = set()
    for result in results:
        if result.finding.state in (State.UNKNOWN, State.ACCEPTED):
            paths.update(result.target.files)
    while True:
        around = [result for result in results if not paths.isdisjoint(result.target.files)]
        reached = {path for result in around for path in result.target.files}
        if reached == paths:
            return around
        paths = reached
