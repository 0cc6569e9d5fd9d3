import re
import secrets
import tempfile
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from patcher.cli.commands.shared import (
    announce_options,
    flags_from,
    planner_for_paths,
    planner_for_release,
    report_left_alone,
    rules_without_files,
)
from patcher.cli.reports import accept_command
from patcher.console import say, warn
from patcher.engine.coverage import no_file
from patcher.engine.flags import Flags
from patcher.engine.plan import Planner
from patcher.engine.result import Result
from patcher.errors import PatcherError
from patcher.files.settings import SETTINGS_FILE
from patcher.files.sources import Sources
from patcher.jvm import jars
from patcher.jvm.compiling import Compiler
from patcher.jvm.jdk import Jdk, JdkTooOld
from patcher.jvm.proofs import Proof
from patcher.jvm.proving import NoEvidence, ProofRun, ScenarioResult, run_proofs
from patcher.jvm.report import Skip, VerifyReport
from patcher.jvm.runner import RunEnvironment
from patcher.rule import State
from patcher.tree import VERSION_CLASS, Tree, class_file, java_level

_NO_SCENARIOS = "it has no scenarios"


class _Worklist(NamedTuple):
    """Which results `verify` proves, which it only compiles, and which it skips."""

    proofs: list[tuple[Result, Proof]]
    to_compile: list[Result]
    """Code that no scenario tests. It is among the skips too."""
    skips: list[Skip]

    def skip(self, result: Result, reason: str) -> None:
        self.skips.append(Skip(result.rule.name, reason, result.finding.is_open))

    def only_compile(self, result: Result, reason: str) -> None:
        self.skip(result, reason)
        self.to_compile.append(result)


def run(args: Namespace) -> int:
    flags = flags_from(args)
    seed = (args.seed or secrets.token_hex(8)).upper()
    if not re.fullmatch("[0-9A-F]{1,16}", seed):
        raise PatcherError(f"--seed {args.seed}: give up to 16 hex digits, such as DEADBEEF")
    # Fail before the download.
    jdk = Jdk(java_level(jars.parse_release(args.release))) if args.release else None

    with tempfile.TemporaryDirectory(prefix="patcher-") as folder:
        scratch, released = Path(folder).resolve(), None
        path = args.path or "."
        if args.release and not args.path:
            path = str(scratch / "lucene")
            released = jars.from_release(args.release, sources_into=Path(path))
            planner = planner_for_release(Path(path), flags)
        else:
            planner = planner_for_paths([path], flags, Sources())
        results, (stacked, changes) = planner.fix_each_alone(), planner.fix_together()
        announce_options(results, flags)
        without_files = rules_without_files([path], results, planner)
        lost = {result.rule for result in stacked if not result.has_file}
        skips = [Skip(rule.name, no_file(rule), is_open=rule in lost) for rule in without_files]
        ignored = planner.choices.ignored_by_settings
        skips += [Skip(rule.name, f"{SETTINGS_FILE} ignores it", is_open=False) for rule in ignored]
        work = _Worklist([], [], skips)
        among_others = {result.job: result for result in stacked}
        for alone in results:
            _add_result(work, alone, among_others[alone.job])
        if not (work.proofs or work.to_compile):
            raise _nothing_to_run_error(skips)
        unmet = [r.rule.name for r, _ in work.proofs if _is_unmet(r, flags)]

        found = _find_jars(args, released, work, planner.sources)
        if not jdk or args.classpath:
            jdk = Jdk(java_level(found.version))
        env = RunEnvironment(jdk, found, seed, scratch)
        rows = _prove(work, planner, env)
        compiled = []
        if work.to_compile:
            warn(f"Compiling what has no scenarios on {found.origin}, {jdk}...")
            compiled = Compiler(planner, stacked, changes, env).compile_all(work.to_compile)
    if not (rows or compiled):
        raise _nothing_to_run_error(skips)

    accept_commands = [
        accept_command(result, flags.rule_folders)
        for result, _ in work.proofs
        if result.finding.state is State.UNKNOWN
        if {row.verdict.is_ok for row in rows if row.result is result} == {True}
    ]
    report = VerifyReport(rows, compiled, skips, unmet, accept_commands, env)
    say(report.json() if args.format == "json" else report.text())
    return 1 if report.failed_rules else 0


def _add_result(work: _Worklist, result: Result, among_others: Result) -> None:
    finding = result.finding
    if result.target.doubt:
        work.skip(result, result.message)
    elif among_others.needs and not Proof.of(result.rule):
        # As the code stands, it has no fix to make: only after the fixes that it builds on.
        work.only_compile(among_others, _NO_SCENARIOS)
    elif finding.state is State.ABSENT:
        work.skip(result, f"absent: {finding.message}")
    elif finding.is_bug and not (result.repair or _has_chosen_unsafe_option(result)):
        work.skip(result, result.message)
    elif not (proof := Proof.of(result.rule)):
        work.only_compile(result, _NO_SCENARIOS)
    elif not proof.speaks_of(finding):
        to_compile = among_others if among_others.needs else result
        work.only_compile(to_compile, "its scenarios do not cover this code")
    else:
        work.proofs.append((result, proof))


def _prove(work: _Worklist, planner: Planner, env: RunEnvironment) -> list[ScenarioResult]:
    """The results of all the scenarios. A proof that shows nothing is added to the skips."""
    runs, rows = [], []
    for result, proof in work.proofs:
        try:
            proof_run = ProofRun(result, proof, planner.sources, env.jars)
            env.jdk.require(proof_run.after.platform)
            runs.append(proof_run)
        except (NoEvidence, JdkTooOld) as reason:
            work.only_compile(result, str(reason))
    if runs:
        warn(f"Compiling and running on {env.jars.origin}, {env.jdk}, seed {env.seed}...")
    alone, together = run_proofs(runs, planner, env)
    for proof_run in runs:
        try:
            rows += proof_run.judge(alone, together.get(proof_run))
        except NoEvidence as reason:
            work.skip(proof_run.result, str(reason))
    return rows


def _has_chosen_unsafe_option(result: Result) -> bool:
    """Whether the file has the chosen unsafe option already: `partial`, with nothing to add."""
    option = result.option
    return bool(option and option.danger and option.letter == result.finding.option)


def _is_unmet(result: Result, flags: Flags) -> bool:
    """Whether the fix falls short of what was asked for. If it does, a warning says why."""
    is_run_as_it_stands = result.finding.is_unrecognised or _has_chosen_unsafe_option(result)
    return not is_run_as_it_stands and report_left_alone([result], flags)


def _nothing_to_run_error(skips: list[Skip]) -> PatcherError:
    return PatcherError("\n".join(["there is nothing to run", *map(str, skips)]))


def _find_jars(
    args: Namespace, released: jars.Jars | None, work: _Worklist, sources: Sources
) -> jars.Jars:
    trees = [
        _enclosing_tree(result, sources) or Tree(sources[result.target.path], sources)
        for result, _ in work.proofs
    ]
    trees += [tree for result in work.to_compile if (tree := _enclosing_tree(result, sources))]
    if len({tree.lucene_dir for tree in trees}) > 1:
        raise PatcherError("the path holds more than one Lucene tree: name one of them")
    if args.classpath:
        return jars.from_classpath(args.classpath)
    if args.release:
        return released or jars.from_release(args.release)
    if not trees:
        raise PatcherError(jars.NO_VERSION)
    return jars.for_tree(trees[0])


def _enclosing_tree(result: Result, sources: Sources) -> Tree | None:
    """The Lucene tree above the target, even from `analysis/common` or `src/java21`, or None."""
    for folder in result.target.path.parents:
        if version := sources.follow(folder / "core/src/java" / class_file(VERSION_CLASS)):
            return Tree(version, sources)
    return None
