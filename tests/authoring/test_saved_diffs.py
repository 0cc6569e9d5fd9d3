"""Diffs as people save them give the same rule, or a message that names the cause."""

import re

import pytest
from support import snapshot
from workshop import Workshop

SOURCE = """\
class Shop {
  // café
  int count(String item) {
    int n = 0;

    n += item.length();
    return n;

  }

  int other() {
    return 1;
  }
}
"""
SAME = {
    "coloured": lambda d: re.sub(r"(?m)^[-+@].*", "\x1b[1;32m\\g<0>\x1b[m", d),
    "indented": lambda d: re.sub(r"(?m)^(?=.)", "    ", d),
    "indented by a tab": lambda d: re.sub(r"(?m)^", "\t", d),
    "indented and stripped": lambda d: re.sub(r"(?m) +$", "", re.sub(r"(?m)^", "  ", d)),
    "quoted": lambda d: re.sub(r"(?m)^", "> ", d),
    "stripped": lambda d: re.sub(r"(?m) +$", "", d).rstrip(),
    "padded": lambda d: f"diff --git a/Shop.java b/Shop.java\n{d}".replace("\n", "  \n"),
    "dated": lambda d: d.replace(".java", ".java    2026-01-02 03:04:05.0 +0000"),
    "revision": lambda d: d.replace(".java", ".java (working copy)"),
    "Windows": lambda d: "\ufeff" + d.replace("\n", "\r\n"),
    "mail": lambda d: f"Subject: Fix\n\n- one\n+ two\n---\n{d}-- \n2.39.5\n",
    "fenced": lambda d: f"Try this:\n\n```diff\n{d}```\n\n- Ann\n",
}
NAMED = {
    "UTF-16": lambda d: d.encode("utf-16"),
    "UTF-16,": lambda d: d.encode("utf-16-le"),
    "no-break spaces": lambda d: d.replace("  ", " \xa0").encode(),
    "U+00A0": lambda d: d.replace(" ", "\xa0").encode(),
    "more lines than": lambda d: re.sub(r",\d+", ",3", d).encode(),
    "line counts": lambda d: re.sub(r",\d+", ",30", d).encode(),
    "header are wrong": lambda d: re.sub(r",\d+ @", ",2 @", d).encode(),
    "cut short": lambda d: d[: d.index("+    n")].encode(),
    "headers that name a file": lambda d: d[d.index("@@") :].encode(),
    "no hunks": lambda d: re.sub("@@.*\n", "", d).encode(),
}


@pytest.fixture
def shop(tmp_path):
    shop = Workshop(tmp_path, SOURCE)
    assert shop.new("item.length();\n    return n", "item.size();\n    return n + 1").status == 0
    shop.rules.rename(tmp_path / "clean")
    return shop


@pytest.mark.parametrize("kind", SAME)
def test_the_rule_is_the_same(shop, kind, tmp_path):
    shop.diff.write_bytes(SAME[kind](shop.diff.read_text()).encode())
    assert (run := shop.new()).status == 0, run.err
    assert snapshot(shop.rules) == snapshot(tmp_path / "clean")


@pytest.mark.parametrize("cause", NAMED)
def test_the_message_names_the_diff_and_the_cause(shop, cause):
    shop.diff.write_bytes(NAMED[cause](shop.diff.read_text()))
    run = shop.new()
    assert (run.status, shop.rules.exists()) == (2, False)
    assert re.search(f"fix.diff: .*{re.escape(cause)}", run.err), run.err
