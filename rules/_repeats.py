"""For `hnsw-rethrow`: what does the graph test do with a repeated neighbour?

The answer comes from following the code with the neighbour equal to the one before it, for a
segment of a given version. Wherever a step is not certain, the answer is None.
"""

import operator
import re
from collections.abc import Iterable
from typing import NamedTuple

from patcher.java import Node, per_file
from patcher.java.node import LOOPS, METHODS
from patcher.tree import Version

from ._subtests import SubTest

LAST_WITH_REPEATS, NEWEST = (10, 1, 0), (999, 0, 0)
_WHEN_EQUAL = {"==": True, "<=": True, ">=": True, "!=": False, "<": False, ">": False}
_VERSION = re.compile(r"(?:LUCENE_|fromBits\s*\()\s*(\d+)[_,\s]+(\d+)[_,\s]+(\d+)")
_OUTPUT = re.compile(r"msg|print|log|warn|info|debug|add|append|put")
_MAX_STEPS = 12  # through variables and helpers, which may refer to each other


class Repeats(NamedTuple):
    tests: list[Node]
    """The comparisons of a neighbour with the one before it."""
    fails_old: bool | None
    fails_new: bool | None
    """Whether a repeat fails a 10.1.0 segment, which is valid, and a newly written one."""

    @property
    def option(self) -> str | None:
        if self.fails_old is False and self.fails_new is not None:
            return "A" if self.fails_new else "C"
        return "B" if self.fails_old else None


@per_file
def repeat_handling(sub_test: SubTest) -> Repeats:
    file = sub_test.method.file
    methods = file.methods(containing="nextNeighbor", reached_from=[sub_test.runner])
    tests = [test for method in methods for test in _neighbour_tests(method)]
    loops = {test.enclosing(*LOOPS) for test in tests}
    # Without a test that tells a repeat from the next in order, it may be caught in another way.
    tells_repeats = any(test["operator"].text not in ("<", ">") for test in tests)
    if not tells_repeats or len(loops) != 1 or not (loop := loops.pop()):
        return Repeats(tests, None, None)
    sides = {side.text: side for test in tests for side in test.children}
    previous = [n for n, s in sides.items() if not any(v.calls("nextNeighbor") for v in s.values)]
    runs = (_Run(tests, previous, sub_test.runner, v) for v in (LAST_WITH_REPEATS, NEWEST))
    return Repeats(tests, *(run.fails(loop["body"].statements) for run in runs))


def _neighbour_tests(method: Node) -> list[Node]:
    neighbours = {n.text for call in method.calls("nextNeighbor") if (n := call.assigned_to)}
    copies = [c for c in method.find("$LAST = $NEIGHBOUR") if c["$NEIGHBOUR"].text in neighbours]
    pairs = [{copy["$LAST"].text, copy["$NEIGHBOUR"].text} for copy in copies]
    holders = {use.parent for pair in pairs for name in pair for use in method.uses(name)}
    return [
        test
        for test in sorted(holders, key=lambda node: node.start)
        if test.kind == "binary_expression"
        and test["operator"].text in _WHEN_EQUAL
        and {side.text for side in test.children} in pairs
    ]


class _Run(NamedTuple):
    tests: list[Node]
    previous: list[str]
    """The variable that holds the neighbour before: only it can reveal a repeat."""
    runner: str
    version: Version

    def fails(self, statements: list[Node], *, is_repeat_code: bool = False) -> bool | None:
        """Follow statements to a failure or to the next neighbour.

        Those of the graph's other checks are passed over: only code that reads the neighbour
        before, or that a test leads to (`is_repeat_code`), can be about the repeat.
        """
        for index, statement in enumerate(statements):
            if not is_repeat_code and not statement.reads(*self.previous):
                continue
            if statement.kind == "if_statement":
                return self._fails_in(statement, statements[index + 1 :], is_repeat_code)
            if statement.kind in ("throw_statement", "continue_statement"):
                return statement.kind == "throw_statement"
            if not _is_harmless(statement):
                return None
        return False

    def _fails_in(self, branch: Node, rest: list[Node], is_repeat_code: bool) -> bool | None:
        condition, outcomes = branch["condition"], set()
        is_repeat_code |= condition.reads(*self.previous)
        taken = self.value(condition)
        for side in [True, False] if taken is None else [taken]:
            body = branch.field("consequence" if side else "alternative")
            inner = body.statements if body else []
            if inner and inner[-1].kind == "continue_statement":
                outcomes.add(self.fails(inner, is_repeat_code=is_repeat_code))
            elif is_repeat_code or (body and body.reads(*self.previous)):
                outcome = self.fails(inner, is_repeat_code=is_repeat_code)
                outcomes.add(self.fails(rest) if outcome is False else outcome)
            elif not (body and body.all("throw_statement")):  # else it is another check's failure
                outcomes.add(self.fails(rest))
        return _agreed(outcomes)

    def value(self, expression: Node, steps: int = _MAX_STEPS) -> bool | None:
        """What a condition comes to. CheckIndex itself always reads a SegmentReader."""
        node = expression.bare
        if not steps:
            return None
        if node in self.tests:
            return _WHEN_EQUAL[node["operator"].text]
        if node.kind in ("true", "false"):
            return node.kind == "true"
        if negated := node.match("!$VALUE", "$VALUE == false"):
            inner = self.value(negated["$VALUE"], steps - 1)
            return None if inner is None else not inner
        for symbol, decisive in (("&&", False), ("||", True)):
            if len(parts := node.operands(symbol)) > 1:
                values = {self.value(part, steps - 1) for part in parts}
                return decisive if decisive in values else None if None in values else not decisive
        if node.kind == "instanceof_expression":
            return node.mentions("SegmentReader") or None
        if null_test := node.match("$VALUE != null", "$VALUE == null"):
            is_segment = any(v.mentions("getSegmentInfo") for v in null_test["$VALUE"].values)
            return node["operator"].text == "!=" if is_segment else None
        if node.name == "onOrAfter":
            return self._is_on_or_after(node)
        return _agreed(self.value(source, steps - 1) for source in self._sources(node))

    def _is_on_or_after(self, call: Node) -> bool | None:
        for side, holds in ((call["arguments"], operator.ge), (call.field("object"), operator.le)):
            names = {name.text for name in side.all("identifier")} if side else set()
            fields = [member.head.text for member in call.file.members if member.name in names]
            if constant := side and _VERSION.search(" ".join([side.text, *fields])):
                return bool(holds(self.version, tuple(map(int, constant.groups()))))
        return None

    def _sources(self, node: Node) -> list[Node]:
        """What a variable, a parameter or a helper's result stands for."""
        if node.kind == "method_invocation" and not node.field("object"):
            helper = node.file.method(node.name)
            returns = helper.all("return_statement") if helper else []
            return _without_defaults([value for r in returns for value in r.children])
        if node.kind != "identifier":
            return []
        if node.values:
            return _without_defaults(node.values)
        method = node.ancestors(*METHODS)[-1]
        names = [parameter.name for parameter in method["parameters"].children]
        callers = node.file.methods(containing=re.escape(method.name), reached_from=[self.runner])
        calls = [call for caller in callers for call in caller.calls(method.name)]
        passed = (dict(zip(names, call.arguments, strict=False)) for call in calls)
        return [arguments[node.text] for arguments in passed if node.text in arguments]


def _without_defaults(values: list[Node]) -> list[Node]:
    """A literal beside a version test is the default for readers that are no segment."""
    return [value for value in values if value.mentions("onOrAfter")] or values


def _agreed(values: Iterable[bool | None]) -> bool | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _is_harmless(statement: Node) -> bool:
    """Whether a statement surely does not throw: it declares, assigns, collects or prints."""
    if statement.kind != "expression_statement":
        return statement.kind == "local_variable_declaration"
    action = statement.children[0]
    helper = action.kind == "method_invocation" and statement.file.method(action.name)
    if helper and helper.all("throw_statement"):
        return False
    return action.kind != "method_invocation" or bool(_OUTPUT.match(action.name))
