import json
import re
import secrets
import tempfile
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from patcher.cli.commands.shared import (
    announce_options,
    choices_from,
    examine_paths,
    report_left_alone,
)
from patcher.console import count, paint, plain_lines, say, warn
from patcher.engine.plan import Result
from patcher.errors import PatcherError
from patcher.files.sources import Sources
from patcher.jvm import jars
from patcher.jvm.jdk import Jdk
from patcher.jvm.proofs import Proof
from patcher.jvm.trial import Bench, Row, Status, try_fix
from patcher.rule import State
from patcher.tree import Tree, java_level

_COLUMNS = ("rule", "option", "scenario", "before", "after", "verdict")


def run(args: Namespace) -> int:
    choices, sources = choices_from(args), Sources()
    seed = (args.seed or secrets.token_hex(8)).upper()
    if not re.fullmatch("[0-9A-F]{1,16}", seed):
        raise PatcherError(f"--seed {args.seed}: give up to 16 hex digits, such as DEADBEEF")
    if args.release:
        Jdk(java_level(jars.parse_release(args.release)))  # fail before the download

    with tempfile.TemporaryDirectory(prefix="patcher-") as folder:
        scratch, released = Path(folder).resolve(), None
        path = args.path or "."
        if args.release and not args.path:
            path = str(scratch / "lucene")
            released = jars.from_release(args.release, sources_into=Path(path))
        results = examine_paths([path], choices, sources)
        announce_options(results)
        trials = list(_trials(results))
        unmet = report_left_alone([r for r in results if not _has_its_option(r)], choices)
        if not trials:
            raise PatcherError("there is nothing to run: no selected rule has a fix to prove here")

        bench = _bench(args, released, [result for result, _ in trials], sources, seed)
        warn(f"Using {bench.jars.origin}, {bench.jdk}, seed {seed}.")
        rows = [
            row
            for index, (result, proof) in enumerate(trials)
            for row in try_fix(result, proof, sources, bench, scratch / str(index))
        ]
    if not rows:
        raise PatcherError("there is nothing to run: no scenario applies to this version")

    tried = [row.result for row in rows]
    all_tried = all(result in tried for result in results if result.finding.is_open)
    is_proved = all(row.is_ok for row in rows) and all_tried and not unmet
    say(_json(rows, bench, is_proved) if args.format == "json" else _table(rows, bench, is_proved))
    return int(not is_proved)


def _has_its_option(result: Result) -> bool:
    """Whether the file has the chosen unsafe option already: `partial`, with nothing to add."""
    option = result.option
    return bool(option and option.danger and option.letter == result.finding.option)


def _trials(results: list[Result]) -> Iterator[tuple[Result, Proof]]:
    for result in results:
        if result.repair or result.finding.state is State.FIXED or _has_its_option(result):
            if proof := Proof.of(result.rule, result.finding):
                yield result, proof
            else:
                warn(f"{result.rule.name}: not proved: it has no scenarios for this code")


def _bench(
    args: Namespace, released: jars.Jars | None, results: list[Result], sources: Sources, seed: str
) -> Bench:
    trees = [Tree(sources[result.target.path], sources) for result in results]
    if len({tree.lucene_dir for tree in trees}) > 1:
        raise PatcherError("the path holds more than one Lucene tree: name one of them")
    if args.classpath:
        found = jars.from_classpath(args.classpath)
    elif args.release:
        found = released or jars.from_release(args.release)
    else:
        found = jars.for_tree(trees[0])
    return Bench(Jdk(java_level(found.version)), found, seed)


def _cells(row: Row) -> dict[str, str | None]:
    before = row.before and row.before.word(row.scenario)
    cells = row.result.rule.name, row.option, row.scenario.name, before
    return dict(zip(_COLUMNS, (*cells, row.after.word(row.scenario), row.verdict), strict=True))


def _detail(row: Row) -> str:
    """The failure that explains the verdict."""
    broke_before = row.before and row.before.status is Status.ERROR
    return row.before.detail if row.before and broke_before else row.after.detail


def _table(rows: list[Row], bench: Bench, is_proved: bool) -> str:
    cells = [_COLUMNS, *([cell or "-" for cell in _cells(row).values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    head, *body = ("  ".join(map(str.ljust, line, widths)).rstrip() for line in cells)
    lines = [paint(head, "bold")]
    lines += [
        line if row.is_ok else paint(line, "red") for row, line in zip(rows, body, strict=True)
    ]
    wrong = [row for row in rows if not row.is_ok]
    for row in wrong:
        detail = plain_lines(_detail(row)) or "it passes without the fix"
        lines += [
            "",
            f"{row.result.rule.name}: {row.scenario.name}",
            textwrap.indent(detail, "    "),
        ]
    tally = f"{len(rows) - len(wrong)} of {count(len(rows), 'scenario')} went as they should"
    summary = f"{'Proved' if is_proved else 'Not proved'}: {tally}"
    return "\n".join([*lines, "", f"{summary}, on {bench.jars.origin}, with --seed {bench.seed}."])


def _json(rows: list[Row], bench: Bench, is_proved: bool) -> str:
    report = {
        "proved": is_proved,
        "seed": bench.seed,
        "jdk": bench.jdk.version,
        "jars": bench.jars.origin,
        "classpath": [str(path) for path in bench.jars.paths],
        "results": [{**_cells(row), "ok": row.is_ok, "detail": _detail(row)} for row in rows],
    }
    return json.dumps(report, indent=2)
