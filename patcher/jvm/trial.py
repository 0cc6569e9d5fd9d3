"""Put one rule's fix on trial: run its scenarios before and after, and judge the outcomes."""

import re
from collections.abc import Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from patcher.console import warn
from patcher.engine.plan import Result
from patcher.errors import PatcherError
from patcher.files.sources import Sources
from patcher.java import JavaFile
from patcher.jvm.jars import Jars
from patcher.jvm.jdk import CompileError, Jdk
from patcher.jvm.proofs import Proof, Scenario
from patcher.rule import State
from patcher.tree import Tree

_RUNNER = Path(__file__).with_name("ScenarioRunner.java")


class Status(Enum):
    PASSED = "passed"
    FAILED = "failed"
    """In the way that the scenario expects."""
    ERROR = "error"
    """In any other way, or without running."""


class Outcome(NamedTuple):
    status: Status
    detail: str

    def word(self, scenario: Scenario) -> str:
        words = {Status.PASSED: scenario.passed, Status.FAILED: scenario.failed}
        return words.get(self.status, "ERROR")


class Row(NamedTuple):
    result: Result
    option: str | None
    scenario: Scenario
    before: Outcome | None
    after: Outcome

    @property
    def verdict(self) -> str:
        scenario, before, after = self.scenario, self.before, self.after.status
        if Status.ERROR in (after, before and before.status):
            return "ERROR"
        if after is Status.FAILED:
            # A fix of unknown make may miss what any of ours misses.
            if self.option in scenario.misses or (self.option is None and scenario.misses):
                return "known limit"
            return "NOT FIXED" if scenario.shows_bug else "HARM"
        if not scenario.shows_bug:
            return "no harm"
        if before and before.status is Status.FAILED:
            return "proved"
        return "NOT SHOWN" if before and self.result.finding.state is State.AFFECTED else "holds"

    @property
    def is_ok(self) -> bool:
        return self.verdict.islower()


class Bench(NamedTuple):
    jdk: Jdk
    jars: Jars
    seed: str


def try_fix(
    result: Result, proof: Proof, sources: Sources, bench: Bench, scratch: Path
) -> list[Row]:
    """A result without a repair gets the "after" half only, on the file as it stands."""
    rule, path = result.rule, result.target.path
    option = result.option.letter if result.option else result.finding.option
    tree = Tree(sources[path], sources)
    scenarios = [
        scenario
        for scenario in proof.scenarios
        if scenario.applies(option or rule.recommended, bench.jars.api)
        and all(map(tree.find, scenario.needs))
    ]
    if not scenarios:
        return []
    needed = {file.path for s in scenarios for name in s.needs if (file := tree.find(name))}
    tests = proof.sources(bench.jars.api) | {_RUNNER.name: _RUNNER.read_text("utf-8")}

    def half(name: str, view: Sources) -> list[Outcome]:
        warn(f"{rule.name}: compiling and running {len(scenarios)} scenarios, {name}...")
        files = [view[p] for p in dict.fromkeys([path, *view.changed, *needed])]
        return _run(files, tests, scenarios, bench, scratch / name)

    befores: Sequence[Outcome | None] = [None] * len(scenarios)
    if result.repair:
        befores = half("before", sources)
        try:
            afters = half("after", sources.with_changes(result.repair.files))
        except CompileError as error:  # the same code compiled before, so the fix is to blame
            afters = [Outcome(Status.ERROR, str(error))] * len(scenarios)
    else:
        afters = half("after", sources)
    return [Row(result, option, *row) for row in zip(scenarios, befores, afters, strict=True)]


def _run(
    files: list[JavaFile], tests: dict[str, str], scenarios: list[Scenario], bench: Bench, at: Path
) -> list[Outcome]:
    jdk, jars, seed = bench
    try:
        classes = jdk.compile({f.path.name: f.text for f in files} | tests, jars.paths, at)
    except CompileError as error:
        advice = "build this checkout's own jars, or pass --classpath"
        raise CompileError(f"cannot compile against {jars.origin}: {advice}\n{error}") from None
    properties = {
        "tests.seed": seed,
        "patcher.source": at / "src" / files[0].path.name,
        "java.io.tmpdir": at,
    }
    main: list[str | Path] = [_RUNNER.stem, at / "out", *(s.test for s in scenarios)]
    finished = jdk.run(main, [classes, *jars.paths], properties, cwd=at)
    if finished.status:
        raise PatcherError(
            f"the tests' JVM ended with {finished.status}:\n{finished.output[-2000:]}"
        )
    reports = ((at / "out" / str(index)).read_text("utf-8") for index in range(len(scenarios)))
    return [_outcome(*pair) for pair in zip(scenarios, reports, strict=True)]


def _outcome(scenario: Scenario, report: str) -> Outcome:
    status, _, trace = report.partition("\n")
    detail = "\n".join(trace.splitlines()[:8])
    if status == "passed":
        return Outcome(Status.PASSED, "")
    if status == "failed" and re.search(scenario.failure, trace):
        return Outcome(Status.FAILED, detail)
    return Outcome(Status.ERROR, detail or "the test did not run")
