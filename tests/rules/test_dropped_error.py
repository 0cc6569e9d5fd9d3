import re

import pytest
from support import add_member, assert_unknown, change, fixture, patcher, results, verdict

RULE = "dropped-error"
STORE = "result.vectorValuesStatus = testVectors(leaf, out);"
BLOOM_STATUS = "static final class BloomStatus { public Throwable error; }"
BLOOM_TEST = """static BloomStatus testBloom(CodecReader leaf) {
    BloomStatus status = new BloomStatus();
    try { leaf.checkIntegrity(); } catch (Exception e) { status.error = e; }
    return status;
  }"""


@pytest.fixture
def target(tmp_path):
    return fixture(RULE, "whole-chain", tmp_path)


def delete_clause(target, field):
    clause = rf"if \(result\.{field}\b[^{{]*\{{[^}}]*\}}"
    text, deleted = re.subn(rf" else {clause}|{clause} else ", "", target.read_text(), count=1)
    assert deleted
    target.write_text(text)


def add_bloom_test(target, statement="result.bloomStatus = testBloom(leaf);"):
    add_member(target, BLOOM_STATUS + BLOOM_TEST)
    change(target, STORE, f"{STORE}\n{statement}")


@pytest.mark.parametrize("field", ["vectorValuesStatus", "indexSortStatus"])
def test_any_deleted_clause_is_found_and_restored(field, target):
    stock = target.read_text()
    delete_clause(target, field)
    (result,) = results("--select", RULE, target)
    assert f"the error in {field} is" in result["message"]
    assert patcher("apply", "--select", RULE, target).status == 0
    assert sorted(target.read_text().split()) == sorted(stock.split())


def test_a_new_sub_test_is_reported_but_does_not_hold_up_a_known_one(target):
    add_bloom_test(target)
    expected = target.read_text()
    delete_clause(target, "indexSortStatus")
    run = patcher("apply", "--select", RULE, target)
    assert (run.status, target.read_text()) == (1, expected)
    assert "bloomStatus lets -exorcise delete segments" in run.err
    assert verdict(RULE, target) == ("affected", None)


@pytest.mark.parametrize(
    "statement",
    [
        "testBloom(leaf);",
        "var bloom = testBloom(leaf);",
        "result.others.add(testBloom(leaf));",
        "result.bloomStatus = Optional.of(testBloom(leaf));",
        "",
    ],
)
def test_a_status_that_is_kept_in_another_way_is_unknown(target, statement):
    add_bloom_test(target, statement)
    assert_unknown(RULE, target)


@pytest.mark.parametrize("call", ["probe(other);", "indirectly(other);"])
def test_a_sub_test_without_a_status_is_unknown(target, call):
    add_member(target, "void probe(Reader r) { try { r.check(); } catch (Exception e) {} }")
    add_member(target, "void indirectly(Reader r) { probe(r); }")
    change(target, STORE, f"{STORE} {call}")
    assert_unknown(RULE, target, "the result of probe")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("      status.error = e;\n", ""),
        ("      status.error = e;\n", "      status.error = e; status = new Status.Fine();\n"),
        ("      leaf.checkIntegrity();", "      if (leaf == null) return null;"),
        ("public Throwable error;", "public Throwable warning, error;"),
        ("result.indexSortStatus != null &&", "result.vectorValuesStatus != null &&"),
        ("result.indexSortStatus != null &&", ""),
        ("if (result.vectorValuesStatus.error", "if (strict) if (result.vectorValuesStatus.error"),
        ("      result.error = t;\n", ""),
        ("(segment.error != null)", "(segment.error != null && strict)"),
        ("      out.flush();", "      forgive(result);"),
        (
            "    try {\n      result.",
            "    try {\n      result.geo = Geo.test(leaf, out);\n result.",
        ),
        ("public HnswGraphsStatus hnsw", "Geo.GeoStatus geo; public HnswGraphsStatus hnsw"),
        (STORE, f"{STORE} try {{ probe(); }} catch (Exception x) {{ }}"),
        ("      leaf.checkIntegrity();", "      try { probe(); } catch (Exception x) { }"),
        ("      // Only an error", "      result.vectorValuesStatus = fresh();\n      //"),
        ("  private static void msg", "  record Extra(Throwable error) {}\n  static void msg"),
    ],
)
def test_any_break_in_the_way_from_a_catch_to_the_verdict_is_unknown(target, old, new):
    change(target, old, new)
    assert_unknown(RULE, target)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (STORE, f'{STORE} msg(out, "done with " + result.name);'),
        ("      result.error = t;", '      LOG.error("failed", t); result.error = t;'),
        ("  private static void msg", "  boolean stopOnError;\n  private static void msg"),
    ],
)
def test_logging_and_unrelated_fields_change_nothing(target, old, new):
    change(target, old, new)
    assert verdict(RULE, target) == ("fixed", "A")


def test_a_difference_after_many_sub_tests_is_still_named(target):
    stores = "".join(f"result.status{n} = testVectors(leaf, out);" for n in range(40))
    change(target, STORE, STORE + stores)
    change(target, "result.error = t;", "result.error = null;")
    assert_unknown(RULE, target, "found `result.error = null;`")


def test_two_rules_fix_one_file_in_the_order_of_its_sub_tests(target):
    delete_clause(target, "indexSortStatus")
    assert patcher("apply", target).status == 0
    titles = re.findall(r'"(.*) test failed"', target.read_text())
    assert titles == ["Vectors", "HNSW graph", "Index Sort"]


def test_the_clause_follows_the_chains_brace_style(tmp_path):
    target = fixture(RULE, "8.0", tmp_path)
    change(target, "} else if", "}\n        else if")
    patcher("apply", target)
    assert "}\n        else if (result.indexSortStatus.error != null) {\n" in target.read_text()


@pytest.mark.parametrize("name", ["testSort", "indexSortStatus"])
def test_a_renamed_sub_test_is_still_fixed(name, tmp_path):
    target = fixture(RULE, "8.0", tmp_path)
    change(target, name, "order")
    assert patcher("apply", target).status == 0
    assert '"Index Sort test failed"' in target.read_text()
