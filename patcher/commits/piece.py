"""A piece of code before and after a diff, and the places where the matcher finds either form.

A diff's text is never read as a pattern: each of its tokens becomes one literal word.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from patcher.java import Member, Place, Unrecognised
from patcher.java.masking import mask
from patcher.java.tokens import Code, Token, is_name, logical_lines, tokens, words
from patcher.matching.allowances import pin, pin_declarations
from patcher.matching.allowances import var_will_do as var_will_do
from patcher.matching.expressions import Expressions
from patcher.matching.matcher import Matcher, Taken
from patcher.matching.miss import nearest_miss
from patcher.matching.pattern import Kind, Scope, Step, Word, link
from patcher.matching.spellings import Reading, respell

T = TypeVar("T")
BOUNDARIES = ("{", "}", ";", "")
_MOST_FITS = 100
_MOST_PAIRS = 1_000_000


def compare(a: Sequence[T], b: Sequence[T]) -> SequenceMatcher[T]:
    """A rougher comparison for long sequences: an exact one of generated tables takes minutes."""
    return SequenceMatcher(None, a, b, autojunk=len(a) * len(b) > _MOST_PAIRS)


class Side:
    """One form of a piece."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines = [tuple(found) for line in logical_lines(text) if (found := words(line))]
        self.words = [word for line in self.lines for word in line]
        self.starts = list(accumulate(map(len, self.lines), initial=0))
        """The index of each line's first word."""

    def is_variable(self, at: int) -> bool:
        before, after = self.words[at - 1 : at], self.words[at + 1 : at + 2]
        return is_name(self.words[at]) and before not in (["."], ["::"]) and after != ["("]

    def quote(self, at: int) -> str:
        """The line that has this word."""
        code = mask(self.text).code
        start = tokens(code)[min(at, len(self.words) - 1)].start
        return code[code.rfind("\n", 0, start) + 1 :].partition("\n")[0]

    def respelled(self, spellings: Mapping[int, str]) -> str:
        """The text with other words at these indexes, or none. Every line stays a line."""
        text, done = "", 0
        for at, token in enumerate(tokens(mask(self.text).code)):
            if at in spellings:
                text += self.text[done : token.start] + spellings[at]
                done = token.end
                if not spellings[at] and self.text.startswith((";", ")"), done):
                    text = text.rstrip(" ")
                elif not spellings[at] and text.endswith((" ", "(")):
                    done += self.text.startswith(" ", done)
        return text + self.text[done:]

    def renamed(self, names: Mapping[str, str]) -> str:
        """`names` has variables, and methods as `name(`."""
        keys = (w if self.is_variable(at) else f"{w}(" for at, w in enumerate(self.words))
        return self.respelled({at: names[key] for at, key in enumerate(keys) if key in names})


class Run(NamedTuple):
    """Words that change: their indexes before and after. Either may be empty."""

    old: range
    new: range

    def side(self, is_done: bool) -> range:
        return self.new if is_done else self.old


class Fit(NamedTuple):
    """A place that has one form of a piece."""

    piece: Piece
    is_done: bool
    code: Code
    view: Code
    """The code as the matcher read it, which may be respelled."""
    trail: list[Taken]

    @property
    def first(self) -> int:
        return self._indexes.start

    @property
    def stop(self) -> int:
        return self._indexes.stop

    @property
    def _indexes(self) -> range:
        return self.view.as_written(self.trail[0].first, self.trail[-1].stop)

    @property
    def place(self) -> Place:
        return self.code.between(self.first, self.stop)

    @property
    def skipped(self) -> list[Place]:
        return [self.view.between(t.first, t.stop) for t in self.trail if t.is_skipped]

    def tokens(self) -> list[Token]:
        """For each word of the form, the code that stands for it: any number of tokens."""
        places: dict[int, list[Place]] = {}
        for taken in self.trail:
            if taken.has_own_code and (place := self.view.between(taken.first, taken.stop)).text:
                places.setdefault(taken.step.word.position, []).append(place)
        found = []
        start = self.place.end
        for position in reversed(range(len(self.piece.side(self.is_done).words))):
            own = places.get(position, [])
            end = max((place.end for place in own), default=start)
            start = min((place.start for place in own), default=start)
            found.append(Token(self.code.place.file.code[start:end], start, end))
        return found[::-1]


class Piece:
    """`sides`, and whatever else comes in pairs, is indexed by whether the change is made."""

    def __init__(self, before: str, after: str) -> None:
        self.sides = self.old, self.new = Side(before), Side(after)
        self.changes_code = self.sides[0].words != self.sides[1].words
        self._steps: dict[tuple[bool, Reading], Step] = {}

    def side(self, is_done: bool) -> Side:
        return self.new if is_done else self.old

    def renamed(self, names: Mapping[str, str]) -> Piece:
        return piece_of(*(side.renamed(names) for side in self.sides)) if names else self

    @cached_property
    def runs(self) -> list[Run]:
        """The words of each run of changed lines, before and after."""
        old, new = self.sides
        opcodes = compare(old.lines, new.lines).get_opcodes()
        return [
            Run(range(old.starts[i1], old.starts[i2]), range(new.starts[j1], new.starts[j2]))
            for tag, i1, i2, j1, j2 in opcodes
            if tag != "equal"
        ]

    @cached_property
    def edits(self) -> list[Run]:
        """The same for each run of changed words."""
        found = []
        for old, new in self.runs:
            if len(old) * len(new) > _MOST_PAIRS:
                found.append(Run(old, new))
                continue
            a, b = (s.words[r.start : r.stop] for s, r in zip(self.sides, (old, new), strict=True))
            opcodes = compare(a, b).get_opcodes()
            found += [Run(old[i:j], new[k:m]) for tag, i, j, k, m in opcodes if tag != "equal"]
        return found

    def changed(self, is_done: bool) -> set[int]:
        return {at for edit in self.edits for at in edit[is_done]}

    def statements(self, is_done: bool) -> list[list[str]]:
        """The statements, and heads of blocks, that this form has and the other has not."""
        own, other = (_clauses(self.sides[side].words) for side in (is_done, not is_done))
        opcodes = compare(own, other).get_opcodes()
        runs = (own[i1:i2] for tag, i1, i2, _, _ in opcodes if tag != "equal")
        return [each for run in runs for each in _statements(run) if any(map(is_name, each))]

    def find(self, code: Code, is_done: bool, is_loose: bool) -> tuple[list[Fit], None]:
        """Each place in a member's code that has this form."""
        if not is_loose:
            return self._search(Matcher(code), code, is_done, Reading.AS_WRITTEN), None
        fits = self._search(Matcher(code), code, is_done, Reading.WITH_ALLOWANCES)
        if not fits and self._may_be_respelled(is_done, _member(code)):
            matcher = Matcher(Reading.RESPELLED.of_code(code, _member(code)))
            fits = self._search(matcher, code, is_done, Reading.RESPELLED)
        return [fit for fit in fits if not self._hides_a_deleted_statement(fit)], None

    def _may_be_respelled(self, is_done: bool, member: Member) -> bool:
        """Not if the member lacks one of the form's calls, or if spelling is all that changes."""
        own = self.side(is_done).words
        calls = (word for word, following in pairwise(own) if following == "(" and is_name(word))
        if not member.names_used.issuperset(calls):
            return False
        old, new = ([t.text for t in respell(side.words, member)] for side in (self.old, self.new))
        return old != new

    def _search(self, matcher: Matcher, code: Code, is_done: bool, reading: Reading) -> list[Fit]:
        view = matcher.code
        opening = self.side(is_done).words[:3]
        starts = set(view.indexes(opening[:1]))
        if reading is Reading.AS_WRITTEN:
            starts = {at for at in starts if view.words[at : at + len(opening)] == opening}
        else:
            starts.update(view.clause_starts)
        first = self._first_step(is_done, reading, _member(code))
        by_end: dict[int, Fit] = {}
        for start in sorted(starts):
            if trail := matcher.match(first, start):
                fit = Fit(self, is_done, code, view, trail)
                by_end[fit.stop] = fit  # of those that end together, the shortest
                if len(by_end) > _MOST_FITS:
                    raise Unrecognised(fit.place, "too many statements here look alike to tell")
        return list(by_end.values())

    def difference(self, code: Code, is_done: bool, is_loose: bool) -> tuple[int, int, int]:
        """For a form that is not there: how near it comes, and the word and token that differ."""
        own = self.side(is_done).words
        found = code.words[:-1]
        word, at, size = compare(own, found).find_longest_match()
        matcher = Matcher(code)
        reading = Reading.WITH_ALLOWANCES if is_loose else Reading.AS_WRITTEN
        self._search(matcher, code, is_done, reading)
        miss = nearest_miss(matcher)
        # The matcher knows what does not matter, but it needs a first statement to go on from.
        reached = miss.step.word.position if miss else 0
        last_end = max((i for i in range(reached) if own[i] in BOUNDARIES), default=0)
        if miss and any(map(is_name, own[:last_end])):
            if (
                not word <= last_end < word + size
            ):  # the longest run does not lead to that statement
                word, at = last_end + 1, miss.at
        elif word or size == len(own):
            word, at = word - 1, at - 1
        while word >= 0 and own[word : word + 1] == found[at : at + 1] != []:
            word, at = word + 1, at + 1
        return size, max(word, 0), max(0, min(at, len(found) - 1))

    def _hides_a_deleted_statement(self, fit: Fit) -> bool:
        """Where a statement went, one that does something may be the same in other words."""
        gaps = [run.new.start for run in self.runs if fit.is_done and not run.new]
        for taken in (taken for taken in fit.trail if taken.is_skipped):
            is_at_a_gap = any(0 <= taken.step.word.position - gap <= 2 for gap in gaps)
            if is_at_a_gap and not _is_idle(fit.view.words[taken.first : taken.stop]):
                return True
        return False

    def _first_step(self, is_done: bool, reading: Reading, member: Member) -> Step:
        key = is_done, reading
        # How a pattern is respelled depends on the member's locals and imports.
        if key not in self._steps or reading is Reading.RESPELLED:
            if reading is Reading.AS_WRITTEN:
                self._steps[key] = link(self._words(is_done), Scope(is_exact=True))
            else:
                pattern = reading.of_pattern(self._pinned_words(is_done), member)
                self._steps[key] = link(pattern, Scope(never=self._never))
        return self._steps[key]

    def _words(self, is_done: bool) -> list[Word]:
        texts = self.side(is_done).words
        return [Word(Kind.JAVA, text, position=at) for at, text in enumerate(texts)]

    def _pinned_words(self, is_done: bool) -> list[Word]:
        """No allowance is made for a word that changes, or for one beside a changed message."""
        own = pin(self._words(is_done), self.changed(is_done))
        own = pin_declarations(own, self._words(not is_done))
        other = self.side(not is_done).words
        for edit in self.edits:
            mine, its = edit.side(is_done), edit.side(not is_done)
            replaced = other[its.start : its.stop]
            if any(text.startswith('"') for text in [*replaced, *(own[at].text for at in mine)]):
                own = pin(own, range(mine.start - 1, mine.stop + 1))
            if replaced == ["final"] and mine.start < len(own):
                own[mine.start] = own[mine.start]._replace(bars_final=True)
        return own

    @cached_property
    def _never(self) -> frozenset[str]:
        """The piece's variables, and the fields and methods in the lines that change."""
        found = set()
        for is_done, side in enumerate(self.sides):
            changing = {at for run in self.runs for at in run[is_done]}
            for at, (word, following) in enumerate(zip(side.words, side.words[1:], strict=False)):
                is_type = is_name(following) or (word[0].isupper() and following not in "(=")
                is_own = side.is_variable(at) or side.words[at - 2 : at] == ["this", "."]
                if is_name(word) and not is_type and (is_own or at in changing):
                    found.add(word)
        return frozenset(found)


piece_of = lru_cache(maxsize=4096)(Piece)


def _member(code: Code) -> Member:
    assert isinstance(code.place, Member)
    return code.place


def _is_idle(statement: list[str]) -> bool:
    """Whether it is a print, or declares a variable and calls nothing."""
    if statement[:3] in (["System", ".", "out"], ["System", ".", "err"]):
        return True
    return "(" not in statement and any(Expressions(statement).declarations())


def _clauses(own: list[str]) -> list[tuple[str, ...]]:
    """The words, cut after each `;`, `{` and `}` outside parentheses."""
    found, start, depth = [], 0, 0
    for at, word in enumerate(own):
        depth = max(0, depth + (word == "(") - (word == ")"))
        if word in BOUNDARIES and not depth:
            found.append(tuple(own[start : at + 1]))
            start = at + 1
    return [*found, tuple(own[start:])]


def _statements(clauses: Sequence[tuple[str, ...]]) -> list[list[str]]:
    """Join each block that opens and closes here with its head."""
    found: list[list[str]] = []
    opened: list[int] = []
    for clause in clauses:
        found.append([*clause])
        if clause[-1:] == ("{",):
            opened.append(len(found) - 1)
        elif clause[-1:] == ("}",) and opened:
            first = opened.pop()
            found[first:] = [[word for each in found[first:] for word in each]]
    return found
