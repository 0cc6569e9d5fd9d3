"""A bad merge can lose any hunk or file of a fix. `apply` then restores the fix, or declines.

The cases are every fixture with every option, so a new rule is covered by its goldens.
"""

import difflib
from pathlib import Path

import pytest
from support import CASES, change, fixture, patcher, snapshot, tokens_of

from patcher.java import JavaFile

# The state ignores this test on purpose: an earlier release made the fix without it.
NOT_RESTORED = {"TestBackwardsCompatibility.java"}


def losses(stock, fixed):
    """Each file of a fix as it is after one loss: of a hunk, or of all its hunks."""
    for name in sorted(fixed.keys() - NOT_RESTORED):
        old, new = stock[name].splitlines(True), fixed[name].splitlines(True)
        if old != new:
            yield name, stock[name]
        for hunk in difflib.SequenceMatcher(None, old, new, False).get_grouped_opcodes(0):
            (_, old_start, _, start, _), (_, _, old_stop, _, stop) = hunk[0], hunk[-1]
            yield name, b"".join([*new[:start], *old[old_start:old_stop], *new[stop:]])


def code_of(files):
    """The tokens below the imports. A lost comment or an unused import changes no state."""
    parsed = {name: JavaFile.decode(Path(name), data) for name, data in files.items()}
    return {name: tokens_of(file.body.text.encode()) for name, file in parsed.items()}


@pytest.mark.parametrize("case", CASES, ids=str)
def test_apply_restores_a_lost_hunk_or_file_or_declines(case, tmp_path):
    case.copy_to(tmp_path)
    stock = snapshot(tmp_path)
    whole = patcher("apply", *case.flags, tmp_path)
    fixed = snapshot(tmp_path)
    assert fixed != stock
    for name, merged in losses(stock, fixed):
        for each, data in (fixed | {name: merged}).items():
            (tmp_path / each).write_bytes(data)
        run = patcher("apply", *case.flags, tmp_path)
        now = snapshot(tmp_path)
        lost = "".join(
            difflib.unified_diff(*(d.decode().splitlines(True) for d in (fixed[name], merged)))
        )
        if now != fixed | {name: merged}:
            assert (run.status, code_of(now)) == (whole.status, code_of(fixed)), lost
            assert len(now[name]) <= len(fixed[name]), f"a comment stands twice after\n{lost}"
        elif run.status == 0:
            assert code_of(now) == code_of(fixed), lost


@pytest.mark.parametrize("letter", ["A", "C"])
def test_option_d_cannot_be_left_while_its_overrides_are_there(letter, tmp_path):
    target = fixture("rarer-term", "main", tmp_path)
    stock = target.read_bytes()
    patcher("apply", "--fix", "D", tmp_path)
    fixed = snapshot(tmp_path)
    target.write_bytes(stock)
    run = patcher("apply", "--fix", letter, tmp_path)
    assert (run.status, target.read_bytes()) == (1, stock)
    assert "overridden in TestBasicModelG, TestDistributionSPL" in run.err
    assert "any other file that the fix changed" in run.err
    assert (patcher("apply", tmp_path).status, snapshot(tmp_path)) == (0, fixed)


@pytest.mark.parametrize("letter", ["A", "D"])
def test_a_lost_call_comes_back_without_a_flag(letter, tmp_path):
    target = fixture("rarer-term", "main", tmp_path)
    patcher("apply", "--fix", letter, tmp_path)
    fixed = snapshot(tmp_path)
    change(target, " && rarerTermsNeverScoreLower(model)", "")
    assert (patcher("apply", tmp_path).status, snapshot(tmp_path)) == (0, fixed)
