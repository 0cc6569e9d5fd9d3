"""CheckIndex's sub-tests, and whether the error that each stores ever fails its segment."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from patcher.java import JavaFile, Node, per_file

ENTRY_POINTS = ("checkIndex", "testSegment")
HNSW_RUNNER = "testHnswGraphs"


class SubTest(NamedTuple):
    """`segInfoStat.pointsStatus = testPoints(...);`"""

    method: Node
    store: Node
    status_class: Node
    """The class of the stored status, from the outline."""
    runner: str
    """The name of the method that runs the sub-test."""

    @property
    def field(self) -> str:
        return self.store["left"]["field"].text


@per_file
def sub_tests(file: JavaFile) -> list[SubTest]:
    """Every store of a result into a field whose class has an `error`."""
    if not (statuses := _status_fields(file)):
        return []
    return [
        SubTest(method, store, statuses[store["$FIELD"].text], runner)
        for method in file.methods(containing=_any_of(statuses), reached_from=ENTRY_POINTS)
        for store in method.find("$HOLDER.$FIELD = $RESULT")
        if store["$FIELD"].text in statuses and (runner := _first_call(store["$RESULT"]))
    ]


def hnsw_sub_test(file: JavaFile) -> SubTest | None:
    """The one sub-test that `hnsw-rethrow` looks after, and `dropped-error` leaves to it."""
    found = sub_tests(file)
    by_runner = (s for s in found if s.runner == HNSW_RUNNER)
    by_status = (s for s in found if "hnswgraph" in (s.field + s.status_class.name).lower())
    return next(by_runner, None) or next(by_status, None)


@per_file
def _status_fields(file: JavaFile) -> dict[str, Node]:
    """The fields whose class declares or inherits an `error`, each with that class."""
    file.require_intact(r"\berror\b|Status\b")
    fields = [member.head for member in file.members if member.head.kind == "field_declaration"]
    holders = (field.parent.parent for field in fields if field.mentions("error"))
    classes = {holder.name: holder for holder in holders}
    for parent in file.outline.all("superclass") * 2:  # twice, in case a subclass comes first
        if parent.mentions(*classes):
            classes.setdefault(parent.parent.name, parent.parent)
    return {
        declarator.name: classes[name]
        for field in fields
        if (name := field["type"].text.rpartition(".")[2].strip()) in classes
        for declarator in field.children
        if declarator.kind == "variable_declarator"
    }


def _any_of(fields: Iterable[str]) -> str:
    return rf"\.\s*(?:{'|'.join(map(re.escape, fields))})\b"


def _first_call(result: Node) -> str | None:
    calls = (call for value in (result, *result.values) for call in value.all("method_invocation"))
    return next((call.name for call in calls), None)


def rethrows(sub_test: SubTest) -> list[Node]:
    """The reads of the sub-test's error that fail the segment whenever that error is set."""
    method, store, file = sub_test.method, sub_test.store, sub_test.method.file
    users = file.methods(containing=_any_of(_status_fields(file)), reached_from=[method.name])
    statuses = [use.parent for user in users for use in user.uses(sub_test.field)]
    if store["right"].kind == "identifier":
        statuses += method.uses(store["right"].text)
    statuses += [use for status in statuses for use in _aliases(status)]
    reads = (status.parent for status in statuses if status.parent.kind == "field_access")
    errors = [read for read in reads if read["field"].text == "error"]
    errors += [use for error in errors for use in _aliases(error)]
    return [
        error
        for error in errors
        if (error not in method or error.start > store.start)
        and is_reached(error, store, set_then={*statuses, *errors})
        and _leads_to_failure(error)
    ]


def _aliases(value: Node) -> list[Node]:
    """The uses of a local variable that is given this value."""
    variable = value.assigned_to
    declarator = variable.declarator if variable and variable.end <= value.start else None
    return declarator.parent.parent.uses(declarator.name) if declarator else []


def is_reached(code: Node, store: Node, set_then: Container[Node | None] = ()) -> bool:
    """Whether code is sure to run after a store, given that the values `set_then` are not null.

    A condition on the way may repeat one that the store is under, or test one of those values.
    An `else` is fine behind another error's clause, or a branch that fails the segment anyway.
    """

    def holds(part: Node) -> bool:
        if any(_tested_for_presence(choice) in set_then for choice in part.operands("||")):
            return True
        over_store = (branch["condition"] for branch in store.ancestors("if_statement"))
        return any(part.one_line == p.one_line for c in over_store for p in c.operands("&&"))

    for branch in code.ancestors("if_statement"):
        if store in branch:
            break
        if code.start >= branch["consequence"].end:
            is_clause = branch["condition"].mentions("error")
            if not is_clause and not any(map(_raises, branch["consequence"].statements)):
                return False
        elif not all(map(holds, branch["condition"].operands("&&"))):
            return False
    return True


def _tested_for_presence(test: Node) -> Node | None:
    """The `x` of `x != null`."""
    if test.kind != "binary_expression" or test["operator"].text != "!=":
        return None
    others = [side.bare for side in test.children if side.kind != "null_literal"]
    return others[0] if len(others) == 1 else None


def _leads_to_failure(error: Node) -> bool:
    """Tested by an `if` that fails, thrown or handed to a helper, or looped over and thrown."""
    branch = error.enclosing("if_statement")
    if branch and error in branch["condition"]:
        return any(map(_raises, branch["consequence"].statements))
    statement = error.enclosing("throw_statement", "expression_statement", "enhanced_for_statement")
    if statement and statement.kind == "enhanced_for_statement":
        return _throws_what_is_set(statement)
    return bool(statement and _raises(statement))


def _raises(statement: Node) -> bool:
    """Whether a statement throws, calls a helper that does, or marks the segment as bad."""
    if statement.kind != "expression_statement":
        return statement.kind == "throw_statement"
    action = statement.children[0]
    if action.kind != "method_invocation":
        return bool(action.match("$SEGMENT.error = $CAUSE"))
    helper = None if action.field("object") else statement.file.method(action.name)
    return _throws_what_is_set(helper) if helper else action.name.startswith("rethrow")


def _throws_what_is_set(code: Node) -> bool:
    """Whether code has a `throw`, and nothing but null checks decides if it gets there."""
    throws = code.all("throw_statement")
    branches = [b for b in code.all("if_statement") if throws and b.start < throws[-1].start]
    parts = [part for branch in branches for part in branch["condition"].operands("&&")]
    return bool(throws) and all(part.mentions("null") for part in parts)
