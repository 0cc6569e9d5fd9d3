import pytest
from support import (
    INDEX,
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

RULE = "hnsw-rethrow"
ERROR = "result.hnswGraphsStatus.error"
AFTER_CHAIN = "    } catch (Throwable t) {"
REPEAT = "} else if (next == previous) {"
THROW = 'throw new CheckIndexException("repeated neighbors in " + field);'
CALL = "testHnswGraph(graph, field.name, status"
NEW_STATUS = "new Status.HnswGraphsStatus();"


@pytest.fixture
def target(tmp_path):
    return fixture(RULE, "main", tmp_path)


def test_one_bug_is_one_finding(target):
    assert [r["rule"] for r in results(target) if r["state"] != "fixed"] == [RULE]


def test_every_option_comes_with_the_warning_about_exorcise(target):
    assert "even if its documents are readable" in " ".join(patcher("explain", RULE).out.split())
    run = patcher("apply", "--fix", "C", target)
    assert "even if its documents are readable" in run.out + run.err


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
    ("old", "new"),
    [
        ("continue;", ""),
        ("Arrays.sort(ids, 0, size);", ""),
        ("writeVInt(kept)", "writeVInt(size)"),
        (
            "  abstract void",
            "  void other(NeighborArray all) { write(all.nodes(), 9); }\n  abstract void",
        ),
    ],
)
def test_option_a_needs_evidence_that_the_writer_drops_repeats(target, old, new):
    stock, fixed = target.read_text(), fix(target, "A")
    change(target.with_name("Lucene99HnswVectorsWriter.java"), old, new)
    assert_unknown(RULE, target, "Lucene99HnswVectorsWriter.java")
    target.write_text(stock)
    assert stock != fixed
    assert_declined(RULE, target, "A", "--fix hnsw-rethrow=C")


def test_the_reports_spelling_of_option_a_is_recognised(target):
    patcher("apply", "--fix", "B", "--unsafe", target)
    gate = """boolean old = leaf instanceof SegmentReader s
        && s.getSegmentInfo().info.getVersion().onOrAfter(Version.LUCENE_10_2_0) == false;"""
    change(target, CALL, f"{gate}\n{CALL}, old")
    change(target, "tally)", "tally, boolean lenient)")
    change(target, REPEAT, f"}} else if (next == previous && lenient) {{ continue; {REPEAT}")
    assert_unknown(RULE, target, "Version is not Lucene's")
    change(target, "import java.io.P", "import org.apache.lucene.util.Version;\nimport java.io.P")
    assert verdict(RULE, target) == ("fixed", "A")


@pytest.mark.parametrize("letter", "AC")
def test_a_fix_without_its_clause_is_partial_and_completed(target, letter):
    stock, fixed = target.read_text(), fix(target, letter)
    chain = slice(stock.index("  Status.SegmentInfoStatus testS"), stock.index(AFTER_CHAIN))
    start, end = fixed.index("  Status.SegmentInfoStatus testS"), fixed.index(AFTER_CHAIN)
    target.write_text(fixed[:start] + stock[chain] + fixed[end:])
    assert verdict(RULE, target) == ("partial", letter)
    assert patcher("apply", target).status == 0
    assert target.read_text() == fixed


def test_a_sub_test_that_may_not_run_gets_a_null_check(target):
    change(target, "result.hnswGraphsStatus = ", "if (deep) result.hnswGraphsStatus = ")
    assert f"result.hnswGraphsStatus != null && {ERROR} != null" in fix(target, "A")


def test_taken_names_are_not_used_again(target):
    change(target, NEW_STATUS, f"{NEW_STATUS} Object sr = null; int allowRepeated = 0;")
    fixed = fix(target, "A")
    assert "leaf instanceof SegmentReader sr2" in fixed
    assert f"{CALL}, allowRepeated2);" in fixed


def test_renamed_methods_are_fixed(target):
    for old, new in [("testHnswGraphs", "knn"), ("testHnswGraph", "walk"), ("msg(", "say(")]:
        change(target, old, new)
    assert 'say(infoStream, "WARNING: repeated' in fix(target, "C")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("result.hnswGraphsStatus = ", ""),
        ("= testHnswGraphs(leaf, out)", "= deep ? testHnswGraphs(leaf, out) : null"),
        (NEW_STATUS, f"{NEW_STATUS} if (none) return null;"),
        (NEW_STATUS, f"{NEW_STATUS} leaf = wrap(leaf);"),
        (REPEAT, "} else if (next <= previous) {"),
        (THROW, "reject(field);"),
        ("previous = next;", "if (!seen.add(next)) throw failure; previous = next;"),
        ("private static void testHnswGraph(", "public static void testHnswGraph("),
        (AFTER_CHAIN, f"if (failFast && {ERROR} != null) {{ throw {ERROR}; }}\n{AFTER_CHAIN}"),
        ("  private static void msg", "void also() { testHnswGraph(null, null, null); } void msg"),
    ],
)
def test_other_stock_code_is_unknown(target, old, new):
    change(target, old, new)
    assert_unknown(RULE, target)


@pytest.mark.parametrize(
    ("letter", "old", "new"),
    [
        ("A", "sr.getSegmentInfo().info.getVersion()", "Version.LATEST"),
        ("A", "LUCENE_10_2_0", "LUCENE_10_1_0"),
        ("A", "status, allowRepeated", "status, false"),
        ("A", "status, allowRepeated", "status"),
        ("A", "testHnswGraphs(leaf, out)", "testHnswGraphs(wrap(leaf), out)"),
        ("A", "org.apache.lucene.util.Version", "com.fork.Version"),
        ("A", f"if ({ERROR} != null)", "if (result.vectorValuesStatus.error != null)"),
        ("A", f"if ({ERROR} != null)", f"if (verbose && {ERROR} != null)"),
        ("A", "int next,", "Checks.noRepeats(graph); int next,"),
        ("C", "out.println(line);", "throw new Error(line);"),
    ],
)
def test_a_fix_that_was_tampered_with_is_unknown(target, letter, old, new):
    fix(target, letter)
    change(target, old, new)
    assert_unknown(RULE, target)


def test_a_second_strict_walk_is_noticed(target):
    fix(target, "A")
    add_member(target, "void strict(HnswGraph g) { if (g.nextNeighbor() == last) throw bad; }")
    assert_unknown(RULE, target, "only testHnswGraph to reject")


def test_many_tests_of_the_last_neighbour_end_in_a_verdict(target):
    change(target, "previous = next;", "if (previous > 3) { count++; }" * 200 + "previous = next;")
    assert_unknown(RULE, target, "found `if (previous > 3)")


def test_a_link_keeps_the_tree_that_it_is_in(tree):
    (tree / INDEX).symlink_to((tree / INDEX).rename(tree / "CheckIndex.java"))
    change(next(tree.rglob("Version.java")), "10_2_0", "10_1_0")
    assert "has no 10.2.0" in patcher("diff", tree).err
