"""Seeded variations of the fixtures: harmless ones change nothing, and damage breaks nothing."""

import random
import re
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from support import (
    CASES,
    assert_diff_equals_apply,
    patcher,
    results,
    sh,
    snapshot,
    tokens_of,
    verdict,
)

from patcher.files.diffs import file_diff
from patcher.java import JavaFile
from patcher.java.tokens import tokens

cases = st.sampled_from(CASES)
seeds = st.integers(0, 2**32).map(random.Random)
GAPS = [" ", "\n", "\n\t", "\n\n    ", " /* a; } */ ", " // if (a) {\n", "  "]


def renaming(file, rng):
    """New names for the local variables and parameters."""
    declared = (d for m in file.methods() for d in m.all("variable_declarator", "formal_parameter"))
    names = sorted({declaration.name for declaration in declared})
    return {name: f"{rng.choice(['v', 'größe', 'x' * 40])}{i}" for i, name in enumerate(names)}


def vary(file, names, rng):
    pieces, done, previous = [], 0, ""
    for token in tokens(file.code):
        gap = file.text[done : token.start]
        if rng.random() < 0.2 and not gap.strip():
            gap = rng.choice(GAPS)
        is_variable = previous != "." and file.code[token.end] != "("
        pieces += gap, names.get(token.text, token.text) if is_variable else token.text
        done, previous = token.end, token.text
    return re.sub("\n", lambda _: rng.choice(["\n", "\r\n"]), "".join(pieces) + "\n")


@settings(max_examples=30)
@given(cases, seeds)
def test_names_layout_comments_and_line_endings_change_nothing(case, rng):
    with tempfile.TemporaryDirectory() as folder:
        clean, varied = (case.copy_to(Path(folder, name)) for name in ("clean", "varied"))
        file = JavaFile.decode(clean, clean.read_bytes())
        names = renaming(file, rng)
        varied.write_bytes(vary(file, names, rng).encode())
        assert verdict(case.rule, varied) == verdict(case.rule, clean)

        patcher("apply", *case.flags, clean)
        assert_diff_equals_apply(varied.parent, *case.flags, tools=["git apply"])
        assert verdict(case.rule, varied) == verdict(case.rule, clean)
        original = {new: old for old, new in names.items()}
        restored = [original.get(word, word) for word in tokens_of(varied.read_bytes())]
        assert restored == tokens_of(clean.read_bytes())


def damage(data, rng):
    for _ in range(rng.randint(1, 3)):
        parts = re.split(rng.choice([rb"(?<=\n)", rb"(?<=\W)"]), data)
        at, other = rng.randrange(len(parts)), rng.choice(parts)
        junk = rng.choice([b'"', b"/*", b"{", b"}", b"(", b";", b"\xff", b"else "])
        parts[at] = rng.choice([b"", b"", other, parts[at] + other, parts[at] + junk])
        data = b"".join(parts)
    return data


@settings(max_examples=200)
@given(cases, seeds)
def test_damage_never_crashes_and_never_writes_without_the_recheck(case, rng):
    with tempfile.TemporaryDirectory() as folder:
        target = case.copy_to(Path(folder))
        target.write_bytes(damage(target.read_bytes(), rng))
        before = snapshot(target.parent)
        run = patcher("apply", *case.flags, target)
        assert run.status in (0, 1, 2)
        assert not re.search(r"rule \S+ \(.*\) failed", run.err), run.err
        if snapshot(target.parent) != before:
            (result,) = results("--select", case.rule, target)
            assert run.status != 2
            assert result["option"] == case.letter or "No automatic fix" in result["message"]


@settings(max_examples=40)
@given(seeds)
def test_any_change_round_trips_through_git_apply(rng):
    old = [b"%d\n" % rng.randrange(rng.choice([3, 500])) for _ in range(rng.randrange(1500))]
    new = list(old)
    for _ in range(rng.randint(1, 4)):
        at, length = rng.randint(0, len(new)), rng.choice([0, 1, 5, 600])
        new[at : at + length] = [b"new\r\n"] * rng.choice([1, 5, 600])
    before, after = b"".join(old), b"".join(new)[: rng.choice([None, -1])]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "f").write_bytes(before)
        sh("git", "apply", cwd=folder, input=file_diff("f", before, after))
        assert Path(folder, "f").read_bytes() == after
