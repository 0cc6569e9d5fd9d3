"""The optional rules on a fork: no wrong edit, and `fixed` or `absent` only on evidence."""

import pytest
from support import assert_declined, assert_unknown, change, fixture, patcher, verdict

GET = "      try {\n        outcome = jobs[n].get();"
GAVE_UP = 'msg(log, "gave up on a segment");'
SORT = "    queue.sort("
CHECKED = "    if (found.missingSegments) {"
RECORD = "processSegmentInfoStatusResult(total, next, outcome);"
SHUT_DOWN = "pool.shutdownNow();\n      }"
STEP = "earlier = later;\n    }"
WAIT_AGAIN = "try { pool.awaitTermination(1, UNIT); } catch (InterruptedException again) { %s }"
START = "    for (int n = count - 1"
LOGGED = 'msg(infoStream, "next"); if (infoStream != null) infoStream.flush();'
FLAG = "Thread.currentThread().interrupt();"
FORKS = [
    ("exorcise-order", "9.10", GET, "if (total.numBadSegments > 9) { return total; }\n" + GET),
    ("exorcise-order", "9.10", GET, "if (next == null) { continue; }\n" + GET),
    ("exorcise-order", "9.10", "n < count;", "n < count && total.bad < 9;"),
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


def after(anchor, code):
    return anchor, f"{anchor}\n{code}"


def before(anchor, code):
    return anchor, f"{code}\n{anchor}"


def forked(folder, rule, shape, edits, *, is_fixed=False):
    target = fixture(rule, shape, folder)
    if is_fixed:
        assert patcher("apply", "--select", rule, target).status == 0
    for old, new in edits:
        change(target, old, new, 1)
    return target


# The bug once more in the same method, or code around the site that defeats the fix.
HAZARDS = [
    (
        "unchecked-segment",
        "8.11",
        [before("if (found.partial)", "found.newSegments.commit(found.dir);")],
    ),
    ("unchecked-segment", "8.0", [before("return total;", "total.newSegments.remove(0);")]),
    ("unchecked-segment", "8.0", [after('": " + trouble);', "if (isSmall) continue;")]),
    ("unchecked-segment", "8.11", [before("return total;", "if (late) total.numBadSegments++;")]),
    ("unchecked-segment", "8.11", [after("found.dir);", "deleteFailed(found);")]),
    ("unchecked-segment", "8.11", [before("if (found.partial)", "found.newSegments.clear();")]),
    ("unchecked-segment", "8.11", [before("return found.clean", "purge(found.segmentInfos);")]),
    ("unchecked-segment", "8.11", [before("tally(total", "if (isOld(next)) continue;")]),
    ("unchecked-segment", "8.0", [after('": " + trouble);', "quarantine(next);")]),
    (
        "unchecked-segment",
        "8.11",
        [before("} catch (Throwable trouble", "} catch (OutOfMemoryError full) { throw full;")],
    ),
    ("unread-commit", "8.0", [before("if (found.partial)", "found.newSegments.clear();")]),
    ("empty-options", "8.0", [before("setInfoStream(", "if (quick) checkIndex(given.names);")]),
    ("missing-out", "10.0", [before("return found.clean", "infoStream.flush();")]),
    ("missing-out", "10.0", [before(CHECKED, "PrintStream own = given.out;")]),
    ("missing-out", "10.0", [before(CHECKED, "summarise(infoStream);")]),
    ("missing-out", "10.0", [before(CHECKED, "if (given.out == null) given.setOut(System.out);")]),
    ("missing-out", "8.11", [before("return total;", "last.printStackTrace(infoStream);")]),
    (
        "missing-out",
        "8.11",
        [before("return total;", "if (infoStream != null || loud) infoStream.flush();")],
    ),
    ("exorcise-order", "9.10", [before(SORT, "queue.replaceAll(SegmentCommitInfo::clone);")]),
    ("exorcise-order", "9.10", [before(SORT, "refresh(queue);")]),
    ("exorcise-order", "9.10", [before(GET, "next = next.clone();")]),
    ("exorcise-order", "9.10", [before(GET, "commit.remove(0);")]),
    ("exorcise-order", "9.10", [before("for (SegmentCommitInfo each", "queue.addAll(more);")]),
    ("impacts-order", "10.4", [before("int f = pairs", "lastF = 0;")]),
    ("exorcise-order", "9.10", [before("return total;", f"for (Job late : retries) {RECORD}")]),
    ("size-sort", "9.10", [before("return total;", "Collections.sort(queue, BY_SIZE);")]),
    ("size-sort", "9.10", [before("return total;", "new TreeSet<>((a, b) -> a.sizeInBytes());")]),
    ("lost-interrupt", "8.11", [after(SHUT_DOWN, WAIT_AGAIN % "")]),
    (
        "lost-interrupt",
        "8.11",
        [before("return total;", "try { a.get(); } catch (Exception e) {}")],
    ),
    ("lost-interrupt", "8.11", [before("return total;", "Thread.interrupted();")]),
    (
        "lost-interrupt",
        "8.11",
        [after("pool.shutdown();", "while (busy) {"), after(SHUT_DOWN, "}")],
    ),
    ("lost-interrupt", "8.11", [before(GET, "do {"), before(RECORD, "} while (busy);")]),
    ("lost-interrupt", "8.11", [before(GET, "try {"), before(RECORD, "} catch (Oops e) {}")]),
    ("parentless-sort", "9.10", [after(STEP, "assert parents.nextDoc() == NO_MORE_DOCS;")]),
    (
        "live-docs-overflow",
        "10.3",
        [before("return total;", "for (int at = 0; at < live.length(); at += 64) total--;")],
    ),
    ("live-docs-overflow", "10.3", [before("return total;", "while (at < end) { at += 64; }")]),
    ("impacts-walk", "8.0", [after("+ jump;", "goal = Integer.MAX_VALUE;")]),
    ("impacts-walk", "8.0", [before("int reach", "int room = Integer.MAX_VALUE - at;")]),
    ("impacts-order", "10.4", [before("for (int at = 1", "require(Long.compareUnsigned(a, b));")]),
    ("seek-by-ord", "8.0", [before("long claimed", "numbered &= totals.termCount > before;")]),
    ("min-term", "8.0", [before("long seen", "if (totals.termCount == 0) require(least);")]),
    ("min-term", "8.0", [before("long seen", "if (totals.termCount < 1) require(most);")]),
    (
        "float16",
        "three-encodings",
        [after("tally.fields++;", "tally.bytes += leaf.getFloatVectorValues(info.name).size();")],
    ),
]


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize(("rule", "shape", "edits"), HAZARDS)
def test_the_same_hazard_again_is_unknown(tmp_path, rule, shape, edits, is_fixed):
    assert_unknown(rule, forked(tmp_path, rule, shape, edits, is_fixed=is_fixed))


# A statement of the fork's that the fix would run at another time, or keep from compiling.
TALLY = "tally(total, next, testSegment(commit, next))"
CHANGED_BY_THE_FIX = [
    ("unchecked-segment", "8.0", after('is needed");', "pageSomeone();"), "would no longer run"),
    ("unchecked-segment", "8.0", ("private Directory dir;", "Directory home;"), "CheckIndex.dir"),
    ("unchecked-segment", "8.11", (TALLY, f"later(() -> {TALLY})"), "pass on an IOException"),
    ("unchecked-segment", "8.11", before("} catch (Throwable", "return outcome;"), "close the"),
    ("exorcise-order", "9.10", before("int count", "Status seen = total;"), "another name"),
    (
        "exorcise-order",
        "9.10",
        after(RECORD, 'msg(log, "bad: " + total.bad);'),
        "reads the results",
    ),
    ("exorcise-order", "9.10", before(GET, "if (stopped) return null;"), "may jump past"),
    ("exorcise-order", "9.10", after("total.kept.add(which);", "tell(which);"), "run it later"),
    ("lost-interrupt", "8.11", ("stop) {\n        " + GAVE_UP, "_) {"), "would use `_`"),
    ("parentless-sort", "9.10", after(STEP, "assert later > 0;"), "without a value"),
    (
        "float16",
        "three-encodings",
        after("tally.fields++;", "audit(leaf, info);"),
        "FLOAT16 fields",
    ),
    (
        "impacts-order",
        "10.4",
        after("continue;\n        }", "steps++;"),
        "loop that the fix adds",
    ),
]


@pytest.mark.parametrize(("rule", "shape", "edit", "reason"), CHANGED_BY_THE_FIX)
def test_a_forks_statement_is_not_changed(tmp_path, rule, shape, edit, reason):
    assert_declined(rule, forked(tmp_path, rule, shape, [edit]), "A", reason)


HARMLESS = [
    ("unchecked-segment", "8.11", before("tally(total", "if (commit.skips(next)) continue;")),
    ("unchecked-segment", "8.0", before("total.totLose", 'msg(infoStream, "one more");')),
    ("unchecked-segment", "8.11", before("total.totLose", 'msg(infoStream, "one more");')),
    ("unchecked-segment", "8.11", after('is needed");', 'msg(given.out, "see the manual");')),
    ("unchecked-segment", "8.11", ("String fate;\n      fate =", "String fate =")),
    ("size-sort", "9.10", before(SORT, 'msg(log, "sorting " + queue.size());')),
    ("size-sort", "9.10", before(START, 'msg(log, "sorted"); if (log != null) log.flush();')),
    ("empty-options", "8.0", before("setInfoStream(", "if (twice) checkIndex(null);")),
    ("impacts-walk", "8.0", before("int reach", 'log("up to " + (Integer.MAX_VALUE - 1));')),
    ("exorcise-order", "9.10", before(SORT, 'System.out.printf("%s%n", queue);')),
    ("exorcise-order", "9.10", before(GET, 'msg(log, n + " of " + total.numSegments);')),
    ("missing-out", "10.0", before(CHECKED, LOGGED)),
    ("missing-out", "10.0", before(CHECKED, 'msg(given.out, "checked");')),
    ("missing-out", "8.11", before("throw new IllegalStateException", LOGGED)),
    ("missing-out", "10.0", before("return found.clean", 'msg(infoStream, "done");')),
    ("missing-out", "8.11", before("return total;", "if (infoStream != null) infoStream.flush();")),
    ("exorcise-order", "9.10", before(GET, 'msg(log, n + " of " + queue.size());')),
    ("exorcise-order", "9.10", ("outcome = null;", "outcome;")),
    (
        "seek-by-ord",
        "8.0",
        before("long claimed", 'log("at " + totals.termCount + ", " + before);'),
    ),
]


@pytest.mark.parametrize(("rule", "shape", "edit"), HARMLESS)
def test_a_log_line_changes_nothing(tmp_path, rule, shape, edit):
    target = forked(tmp_path, rule, shape, [edit])
    assert patcher("apply", "--select", rule, target).status == 0
    assert verdict(rule, target) == ("fixed", "A")


@pytest.mark.parametrize(("place", "is_declined"), [(before, True), (after, False)])
def test_the_previous_impact_may_be_read_once_the_scan_has_set_it(tmp_path, place, is_declined):
    target = fixture("impacts-order", "10.4", tmp_path)
    text = target.read_text()
    second_head = text[text.index("  }\n\n  static void checkCovered") : text.index("    if (tier")]
    one_method = text.replace(second_head, "").replace("lowF ", "lastF ").replace("lowN ", "lastN ")
    target.write_text(one_method.replace("lowN,", "lastN,").replace("lowF)", "lastF)"))
    change(target, *place("lastF = lowFs[below];", 'log("at " + lastF);'))
    if is_declined:
        assert_declined("impacts-order", target, "A", "reads the previous impact")
    else:
        assert patcher("apply", "--select", "impacts-order", target).status == 0


def test_a_second_wait_that_keeps_the_interrupt_stays_fixed(tmp_path):
    edits = [after(SHUT_DOWN, WAIT_AGAIN % FLAG)]
    target = forked(tmp_path, "lost-interrupt", "8.11", edits, is_fixed=True)
    assert verdict("lost-interrupt", target) == ("fixed", "A")


def test_the_flag_may_be_set_before_the_log_line(tmp_path):
    edits = [
        before('msg(log, "gave up on the pool");', FLAG),
        before("import java.io", "import org.apache.lucene.util.ThreadInterruptedException;"),
        (GAVE_UP, f"{FLAG} {GAVE_UP} throw new ThreadInterruptedException(stop);"),
    ]
    target = forked(tmp_path, "lost-interrupt", "8.11", edits)
    assert verdict("lost-interrupt", target) == ("fixed", "A")


@pytest.mark.parametrize(("fallback", "state"), [("bytes = 0;", "fixed"), ("continue;", "unknown")])
def test_the_reports_own_sort_is_fixed(tmp_path, fallback, state):
    target = fixture("size-sort", "9.10", tmp_path)
    text = target.read_text()
    own = f"""
        Map<SegmentCommitInfo, Long> known = new HashMap<>();
        for (SegmentCommitInfo each : queue) {{
          long bytes;
          try {{
            bytes = each.sizeInBytes();
          }} catch (IOException trouble) {{
            msg(log, "no size");
            if (log != null) trouble.printStackTrace(log);
            {fallback}
          }}
          known.put(each, bytes);
        }}
        queue.sort((left, right) -> Long.compare(known.get(left), known.get(right)));
    """
    change(target, text[text.index(SORT) : text.index("    for (int n = count")], own)
    assert verdict("size-sort", target)[0] == state
    assert verdict("exorcise-order", target)[0] == "affected"


OLDER_CODE = {
    "exorcise-order": "absent",
    "size-sort": "absent",
    "lost-interrupt": "absent",
    "parentless-sort": "8.0",
    "live-docs-overflow": "8.0",
    "float16": "two-encodings",
}


@pytest.mark.parametrize(("rule", "shape"), OLDER_CODE.items())
def test_absent_goes_by_the_older_code_and_not_by_the_version(tmp_path, rule, shape):
    target = fixture(rule, shape, tmp_path)
    target.with_name("Version.java").write_text(
        "package org.apache.lucene.util; class Version { Version LATEST = LUCENE_11_0_0; }"
    )
    assert verdict(rule, target)[0] == "absent"


@pytest.mark.parametrize("rule", OLDER_CODE)
def test_missing_code_is_no_evidence(tmp_path, rule):
    target = tmp_path / "CheckIndex.java"
    target.write_text("class CheckIndex { void run() { try { Sort a = b.sort(); } finally {} } }")
    assert_unknown(rule, target, "the site was not found")


@pytest.mark.parametrize("test", ["found.missingSegments", "found.newSegments == null"])
@pytest.mark.parametrize("place", ["if (found.partial)", "found.newSegments.changed();"])
def test_a_refusal_in_other_words_is_fixed(tmp_path, test, place):
    refusal = before(place, f'if ({test}) throw new IllegalStateException("no commit");')
    assert (
        verdict("unread-commit", forked(tmp_path, "unread-commit", "8.0", [refusal]))[0] == "fixed"
    )
