"""`verify` on rules that have no scenarios: it compiles them, and claims no more."""

import json
import os

import pytest
from support import change
from toy_rules import SHELF, TILL, Shop

pytestmark = pytest.mark.jvm


@pytest.fixture
def shop(tmp_path, release):
    shop = Shop(tmp_path)
    classpath = os.pathsep.join(map(str, release("9.12.3")[1].paths))
    shop.verify = lambda *args: shop.run("verify", "--classpath", classpath, *args)
    return shop


def verdicts(shop):
    run = shop.verify("--format", "json")
    assert run.status == 1, run.err
    report = json.loads(run.out)
    assert (report["proved"], report["verdict"], report["accept"]) == (False, "not proved", [])
    return {entry["rule"]: entry["verdict"] for entry in report["compiled"]}


@pytest.mark.parametrize("code", ["int a = 1;", "int a = 2;", "int a = 3;"])
def test_code_that_compiles_is_not_proved_in_any_state(shop, code):
    shop.add_rule("one", (SHELF, "int a = 1;", "int a = 2;"))
    change(shop.top / SHELF, "int a = 1;", code)
    assert verdicts(shop) == {"one": "compiles"}


def test_a_fix_that_breaks_the_build_shows_javacs_errors_before_and_after_apply(shop):
    shop.add_rule("one", (SHELF, "int a = 1;", "int a = 1L;"))
    run = shop.verify()
    assert run.status == 1
    assert "one: the code compiles before the fix, but NOT after it" in run.out
    assert "shop/Shelf.java:8: error: incompatible types" in run.out
    assert shop.run("apply").status == 0
    assert verdicts(shop) == {"one": "does not compile"}


def test_the_fix_that_is_to_blame_is_told_from_the_others(shop):
    shop.add_rule("bad", (SHELF, "int a = 1;", "int a = 1L;"))
    shop.add_rule("near", (SHELF, "return 7;", "return 8;"))
    shop.add_rule("far", (TILL, "return 10;", "return 11;"))
    expected = {"bad": "broken by the fix", "near": "broken by other fixes", "far": "compiles"}
    assert verdicts(shop) == expected


@pytest.mark.parametrize("broken", [0, 1])
@pytest.mark.matrix
def test_both_of_two_files_with_one_name_are_compiled(shop, broken):
    namesake = "src/shop/till/Shelf.java"
    shop.write(namesake, "package shop.till;\n\nclass Shelf {\n  int a = 1;\n}\n")
    swaps = [(path, "int a = 1;", "int a = 2;") for path in (SHELF, namesake)]
    swaps[broken] = (swaps[broken][0], "int a = 1;", "int a = 2L;")
    shop.add_rule("one", *swaps, whole=True)
    assert verdicts(shop) == {"one": "broken by the fix"}


@pytest.mark.matrix
def test_a_fix_is_compiled_on_top_of_the_one_that_it_builds_on(shop):
    shop.add_rule("first", (SHELF, "int b = 1;", "int b = 2; int c = 3;"))
    shop.add_rule("second", (SHELF, "int c = 3;", "int c = 3L;"), undo=True)
    assert verdicts(shop)["second"] == "broken by the fix"


@pytest.mark.matrix
def test_a_fix_may_call_what_another_rule_adds_to_another_file(shop):
    change(shop.top / TILL, "class Till", "public class Till")
    shop.add_rule("adds", (TILL, "int count()", "public static int count()"))
    shop.add_rule("calls", (SHELF, "return 7;", "return shop.till.Till.count();"))
    shop.write("src/shop/Lost.java", "package shop;\n\nclass Lost extends Missing { int a = 1; }\n")
    shop.add_rule("lost", ("src/shop/Lost.java", "int a = 1;", "int a = 2;"))
    assert verdicts(shop) == {"adds": "compiles", "calls": "compiles", "lost": "does not compile"}


@pytest.mark.matrix
def test_a_fix_that_clashes_with_another_is_still_the_one_that_is_compiled(shop):
    shop.add_rule("first", (SHELF, "int a = 1;", "int a = 2;"))
    shop.add_rule("second", (SHELF, "int a = 1;", "int a = 3L;"))
    assert verdicts(shop)["second"] == "broken by the fix"
