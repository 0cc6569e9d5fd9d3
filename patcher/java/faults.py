"""Compile errors in a member that can be seen without types."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from patcher.java.node import Node
from patcher.java.outline import Member
from patcher.java.variables import Local


class _NewSyntax(NamedTuple):
    since: int
    """The Java version that introduced the syntax."""
    description: str
    kind: str
    text: str = ".*"
    """What the text of a node of that kind must match."""


_SYNTAX_SINCE = [
    _NewSyntax(9, "a `try` on an existing variable", "resource", r"[^=]*"),
    _NewSyntax(
        9, "`<>` on an anonymous class", "object_creation_expression", r"[^(]*<\s*>\s*\(.*\}"
    ),
    _NewSyntax(10, "`var`", "type_identifier", "var"),
    _NewSyntax(14, "`case ... ->`", "switch_rule"),
    _NewSyntax(14, "`yield`", "yield_statement"),
    _NewSyntax(14, "a `case` with several labels", "switch_label", r"case[^'\"]*,.*"),
    _NewSyntax(15, "a text block", "string_literal", '""".*'),
    _NewSyntax(16, "a record", "record_declaration"),
    _NewSyntax(
        16, "a pattern in `instanceof`", "instanceof_expression", r".*instanceof.*[\w>\]]\s+[\w$]+"
    ),
    _NewSyntax(17, "a sealed class", "modifiers", r".*\bsealed\b.*"),
    _NewSyntax(21, "a pattern in `case`", "type_pattern"),
    _NewSyntax(21, "a record pattern", "record_pattern"),
    _NewSyntax(22, "`_` as a name", "underscore_pattern"),
    _NewSyntax(22, "`_` as a name", "identifier", "_"),
]


def newer_syntax(member: Member, level: int) -> Iterator[str]:
    """A description of each construct in the member that this version of Java lacks."""
    for syntax in _SYNTAX_SINCE:
        found = member.node.all(syntax.kind) if syntax.since > level else ()
        if any(re.fullmatch(syntax.text, node.text, re.DOTALL) for node in found):
            yield syntax.description
    if level < 16 and member.kind != "class":
        inner = member.node.all("enum_declaration", "interface_declaration", "method_declaration")
        for node in (node for node in inner if node != member.node):
            if node.kind != "method_declaration" or node.children[0].mentions("static"):
                yield "an enum, an interface or a static method inside a member"


def faults_in(member: Member) -> Iterator[str]:
    """A message for each compile error in the member that shows without types."""
    if member.kind == "class":
        return
    variables = member.node.locals
    changed = {local for use, local in variables.uses if local and _is_reassignment(use, local)}
    for use, local in variables.uses:
        if local in changed and local and _must_be_final(use, local):
            yield f"`{use}` would be assigned, but it is final or a lambda uses it"
        if use.text == "_":
            yield "the new code would use `_`, which is a variable without a name"
        if not local and _needs_an_instance(use, member):
            yield f"static code would use the instance field `{use}`"
    if member.has(r"\bvar\s+[\w$]+\s*(?:;|=\s*(?:null\s*;|\{))"):
        yield "a `var` would have no value to take its type from"
    for switch in member.node.all("switch_block"):
        labels = (label for label in switch.all("switch_label") if label.parent.parent == switch)
        counts = Counter(" ".join(label.text.split()) for label in labels)
        yield from (f"`{label}` would stand twice" for label in counts if counts[label] > 1)


def _is_reassignment(use: Node, local: Local) -> bool:
    holder = use.parent
    if holder.kind == "update_expression":
        return True
    if holder.kind != "assignment_expression" or holder["left"] != use:
        return False
    return local.declarator.kind != "variable_declarator" or bool(local.declarator.field("value"))


def _must_be_final(use: Node, local: Local) -> bool:
    modifiers = local.declaration.children[0]
    closure = use.enclosing("lambda_expression", "class_body")
    is_captured = closure and closure.start > local.name.start
    return bool(is_captured or (modifiers.kind == "modifiers" and modifiers.mentions("final")))


def _needs_an_instance(use: Node, member: Member) -> bool:
    owner = member.parent
    if not owner or not member.head.mentions("static") or owner.head.mentions("interface"):
        return False
    fields = (m for m in member.file.first_declaring(use.text) if m.parent is owner)
    is_instance = any(m.kind == "field" and not m.head.mentions("static") for m in fields)
    return is_instance and len(use.ancestors("class_body")) == 1
