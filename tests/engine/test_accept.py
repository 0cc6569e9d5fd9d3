"""`unknown` in every command, and settling it with `patcher accept`."""

import json
import tomllib

import pytest
from support import change, snapshot
from toy_rules import SHELF, TILL, Shop

REASON = ("--reason", "our own fix")


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.add_rule("one", (SHELF, "int a = 1;", "int a = 2;"))
    change(shop.top / SHELF, "int a = 1;", "int a = 3;")
    return shop


@pytest.mark.parametrize("command", ["check", "diff", "apply"])
def test_unknown_fails_is_not_edited_and_says_what_to_do(shop, command):
    before, run = snapshot(shop.top), shop.run(command)
    assert (run.status, snapshot(shop.top)) == (1, before)
    assert "unknown: expected `int a = 1`" in run.out + run.err
    assert shop.paste(run.out + run.err, "the code is right").status == 0
    assert shop.run(command).status == 0
    assert shop.states() == ["accepted"]


@pytest.mark.parametrize("form", ["json", "sarif", "github"])
def test_every_format_reports_unknown_until_it_is_accepted(shop, form):
    run = shop.run("check", "--format", form)
    assert run.status == 1
    assert all(part in run.out for part in ("unknown", "expected `int a = 1`", "patcher accept"))
    shop.run("accept", "one", *REASON)
    run = shop.run("check", "--format", form)
    assert (run.status, "unknown" in run.out) == (0, False)


def test_verify_is_suggested_only_for_a_rule_with_a_proof(shop):
    assert "patcher verify" not in shop.run("check").out
    (shop.rules / "proofs/one").mkdir(parents=True)
    assert f"patcher verify --rules={shop.rules} --select one {SHELF}" in shop.run("check").out


@pytest.mark.parametrize(
    ("old", "new", "narrow", "whole_file"),
    [
        ("\n", "\r\n", "accepted", "accepted"),
        ("package", "\ufeffpackage", "accepted", "accepted"),
        ("int b = 1;", "int\tb=1; // why", "accepted", "accepted"),
        ("return 7;", "return 8;", "accepted", "unknown"),
        ("java.util.List", "java.awt.List", "accepted", "unknown"),
        ("java.util.Date", "java.sql.Date", "unknown", "unknown"),
        ("a + b", "a - b", "unknown", "unknown"),
        ("int a = 3;", "int a = 1;", "affected", "affected"),
    ],
)
@pytest.mark.parametrize("is_narrow", [True, False])
def test_what_makes_an_acceptance_lapse(shop, old, new, narrow, whole_file, is_narrow):
    shop.add_rule("one", (SHELF, "int a = 1;", "int a = 2;"), narrow=is_narrow)
    shop.run("accept", "one", *REASON)
    change(shop.top / SHELF, old, new)
    (entry,) = shop.entries()
    assert entry["state"] == (narrow if is_narrow else whole_file)
    assert ("changed since it was accepted" in entry["message"]) == (entry["state"] == "unknown")


@pytest.mark.parametrize("narrow", [True, False])
def test_an_acceptance_covers_all_the_files_of_a_rule(shop, narrow):
    swaps = (SHELF, "int a = 1;", "int a = 2;"), (TILL, "10", "20")
    shop.add_rule("one", *swaps, whole=True, narrow=narrow)
    shop.run("accept", "one", *REASON)
    assert shop.states() == ["accepted"]
    change(shop.top / TILL, "10", "11")
    assert shop.states() == ["unknown"]


@pytest.mark.parametrize(
    ("value", "reason", "cause"),
    [(1, "x", "cannot be accepted"), (2, "x", "nothing to accept"), (3, " ", "--reason is empty")],
)
def test_only_an_unknown_can_be_accepted_and_only_with_a_reason(shop, value, reason, cause):
    change(shop.top / SHELF, "a = 3", f"a = {value}")
    run = shop.run("accept", "one", "--reason", reason)
    assert (run.status, (shop.top / "patcher.toml").exists()) == (2, False)
    assert cause in run.err


@pytest.mark.parametrize(
    "own",
    [
        '# ours\nignore = ["lockstep"]  # slow\n\n[fix]\none = "A"\n# the end',
        '\ufeff# ours\r\nignore = ["lockstep"]\r\n',
        "# only a comment\n",
    ],
)
def test_the_users_settings_are_kept_and_a_second_accept_replaces_the_first(shop, own):
    shop.write("patcher.toml", own)
    reason = 'a "b" \\ \n[x] \x1b\x7f é 😀'
    assert shop.run("accept", "one", *REASON).status == 0
    change(shop.top / SHELF, "a = 3", "a = 4")
    assert shop.run("accept", "one", "--reason", reason).status == 0
    text = (shop.top / "patcher.toml").read_bytes().decode()
    assert text.startswith(own)
    assert text.count("\r\n") in (0, text.count("\n"))
    (entry,) = tomllib.loads(text.lstrip("\ufeff"))["accepted"]
    assert (entry["rule"], entry["path"], entry["reason"]) == ("one", SHELF, reason)
    assert shop.states() == ["accepted"]


@pytest.mark.parametrize("own", ["accepted = []\n", "[[accepted]]\n{}\n[fix]\none = 'A'\n"])
def test_an_entry_joins_those_that_are_there(shop, own):
    other = "rule = 'one'\npath = 'X.java'\nreason = 'r'\nfingerprint = 'f'"
    shop.write("patcher.toml", own.format(other))
    assert shop.run("accept", "one", *REASON).status == 0
    assert shop.states() == ["accepted"]
    assert ("X.java" in (shop.top / "patcher.toml").read_text()) == ("{}" in own)


def test_tables_that_stand_apart_stay_where_they_are(shop):
    entry = "[[accepted]]\nrule = 'one'\npath = '{}'\nreason = '''\n[x]'''\nfingerprint = 'f'\n"
    own = f"{entry.format('X')}\n# why A\n[fix]\none = 'A'\n\n# why Y\n{entry.format('Y')}"
    shop.write("patcher.toml", own)
    for reason in ("first", "second"):
        assert shop.run("accept", "one", "--reason", reason).status == 0
        text = (shop.top / "patcher.toml").read_text()
        assert (text.startswith(own), text.count(SHELF), reason in text) == (True, 1, True)


def test_in_git_the_settings_are_at_the_top_and_each_ref_has_its_own(shop):
    before = shop.commit()
    shop.run("accept", "one", "src/shop", *REASON)
    assert shop.states(SHELF) == ["accepted"]
    assert shop.states("--staged") == ["unknown"]
    shop.git("add", "patcher.toml")
    assert shop.states("--staged") == ["accepted"]
    assert shop.states(before, shop.commit(), command="status") == ["unknown", "accepted"]


def test_outside_git_the_printed_command_writes_where_check_reads(shop):
    shop.paste(shop.run("check", "src").out, "the code is right")
    assert (shop.top / "src/patcher.toml").exists()
    assert shop.states("src") == shop.states(SHELF) == ["accepted"]


def test_an_acceptance_is_for_one_path(shop):
    shop.run("accept", "one", *REASON)
    shop.write("copy/Shelf.java", (shop.top / SHELF).read_text())
    run = shop.run("check", "--format", "json")
    states = {entry["path"]: entry["state"] for entry in json.loads(run.out)["results"]}
    assert states == {SHELF: "accepted", "copy/Shelf.java": "unknown"}
