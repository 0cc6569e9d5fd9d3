import pytest
from support import INDEX, assert_declined, change, fixture, patcher, results, verdict

RULE = "hnsw-rethrow"
ERROR = "result.hnswGraphsStatus.error"
AFTER_CHAIN = "    } catch (Throwable t) {"
REPEAT = "} else if (next == previous) {"


@pytest.fixture
def target(tmp_path):
    return fixture(RULE, "main", tmp_path)


def test_one_bug_is_one_finding(target):
    assert [r["rule"] for r in results(target) if r["state"] == "affected"] == [RULE]


@pytest.mark.parametrize("shape", ["old-writer", "backport"])
def test_option_a_is_declined_where_it_would_destroy_data(shape, tmp_path):
    target = fixture(RULE, shape, tmp_path)
    assert_declined(RULE, target, "A", "--fix hnsw-rethrow=C")
    assert patcher("apply", "--fix", "C", target).status == 0


def test_option_a_beside_the_old_writer_is_not_clean(target, tmp_path):
    patcher("apply", target)
    carried_back = fixture(RULE, "old-writer", tmp_path / "old")
    carried_back.write_bytes(target.read_bytes())
    assert verdict(RULE, carried_back) == ("partial", "A")


@pytest.mark.parametrize(
    "code",
    [
        f'if ({ERROR} != null) throw new CheckIndexException("graph", {ERROR});',
        f"Throwable graph = {ERROR}; if (null != graph) {{ throw graph; }}",
        "var s = result.hnswGraphsStatus; if (s != null && s.error != null) { throw s.error; }",
        f"if ({ERROR} != null) {{ IOUtils.rethrowAlways({ERROR}); }}",
        f"for (Throwable e : errors({ERROR})) {{ if (e != null) throw e; }}",
    ],
)
def test_other_ways_to_rethrow_are_recognised(target, code):
    change(target, AFTER_CHAIN, f"{code}\n{AFTER_CHAIN}")
    assert verdict(RULE, target) == ("partial", "B")


@pytest.mark.parametrize(
    "code",
    [
        f'if ({ERROR} != null) {{ msg(out, "graph: " + {ERROR}); }}',
        f"if (failFast && {ERROR} != null) {{ throw {ERROR}; }}",
        f"if (failFast) {{ if ({ERROR} != null) {{ throw {ERROR}; }} }}",
        f"if ({ERROR} == null) {{ throw new Success(); }}",
    ],
)
def test_reading_the_error_is_not_rethrowing_it(target, code):
    change(target, AFTER_CHAIN, f"{code}\n{AFTER_CHAIN}")
    assert verdict(RULE, target) == ("affected", None)


def test_the_gate_as_an_extra_branch_is_option_a(target):
    patcher("apply", target)
    gate = "} else if (next == previous && allowRepeated == false) {"
    change(target, gate, f"}} else if (next == previous && allowRepeated) {{ continue; {REPEAT}")
    assert verdict(RULE, target) == ("fixed", "A")


@pytest.mark.parametrize("letter", "AC")
def test_a_fix_without_its_clause_is_partial_and_completed(target, letter):
    stock = target.read_text()
    patcher("apply", "--fix", letter, target)
    fixed = target.read_text()
    target.write_text(stock[: stock.index(AFTER_CHAIN)] + fixed[fixed.index(AFTER_CHAIN) :])
    assert verdict(RULE, target) == ("partial", letter)
    assert patcher("apply", target).status == 0
    assert target.read_text().partition("/**")[2] == fixed.partition("/**")[2]


def test_a_sub_test_that_may_not_run_gets_a_null_check(target):
    change(target, "result.hnswGraphsStatus = ", "if (deep) result.hnswGraphsStatus = ")
    patcher("apply", target)
    assert f"result.hnswGraphsStatus != null && {ERROR} != null" in target.read_text()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("result.hnswGraphsStatus = ", "", "no status"),
        (REPEAT, "} else if (next <= previous) {", "not a plain"),
        (
            "private static void testHnswGraph(",
            "public static void testHnswGraph(",
            "private helper",
        ),
        ('test failed", ', 'test failed in " + leaf, ', "no chain"),
    ],
)
def test_forms_that_cannot_be_repaired_with_certainty(target, old, new, reason):
    change(target, old, new)
    assert_declined(RULE, target, "A", reason)


THROW = 'throw new CheckIndexException("repeated neighbors in " + field);'
HELPER = "  static void reject(String field) { throw new Error(field); }\n  private static void msg"


def test_a_throw_in_a_helper_is_no_warning(target):
    change(target, THROW, "reject(field);")
    change(target, "  private static void msg", HELPER)
    assert verdict(RULE, target) == ("affected", None)
    assert_declined(RULE, target, "A", "not a plain")


@pytest.mark.parametrize(
    ("letter", "old", "new", "option"),
    [
        ("B", THROW, f'String where = field; System.out.println("x"); {THROW}', "B"),
        ("B", THROW, "Checks.reject(field);", None),
        ("B", "(next == previous)", "(previous != -1 && next == previous)", None),
        ("A", "LUCENE_10_2_0) == false", "LUCENE_10_2_0)", "B"),
        ("A", "LUCENE_10_2_0", "LUCENE_10_1_0", "B"),
        ("A", "field.name, allowRepeated", "field.name, false", "B"),
        ("A", f"if ({ERROR} != null)", "if (result.vectorValuesStatus.error != null)", "A"),
        ("A", f"if ({ERROR} != null)", f"if (verbose && {ERROR} != null)", "A"),
    ],
)
def test_a_fix_that_is_unsafe_or_dead_is_not_clean(target, letter, old, new, option):
    patcher("apply", "--fix", letter, "--unsafe", target)
    change(target, old, new)
    assert verdict(RULE, target) == ("partial", option)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("next == previous && allowRepeated == false", "!allowRepeated && previous == next"),
        (THROW, f"if (!allowRepeated) {{ {THROW} }}"),
        (
            "&& sr.getSegmentInfo()",
            "&& Version.LUCENE_10_1_0.onOrAfter(v(sr)) && !sr.getSegmentInfo()",
        ),
    ],
)
def test_other_spellings_of_the_gate(target, old, new):
    patcher("apply", target)
    change(target, old, new)
    if old == THROW:
        change(target, " && allowRepeated == false", "")
    if "10_1_0" in new:
        change(target, "LUCENE_10_2_0) == false", "LUCENE_10_2_0)")
    assert verdict(RULE, target) == ("fixed", "A")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("new Status.HnswGraphsStatus();", "new Status.HnswGraphsStatus(); if (none) return null;"),
        ("= testHnswGraphs(leaf, out)", "= deep ? testHnswGraphs(leaf, out) : null"),
    ],
)
def test_a_status_that_may_be_null_gets_a_null_check(target, old, new):
    change(target, old, new)
    assert patcher("apply", target).status == 0
    assert "result.hnswGraphsStatus != null" in target.read_text()


def test_the_clause_is_not_put_under_an_unrelated_condition(target):
    change(
        target,
        "if (result.vectorValuesStatus.error",
        "if (strict) if (result.vectorValuesStatus.error",
    )
    assert_declined(RULE, target, "A", "no chain")


def test_a_link_keeps_the_tree_that_it_is_in(tree):
    (tree / INDEX).symlink_to((tree / INDEX).rename(tree / "CheckIndex.java"))
    change(next(tree.rglob("Version.java")), "10_2_0", "10_1_0")
    assert "has no 10.2.0" in patcher("diff", tree).err


@pytest.mark.parametrize(
    "check", ["reject(next, previous);", "if (!seen.add(next)) throw failure;"]
)
def test_a_repeat_that_is_caught_in_another_way_is_not_taken_for_a_warning(target, check):
    change(target, f"{REPEAT}\n          {THROW}\n        }}", f"}} {check}")
    assert verdict(RULE, target) == ("affected", None)
    assert_declined(RULE, target, "A", "not a plain")
    assert_declined(RULE, target, "C", "not a plain")


def test_a_gate_through_a_constant_is_option_a(target):
    patcher("apply", target)
    change(target, "Version.LUCENE_10_2_0", "FIRST")
    constant = "Version FIRST = Version.fromBits(10, 2, 0);"
    change(target, "class CheckIndex {", f"class CheckIndex {{ {constant}")
    assert verdict(RULE, target) == ("fixed", "A")
