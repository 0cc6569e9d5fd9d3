import re

import pytest
from support import assert_declined, change, fix, fixture, patcher, verdict

RULE = "rarer-term"
DEAD = "rareScorer = model.scorer(1f, field, stats)"
LIVE = "rareScorer = model.scorer(1f, field, rare)"
COMPARISON = "if (rareScore < usual)"


@pytest.fixture
def target(tmp_path):
    return fixture(RULE, "main", tmp_path)


def test_casts_where_the_version_is_unknown(target):
    (target.parent / "Version.java").unlink()
    assert "DFRSimilarity dfr = (DFRSimilarity) similarity;" in fix(target, "A")


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ("if (isMonotonic(model) && rareScore < usual)", ("fixed", None)),
        ("if (model instanceof BM25Similarity) if (rareScore < usual)", ("fixed", None)),
        (
            "if (rareScore < usual && !(model instanceof IndriDirichletSimilarity))",
            ("partial", None),
        ),
        ("if (rareScore < Math.nextDown(usual))", ("partial", "B")),
    ],
)
def test_hand_made_fixes(target, guard, expected):
    change(target, DEAD, LIVE)
    change(target, COMPARISON, guard)
    assert verdict(RULE, target) == expected


@pytest.mark.parametrize("letter", "AD")
def test_exemptions_without_the_right_argument_are_partial_and_completed(target, letter):
    fixed = fix(target, letter)
    change(target, LIVE, DEAD)
    assert verdict(RULE, target) == ("partial", letter)
    assert patcher("apply", target).status == 0
    assert target.read_text() == fixed


def test_a_hook_without_its_overrides_is_partial_and_completed(target):
    suite = target.with_name("BasicModelTestCase.java")
    stock = suite.read_text()
    fix(target, "D")
    overridden = suite.read_text()
    suite.write_text(stock)
    assert verdict(RULE, target) == ("partial", "D")
    assert patcher("apply", target).status == 0
    assert suite.read_text() == overridden != stock


def test_a_deleted_check_that_is_still_promised_is_partial_and_completed(target):
    stock, fixed = target.read_text(), fix(target, "C")
    code = "  public void testRandomScoring"
    target.write_text(stock[: stock.index(code)] + fixed[fixed.index(code) :])
    assert verdict(RULE, target) == ("partial", "C")
    assert patcher("apply", target).status == 0
    assert target.read_text() == fixed


def test_deleting_only_the_comparison_and_the_promise_is_option_c(target):
    text = re.sub(r"if \(rareScore < usual\) \{.*?\}", "", target.read_text(), flags=re.DOTALL)
    target.write_text(text.replace("terms get rarer", "it rains"))
    assert verdict(RULE, target) == ("fixed", "C")


@pytest.mark.parametrize(
    ("letter", "old", "new", "reason"),
    [
        ("A", DEAD, "rareScorer = usualScorer", "cannot tell"),
        ("A", DEAD, "rareScorer = scorerFor(model, field, stats)", "cannot tell"),
        ("A", COMPARISON, "assertTrue(rareScore >= usual); if (false)", "one plain `if"),
        ("A", COMPARISON, "if (verbose || rareScore < usual)", "one plain `if"),
        ("C", COMPARISON, f"checked++; {COMPARISON}", "something else"),
        (
            "C",
            "    }\n\n    assertEquals",
            "    } else { skipped++; }\n    assertEquals",
            "of its own",
        ),
        (
            "D",
            "  public void testHasAName() {",
            "  static void a() { doTestScoring(); }\n void b() {",
            "static",
        ),
    ],
)
def test_forms_that_cannot_be_repaired_with_certainty(target, letter, old, new, reason):
    change(target, old, new)
    assert_declined(RULE, target, letter, reason)


def test_a_comparison_moved_into_a_helper_is_not_clean(target):
    change(target, COMPARISON, "requireNoDrop(rareScore, usual); if (false)")
    change(target, "terms get rarer", "it rains")
    assert verdict(RULE, target)[0] == "affected"


def test_a_taken_name_is_not_used_again(target):
    change(target, "testHasAName", "rarerTermsNeverScoreLower")
    assert "&& rarerTermsNeverScoreLower2(model)" in fix(target, "A")


def test_option_c_keeps_a_users_comment_and_drops_the_blocks_own(target):
    change(target, COMPARISON, f"// ask Kim before you touch this\n      {COMPARISON}")
    fixed = fix(target, "C")
    assert "    // ask Kim before you touch this\n" in fixed
    assert fixed.count("// a usable number") == 1
    assert "a little rarer" not in fixed


def test_an_import_of_the_same_simple_name_is_declined(target):
    change(
        target, "import java.util.Random;", "import com.fork.BasicModelG;\nimport java.util.Random;"
    )
    assert_declined(RULE, target, "A", "another BasicModelG")


def test_a_check_in_a_method_of_its_own_is_fixed(target):
    call = "checkRarer(model, field, stats, freq, usual); }"
    head = "private static void checkRarer(Similarity model, FieldStats field, TermStats stats,"
    start = "if (stats.docFreq() > 1) {"
    change(target, start, f"{call} {head} float freq, float usual) {{ {start}")
    assert "&& rarerTermsNeverScoreLower(model)" in fix(target, "A")
    assert LIVE in target.read_text()


def test_a_check_that_cannot_be_followed_keeps_its_promise(target):
    text = re.sub(
        r"TermStats rare =.*?;", "var rare = rarer(stats);", target.read_text(), flags=re.S
    )
    target.write_text(text)
    assert_declined(RULE, target, "C", "cannot tell")


def test_the_guard_goes_on_the_comparison_that_fails(target):
    change(
        target, COMPARISON, f"if (rareScore > usual) {{ System.out.println(rare); }} {COMPARISON}"
    )
    assert "if (rareScore < usual && rarerTerms" in " ".join(fix(target, "A").split())


@pytest.mark.parametrize(
    ("letter", "old", "new"),
    [
        ("A", "rareScore = rareScorer", "rareScore = usualScorer"),
        ("D", "return true;", "return false;"),
        ("B", "rareScore < usual", "rareScore < usual && model != null"),
        ("B", "rareScore < usual", "rareScore < usual && !(model instanceof BooleanSimilarity)"),
    ],
)
def test_a_fix_that_is_dead_or_unsafe_is_not_clean(target, letter, old, new):
    patcher("apply", "--fix", letter, "--unsafe", target)
    change(target, old, new)
    assert verdict(RULE, target)[0] == "partial"


GUARD = "rarerTermsNeverScoreLower(model)"


@pytest.mark.parametrize(
    ("new", "state"),
    [
        (f"if (rareScore < usual) if ({GUARD})", "fixed"),
        (f"if (!{GUARD}) return; if (rareScore < usual)", "fixed"),
        (f"assertTrue(rareScore >= usual || !{GUARD}); if (false)", "fixed"),
        (f"if (rareScore < usual && !{GUARD})", "partial"),
    ],
)
def test_other_places_for_the_guard(target, new, state):
    fix(target, "A")
    change(target, f"if (rareScore < usual && {GUARD})", new)
    change(target, 'fail(rare + " scores " + rareScore + ", below " + usual);', "fail();")
    assert verdict(RULE, target)[0] == state


def test_a_scorer_that_is_declared_first_and_assigned_later_is_fixed(target):
    change(target, "SimScorer rareScorer =", "SimScorer rareScorer; rareScorer =")
    assert LIVE in fix(target, "A")
