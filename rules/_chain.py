"""Add a clause to the chain in CheckIndex that rethrows the sub-tests' errors."""

from patcher import edit
from patcher.edit import Edit
from patcher.java import Node
from patcher.rule import Decline

from ._subtests import SubTest, is_reached, rethrows, sub_tests


def add_clause(sub_test: SubTest, title: str) -> Edit:
    """A clause in the chain's own style, after that of the sub-test that runs just before."""
    store = sub_test.store
    others = [other for other in sub_tests(store.file) if other.store in sub_test.method]
    # The nearest one that runs earlier; failing that, the nearest one that runs later.
    others.sort(key=lambda s: (s.store.start > store.start, abs(s.store.start - store.start)))
    clauses = filter(None, map(_clause, others))
    clause = next((c for c in clauses if c.start > store.end and is_reached(c, store)), None)
    if not clause or not clause.mentions(store["left"]["object"].text):
        raise Decline("there is no chain of rethrow clauses after the sub-test to add one to")

    status = store["left"].one_line
    test = f"{status}.error != null"
    if not _is_always_set(sub_test, clause):
        test = f"{status} != null && {test}"
    thrown = clause["consequence"].statements[0].children[0]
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


def _is_always_set(sub_test: SubTest, clause: Node) -> bool:
    """A null status in the chain would itself fail the segment, so this must be certain."""
    store, runner = sub_test.store, sub_test.store.file.method(sub_test.runner)
    always_runs = store.statement == store.parent and store.parent.parent == clause.statement.parent
    if not always_runs or store["right"].name != sub_test.runner or not runner:
        return False
    returned = [value for r in runner.all("return_statement") for value in r.children]
    made = [made for value in returned for made in value.values or [value]]
    return all(value.kind == "object_creation_expression" for value in made)
