"""Uses each name that the first release's "Writing a rule" shows."""

from patcher import edit
from patcher.imports import Import
from patcher.java import JavaFile, Node
from patcher.rule import Decline, Finding, Remainder, Rule, State, Steps
from patcher.tree import Tree

from ._shared import NEGATION

rule = Rule("by-hand", file="Shop.java", summary="a negation with !", about=__doc__)


def negations(file: JavaFile) -> list[Node]:
    return [node for m in file.methods(containing="!") for node in m.find(NEGATION)]


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    if found := negations(file):
        return Finding(State.AFFECTED, rule.summary, found)
    return Finding(State.FIXED, "no negations", option="A")


@rule.option("A", "Edit in every way")
def edit_all(file: JavaFile, tree: Tree) -> Steps:
    (node,) = negations(file)
    method = node.enclosing("method_declaration")
    first, second = method.calls("log")
    (waiting,) = method.uses("waiting")
    counted = waiting.values[0].match("$LIST.size()")["$LIST"]
    till = tree.find("shop.Till")
    yield edit.replace(node, f"{node['$LIST']}.isEmpty() == false")
    yield from edit.unwrap(first.enclosing("if_statement"))
    yield edit.delete(second.enclosing("expression_statement"))
    yield edit.insert_before(node.enclosing("return_statement"), f"Objects.hash({counted});")
    facts = f"{tree.version} {tree.java_level} {till.package}"
    yield edit.insert_after(waiting.enclosing("local_variable_declaration"), f'log("{facts}");')
    yield edit.add_member_after(method, "void log(String text) {}")
    yield Import(file, "java.util.Objects")


@rule.option("B", "Decline")
def decline(file: JavaFile, tree: Tree) -> Steps:
    raise Decline("it is not sure")


@rule.option("C", "Leave a remainder", danger="it leaves the negation")
def remainder(file: JavaFile, tree: Tree) -> Steps:
    yield Remainder("none of it is safe")
