"""`rule.patch`: what it derives from one text, and what it makes of an author's mistakes."""

import re
import textwrap

import pytest
from support import patcher, results

VERSION = "package org.apache.lucene.util; class Version {{ Version LATEST = LUCENE_{}; }}"


class Project:
    def __init__(self, folder):
        self.rules, self.file = folder / "rules", folder / "src/Shop.java"
        self.rules.mkdir()
        self.file.parent.mkdir()
        self.flags = ["--rules", self.rules, "--select", "mine", self.file]

    def rule(self, *sites, **options):
        texts = "".join(f'    """\n{site}\n    """,\n' for site in sites)
        (self.rules / "mine.py").write_text(
            "from patcher.rule import Rule\n"
            'rule = Rule("mine", file="Shop.java", summary="a bug", about=None)\n'
            f'rule.patch(\n    "Mend it",\n{texts}    **{options!r},\n)\n'
        )

    def code(self, body, more=""):
        body = textwrap.indent(body, "    ")
        self.file.write_text(f"class Shop {{\n  void sell() {{\n{body}\n  }}\n{more}}}\n")

    def state(self, body=None, more=""):
        if body is not None:
            self.code(body, more)
        return results(*self.flags)[0]["state"]

    def message(self):
        return results(*self.flags)[0]["message"].split("\n")[0]

    def fixed(self, body):
        self.code(body)
        assert (run := patcher("apply", *self.flags)).status == 0, run.err
        return textwrap.dedent(self.file.read_text().split("sell() {\n")[1].split("\n  }\n}")[0])


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


WIDEN = "- int $sum = 0;\n+ long $sum = 0;\n  use($sum);"
GUARD = "  open($it);\n+ check($it == false);\n  close($it);"
EDITS = {
    "a type": (WIDEN, "final int n = 0; // zero\nuse(n);", "final long n = 0; // zero\nuse(n);"),
    "no final": ("- final int $n = 0;\n+ int $n = 0;", "final int n = 0;", "int n = 0;"),
    "final": ("- int $n = 0;\n+ final int $n = 0;", "int n = 0;", "final int n = 0;"),
    "comments in a block that goes": (
        "- if (done()) {\n-   // nothing ... do\n-   return;\n- }\n"
        "+ await();\n+ lock();\n  work();",
        "if (done()) {\n  // nothing left to do\n  // mine\n  return;\n}\nwork();",
        "// mine\nawait();\nlock();\nwork();",
    ),
    "after a gap": (
        "  open();\n  ...\n+ flush();\n  close();",
        "open();\nwork();\n// done\nclose();",
        "open();\nwork();\nflush();\n// done\nclose();",
    ),
    "before a catch": (
        "  try {\n    ...\n+   flush();\n  } catch (Failure $e) {",
        "try {\n  work();\n} catch (Failure e) {\n}",
        "try {\n  work();\n  flush();\n} catch (Failure e) {\n}",
    ),
    "first in a block": (
        "  } catch (Failure $e) {\n+   note($e);",
        "try {\n} catch (Failure e) {\n  stop();\n}",
        "try {\n} catch (Failure e) {\n  note(e);\n  stop();\n}",
    ),
    "sibling catches": (
        "  } catch (A $a) {\n    ...\n  } catch (B $b) {\n+   note($b);",
        "try {\n} catch (A e) {\n} catch (B e) {\n}",
        "try {\n} catch (A e) {\n} catch (B e) {\n  note(e);\n}",
    ),
    "a block lambda": (
        "- Runnable $r = $$job;\n+ Runnable $r = once($$job);",
        "Runnable r = () -> { a(); };",
        "Runnable r = once(() -> { a(); });",
    ),
    "a wrapper": (
        "+ try {\n    work();\n    ...\n    done();\n+ } finally {\n+   close();\n+ }",
        "work();\n// more\nmore();\ndone();",
        "try {\n  work();\n  // more\n  more();\n  done();\n} finally {\n  close();\n}",
    ),
    "a blank line above": ("  a();\n+\n+ b();", "a();", "a();\n\nb();"),
    "a blank line below": ("+ a();\n+\n  b();", "b();", "a();\n\nb();"),
    "a removal": ("  a();\n- b();\n  c();", "a();\nb();\nc();", "a();\nc();"),
    "an unwrapping": ("- f(g($$x));\n+ f($$x);", "f(g(1));", "f(1);"),
    "operators around a hole": ("- f($$x);\n+ f($$x * 2);", "f(a + b);", "f((a + b) * 2);"),
    "a hole's own operators": (
        "- x = $$a - $$b;\n+ x = less($$a, $$b);",
        "x = p - q - r;",
        "x = less(p - q, r);",
    ),
    "a negated hole": (
        "- if ($$c) {\n+ if (!$$c) {\n    go();",
        "if (a == b) {\n  go();\n}",
        "if (!(a == b)) {\n  go();\n}",
    ),
    "a looser operator": (
        "- f($$c);\n+ f($$c && ok());",
        "f(a || b && ok());",
        "f((a || b && ok()) && ok());",
    ),
    "new objects": (
        "- f($$a, $$b);\n+ f($$a, $$b, 1);",
        "f(new Map<A, B>(), new int[] {1});",
        "f(new Map<A, B>(), new int[] {1}, 1);",
    ),
    "after a label": (
        "- a();\n+ b();",
        "switch (k) {\n  case 1: a();\n}",
        "switch (k) {\n  case 1: b();\n}",
    ),
    "comments and a bar": (
        "  a(A | B); // both\n+ b(A | C); // why",
        "a(A | B);",
        "a(A | B);\nb(A | C); // why",
    ),
    "a skip": (
        "  long $start = now();\n@@\n- report(0);\n+ report($start);",
        "long t = now();\nif (a) {\n  report(0);\n}",
        "long t = now();\nif (a) {\n  report(t);\n}",
    ),
    "the file's spelling": (
        "- if ($a < $b && $c == false) {\n+ if ($a < $b && $c == false && ready()) {",
        "if ((this.y > x) && !z) {\n}",
        "if ((this.y > x) && !z && ready()) {\n}",
    ),
    "a turned operator": ("- f($a < $b);\n+ f($a <= $b);", "f(y > x);", "f(x <= y);"),
    "a spelling itself": ("- f(!$a);\n+ f($a == false);", "f(!x);", "f(x == false);"),
    "a message": ('- fail("few");\n+ fail("many");', 'fail("few");', 'fail("many");'),
    "a long line": (
        "- int $n = least($$a, $doc);\n+ int $n = least($$a, Math.max($doc, 0));",
        f"int n = least({'a' * 70}, document);",
        f"int n =\n    least(\n        {'a' * 70},\n        Math.max(document, 0));",
    ),
    "a wrapped line": (
        "- $out.println($$text);\n+ say($out, $$text);",
        f'out.println(\n    "{"a" * 60}"\n        + "{"b" * 60}");',
        f'say(\n    out,\n    "{"a" * 60}"\n        + "{"b" * 60}");',
    ),
}


@pytest.mark.parametrize("kind", EDITS)
def test_the_edit_and_both_states(project, kind):
    patch, before, after = EDITS[kind]
    project.rule(patch)
    assert project.state(before) == "affected"
    assert project.fixed(before) == after
    assert project.state() == "fixed"


@pytest.mark.parametrize(
    ("patch", "code", "says"),
    [
        (WIDEN, "var n = 0;\nuse(n);", "but found `var n = 0;`"),
        (WIDEN, "long n = 0; use(n);\nint m = 0; use(m);", "once, but it fits at lines 3 and 4"),
        (GUARD, "open(x);\ncheck(x);\nclose(x);", "found `check(x);`"),
        ("- f($$x, 1);\n+ f($$x, 2);", "f(y, 1);\nif (q) { f(z, 2); }", "the code once"),
        ("- return $$x * 2;\n+ return twice($$x);", "return a + b * 2;", "found `return a + b"),
        (
            "  int $s = 0;\n- $s += 1;\n+ $s = up($s);",
            "int s = 0;\ns = up(s);\nlog();\ns += 1;",
            "`s += 1;`",
        ),
        ("- open($f);\n+ use($f);", "other.open(f);", "found `other.open(f);`"),
        ("  a();\n- b();\n  c();", "a();\nrenamed();\nc();", "expected `b();`"),
        ("  a();\n- b();\n+ c();", "a();\nb();\nc();", "`c();`"),
        ("  a();\n- b();\n+ c();", "a();\nc();\nb();", "`b();`"),
        ("- b();\n+ c();\n  d();", "b();\nc();\nd();", "`b();`"),
        (
            "  a();\n  ...\n- b();\n+ c();",
            "a();\nif (x) continue;\nb();",
            "found `if (x) continue;`",
        ),
        (
            "  a();\n  ...\n- b(1, $x);\n+ c();",
            "a();\nb(2, x);\nz();",
            "expected `b(1, x);` but found `b(2",
        ),
        (
            "+ List $all = make();\n  fill();",
            "List all = make();\nfill();\nall.clear();",
            "use of `all`",
        ),
        (
            "+ List all = make();\n  fill();",
            "List all = make();\nfill();\nall.clear();",
            "use of `all`",
        ),
        ("  int $n = 0;\n@@\n- f(0);\n+ f($n);", "int n = 0;\nn = 2;\nf(n);", "found `n = 2;`"),
    ],
)
def test_other_code_is_unknown_and_the_message_says_why(project, patch, code, says):
    project.rule(patch)
    assert project.state(code) == "unknown"
    assert says in project.message()


@pytest.mark.parametrize(
    ("patch", "code", "says"),
    [
        ("- int $s = 0;\n+ long $s = 0;", "int s = 0, t = 5;", "several variables"),
        ("- a();\n+ if (r) a();", "if (q) a(); else c();", "no braces"),
        ("+ a();\n  b();", "outer: b();", "a label"),
        ("- f($$x);\n+ g($$x);\n+ h();", 'f("""\n  a""");', "text block"),
        ("- if (a) {\n-   b();\n- }\n+ c();", "if (a) {\n  mine();\n  b();\n}", "among the lines"),
    ],
)
def test_an_edit_that_would_change_other_code_is_declined(project, patch, code, says):
    project.rule(patch)
    assert project.state(code) == "affected"
    assert says in project.message()


def test_a_fix_in_another_spelling_is_not_made_twice(project):
    project.rule("  open($it);\n  ...\n+ check($it == false);\n  close($it);")
    assert project.state("open(x);\ncheck(!x);\nclose(x);") == "fixed"


def test_sites_give_partial_and_shapes_give_older_code(project):
    project.rule(
        WIDEN, "- a();\n+ b();\n@@ or\n+ import java.util.Objects;\n- old();\n+ Objects.hash();"
    )
    assert project.state("long n = 0; use(n);\na();") == "partial"
    assert results(*project.flags)[0]["lines"] == [4]
    assert project.fixed("int n = 0;\nuse(n);\nold();") == "long n = 0;\nuse(n);\nObjects.hash();"
    assert project.file.read_text().startswith("import java.util.Objects;")
    project.file.write_text(project.file.read_text().replace("java.util", "mine"))
    assert project.state() == "unknown"


def test_only_code_that_is_in_use_counts(project):
    project.rule(WIDEN)
    copy = "void old() { int m = 0; use(m); }"
    assert project.state("long n = 0; use(n);", f"private {copy}") == "fixed"
    assert project.state("long n = 0; use(n);", copy) == "unknown"


@pytest.mark.parametrize(
    ("code", "version", "state"),
    [
        ("other();", None, "absent"),
        ("other();", "9_9_0", "absent"),
        ("other();", "9_10_0", "unknown"),
        ("getTotal();", "9_9_0", "unknown"),
        ("int n = 0; use(n);", "9_9_0", "affected"),
    ],
)
def test_absent_takes_two_signs(project, code, version, state):
    project.rule(WIDEN, needs="getTotal", since="9.10")
    if version:
        project.file.with_name("Version.java").write_text(VERSION.format(version))
    assert project.state(code) == state


@pytest.mark.parametrize(
    ("code", "state"),
    [
        ("count();", "absent"),
        ("tally();", "absent"),
        ("other();", "unknown"),
        ("count(); getTotal();", "unknown"),
        ("count(); int n = 0; use(n);", "affected"),
    ],
)
def test_absent_takes_the_code_from_before_the_bug(project, code, state):
    project.rule(WIDEN, before="count();\n@@ or\ntally();", needs="getTotal")
    assert project.state(code) == state


def test_an_acceptance_covers_the_members_that_the_sites_could_be_in(project):
    project.rule(WIDEN)
    project.code("short n = 0; use(n);", "int other = 1;")
    accept = ["accept", "mine", "--rules", project.rules, "--reason", "small"]
    assert patcher(*accept, cwd=project.file.parent).status == 0
    assert project.state("short n = 0; use(n);", "int other = 2;") == "accepted"
    assert project.state("byte n = 0; use(n);") == "unknown"


@pytest.mark.parametrize(
    ("patch", "line", "cause"),
    [
        ("  int $sum = 0;\n+ use($sun);", "use($sun);", "`$sun` is in no other line"),
        ("  a();\n  ...\n+ b();\n  ...\n  c();", "b();", "needs a line of code right above"),
        ("  a();\n- c();", "c();", "only removes needs a line of code"),
        ("  a();\n  + b();\n- c();\n+ d();", "+ b();", "must stand left"),
        ("  a();\n  c();", "a();", "needs a `-` or a `+`"),
        ("  a();\n+ // why\n  c();", "// why", "must change code"),
        ("  a();\n- ...\n+ b();\n  c();", "...", "must spell out"),
        ("  a((? 1);\n+ b();", "a((? 1);", "never closed"),
        ("  a();\n+ b($$_);", "b($$_);", "`$$_`"),
        ("- f($$a, $$b);\n+ f($$b, $$a);", "f($$a, $$b);", "told from the bug"),
        ('- a();\n+ a("Loading...");', 'a("Loading...");', "no telling"),
        ("@@ -1,2 +1,2 @@\n- a();\n+ b();", "@@ -1,2 +1,2 @@", "stands alone"),
        ("- a();\n+ b()", "b()", "not whole"),
        ("  ...\n+ b();", "b();", "needs a line of code"),
        ("+ if (x) {\n  a();", "if (x) {", "do not pair up"),
    ],
)
def test_a_mistake_is_an_error_that_names_its_line(project, patch, line, cause):
    project.rule(patch)
    project.code("int n = 0;\na();\nc();")
    before, run = project.file.read_text(), patcher("apply", *project.flags)
    assert (run.status, project.file.read_text()) == (2, before)
    assert cause in run.err
    number = int(re.search(r"mine\.py: line (\d+)", run.err)[1])
    assert (project.rules / "mine.py").read_text().split("\n")[number - 1].endswith(line)


def test_a_hole_is_not_carried_away_from_its_variable(project):
    project.rule("- for (int $i : $all) {\n-   log($$text);\n- }\n+ logAll($all, $$text);")
    assert project.fixed("for (int n : ns) {\n  log(shop.n);\n}") == "logAll(ns, shop.n);"
    project.code("for (int n : ns) {\n  log(n + 1);\n}")
    run = patcher("apply", *project.flags)
    assert run.status == 1
    assert "uses `n`, which the fix removes" in run.out + run.err


def test_new_lines_after_a_gap_are_placed_at_a_line_beside_it(project):
    project.rule("  open();\n  ...\n+ flush();\n  close();")
    project.code("open();\nwork();\nclose();")
    assert results(*project.flags)[0]["lines"] == [5]
    project.rule("  if (isOpen) {\n    ...\n+   flush();\n  }")
    project.code("open();\nif (isOpen) {\n  work();\n}")
    assert results(*project.flags)[0]["lines"] == [4]


def test_a_sound_shape_must_fit_but_is_neither_the_bug_nor_the_fix(project):
    project.rule(WIDEN, "- shut();\n+ shutSafely();\n@@ or\n@@ sound\n  close();")
    assert project.state("int n = 0;\nuse(n);\nclose();") == "affected"
    assert project.fixed("int n = 0;\nuse(n);\nclose();") == "long n = 0;\nuse(n);\nclose();"
    assert project.state() == "fixed"
    assert project.state("long n = 0;\nuse(n);\nshut();") == "partial"
    assert project.state("long n = 0;\nuse(n);") == "unknown"


def test_a_sound_shape_is_no_sign_that_the_bug_could_be_there(project):
    project.rule(WIDEN, "@@ sound\n  close();", needs="use")
    assert project.state("close();") == "absent"


def test_a_sound_shape_cannot_change_code(project):
    project.rule(WIDEN, "@@ sound\n- close();\n+ shut();")
    project.code("close();")
    assert "a sound shape has no `-` or `+` line" in patcher("check", *project.flags).err


CALL = "- open();\n+ openOnce();"
OPEN_ONCE = """\
@@ after sell
+ /** Opens the shop, unless it is open. */
+ private void openOnce() {
+   List<Door> $shut = doors();
+   $shut.forEach(Door::open);
+ }
+ import java.util.List;"""
HELPER = "  private void openOnce() { List<Door> all = doors(); all.forEach(Door::open); }\n"


def test_a_patch_adds_a_member_below_another(project):
    project.rule(CALL, OPEN_ONCE)
    assert project.state("open();", "\n  int stock;\n") == "affected"
    assert patcher("apply", *project.flags).status == 0
    assert project.file.read_text() == textwrap.dedent("""\
        import java.util.List;
        class Shop {
          void sell() {
            openOnce();
          }

          /** Opens the shop, unless it is open. */
          private void openOnce() {
            List<Door> shut = doors();
            shut.forEach(Door::open);
          }

          int stock;
        }
        """)
    assert project.state() == "fixed"


@pytest.mark.parametrize(
    ("body", "more", "state"),
    [
        ("openOnce();", "", "partial"),
        ("open();", HELPER, "partial"),
        ("openOnce();", HELPER, "fixed"),
        ("openOnce();", HELPER.replace("::open", "::shut"), "unknown"),
        ("open();", "  void openOnce() {}\n", "unknown"),
        ("openOnce();", f"  class Inner {{ {HELPER} }}\n", "partial"),
    ],
)
def test_a_new_member_counts_like_a_site(project, body, more, state):
    project.rule(CALL, OPEN_ONCE)
    project.code(body, more)
    project.file.write_text(f"import java.util.List;\n{project.file.read_text()}")
    assert project.state() == state
    if state == "partial":
        assert patcher("apply", *project.flags).status == 0
        assert project.state() == "fixed"


def test_a_new_member_needs_its_import_and_its_neighbour(project):
    project.rule(CALL, OPEN_ONCE)
    assert project.state("openOnce();", HELPER) == "unknown"
    assert "expected `import java.util.List;`" in project.message()
    project.rule(CALL, OPEN_ONCE.replace("after sell", "after Till.sell"))
    assert project.state("open();") == "unknown"
    assert project.message() == "expected one class with Till.sell"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  int stock;", "needs a `+`"),
        ("+ int stock;\n+ int price;", "one whole method or field"),
        ("+ void close() {", "one whole method or field"),
        ("+ class Till {}", "one whole method or field"),
    ],
)
def test_a_new_member_is_one_method_or_field(project, text, words):
    project.rule(CALL, f"@@ after sell\n{text}")
    project.code("open();")
    run = patcher("check", *project.flags)
    assert (run.status, words in run.err, "mine.py: line" in run.err) == (2, True, True)
