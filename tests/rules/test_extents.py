"""What an acceptance covers: the code that a rule depends on, helpers included, and no more."""

import pytest
from support import add_member, change, fixture, patcher, verdict

OWN_FIXES = {
    "lockstep": ("main", "assertEquals(fullDoc, doc);", "ours(fullDoc, doc);"),
    "rarer-term": ("main", "if (rareScore < usual)", "if (ours(rareScore, usual))"),
    "hnsw-rethrow": ("main", "(next == previous)", "(ours(next, previous))"),
    "dropped-error": ("lost-clause", "      // Only an error", "ours(result, out);\n//"),
}


@pytest.mark.parametrize("rule", OWN_FIXES)
def test_an_acceptance_lapses_with_a_helper_but_not_with_other_members(rule, tmp_path):
    shape, old, new = OWN_FIXES[rule]
    target = fixture(rule, shape, tmp_path)
    change(target, old, new)
    add_member(target, "static boolean ours(int a, int b) { return deeper(a, b); }")
    add_member(target, "static boolean deeper(int a, int b) { return a > b; }")
    add_member(target, "public int unrelated() { return 1; }")
    assert patcher("accept", rule, "--reason", "reviewed", cwd=tmp_path).status == 0

    change(target, "return 1;", "return 2;")
    assert verdict(rule, tmp_path)[0] == "accepted"
    change(target, "return a > b;", "return a < b;")
    assert verdict(rule, tmp_path)[0] == "unknown"


def test_an_accepted_gate_lapses_when_the_writer_changes(tmp_path):
    target = fixture("hnsw-rethrow", "main", tmp_path)
    change(target, "(next == previous)", "(next == previous && isRecent(graph))")
    assert patcher("accept", "hnsw-rethrow", "--reason", "reviewed", cwd=tmp_path).status == 0
    change(target.with_name("Lucene99HnswVectorsWriter.java"), "continue;", "")
    assert verdict("hnsw-rethrow", tmp_path)[0] == "unknown"
