"""Lucene writes `x == false`, which is harder to overlook than `!x`."""

from patcher import edit
from patcher.java import JavaFile, Node
from patcher.rule import Finding, Rule, State, Steps
from patcher.tree import Tree

rule = Rule("no-bang", file="Shop.java", summary="a negation with !", about=__doc__)


def negations(file: JavaFile) -> list[Node]:
    return [node for m in file.methods(containing="!") for node in m.find("!$LIST.isEmpty()")]


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    if found := negations(file):
        return Finding(State.AFFECTED, rule.summary, found)
    return Finding(State.FIXED, "no negations", option="A")


@rule.option("A", "Compare with false")
def compare(file: JavaFile, tree: Tree) -> Steps:
    for node in negations(file):
        yield edit.replace(node, f"{node['$LIST']}.isEmpty() == false")
