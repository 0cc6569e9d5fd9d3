"""CheckIndex's sub-tests, and the chain of clauses that rethrows their errors."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from patcher import edit
from patcher.edit import Edit
from patcher.java import JavaFile, Node, per_file
from patcher.rule import Decline

ENTRY_POINTS = ("checkIndex", "testSegment")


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

    @property
    def is_hnsw(self) -> bool:
        return "hnsw" in (self.field + self.status_class.name).lower()


@per_file
def sub_tests(file: JavaFile) -> list[SubTest]:
    """Every store of a result into a field whose class has an `error`."""
    if not (statuses := _status_fields(file)):
        return []
    methods = file.methods(containing=_any_of(statuses), reached_from=ENTRY_POINTS)
    return [
        SubTest(method, store, statuses[store["$FIELD"].text], runner)
        for method in methods
        for store in method.find("$HOLDER.$FIELD = $RESULT")
        if store["$FIELD"].text in statuses and (runner := _first_call(store["$RESULT"]))
    ]


@per_file
def _status_fields(file: JavaFile) -> dict[str, Node]:
    file.require_intact(r"\berror\b|Status\b")
    fields = [member for member in file.members if member.head.kind == "field_declaration"]
    holders = (field.head.parent.parent for field in fields if field.name == "error")
    classes = {holder.name: holder for holder in holders}
    return {
        field.name: classes[name]
        for field in fields
        if (name := field.head["type"].text.rpartition(".")[2].strip()) in classes
    }


def _any_of(fields: Iterable[str]) -> str:
    return rf"\.\s*(?:{'|'.join(map(re.escape, fields))})\b"


def _first_call(result: Node) -> str | None:
    calls = (call for value in (result, *result.values) for call in value.all("method_invocation"))
    return next((call.name for call in calls), None)


def rethrows(sub_test: SubTest) -> list[Node]:
    """The places where the sub-test's error fails the segment."""
    method, store, file = sub_test.method, sub_test.store, sub_test.method.file
    users = file.methods(containing=_any_of(_status_fields(file)), reached_from=[method.name])
    statuses = [use.parent for user in users for use in user.uses(sub_test.field)]
    if store["right"].kind == "identifier":
        statuses += method.uses(store["right"].text)
    statuses += [use for status in statuses for use in _aliases(status)]
    errors = [status.parent for status in statuses if status.parent.match("$STATUS.error")]
    errors += [use for error in errors for use in _aliases(error)]
    return [
        error
        for error in errors
        if (error not in method or error.start > store.start) and _fails_segment(error)
    ]


def _aliases(value: Node) -> list[Node]:
    """The uses of a local variable that is given this value."""
    variable = value.assigned_to
    declarator = (
        variable.declarator if variable and value not in variable.parent.children[0] else None
    )
    return declarator.parent.parent.uses(declarator.name) if declarator else []


def _fails_segment(error: Node) -> bool:
    if any(_needs_fail_fast(branch, error) for branch in error.ancestors("if_statement")):
        return False
    test = error.parent.match("$ERROR != null", "null != $ERROR")
    branch = error.enclosing("if_statement")
    if test and branch and test in branch["condition"]:
        conditions = branch["condition"].operands("&&")
        is_plain = all(c.mentions("null") for c in conditions)
        return is_plain and any(map(_raises, branch["consequence"].statements))
    statement = error.statement
    if statement.kind == "enhanced_for_statement":
        return bool(statement.all("throw_statement"))
    return _raises(statement)


def _needs_fail_fast(branch: Node, error: Node) -> bool:
    return error in branch["consequence"] and branch["condition"].mentions("failFast")


def _raises(statement: Node) -> bool:
    """Whether a statement throws, calls a helper that does, or marks the segment as bad."""
    if statement.kind != "expression_statement":
        return statement.kind == "throw_statement"
    action = statement.children[0]
    if action.kind != "method_invocation":
        return bool(action.match("$SEGMENT.error = $CAUSE"))
    helper = None if action.field("object") else statement.file.method(action.name)
    return action.name.startswith("rethrow") or bool(helper and helper.all("throw_statement"))


def add_clause(sub_test: SubTest, title: str) -> Edit:
    """A clause in the chain's own style, after that of the sub-test that runs just before."""
    store = sub_test.store
    others = [other for other in sub_tests(store.file) if other.store in sub_test.method]
    # The nearest one that runs earlier; failing that, the nearest one that runs later.
    others.sort(key=lambda s: (s.store.start > store.start, abs(s.store.start - store.start)))
    clause = next(filter(None, map(_clause, others)), None)
    if not clause or clause.start < store.end:
        raise Decline("there is no chain of rethrow clauses after the sub-test to add one to")
    status = store["left"].one_line
    thrown = clause["consequence"].statements[0].children[0]
    if not clause.mentions(store["left"]["object"].text) or len(thrown.arguments) not in (1, 2):
        raise Decline("the chain's clauses have a form that cannot be followed with certainty")

    always_runs = store.statement.parent == clause.statement.parent
    always_runs &= store.statement == store.parent
    test = (
        f"{status}.error != null" if always_runs else f"{status} != null && {status}.error != null"
    )
    cause = f", {status}.error" if len(thrown.arguments) == 2 else ""
    throw = f'throw new {thrown["type"]}("{title} test failed"{cause});'
    return edit.add_else(clause, edit.block(f"else if ({test})", throw))


def _clause(sub_test: SubTest) -> Node | None:
    """`if (segInfoStat.pointsStatus.error != null) { throw new ...("..."); }`"""
    for error in rethrows(sub_test):
        branch = error.enclosing("if_statement")
        if branch and branch in sub_test.method and error in branch["condition"]:
            only, *more = branch["consequence"].statements
            throw = only.match("throw new $TYPE($MESSAGE);", "throw new $TYPE($MESSAGE, $CAUSE);")
            if throw and not more and throw["$MESSAGE"].kind == "string_literal":
                return branch
    return None
