"""A generated rule on code that differs from its source: what it repairs, and what it leaves."""

import re

import pytest
from support import tokens_of
from workshop import Workshop

SOURCE = """\
package shop;

import static java.lang.Math.max;

import java.util.ArrayList;
import java.util.List;

class Shop {
  private int stock;
  private final List<Integer> sold = new ArrayList<>();

  int sell(int count, int price) {
    int limit = stock / 2;
    open();
    greet();
    List<Integer> seen = sold;
    int due = count * price;
    assertTrue("no stock: " + stock, count <= stock);
    stock -= count;
    log("sold");
    assert due >= 0 : "negative";
    close();
    return max(due, 0);
  }

  private void log(String text) {}

  private void unused(int n) {
    stock = n * n + 1;
  }
}
"""
REPLACE = "stock -= count;", "stock -= due;"
INSERT = "stock -= count;", "reserve(count);\n    stock -= count;"
DELETE = '    log("sold");\n', ""
LOCAL = "stock -= count;", "stock -= limit;"
DECLARE = "stock -= count;", "int left = 0;\n    stock -= count + left;"
HELPER = (
    "  private void log",
    "  int twice(int n) {\n    return n + n + stock;\n  }\n\n  private void log",
)
DROP = "\n  private void unused(int n) {\n    stock = n * n + 1;\n  }\n", ""
END = r"\}\n\Z"
SELL = re.search(r"(?s)  int sell.*?\n  \}\n", SOURCE)[0]


def edited(text, edits):
    for pattern, replacement in edits:
        text, count = re.subn(pattern, replacement, text)
        assert count, pattern
    return text


@pytest.fixture
def shop(tmp_path):
    return Workshop(tmp_path, SOURCE)


def on_fork(shop, fix, *edits, is_fixed=False):
    """Make the rule, and then edit the file as a fork would."""
    assert (run := shop.new(*fix)).status == 0, run.err
    shop.file.write_text(edited(SOURCE.replace(*fix, 1) if is_fixed else SOURCE, edits))


def assert_left_alone(shop, state, message):
    before, result = shop.file.read_text(), shop.result()
    assert (result["state"], message in result["message"]) == (state, True), result["message"]
    assert (shop.apply().status, shop.file.read_text()) == (1, before)


HARMLESS = {
    "renamed locals": [("count", "n"), ("price", "p"), ("due", "owed"), ("limit", "most")],
    "renamed method": [("sell", "vend")],
    "final": [(r"int (due|count)\b", r"final int \1")],
    "var": [("int due", "var due"), ("List<Integer> seen", "var seen")],
    "messages": [('"no stock: " . stock', '"empty"'), ('"negative"', '"due: " + due')],
    "no messages": [('"no stock: " . stock, ', ""), (' : "negative"', "")],
    "qualifier": [("assertTrue", "Assert.assertTrue")],
    "statement above": [("    assertTrue", "    metrics.add(1);\n    assertTrue")],
    "statement beside": [(r"    assert due", "    int mine = 0;\n    assert due")],
    "overload": [(END, SELL.replace("int price", "long price") + "}\n")],
}


@pytest.mark.parametrize("fix", [REPLACE, INSERT, DELETE, LOCAL, DECLARE], ids=lambda f: f[1])
@pytest.mark.parametrize("kind", HARMLESS)
def test_a_harmless_difference_is_repaired_and_kept(shop, fix, kind):
    on_fork(shop, fix, *HARMLESS[kind])
    assert (run := shop.apply()).status == 0, run.err
    assert shop.file.read_text() == edited(SOURCE.replace(*fix, 1), HARMLESS[kind])
    assert shop.result()["state"] == "fixed"


@pytest.mark.parametrize(
    ("fix", "kind"),
    [(("count * price", "count * price + 1"), kind) for kind in ("final", "var", "renamed locals")]
    + [(("count <= stock", "count < stock"), k) for k in ("messages", "no messages", "qualifier")]
    + [(("due >= 0", "due > 0"), kind) for kind in ("messages", "no messages")]
    + [
        (("seen = sold", "seen = sold.reversed()"), "var"),
        (("int due", "long due"), "renamed locals"),
        (("int due", "final int due"), "statement above"),
    ],
)
def test_a_line_that_changes_keeps_its_own_spelling(shop, fix, kind):
    on_fork(shop, fix, *HARMLESS[kind])
    assert (run := shop.apply()).status == 0, run.err
    assert shop.file.read_text() == edited(SOURCE.replace(*fix, 1), HARMLESS[kind])


def test_the_source_may_have_var_and_final_where_the_target_has_not(tmp_path):
    modern = edited(SOURCE, [("List<Integer> seen", "var seen"), ("int due", "final int due")])
    shop = Workshop(tmp_path, modern)
    shop.new("count * price", "count + price")
    shop.file.write_text(SOURCE)
    assert shop.apply().status == 0
    assert shop.file.read_text() == SOURCE.replace("count * price", "count + price")


@pytest.mark.parametrize(
    ("fix", "edits", "message"),
    [
        (REPLACE, [("-= due", "+= due")], "expected `stock -= count;` but found `stock += due;`"),
        (REPLACE, [('"sold"', '"gone"')], 'expected `log("sold");` but found `log("gone");`'),
        (REPLACE, [(r"\* price", "+ price")], "found `int due = count + price;`"),
        (REPLACE, [("stock -= due;", "due = 0; stock -= due;")], "found `due = 0;"),
        (REPLACE, [("stock -= due;", "if (off) return 0; stock -= due;")], "found `if (off)"),
        (REPLACE, [("stock -= due;", "if (off) stock -= due;")], "found `if (off)"),
        (REPLACE, [("open", "if (off) { open"), ("return", "} return")], "inside 2"),
        (REPLACE, [("return", "stock -= count; return")], "the old `stock -= count;"),
        (REPLACE, [(END, SELL.replace("sell", "old").replace("due", "d") + "}")], "old(int, int)"),
        (REPLACE, [(r"sell\(int", "sell(long")], "found only `Shop.sell(long, int)`"),
        (LOCAL, [("limit = stock / 2", "other = 7"), ("-= limit", "-= other")], "-= other"),
        (INSERT, [(r"reserve\(count\);", ""), ("open", "reserve(count); open")], "the new `res"),
        (DELETE, [("assert due", 'note("sold"); assert due')], "found `note("),
        (DELETE, [("open", 'log("sold"); open')], "the old `log("),
        (("no stock", "too few"), [("too few", "whatever")], "whatever"),
        (('"no stock: " + stock, ', ""), [(r"True\(", 'True("mine", ')], "mine"),
        (("private int stock", "int stock"), [("int stock", "private volatile int stock")], "vol"),
        (HELPER, [(r"n \+ n", "n * n")], "found `return n * n + stock;`"),
        (HELPER, [("twice", "doubled")], "doubled(int)"),
        (HELPER, [(r"twice\(int", "twice(long")], "twice(long)"),
        (DROP, [(END, "void kept(int m) { stock = m * m + 1; } }")], "kept(int)"),
    ],
)
def test_fixed_code_with_a_difference_that_matters_is_unknown(shop, fix, edits, message):
    on_fork(shop, fix, *edits, is_fixed=True)
    assert_left_alone(shop, "unknown", message)


@pytest.mark.parametrize("fix", [REPLACE, INSERT, DECLARE, HELPER], ids=lambda fix: fix[1][:12])
def test_no_token_of_the_new_code_can_change_unnoticed(shop, fix):
    shop.new(*fix)
    new = fix[1].removesuffix(fix[0]).strip()
    for token in re.finditer(r"\w+|[-+]=?", new):
        other = "x" if token[0].isalnum() else "*" + token[0][1:]
        mutant = new[: token.start()] + other + new[token.end() :]
        shop.file.write_text(SOURCE.replace(*fix, 1).replace(new, mutant))
        if token[0] != "return":  # without it, the code does not parse
            assert shop.result()["state"] not in ("fixed", "absent"), mutant


def test_a_new_member_is_known_anywhere_in_its_class(shop):
    on_fork(shop, HELPER, (END, "int twice(final int m) { return m + m + stock; } }"))
    assert shop.result()["state"] == "fixed"


def use(code):
    return "stock -= count;", f"stock -= {code};"


NO_LIST = [("import java.util.ArrayList;\n", ""), ("new ArrayList<>..", "null")]


@pytest.mark.parametrize(
    ("fix", "edits", "message"),
    [
        (LOCAL, [("int limit = stock / 2;", "")], "`limit`: in the source that was a local"),
        (LOCAL, [("int limit = stock / 2;", "int other = stock / 3;")], "`limit`"),
        (use("sold.size()"), [("open", "Bag sold = null; open")], "a field; here it is a local"),
        (use("base"), [("open", "int base = 0; open")], "`base`"),
        (use("Tax.RATE"), [(END, "static class Tax {} }")], "a class of the file"),
        (use("rate()"), [("Math.max;", "Math.max; import static x.Y.rate;")], "static x.Y.rate"),
        (use("max(1, 2)"), [(END, "int max(int a, int b) { return 0; } }")], "`max`"),
        (use("max(1, 2)"), [("lang.Math.max", "lang.Integer.max")], "another max"),
        (use("new ArrayList<>().size()"), [("java.util.ArrayList", "my.*")], "would change what"),
        (("close();", "unused(1);"), [(re.escape(DROP[0]), "")], "the method unused(int)"),
        (("close();", "unused(1);"), [(r"unused\(int n", "unused(int m, int n")], "`unused`"),
        (("close();", "sold.clear();"), [("private final List<Integer> sold.*", "")], "a field"),
        (DROP, [("open..", "unused(2)")], "takes unused(int) away"),
        (("unused(int n", "unused(byte n"), [("open..", "unused(2)")], "sell may still call it"),
        (
            HELPER,
            [("Math.max;", "Math.max; import static x.Y.*;"), ("open..", "twice(1)")],
            "in Shop.sell",
        ),
        (("  int sell", "  class Date {}\n  int sell"), [("open..;", "Date d;")], "new Date would"),
        (DROP, [("stock = n ", "trace(); stock = n ")], "among the lines to remove"),
    ],
)
def test_an_edit_that_would_mean_something_else_is_declined(shop, fix, edits, message):
    on_fork(shop, fix, *edits)
    assert_left_alone(shop, "affected", message)


def test_a_statement_among_the_lines_that_change_is_not_lost(shop):
    on_fork(shop, ("open();\n    greet();", "begin();"), ("greet", "trace();\n    greet"))
    assert_left_alone(shop, "affected", "among the lines to replace")


def test_an_import_that_the_source_had_already_is_added(shop):
    on_fork(shop, fix := use("new ArrayList<>().size()"), *NO_LIST)
    assert shop.apply().status == 0
    assert shop.file.read_text() == edited(SOURCE, NO_LIST[1:]).replace(*fix)


@pytest.mark.parametrize(
    ("imports", "expected"),
    [("", "java.util.*"), ("import java.util.Date;", "java.util.Date"), ("import java.sql.*;", "")],
)
def test_a_name_from_a_wildcard_import(tmp_path, imports, expected):
    body = "class Shop { Object now() { return null; } }\n"
    shop = Workshop(tmp_path, "import java.util.*;\n" + body)
    shop.new("null", "new Date(0)")
    shop.file.write_text(f"{imports}\n{body}")
    assert shop.apply().status == (0 if expected else 1)
    assert re.findall("import (.*?);", shop.file.read_text()) == [expected or "java.sql.*"]


def test_new_code_under_another_import_is_not_fixed(shop):
    on_fork(shop, use("max(1, 2)"), ("lang.Math", "lang.Integer"), is_fixed=True)
    assert_left_alone(shop, "unknown", "found `import static java.lang.Integer.max`")


def test_a_fix_that_renames_a_local(shop):
    shop.new(SOURCE, SOURCE.replace("due", "owed"))
    assert (shop.apply().status, shop.result()["state"]) == (0, "fixed")


def test_a_link_in_new_javadoc_gets_its_import(shop):
    new = SOURCE.replace(*REPLACE).replace(
        "  int sell", "  /** Like {@link List#addAll(Set)}. */\n  int sell"
    )
    shop.new(SOURCE, new := new.replace("List;\n\n", "List;\nimport java.util.Set;\n\n"))
    assert (shop.apply().status, shop.file.read_text()) == (0, new)


def test_a_new_field_goes_below_the_one_that_is_there_already(shop):
    fix = "int stock;\n", "int stock;\n  int a = 1;\n  int b = a;\n"
    on_fork(shop, fix, ("  int b = a;\n", ""), is_fixed=True)
    assert (shop.apply().status, shop.file.read_text()) == (0, SOURCE.replace(*fix))


def test_a_swapped_import_is_a_change_of_its_own(shop):
    shop.new("Math.max", "Integer.max")
    assert shop.result()["state"] == "affected"
    assert (shop.apply().status, shop.result()["state"]) == (0, "fixed")
    assert shop.file.read_text() == SOURCE.replace("Math.max", "Integer.max")


@pytest.mark.parametrize("unit", ["\t", "    ", "  "])
def test_a_text_block_keeps_its_value(tmp_path, unit):
    shop = Workshop(tmp_path, SOURCE.replace("  ", unit))
    block = f'"""\n{unit * 3}a\n{unit * 3}    b  \n\n{unit * 4}\tc\n{unit * 3}"""'
    shop.new('"sold"', block)
    shop.file.write_text(SOURCE)
    assert shop.apply().status == 0
    assert tokens_of(shop.file.read_bytes()) == tokens_of(SOURCE.replace('"sold"', block).encode())


def test_a_dollar_in_a_name_is_no_hole(tmp_path):
    shop = Workshop(tmp_path, SOURCE.replace("stock", "$stock"))
    shop.new("-= count", "-= due | $$mask")
    shop.file.write_text(SOURCE)
    assert_left_alone(shop, "unknown", "$stock")


@pytest.mark.parametrize(
    "fix",
    [("B(2);", "B(2),\n  C(3);"), ("return 1;", "return 2;"), ("A(1)", "A(0)"), ("B(2)", "B(4)")],
)
def test_an_enums_constants(tmp_path, fix):
    text = "enum Shop {\n  A(1) {\n    int w() {\n      return 1;\n    }\n  },\n  B(2);\n}\n"
    shop = Workshop(tmp_path, text)
    assert (shop.new(*fix).status, shop.apply().status) == (0, 0)
    assert shop.file.read_text() == text.replace(*fix)


def test_fields_that_change_places(tmp_path):
    shop = Workshop(tmp_path, "class Shop {\n  int a = next();\n  int b = next();\n}\n")
    shop.new("a = next();\n  int b", "b = next();\n  int a")
    assert shop.apply().status == 0
    assert re.findall(r"int (\w)", shop.file.read_text()) == ["b", "a"]


def test_thousands_of_similar_statements_give_a_state(shop):
    on_fork(
        shop, ("seen = sold", "seen = all"), (r"open\(\);", "open();" * 3000), ("= sold", "= null")
    )
    assert_left_alone(shop, "unknown", "look alike")


def test_a_generated_table_that_changes_throughout(tmp_path):
    old, new = ("".join(f"    {n * step % 1009},\n" for n in range(1500)) for step in (7, 11))
    shop = Workshop(tmp_path, f"class Shop {{\n  int[] table = {{\n{old}  }};\n}}\n")
    assert (shop.new(old, new).status, shop.apply().status) == (0, 0)
    assert new in shop.file.read_text()
