"""Code that has a rule's words, or nearly, and means something else by them."""

import pytest
from workshop import Workshop

PAD = "gc(); gc(); gc();"
TWO = f"int f() {{ int a = 0; int b = 0; {PAD} a += 1; b += 4; {PAD} return a; }}"
SWAPPED = f"int f() {{ int y = 0; int x = 0; {PAD} x += 1; y += 4; {PAD} return x; }}"
RANGE = f"int f(int lo, int hi) {{ {PAD} return lo - hi; }}"
SIZE = f"int size; void f(int a) {{ {PAD} a *= 2; {PAD} }}"
INNER = "class In { int size; int f(int a) { return a * 2; } }"
WIDE = "long f(int c) { long n = 0; n = c; return n; }"
LIST = "Object f() { List<String> n = list(); return n; }"
LOG = "void log(long x) { }"


def java(text):
    imports, _, members = text.rpartition("|")
    code = f"{imports} class Shop {{ {members} }}\n".lstrip()
    return code.replace("; ", ";\n").replace("{ ", "{\n").replace("} ", "}\n")


def fork(tmp_path, source, fix, target):
    shop = Workshop(tmp_path, java(source))
    assert (run := shop.new(java(source), java(source.replace(*fix, 1)))).status == 0, run.err
    shop.file.write_text(java(target))
    return shop


UNKNOWN = {
    "locals in another order": (TWO, ("return a", "return b"), SWAPPED),
    "and correct": (TWO, ("return a", "return b"), SWAPPED.replace("return x", "return y")),
    "parameters in another order": (
        RANGE,
        ("lo - hi", "hi - lo"),
        f"int f(int hi, int lo) {{ {PAD} return hi - lo; }}",
    ),
    "modifiers": ("private static int a;", ("static ", ""), "static private int a;"),
    "renamed class": (INNER, ("size;", "size; int more;"), INNER.replace("In", "Other")),
    "all renamed": (INNER, ("2", "3"), "class Other { int g(int b) { return b * 2; } }"),
    "local hides field": (
        SIZE,
        ("2", "size"),
        f"int size; void f(int a) {{ int size = 2; {PAD} a *= size; {PAD} }}",
    ),
    "own Math": (SIZE, ("2", "Math.E"), SIZE.replace("2", "Math.E") + " class Math { }"),
    "var is an int": (WIDE, ("n = c", "n += c"), "long f(int c) { var n = 0; n += c; return n; }"),
    "there with this": (SIZE, ("a *=", "size++; a *="), SIZE[:-1] + "this.size++; }"),
    "constructor gone": ("Shop(int x) { s = x; }", ("= x", "= -x"), ""),
    "name not used": ("import java.util.Date; |Date a;", ("util", "sql"), "int a;"),
    "initializer": (SIZE, ("size;", "size; static { n++; }"), SIZE + " static { n++; }"),
}
DATE = "import java.util.Date; |Date a;"
DECLINED = {
    "shared type": (
        "void f() { int s = 0; use(s); }",
        ("int s", "long s"),
        "void f() { int s = 0, t = 1; use(s); }",
    ),
    "between two variables": (
        "void f() { int s = 0; int t = 0; }",
        ("0; int", "0; g(); int"),
        "void f() { int s = 0, t = 0; }",
    ),
    "var null": (LIST, ("list()", "null"), LIST.replace("List<String>", "var")),
    "swapped import": (DATE, ("util", "sql"), DATE + " Date mine;"),
    "overload": (LOG, (LOG, LOG + " void log(int x) { }"), LOG + " void mine() { log(3); }"),
    "module import": (
        "import module java.base; |Object a = b;",
        ("= b", "= Set.of()"),
        "Object a = b;",
    ),
}


@pytest.mark.parametrize("kind", [*UNKNOWN, *DECLINED])
def test_it_is_neither_clean_nor_edited(tmp_path, kind):
    shop = fork(tmp_path, *(UNKNOWN | DECLINED)[kind])
    before = shop.file.read_text()
    assert shop.result()["state"] == ("unknown" if kind in UNKNOWN else "affected")
    assert (shop.apply().status, shop.file.read_text()) == (1, before)


@pytest.mark.parametrize(
    ("source", "fix", "target", "expected"),
    [
        (TWO, ("+= 4", "+= 5"), SWAPPED, "y += 5;"),
        (RANGE, ("lo - hi", "hi - lo"), RANGE.replace("lo", "p").replace("hi", "q"), "q - p"),
        ("void f() { assert a > 0; }", (">", ">="), 'void f() { assert a > 0 : "a"; }', '>= 0 : "'),
        (
            "import java.util.*; |Object a = null;",
            ("null", "Set.of()"),
            "Object a = null; java.util.Set b;",
            "import java.util.*;",
        ),
    ],
)
def test_where_the_meaning_is_plain_it_is_edited(tmp_path, source, fix, target, expected):
    shop = fork(tmp_path, source, fix, target)
    assert (shop.apply().status, expected in shop.file.read_text()) == (0, True)
