from pathlib import Path

import pytest
from support import ROOT, RULES

from patcher.jvm.dialect import Api, render

MAIN = Api((11, 0, 0), lambda name: True)
OLD = Api((8, 0, 0), lambda name: False)
TEMPLATES = sorted(ROOT.glob("rules/*/proof/*.java"))

IMPORTS = """\
package org.apache.lucene.search;

import static org.apache.lucene.tests.search.CheckHits.checkTopScores;

import java.util.Map;
import java.util.Map.Entry;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.index.RandomIndexWriter;
import org.apache.lucene.tests.search.CheckHits;
import org.apache.lucene.tests.search.similarities.BaseSimilarityTestCase;

class Example {}
"""


@pytest.mark.parametrize(
    ("version", "expected"),
    [((9, 9, 2), "old\n"), ((9, 10, 0), "new\n"), ((9, 10, 1), "new\n"), ((10, 0, 0), "new\n")],
)
def test_since_compares_numbers(version: tuple[int, int, int], expected: str) -> None:
    template = "  //#if since 9.10\nnew\n  //#else\nold\n  //#endif\n"
    assert render(template, MAIN._replace(version=version)) == expected


def test_has_asks_for_the_named_class() -> None:
    template = "//#if has a.B\nb\n//#endif\n//#if has a.C\nc\n//#endif\n"
    assert render(template, MAIN._replace(has_class=lambda name: name == "a.C")) == "c\n"


def test_option_keeps_one_options_part_or_all_of_them() -> None:
    template = "//#if option A\na\n//#endif\n//#if option C\nc\n//#endif\n"
    assert render(template, MAIN, "C") == "c\n"
    assert render(template, MAIN) == "a\nc\n"


def test_an_inner_branch_needs_the_outer_one() -> None:
    template = "//#if since 9\n//#if since 12\na\n//#else\nb\n//#endif\n//#endif\nc\n"
    assert render(template, MAIN) == "b\nc\n"
    assert render(template, OLD) == "c\n"


@pytest.mark.parametrize(
    "template",
    ["//#else\n", "//#endif\n", "//#if since 9.0\n", "//#if since x\n//#endif\n", "//#fi\n"],
)
def test_a_malformed_directive_is_an_error(template: str) -> None:
    with pytest.raises(ValueError, match="//#"):
        render(template, MAIN)


def test_imports_stay_where_the_tree_has_the_tests_packages() -> None:
    assert render(IMPORTS, MAIN) == IMPORTS


def test_imports_move_on_older_trees() -> None:
    assert render(IMPORTS, OLD).splitlines()[2:-2] == [
        "import static org.apache.lucene.search.CheckHits.checkTopScores;",
        "",
        "import java.util.Map;",
        "import java.util.Map.Entry;",
        "import org.apache.lucene.index.RandomIndexWriter;",
        "import org.apache.lucene.search.similarities.BaseSimilarityTestCase;",
        "import org.apache.lucene.store.Directory;",
    ]


def test_every_bundled_rule_has_templates() -> None:
    assert {path.parent.parent.name.replace("_", "-") for path in TEMPLATES} == set(RULES)


@pytest.mark.parametrize("path", TEMPLATES, ids=lambda path: path.name)
def test_bundled_templates_render(path: Path) -> None:
    template = path.read_text(encoding="utf-8")
    assert "//#" not in render(template, MAIN)
    assert "lucene.tests." not in render(template, OLD)


def test_a_new_tree_without_the_test_framework_keeps_the_new_imports():
    source = "package a;\n\nimport org.apache.lucene.tests.util.LuceneTestCase;\n"
    assert render(source, Api((10, 0, 0), lambda name: False)) == source != render(source, OLD)
