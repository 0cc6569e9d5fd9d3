import subprocess
import sys
from pathlib import Path

import pytest
from support import HITS, PATCHER, add_member, patcher

from patcher.errors import FileError
from patcher.java import JavaFile

SOURCE = """
package demo;
import java.util.*;

@Tag({"a", "b"})
public class Shelf<T extends Comparable<T>> {
  static { load(); }
  Map<String, List<T>> byName = new HashMap<>() {{ put("}", null); }}, spare;
  int[] sizes = {1, 2};
  @Tag(value = {"x"}) <U> void put(@Tag("(") final java.util.Map<T, U> all, int a[], U... rest) {}
  Shelf() {}
  abstract int record(int size) throws Full;
  enum Kind {
    @Old A(1) { int weight() { return 1; } },
    B;
    int weight() { return 0; }
  }
  record Pair(int a, int b) { Pair { check(a); } }
  @interface Tag { String[] value() default {}; }
}
"""


def test_every_member_is_known_by_its_class_and_signature():
    outline = JavaFile(Path("Shelf.java"), SOURCE).outline
    assert [(m.kind, m.owner, m.signature) for m in outline] == [
        ("class", "", "Shelf"),
        ("initializer", "Shelf", ""),
        ("field", "Shelf", "byName"),
        ("field", "Shelf", "sizes"),
        ("method", "Shelf", "put(Map, int[], U[])"),
        ("method", "Shelf", "Shelf()"),
        ("method", "Shelf", "record(int)"),
        ("class", "Shelf", "Kind"),
        ("constant", "Shelf.Kind", "A"),
        ("method", "Shelf.Kind", "A.weight()"),
        ("constant", "Shelf.Kind", "B"),
        ("method", "Shelf.Kind", "weight()"),
        ("class", "Shelf", "Pair"),
        ("method", "Shelf.Pair", "Pair()"),
        ("class", "Shelf", "Tag"),
        ("method", "Shelf.Tag", "value()"),
    ]
    assert outline[2].text.endswith("spare;")


PEAK_MEMORY = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.mark.parametrize(
    ("member", "item"),
    [
        ("int[] table = {%s};", "1,"),
        ("String[] table() { return new String[] {%s}; }", '"a",'),
    ],
)
def test_memory_stays_within_30_times_the_file(tree, member, item):
    size = 3_000_000
    add_member(tree / HITS, member % (item * (size // len(item))))
    command = [sys.executable, "-c", PEAK_MEMORY, *PATCHER, "apply", tree / HITS]
    status, peak = map(int, subprocess.check_output(command).split())
    assert status == 0
    assert peak * (1 if sys.platform == "darwin" else 1024) < 30 * size


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("int a;" * 70_000, "over 65,535 members"),
        ("void f() { TOP_SCORES(" + "1," * 130_000 + "1); }", "more than 250,000 characters"),
    ],
    ids=["members", "characters"],
)
def test_past_a_limit_it_refuses(tree, code, cause):
    add_member(tree / HITS, code)
    run = patcher("check", tree / HITS)
    assert run.status == 2
    assert cause in run.err


@pytest.mark.parametrize(
    ("code", "is_refused"),
    [
        (r"// \u000a int hidden;", True),
        (r"/* \uu002a/ int hidden; /* */", True),
        (r'String s = "\u0022 + hidden() + \u0022";', True),
        (r"int \u0061;", True),
        (r"// \\u000a \u00e9", False),
        (r"/** \u000a */ char c = '\u0022';", False),
    ],
)
def test_an_escape_that_stands_for_code_is_refused(code, is_refused):
    file = JavaFile(Path("A.java"), f"class A {{\n{code}\n}}")
    if is_refused:
        with pytest.raises(FileError, match="line 2: a Unicode escape"):
            assert file.outline
    else:
        assert file.classes[0].name == "A"
