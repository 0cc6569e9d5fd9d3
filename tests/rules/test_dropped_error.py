import re

import pytest
from support import change, fixture, patcher, results, verdict

RULE = "dropped-error"


def delete_clause(target, field):
    clause = rf"if \(result\.{field}\b[^{{]*\{{[^}}]*\}}"
    text, deleted = re.subn(rf" else {clause}|{clause} else ", "", target.read_text(), count=1)
    assert deleted
    target.write_text(text)


@pytest.mark.parametrize("field", ["pointsStatus", "vectorValuesStatus", "indexSortStatus"])
def test_any_deleted_clause_is_found_and_restored(field, tmp_path):
    target = fixture(RULE, "9.0", tmp_path)
    stock = target.read_text()
    delete_clause(target, field)
    (result,) = results("--select", RULE, target)
    assert f"the error in {field} is" in result["message"]
    assert patcher("apply", target).status == 0
    assert sorted(target.read_text().split()) == sorted(stock.split())
    assert (target.read_text() == stock) == (field != "pointsStatus")  # the chain's first clause


def test_names_do_not_matter(tmp_path):
    target = fixture(RULE, "new-sub-test", tmp_path)
    for old, new in [("bloomStatus", "x"), ("BloomStatus", "Outcome"), ("testBloomFilters", "go")]:
        change(target, old, new)
    assert verdict(RULE, target) == ("affected", None)


def test_a_status_without_an_error_is_no_finding(tmp_path):
    target = fixture(RULE, "new-sub-test", tmp_path)
    change(target, "bloom test fail, or null. */\n      public Throwable error;", "*/ int count;")
    assert verdict(RULE, target)[0] == "fixed"


def test_an_unknown_sub_test_does_not_hold_up_a_known_one(tmp_path):
    target = fixture(RULE, "new-sub-test", tmp_path)
    stock = target.read_text()
    delete_clause(target, "indexSortStatus")
    run = patcher("apply", target)
    assert (run.status, target.read_text()) == (1, stock)
    assert "bloomStatus lets -exorcise delete segments" in run.err


def test_two_rules_fix_one_file_in_the_order_of_its_sub_tests(tmp_path):
    target = fixture("hnsw-rethrow", "main", tmp_path)
    delete_clause(target, "indexSortStatus")
    assert patcher("apply", target).status == 0
    assert re.findall(r'"(.*) test failed"', target.read_text()) == [
        "Vectors",
        "HNSW graph",
        "Index Sort",
    ]


def test_the_clause_follows_the_chains_brace_style(tmp_path):
    target = fixture(RULE, "8.0", tmp_path)
    change(target, "} else if", "}\n      else if")
    patcher("apply", target)
    assert "      }\n      else if (result.indexSortStatus.error != null) {\n" in target.read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("bloomStatus", "hnswBloomStatus"),
        ("public Throwable error;", "public Throwable warning, error;"),
        ("class BloomStatus {", "class BloomStatus extends Base {} static class Base {"),
    ],
)
def test_other_shapes_of_a_new_sub_test(old, new, tmp_path):
    target = fixture(RULE, "new-sub-test", tmp_path)
    change(target, old, new)
    assert verdict(RULE, target) == ("affected", None)


@pytest.mark.parametrize(("condition", "state"), [("t != null", "fixed"), ("failFast", "affected")])
def test_a_helper_must_throw_whatever_is_set(condition, state, tmp_path):
    target = fixture(RULE, "new-sub-test", tmp_path)
    change(target, "      // Only an error", "      pass(result.bloomStatus.error);\n      //")
    helper = f"void pass(Throwable t) throws Throwable {{ if ({condition}) throw t; }}"
    change(target, "  private static void msg", f"{helper} private static void msg")
    assert verdict(RULE, target)[0] == state
