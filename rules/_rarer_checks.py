"""For `rarer-term`: find where a rarer term is built, and follow what becomes of it."""

import re
from functools import cached_property

from patcher.java import JavaFile, Node, per_file
from patcher.java.masking import Span

ENTRY_POINTS = ("testRandomScoring", "doTestScoring")
_MAKES_SCORER = ("scorer", "computeWeight")
_PROMISE = re.compile(r"<li>(?:(?!<li>|</ul>).)*?terms[\s*]+get[\s*]+rarer", re.DOTALL)
_END_OF_BULLET = re.compile(r"(?<![\s*])[\s*]*(?:<li>|</ul>|\*/)")


class Check:
    """The statements from the one that builds a rarer term to the end of their block."""

    def __init__(self, method: Node, rarer: Node) -> None:
        self.method, self.rarer = method, rarer
        self.variable = rarer.assigned_to if rarer.parent.kind != "argument_list" else None
        first = rarer.statement
        self._statements = [s for s in first.parent.statements if s.start >= first.start]
        self._locals = self._all("variable_declarator")

    def _all(self, *kinds: str) -> list[Node]:
        return [node for statement in self._statements for node in statement.all(*kinds)]

    def _takes_rarer(self, call: Node) -> bool:
        spellings = (self.rarer.text, self.variable and self.variable.text)
        return any(argument.bare.text in spellings for argument in call.arguments)

    @cached_property
    def scoring(self) -> Node | None:
        """The call that makes the scorer, or a helper that is handed the rarer term."""
        calls = [call for call in self._all("method_invocation") if call.assigned_to]
        direct = (call for call in calls if call.name in _MAKES_SCORER)
        return next(direct, next(filter(self._takes_rarer, calls), None))

    @cached_property
    def _derived(self) -> list[str]:
        """The variables that come of the scoring call: scorer, score and explanation."""
        derived: list[str] = []
        for local in self._locals:
            values = local["name"].values
            if any((self.scoring and self.scoring in v) or v.reads(*derived) for v in values):
                derived.append(local.name)
        return derived

    @property
    def is_live(self) -> bool:
        """Whether the rarer term is scored, and it is that score which gets compared."""
        if not (self.scoring and self._takes_rarer(self.scoring)):
            return False
        return all(test.reads(*self._derived) for test in self.tests)

    @cached_property
    def tests(self) -> list[Node]:
        """The expressions that set the new score against the original one, and can fail."""
        earlier = (d for d in self.method.all("variable_declarator") if d.end <= self.rarer.start)
        old_scores = [declarator.name for declarator in earlier if declarator.calls("score")]
        new_scores = [declarator.name for declarator in self._locals if declarator.calls("score")]
        local_names = [declarator.name for declarator in self._locals]
        given_numbers = self.method.parameters("float", "double")

        def has_both(node: Node) -> bool:
            if not old_scores:  # the check is a method of its own, and is given the score
                return node.reads(*given_numbers) and node.reads(*new_scores)
            is_new = node.reads(*local_names) or bool(node.calls("score"))
            return is_new and node.reads(*old_scores)

        tests: list[Node] = []
        for node in self._all("binary_expression", "method_invocation"):
            is_in_last_test = bool(tests) and node in tests[-1].statement
            if not is_in_last_test and has_both(node) and _can_fail(node.statement):
                tests.append(node)
        return tests

    @property
    def comparison(self) -> Node | None:
        """The statement that fails when the rarer term scores lower."""
        return self.tests[0].statement if self.tests else None

    @property
    def similarity(self) -> str | None:
        return next(iter(self.method.parameters("Similarity")), None)

    @cached_property
    def exemptions(self) -> list[Node]:
        """The conditions on the comparison that depend on which similarity is under test."""
        comparison = self.comparison
        if not comparison:
            return []
        exits = [s for s in self._statements if s.end <= comparison.start and _exits_early(s)]
        branches = [*comparison.ancestors("if_statement"), *exits, *comparison.all("if_statement")]
        conditions = [branch["condition"] for branch in branches]
        conditions += [a for call in comparison.calls("assertTrue") for a in call.arguments[-1:]]
        parts = [part for condition in conditions for part in condition.operands("&&")]
        flags = [use for part in parts for use in part.all("identifier") if _is_flag(use)]
        parts += [value for flag in flags for value in flag.values]
        hooks = [member.name for member in self.method.file.members if _is_boolean(member.head)]
        return [
            part
            for part in parts
            if (part.reads(self.similarity or "similarity") and not part.calls("score"))
            or any(not call.field("object") for call in part.calls(*hooks))
        ]

    @cached_property
    def guard(self) -> Node | None:
        """The method of this file that the exemptions call."""
        calls = [call for part in self.exemptions for call in part.all("method_invocation")]
        return next(filter(None, (self.method.file.method(call.name) for call in calls)), None)

    @property
    def is_guard_inverted(self) -> bool:
        """Whether the guard keeps an ordinary model from the comparison."""
        guard, comparison = self.guard, self.comparison
        if not guard or not comparison or not (condition := comparison.field("condition")):
            return False
        last = guard.all("return_statement")[-1:]  # the answer for an ordinary model
        call = f"{guard.name}($$$)"
        wrong = {"true": (f"!{call}", f"{call} == false"), "false": (call,)}
        spellings = [s for r in last for value in r.children for s in wrong.get(value.text, ())]
        return any(part.match(s) for part in condition.operands("&&") for s in spellings)

    def owns(self, statement: Node) -> bool:
        """Whether a statement only prepares the rarer term, or works with what comes of it."""
        inputs = [use.text for use in self.rarer.all("identifier")]
        assigned = statement.all("variable_declarator", "assignment_expression")
        if statement.end <= self.rarer.start:
            return bool(assigned) and all(a.children[0].text in inputs for a in assigned)
        derived = [*self._derived, *([self.variable.text] if self.variable else [])]
        stays_inside = all(a.children[0].text in derived for a in assigned)
        return statement.mentions(*derived) and stays_inside


@per_file
def survey(file: JavaFile) -> tuple[list[Check], list[Node]]:
    """The rarer-term checks that compare scores, and signs of one that cannot be followed."""
    if not file.mentions(*ENTRY_POINTS, "SimScorer"):
        return [], []
    methods = file.methods(containing=r"TermStat|docFreq|[Ss]corer\b", reached_from=ENTRY_POINTS)
    checks = [Check(method, rarer) for method in methods for rarer in _rarer_terms(method)]
    if compared := [check for check in checks if check.comparison]:
        return compared, []
    if checks:  # with neither a comparison nor a promise, the check was dropped on purpose
        return [], [check.rarer for check in checks] if promise(file) else []
    scoring = [method for method in methods if method.calls(*_MAKES_SCORER)]
    lowered = [use for method in scoring for use in method.find("$TERM.docFreq() - $AMOUNT")]
    second_scorers = [call for method in scoring for call in method.calls(*_MAKES_SCORER)][1:]
    return [], lowered or (second_scorers if promise(file) else [])


def promise(file: JavaFile) -> Span | None:
    """The javadoc bullet that promises the check."""
    for start, end in file.comments:
        if found := _PROMISE.search(file.text, start, end):
            rest = _END_OF_BULLET.search(file.text, found.end(), end)
            return found.start(), rest.start() if rest else found.end()
    return None


def given_terms(method: Node) -> list[str]:
    return method.parameters("TermStats", "TermStatistics")


def _rarer_terms(method: Node) -> list[Node]:
    """The term statistics that a method builds although it is given some."""
    values = method.all("object_creation_expression", "method_invocation")
    return [
        value
        for value in (values if given_terms(method) else ())
        if "TermStat" in _declared_type(value) and value.statement.kind != "return_statement"
    ]


def _declared_type(value: Node) -> str:
    if value.kind == "object_creation_expression":
        return value["type"].text
    return value.parent.parent["type"].text if value.parent.kind == "variable_declarator" else ""


def _can_fail(statement: Node) -> bool:
    """False for a statement that does nothing but print."""
    actions = (s.children[0] for s in statement.all("expression_statement"))
    prints_only = all(re.match("print|log|debug", action.name) for action in actions)
    is_action = statement.kind in ("if_statement", "expression_statement")
    return not (is_action and prints_only) or bool(statement.all("throw_statement"))


def _exits_early(statement: Node) -> bool:
    return statement.kind == "if_statement" and bool(statement.all("return_statement"))


def _is_flag(identifier: Node) -> bool:
    declarator = identifier.declarator
    return bool(declarator and _is_boolean(declarator.parent))


def _is_boolean(declaration: Node) -> bool:
    declared = declaration.field("type")
    return bool(declared and declared.text == "boolean")
