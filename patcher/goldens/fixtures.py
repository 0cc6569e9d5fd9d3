"""Goldens for fixtures: `golden/RULE/SHAPE/` holds Java files, and a result for each option.

The result is `A.diff`, as `patcher diff` prints it for a copy of the folder outside git, or
`A.none`, which says why there is no diff. A fixture may be named `X.java.txt`, so that no build
and no other rule takes it for source. `borrowed.txt` lists the paths of files to share with
other shapes.
"""

import difflib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from patcher.engine.registry import file_names, golden_folder
from patcher.errors import relative
from patcher.files.diffs import file_diff
from patcher.files.sources import Sources
from patcher.files.targets import find_targets
from patcher.files.worktree import read_disk
from patcher.files.writer import write_files
from patcher.goldens import GoldenResult, run_option
from patcher.rule import Rule


def shapes(rule: Rule) -> list[Path]:
    """The rule's golden folders, one for each shape of the code."""
    return sorted(path for path in golden_folder(rule).glob("*") if path.is_dir())


def copy_fixture(shape: Path, destination: Path) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    borrowed = os.fsdecode(read_disk(shape / "borrowed.txt") or b"").splitlines()
    own = *shape.rglob("*.java"), *shape.rglob("*.java.txt")
    places = {shape / path: Path(Path(path).name) for path in borrowed if path}
    for source, place in (places | {path: path.relative_to(shape) for path in own}).items():
        (destination / place.parent).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, destination / str(place).removesuffix(".txt"))


def produce(rule: Rule, shape: Path, letter: str) -> tuple[Path, bytes]:
    """The path and the content that this option's golden file should have today."""
    with tempfile.TemporaryDirectory(prefix="patcher-") as scratch:
        copy_fixture(shape, Path(scratch))
        targets = find_targets([scratch], file_names(rule))
        results, changes = run_option(rule, letter, targets, Sources())
    if not changes:
        reasons = "".join(
            f"{r.finding.state}: {r.declined or r.finding.message}\n" for r in results
        )
        return shape / f"{letter}.none", reasons.encode()
    root = os.path.realpath(scratch)
    diffs = (
        file_diff(relative(old.path, root), old.encode(), new.encode()) for _, old, new in changes
    )
    return shape / f"{letter}.diff", b"".join(diffs)


def check(rule: Rule) -> Iterator[GoldenResult]:
    if not shapes(rule):
        yield GoldenResult(rule, relative(golden_folder(rule)), "the rule has no fixtures")
    for shape in shapes(rule):
        produced = dict(produce(rule, shape, letter) for letter in rule.options)
        for path in sorted({*produced, *_golden_files(shape)}):
            golden, actual = read_disk(path), produced.get(path)
            if path.suffix == ".none" and golden and actual and _states(golden) == _states(actual):
                golden = actual
            yield GoldenResult(rule, relative(path), _difference(golden, actual))


def update(rule: Rule) -> None:
    for shape in shapes(rule):
        produced = dict(produce(rule, shape, letter) for letter in rule.options)
        write_files(produced, overwrite=True)
        for stale in _golden_files(shape) - produced.keys():
            stale.unlink()


def _golden_files(shape: Path) -> set[Path]:
    return {*shape.glob("*.diff"), *shape.glob("*.none")}


def _states(reasons: bytes) -> list[bytes]:
    """Each `fixed` and `absent` in a `.none` file. The rest of its text is free to change."""
    return re.findall(rb"(?m)^(fixed|absent):", reasons)


def _difference(golden: bytes | None, actual: bytes | None) -> str | None:
    """A diff or a sentence on how the golden differs from today's result, or None."""
    if golden == actual:
        return None
    if actual is None:
        return "no option produces this golden now"
    old, new = ((data or b"").decode(errors="replace").split("\n") for data in (golden, actual))
    lines = difflib.unified_diff(old, new, "golden" if golden else "no golden", "now", lineterm="")
    return "\n".join(lines) or "the bytes differ"
