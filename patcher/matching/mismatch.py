"""Say where a pattern and the code differ: "expected ... but found ..."."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from patcher.java import Member, Place, Unrecognised
from patcher.java.tokens import STATEMENT_ENDS, Code, Words, is_name
from patcher.matching.matcher import MatchedOp, Matcher, SearchState
from patcher.matching.pattern import (
    Names,
    Op,
    Word,
    WordKind,
    ends_statement,
    is_nested_form,
    spaces_before,
    words_of,
)

LONGEST_QUOTE = 160
_FEWEST_TOKENS = 4  # many statements start alike
_LEAST_LIKENESS = 0.5
_SHOWN_AS_DOTS = (WordKind.WILDCARD, WordKind.GAP)


class Mismatch(NamedTuple):
    """A point at which the matcher failed, and how much had matched by then."""

    statements: int
    """How many of the pattern's statements fitted."""
    tokens: int
    """How many tokens of the next statement fitted; 0 if they are few enough to be chance."""
    likeness: float
    """The share of the expected line's words that the statement has; 0 if under half."""
    at: int
    """The statement's first token."""
    op: Op
    names: Names

    @property
    def statements_begun(self) -> int:
        """The statements that fitted, and the next one if it fitted in part."""
        return self.statements + bool(self.tokens or self.likeness)

    @property
    def progress(self) -> tuple[float, ...]:
        """A sort key that is larger for a match that got further."""
        return self.statements, self.tokens, self.likeness

    @property
    def nearness(self) -> tuple[float, ...]:
        """A sort key for choosing the mismatch to report: `progress`, with its ties broken.

        Prefer a mismatch later in the code, then one in the form's stock version, then one at a
        word that is not optional.
        """
        is_stock = not self.op.scope.is_changed
        is_required = not self.op.is_optional
        return *self.progress, self.at, is_stock, is_required


def nearest_mismatch(matcher: Matcher, fewest_statements: int = 0) -> Mismatch | None:
    """Find where a failed match got furthest, which is the best place to show in the error.

    Attempts that matched fewer than `fewest_statements` whole statements of the pattern are
    ignored. The result is None if that leaves no attempt. For the pattern `a(); b(); c();` and the
    code `a(); b(); return;`, the mismatch is at `return;`, after two statements.
    """
    counted: dict[int, int] = {}
    ends = [(_statements_in(state.path, counted), state) for state in matcher.dead_ends]
    most = max([fewest_statements, *(statements for statements, _ in ends)])
    furthest = (_mismatch(matcher.code, state, most) for count, state in ends if count == most)
    return max(furthest, key=lambda mismatch: mismatch.nearness, default=None)


def _statements_in(path: MatchedOp | None, counted: dict[int, int]) -> int:
    """The number of statements that a path matched. `counted` caches shared beginnings."""
    uncounted = []
    while path and id(path) not in counted:
        uncounted.append(path)
        path = path.previous
    count = counted[id(path)] if path else 0
    for matched in reversed(uncounted):
        if _ends_a_statement(matched):
            count += 1
        counted[id(matched)] = count
    return count


def _ends_a_statement(matched: MatchedOp) -> bool:
    return matched.has_own_code and matched.op.text in STATEMENT_ENDS


def _mismatch(code: Code, state: SearchState, statements: int) -> Mismatch:
    tokens = 0
    path = state.path
    while path and not _ends_a_statement(path):
        is_new_hole = path.previous and path.names is not path.previous.names
        if path.has_own_code and not is_new_hole:  # a new hole would take anything
            tokens += 1
        path = path.previous
    clause = code.clause_around(state.at)
    likeness = _share_of_expected_words(state, code.words[clause.start : clause.stop])
    return Mismatch(
        statements,
        tokens if tokens >= _FEWEST_TOKENS else 0,
        likeness if likeness >= _LEAST_LIKENESS else 0,
        clause.start,
        state.op,
        state.names,
    )


def _share_of_expected_words(state: SearchState, found: Sequence[str]) -> float:
    words = _statement_in_line(state.op)
    known = (word for word in words if word.kind is WordKind.JAVA or word.text in state.names)
    expected = {state.names.get(word.text, word.text) for word in known} - {"(", ")", ".", "{", ";"}
    return len(expected.intersection(found)) / len(expected) if any(map(is_name, expected)) else 0


def _statement_in_line(op: Op) -> list[Word]:
    """The words of the pattern's statement that contains an op, as far as they are on its line."""
    lines = op.scope.lines
    return _statement_at(lines[op.word.line] if lines else "", op.word.position)


@cache  # a mismatch is looked for at thousands of dead ends, which share a few lines
def _statement_at(line: str, position: int) -> list[Word]:
    words = words_of(line)
    if any(word.kind is WordKind.FORK for word in words):
        return words
    clause = Words(word.java for word in words).clause_around(position)
    return words[clause.start : clause.stop]


def unrecognised(member: Member, code: Code, mismatch: Mismatch) -> Unrecognised:
    """The error that says, at a mismatch, what the form expected and what the code has."""
    member.require_valid_syntax()  # a syntax error is an error of the run, and no state
    found = _found_statement(code, mismatch)
    difference = expected_but_found(_expected_statement(mismatch), found.text)
    return Unrecognised(found, f"in {member.name}, {difference}")


def expected_but_found(expected: str, found: str) -> str:
    return f"expected `{shortened(expected)}` but found `{shortened(found)}`"


def shortened(code: str) -> str:
    return " ".join(code.split())[:LONGEST_QUOTE]


def _found_statement(code: Code, mismatch: Mismatch) -> Place:
    at = min(mismatch.at, len(code.words) - 2)
    written = Code(code.place)
    tokens = code.as_written(at, at + 1)
    # A brace that only the respelled code has stands for the statement that it closes.
    clause = written.clause_around(tokens.start if tokens else tokens.start - 1)
    return written.between(clause.start, clause.stop)


def _expected_statement(mismatch: Mismatch) -> str:
    lines = mismatch.op.scope.lines
    first = last = mismatch.op.word.line
    while first > 0 and not ends_statement(lines[first - 1]):
        first -= 1
    while last + 1 < len(lines) and not ends_statement(lines[last]):
        last += 1
    if first < last:
        line = " ".join(lines[first : last + 1])
        return as_java(line, words_of(line), mismatch.names)
    return as_java(lines[first], _statement_in_line(mismatch.op), mismatch.names)


def as_java(line: str, words: Sequence[Word], names: Names) -> str:
    """A pattern's words as Java for a message, with the first of any alternatives.

    `$in.read($$_, (| a | b |));` gives `input.read(..., a);` if `$in` matched `input`.
    """
    spaces = spaces_before(line)
    text = ""
    is_showing = [True]  # for each open group: whether this is its first alternative
    for word in words:
        if word.kind is WordKind.FORK:
            if word.text.startswith("("):
                is_showing.append(True)
            elif word.text == "|":
                is_showing[-1] = not text  # a line may begin with a later alternative
            elif len(is_showing) > 1:
                is_showing.pop()
        elif all(is_showing):
            is_open = word.kind in _SHOWN_AS_DOTS or word.text == "$_" or is_nested_form(word)
            shown = "..." if is_open else names.get(word.text, word.text.removeprefix("$"))
            text += spaces[word.position] + shown
    return re.sub(r"(?<=\w\.) |(?<=\() ", "", text)
