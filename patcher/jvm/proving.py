"""Prove rules' fixes: choose the scenarios and the code to run, and judge the outcomes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import Enum, StrEnum, auto
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from patcher.engine.plan import Planner
from patcher.engine.result import Result
from patcher.errors import relative
from patcher.files.sources import Sources
from patcher.java import JavaFile
from patcher.jvm.jars import Jars
from patcher.jvm.jdk import CompileError, by_source_name, source_name
from patcher.jvm.platforms import folder_level, platform_of
from patcher.jvm.proofs import Proof, Scenario
from patcher.jvm.runner import RunEnvironment, Suite, SuiteResult, probe, run_suites
from patcher.rule import State
from patcher.tree import BACK_COMPAT_TESTS, Tree


class NoEvidence(Exception):
    """The scenarios say nothing about this code, for the reason given."""


class Status(Enum):
    PASSED = auto()
    FAILED = auto()  # in the way that the scenario expects
    ERROR = auto()  # failed in any other way, or did not run


class Outcome(NamedTuple):
    status: Status
    detail: str

    def label(self, scenario: Scenario) -> str:
        """The scenario's own word for passing or failing, or else "ERROR"."""
        words = {Status.PASSED: scenario.passed, Status.FAILED: scenario.failed}
        return words.get(self.status, "ERROR")


class ScenarioVerdict(StrEnum):
    PROVED = "proved"
    HOLDS = "holds"
    NO_HARM = "no harm"
    KNOWN_LIMIT = "known limit"
    NOT_SHOWN = "NOT SHOWN"
    NOT_FIXED = "NOT FIXED"
    HARM = "HARM"
    CLASH = "CLASH"
    ERROR = "ERROR"

    @property
    def is_ok(self) -> bool:
        return self in (self.PROVED, self.HOLDS, self.NO_HARM, self.KNOWN_LIMIT)


class ScenarioResult(NamedTuple):
    result: Result
    option: str
    scenario: Scenario
    before: Outcome | None
    """None if there is no fix to make."""
    after: Outcome
    clash: Outcome | None
    """How the scenario fails with all the fixes, if it does better with its own alone."""

    @property
    def verdict(self) -> ScenarioVerdict:
        scenario, state = self.scenario, self.result.finding.state
        before, after = self.before.status if self.before else None, self.after.status
        if Status.ERROR in (before, after):
            return ScenarioVerdict.ERROR
        if after is Status.FAILED:
            if self.option in scenario.misses:
                return ScenarioVerdict.KNOWN_LIMIT
            if scenario.unknown_only:
                return ScenarioVerdict.NOT_SHOWN
            return ScenarioVerdict.NOT_FIXED if scenario.shows_bug else ScenarioVerdict.HARM
        if self.clash:
            return ScenarioVerdict.CLASH
        # In a half-made or unsafe fix, the harm that it does is the bug.
        if before is Status.FAILED and (scenario.shows_bug or state is State.PARTIAL):
            return ScenarioVerdict.PROVED
        if not scenario.shows_bug:
            return ScenarioVerdict.NO_HARM
        if before and state is State.AFFECTED:
            return ScenarioVerdict.NOT_SHOWN
        return ScenarioVerdict.HOLDS


class ProofRun:
    """One rule's scenarios on one file: before and after its fix, or once if there is no fix.

    Unrecognised code may be like any safe option. It must then pass all the scenarios of one
    of them, and may miss only what that one misses.
    """

    def __init__(self, result: Result, proof: Proof, sources: Sources, jars: Jars) -> None:
        self.result, self._jars = result, jars
        finding, target = result.finding, sources[result.target.path]
        tree = Tree(target, sources)
        self._scenarios: dict[str, list[Scenario]] = {}
        for letter in _possible_options(result):
            fitting = proof.scenarios_for(finding, letter, jars.api)
            fitting = [scenario for scenario in fitting if all(map(tree.find, scenario.needs))]
            if any(s.shows_bug or not finding.is_unrecognised for s in fitting):
                self._scenarios[letter] = fitting
        if not self._scenarios:
            raise NoEvidence("none of its scenarios shows the bug on this tree")

        scenarios = [s for of_option in self._scenarios.values() for s in of_option]
        paths = [*result.target.files]
        paths += [place.file.path for place in (*finding.at, *finding.rests_on)]
        paths += [file.path for s in scenarios for name in s.needs if (file := tree.find(name))]
        edited = result.repair.files if result.repair else ()
        paths += [file.path for file in edited if not _is_back_compat_test(file)]
        self.files = [sources[path] for path in dict.fromkeys(paths)]
        tests = [*dict.fromkeys(scenario.test for scenario in scenarios)]

        self._probes: dict[str, str] = {}
        try:
            code = {name: self._with_probes(f) for name, f in by_source_name(self.files).items()}
        except CompileError as error:
            raise NoEvidence(str(error)) from None
        self._tests = [JavaFile(Path(name), text) for name, text in proof.sources(jars.api).items()]
        test_sources = {source_name(file): file.text for file in self._tests}
        platform = platform_of([*self.files, *self._tests])
        self.before = Suite(code, test_sources, source_name(target), tests, platform)
        self.after = self.suite_with(edited) if edited else self.before

    def suite_with(self, files: Sequence[JavaFile]) -> Suite:
        """The rule's suite on these versions of its files, and of other rules' files."""
        paths = {file.path for file in self.files}
        own = [file for file in files if file.path in paths]
        # Another rule's file in a multi-release folder would change the Java that this one gets.
        usable = [file for file in files if not (_is_back_compat_test(file) or folder_level(file))]
        code = {source_name(file): file.text for file in usable} | self.before.code
        code |= {source_name(file): file.text for file in own}
        platform = platform_of([*self.files, *self._tests, *usable, *own])
        return replace(self.before, code=code, platform=platform)

    def fails_alone(self, results: Mapping[Suite, SuiteResult]) -> bool:
        """Whether a scenario that should pass with the rule's own fix does not."""
        rows = self.judge(results)
        return any(row.after.status is not Status.PASSED and not row.verdict.is_ok for row in rows)

    def judge(
        self, results: Mapping[Suite, SuiteResult], together: SuiteResult | None = None
    ) -> list[ScenarioResult]:
        """A row for each scenario of the option that fits best. `together` had all the fixes.

        Raises NoEvidence if the scenarios pass without running the unrecognised code.
        """
        unfixed, fixed = results[self.before], results[self.after]
        if isinstance(unfixed, CompileError):
            raise CompileError(
                f"cannot compile against {self._jars.origin}: build this checkout's own jars, "
                f"or pass --classpath\n{unfixed}"
            )

        def row(letter: str, scenario: Scenario) -> ScenarioResult:
            before = _outcome(scenario, unfixed) if self.result.repair else None
            after, with_all = _outcome(scenario, fixed), _outcome(scenario, together or fixed)
            clash = None if with_all.status in (after.status, Status.PASSED) else with_all
            return ScenarioResult(self.result, letter, scenario, before, after, clash)

        tables = [[row(letter, s) for s in some] for letter, some in self._scenarios.items()]
        best = min(tables, key=_distance_from_option)
        reached = {name for row in best for name in unfixed[row.scenario.test].probes}
        missed = [what for name, what in self._probes.items() if name not in reached]
        if missed and all(row.verdict.is_ok for row in best):
            raise NoEvidence(f"its scenarios never run {missed[0]}")
        return best

    def _with_probes(self, file: JavaFile) -> str:
        """The file's text. If the code is unrecognised, its methods report when they are run."""
        finding, text = self.result.finding, file.text
        if not finding.is_unrecognised:
            return text
        is_target = file.path == self.result.target.path
        for member in reversed(file.members):
            start, end = member.start, member.end
            inside = file.skeleton.find("{", member.head.end, end) + 1
            is_constructor = member.parent and member.parent.name == member.name
            if member.kind != "method" or is_constructor or not inside:
                continue
            # Some method of the target must run in any case, or the tests use another class.
            names = {file.path.name: f"anything in {relative(file.path)}"} if is_target else {}
            if any(p.file.path == file.path and start <= p.start < end for p in finding.at):
                names[f"{source_name(file)}:{start}"] = f"{member.name}, where the code differs"
            self._probes |= names
            text = text[:inside] + "".join(map(probe, names)) + text[inside:]
        return text


def run_proofs(
    runs: Sequence[ProofRun], planner: Planner, env: RunEnvironment
) -> tuple[dict[Suite, SuiteResult], dict[ProofRun, SuiteResult]]:
    """The results before and after each fix alone, and each rule's result with all the fixes."""
    together = _suites_with_all_fixes(runs, planner)
    alone = [suite for run in runs for suite in (run.before, run.after)]
    results = run_suites([*dict.fromkeys(alone), *together.values()], env)
    unbroken = [run for run in runs if not (run.result.repair and run.fails_alone(results))]
    if len(unbroken) < len(runs):  # a broken fix must not make the others look as if they clash
        together = _suites_with_all_fixes(unbroken, planner)
        results |= run_suites([*together.values()], env)
    return results, {run: results[suite] for run, suite in together.items()}


def _suites_with_all_fixes(runs: Sequence[ProofRun], planner: Planner) -> dict[ProofRun, Suite]:
    if len(runs) < 2 or not any(run.result.repair for run in runs):
        return {}
    _, changes = planner.fix_together([run.result.job for run in runs])
    files = {file.path: file for run in runs for file in run.files}
    files |= {change.after.path: change.after for change in changes}
    return {run: run.suite_with([*files.values()]) for run in runs}


def _is_back_compat_test(file: JavaFile) -> bool:
    """Whether the file is a test that may need the backward-codecs jar to compile."""
    return any(folder.match(BACK_COMPAT_TESTS) for folder in file.path.parents)


def _possible_options(result: Result) -> list[str]:
    """The letters of the options that the code may have, the likeliest first."""
    rule, finding = result.rule, result.finding
    if result.option:
        return [result.option.letter]
    if finding.option and not finding.is_unrecognised:
        return [finding.option]
    safe = [option.letter for option in rule.options.values() if not option.danger]
    if result.chosen and result.chosen in safe:
        return [result.chosen]
    return sorted(safe, key=lambda letter: letter != rule.recommended)


def _distance_from_option(rows: Sequence[ScenarioResult]) -> tuple[float, ...]:
    """A sort key: how badly the code fits an option. Worst if the bug shows in every scenario."""
    still_show = [not row.verdict.is_ok for row in rows if row.scenario.shows_bug]
    if all(still_show):
        return (1,)
    wrong = sum(not row.verdict.is_ok for row in rows)
    return fmean(still_show), wrong, sum(row.verdict is ScenarioVerdict.KNOWN_LIMIT for row in rows)


def _outcome(scenario: Scenario, results: SuiteResult) -> Outcome:
    if isinstance(results, CompileError):  # the same code compiled before, so the fix is to blame
        return Outcome(Status.ERROR, str(results))
    status, _, trace = results[scenario.test]
    detail = "\n".join(trace.splitlines()[:8])
    if status == "passed":
        return Outcome(Status.PASSED, "")
    if status == "failed" and re.search(scenario.failure, trace):
        return Outcome(Status.FAILED, detail)
    return Outcome(Status.ERROR, detail or "the test did not run")
