"""A piece of code before and after a diff, and the places where the matcher finds either form.

A diff's text is never read as a pattern: each of its tokens becomes one literal word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple, TypeVar

from patcher.java import Place, Unrecognised
from patcher.java.masking import mask
from patcher.java.tokens import Code, Token, is_name, logical_lines, tokens, words
from patcher.matching.matcher import Matcher, Miss, Taken
from patcher.matching.pattern import ASSERTIONS, Kind, Scope, Step, Word, link, words_of

T = TypeVar("T")
BOUNDARIES = ("{", "}", ";", "")
_MOST_FITS = 100
_MOST_PAIRS = 1_000_000
_ANY_TYPE = "$_ (* . $_ *) (? < $$_ (* , $$_ *) > ?) (* [ ] *)"
# Each type but int, and the literals that have it.
_NUMBERS = {
    "long": r"\b\d\w*[lL]\b",
    "float": r"\b\d[\d.]*[fF]\b",
    "double": r"\b\d+(\.\d+[dD]?|[dD])\b",
    "short": "^$",
    "byte": "^$",
}
_NEEDS_A_TYPE = r"null$|\{|new [^(]*< ?> \( \)|[^(]*(::|->)|\([^()]*\) ->"
_DECLARATION = re.compile(
    r"([\w$]+(?: \. [\w$]+)*(?: <[\w$<>?,.\[\] ]*>)?(?: \[ \])*) [\w$]+ [=:] "
)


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
    trail: list[Taken]

    @property
    def first(self) -> int:
        return self.trail[0].first

    @property
    def stop(self) -> int:
        return self.trail[-1].stop

    @property
    def place(self) -> Place:
        return self.code.between(self.first, self.stop)

    @property
    def skipped(self) -> list[Place]:
        return [self.code.between(t.first, t.stop) for t in self.trail if t.is_skipped]

    def tokens(self) -> list[Token]:
        """For each word of the form, the code that stands for it: any number of tokens."""
        spans: dict[int, tuple[int, int]] = {}
        for taken in self.trail:
            if taken.first < taken.stop and not taken.is_skipped:
                place, at = self.code.between(taken.first, taken.stop), taken.step.word.line
                spans[at] = spans.get(at, (place.start,))[0], place.end
        found, start, code = [], self.place.end, self.code.place.file.code
        for at in reversed(range(len(self.piece.sides[self.is_done].words))):
            start, end = spans.get(at, (start, start))
            found.append(Token(code[start:end], start, end))
        return found[::-1]


class Piece:
    """`sides`, and whatever else comes in pairs, is indexed by whether the change is made."""

    def __init__(self, before: str, after: str) -> None:
        self.sides = self.old, self.new = Side(before), Side(after)
        self.changes_code = self.sides[0].words != self.sides[1].words
        self._steps: dict[tuple[bool, bool], Step] = {}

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

    def find(self, code: Code, is_done: bool, is_loose: bool) -> tuple[list[Fit], Miss | None]:
        """Each place that has this form, and where the nearest miss differs."""
        opening, matcher = self.sides[is_done].words[:3], Matcher(code)
        first, fits = self._first_step(is_done, is_loose), dict[int, Fit]()
        for at, word in enumerate(code.words):
            if is_loose:
                may_start = word == opening[0] or code.words[at - 1] in BOUNDARIES
            else:
                may_start = word == opening[0] and code.words[at : at + len(opening)] == opening
            if not (may_start and (trail := matcher.match(first, at))):
                continue
            fit = Fit(self, is_done, code, trail)
            if not (
                is_loose and (self._hides_a_deleted_statement(fit) or self._hides_a_final(fit))
            ):
                fits[fit.stop] = fit  # of those that end together, the shortest
            if len(fits) > _MOST_FITS:
                raise Unrecognised(fit.place, "too many statements here look alike to tell")
        return list(fits.values()), matcher.miss

    def difference(self, code: Code, is_done: bool, is_loose: bool) -> tuple[int, int, int]:
        """For a form that is not there: how near it comes, and the word and token that differ."""
        own, found = self.sides[is_done].words, code.words[:-1]
        word, at, size = compare(own, found).find_longest_match()
        miss = self.find(code, is_done, is_loose)[1]
        # The matcher knows what does not matter, but it needs a first statement to go on from.
        reached = miss.step.word.line if miss else 0
        ends = [i for i in range(reached) if own[i] in BOUNDARIES]
        if miss and any(map(is_name, own[: max(ends, default=0)])):
            is_bridged = word <= ends[-1] < word + size  # the same words lead into that statement
            word, at = (word, at) if is_bridged else (ends[-1] + 1, miss.at)
        elif word or size == len(own):
            word, at = word - 1, at - 1
        while word >= 0 and own[word : word + 1] == found[at : at + 1] != []:
            word, at = word + 1, at + 1
        return size, max(word, 0), max(0, min(at, len(found) - 1))

    def _hides_a_deleted_statement(self, fit: Fit) -> bool:
        """Where a statement went, one that does something may be the same in other words."""
        gaps = [new.start for _, new in self.runs if fit.is_done and not new]
        for taken in fit.trail:
            if taken.is_skipped and any(0 <= taken.step.word.line - gap <= 2 for gap in gaps):
                text = " ".join(fit.code.words[taken.first : taken.stop]).removeprefix("final ")
                is_idle = _DECLARATION.match(text) and "(" not in text
                if not (is_idle or text.startswith(("System . out", "System . err"))):
                    return True
        return False

    def _hides_a_final(self, fit: Fit) -> bool:
        """Whether the matcher passed over a `final` that is what tells the two forms apart."""
        other = self.sides[not fit.is_done].words
        return any(
            fit.tokens()[edit[fit.is_done].start].text.startswith("final")
            for edit in self.edits
            if [other[at] for at in edit[not fit.is_done]] == ["final"] and not edit[fit.is_done]
        )

    def _first_step(self, is_done: bool, is_loose: bool) -> Step:
        if (key := (is_done, is_loose)) not in self._steps:
            own = self.sides[is_done].words
            if is_loose:
                parts = [*_loose_words(own, self._fixed_words(is_done))]
            else:
                parts = [Word(Kind.EXACT, word, at) for at, word in enumerate(own)]
            scope = Scope(never=self._never) if is_loose else Scope(is_exact=True)
            self._steps[key] = link(parts, scope)
        return self._steps[key]

    def _fixed_words(self, is_done: bool) -> set[int]:
        """The words that change, and those before a changed message: no other may stand there."""
        fixed = self.changed(is_done)
        for edit in self.edits:
            texts = (side.words[at] for side, r in zip(self.sides, edit, strict=True) for at in r)
            if any(text.startswith('"') for text in texts):
                fixed.update(range(edit[is_done].start - 1, edit[is_done].stop + 1))
        return fixed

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


def _loose_words(own: list[str], fixed: set[int]) -> Iterator[Word]:
    """Each word's `line` is its index in the form."""
    at, opener = 0, ""
    while at < len(own):
        opener = own[at] if at == 0 or own[at - 1] in BOUNDARIES else opener
        stop, spelling = _other_spelling(own, at, opener)
        if stop > at and fixed.isdisjoint(range(at, stop)):
            yield from spelling
            at = stop
        else:
            yield Word(Kind.EXACT if at in fixed else Kind.JAVA, own[at], at)
            at += 1


def _other_spelling(own: list[str], at: int, opener: str) -> tuple[int, list[Word]]:
    """If the words from here on may be written otherwise: where they stop, and what will do.

    `opener` is the statement's first word. The matcher itself allows the code to have `final`,
    `Assert.` and an assertion's message, so those only have to be left out.
    """
    word, (callee, previous) = own[at], ["", "", *own[max(0, at - 2) : at]][-2:]
    if word == "final":
        return at + 1, []
    if own[at : at + 2] == ["Assert", "."] and {*own[at + 2 : at + 3]} & {*ASSERTIONS, "fail"}:
        return at + 2 * (previous != "."), []
    if opener == "assert" and word in (":", ";") and own[(stop := _past_text(own, at))] == ";":
        return stop + 1, [*words_of('(? : "..." ?)', at), Word(Kind.JAVA, ";", stop)]
    if previous == "(" and (stop := _past_text(own, at)) > at:
        if callee == "fail" or (opener == "throw" and own[at - 3] == "new"):
            return stop, [Word(Kind.MESSAGE, "", at)]
        if callee in ASSERTIONS and _commas(own[stop:]) > (callee == "assertEquals"):
            return stop + 1, []
    may_declare = previous in (*BOUNDARIES, "(", "final") and is_name(word)
    if may_declare and (declared := _DECLARATION.match(" ".join(own[at : at + 40]))):
        if word == "var":
            return at + 1, words_of(_ANY_TYPE, at)
        stop = at + len(declared[1].split())
        if not var_will_do(own[at:stop], own[stop + 1 :]):
            return stop, [Word(Kind.EXACT, own[i], i) for i in range(at, stop)]
        opening, *rest = words_of("(| | var |)", at)
        return stop, [opening, *(Word(Kind.EXACT, own[i], i) for i in range(at, stop)), *rest]
    return at, []


def var_will_do(declared: list[str], rest: list[str]) -> bool:
    """Whether `var` may stand for this type. `rest` is what follows the variable's name."""
    if rest[:1] != ["="]:
        return True
    value = " ".join(takewhile(lambda word: word != ";", rest[1:]))
    if declared[0] in _NUMBERS and len(declared) == 1:  # any narrower number would fit it too
        return bool(re.search(rf"^\( {declared[0]} \)|{_NUMBERS[declared[0]]}", value))
    return not re.match(_NEEDS_A_TYPE, value)


def _past_text(own: list[str], start: int) -> int:
    """Past a message: strings and variables, but no call. `start` if there is none."""
    ends = (at for at in range(start, len(own)) if own[at] in (",", ")", ";", "("))
    stop = next(ends, start)
    return stop if own[stop] != "(" and any(w[0] == '"' for w in own[start:stop]) else start


def _commas(arguments: list[str]) -> int:
    depth = count = 0
    for word in arguments:
        if (depth := depth + (word in ("(", "{")) - (word in (")", "}"))) < 0:
            break
        count += word == "," and depth == 0
    return count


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
