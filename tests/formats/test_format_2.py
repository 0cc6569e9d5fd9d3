"""`2/` is what the second release wrote, and what its manual showed. Never update it.

rules/      generated and hand-written rules, with their goldens and a proof
stock/      a tree that has all of their bugs
fixed/      that tree after the release's `apply`
accepted/   a tree of unknown code, with the `patcher.toml` that the release's `accept` wrote
"""

import os
import shutil
from pathlib import Path

import pytest
from support import assert_java_8, change, patcher, results, snapshot, states

from patcher.goldens.fixtures import copy_fixture

FORMAT_2 = Path(__file__).with_name("2")
RULES = ["--rules", FORMAT_2 / "rules"]
GOLDENS = {
    "added-member": 1,
    "from-diff": 1,
    "import-swap": 1,
    "ledger": 10,
    "no-bang": 1,
    "overflow": 1,
    "two-files": 1,
}
# For each accepted rule, a change to the code that was vouched for.
ACCEPTED = {
    "two-files": ("src/shop/till/Till.java", "Long.sum", "Long.max"),
    "ledger": ("src/shop/Ledger.java", "book.add", "book.subtract"),
    "overflow": ("src/shop/Shop.java", "addExact", "subtractExact"),
    "lockstep": ("lucene/CheckHits.java", "Candidates.differ", "Candidates.agree"),
    "rarer-term": ("lucene/BaseSimilarityTestCase.java", "Scorers.cached", "Scorers.fresh"),
    "hnsw-rethrow": ("lucene/CheckIndex.java", "Policy.forgives", "Policy.ignores"),
    "dropped-error": ("lucene/CheckIndex.java", "Policy.forgives", "Policy.ignores"),
}


def stored_tree(name, tmp_path):
    copy_fixture(FORMAT_2 / name, tmp_path / name)
    return tmp_path / name


def test_the_goldens_match():
    run = patcher("golden", *RULES)
    assert run.status == 0, run.out + run.err
    for rule, count in GOLDENS.items():
        assert f"{rule}: {count} of {count} golden" in run.out


def test_the_rules_together_write_what_the_release_wrote(tmp_path):
    top = stored_tree("stock", tmp_path)
    assert states(top, *RULES) == dict.fromkeys(GOLDENS, "affected")
    assert patcher("apply", *RULES, cwd=top).status == 0
    assert snapshot(top) == snapshot(stored_tree("fixed", tmp_path))
    assert states(top, *RULES) == dict.fromkeys(GOLDENS, "fixed")
    for path in top.rglob("*.java"):
        assert_java_8(path)


@pytest.mark.parametrize("rule", ACCEPTED)
def test_a_stored_fingerprint_matches_the_same_code_only(rule, tmp_path):
    top = stored_tree("accepted", tmp_path)
    shutil.copy(FORMAT_2 / "accepted/patcher.toml", top)
    (result,) = results(*RULES, "--select", rule, cwd=top)
    assert result["state"] == "accepted", result["message"]

    path, old, new = ACCEPTED[rule]
    change(top / path, old, new)
    (result,) = results(*RULES, "--select", rule, cwd=top)
    assert result["state"] == "unknown"
    assert result["message"].startswith("changed since it was accepted")


@pytest.mark.jvm
def test_the_proof_runs(tmp_path, release):
    top = stored_tree("stock", tmp_path)
    classpath = os.pathsep.join(map(str, release("9.12.3")[1].paths))
    run = patcher("verify", *RULES, "--select", "overflow", "--classpath", classpath, cwd=top)
    assert run.status == 0, run.out + run.err
    assert "Proved: overflow." in run.out
