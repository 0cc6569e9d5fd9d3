"""Edits that would break the file are declined, whichever rule makes them."""

import pytest
from support import fixed_text

from patcher.edit import Edit
from patcher.errors import Decline
from patcher.imports import Import
from patcher.rule import Finding, Rule, State


@pytest.fixture
def edited(tmp_path):
    """The text after a rule has replaced `old` by `new` in a class, and asked for imports."""

    def run(members, old, new, *needs, imports="", lucene=None):
        path = tmp_path / "Shelf.java"
        source = f"package demo;\n\n{imports}\n\nclass Shelf {{\n  {members}\n}}\n"
        path.write_text(source)
        if lucene:
            version = f"class Version {{ Version LATEST = LUCENE_{lucene}_0_0; }}"
            (tmp_path / "Version.java").write_text(f"package org.apache.lucene.util; {version}")
        rule = Rule("toy", file=path.name, summary="", about="")
        rule.detect = lambda file, tree: (
            Finding(State.AFFECTED, "")
            if file.text == source
            else Finding(State.FIXED, "", (), "A")
        )

        @rule.option("A", "")
        def fix(file, tree):
            at = file.text.rindex(old)
            yield Edit(file, at, at + len(old), new)
            yield from (Import(file, *need.split("|")) for need in needs)

        return fixed_text(rule, path)

    return run


@pytest.mark.parametrize(
    ("members", "old", "new", "reason"),
    [
        ("void f() { a(); }", "a();", "a(;", "would not parse"),
        ("void f(List<A> a) {} int x;", "int x;", "void f(List<B> b) {}", "already has f.List."),
        ("int x; int y;", "int y;", "long x;", "already has x"),
        ("void g() { f(1); } void f(int a) {}", "int a", "int a, int b", "takes f.int. away"),
        ("Runnable r = this::f; void f() {}", "void f() {}", "", "takes f.. away"),
        ("Object s = new Shelf(); Shelf() {}", "Shelf()", "Shelf(int a)", "takes Shelf.. away"),
        ("int g() { return n; } int n;", "int n;", "", "takes n away"),
        ("void f() { int n = 0; { a(); } }", "a();", "int n = 1;", "`n` would clash"),
        ("void f() { a(); for (int n : all) {} }", "a();", "int n = 1;", "`n` would clash"),
        ("void f() { a(); run(n -> {}); }", "a();", "int n = 1;", "`n` would clash"),
        ("void f() { int n; a(); { int n; } }", "a(); { int n; }", "int n; {}", "`n` would clash"),
        ("void f() { a(); int n; int n; }", "a();", "int n;", "`n` would clash"),
        ("void f() {} void f() { } int x;", "void f() { } int x;", "void f() {;}", "already has f"),
        ("int n; void f() { a(); use(n); }", "a();", "int n = 1;", "which variable `n`"),
        ("void f() { int n = 1; use(n); }", "int n = 1;", "", "which variable `n`"),
        ("int j, k; int x;", "int x;", "int k;", "already has k"),
        ("record R(int k) { static int x; }", "int x;", "int k;", "already has k"),
        ("int g(Shelf o) { return o.n; } int n;", "int n;", "", "takes n away"),
        ("int g() { return Shelf.N; } static int N;", "static int N;", "", "takes N away"),
        ("class In { int n; } int g() { return n; } int n;", "int n;", "", "takes n away"),
        ("class S extends Shelf { S() { super(1); } } Shelf(int a) {}", "int a", "", "takes Shelf"),
        ("Maker m = Shelf::new; Shelf(int a) {}", "Shelf(int a) {}", "", "takes Shelf"),
        ("class S extends Shelf { @Override void f() {} } void f() {}", "void f() {}", "", "f"),
        ("void f(final int n) { a(); }", "a();", "n = 1;", "`n` would be assigned"),
        ("void f() { int n = 0; a(); run(() -> n); }", "a();", "n++;", "`n` would be assigned"),
        ("int n; static void f() { a(); }", "a();", "use(n);", "instance field `n`"),
        ("void f() { var a = g(); }", "g()", "null", "`var`"),
        ("void f() { switch (n) { case 9: case 1: a(); } }", "case 1", "case 9", "stand twice"),
    ],
)
def test_declined(edited, members, old, new, reason):
    with pytest.raises(Decline, match=reason):
        edited(members, old, new)


@pytest.mark.parametrize(
    ("members", "old", "new"),
    [
        ("void f(int a) {} int x;", "int x;", "void f(long a) {}"),
        ("enum E { A { void f() {} }, B { int x; } }", "int x;", "void f() {}"),
        ("void g() { other.f(1); } void f(int a) {}", "int a", "int a, int b"),
        ("void g() { f(); } @Override void f() {}", "@Override void f() {}", ""),
        ("int g(Till t) { return t.n; } int n;", "int n;", ""),
        ("class In { int n; int g() { return n; } } int n;", "int n;", ""),
        ("void f() { final int n; a(); }", "a();", "n = 1; run(() -> n);"),
        ("void f() { run(() -> { int n = 0; a(); }); }", "a();", "n++;"),
        ("int n; static void f(Shelf o) { a(); }", "a();", "use(o.n);"),
        ("void g(int n) { use(n); } int n;", "int n;", ""),
        ("void f() { int n; int n; a(); }", "a();", "b();"),
        ("void f(a.Id id) {} void f(b.Id id) { a(); }", "a();", "b();"),
        ("void f() { { int n = 0; } a(); }", "a();", "int n = 1;"),
        ("int n; void f() { a(); use(n); }", "a();", "int n = this.n;"),
        ("int n; void f() { n = a(); use(n); }", "int n; void f() { n", "void f() { int n"),
    ],
)
def test_allowed(edited, members, old, new):
    assert new.join(members.rsplit(old, 1)) in edited(members, old, new)


@pytest.mark.parametrize(
    ("statement", "first_lucene"),
    [
        ("Runnable r = () -> {}; switch (n) { case ',': case 1: break; }", 8),
        ("var n = 1;", 9),
        ("try (stream) {}", 9),
        ("Object o = new Box<>() {};", 9),
        ("switch (n) { case 1 -> a(); }", 10),
        ("if (o instanceof List<?> all) {}", 10),
        ('String s = """\n""";', 10),
        ("record R() {}", 10),
        ("enum E { A }", 10),
        ("class L { static void g() {} }", 10),
        ("try {} catch (Exception _) {}", 11),
    ],
)
@pytest.mark.parametrize("lucene", [8, 9, 10, 11])
def test_syntax_must_fit_the_trees_java(edited, statement, first_lucene, lucene):
    if lucene >= first_lucene:
        assert statement in edited("void f() { a(); }", "a();", statement, lucene=lucene)
    else:
        with pytest.raises(Decline, match="newer Java"):
            edited("void f() { a(); }", "a();", statement, lucene=lucene)


@pytest.mark.parametrize(
    ("imports", "members", "need", "reason"),
    [
        ("import java.util.Date;", "", "java.sql.Date", "another Date"),
        ("import java.util.*;", "Date today;", "java.sql.Date", "what `Date` means"),
        ("", "class Date {}", "java.sql.Date", "its own Date"),
        ("import java.sql.Date;", "class Date {}", "java.sql.Date", "its own Date"),
        ("", "void g() { int Date = 1; }", "java.sql.Date", "variable named Date"),
        ("import x.Date;", "", "demo.Date", "another Date"),
        ("import static a.B.*;", "int n = max();", "static java.lang.Math.max", "what `max`"),
        ("", "int max() {}", "static java.lang.Math.max", "its own max"),
    ],
)
def test_an_import_that_would_rebind_a_name_is_declined(edited, imports, members, need, reason):
    with pytest.raises(Decline, match=reason):
        edited(f"{members} Object o = null;", "null", "make()", need, imports=imports)


@pytest.mark.parametrize(("second", "is_added"), [("", False), ("import java.sql.*;", True)])
def test_a_wildcard_will_do_unless_another_may_have_the_name_too(edited, second, is_added):
    imports = f"{second}\nimport java.util.*;"
    text = edited("Object o = null;", "null", "new Date(0)", "java.util.Date", imports=imports)
    assert ("import java.util.Date;" in text) == is_added


def test_an_import_is_swapped_only_on_request(edited):
    change = "int a = max(1), b = max(2);", "2", "3"
    old, new = "static java.lang.Math.max", "static java.lang.Integer.max"
    text = edited(*change, f"{new}|{old}", imports=f"import {old};")
    assert (new in text, old in text) == (True, False)
    with pytest.raises(Decline, match="another max"):
        edited(*change, new, imports=f"import {old};")


@pytest.mark.parametrize(
    ("docs", "is_kept"),
    [("/// Like [Vector].", True), ("/** {@link Vector} */", True), ("// A Vector.", False)],
)
def test_an_import_that_docs_link_to_is_in_use(edited, docs, is_kept):
    members, imports = f"{docs}\n  Object o = new Vector();", "import java.util.Vector;"
    assert (imports in edited(members, "new Vector()", "null", imports=imports)) == is_kept
