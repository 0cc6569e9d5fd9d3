"""The pattern language, on code that has nothing to do with Lucene."""

from pathlib import Path

import pytest

from patcher.edit import in_order, splice
from patcher.errors import FileError
from patcher.form import Change, Form
from patcher.java import JavaFile, Unrecognised


def method(body):
    return JavaFile(Path("A.java"), f"class A {{\n  void f() {{\n{body}\n  }}\n}}\n").members[0]


def form(body, **options):
    return Form("void f() {", body, "}", **options)


@pytest.mark.parametrize(
    ("pattern", "fits", "does_not"),
    [
        ("$a = $b; $a++;", "x = y; x++;", ["x = x; x++;", "x = y; y++;", "x = null; x++;"]),
        ("g($$a, $$a);", "g(h(1, 2) + 1, h(1,2)+1);", ["g(1, 2);", "g(1, 1, 1, 1);"]),
        ("g($$$_);", "g();", ["g().h();"]),
        ('g("...");', 'g("a" + (b) + c.d);', ['g("a" + b());', "g(a);", 'g("a" + b++);']),
        ("(| a(); | b(); |) c();", "b(); c();", ["c();"]),
        ("g(1 (? , 2 ?));", "g(1);", ["g(1, 3);"]),
        ("g(1 (* , 2 *));", "g(1, 2, 2);", ["g(1, 2, 3);"]),
        ("Cart $c = g();", "final var $x = g();", ["List c = g();"]),
        ("assertTrue(a);", 'Assert.assertTrue("why", a);', ["Mine.assertTrue(a);"]),
        ("assertEquals(a, b);", "assertEquals(a, b);", ["assertEquals(c, a, b);"]),
    ],
)
def test_syntax(pattern, fits, does_not):
    assert form(pattern).match(method(fits))
    for body in does_not:
        with pytest.raises(Unrecognised):
            form(pattern).match(method(body))


@pytest.mark.parametrize(
    ("statement", "gaps_that_allow_it"),
    [
        ("other.n = n();", ["", "...", "... not($n)", "... any"]),
        ('System.out.println("at " + n);', ["", "...", "... not($n)", "... any"]),
        ("if (VERBOSE) { System.err.println(n); }", ["", "...", "... not($n)", "... any"]),
        ("if (VERBOSE) { System.err.println(n); use(n); }", ["...", "... any"]),
        ("System.out.println(next(n));", ["...", "... any"]),
        ("while (busy()) { if (ok) break; }", ["", "...", "... not($n)", "... any"]),
        (
            "try { a(); } catch (E e) { b(); } finally { c(); }",
            ["", "...", "... not($n)", "... any"],
        ),
        ("if (bad) throw e; else if (worse) fail();", ["...", "... not($n)", "... any"]),
        ('log("at " + n, 3);', ["", "...", "... not($n)", "... any"]),
        ('log("at " + n == last);', ["...", "... any"]),
        ('log("at", n);', ["...", "... any"]),
        ("log(n);", ["...", "... any"]),
        ("n >>= 1;", ["... any"]),
        ("--n;", ["... any"]),
        ("LIMIT = 0;", ["... any"]),
        ("log(secret);", ["... any"]),
        ("throw e;", ["... any"]),
        ("if (done) return;", ["... any"]),
        ("for (;;) { break outer; }", ["... any"]),
        ("if (sometimes)", []),
    ],
)
@pytest.mark.parametrize("gap", ["", "...", "... not($n)", "... any"])
def test_what_may_stand_in_between(statement, gaps_that_allow_it, gap):
    pattern = form(f"int $n = 0; {gap} use($n, LIMIT);", never="secret")
    code = method(f"int n = 0; {statement} use(n, LIMIT);")
    if gap in gaps_that_allow_it:
        assert [place.text for place in pattern.match(code).skipped] == [statement]
    else:
        with pytest.raises(Unrecognised):
            pattern.match(code)


def test_a_gap_can_forbid_what_would_be_harmless_elsewhere():
    with pytest.raises(Unrecognised, match="found `flush"):
        form("open(); ... not(flush) close();").match(method("open(); flush(); close();"))


def test_a_gap_that_forbids_out_lets_a_print_to_the_console_stand():
    pattern = form("open(); ... not(out) close();")
    assert pattern.match(method('open(); System.out.println("here"); close();'))
    with pytest.raises(Unrecognised):
        pattern.match(method('open(); options.out.println("here"); close();'))


def test_it_backs_up_from_a_statement_that_only_looks_right():
    match = form("int $n = -1; use($n);").match(method("int tries = -1; int up = -1; use(up);"))
    assert match["$n"] == "up"


def test_a_nested_form_has_its_own_holes_each_time():
    close = Form("$each.close($why);")
    match = form("int $why = 0; (* $CLOSE *)", CLOSE=close).match(
        method("int w = 0; a.close(w); b.close(w);")
    )
    assert [found["$each"] for found in match.of(close)] == ["a", "b"]


CHECKED = Change(
    "A",
    """
    + int $size = $items.size();
    - sell($items);
    + sell($items, $size);
    """,
)


def test_a_change_is_made_with_free_names_and_then_recognised():
    pattern, code = (
        form("sell($items);", changes=[CHECKED]),
        method("    size(); \n    sell(cart);"),
    )
    match = pattern.match(code)
    assert match.option is None
    after = splice(code.file, in_order(match.make("A")))
    assert "    int size2 = cart.size();\n    sell(cart, size2);\n" in after.text
    assert pattern.match(after.members[0]).option == "A"


def test_a_change_can_wrap_an_expression():
    wrap = Change("A", "- $n = $n + 1;\n+ $n = Math.abs($n + 1);")
    code = method("    a = a + 1;")
    edits = form("$n = $n + 1;", changes=[wrap]).match(code).make("A")
    assert "    a = Math.abs(a + 1);\n" in splice(code.file, in_order(edits)).text


def test_a_hunk_must_fit_its_form_in_one_place():
    with pytest.raises(FileError, match=r"test_form.py: line \d+: .* in 2 places, in `sell"):
        form("sell($items);\nsell($items);", changes=[CHECKED]).match(method(""))


def test_a_hunk_need_not_repeat_the_forms_spacing():
    change = Change("A", "- sell( $items ) ;\n+ sell($items, 1);")
    code = method("    sell(cart);")
    edits = form("sell($items);", changes=[change]).match(code).make("A")
    assert "sell(cart, 1);" in splice(code.file, in_order(edits)).text


def test_a_misspelt_hole_is_not_written_out():
    change = Change("A", "- sell($items);\n+ sell($itmes, 1);")
    with pytest.raises(FileError, match=r"`\$itmes` is in no other line"):
        form("sell($items);", changes=[change]).match(method("sell(cart);")).make("A")


def test_find_says_why_it_missed():
    pattern = Form("open($it); close($it);")
    assert pattern.find(method("open(a); close(a);"))["$it"] == "a"
    with pytest.raises(Unrecognised, match=r"expected `close\(a\);` but found `close\(b\);`"):
        pattern.find(method("open(a); close(b);"))


def test_a_blocks_brace_does_not_pass_for_the_members():
    with pytest.raises(Unrecognised):
        form("(? try { ?) a(); (? } finally { b(); } ?)").match(method("try { a(); } finally { }"))
