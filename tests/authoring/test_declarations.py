"""A generated rule edits only where the declarations that its new code needs are as they were."""

import pytest
from workshop import Workshop

SOURCE = """\
class Shop<T> {
  private int stock, sold;
  private long[] days;

  int sell(Reader notes, List<Item> items) throws IOException {
    long due = price();
    open();
    greet();
    close();
    return 0;
  }

  static void log(long amount) {}

  static class Till {
    int coins;
  }
}
"""


def forked(tmp_path, new_line, old, new):
    shop = Workshop(tmp_path, SOURCE)
    assert shop.new("close();", f"close();\n    {new_line}").status == 0
    assert old in SOURCE
    shop.file.write_text(SOURCE.replace(old, new))
    return shop


@pytest.mark.parametrize(
    ("new_line", "old", "new", "shown"),
    [
        ("days = null;", "long[]", "final long[]", "here it is `final long[] days`"),
        ("this.sold = 1 << 20;", "int stock", "short stock", "here it is `short sold`"),
        ("notes.close();", " throws IOException", "", "its own header"),
        ("stock++;", "int sell", "static int sell", "its own header"),
        ("refresh();", "int sell", "static int sell", "its own header"),
        ("T last = null;", "int sell", "static int sell", "its own header"),
        ("items.add(null);", "List<Item>", "List<? extends Item>", "List<? extends Item>"),
        ("due = 1L << 40;", "long due", "int due", "here it is `int due = price()`"),
        ("log(1);", "amount) {", "amount) throws Exception {", "Shop.log(long)"),
        ("till().coins = 1;", "int coins", "final int coins", "Shop.Till.coins"),
        ("till().coins = 1;", "int coins;", "", "Shop.Till.coins, which is not here"),
        ("new Till();", "static class", "abstract static class", "Shop.Till"),
    ],
)
def test_another_declaration_is_declined(tmp_path, new_line, old, new, shown):
    shop = forked(tmp_path, new_line, old, new)
    before, run = shop.file.read_text(), shop.apply()
    assert (run.status, shop.file.read_text()) == (1, before)
    assert shown in run.err


@pytest.mark.parametrize(
    ("new_line", "old", "new"),
    [
        ("days = null;", "private long[] days", "@Kept(by = 1) public long[] days = {}"),
        ("days = null;", "int stock", "final short stock"),
        ("notes.close();", "int sell(Reader", "@Override public final int sell(final Reader"),
        ("due = Math.abs(due);", "int sell", "static int sell"),
        ("log(1);", "long amount", "final long cents"),
    ],
)
def test_what_the_new_code_cannot_depend_on_may_differ(tmp_path, new_line, old, new):
    shop = forked(tmp_path, new_line, old, new)
    assert (run := shop.apply()).status == 0, run.err
    assert new_line in shop.file.read_text()


def test_a_method_that_was_static_at_the_source_may_use_any_name(tmp_path):
    shop = Workshop(tmp_path, SOURCE.replace("int sell", "static int sell"))
    shop.new("close();", "close();\n    inherited();")
    assert shop.apply().status == 0


@pytest.mark.parametrize(
    ("instead", "state"),
    [
        ("", "unknown"),
        ("import java.util.*;", "fixed"),
    ],
)
def test_a_fix_whose_import_was_lost_is_not_fixed(tmp_path, instead, state):
    line = "import java.util.Objects;"
    shop = Workshop(tmp_path, SOURCE)
    fixed = f"{line}\n{SOURCE}".replace("greet();", "greet(Objects.hash(due));")
    assert shop.new(SOURCE, fixed).status == 0
    shop.file.write_text(fixed.replace(line, instead))
    assert shop.result()["state"] == state
    assert (f"lacks `{line}`" in shop.result()["message"]) == (state == "unknown")


def test_a_later_fix_may_take_a_use_away_with_its_import(tmp_path):
    shop = Workshop(tmp_path, SOURCE)
    first = f"import java.util.Objects;\n{SOURCE}".replace("greet();", "greet(Objects.hash(due));")
    second = SOURCE.replace("greet();", "greet(due);")
    assert shop.new(SOURCE, first).status == 0
    shop.file.write_text(first)
    assert shop.new(first, second, name="later").status == 0
    shop.file.write_text(second)
    assert shop.result()["message"] == "fixed, then changed by later"
