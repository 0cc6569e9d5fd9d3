"""Edits of a fork that would make an optional rule's fix wrong, whether it is there or not."""

import pytest
from support import assert_unknown, change, fixture, patcher

GET = "      try {\n        outcome = jobs[n].get();"
GAVE_UP = 'msg(log, "gave up on a segment");'
SORT = "    queue.sort("
CHECKED = "    if (found.missingSegments) {"
FORKS = [
    ("exorcise-order", "9.10", GET, "if (total.numBadSegments > 9) { return total; }\n" + GET),
    ("exorcise-order", "9.10", GET, "if (next == null) { continue; }\n" + GET),
    ("size-sort", "9.10", SORT, "long first = queue.get(0).sizeInBytes();\n" + SORT),
    ("lost-interrupt", "8.11", GAVE_UP, "try { throw new Error(); } finally { log.flush(); }"),
    ("lost-interrupt", "8.11", "pool.shutdownNow();", "pool.shutdownNow(); Thread.interrupted();"),
    ("missing-out", "10.0", 'println("Repaired")', "println(found.numBadSegments)"),
    ("missing-out", "10.0", CHECKED, "infoStream.flush();\n" + CHECKED),
    ("missing-out", "8.11", "println(log.toString())", "println(log)"),
    ("seek-by-ord", "8.0", "tries > 0", "tries > 0 && isDeep"),
    ("impacts-order", "8.0", "tier > 0", "tier > 1"),
    ("impacts-order", "10.4", "getImpacts(tier - 1)", "getImpacts(tier)"),
    ("impacts-order", "10.4", "lows = pairs.size", "lows = pairs.size - 1"),
]


@pytest.mark.parametrize(("rule", "shape", "old", "new"), FORKS)
def test_such_a_fork_is_unknown(tmp_path, rule, shape, old, new):
    target = fixture(rule, shape, tmp_path)
    assert patcher("diff", "--select", rule, target).stdout
    change(target, old, new)
    assert_unknown(rule, target)
