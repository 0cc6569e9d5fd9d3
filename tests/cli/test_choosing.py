"""Rules that are off until chosen, `all`, and what is said of many findings at once."""

import re

import pytest
from support import RULES, lucene_tree, patcher, results, snapshot
from toy_rules import SHELF, TILL, Shop

DEFAULTS = {"lockstep", "rarer-term", "hnsw-rethrow", "dropped-error"}


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.add_rule("on", (SHELF, "return 7;", "return 8;"))
    shop.add_rule("off", (SHELF, "int a = 1;", "int a = 2;"), default=False, caution="Take care.")
    shop.add_rule("off-too", (TILL, "10;", "20;"), default=False, caution="Take care.")
    shop.add_rule("away", ("Away.java", "a", "b"), default=False)
    return shop


def ran(shop, *flags, command="check"):
    return {entry["rule"] for entry in shop.entries(*flags, command=command)}


def test_only_the_first_four_built_in_rules_are_on(tmp_path):
    assert {name for name, rule in RULES.items() if rule.is_default} == DEFAULTS
    assert {entry["rule"] for entry in results(lucene_tree(tmp_path))} == DEFAULTS


@pytest.mark.parametrize(
    ("settings", "flags", "expected"),
    [
        ("", [], {"on"}),
        ("", ["--fix", "A"], {"on"}),
        ("", ["--select", "off"], {"off"}),
        ("", ["--select", "off, on"], {"off", "on"}),
        ("", ["--select", "all"], {"on", "off", "off-too"}),
        ("", ["--select", "all", "--ignore", "on,off-too"], {"off"}),
        ('require = ["off"]', [], {"on", "off"}),
        ('require = ["all"]', [], {"on", "off", "off-too"}),
        ('require = ["all"]\nignore = ["on"]', ["--ignore", "off"], {"off-too"}),
        ('require = ["all"]', ["--select", "on"], {"on"}),
    ],
)
def test_which_rules_run(shop, settings, flags, expected):
    shop.write("patcher.toml", settings)
    assert ran(shop, *flags) == expected


def test_a_rule_without_a_file_is_an_error_only_where_it_is_named(shop):
    assert shop.run("apply", "--select", "all").status == 0
    shop.commit()
    assert shop.run("status", "--select", "all", "HEAD").status == 0
    assert shop.run("check", "--select", "all,away").status == 2
    shop.write("patcher.toml", 'require = ["all", "away"]')
    assert "away is required" in shop.run("check").err


def test_an_option_for_a_rule_that_is_off_is_not_passed_over(shop):
    before = snapshot(shop.top)
    run = shop.run("apply", "--fix", "off=A")
    assert (run.status, snapshot(shop.top)) == (2, before)
    assert "add --select off" in run.err


@pytest.mark.parametrize("name", ["min-term", "all"])
def test_a_users_rule_keeps_its_name(shop, name):
    shop.add_rule(name, (SHELF, "int b = 1;", "int b = 2;"))
    assert ran(shop) == {"on", name}
    assert ran(shop, "--select", name) == {name}


def test_a_users_rule_cannot_replace_a_default_one(shop):
    shop.add_rule("lockstep", (SHELF, "int b = 1;", "int b = 2;"))
    assert "the name lockstep is taken" in shop.run("check").err


def test_findings_come_in_line_order_with_one_command_that_fixes_them(shop):
    report = shop.run("check", "--select", "all").out
    assert re.findall(r"(?m)^\S+:(\d+):\d+: (\S+)", report) == [
        ("8", "off"),
        ("14", "on"),
        ("5", "off-too"),
    ]
    assert report.count("patcher apply") == 1
    applied = shop.paste(report).out
    assert re.findall(".*Take care.*", applied) == ["off, off-too: Take care."]
    assert shop.run("check", "--select", "all").status == 0


def test_explain_shows_which_rules_are_on(shop):
    table = dict(re.findall(r"(?m)^(\S+) +(on|off) ", shop.run("explain").out))
    assert {name for name in table if table[name] == "on"} == {*DEFAULTS, "on"}
    assert table["off"] == "off"
    assert "--select off" in shop.run("explain", "off").out


@pytest.mark.parametrize(
    ("flags", "is_told"),
    [(["--fix", "A"], True), (["--fix", "lockstep=A"], False), ([], False)],
)
def test_a_bare_letter_is_told_what_lockstep_loses_by_it(tmp_path, flags, is_told):
    notes = patcher("apply", *flags, lucene_tree(tmp_path)).err
    assert bool(re.fullmatch(".*misses two faults.*recommended option is B\n", notes)) == is_told


def test_status_points_to_a_check_of_the_same_rules(shop):
    assert shop.paste(shop.run("status", "--select", "off").out).out.count(" off is missing") == 1


def test_all_is_no_rule_to_accept(shop):
    shop.write(SHELF, "package shop;\nclass Shelf {}\n")
    run = shop.run("accept", "all", "--reason", "ours")
    assert (run.status, (shop.top / "patcher.toml").exists()) == (2, False)


def test_an_option_in_the_settings_for_a_rule_that_is_off_gets_a_warning(shop):
    shop.write("patcher.toml", '[fix]\noff = "A"')
    assert "rule off has an option, but is not in require" in shop.run("check").err
    assert shop.run("check", "--select", "on").err == ""
