"""Rules that change the same code: `check` promises what `apply` does."""

import json
import re

import pytest
from support import change, snapshot
from toy_rules import SHELF, TILL, Shop

BOTH = "int a = {};\n    int b = {};"


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def sarif_fixes(shop):
    results = json.loads(shop.run("check", "--format", "sarif").out)["runs"][0]["results"]
    return [result["ruleId"] for result in results if "fixes" in result]


@pytest.mark.parametrize("undo", [False, True])
def test_fixes_of_adjacent_lines_are_not_both_promised(shop, undo):
    shop.add_rule("one", (SHELF, BOTH.format(1, 1), BOTH.format(2, 1)), undo=undo)
    shop.add_rule("two", (SHELF, BOTH.format(1, 1), BOTH.format(1, 2)), undo=undo)
    report = shop.run("check").out
    assert re.search("2 findings in 1 file; `.*` fixes 1", report)
    assert (report.count("= no automatic fix:"), sarif_fixes(shop)) == (1, ["one"])
    run = shop.run("apply")
    assert (run.status, shop.states()) == (1, ["fixed", "unknown"])
    assert "another rule's fix changes the same code" in run.err


def test_fixes_of_one_file_that_leave_each_other_alone_are_both_made(shop):
    shop.add_rule("one", (SHELF, "int a = 1;", "int a = 2;\n    a++;"))
    shop.add_rule("two", (SHELF, "return 7;", "return 8;"))
    assert sarif_fixes(shop) == ["one", "two"]
    assert [entry["lines"] for entry in shop.entries()] == [[8], [14]]
    assert (shop.run("apply").status, shop.states()) == (0, ["fixed", "fixed"])


def test_a_fix_that_would_undo_another_is_declined(shop):
    shop.add_rule("one", (SHELF, "a = 1", "a = 2"), undo=True)
    shop.add_rule("two", (SHELF, "a = 2", "a = 1"), undo=True)
    before = snapshot(shop.top)
    assert "` fixes 0." in shop.run("check").out
    assert (shop.run("apply").status, snapshot(shop.top)) == (1, before)


def test_one_fix_can_settle_two_rules(shop):
    for name in ("one", "two"):
        shop.add_rule(name, (SHELF, "a = 1", "a = 2"))
    assert "` fixes 2." in shop.run("check").out
    assert (shop.run("apply").status, shop.states()) == (0, ["fixed", "fixed"])


@pytest.mark.parametrize("names", ["xyz", "zyx", "yzx"])
def test_fixes_that_build_on_each_other_apply_in_one_run(shop, names):
    for step, name in enumerate(names, 1):
        shop.add_rule(name, (SHELF, f"a = {step}", f"a = {step + 1}"), undo=True, whole=True)
    assert shop.states() == ["affected"] * 3
    assert shop.run("status").out.count("affected") == 3
    assert "` fixes 3." in shop.run("check").out
    assert sarif_fixes(shop) == [names[0]]
    assert shop.run("apply").status == 0
    assert "a = 4" in (shop.top / SHELF).read_text()
    assert shop.states() == ["fixed"] * 3
    assert shop.states("--select", names[0]) == ["fixed"]
    change(shop.top / SHELF, "a = 4", "a = 5")
    assert shop.states() == ["unknown"] * 3


def test_the_printed_command_makes_the_earlier_fix_too(shop):
    shop.add_rule("later", (SHELF, "a = 2", "a = 3"), undo=True, whole=True)
    shop.add_rule("sooner", (SHELF, "a = 1", "a = 2"), undo=True, whole=True)
    assert shop.paste(shop.run("check").out).status == 0
    assert shop.states() == ["fixed", "fixed"]


@pytest.mark.parametrize(("first", "second"), ["xy", "yx"])
def test_a_fix_waits_for_one_whose_code_it_would_hide(shop, first, second):
    shop.add_rule(first, (SHELF, BOTH.format(1, 1), BOTH.format(2, 1)), undo=True)
    shop.add_rule(second, (SHELF, "b = 1", "b = 2"), undo=True)
    assert (shop.run("apply").status, shop.states()) == (0, ["fixed", "fixed"])


def test_only_the_later_fixes_are_undone(shop):
    shop.add_rule("a-first", (SHELF, "b = 1", "b = 2"), undo=True)
    shop.add_rule("b-second", (SHELF, BOTH.format(1, 2), BOTH.format(2, 2)), undo=True)
    shop.add_rule("c-third", (SHELF, "a = 2", "a = 3"), undo=True)
    assert (shop.run("apply").status, shop.states()) == (0, ["fixed"] * 3)


def test_a_chain_through_another_file_is_followed(shop):
    shop.add_rule("x", (SHELF, "a = 1", "a = 2"), undo=True, whole=True)
    shop.add_rule("y", (SHELF, "a = 2", "a = 3"), (TILL, "10", "20"), undo=True, whole=True)
    shop.add_rule("z", (TILL, "20", "30"), undo=True, whole=True)
    assert (shop.run("apply").status, shop.states()) == (0, ["fixed"] * 3)
    assert shop.states("--select", "x", SHELF) == ["fixed"]


def test_a_later_fix_does_not_hide_that_the_earlier_one_is_missing(shop):
    shop.add_rule("one", (SHELF, BOTH.format(1, 1), BOTH.format(2, 1)), undo=True)
    shop.add_rule("two", (SHELF, "b = 1", "b = 2"), undo=True)
    change(shop.top / SHELF, "b = 1", "b = 2")
    assert shop.states() == ["unknown", "fixed"]


def test_apply_prints_the_caution_of_a_rule_that_it_applied(shop):
    shop.add_rule("one", (SHELF, "a = 1", "a = 2"), caution="counts are now doubled")
    assert shop.run("apply").out.count("one: counts are now doubled\n") == 1
    assert "doubled" not in shop.run("apply").out
