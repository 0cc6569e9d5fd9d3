"""The local variables of a member, and which names in it refer to them."""

from functools import lru_cache
from typing import NamedTuple

from patcher.java.node import Node
from patcher.java.outline import Member

_DECLARERS = (
    "variable_declarator",
    "formal_parameter",
    "catch_formal_parameter",
    "enhanced_for_statement",
    "instanceof_expression",
    "resource",
)
_SCOPES = (
    "block",
    "constructor_body",
    "switch_block",
    "for_statement",
    "enhanced_for_statement",
    "catch_clause",
    "try_with_resources_statement",
    "lambda_expression",
    "method_declaration",
    "constructor_declaration",
    "class_body",
)
_NO_VARIABLES = ("labeled_statement", "break_statement", "continue_statement", "scoped_identifier")


class Local(NamedTuple):
    name: Node
    end: int
    """Where its scope ends."""


class Locals(NamedTuple):
    declared: dict[str, list[Local]]
    clashes: set[str]
    """The names that are declared again in their own scope, which Java forbids."""
    uses: list[tuple[Node, Local | None]]
    """Each name that stands for a variable, with the local that it means; None for a field."""


@lru_cache(maxsize=16)
def locals_of(member: Member) -> Locals:
    found = Locals({}, set(), [])
    for name in member.node.all("identifier"):
        known = found.declared.get(name.text, [])
        in_scope = next((local for local in reversed(known) if name.start < local.end), None)
        if scope := _scope_declared_in(name):
            if in_scope and in_scope.name.enclosing("class_body") == name.enclosing("class_body"):
                found.clashes.add(name.text)
            found.declared[name.text] = [*known, Local(name, scope.end)]
        elif _is_variable(name):
            found.uses.append((name, in_scope))
    return found


def _scope_declared_in(name: Node) -> Node | None:
    parent = name.parent
    if parent.kind == "lambda_expression":
        return parent if parent["parameters"] == name else None
    is_named = parent.kind in _DECLARERS and parent.field("name") == name
    if parent.kind in ("type_pattern", "record_pattern_component"):
        is_named = parent.children[-1] == name
    if name.text == "_" or not (is_named or parent.kind == "inferred_parameters"):
        return None
    if parent.kind == "resource":
        return parent.parent.parent["body"]
    if parent.kind in _DECLARERS[:4] or parent.kind == "inferred_parameters":
        return name.enclosing(*_SCOPES)
    # A pattern's variable follows the flow of control. Its own branch is the usual case.
    branch = name.enclosing("if_statement", "switch_rule")
    if branch and branch.kind == "if_statement" and name in branch["condition"]:
        return branch["consequence"]
    return branch if branch and branch.kind == "switch_rule" else name.statement


def _is_variable(name: Node) -> bool:
    parent = name.parent
    if parent.kind == "method_reference":
        return parent.children[0] == name
    is_other = name in (parent.field("name"), parent.field("field"), parent.field("key"))
    return not is_other and parent.kind not in _NO_VARIABLES
