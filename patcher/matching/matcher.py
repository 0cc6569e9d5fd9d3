"""The matcher: run a pattern's ops on a member's tokens, and backtrack as a regex engine does."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from patcher.java.names import simple_name
from patcher.java.tokens import STATEMENT_ENDS, Code, is_name
from patcher.matching.expressions import Expressions, header_annotations
from patcher.matching.gaps import Gaps
from patcher.matching.pattern import FormEntry, Names, Op, WordKind

# Looking these up on the enum would take a third of the matcher's time.
_END = WordKind.END
_GAP = WordKind.GAP
_SKIP = WordKind.SKIP
_LEAVE = WordKind.LEAVE
_NAME = WordKind.NAME
_WILDCARD = WordKind.WILDCARD
_OPENERS = ("(", "[", ",", "=", ":", "return")
_CLOSERS = (")", "]", ",", ";", "(")


class MatchedOp(NamedTuple):
    """An op and the tokens that it matched or passed over. `previous` links them into a path."""

    op: Op
    first: int
    stop: int
    names: Names
    previous: MatchedOp | None
    is_skipped: bool = False

    @property
    def has_own_code(self) -> bool:
        return self.first < self.stop and not self.is_skipped


class SearchState(NamedTuple):
    """A point in the search: `op` is to be matched at the token `at`."""

    op: Op
    at: int
    names: Names
    path: MatchedOp | None
    must_skip: bool = False
    """Whether to skip the statement at `at` first, and try `op` after it."""


class Matcher:
    def __init__(self, code: Code, *, to_the_end: bool = False) -> None:
        self.code = code
        self._to_the_end = to_the_end
        self.gaps = Gaps(code)
        self.dead_ends: list[SearchState] = []
        """Each point at which the pattern and the code differed."""
        self._words = code.words
        self._untried: list[SearchState] = []
        self._tried: set[tuple[Op, int, frozenset[tuple[str, str]]]] = set()

    def match(
        self, first: Op, start: int = 0, names: Names | None = None
    ) -> list[MatchedOp] | None:
        """The ops of the first match that begins at the token `start`. None if there is none."""
        self._untried = [SearchState(first, start, names or {}, None)]
        self._tried.clear()
        while self._untried:
            state: SearchState | None = self._untried.pop()
            self.gaps.spend(1)
            if state and state.must_skip:
                state = None if state.at == start else self._past_statement(state)
            if state and (last := self._follow(state)):
                return _path_to(last)
        return None

    def possible_starts(self, op: Op, starts: Iterable[int]) -> list[int]:
        """The indexes among `starts` whose token could begin a match from `op`."""
        tokens = op.first_tokens
        return [start for start in starts if tokens is None or self._words[start] in tokens]

    def _follow(self, state: SearchState) -> MatchedOp | None:
        """Run the ops to the pattern's end, and return the last one matched. None at a dead end.

        At each choice, take the first alternative, and push the others onto `_untried`.
        """
        op, at, names, path, _ = state
        words = self._words
        while op.kind is not _END:
            # Most ops are a known token inside a statement, which leaves nothing to choose.
            known = op.text if op.is_token else None
            if op.kind is _NAME:
                known = names.get(op.text)
            if known == words[at] and known != "@" and words[at - 1] not in STATEMENT_ENDS:
                path = MatchedOp(op, at, at + 1, names, path)
                assert op.next
                op, at = op.next, at + 1
                continue
            if op.branches:
                op, *others = op.branches
                self._untried += [SearchState(other, at, names, path) for other in reversed(others)]
                continue
            if isinstance(op, FormEntry):
                path = MatchedOp(op, at, at, names, path)
                op = op.enter()
                continue
            if op.kind is _SKIP:
                self._skip_ahead(SearchState(op, at, names, path))
                return None

            if op.kind is _LEAVE:
                path = MatchedOp(op, at, at, names, path)
                names = {hole: name for hole, name in names.items() if hole in op.scope.named}
                if self._was_tried(op, at, names):
                    return None
            elif matched := self._match_one(op, at, names, path):
                path = matched
                at = matched.stop
                names = matched.names
            else:
                self.dead_ends.append(SearchState(op, at, names, path))
                return None
            assert op.next
            op = op.next
        is_cut_short = self._to_the_end and self._words[at] != ""
        return None if is_cut_short else path

    def _match_one(self, op: Op, at: int, names: Names, path: MatchedOp | None) -> MatchedOp | None:
        """Match one token, hole or gap, or return None. A gap is lazy: it first matches nothing."""
        start = at
        if not op.scope.is_exact:
            if self._words[at - 1] in STATEMENT_ENDS and self._words[at] != "}":
                self._untried.append(SearchState(op, at, names, path, must_skip=True))
            if self._words[at] == "@" and (stop := self._past_annotation(op, at)):
                skipped = MatchedOp(op, at, stop, names, path, is_skipped=True)
                self._untried.append(SearchState(op, stop, names, skipped))
            if self._words[at] == "final" and _ignores_final(op):
                start += 1
        if op.is_token:
            is_same = self._words[start] == op.text
            return MatchedOp(op, at, start + 1, names, path) if is_same else None
        if op.kind is _GAP:
            return MatchedOp(op, at, at, names, path)

        fits = [MatchedOp(op, at, *filling, path) for filling in self._fill(op, start, names)]
        assert op.next
        self._untried += [SearchState(op.next, f.stop, f.names, f) for f in reversed(fits[1:])]
        return fits[0] if fits else None

    def _past_annotation(self, op: Op, at: int) -> int | None:
        """The index after the annotation at `at`. None if the pattern may not ignore it."""
        if not (tokens := header_annotations(self.code).get(at)):
            return None
        name = "".join(self._words[at + 1 : tokens.stop]).partition("(")[0]
        return tokens.stop if op.scope.ignores_annotation(simple_name(name)) else None

    def _past_statement(self, state: SearchState) -> SearchState | None:
        """The state after passing over one statement. None if that is not allowed."""
        op, at, names, path, _ = state
        if op.kind is not _GAP and _is_after_gap(path, at):
            return None
        if self._was_tried(op, at, names):
            return None
        if stop := self.gaps.past_statement(op, at, names):
            skipped = MatchedOp(op, at, stop, names, path, is_skipped=True)
            return SearchState(op, stop, names, skipped)
        return None

    def _skip_ahead(self, state: SearchState) -> None:
        """For `@@`, queue an attempt to match the rest of the pattern at each later statement.

        The last attempt is at the first statement that assigns one of the form's variables, since
        the variable may hold another value after that.
        """
        op, at, names, path, _ = state
        if self._was_tried(op, at, names):
            return
        end = len(self._words) - 1
        assignment = self.gaps.first_assignment(range(at, end), op.scope, names)
        assert op.next
        later = [start for start in self.code.clause_starts if at <= start <= (assignment or end)]
        # The last is tried in any case, so that a mismatch can name what stopped the skip.
        starts = [*self.possible_starts(op.next, later[:-1]), *later[-1:]]
        skipped = MatchedOp(op, at, at, names, path)
        self._untried += [SearchState(op.next, to, names, skipped) for to in reversed(starts)]

    def _was_tried(self, op: Op, at: int, names: Names) -> bool:
        """Whether the search has been at this point before, and so failed. Records the visit."""
        point = op, at, frozenset(names.items())
        if point in self._tried:
            return True
        self._tried.add(point)
        return False

    def _fill(self, op: Op, at: int, names: Names) -> Iterator[tuple[int, Names]]:
        """Yield each way to fill a hole or a message: where it ends, and the names after that."""
        if op.kind is _NAME:
            yield from self._fill_name(op, at, names)
        elif op.kind is _WILDCARD:
            yield from self._fill_wildcard(op, at, names)
        elif stop := self.gaps.past_message(at):
            yield stop, names

    def _fill_name(self, op: Op, at: int, names: Names) -> Iterator[tuple[int, Names]]:
        """Match a `$name` hole: yield the next index, and `names` with the hole bound."""
        hole = op.text
        word = self._words[at]
        if names.get(hole) == word or (hole == "$_" and is_name(word)):
            yield at + 1, names
        elif hole not in names and is_name(word):
            holders = {other for other, name in names.items() if name == word}
            # Java lets two locals share a name only where neither is in the other's scope.
            if not holders or holders | {hole} <= op.scope.declared():
                yield at + 1, {**names, hole: word}

    def _fill_wildcard(self, op: Op, at: int, names: Names) -> Iterator[tuple[int, Names]]:
        """Match a `$$` or `$$$` hole. Yield each possible end, and `names` with the hole bound."""
        hole = op.text
        for stop in self._wildcard_ends(op, at, names):
            if not hole.startswith("$$$") and not self._is_an_operand(at, stop):
                continue
            if hole.endswith("$_"):
                yield stop, names
                continue
            text = " ".join(self._words[at:stop])
            if names.get(hole, text) == text:
                yield stop, {**names, hole: text}

    def _wildcard_ends(self, op: Op, start: int, names: Names) -> Iterator[int]:
        """Yield the indexes where an expression or a list could end, the nearest first."""
        words = self._words
        is_list = op.text.startswith("$$$")
        follower = op.next.text if op.next and op.next.is_token else None
        if is_list and follower in (None, words[start]):
            yield start
        at = checked = start
        while not self._ends_wildcard(at, is_list) and (stop := self._past_in_wildcard(at)):
            at = stop
            if follower in (None, words[stop]):
                if not self.gaps.only_reads(range(checked, stop), op.scope, names):
                    break
                checked = stop
                yield stop
        self.gaps.spend(at - checked)

    def _ends_wildcard(self, at: int, is_list: bool) -> bool:
        if self._words[at] == "{":  # a lambda's body and an array's elements are in the expression
            return self._words[at - 1] not in ("->", "]")
        return not is_list and self._words[at] in (";", ",")

    def _past_in_wildcard(self, at: int) -> int | None:
        """The index after a token or a bracketed group, with the `<A, B>` of a `new` as one."""
        if self._words[at] == "<" and self._words[at - 2] == "new":
            return self._expressions.past(at)
        return self.code.past(at)

    def _is_an_operand(self, first: int, stop: int) -> bool:
        """False if an operator beside the tokens takes a part of them: `a + b` in `a + b * 2`."""
        is_delimited = self._words[first - 1] in _OPENERS and self._words[stop] in _CLOSERS
        return stop == first + 1 or is_delimited or self._expressions.is_operand(first, stop)

    @cached_property
    def _expressions(self) -> Expressions:
        return Expressions(self._words[:-1])


def _ignores_final(op: Op) -> bool:
    return op.text != "final" and op.kind is not _WILDCARD and not op.word.bars_final


def _is_after_gap(path: MatchedOp | None, at: int) -> bool:
    """Whether a gap (`...`) or an `@@` ends at the token `at`.

    If so, the next op must not skip statements too, or it could pass one that the gap forbids.
    """
    while path and path.op.kind is not _SKIP:
        if path.first != at:
            return False
        if path.op.kind is _GAP:
            return True
        path = path.previous
    return path is not None


def _path_to(last: MatchedOp) -> list[MatchedOp]:
    path = [last]
    while earlier := path[-1].previous:
        path.append(earlier)
    return path[::-1]
