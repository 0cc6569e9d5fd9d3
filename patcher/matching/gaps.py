"""Decide which statements a match may skip, and what code a hole may take.

The checks look only at tokens. A *message* is an argument that just builds a string, such as
`"read " + n`. A variable in a message does not count as used.
"""

from collections.abc import Collection, Iterator
from operator import and_

from patcher.java import Unrecognised
from patcher.java.tokens import ASSIGNMENTS, Code, is_name
from patcher.matching.pattern import FormScope, Names, Op, WordKind

_NO_MESSAGE = frozenset(["?", "==", "!=", "&&", "||", "->", "<", ">", "<=", ">="])
_THROWS = frozenset(["throw", "fail"])
_JUMPS = frozenset(["return", "break", "continue", "yield", "assumeTrue", "assumeFalse"])
_PRINT = ("System.out.print", "System.err.print")
_STANDARD_STREAMS = ("System.out", "System.err")
_MAKE_TEXT = ("toString", "format", "formatted", "valueOf", "getMessage")
_WORK_PER_TOKEN = 40


class Gaps:
    """The checks on one member's tokens. Each takes a range of token indexes."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._words = code.words
        self._work_left = _WORK_PER_TOKEN * (len(code.words) + 1000)

    def spend(self, work: int) -> None:
        """Count work against a budget, and raise Unrecognised once the budget is used up.

        Without a limit, backtracking could take quadratic time in a member with many similar
        statements.
        """
        self._work_left -= work
        if self._work_left < 0:
            raise Unrecognised(self._code.place, "too many statements here look alike to tell")

    def past_statement(self, op: Op, at: int, names: Names) -> int | None:
        """The index after the statement at `at`. None if it may not be skipped before `op`."""
        stop = self._code.past_statement(at)
        if stop is None:
            return None
        takes_any = op.kind is WordKind.GAP and op.text.startswith("... any")
        if takes_any and op.next and op.next.text == "}":
            while following := self._code.past(stop):  # the rest of the block, in one go
                stop = following
        statement = range(at, stop)
        self.spend(len(statement))
        if self.resembles(statement, op.scope.other_lines.get(op.word.line, ()), names):
            return None
        if op.kind is WordKind.GAP:
            excluded = op.text.removesuffix(")").partition("not(")[2].split()
            if self.uses(statement, excluded, names):
                return None
            if takes_any:
                return stop
            is_harmless = not self._is_a_throw(at)
        else:
            may_throw = not _THROWS.isdisjoint(self._words[at:stop])
            is_harmless = not may_throw and not self.uses(statement, names, names)
        if is_harmless and self.only_reads(statement, op.scope, names):
            return None if self._jumps(statement) else stop
        return None

    def _is_a_throw(self, at: int) -> bool:
        return self._words[at + 2 if self._words[at] == "Assert" else at] in _THROWS

    def resembles(self, statement: range, lines: Collection[frozenset[str]], names: Names) -> bool:
        """Whether a statement looks like one of `lines`, each of which is given as a set of words.

        The statement must have all the words of a line, outside its messages. For the words `size`
        and `max`, `check(size, max);` does, but `log("at " + size + max);` does not. An empty set
        stands for any statement that makes a call and is not a print. See
        `FormVersion.other_lines`.
        """
        if not lines:
            return False
        present = set(self._words[statement.start : statement.stop])
        sought = []
        for line in lines:
            wanted = {names.get(word, word) for word in line if word in names or word[0] != "$"}
            if not line:
                sought.append({"("})
            elif wanted <= present and any(map(is_name, wanted)):
                sought.append(wanted)
        if not sought:
            return False
        clauses: dict[int, set[str]] = {}
        for at in set(statement).difference(*self._messages(statement)):
            clauses.setdefault(self._code.clause_around(at).start, set()).add(self._words[at])
        return any(wanted <= clause for wanted in sought for clause in clauses.values())

    def uses(self, tokens: range, wanted: Collection[str], names: Names) -> bool:
        return bool(wanted and self.uses_of(tokens, wanted, names))

    def uses_of(self, tokens: range, wanted: Collection[str], names: Names) -> set[int]:
        """The indexes at which the tokens use one of these words or holes, outside messages.

        `.name` stands for a field or a variable of that name, and not for a method.
        """
        words = self._words
        present = set(words[tokens.start : tokens.stop])
        variables = {names[hole] for hole in wanted if hole in names} & present
        fields = {word[1:] for word in wanted if word[0] == "."} & present
        if not variables and not fields and present.isdisjoint(wanted):
            return set()
        found = set(self._variables(tokens, variables))
        for at in tokens:
            is_named = words[at] in wanted or (words[at] in fields and words[at + 1] != "(")
            if is_named and "".join(words[at - 2 : at + 1]) not in _STANDARD_STREAMS:
                found.add(at)
        clauses = set(map(self._code.clause_around, found))
        parts = (range(max(c.start, tokens.start), min(c.stop, tokens.stop)) for c in clauses)
        return found.difference(*(message for part in parts for message in self._messages(part)))

    def only_reads(self, tokens: range, scope: FormScope, names: Names) -> bool:
        """Whether the tokens avoid the form's `never` words, and assign none of its variables."""
        self.spend(len(tokens))
        if scope.never and self.uses(tokens, scope.never, names):
            return False
        return self.first_assignment(tokens, scope, names) is None

    def first_assignment(self, tokens: range, scope: FormScope, names: Names) -> int | None:
        """The index at which the tokens first assign a variable of the form, or None."""
        present = set(self._words[max(tokens.start - 1, 0) : tokens.stop + 1])
        if present.isdisjoint(ASSIGNMENTS) and present.isdisjoint(("<=", ">=")):
            return None
        own = present & scope.named | present.intersection(" ".join(names.values()).split())
        return next(filter(self._is_assigned, self._variables(tokens, own)), None)

    def _is_assigned(self, at: int) -> bool:
        return self._code.assigns(at + 1) or self._words[at - 1] in ("++", "--")

    def _variables(self, tokens: range, wanted: set[str]) -> Iterator[int]:
        """Yield the indexes at which one of the wanted names stands as a variable."""
        if not wanted:
            return
        words = self._words
        for at in tokens:
            if words[at] in wanted and words[at - 1] != "." and words[at + 1] != "(":
                yield at

    def _jumps(self, tokens: range) -> bool:
        """Whether the tokens can jump out, as `return;` does. `while (a) { break; }` cannot."""
        words = self._words
        if _JUMPS.isdisjoint(words[tokens.start : tokens.stop]):
            return False
        loop_end = 0
        for at in tokens:
            if words[at] in ("for", "while", "do") and at >= loop_end:
                loop_end = self._code.past_statement(at) or 0
            elif words[at] in _JUMPS:
                stays = words[at] in ("break", "continue") and words[at + 1] == ";"
                if at >= loop_end or not stays:
                    return True
        return False

    def past_message(self, start: int) -> int | None:
        """The index after an argument that only builds a string. None for any other argument."""
        stop = start
        while self._words[stop] not in (",", ";") and (following := self._code.past(stop)):
            stop = following
        is_operand = [word[0] in "\"'" or word[0].isalnum() for word in self._words[start:stop]]
        lacks_an_operator = any(map(and_, is_operand, is_operand[1:]))
        return stop if not lacks_an_operator and self._is_message(range(start, stop)) else None

    def _messages(self, tokens: range) -> Iterator[range]:
        """Yield the token ranges of message arguments, and of all that goes to `System.out`."""
        words = self._words
        for at in tokens:
            if words[at] == "(" and "".join(words[at - 5 : at]).startswith(_PRINT):
                printed = range(at, self._code.partners[at])
                if self._is_pure(printed):
                    yield printed
            elif words[at] == "," or (words[at] == "(" and is_name(words[at - 1])):
                yield range(at + 1, self.past_message(at + 1) or at)

    def _is_message(self, tokens: range) -> bool:
        """Whether an expression surely just builds a string: `"a" + b`, or `String.format(...)`."""
        outer = [self._words[at] for at in self._code.outermost(tokens.start, tokens.stop)]
        has_string = outer[:2] == ["String", "."] or any(word[0] == '"' for word in outer)
        return has_string and _NO_MESSAGE.isdisjoint(outer) and self._is_pure(tokens)

    def _is_pure(self, tokens: range) -> bool:
        """Whether the tokens assign nothing, and call only methods such as `toString`."""
        words = self._words
        self.spend(len(tokens))
        for at in tokens:
            is_call = words[at + 1] == "(" and is_name(words[at])
            if self._code.assigns(at) or (is_call and words[at] not in _MAKE_TEXT):
                return False
        return True
