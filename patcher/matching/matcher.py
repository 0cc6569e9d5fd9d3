"""The matcher: follow a pattern's steps through a member's tokens, and back up where they fail.

It decides two things for every rule: what is the same code, and what may stand in between. Both
are tests of the text, not proofs.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from functools import cache
from operator import and_
from typing import NamedTuple

from patcher.java import Unrecognised
from patcher.java.tokens import Code, is_name
from patcher.matching.pattern import Kind, Step

Names = Mapping[str, str]
"""What each `$hole` stands for."""

# Looking these up on the enum would take a third of the matcher's time.
_END, _ENTER, _LEAVE, _GAP, _RUN = Kind.END, Kind.ENTER, Kind.LEAVE, Kind.GAP, Kind.RUN
_STATEMENT_ENDS = frozenset("{};")
_ASSIGNMENTS = frozenset(["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++", "--"])
_NO_TEXT = frozenset(["?", "==", "!=", "&&", "||", "->", "<", ">", "<=", ">="])
_THROWS = frozenset(["throw", "fail"])
_JUMPS = frozenset(["return", "break", "continue", "yield", "assumeTrue", "assumeFalse"])
_PRINT = ("System.out.print", "System.err.print")
_MAKE_TEXT = ("toString", "format", "valueOf", "getMessage")
_WORK_PER_TOKEN = 40
_STATEMENT = 1_000_000  # in a score, one whole statement outweighs any number of tokens


class Taken(NamedTuple):
    """A step that matched these tokens, or a statement that was passed over on the way to it."""

    step: Step
    first: int
    stop: int
    names: Names
    is_skipped: bool
    previous: Taken | None


class Miss(NamedTuple):
    """Where a pattern and the code differ."""

    score: int
    at: int
    """The first token of the statement."""
    step: Step
    names: Names


# A way that has not been tried yet: the next step, the next token, the names so far, the trail,
# the score, and whether it begins by passing over a statement.
_Way = tuple[Step | None, int, Names, Taken | None, int, bool]


class Matcher:
    def __init__(self, code: Code) -> None:
        self.code, self.words = code, code.words
        self._misses: list[tuple[int, int, Step, Names]] = []
        self._tried: set[tuple[Step, int, frozenset[tuple[str, str]]]] = set()
        # Backing up could take quadratic time or worse. This keeps it linear in the code.
        self._work_left = _WORK_PER_TOKEN * (len(code.words) + 1000)

    def match(self, first: Step, start: int = 0, names: Names | None = None) -> list[Taken] | None:
        """The first way in which the pattern fits the tokens from `start` on."""
        ways: list[_Way] = [(first, start, names or {}, None, 0, False)]
        self._tried.clear()
        while ways:
            step, at, bound, trail, score, must_skip = ways.pop()
            self._spend(1)
            if step and must_skip:
                if at == start or (step.kind is not _GAP and _is_behind_gap(trail, at)):
                    continue
                if self._was_tried(step, at, bound):
                    continue
                if (stop := self._skip(step, at, bound)) is None:
                    continue
                trail, at = Taken(step, at, stop, bound, True, trail), stop
            if found := self._follow(step, at, bound, trail, score, ways):
                return _in_order(found)
        return None

    @property
    def miss(self) -> Miss | None:
        """The difference on the way that got furthest. A stock, required step wins a tie."""
        furthest = max((score // _STATEMENT for score, *_ in self._misses), default=0)
        starts = cache(self.code.statement_start)
        misses = (
            # Many statements start alike, so a few tokens are no progress.
            Miss(score if score % _STATEMENT >= 4 else 0, starts(at), step, names)
            for score, at, step, names in self._misses
            if score // _STATEMENT == furthest
        )
        return max(
            misses,
            key=lambda m: (m.score, m.at, not m.step.scope.is_changed, not m.step.is_optional),
            default=None,
        )

    def _follow(
        self,
        step: Step | None,
        at: int,
        names: Names,
        trail: Taken | None,
        score: int,
        ways: list[_Way],
    ) -> Taken | None:
        """Go on until the pattern ends or fails, and note each other way that could be taken."""
        words = self.words
        while step:
            kind, text, stop = step.kind, step.text, at
            if step.branches:
                ways += [(other, at, names, trail, score, False) for other in step.branches[:0:-1]]
                step = step.branches[0]
                continue
            if kind is _END:
                return trail
            if kind is _ENTER:
                step.next = step.next or (step.expand and step.expand())
            elif kind is not _LEAVE:
                if not step.scope.is_exact:
                    if words[at - 1] in _STATEMENT_ENDS:
                        ways.append((step, at, names, trail, score, True))
                    stop += words[at] == "final" != text and kind is not _RUN
                if kind is _GAP:
                    trail = Taken(step, at, at, names, False, trail)
                    step = step.next
                    continue
                if words[stop] == (text if step.is_token else names.get(text)) and kind is not _RUN:
                    stop += 1
                elif fits := [] if step.is_token else [*self._fill(step, stop, names)]:
                    for stop, filled in fits[:0:-1]:
                        taken = Taken(step, at, stop, filled, False, trail)
                        ways.append((step.next, stop, filled, taken, score + 1, False))
                    score -= fits[0][1] is not names  # a new hole would take anything
                    stop, names = fits[0]
                else:
                    self._misses.append((score, at, step, names))
                    return None
                is_whole = text in _STATEMENT_ENDS
                score = (score // _STATEMENT + 1) * _STATEMENT if is_whole else score + 1
            trail = Taken(step, at, stop, names, False, trail)
            if kind is _LEAVE:
                names = {hole: name for hole, name in names.items() if hole in step.scope.spelled}
                if self._was_tried(step, at, names):
                    return None
            step, at = step.next, stop
        return None

    def _was_tried(self, step: Step, at: int, names: Names) -> bool:
        """Whether another way has come to this point already, and so has failed from here."""
        known = len(self._tried)
        self._tried.add((step, at, frozenset(names.items())))
        return len(self._tried) == known

    def _fill(self, step: Step, at: int, names: Names) -> Iterator[tuple[int, Names]]:
        """Each way to fill a hole from here: where it would end, and the names after that."""
        hole, word = step.text, self.words[at]
        if step.kind is Kind.NAME and is_name(word):
            if hole == "$_" or names.get(hole) == word:
                yield at + 1, names
            elif hole not in names and word not in names.values():
                yield at + 1, {**names, hole: word}
        elif step.kind is Kind.MESSAGE and (stop := self._past_message(at)):
            yield stop, names
        elif step.kind is Kind.RUN:
            for stop in self._run_ends(step, at, names):
                if hole.endswith("$_"):
                    yield stop, names
                elif names.get(hole, text := " ".join(self.words[at:stop])) == text:
                    yield stop, {**names, hole: text}

    def _run_ends(self, step: Step, start: int, names: Names) -> Iterator[int]:
        is_list, at = step.text.startswith("$$$"), start
        follower = step.next.text if step.next and step.next.is_token else None
        if is_list and follower in (None, self.words[at]):
            yield at
        while self.words[at] not in (("{",) if is_list else ("{", ";", ",")):
            if (stop := self.code.past(at)) is None:
                break
            at = stop
            if follower in (None, self.words[stop]):
                if not self._only_reads(step, start, stop, names):
                    break
                start = stop
                yield stop
        self._spend(at - start)

    def _past_message(self, start: int) -> int | None:
        """Past an argument that is text: strings and variables, and nothing that runs."""
        words, stop = self.words, start
        while words[stop] not in (",", ";") and (following := self.code.past(stop)):
            stop = following
        operands = [word[0] in "\"'" or word[0].isalnum() for word in words[start:stop]]
        is_whole = not any(map(and_, operands, operands[1:]))  # no comma or `+` is missing
        return stop if is_whole and self._is_text(start, stop) else None

    def _is_text(self, first: int, stop: int) -> bool:
        """Whether an expression is a string for sure: `"a" + b`, or `String.format(...)`."""
        at: int | None = first
        outer = []
        while at is not None and at < stop:
            outer.append(self.words[at])
            at = self.code.past(at)
        has_string = outer[:2] == ["String", "."] or any(word[0] == '"' for word in outer)
        return has_string and _NO_TEXT.isdisjoint(outer) and self._is_inert(first, stop)

    def _is_inert(self, first: int, stop: int) -> bool:
        """Whether the tokens assign nothing, and call nothing but to make text."""
        words = self.words
        self._spend(stop - first)
        return not any(
            words[at] in _ASSIGNMENTS
            or (words[at + 1] == "(" and is_name(words[at]) and words[at] not in _MAKE_TEXT)
            for at in range(first, stop)
        )

    # What may stand in between.

    def _skip(self, step: Step, at: int, names: Names) -> int | None:
        """Past the statement here, if it may stand before this step."""
        if (stop := self.code.past_statement(at)) is None:
            return None
        if step.text.startswith("... any") and step.next and step.next.text == "}":
            while following := self.code.past(stop):  # the rest of the block, in one go
                stop = following
        words = self.words[at:stop]
        self._spend(len(words))
        if step.kind is not _GAP:
            is_harmless = _THROWS.isdisjoint(words) and not self._names(at, stop, names, names)
        else:
            lenience, _, excluded = step.text.removesuffix(")").partition("not(")
            if excluded and self._names(at, stop, excluded.split(), names):
                return None
            if "any" in lenience:
                return stop
            is_harmless = words[2 if words[0] == "Assert" else 0] not in _THROWS
        is_harmless = is_harmless and self._only_reads(step, at, stop, names)
        return stop if is_harmless and not self._jumps(at, stop) else None

    def _names(self, first: int, stop: int, wanted: Collection[str], names: Names) -> bool:
        """Whether the tokens use one of these words or holes, other than to put it into a text.

        `.name` stands for a field or a variable of that name, and not for a method.
        """
        words, present = self.words, set(self.words[first:stop])
        variables = {names[hole] for hole in wanted if hole in names} & present
        fields = {word[1:] for word in wanted if word[0] == "."} & present
        if not variables and not fields and present.isdisjoint(wanted):
            return False
        uses = {*self._variables(first, stop, variables)}
        for at in range(first, stop):
            if words[at] in wanted or (words[at] in fields and words[at + 1] != "("):
                uses.add(at)
        return bool(uses.difference(*self._texts(first, stop)))

    def _texts(self, first: int, stop: int) -> Iterator[range]:
        """The arguments that are messages, and all that goes to `System.out`."""
        words = self.words
        for at in range(first, stop):
            if words[at] == "(" and "".join(words[at - 5 : at]).startswith(_PRINT):
                if self._is_inert(at, end := self.code.partners[at]):
                    yield range(at, end)
            elif words[at] == "," or (words[at] == "(" and is_name(words[at - 1])):
                yield range(at, self._past_message(at + 1) or at)

    def _variables(self, first: int, stop: int, wanted: set[str]) -> Iterator[int]:
        words = self.words
        for at in range(first, stop) if wanted else ():
            if words[at] in wanted and words[at - 1] != "." and words[at + 1] != "(":
                yield at

    def _only_reads(self, step: Step, first: int, stop: int, names: Names) -> bool:
        """Whether the tokens avoid the form's `never` words, and assign none of its variables."""
        words = self.words
        self._spend(stop - first)
        if step.scope.never and self._names(first, stop, step.scope.never, names):
            return False
        present = set(words[max(first - 1, 0) : stop + 1])
        if present.isdisjoint(_ASSIGNMENTS) and present.isdisjoint(("<=", ">=")):
            return True
        own = present & step.scope.spelled | present.intersection(" ".join(names.values()).split())
        return not any(
            words[at + 1] in _ASSIGNMENTS
            or words[at - 1] in ("++", "--")
            or "".join(words[at + 1 : at + 4]).startswith(("<<=", ">>=", ">>>="))
            for at in self._variables(first, stop, own)
        )

    def _jumps(self, first: int, stop: int) -> bool:
        """Whether the tokens can jump out. A loop among them keeps its own `break`s."""
        words, loop_end = self.words, 0
        for at in range(first, stop) if _JUMPS.intersection(words[first:stop]) else ():
            if words[at] in ("for", "while", "do") and at >= loop_end:
                loop_end = self.code.past_statement(at) or 0
            elif words[at] in _JUMPS:
                stays = words[at] in ("break", "continue") and words[at + 1] == ";"
                if at >= loop_end or not stays:
                    return True
        return False

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise Unrecognised(self.code.place, "too many statements here look alike to tell")


def _is_behind_gap(trail: Taken | None, at: int) -> bool:
    """Whether a gap ends here. It alone then decides which statements may be passed over."""
    while trail and trail.first == at and trail.step.kind is not _GAP:
        trail = trail.previous
    return bool(trail and trail.first == at)


def _in_order(last: Taken) -> list[Taken]:
    trail = [last]
    while earlier := trail[-1].previous:
        trail.append(earlier)
    return trail[::-1]
