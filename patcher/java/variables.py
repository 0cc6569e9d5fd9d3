"""The local variables of a member, and which names in it refer to them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from patcher.java.node import Node

# A variable that one of these nodes declares belongs to the nearest of `_SCOPES`.
_PLAIN_DECLARERS = (
    "variable_declarator",
    "formal_parameter",
    "catch_formal_parameter",
    "enhanced_for_statement",
)
_DECLARERS = (*_PLAIN_DECLARERS, "instanceof_expression", "resource")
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
    """The offset at which the variable's scope ends."""

    @property
    def declarator(self) -> Node:
        """The `a = 1` of `int a = 1, b;`, a parameter, or whatever else holds the name."""
        return self.name.parent

    @property
    def declaration(self) -> Node:
        """The node that has the variable's type and modifiers."""
        declarator = self.declarator
        return declarator.parent if declarator.kind == "variable_declarator" else declarator

    @property
    def type(self) -> Node | None:
        return self.declaration.field("type")


class Use(NamedTuple):
    name: Node
    local: Local | None
    """None for a field."""


class Locals(NamedTuple):
    declared: dict[str, list[Local]]
    clashes: list[tuple[Node, Node]]
    """Each name that is declared again in its own scope, which Java forbids: both declarations."""
    uses: list[Use]
    """Each name that stands for a variable, other than in its declaration."""
    at: dict[int, Local]
    """The local that is declared or used at an offset of the file."""


def resolve(root: Node) -> Locals:
    """The locals of a parsed member, and which one each name means. `Node.locals` caches this."""
    found = Locals({}, [], [], {})
    open_scopes: dict[str, list[Local]] = {}
    code = root.file.skeleton
    for name in root.all("identifier"):
        is_behind_dot = code[name.start - 1] == "." and code[name.start - 2] != "."
        if is_behind_dot or code.startswith("(", name.end):  # spares the parser half the names
            continue
        namesakes = open_scopes.setdefault(name.text, [])
        while namesakes and namesakes[-1].end <= name.start:
            namesakes.pop()
        in_scope = namesakes[-1] if namesakes else None
        parent = name.parent
        if scope := _scope_declared_in(name, parent):
            if in_scope and in_scope.name.enclosing("class_body") == name.enclosing("class_body"):
                found.clashes.append((in_scope.name, name))
            local = Local(name, scope.end)
            namesakes.append(local)
            found.declared.setdefault(name.text, []).append(local)
            found.at[name.start] = local
        elif _is_variable(name, parent):
            found.uses.append(Use(name, in_scope))
            if in_scope:
                found.at[name.start] = in_scope
    return found


def _scope_declared_in(name: Node, parent: Node) -> Node | None:
    """The scope of the variable that this identifier declares, or None if it declares none."""
    if parent.kind == "lambda_expression":
        return parent if parent["parameters"] == name else None
    if name.text == "_" or not _declares(parent, name):
        return None
    if parent.kind == "resource":
        return parent.parent.parent["body"]
    if parent.kind in _PLAIN_DECLARERS or parent.kind == "inferred_parameters":
        return name.enclosing(*_SCOPES)
    # A pattern's variable follows the flow of control. Its own branch is the usual case.
    branch = name.enclosing("if_statement", "switch_rule")
    if branch and branch.kind == "if_statement" and name in branch["condition"]:
        return branch["consequence"]
    return branch if branch and branch.kind == "switch_rule" else name.statement


def _declares(parent: Node, name: Node) -> bool:
    if parent.kind in ("type_pattern", "record_pattern_component"):
        return parent.children[-1] == name
    if parent.kind in _DECLARERS:
        return parent.field("name") == name
    return parent.kind == "inferred_parameters"


def _is_variable(name: Node, parent: Node) -> bool:
    if parent.kind == "method_reference":
        return parent.children[0] == name
    is_other = name in (parent.field("name"), parent.field("field"), parent.field("key"))
    return not is_other and parent.kind not in _NO_VARIABLES
