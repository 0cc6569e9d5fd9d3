"""A crash is exit 2, and says whose fault it is."""

import sys

import pytest
from support import sh, snapshot
from toy_rules import Shop

from patcher.java import JavaFile

RULE = """\
import json
import sys

from patcher.errors import PatcherError
from patcher.java import JavaFile
from patcher.rule import Finding, Rule, State

rule = Rule("mine", file="Shelf.java", summary="a bug", about=None)


class Slip(PatcherError):
    pass


@rule.detector
def detect(file, tree):
    {detector}
    return Finding(State.AFFECTED, rule.summary)


@rule.option("A", "Fix it")
def fix(file, tree):
    {fix}
    yield from ()


{module}
"""
LINES = {"detector": 17, "fix": 23, "module": 27}
everywhere = pytest.mark.parametrize("where", LINES)


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def error_of(shop, where, statement):
    shop.add_module("mine", RULE.format(**{**dict.fromkeys(LINES, "pass"), where: statement}))
    before = snapshot(shop.top)
    run = shop.run("apply")
    assert (run.status, run.out, snapshot(shop.top)) == (2, "", before)
    return run.err


@everywhere
@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("json.loads('{')", "JSONDecodeError"),
        ("sys.exit(0)", "SystemExit"),
        ("1 +", "SyntaxError"),
    ],
)
def test_a_crash_in_a_rule_names_its_line(shop, where, statement, kind):
    error = error_of(shop, where, statement)
    assert f"mine.py, line {LINES[where]})" in error
    assert kind in error
    assert "Traceback" not in error
    assert "bug in patcher" not in error


def test_a_crash_in_shared_code_names_that_file(shop):
    shop.add_module("_shared", "def help():\n    return [][0]\n")
    error = error_of(shop, "detector", "from ._shared import help; help()")
    assert "rule mine (../rules/_shared.py, line 2) failed: IndexError" in error


def test_a_detector_with_the_wrong_parameters_is_the_rules_fault(shop):
    error = error_of(shop, "module", "rule.detect = lambda file: None")
    assert "rule mine (../rules/mine.py) failed: TypeError" in error


@everywhere
def test_a_crash_in_patcher_shows_the_traceback(shop, where, monkeypatch):
    monkeypatch.setattr(JavaFile, "mentions", None)
    call = "JavaFile(None, 'class A {}').unused_name('a')"
    error = error_of(shop, where, call)
    assert "this is a bug in patcher" in error
    assert "Traceback (most recent call last)" in error
    assert f'mine.py", line {LINES[where]}' in error
    assert "in unused_name" in error


@everywhere
def test_an_error_of_patchers_own_passes_unchanged(shop, where):
    assert error_of(shop, where, "raise Slip('a slip')") == "patcher: error: a slip\n"


def test_a_crash_outside_any_rule_is_exit_2(shop):
    script = "from patcher.cli import main; main._run = None; main.console_script()"
    run = sh(sys.executable, "-c", script, cwd=shop.top, check=False)
    assert run.returncode == 2
    assert "this is a bug in patcher" in run.text
    assert "Traceback (most recent call last)" in run.text
