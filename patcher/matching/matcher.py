"""The matcher: follow a pattern's steps through a member's tokens, and back up where they fail."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from patcher.java.tokens import STATEMENT_ENDS, Code, is_name
from patcher.matching.expressions import Expressions
from patcher.matching.gaps import Gaps
from patcher.matching.pattern import Entry, Kind, Names, Step

# Looking these up on the enum would take a third of the matcher's time.
_END = Kind.END
_GAP = Kind.GAP
_LEAP = Kind.LEAP
_LEAVE = Kind.LEAVE
_NAME = Kind.NAME
_RUN = Kind.RUN
_OPENERS = ("(", "[", ",", "=", ":", "return")
_CLOSERS = (")", "]", ",", ";", "(")


class Taken(NamedTuple):
    """A step that matched these tokens, or a statement that was passed over on the way to it.

    With all those before it, through `previous`, it is a trail. `in_order` makes a list of that.
    """

    step: Step
    first: int
    stop: int
    names: Names
    previous: Taken | None
    is_skipped: bool = False

    @property
    def has_own_code(self) -> bool:
        return self.first < self.stop and not self.is_skipped


class Way(NamedTuple):
    """A point that a match has come to: this step is to fit the token at this index."""

    step: Step
    at: int
    names: Names
    trail: Taken | None
    must_skip: bool = False
    """If so, it goes on by passing over the statement here."""


class _Filling(NamedTuple):
    """One way to fill a hole: where it ends, and the names after that."""

    stop: int
    names: Names


class Matcher:
    def __init__(self, code: Code, *, to_the_end: bool = False) -> None:
        self.code = code
        self._to_the_end = to_the_end
        self.gaps = Gaps(code)
        self.dead_ends: list[Way] = []
        """Each point at which the pattern and the code differed."""
        self._words = code.words
        self._untried: list[Way] = []
        self._tried: set[tuple[Step, int, frozenset[tuple[str, str]]]] = set()

    def match(self, first: Step, start: int = 0, names: Names | None = None) -> list[Taken] | None:
        """The first way in which the pattern fits the tokens from `start` on."""
        self._untried = [Way(first, start, names or {}, None)]
        self._tried.clear()
        while self._untried:
            way: Way | None = self._untried.pop()
            self.gaps.spend(1)
            if way and way.must_skip:
                way = None if way.at == start else self._past_statement(way)
            if way and (last := self._follow(way)):
                return in_order(last)
        return None

    def possible_starts(self, step: Step, starts: Iterable[int]) -> list[int]:
        """Those whose first token fits."""
        tokens = step.first_tokens
        return [start for start in starts if tokens is None or self._words[start] in tokens]

    def _follow(self, way: Way) -> Taken | None:
        """Go on until the pattern ends or fails, and note each other way that could be taken."""
        step, at, names, trail, _ = way
        words = self._words
        while step.kind is not _END:
            # Most steps are a known token inside a statement, which leaves nothing to choose.
            known = step.text if step.is_token else step.kind is _NAME and names.get(step.text)
            if known == words[at] and words[at - 1] not in STATEMENT_ENDS:
                trail = Taken(step, at, at + 1, names, trail)
                assert step.next
                step, at = step.next, at + 1
                continue
            if step.branches:
                step, *others = step.branches
                self._untried += [Way(other, at, names, trail) for other in reversed(others)]
                continue
            if isinstance(step, Entry):
                trail = Taken(step, at, at, names, trail)
                step = step.enter()
                continue
            if step.kind is _LEAP:
                self._leap(Way(step, at, names, trail))
                return None

            if step.kind is _LEAVE:
                trail = Taken(step, at, at, names, trail)
                names = {hole: name for hole, name in names.items() if hole in step.scope.named}
                if self._was_tried(step, at, names):
                    return None
            elif taken := self._take(step, at, names, trail):
                trail = taken
                at = taken.stop
                names = taken.names
            else:
                self.dead_ends.append(Way(step, at, names, trail))
                return None
            assert step.next
            step = step.next
        is_cut_short = self._to_the_end and self._words[at]
        return None if is_cut_short else trail

    def _take(self, step: Step, at: int, names: Names, trail: Taken | None) -> Taken | None:
        """Fit one token, hole or gap here. A gap begins empty, and grows when that fails."""
        start = at
        if not step.scope.is_exact:
            if self._words[at - 1] in STATEMENT_ENDS and self._words[at] != "}":
                self._untried.append(Way(step, at, names, trail, must_skip=True))
            if self._words[at] == "final" and _ignores_final(step):
                start += 1
        if step.is_token:
            is_same = self._words[start] == step.text
            return Taken(step, at, start + 1, names, trail) if is_same else None
        if step.kind is _GAP:
            return Taken(step, at, at, names, trail)

        fits = [Taken(step, at, *filling, trail) for filling in self._fill(step, start, names)]
        assert step.next
        self._untried += [Way(step.next, fit.stop, fit.names, fit) for fit in reversed(fits[1:])]
        return fits[0] if fits else None

    def _past_statement(self, way: Way) -> Way | None:
        step, at, names, trail, _ = way
        if step.kind is not _GAP and _is_behind_gap(trail, at):
            return None
        if self._was_tried(step, at, names):
            return None
        if stop := self.gaps.past_statement(step, at, names):
            return Way(step, stop, names, Taken(step, at, stop, names, trail, is_skipped=True))
        return None

    def _leap(self, way: Way) -> None:
        """Try each later statement, up to one that assigns a variable of the form."""
        step, at, names, trail, _ = way
        if self._was_tried(step, at, names):
            return
        end = len(self._words) - 1
        assignment = self.gaps.first_assignment(range(at, end), step.scope, names)
        assert step.next
        later = [start for start in self.code.clause_starts if at <= start <= (assignment or end)]
        # The last is tried in any case, so that a miss can name what stopped the leap.
        starts = [*self.possible_starts(step.next, later[:-1]), *later[-1:]]
        leapt = Taken(step, at, at, names, trail)
        self._untried += [Way(step.next, start, names, leapt) for start in reversed(starts)]

    def _was_tried(self, step: Step, at: int, names: Names) -> bool:
        """Whether another way has come to this point already, and so has failed from here."""
        point = step, at, frozenset(names.items())
        if point in self._tried:
            return True
        self._tried.add(point)
        return False

    # Holes.

    def _fill(self, step: Step, at: int, names: Names) -> Iterator[_Filling]:
        if step.kind is _NAME:
            yield from self._fill_name(step, at, names)
        elif step.kind is _RUN:
            yield from self._fill_run(step, at, names)
        elif stop := self.gaps.past_message(at):
            yield _Filling(stop, names)

    def _fill_name(self, step: Step, at: int, names: Names) -> Iterator[_Filling]:
        hole = step.text
        word = self._words[at]
        if names.get(hole) == word or (hole == "$_" and is_name(word)):
            yield _Filling(at + 1, names)
        elif hole not in names and is_name(word):
            holders = {other for other, name in names.items() if name == word}
            # Java lets two locals share a name only where neither is in the other's scope.
            if not holders or holders | {hole} <= step.scope.declared():
                yield _Filling(at + 1, {**names, hole: word})

    def _fill_run(self, step: Step, at: int, names: Names) -> Iterator[_Filling]:
        hole = step.text
        for stop in self._run_ends(step, at, names):
            if not hole.startswith("$$$") and not self._is_an_operand(at, stop):
                continue
            if hole.endswith("$_"):
                yield _Filling(stop, names)
                continue
            text = " ".join(self._words[at:stop])
            if names.get(hole, text) == text:
                yield _Filling(stop, {**names, hole: text})

    def _run_ends(self, step: Step, start: int, names: Names) -> Iterator[int]:
        """Where an expression or a list from here could end, the nearest first."""
        words = self._words
        is_list = step.text.startswith("$$$")
        follower = step.next.text if step.next and step.next.is_token else None
        if is_list and follower in (None, words[start]):
            yield start
        at = checked = start
        while not self._ends_run(at, is_list) and (stop := self._past_in_run(at)):
            at = stop
            if follower in (None, words[stop]):
                if not self.gaps.only_reads(range(checked, stop), step.scope, names):
                    break
                checked = stop
                yield stop
        self.gaps.spend(at - checked)

    def _ends_run(self, at: int, is_list: bool) -> bool:
        if self._words[at] == "{":  # a lambda's body and an array's elements are in the expression
            return self._words[at - 1] not in ("->", "]")
        return not is_list and self._words[at] in (";", ",")

    def _past_in_run(self, at: int) -> int | None:
        """The comma in `new Map<A, B>()` does not end an argument."""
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


def _ignores_final(step: Step) -> bool:
    return step.text != "final" and step.kind is not _RUN and not step.word.bars_final


def _is_behind_gap(trail: Taken | None, at: int) -> bool:
    """Whether a gap or a leap ends here. It alone then decides what may be passed over."""
    while trail and trail.step.kind is not _LEAP:
        if trail.first != at:
            return False
        if trail.step.kind is _GAP:
            return True
        trail = trail.previous
    return trail is not None


def in_order(last: Taken) -> list[Taken]:
    trail = [last]
    while earlier := trail[-1].previous:
        trail.append(earlier)
    return trail[::-1]
