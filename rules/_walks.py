"""For `lockstep`: find the loops that walk two scorers side by side, and judge each.

A loop counts as free of the bug only where its code shows why.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from patcher.java import Node
from patcher.java.node import LOOPS

_LOGGING = re.compile(r"print|format|log|debug|trace|info", re.IGNORECASE)


class Walk:
    """A loop in which `leader` (TOP_SCORES) steps ahead and `follower` (COMPLETE) catches up."""

    def __init__(self, loop: Node, leader: Node, follower: Node) -> None:
        self.loop, self.leader, self.follower = loop, leader, follower
        self.method = loop.ancestors("method_declaration", "constructor_declaration")[-1]
        self._steps = _steps(loop)
        self._leader_names, self._follower_names = self._names(leader), self._names(follower)
        self._comparisons = [c for c in loop.all("binary_expression") if self._pairs(c.children)]

    def steps(self, iterator: Node) -> list[Node]:
        return [step for step in self._steps if step["object"].text == iterator.text]

    def _names(self, iterator: Node) -> list[str]:
        """The names that stand for an iterator's current doc."""
        docs = (step.assigned_to for step in self.steps(iterator))
        return [iterator.text, *(doc.text for doc in docs if doc)]

    def _pairs(self, parts: list[Node]) -> bool:
        """Whether one part is about the leader's doc, and another about the follower's."""
        about = {
            (p.mentions(*self._leader_names), p.mentions(*self._follower_names)) for p in parts
        }
        return {(True, False), (False, True)} <= about

    @cached_property
    def demands(self) -> list[Node]:
        """The statements that fail whenever the two are on different docs."""
        found = [
            call.parent
            for call in self.loop.all("method_invocation")
            if call.parent.kind == "expression_statement"
            and self._pairs(call.arguments)
            and not _LOGGING.search(call.name)
        ]
        for comparison in self._comparisons:
            statement, operator = comparison.statement, comparison["operator"].text
            if statement.kind == "if_statement":
                failing = statement.field("alternative" if operator == "==" else "consequence")
                if operator != "+" and failing and any(map(_fails, failing.statements)):
                    found.append(statement)
            elif operator in ("==", "!=") and re.match(r"[\w.]*assert", statement.text):
                found.append(statement)
        unguarded = {statement for statement in found if not self._is_guarded(statement)}
        return sorted(unguarded, key=lambda statement: statement.start)

    def tolerates_extra_candidates(self) -> bool:
        """Whether the loop survives a candidate that only the leader has."""
        if self.demands or not self._comparisons:
            return False
        steps = [step for step in self.steps(self.follower) if not _repeats_in(step, self.loop)]
        # A step that is taken before the docs are compared drops the follower's candidate.
        blind = [
            step
            for step in steps
            if self.loop["body"].start < step.start < self._comparisons[0].start
            and not any(
                c in self.loop for c in step.ancestors("if_statement", "ternary_expression")
            )
            and not self._is_guarded(step)
        ]
        return bool(steps) and not blind and any(map(self._is_guard, self.loop.all("if_statement")))

    def extra_candidate_branch(self) -> Node | None:
        """The `if (doc1 > doc2) { ...; continue; }` that options B and C write."""
        branches = (s for s in self.loop["body"].statements if self._skips(s))
        return next((s for s in branches if self._compares(s) and s.calls("matches")), None)

    def _compares(self, branch: Node) -> bool:
        return any(comparison in branch["condition"] for comparison in self._comparisons)

    def _is_guard(self, branch: Node) -> bool:
        condition = branch["condition"]
        tests_a_match = condition.calls("matches") and not _repeats_in(branch, self.loop)
        return bool(tests_a_match) or self._compares(branch)

    def _skips(self, statement: Node) -> bool:
        return (
            statement.kind == "if_statement"
            and self._is_guard(statement)
            and any(s.kind == "continue_statement" for s in statement["consequence"].statements)
        )

    def _is_guarded(self, node: Node) -> bool:
        """Whether a test of a match, or of the two docs, decides if this code runs."""
        around = [branch for branch in node.ancestors("if_statement") if branch in self.loop]
        earlier = [s for s in self.loop["body"].statements if s.end <= node.start]
        return any(map(self._is_guard, around)) or any(map(self._skips, earlier))


def find_walks(method: Node) -> Iterator[Walk]:
    """The innermost loops that step two different iterators."""
    found: list[Node] = []
    for loop in reversed(method.all(*LOOPS)):
        # The follower is the one that has a catch-up loop of its own.
        steps = sorted(_steps(loop), key=lambda step: _repeats_in(step, loop))
        followers = [s for s in steps if s["object"].text != steps[0]["object"].text]
        if followers and not any(inner in loop for inner in found):
            found.append(loop)
            first, last = steps[0]["object"], followers[-1]["object"]
            catches_up = any(_repeats_in(s, loop) for s in steps if s["object"].text == first.text)
            yield Walk(loop, last, first) if catches_up else Walk(loop, first, last)


def _steps(node: Node) -> list[Node]:
    steps = node.calls("nextDoc", "advance")
    return [step for step in steps if (on := step.field("object")) and on.kind == "identifier"]


def _repeats_in(node: Node, loop: Node) -> bool:
    """Whether the node is in a loop inside this loop, and not in that one's initializer."""
    for inner in node.ancestors(*LOOPS):
        if inner in loop and inner != loop:
            condition = inner.field("condition")
            if inner.kind != "for_statement" or not condition or node.start >= condition.start:
                return True
    return False


def _fails(statement: Node) -> bool:
    is_call = statement.kind == "expression_statement"
    return statement.kind == "throw_statement" or (is_call and bool(statement.calls("fail")))
