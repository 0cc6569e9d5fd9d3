import re
import secrets
import tempfile
from argparse import Namespace
from pathlib import Path

from patcher.cli.commands.shared import (
    announce_options,
    choices_from,
    examine_paths,
    no_file,
    report_left_alone,
    rules_without_files,
)
from patcher.cli.reports import accept_command
from patcher.console import say, warn
from patcher.engine.choices import Choices
from patcher.engine.plan import Result
from patcher.errors import PatcherError
from patcher.files.settings import SETTINGS_FILE
from patcher.files.sources import Sources
from patcher.jvm import jars
from patcher.jvm.jdk import Jdk
from patcher.jvm.proofs import Proof, is_unrecognised
from patcher.jvm.report import Report, Skip
from patcher.jvm.runner import Bench, run_jobs
from patcher.jvm.trial import NoEvidence, Row, Trial
from patcher.rule import State
from patcher.tree import Tree, java_level


def run(args: Namespace) -> int:
    choices, sources = choices_from(args), Sources()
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
        results = examine_paths([path], choices, sources)
        announce_options(results)
        idle = rules_without_files([path], results, choices, sources)
        skips = [Skip(rule.name, no_file(rule), is_open=False) for rule in idle]
        ignored = (rule for rule in choices.rules if rule not in choices.in_use())
        skips += [Skip(rule.name, f"{SETTINGS_FILE} ignores it", is_open=False) for rule in ignored]
        proofs = []
        for result in results:
            try:
                proofs.append((result, _proof(result)))
            except NoEvidence as reason:
                skips.append(_skip(result, reason))
        if not proofs:
            raise _nothing_to_run(skips)
        unmet = [r.rule.name for r, _ in proofs if _is_unmet(r, choices)]

        found = _jars(args, released, [result for result, _ in proofs], sources)
        if not jdk or args.classpath:
            jdk = Jdk(java_level(found.version))
        bench = Bench(jdk, found, seed, scratch)
        rows = _try(proofs, sources, bench, skips)
    if not rows:
        raise _nothing_to_run(skips)

    to_accept = [
        accept_command(result, choices.rule_folders)
        for result, _ in proofs
        if result.finding.state is State.UNKNOWN
        if {row.is_ok for row in rows if row.result is result} == {True}
    ]
    report = Report(rows, skips, unmet, to_accept, bench)
    say(report.json() if args.format == "json" else report.text())
    return int(bool(report.failed_rules))


def _proof(result: Result) -> Proof:
    finding = result.finding
    if finding.state is State.ABSENT:
        raise NoEvidence(f"absent: {finding.message}")
    if result.target.doubt or (finding.is_bug and not (result.repair or _has_its_option(result))):
        raise NoEvidence(result.message)
    if not (proof := Proof.of(result.rule)):
        raise NoEvidence("it has no scenarios")
    if not proof.speaks_of(finding):
        raise NoEvidence("its scenarios do not cover this code")
    return proof


def _try(
    proofs: list[tuple[Result, Proof]],
    sources: Sources,
    bench: Bench,
    skips: list[Skip],
) -> list[Row]:
    """Run all the proofs at once. Those that turn out to show nothing are added to `skips`."""
    trials, rows = [], []
    for result, proof in proofs:
        try:
            trials.append(Trial(result, proof, sources, bench.jars))
        except NoEvidence as reason:
            skips.append(_skip(result, reason))
    warn(f"Compiling and running on {bench.jars.origin}, {bench.jdk}, seed {bench.seed}...")
    reports = run_jobs([job for trial in trials for job in trial.jobs], bench)
    for trial in trials:
        try:
            rows += trial.rows(reports)
        except NoEvidence as reason:
            skips.append(_skip(trial.result, reason))
    return rows


def _has_its_option(result: Result) -> bool:
    """Whether the file has the chosen unsafe option already: `partial`, with nothing to add."""
    option = result.option
    return bool(option and option.danger and option.letter == result.finding.option)


def _is_unmet(result: Result, choices: Choices) -> bool:
    is_run_as_it_stands = is_unrecognised(result.finding) or _has_its_option(result)
    return not is_run_as_it_stands and report_left_alone([result], choices)


def _skip(result: Result, reason: NoEvidence) -> Skip:
    return Skip(result.rule.name, str(reason), result.finding.is_open)


def _nothing_to_run(skips: list[Skip]) -> PatcherError:
    return PatcherError("\n".join(["there is nothing to run", *map(str, skips)]))


def _jars(
    args: Namespace, released: jars.Jars | None, results: list[Result], sources: Sources
) -> jars.Jars:
    trees = [Tree(sources[result.target.path], sources) for result in results]
    if len({tree.lucene_dir for tree in trees}) > 1:
        raise PatcherError("the path holds more than one Lucene tree: name one of them")
    if args.classpath:
        return jars.from_classpath(args.classpath)
    if args.release:
        return released or jars.from_release(args.release)
    return jars.for_tree(trees[0])
