"""For `lockstep`: a loop that walks two scorers side by side, and whether it needs lockstep.

A loop counts as free of the bug only where its code shows why.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from patcher.java import Node
from patcher.java.node import LOOPS, METHODS

_LOGGING = re.compile(r"print|format|log|debug|trace|info", re.IGNORECASE)


class Walk:
    """A loop in which `leader` (TOP_SCORES) steps ahead and `follower` (COMPLETE) catches up."""

    def __init__(self, loop: Node, leader: Node, follower: Node) -> None:
        self.loop, self.leader, self.follower = loop, leader, follower
        self.method = loop.ancestors(*METHODS)[-1]
        self._steps = _steps(loop)
        self._leader_names, self._follower_names = self._names(leader), self._names(follower)
        self._comparisons = [c for c in loop.all("binary_expression") if self._pairs(c.children)]

    def steps(self, iterator: Node) -> list[Node]:
        return [step for step in self._steps if step["object"].text == iterator.text]

    def _names(self, iterator: Node) -> list[str]:
        """The names that stand for an iterator's current doc."""
        docs = (step.assigned_to for step in self.steps(iterator))
        return [iterator.text, *(doc.text for doc in docs if doc)]

    def _is_about(self, part: Node, iterator: Node, names: list[str]) -> bool:
        """Whether code reads an iterator's doc: by a name for it, or through its scorer."""
        if part.mentions(*names):
            return True
        scorer = part.field("object") if part.name == "docID" else None
        return bool(scorer and any(value.mentions(scorer.text) for value in iterator.values))

    def _pairs(self, parts: list[Node]) -> bool:
        """Whether one part is about the leader's doc, and another about the follower's."""
        about = {(self._is_leaders(part), self._is_followers(part)) for part in parts}
        return {(True, False), (False, True)} <= about

    def _is_leaders(self, part: Node) -> bool:
        return self._is_about(part, self.leader, self._leader_names)

    def _is_followers(self, part: Node) -> bool:
        return self._is_about(part, self.follower, self._follower_names)

    @cached_property
    def demands(self) -> list[Node]:
        """The statements that fail whenever the two are on different docs."""
        return [statement for statement in self._assertions if not self._is_guarded(statement)]

    @cached_property
    def _assertions(self) -> list[Node]:
        """The statements that fail if they run while the two are on different docs."""
        calls = (statement.children[0] for statement in self.loop.all("expression_statement"))
        found = [
            call.parent
            for call in calls
            if call.kind == "method_invocation"
            and self._pairs(call.arguments)
            and not _LOGGING.search(call.name)
            and not _is_tolerant_helper(call)
        ]
        for comparison in self._comparisons:
            statement, operator = comparison.statement, comparison["operator"].text
            if statement.kind == "if_statement":
                on_extra = self._relations(statement) & {">", ">=", "!="}
                failing = statement.field("consequence" if on_extra else "alternative")
                if operator != "+" and failing and any(map(_fails, failing.statements)):
                    found.append(statement)
            elif operator in ("==", "!=") and re.match(r"[\w.]*assert", statement.text):
                found.append(statement)
        return sorted(set(found), key=lambda statement: statement.start)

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
        branches = self.loop.all("if_statement")
        parts_ways = any(self._skips(b) or self._side_for_same_doc(b) for b in branches)
        # Any assertion that is left is a guarded one, which parts the ways too.
        return bool(steps) and not blind and (parts_ways or bool(self._assertions))

    def extra_candidate_branch(self) -> Node | None:
        """The `if (doc1 > doc2) { ...; continue; }` that options B and C write."""
        branches = (s for s in self.loop["body"].statements if self._skips(s))
        return next((s for s in branches if self._is_for_extra(s) and s.calls("matches")), None)

    def _relations(self, branch: Node) -> set[str]:
        """The operators by which a condition compares the follower's doc with the leader's."""
        mirrored = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
        return {
            mirrored.get(op, op) if self._is_leaders(c["left"]) else op
            for c in self._comparisons
            if c in branch["condition"] and (op := c["operator"].text)
        }

    def _is_for_extra(self, branch: Node) -> bool:
        return bool(self._relations(branch) & {">", "!="})

    def _tests_a_match(self, branch: Node) -> bool:
        return bool(branch["condition"].calls("matches")) and not _repeats_in(branch, self.loop)

    def _side_for_same_doc(self, branch: Node) -> Node | None:
        """The side of an `if` that a candidate of the leader's alone never takes."""
        if self._is_for_extra(branch):
            return branch.field("alternative")
        return branch["consequence"] if "==" in self._relations(branch) else None

    def _skips(self, statement: Node) -> bool:
        """`if (<extra candidate, or no match>) { ...; continue; }`"""
        return (
            statement.kind == "if_statement"
            and (self._is_for_extra(statement) or self._tests_a_match(statement))
            and any(s.kind == "continue_statement" for s in statement["consequence"].statements)
        )

    def _is_guarded(self, node: Node) -> bool:
        """Whether a candidate that only the leader has cannot get to this code."""
        for branch in node.ancestors("if_statement"):
            if branch in self.loop:
                on_match = self._tests_a_match(branch) and not self._skips(branch)
                side = branch["consequence"] if on_match else self._side_for_same_doc(branch)
                if side and node in side:
                    return True
        return any(self._skips(s) for s in self.loop["body"].statements if s.end <= node.start)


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


def _is_tolerant_helper(call: Node) -> bool:
    """A method of this file that checks nothing, or whose check is about matching."""
    helper = None if call.field("object") else call.file.method(call.name)
    if not helper or not (body := helper.field("body")):
        return False
    return bool(body.calls("matches")) or not re.search("assert|fail|throw|check", body.text)


def _fails(statement: Node) -> bool:
    is_call = statement.kind == "expression_statement"
    return statement.kind == "throw_statement" or (is_call and bool(statement.calls("fail")))
