"""`1/` is a user's rules folder as the first release wrote it. Never update it."""

import shutil
from pathlib import Path

from support import patcher

FORMAT_1 = Path(__file__).with_name("1")


def test_only_an_absent_golden_of_a_generated_rule_needs_an_update(tmp_path):
    rules = shutil.copytree(FORMAT_1, tmp_path / "rules")
    run = patcher("golden", "--rules", rules)
    assert "by-hand: 3 of 3 goldens match" in run.out
    assert "checked-sale: 3 of 4 goldens match" in run.out
    assert "checked-sale/absent/A.none: differs" in run.out
    assert patcher("golden", "--update", "--rules", rules).status == 0


def test_a_generated_rule_of_format_1_misses_its_file(tree):
    run = patcher("check", "--rules", FORMAT_1, cwd=tree)
    assert "checked-sale unknown: found no file named Shop.java" in run.out
    assert "Found no file for by-hand." in run.out
