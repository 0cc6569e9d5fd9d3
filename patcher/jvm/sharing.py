"""Let fixes share a run, since a run costs seconds, and still give each rule its own verdict.

Fixes share one only if they are independent: neither edits code that the other edits or rests
on. A fix that fails in a shared run is tried again alone, to place the blame.
"""

from collections.abc import Iterator, Mapping, Sequence

from patcher.engine.footprint import Footprint
from patcher.engine.merging import merged, repair_of
from patcher.files.sources import Sources
from patcher.java import JavaFile
from patcher.jvm.runner import Bench, Job, Reports, run_jobs
from patcher.jvm.trial import Runs, Trial

_Group = tuple[list[Trial], Sequence[JavaFile]]
"""Trials, and the files with all their fixes."""


def run_trials(trials: Sequence[Trial], sources: Sources, bench: Bench) -> dict[Trial, Runs]:
    groups = list(_groups([trial for trial in trials if trial.result.repair], sources))
    fixed = _jobs(groups)
    reports = run_jobs([*(trial.standing for trial in trials), *fixed.values()], bench)
    runs = {t: Runs(reports[t.standing], reports[fixed.get(t, t.standing)]) for t in trials}

    sharing = [trial for group, _ in groups if len(group) > 1 for trial in group]
    failed = [trial for trial in sharing if trial.fails_after_fix(runs[trial])]
    alone = _run_alone(failed, bench)
    to_blame = {t for t in failed if t.fails_after_fix(runs[t]._replace(fixed=alone[t]))}
    for group, _ in groups:
        for trial in alone.keys() & group:
            # A fix that fails alone explains its neighbours' failures. Otherwise, fixes clash.
            shared = runs[trial].fixed if to_blame.isdisjoint(group) else None
            runs[trial] = Runs(runs[trial].standing, alone[trial], shared)
    return runs


def _groups(trials: Sequence[Trial], sources: Sources) -> Iterator[_Group]:
    footprints = {trial: Footprint(trial.result, sources) for trial in trials}
    groups: list[list[Trial]] = []
    for trial in trials:
        if group := next((g for g in groups if _fits(trial, g, footprints)), None):
            group.append(trial)
        else:
            groups.append([trial])
    for group in groups:
        if files := merged([trial.result for trial in group], sources):
            yield group, files
        else:
            yield from map(_alone, group)


def _fits(trial: Trial, group: list[Trial], footprints: Mapping[Trial, Footprint]) -> bool:
    own = footprints[trial]
    return not any(own.disturbs(footprints[t]) or footprints[t].disturbs(own) for t in group)


def _alone(trial: Trial) -> _Group:
    return [trial], repair_of(trial.result).files


def _jobs(groups: Sequence[_Group]) -> dict[Trial, Job]:
    return {
        trial: trial.with_fixes(files, variant)
        for variant, (group, files) in enumerate(groups, 1)
        for trial in group
    }


def _run_alone(trials: Sequence[Trial], bench: Bench) -> dict[Trial, Reports]:
    jobs = _jobs([_alone(trial) for trial in trials])
    reports = run_jobs([*jobs.values()], bench)
    return {trial: reports[job] for trial, job in jobs.items()}
