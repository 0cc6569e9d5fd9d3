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
    verdict,
)

RULE = "rarer-term"
DEAD = "rareScorer = model.scorer(boost, field, stats)"
LIVE = "rareScorer = model.scorer(boost, field, rare)"
COMPARISON = "if (rareScore < usual"
BLOCK = "if (stats.docFreq() > 1"


@pytest.fixture
def target(tmp_path):
    return fixture(RULE, "main", tmp_path)


def test_casts_where_the_version_is_unknown(target):
    (target.parent / "Version.java").unlink()
    assert "DFRSimilarity dfr = (DFRSimilarity) similarity;" in fix(target, "A")


@pytest.mark.parametrize("letter", "AD")
def test_exemptions_without_the_right_argument_are_partial_and_completed(target, letter):
    fixed = fix(target, letter)
    change(target, LIVE, DEAD)
    assert verdict(RULE, target) == ("partial", letter)
    assert patcher("apply", target).status == 0
    assert target.read_text() == fixed


def test_the_promise_names_the_exempt_models_but_need_not(target):
    (words,) = re.findall(r"down by one(\n   \*       \(except for .*\))\n", fix(target, "A"))
    assert all(model in words for model in ("BasicModelG", "SPL", "H3", "Indri"))
    change(target, words, "")
    assert verdict(RULE, target) == ("fixed", "A")


def test_a_hook_without_its_overrides_is_partial_and_completed(target):
    suite = target.with_name("BasicModelTestCase.java")
    stock = suite.read_text()
    fix(target, "D")
    overridden = suite.read_text()
    suite.write_text(stock)
    assert verdict(RULE, target) == ("partial", "D")
    assert patcher("apply", target).status == 0
    assert suite.read_text() == overridden != stock


def test_a_wrong_override_is_unknown_and_its_file_is_named(target):
    fix(target, "D")
    change(target.with_name("TestBasicModelG.java"), "return false;", "return true;")
    assert_unknown(RULE, target, "expected `return false;`", "TestBasicModelG.java, line")


def without_the_check(target):
    """Option C's code under the stock javadoc."""
    stock, fixed = target.read_text(), fix(target, "C")
    code = "  public void testRandomScoring"
    target.write_text(stock[: stock.index(code)] + fixed[fixed.index(code) :])
    return fixed


def test_a_deleted_check_that_is_still_promised_is_partial_and_completed(target):
    fixed = without_the_check(target)
    assert verdict(RULE, target) == ("partial", "C")
    assert patcher("apply", target).status == 0
    assert target.read_text() == fixed


@pytest.mark.parametrize("call", ["Rarer.check(usualScorer, freq, norm);", "testHasAName();"])
def test_a_promise_is_kept_where_the_check_may_have_moved_into_a_call(target, call):
    without_the_check(target)
    change(target, "assertNotNull(why);", f"assertNotNull(why); {call}")
    assert_unknown(RULE, target, "may have moved")


def test_a_promise_is_kept_where_the_check_may_have_moved_into_the_caller(target):
    without_the_check(target)
    call = "Similarity drawn = draw(); Rarer.check(drawn); doTestScoring(drawn"
    change(target, "doTestScoring(getSimilarity(random())", call)
    assert_unknown(RULE, target, "may have moved")


def test_a_promise_in_other_words_is_not_clean(target):
    without_the_check(target)
    change(target, "terms get rarer", "a word is scarce")
    assert_unknown(RULE, target, "may still promise")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (DEAD, "rareScorer = usualScorer"),
        (DEAD, "rareScorer = scorerFor(model, field, stats)"),
        (COMPARISON, "assertTrue(rareScore >= usual); if (false"),
        ("stats.docFreq() - 1, stats.totalTermFreq() - 1", "stats.docFreq(), 9"),
        ("      }\n    } finally", "      } else { skipped++; }\n    } finally"),
        ("private static void doTestScoring", "private static void unused"),
    ],
)
def test_other_stock_code_is_unknown_and_keeps_its_promise(target, old, new):
    change(target, old, new)
    assert_unknown(RULE, target)
    assert patcher("diff", "--fix", "C", target)[:2] == (1, b"")


def test_a_check_that_moved_to_another_class_is_not_option_c(target):
    text = re.sub(r"  private static void doTest.*?\n  \}\n", "", target.read_text(), flags=re.S)
    target.write_text(text.replace("doTestScoring", "Checks.doTestScoring"))
    assert_unknown(RULE, target, "no method")


@pytest.mark.parametrize(
    ("letter", "old", "new"),
    [
        ("A", COMPARISON, "if (rareScore > usual"),
        ("A", COMPARISON, f"assertTrue(rareScore >= usual); {COMPARISON}"),
        ("A", BLOCK, f"if (boost > 100) {BLOCK}"),
        ("A", BLOCK, f"norm = 1; {BLOCK}"),
        ("A", "org.apache.lucene.search.similarities.BasicModelG", "com.fork.BasicModelG"),
        ("A", "  public void testHasAName", "  class DistributionSPL {}\n  void testHasAName"),
        ("A", "instanceof IndriDirichletSimilarity) {\n      // no", "== null) {\n      // no"),
        ("A", COMPARISON, f"assertTrue(rareScore >= why.getValue()); {COMPARISON}"),
        ("A", "tried++;", "return;"),
        ("A", 'fail(rare + "', 'assumeTrue(false); fail(rare + "'),
        ("A", "doTestScoring(getS", "try { a(); } catch (Error e) { } doTestScoring(getS"),
        ("B", COMPARISON, f"{COMPARISON} && isMonotonic(model)"),
        ("C", "} finally", "Checks.rarer(model, field, stats); } finally"),
        ("D", "return true;", "return false;"),
    ],
)
def test_a_fix_that_was_tampered_with_is_unknown(target, letter, old, new):
    patcher("apply", "--fix", letter, "--unsafe", target)
    change(target, old, new)
    assert_unknown(RULE, target)


def test_option_c_does_not_delete_a_users_statement(target):
    change(target, COMPARISON, f"checked++; {COMPARISON}")
    assert_declined(RULE, target, "C", "something else")
    assert "checked++;" in fix(target, "A")


def test_option_d_needs_an_instance(target):
    add_member(target, "static void mine() { doTestScoring(null, null, null, 1, 1, 1); }")
    assert_declined(RULE, target, "D", "must stay static")


def test_a_taken_name_is_not_used_again(target):
    change(target, "testHasAName", "rarerTermsNeverScoreLower")
    assert "&& rarerTermsNeverScoreLower2(model)" in fix(target, "A")


def test_option_c_keeps_a_users_comment_and_drops_the_blocks_own(target):
    change(target, COMPARISON, f"// ask first\n        {COMPARISON}")
    fixed = fix(target, "C")
    assert "      // ask first\n" in fixed
    assert fixed.count("// a usable number") == 1
    assert "a little rarer" not in fixed


def test_an_import_of_the_same_simple_name_is_declined(target):
    change(target, "import java.util.R", "import com.fork.BasicModelG;\nimport java.util.R")
    assert_declined(RULE, target, "A", "another BasicModelG")
