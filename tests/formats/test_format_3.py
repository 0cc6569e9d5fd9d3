"""`3/` is what the third release wrote, and what its manual showed. Never update it.

fixed/      RULES/SHAPE-OPTION: a built-in rule's fixture after the release's `apply`
accepted/   trees of unknown code, with the `patcher.toml` that the release's `accept` wrote
settings/   a stock tree, and what the release's `apply` made of it under each `patcher.toml`
rules/      a user's patches and a generated rule, with their goldens and a proof
shop/       a tree that has all of their bugs, before and after the release's `apply`
"""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest
from support import (
    add_member,
    assert_java_8,
    change,
    copy_stored_tree,
    patcher,
    results,
    snapshot,
    states,
)

FORMAT_3 = Path(__file__).with_name("3")
RULES = ["--rules", FORMAT_3 / "rules"]
FIXED = sorted(f"{tree.parent.name}/{tree.name}" for tree in FORMAT_3.glob("fixed/*/*"))
GOLDENS = {"from-commit": 1, "overflow": 3, "refund": 6, "shared-cache": 7}
# For each optional rule, a change to the member that was vouched for.
ACCEPTED = {
    "empty-options": ("Names.orAll", "Names.orNone"),
    "exorcise-order": ("Order.restore", "Order.reverse"),
    "float16": ("Halves.areMissing", "Halves.areThere"),
    "impacts-order": ("Pairs.before", "Pairs.first"),
    "impacts-walk": ("Docs.orZero", "Docs.orLast"),
    "live-docs-overflow": ("Steps.next", "Steps.wrap"),
    "lost-interrupt": ("Cancelled.because", "Cancelled.quietly"),
    "min-term": ("Counts.since", "Counts.upTo"),
    "missing-out": ("Streams.orSilent", "Streams.orNull"),
    "parentless-sort": ("Docs.isReal", "Docs.isAny"),
    "seek-by-ord": ("Counts.since", "Counts.upTo"),
    "size-sort": ("Sizes.compareDamaged", "Sizes.callEqual"),
}


stored_tree = partial(copy_stored_tree, FORMAT_3)


def assert_lapsed(rule, top):
    (result,) = results("--select", rule, cwd=top)
    assert result["state"] == "unknown"
    assert result["message"].startswith("changed since it was accepted")


def test_each_rule_of_the_release_has_a_fixed_tree():
    default_rules = {"dropped-error", "hnsw-rethrow", "lockstep", "rarer-term"}
    assert {name.partition("/")[0] for name in FIXED} >= {*default_rules, *ACCEPTED}


@pytest.mark.parametrize("name", FIXED)
def test_a_fixed_tree_stays_fixed(name, tmp_path):
    top = stored_tree(f"fixed/{name}", tmp_path)
    rules, letter = top.parent.name.split("+"), name[-1]
    select = ["--select", ",".join(rules)]
    found = {(r["rule"], r["state"], r["option"]) for r in results(*select, cwd=top)}
    assert found == {(rule, "fixed", letter) for rule in rules}

    before = snapshot(top)
    assert patcher("apply", *select, cwd=top).status == 0
    assert snapshot(top) == before


@pytest.mark.parametrize("rule", ACCEPTED)
def test_a_fingerprint_of_members_matches_those_members_only(rule, tmp_path):
    top = stored_tree(f"accepted/{rule}", tmp_path)
    assert states(top, "--select", rule) == {rule: "accepted"}
    add_member(top / "CheckIndex.java", "int spare;")
    assert states(top, "--select", rule) == {rule: "accepted"}
    change(top / "CheckIndex.java", *ACCEPTED[rule])
    assert_lapsed(rule, top)


@pytest.mark.parametrize("rule", ACCEPTED)
def test_a_fingerprint_of_a_whole_file_matches_that_file_only(rule, tmp_path):
    top = stored_tree("accepted/moved", tmp_path)
    assert states(top, "--select", rule) == {rule: "accepted"}
    add_member(top / "CheckIndex.java", "int spare;")
    assert_lapsed(rule, top)


@pytest.mark.parametrize(
    ("name", "rules"),
    [("names", ["lockstep", "min-term"]), ("all", ["lockstep", "min-term", "seek-by-ord"])],
)
def test_the_settings_choose_the_same_rules_and_options(name, rules, tmp_path):
    top = stored_tree("settings/stock", tmp_path)
    shutil.copy(FORMAT_3 / "settings" / name / "patcher.toml", top)
    newer = "--ignore=unchecked-segment,unread-commit"  # "all" takes in the rules of later releases
    assert states(top, newer) == dict.fromkeys(rules, "affected")
    assert patcher("apply", newer, cwd=top).status == 0
    assert snapshot(top) == snapshot(stored_tree(f"settings/{name}", tmp_path))
    assert states(top, newer) == dict.fromkeys(rules, "fixed")


def test_the_goldens_match():
    run = patcher("golden", *RULES)
    assert run.status == 0, run.out + run.err
    for rule, count in GOLDENS.items():
        assert f"{rule}: {count} of {count} golden" in run.out


@pytest.mark.parametrize(
    "name",
    [
        "overflow/unknown",
        "refund/unknown-helper",
        "shared-cache/unknown-in-gap",
        "shared-cache/unknown-since",
    ],
)
def test_unknown_code_stays_unknown(name, tmp_path):
    """A golden does not tell `unknown` from a bug whose fix is declined."""
    top = stored_tree(f"rules/golden/{name}", tmp_path)
    rule = top.parent.name
    assert states(top, *RULES, "--select", rule) == {rule: "unknown"}


def test_the_rules_together_write_what_the_release_wrote(tmp_path):
    top = stored_tree("shop/stock", tmp_path)
    assert "refund" not in states(top, *RULES)
    settings = top / "patcher.toml"
    settings.write_text('require = ["refund"]\n')
    assert states(top, *RULES) == dict.fromkeys(GOLDENS, "affected")
    assert patcher("apply", *RULES, cwd=top).status == 0
    assert states(top, *RULES) == dict.fromkeys(GOLDENS, "fixed")
    settings.unlink()
    assert snapshot(top) == snapshot(stored_tree("shop/fixed", tmp_path))
    for path in top.rglob("*.java"):
        assert_java_8(path)


@pytest.mark.jvm
def test_the_proof_runs(tmp_path, release):
    top = stored_tree("shop/stock", tmp_path)
    classpath = os.pathsep.join(map(str, release("9.12.3")[1].paths))
    run = patcher("verify", *RULES, "--select", "overflow", "--classpath", classpath, cwd=top)
    assert run.status == 0, run.out + run.err
    assert "Proved: overflow." in run.out
