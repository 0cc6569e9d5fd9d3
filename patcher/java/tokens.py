"""Java as tokens: what is left when layout and comments are gone."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress, count
from operator import sub
from typing import NamedTuple

from patcher.java.masking import LITERAL, mask
from patcher.java.place import Place

NAME = r"[^\s\0-#%-/:-@\[-^`{-\x7f]+"
"""Letters, digits, `_`, `$`, and whatever is not ASCII."""

# `>` stays single: whether `>>` is written with a space depends on layout alone in generics.
TOKEN = rf"{NAME}|{LITERAL}|\+\+|--|&&|\|\||::|->|[-+*/%&|^!=<>]=|\S"

_SPACED_TOKEN = re.compile(rf"\s*+({TOKEN})", re.S)
_NAME_OR_NUMBER = re.compile(NAME)
_IDENTIFIER = re.compile(rf"(?!\d){NAME}")
KEYWORDS = frozenset(
    """abstract assert break case catch class continue default do else enum extends false final
    finally for if implements instanceof interface new null private protected public return static
    super switch synchronized this throw throws true try void while yield""".split()  # noqa: SIM905
)
"""The keywords, without the primitive types, which `is_name` accepts."""
PRIMITIVES = frozenset(["boolean", "byte", "char", "double", "float", "int", "long", "short"])
ASSIGNMENTS = frozenset(["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++", "--"])
"""The assigning operators that are one token. `Words.assigns` knows the shifts too."""
STATEMENT_ENDS = frozenset("{};")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BRACKETS = frozenset("()[]{}")
_HAVE_A_HEAD = ("if", "for", "while", "switch", "synchronized")
_NO_STATEMENT = ("else", "catch", "finally", "case", "default", ")", ",", ".")


class Token(NamedTuple):
    text: str
    start: int
    end: int


class TokenSearch:
    """A list of tokens, indexed for finding sequences in it."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._indexes: dict[str, list[int]] = {}
        for at, word in enumerate(words):
            self._indexes.setdefault(word, []).append(at)

    def indexes(self, word: str) -> Sequence[int]:
        return self._indexes.get(word, ())

    def starts(self, wanted: Sequence[str], free: Collection[str] = ()) -> Iterator[int]:
        """Each index at which the words stand in a row. Any name or number fits a `free` word."""
        if len(wanted) > len(self.words):
            return
        offsets = {word: offset for offset, word in enumerate(wanted) if word not in free}
        if not offsets or not offsets.keys() <= self._indexes.keys():
            return
        rarest = offsets[min(offsets, key=lambda word: len(self._indexes[word]))]
        for at in self._indexes[wanted[rarest]]:
            start = at - rarest
            if start < 0 or start + len(wanted) > len(self.words):
                continue
            pairs = zip(wanted, self.words[start : start + len(wanted)], strict=True)
            if all(
                own == word or (own in free and _NAME_OR_NUMBER.fullmatch(word))
                for own, word in pairs
            ):
                yield start


class Words:
    """Tokens by index, with their brackets paired. They may begin or end inside a block."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = [*words, ""]  # so that looking one past the end, or before the start, is safe
        self.partners: dict[int, int] = {}
        """For the index of each opening bracket, the index of its closing bracket."""
        self.stray_bracket: int | None = None
        opened: list[int] = []
        for at in self.indexes(_BRACKETS):
            if self.words[at] in _CLOSERS:
                opened.append(at)
            elif opened and _CLOSERS[self.words[opened[-1]]] == self.words[at]:
                self.partners[opened.pop()] = at
            elif opened and self.stray_bracket is None:
                self.stray_bracket = at

    def indexes(self, wanted: Container[str]) -> list[int]:
        return [*compress(count(), map(wanted.__contains__, self.words))]  # twice as fast as a loop

    @cached_property
    def search(self) -> TokenSearch:
        """An index of these tokens, for repeated searches."""
        return TokenSearch(self.words)

    def past(self, at: int) -> int | None:
        """The index after this token, or after the brackets that it opens. None at a closer."""
        if self.words[at] in (")", "]", "}", ""):
            return None
        return self.partners.get(at, at) + 1

    def outermost(self, first: int, stop: int) -> Iterator[int]:
        """The indexes from `first` to `stop`, without those inside brackets that open there."""
        at: int | None = first
        while at is not None and at < stop:
            yield at
            at = self.past(at)

    def assigns(self, at: int) -> bool:
        """Whether an operator that assigns begins here. `<<=` is two tokens, and `>>>=` three."""
        if self.words[at] in ("<", ">"):
            return "".join(self.words[at : at + 3]).startswith(("<<=", ">>=", ">>>="))
        return self.words[at] in ASSIGNMENTS

    @cached_property
    def clause_starts(self) -> list[int]:
        """The indexes at which a statement, a block's head, a label or a closing brace begins."""
        in_for_heads = {
            inner
            for at in self.indexes({"for"})
            for inner in self.outermost(at + 2, self.partners.get(at + 1, at))
        }
        ends = (at for at in self.indexes(STATEMENT_ENDS) if at not in in_for_heads)
        starts = [0, *(at + 1 for at in ends)]
        for start in starts:  # the list grows, since a label may follow a label
            if past_label := self._index_after_label(start):
                starts.append(past_label)
        return sorted(set(starts))

    def _index_after_label(self, start: int) -> int | None:
        words = self.words
        if words[start] not in ("case", "default"):
            return start + 2 if is_name(words[start]) and words[start + 1] == ":" else None
        marks = self.outermost(start, len(words))
        end = next((at for at in marks if words[at] in (":", "->", "{", ";")), start)
        return end + 1 if words[end] in (":", "->") else None

    def clause_around(self, at: int) -> range:
        """The indexes of the clause that holds a token: from one of `clause_starts` to the next."""
        starts = self.clause_starts
        following = bisect_right(starts, at)
        stop = starts[following] if following < len(starts) else len(self.words) - 1
        return range(starts[following - 1], stop)

    def past_statement(self, start: int) -> int | None:
        """The index after the statement that starts here, or None unless one does, in a block."""
        return self.past_body(start) if self.words[start - 1] in STATEMENT_ENDS else None

    def statements_from(self, start: int) -> Iterator[range]:
        """The index range of each statement from `start` to the end of its block."""
        while stop := self.past_statement(start):
            yield range(start, stop)
            start = stop

    def statements_before(self, stop: int) -> Iterator[range]:
        """The index range of each statement of the block before `stop`, the nearest first."""
        ends = {stop}  # not only the latest, since the `while (a);` of a `do` looks like a loop
        for start in reversed(self.clause_starts[: bisect_right(self.clause_starts, stop - 1)]):
            if (end := self.past_statement(start)) and end in ends:
                yield range(start, end)
                ends.add(start)
            elif self.words[start - 1] == "{" and self.partners.get(start - 1, 0) >= stop:
                return

    def past_body(self, start: int) -> int | None:
        """The index after the statement that starts here, even as a braceless body, or None."""
        words = self.words
        heads: list[str] = []  # the keywords whose bodies have begun, from the outermost
        at: int | None = start
        while at is not None and words[at] not in _NO_STATEMENT:
            if words[at] in _HAVE_A_HEAD and words[at + 1] == "(":
                heads.append(words[at])
                at = self.past(at + 1)
            elif words[at] == "do":
                heads.append(words[at])
                at += 1
            elif past_label := self._index_after_label(at):
                at = past_label
            else:
                at = self._end_of_plain_statement(at)
                while at is not None and heads:
                    head = heads.pop()
                    if head == "if" and words[at] == "else":
                        at += 1
                        break
                    if head == "do":
                        at = self._end_of_plain_statement(at) if words[at] == "while" else None
                else:
                    return at
        return None

    def _end_of_plain_statement(self, start: int) -> int | None:
        words, at = self.words, start
        has_value = False
        while (following := self.past(at)) is not None:
            if words[at] == ";":
                return following
            has_value |= words[at] in ("=", "new", "->", "switch")
            if words[at] == "{" and not has_value:
                if words[start] not in ("{", "try"):  # a declaration with a body
                    return None
                if words[following] not in ("catch", "finally"):
                    return following
            at = following
        return None


class Code(Words):
    """The tokens of a place in a file."""

    respelled: "Code | None" = None
    """The same in its canonical spelling, once that is needed. Kept here, it goes with the file."""

    def __init__(self, place: Place) -> None:
        self.place = place
        found = _find_tokens(place.file.code, place.start, place.end)
        words = [token[1] for token in found]
        self._ends = [*map(re.Match.end, found)]
        self._starts = [*map(sub, self._ends, map(len, words))]
        super().__init__(map(_without_layout, words) if '"""' in place.text else words)
        if self.stray_bracket is not None:
            raise place.file.error(self._starts[self.stray_bracket], "syntax error")

    @cached_property
    def tokens(self) -> list[Token]:
        return [*map(Token, self.words, self._starts, self._ends)]

    @property
    def written(self) -> "Code":
        """The same code in the file's own spelling."""
        return self

    def index_from(self, offset: int) -> int:
        """The index of the first token at or after an offset of the file, or else of the last."""
        return min(bisect_left(self._starts, offset), len(self._starts) - 1)

    def between(self, first: int, stop: int) -> Place:
        return Place(self.place.file, self._starts[first], self._ends[stop - 1])

    def cuts_a_declaration(self, start: int, end: int) -> bool:
        """Whether a span of the file has only a part of what is one statement there."""
        return False

    def as_written(self, first: int, stop: int) -> range:
        """The indexes that these tokens have in the file's own spelling."""
        return range(first, stop)


def tokens(code: str, start: int = 0, end: int | None = None) -> list[Token]:
    """Each token with its offsets, in code whose comments are blanked."""
    found = _find_tokens(code, start, end)
    return [Token(_without_layout(token[1]), *token.span(1)) for token in found]


def words(text: str) -> list[str]:
    """The tokens of a text as strings, without its layout and comments."""
    code = mask(text).code.rstrip()
    return words_between(code, 0, len(code))


def words_between(code: str, start: int, end: int) -> list[str]:
    """The tokens as strings, in a part of some code whose comments are blanked."""
    found = _SPACED_TOKEN.findall(code, start, end)
    return [*map(_without_layout, found)] if '"""' in code[start:end] else found


@lru_cache(maxsize=4096)
def is_name(text: str) -> bool:
    """Whether a token is an identifier or a primitive type."""
    return text not in KEYWORDS and bool(_IDENTIFIER.fullmatch(text))


def logical_lines(text: str) -> list[str]:
    """The lines of a text, with each comment or text block that spans several kept as one."""
    cuts = [found.end() for found in re.finditer("\n", mask(text).skeleton)]
    lines = (text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True))
    return [line for line in lines if line]


def _find_tokens(code: str, start: int, end: int | None) -> list[re.Match[str]]:
    # With blanks at the end, the search would scan them again from each one.
    return [*_SPACED_TOKEN.finditer(code, start, start + len(code[start:end].rstrip()))]


def _without_layout(token: str) -> str:
    if token.startswith('"""'):  # a text block's margin and line endings are layout
        from textwrap import dedent

        return '"""' + dedent(token[3:].replace("\r\n", "\n"))
    return token
