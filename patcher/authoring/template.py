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
    name="example",
    file="Example.java",
    summary="the change is missing",
    about=__doc__,
)

IMPORTS: list[str] = [
    "java.util.Objects",
]

REWRITES = [
    Rewrite(
        owner="Example",
        member="same",
        before="return a.equals(b);",
        after="return Objects.equals(a, b);",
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
