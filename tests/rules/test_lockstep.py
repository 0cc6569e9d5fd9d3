import pytest
from support import assert_declined, change, fix, fixture, patcher, results, verdict

RULE = "lockstep"
ASSERTION = "assertEquals(fullDoc, doc);"
SECOND_LOOP = "    // In jumps."


@pytest.fixture
def target(tmp_path):
    return fixture(RULE, "main", tmp_path)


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


def test_always_null_form_of_option_a_is_recognised(target):
    for side in ("full", "pruned"):
        change(target, f"{side}.twoPhaseIterator()", "null")
    assert verdict(RULE, target) == ("fixed", "A")


@pytest.mark.parametrize(
    ("old", "new", "option"),
    [
        ("if (fullDoc > doc)", "if (doc < fullDoc)", "B"),
        ("if (fullDoc > doc)", "if (fullDoc != doc)", "B"),
        (
            "assertTrue(prunedPhase != null && prunedPhase.matches() == false)",
            "assertFalse(prunedPhase.matches())",
            "B",
        ),
        ("if (doc == DocIdSet", f"{ASSERTION} if (doc == DocIdSet", "B"),
        ("assertTrue(prunedPhase != null && prunedPhase.matches() == false);", "", None),
    ],
)
def test_hand_made_variants_of_option_b_are_recognised(target, old, new, option):
    fix(target, "B")
    change(target, old, new)
    assert verdict(RULE, target) == ("fixed", option)


def test_skipping_non_matches_first_is_a_fix_too(target):
    skip = "if (prunedPhase != null && !prunedPhase.matches()) { continue; }"
    change(target, "int fullDoc;", f"{skip} int fullDoc;")
    assert verdict(RULE, target) == ("fixed", None)


@pytest.mark.parametrize(
    "replacement",
    [
        "assertTrue(fullDoc == doc);",
        "assert fullDoc == doc;",
        "if (fullDoc != doc) { fail(); }",
        "if (fullDoc > doc) throw new AssertionError();",
        "assertSameDoc(fullDoc, doc);",
        "assertThat(fullDoc, equalTo(doc));",
        "assertEquals(fullDocs.docID(), prunedDocs.docID());",
        "",
        # Tolerant, but the COMPLETE candidate is then stepped over.
        "if (fullDoc > doc) { assertFalse(prunedPhase.matches()); continue; }",
    ],
)
def test_other_spellings_of_the_bug_are_reported_and_left_alone(target, replacement):
    change(target, ASSERTION, replacement)
    assert_declined(RULE, target, "B", "No automatic fix")


def test_b_without_its_last_step_is_not_clean(target):
    fix(target, "B")
    change(target, "        fullDoc = fullDocs.nextDoc();\n", "")
    assert verdict(RULE, target)[0] == "partial"


def test_approximations_that_cannot_be_followed_are_not_clean(target):
    for step in ("nextDoc()", "advance(goal)"):
        change(target, f"fullDocs.{step}", f"step(fullDocs, {step.count('goal')})")
    assert_declined(RULE, target, "B", "cannot tell")


@pytest.mark.parametrize(
    ("letter", "old", "new", "reason"),
    [
        ("B", "float score =", "if (doc == 3) { continue; } float score =", "`continue`"),
        ("B", "int fullDoc;", "int fullDoc = 0;", "unusual way"),
        ("B", "      while (true) {", "      { int fullDoc = 1; }\n      while (true) {", "clash"),
        ("B", "      while (true) {", "      outer: while (true) {", "label"),
        ("B", "fullDocs.advance(goal)", "fullDocs.advance(next())", "neither"),
        ("A", "float threshold = 0;", "float threshold = fullPhase.matchCost();", "other uses"),
        (
            "C",
            "          }\n        }\n      }\n    }\n",
            "} } else { skipped++; } } }\n",
            "try option B",
        ),
    ],
)
def test_code_that_a_fix_could_break_is_declined(target, letter, old, new, reason):
    change(target, old, new)
    assert_declined(RULE, target, letter, reason)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("doCheckMaxScores", "checkBounds", "if (fullDoc > doc)"),
        (ASSERTION, "assertEquals(doc, fullDoc);", "if (fullDoc > doc)"),
        (
            ASSERTION,
            'assertEquals("in  " + leaf, fullDoc, doc);',
            'assertTrue("in  " + leaf, pruned',
        ),
        ("DocIdSetIterator fullDocs", "final var fullDocs", "int fullDoc = -1;"),
        (ASSERTION, f"{ASSERTION} log(fullDoc, doc);", "} log(fullDoc, doc);"),
    ],
)
def test_forks_are_fixed(target, old, new, expected):
    change(target, old, new)
    assert expected in fix(target, "B")


def test_option_a_keeps_an_import_that_is_still_used(target):
    change(target, "public class CheckHits {", "public class CheckHits {\n  TwoPhaseIterator last;")
    assert "import org.apache.lucene.search.TwoPhaseIterator;" in fix(target, "A")


def test_a_class_without_the_checker_is_absent(target):
    target.write_text("class CheckHits { void same(int a, int b) { assertEquals(a, b); } }")
    assert verdict(RULE, target) == ("absent", None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("false);\n          continue;", "false);"),
        ("if (fullDoc > doc) {", f"if (fullDoc > doc) {{ {ASSERTION}"),
        (
            "if (fullDoc > doc) {",
            "assertEquals(full.docID(), pruned.docID()); if (fullDoc > doc) {",
        ),
    ],
)
def test_a_botched_option_b_is_not_clean(target, old, new):
    fix(target, "B")
    change(target, old, new)
    assert verdict(RULE, target)[0] == "affected"


def test_a_checker_out_of_the_entry_points_reach_is_still_found(target):
    change(target, "private static void doCheckMaxScores", "public static void checkBounds")
    assert verdict(RULE, target) == ("affected", None)


def test_option_a_does_not_leave_unreachable_code(target):
    change(target, "< threshold);\n          }", "< threshold); continue; } skipped++;")
    assert_declined(RULE, target, "A", "unreachable")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("fullDocs", "approximation"),
        ("= fullPhase == null ?", "= (fullPhase == null) ?"),
        ("fullDoc < doc;", "doc > fullDoc;"),
        (
            "    doCheckMaxScores(random",
            "    same(a, b); } static void same(It a, It b) {"
            " for (;;) { int x = a.nextDoc(), y = b.nextDoc(); assertEquals(x, y); } }"
            " static void checkTopScores() { doCheckMaxScores(random",
        ),
    ],
)
def test_harmless_differences_do_not_stand_in_the_way(target, old, new):
    change(target, old, new)
    fix(target, "B")
    assert verdict(RULE, target) == ("fixed", "B")


def test_checks_that_an_extra_candidate_passes_are_no_lockstep(target):
    fix(target, "B")
    checks = "if (fullDoc < doc) fail(); note(fullDoc, doc);"
    change(target, "if (fullDoc > doc)", f"{checks} if (fullDoc > doc)")
    change(target, "class CheckHits {", "class CheckHits { static void note(int a, int b) {}")
    assert verdict(RULE, target) == ("fixed", "B")
