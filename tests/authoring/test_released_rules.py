"""`released/` is a user's rules folder as the first release wrote it. Never update it."""

from pathlib import Path

from support import patcher


def test_its_modules_and_goldens_work_unchanged():
    run = patcher("golden", "--rules", Path(__file__).with_name("released"))
    assert run.status == 0, run.out + run.err
    assert "by-hand: 3 of 3 goldens match" in run.out
    assert "checked-sale: 4 of 4 goldens match" in run.out
