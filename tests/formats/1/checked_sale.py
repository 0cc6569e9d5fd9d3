"""
Carries one change from version to version. Each rewrite is looked for in its class and member,
whatever the layout and comments. Where neither of its forms is there, the rule reports that it
cannot tell, and edits nothing.
"""

from patcher.imports import Import
from patcher.java import JavaFile
from patcher.rewrite import Rewrite, judge, rewrite_all
from patcher.rule import Finding, Rule, Steps
from patcher.tree import Tree

rule = Rule(
    name="checked-sale",
    file="Shop.java",
    summary="the checked-sale change is missing",
    about=__doc__,
)

IMPORTS: list[str] = [
    "java.util.Objects",
]

REWRITES = [
    Rewrite(
        owner="Shop",
        member="stock",
        before="""
        private int stock;
        """,
        after="""
        int stock;
        """,
    ),
    Rewrite(
        owner="Shop",
        member="isIdle",
        before="""
          int waiting = orders.size();
          log("counted");
          return !orders.isEmpty() && name.equals("till");
        }
        """,
        after="""
          int waiting = orders.size();
          log("counted");
          return !orders.isEmpty() && Objects.equals(name, "till");
        }
        """,
    ),
    Rewrite(
        owner="Shop",
        member="",
        before="""
        void sell(int count) {
          stock -= count;
        }

        void sell(long count) {
          sell((int) count);
        """,
        after="""
        void sell(int count) {
          check(count);
          stock -= count;
        }

        private void check(int count) {
          assert count <= stock;
        }

        void sell(long count) {
          sell((int) count);
        """,
    ),
]


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    return judge(file, REWRITES, rule.summary)


@rule.option("A", "Make the change")
def make_change(file: JavaFile, tree: Tree) -> Steps:
    """The change as its diff had it."""
    yield from rewrite_all(file, REWRITES)
    yield from (Import(file, name) for name in IMPORTS)
