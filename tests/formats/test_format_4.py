"""`4/` is what the fourth release wrote, and what its manual showed. Never update it.

fixed/      RULE/SHAPE-OPTION: a built-in rule's fixture after `apply`, where `3/` has other bytes
harmful/    fixtures with its `unchecked-segment`, which can lose data, and its `unread-commit`
saved/      the stock tree of `3/settings`, after the release's `apply --save`
accepted/   unknown code, with the `patcher.toml` that the release's `accept` wrote
rules/      a user's patches with `before` and checks, one of which replaces its patch's parts
"""

import re
from functools import partial
from pathlib import Path

import pytest
from support import (
    assert_java_8,
    assert_unknown,
    change,
    copy_stored_tree,
    fixture,
    patcher,
    results,
    snapshot,
    states,
)

from patcher.goldens.fixtures import copy_fixture

FORMAT_4 = Path(__file__).with_name("4")
RULES = ["--rules", FORMAT_4 / "rules"]
FIXED = sorted(f"{tree.parent.name}/{tree.name}" for tree in FORMAT_4.glob("fixed/*/*"))
REFUSAL = """
      String refusal = whyNotExorcise(found);
      if (refusal != null) {
        msg(given.out, "ERROR: " + refusal);
        return 1;
      }"""
# What the changelog's upgrade step tells the user to delete.
TO_DELETE = (
    r"\n  /\*\*.*\n  private static \w+ (whyNotExorcise|saysNothingOfTheBytes|hasDamagedFile)"
    r"(?s:.*?)\n  }\n",
    r"( +)String refusal = whyNotExorcise(?s:.*?)\n\1}\n",
    r"import .*\.(EOFException|NoSuchFileException);\n",
)
KEPT_ERROR = r" +outcome.error = trouble;\n"


stored_tree = partial(copy_stored_tree, FORMAT_4)


@pytest.mark.parametrize("name", FIXED)
def test_a_fixed_tree_stays_fixed(name, tmp_path):
    top = stored_tree(f"fixed/{name}", tmp_path)
    (result,) = results("--select", top.parent.name, cwd=top)
    assert (result["state"], result["option"]) == ("fixed", name[-1])

    before = snapshot(top)
    assert patcher("apply", "--select", top.parent.name, cwd=top).status == 0
    assert snapshot(top) == before


@pytest.mark.parametrize("shape", ["8.0", "8.11"])
def test_the_harmful_fix_is_a_finding_until_the_upgrade_step_is_done(shape, tmp_path):
    top = stored_tree(f"harmful/{shape}", tmp_path)
    target, select = top / "CheckIndex.java", "--select=unchecked-segment,unread-commit"
    assert states(top, select) == {"unchecked-segment": "unknown", "unread-commit": "fixed"}
    assert_unknown("unchecked-segment", target, "can still drop a sound segment", "changelog")

    for code in (*TO_DELETE, KEPT_ERROR) if shape == "8.0" else TO_DELETE:
        target.write_text(re.sub(code, "", target.read_text()))
    assert patcher("apply", select, cwd=top).status == 0
    assert set(states(top, select).values()) == {"fixed"}
    assert_java_8(target)
    if shape == "8.11":  # before that, the causes that the old fix gave to exceptions stay
        fresh = fixture("unchecked-segment", shape, tmp_path / "fresh")
        assert patcher("apply", select, fresh).status == 0
        assert target.read_text() == fresh.read_text()


def test_missing_out_stays_fixed_beside_the_harmful_fix(tmp_path):
    copy_fixture(FORMAT_4.with_name("3") / "fixed/missing-out/10.0-A", tmp_path)
    unclean = "if (found.clean == false) {"
    change(tmp_path / "CheckIndex.java", unclean, unclean + REFUSAL)
    assert states(tmp_path, "--select=missing-out") == {"missing-out": "fixed"}


@pytest.mark.parametrize("name", ["new", "edited"])
def test_saved_settings_guard_the_fixes_and_bring_them_back(name, tmp_path):
    top = stored_tree(f"saved/{name}", tmp_path)
    saved, rules = snapshot(top), ["lockstep", "min-term"]
    others = "--ignore=dropped-error,hnsw-rethrow"  # the fixture lacks their code
    assert states(top, others) == dict.fromkeys(rules, "fixed")
    copy_fixture(FORMAT_4.with_name("3") / "settings/stock", top)
    assert states(top, others) == dict.fromkeys(rules, "affected")
    assert patcher("apply", others, cwd=top).status == 0
    assert snapshot(top) == saved


def test_an_acceptance_holds_until_its_code_changes(tmp_path):
    top = stored_tree("accepted/unread-commit", tmp_path)
    assert states(top, "--select=unread-commit") == {"unread-commit": "accepted"}
    change(top / "CheckIndex.java", "isPartial", "isWhole")
    assert states(top, "--select=unread-commit") == {"unread-commit": "unknown"}


def test_the_goldens_match():
    run = patcher("golden", *RULES)
    assert run.status == 0, run.out + run.err
    assert "drawer: 3 of 3 goldens" in run.out
    assert "rounding: 4 of 4 goldens" in run.out


@pytest.mark.parametrize(
    ("name", "state", "words"),
    [
        ("rounding/second-rounding", "unknown", "a second rounding"),
        ("rounding/audited", "affected", "the audit would see"),
        ("drawer/older-with-drawer", "unknown", "this shop has a drawer"),
    ],
)
def test_a_rules_own_checks_still_decide(name, state, words, tmp_path):
    top = stored_tree(f"rules/golden/{name}", tmp_path)
    (result,) = results(*RULES, "--select", top.parent.name, cwd=top)
    assert (result["state"], words in result["message"]) == (state, True)
