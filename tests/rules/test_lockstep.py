import re

import pytest
from support import (
    add_member,
    assert_declined,
    assert_unknown,
    change,
    fix,
    fixture,
    patcher,
    results,
    verdict,
)

RULE = "lockstep"
ASSERTION = "assertEquals(fullDoc, doc);"
SECOND_LOOP = "    // In jumps."
EXTRA_CANDIDATE = "if (fullDoc > doc) {"


@pytest.fixture
def target(tmp_path):
    return fixture(RULE, "main", tmp_path)


def checker_of(target):
    text = target.read_text()
    return text[text.index("private static void doCheck") : text.rindex("}")]


def test_finding_is_at_both_assertions(target):
    lines = target.read_text().split("\n")
    assert [lines[n - 1].strip() for n in results(target)[0]["lines"]] == [ASSERTION] * 2


@pytest.mark.parametrize("letter", "ABC")
@pytest.mark.parametrize("fixed_loop", [0, 1])
def test_one_fixed_loop_is_partial_and_finished_as_it_began(target, letter, fixed_loop):
    stock, fixed = target.read_text(), fix(target, letter)
    first, second = (fixed, stock) if fixed_loop == 0 else (stock, fixed)
    imports, loops = (
        stock[: stock.index("/**")],
        first[first.index("/**") : first.index(SECOND_LOOP)],
    )
    target.write_text(imports + loops + second[second.index(SECOND_LOOP) :])
    assert verdict(RULE, target) == ("partial", letter)
    assert_declined(RULE, target, "B" if letter == "A" else "A", f"part of option {letter}")
    assert patcher("apply", target).status == 0
    assert target.read_text() == fixed


def test_the_reports_spelling_of_option_a_is_recognised(target):
    for side in ("full", "pruned"):
        change(target, f"{side}.twoPhaseIterator()", "null")
        approximation = f"{side}Phase == null ? {side}.iterator() : {side}Phase.approximation()"
        change(target, approximation, f"{side}.iterator()")
    assert verdict(RULE, target) == ("fixed", "A")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (ASSERTION, "assertTrue(fullDoc == doc);"),
        (ASSERTION, ""),
        (ASSERTION, "assertEquals(describe(leaf), fullDoc, doc);"),
        (ASSERTION, "if (fullDoc > doc) { assertFalse(prunedPhase.matches()); continue; }"),
        ("float score =", "if (doc == 3) { continue; } float score ="),
        ("int fullDoc;", "int fullDoc = 0;"),
        ("goal = doc + 1;", "goal = doc;"),
        ("      while (true) {", "      outer: while (true) {"),
        ("float threshold = 0;", "float threshold = 0; fullDocs.nextDoc();"),
        ("    doCheckMaxScores(random", "    Elsewhere.check(random"),
        ("ScoreMode.COMPLETE", "ScoreMode.TOP_SCORES"),
    ],
)
def test_stock_code_that_a_fix_could_break_is_unknown(target, old, new):
    change(target, old, new)
    assert_unknown(RULE, target)


def test_a_loop_whose_step_a_continue_would_skip_is_not_edited(target):
    head = "for (int doc = prunedDocs.nextDoc(); ; doc = prunedDocs.nextDoc()) {"
    change(target, head, "int doc = prunedDocs.nextDoc();\nwhile (true) {")
    change(target, "      }\n    }\n\n    // In", "doc = prunedDocs.nextDoc(); } }\n// In")
    assert_unknown(
        RULE,
        target,
        "expected `for (int doc2 = prunedDocs",
        "found `int doc = prunedDocs.nextDoc();`",
    )


@pytest.mark.parametrize(
    ("old", "new", "expected", "found"),
    [
        ("false);\n          continue;", "false);", "continue;", "}"),
        (EXTRA_CANDIDATE, "if (fullDoc >= doc) {", EXTRA_CANDIDATE, "if (fullDoc >= doc) {"),
        ("  fullDoc = fullDocs.nextDoc();\n      }", "}", "fullDoc = fullDocs.nextDoc();", "}"),
        (
            "        if (prunedPhase == null ||",
            "prunedPhase.matches();\nif (prunedPhase == null ||",
            "if (prunedPhase == null || prunedPhase.matches()) {",
            "prunedPhase.matches();",
        ),
    ],
)
def test_a_botched_option_b_is_unknown_where_it_differs(target, old, new, expected, found):
    fix(target, "B")
    change(target, old, new)
    assert_unknown(RULE, target, f"expected `{expected}` but found `{found}`")


def test_an_assertion_of_the_files_own_is_not_trusted(target):
    fix(target, "B")
    add_member(target, "static void assertTrue(boolean b) {}")
    assert_unknown(RULE, target, "JUnit's assertTrue")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("doCheckMaxScores", "checkBounds", EXTRA_CANDIDATE),
        (ASSERTION, 'assertEquals("in  " + leaf, fullDoc, doc);', 'assertTrue("in  " + leaf, prun'),
        ("  assertTrue(", "  org.junit.Assert.assertTrue(", "org.junit.Assert.assertTrue(prunedP"),
        ("DocIdSetIterator fullDocs", "final var fullDocs", "int fullDoc = -1;"),
        ("float threshold", "float spare = 0; float threshold", EXTRA_CANDIDATE),
        (ASSERTION, f'{ASSERTION} System.out.println("on " + doc);', '} System.out.println("on "'),
        (ASSERTION, f"{ASSERTION} for (Log log : logs) {{ if (log.add()) break; }}", "} for (Log"),
        (ASSERTION, f'LOG.fine("on " + fullDoc); {ASSERTION}', EXTRA_CANDIDATE),
        (ASSERTION, 'assertEquals(String.format("%s", leaf), fullDoc, doc);', 'String.format("%s"'),
        ("float threshold = 0;", "var threshold = 0f;", EXTRA_CANDIDATE),
        ("fullDocs", "approximation", EXTRA_CANDIDATE),
    ],
)
def test_forks_are_fixed(target, old, new, expected):
    change(target, old, new)
    assert expected in fix(target, "B")
    assert verdict(RULE, target) == ("fixed", "B")


def test_a_local_that_would_clash_with_the_held_candidate_is_noticed(target):
    change(target, "      }\n    }\n\n    // In", "}\nint fullDoc = 1; }\n// In")
    assert_unknown(RULE, target, "found `int fullDoc = 1;")


def test_option_a_keeps_an_import_that_is_still_used(target):
    add_member(target, "TwoPhaseIterator last;")
    assert "import org.apache.lucene.search.TwoPhaseIterator;" in fix(target, "A")


def test_a_stock_copy_counts_unless_nothing_can_call_it(target):
    copy = checker_of(target).replace("doCheckMaxScores", "oldChecker")
    fix(target, "B")
    add_member(target, copy)
    assert verdict(RULE, target) == ("fixed", "B")
    add_member(target, "public static void mine() { oldChecker(null, null, null); }")
    assert verdict(RULE, target) == ("partial", "B")
    assert fix(target, "B").count(EXTRA_CANDIDATE) == 4


def test_absent_needs_every_trace_to_be_gone(target):
    target.write_text("class CheckHits { void same(int a, int b) { assertEquals(a, b); } }")
    assert_unknown(RULE, target)  # every release has the checker
    target.with_name("Version.java").unlink()
    assert verdict(RULE, target) == ("absent", None)
    add_member(target, "void checkTopScores() { Elsewhere.check(); }")
    assert_unknown(RULE, target)


def test_a_long_loop_is_matched_and_lookalikes_end_in_a_verdict(target):
    change(target, ASSERTION, ASSERTION + "".join(f"log({n});" for n in range(1000)))
    assert verdict(RULE, target) == ("affected", None)
    lookalikes = "".join(f"float f{n} = 0;" for n in range(1000))
    target.write_text(re.sub("(?=float threshold)", lookalikes, target.read_text()))
    assert_unknown(RULE, target, "look alike")
