"""The edits that a rule makes by hand: `insert_before`, `insert_after` and `unwrap`."""

from pathlib import Path
from textwrap import indent

import pytest

from patcher import edit
from patcher.errors import Decline
from patcher.java import JavaFile

INSERTS = [edit.insert_before, edit.insert_after]


@pytest.fixture(
    params=[("  ", "\n"), ("  ", "\r\n"), ("    ", "\n"), ("\t", "\r\n")],
    ids=["LF", "CRLF", "four spaces", "tabs and CRLF"],
)
def layout(request):
    return request.param


def java(body, layout=("  ", "\n")):
    """A class with this method body, in which each two spaces become one level of the layout."""
    unit, newline = layout
    text = "class A {\n  void f() {\n" + indent(body, "    ") + "\n  }\n}\n"
    return JavaFile(Path("A.java"), text.replace("  ", unit).replace("\n", newline))


def first(file, kind):
    return file.members[0].node.all(kind)[0]


def inserted(insert, file, code="added();"):
    """The file's text with code inserted at its first expression statement."""
    return edit.splice(file, [insert(first(file, "expression_statement"), code)]).text


def unwrapped(file):
    return edit.splice(file, edit.in_order(edit.unwrap(first(file, "if_statement")))).text


BEFORE = {
    "a statement": ("x();", "added();\nx();"),
    "a nested statement": ("if (a) {\n  x();\n}", "if (a) {\n  added();\n  x();\n}"),
    "its comments": ("// one\n/* two */\nx();", "added();\n// one\n/* two */\nx();"),
    "a comment that stands apart": ("// part\n\nx();", "// part\n\nadded();\nx();"),
    "the comment of the line above": ("int a; // a\nx();", "int a; // a\nadded();\nx();"),
    "a case": (
        "switch (a) {\n  case 1:\n    x();\n}",
        "switch (a) {\n  case 1:\n    added();\n    x();\n}",
    ),
}
AFTER = {
    "a statement": ("x();\ny();", "x();\nadded();\ny();"),
    "a nested statement": ("if (a) {\n  x();\n}", "if (a) {\n  x();\n  added();\n}"),
    "a wrapped statement": ("x(1,\n    2);", "x(1,\n    2);\nadded();"),
    "its comment": ("x(); // why", "x(); // why\nadded();"),
    "the comment of the line below": ("x();\n// y\ny();", "x();\nadded();\n// y\ny();"),
    "a comment that runs on": ("x(); /* a\nb */", "x();\nadded(); /* a\nb */"),
    "a line that goes on": ("x(); y();", "x();\nadded(); y();"),
}
UNWRAPPED = {
    "a block": ("if (a) {\n  x();\n\n  y();\n}\nz();", "x();\n\ny();\nz();"),
    "a nested block": ("if (a) {\n  if (b) {\n    x();\n  }\n}", "if (b) {\n  x();\n}"),
    "a brace on its own line": ("if (a)\n{\n  x();\n}", "x();"),
    "a wrapped condition": ("if (a\n    && b) {\n  x();\n}", "x();"),
    "an empty block": ("if (a) {\n}\ny();", "y();"),
    "no braces": ("if (a) x();", "x();"),
    "no braces, on two lines": ("if (a)\n  x();", "x();"),
    "comments": (
        "// above\nif (a) { // head\n  // inside\n  x();\n} // end",
        "// above\n// head\n// inside\nx();\n// end",
    ),
    "a comment in the condition": ("if (a /* why */) {\n  x();\n}", "/* why */\nx();"),
    "a text block": ('if (a) {\n  x("""\n    t\n    """);\n}', 'x("""\n    t\n    """);'),
    "a return at the end": ("x();\nif (a) {\n  return;\n}", "x();\nreturn;"),
    "a conditional return": ("if (a) {\n  if (b) return;\n}\ny();", "if (b) return;\ny();"),
}


@pytest.mark.parametrize("case", BEFORE)
def test_insert_before(case, layout):
    old, new = (java(body, layout) for body in BEFORE[case])
    assert inserted(edit.insert_before, old) == new.text


@pytest.mark.parametrize("case", AFTER)
def test_insert_after(case, layout):
    old, new = (java(body, layout) for body in AFTER[case])
    assert inserted(edit.insert_after, old) == new.text


@pytest.mark.parametrize("case", UNWRAPPED)
def test_unwrap(case, layout):
    old, new = (java(body, layout) for body in UNWRAPPED[case])
    assert unwrapped(old) == new.text


def test_new_lines_get_the_files_indentation_and_line_endings(layout):
    file, code = java("x();", layout), "if (a) {\n  b();\n\n  c();\n}"
    assert inserted(edit.insert_before, file, code) == java(f"{code}\nx();", layout).text
    assert inserted(edit.insert_after, file, code) == java(f"x();\n{code}", layout).text


@pytest.mark.parametrize("insert", INSERTS)
def test_a_long_statement_is_wrapped(insert):
    arguments = f"{'a' * 44}, {'b' * 44}"
    text = inserted(insert, java("x();"), f"added({arguments});")
    assert f"\n    added(\n        {arguments});\n" in text


@pytest.mark.parametrize("insert", INSERTS)
@pytest.mark.parametrize("body", ["if (a) x();", "if (a) {} else x();", "for (;;) x();", "L: x();"])
def test_nothing_is_inserted_beside_a_statement_outside_a_block(insert, body):
    with pytest.raises(Decline, match="line 3 has a label, or no braces"):
        inserted(insert, java(body))


@pytest.mark.parametrize("body", ["while (a) if (b) { x(); }", "L: if (a) { x(); }"])
def test_an_if_outside_a_block_is_not_unwrapped(body):
    with pytest.raises(Decline, match="line 3 has a label, or no braces"):
        unwrapped(java(body))


@pytest.mark.parametrize("branch", ["return;", "{ throw e; }", "{ while (true) { x(); } }"])
def test_unwrap_leaves_no_unreachable_code(branch):
    with pytest.raises(Decline, match="`if` at line 3, the code after it might be unreachable"):
        unwrapped(java(f"if (a) {branch}\ny();"))


@pytest.mark.parametrize("branch", ["x();", "{ x(); }", "{ if (b) x(); }"])
def test_an_if_with_an_else_is_not_unwrapped(branch):
    """With the last branch the result would parse, and the `else` would belong to `if (b)`."""
    with pytest.raises(Decline, match="`if` at line 3 has an `else`"):
        unwrapped(java(f"if (a) {branch} else y();"))
