"""A hunk as tokens: its old side, its new side, and what changes between them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from patcher.java.masking import mask
from patcher.java.tokens import Token, is_name, tokens, words_between

T = TypeVar("T")
BOUNDARIES = ("{", "}", ";", "")
_MOST_PAIRS = 1_000_000


def compare(a: Sequence[T], b: Sequence[T]) -> SequenceMatcher[T]:
    """Compare two sequences with difflib, less precisely if they are very long.

    A precise comparison of something like a large array of constants would take minutes.
    """
    return SequenceMatcher(None, a, b, autojunk=len(a) * len(b) > _MOST_PAIRS)


class HunkSide:
    """One side of a hunk: its code before the change, or after it."""

    def __init__(self, text: str) -> None:
        self.text = text
        masked = mask(text)
        self._code = masked.code
        code_lines = re.finditer(r"\S(?:.*\S)?", masked.skeleton)
        self.lines = [tuple(words_between(masked.code, *line.span())) for line in code_lines]
        """The tokens of each line of code. Line breaks in a comment or text block do not count."""
        self.words = [word for line in self.lines for word in line]
        self.starts = list(accumulate(map(len, self.lines), initial=0))
        """The index of each line's first word."""

    @cached_property
    def _tokens(self) -> list[Token]:
        return tokens(self._code)

    def is_variable(self, at: int) -> bool:
        is_qualified = self.words[at - 1 : at] in (["."], ["::"])
        is_called = self.words[at + 1 : at + 2] == ["("]
        return is_name(self.words[at]) and not is_qualified and not is_called

    def quote(self, at: int) -> str:
        """The line of code that has the word at this index."""
        start = self._tokens[min(at, len(self.words) - 1)].start
        return self._code[self._code.rfind("\n", 0, start) + 1 :].partition("\n")[0]

    def with_words(self, others: Mapping[int, str]) -> str:
        """The text with the words at these indexes replaced. An empty string deletes the word."""
        text = ""
        done = 0
        for at, other in sorted(others.items()):
            text += self.text[done : self._tokens[at].start] + other
            done = self._tokens[at].end
            if other:
                continue
            # Delete a space beside the deleted word too.
            if self.text.startswith((";", ")"), done):
                text = text.rstrip(" ")
            elif text.endswith((" ", "(")) and self.text.startswith(" ", done):
                done += 1
        return text + self.text[done:]

    def renamed(self, names: Mapping[str, str]) -> str:
        """The text with names replaced. The key `n` renames a variable, and `f(` a method."""
        keys = (w if self.is_variable(at) else f"{w}(" for at, w in enumerate(self.words))
        return self.with_words({at: names[key] for at, key in enumerate(keys) if key in names})


class RangePair(NamedTuple):
    """Where one difference is in a hunk: its indexes in the old side and in the new side.

    `old` is empty for an insertion, and `new` is empty for a deletion.
    """

    old: range
    new: range

    def indexes(self, is_done: bool) -> range:
        return self.new if is_done else self.old


class Hunk:
    """Some code before and after a change. `is_done` chooses the new side over the old."""

    def __init__(self, before: str, after: str) -> None:
        self.old = HunkSide(before)
        self.new = HunkSide(after)
        self.changes_code = self.old.words != self.new.words

    def side(self, is_done: bool) -> HunkSide:
        return self.new if is_done else self.old

    def renamed(self, names: Mapping[str, str]) -> Hunk:
        return hunk_of(self.old.renamed(names), self.new.renamed(names)) if names else self

    @cached_property
    def changed_lines(self) -> list[RangePair]:
        """The word indexes, before and after, of each block of changed lines."""
        old_starts, new_starts = self.old.starts, self.new.starts
        return [
            RangePair(range(old_starts[i1], old_starts[i2]), range(new_starts[j1], new_starts[j2]))
            for tag, i1, i2, j1, j2 in compare(self.old.lines, self.new.lines).get_opcodes()
            if tag != "equal"
        ]

    @cached_property
    def changed_words(self) -> list[RangePair]:
        """The word indexes, in both sides, of each run of changed words.

        If `f(x, 1);` becomes `f(x, 2);`, this covers only the `1` and the `2`, whereas
        `changed_lines` covers the whole line.
        """
        found = []
        for old, new in self.changed_lines:
            if len(old) * len(new) > _MOST_PAIRS:
                found.append(RangePair(old, new))
                continue
            old_words = self.old.words[old.start : old.stop]
            new_words = self.new.words[new.start : new.stop]
            opcodes = compare(old_words, new_words).get_opcodes()
            found += [
                RangePair(old[i:j], new[k:m]) for tag, i, j, k, m in opcodes if tag != "equal"
            ]
        return found

    def changed_indexes(self, is_done: bool) -> set[int]:
        return {at for edit in self.changed_words for at in edit.indexes(is_done)}

    def unchanged(self, is_done: bool) -> list[int]:
        """The indexes of one side's words that the other side has too."""
        changed = self.changed_indexes(is_done)
        return [at for at in range(len(self.side(is_done).words)) if at not in changed]

    def in_changed_lines(self, is_done: bool) -> list[int]:
        """The indexes of all of one side's words in the lines that change."""
        return [at for lines in self.changed_lines for at in lines.indexes(is_done)]

    def statements(self, is_done: bool) -> list[list[str]]:
        """The statements that only this side has, each as a list of words.

        A block that is all new counts as one statement: `if (a) { b(); }`. If only its first line
        is new, the statement is `if (a) {`.
        """
        own = _clauses(self.side(is_done).words)
        opcodes = compare(own, _clauses(self.side(not is_done).words)).get_opcodes()
        changed = (own[i1:i2] for tag, i1, i2, _, _ in opcodes if tag != "equal")
        return [each for run in changed for each in _joined_blocks(run) if any(map(is_name, each))]

    @cached_property
    def watched_names(self) -> frozenset[str]:
        """The names that an extra statement between the hunk's lines must not use.

        They are all the hunk's variables, and the fields and methods in its changed lines. If the
        hunk changes `in.read();`, a loose fit may skip `log();`, but not `in.reset();`.
        """
        found = set()
        for is_done in (False, True):
            side = self.side(is_done)
            changing = set(self.in_changed_lines(is_done))
            for at, (word, following) in enumerate(pairwise(side.words)):
                is_type = is_name(following) or (word[0].isupper() and following not in ("(", "="))
                is_own = side.is_variable(at) or side.words[at - 2 : at] == ["this", "."]
                if is_name(word) and not is_type and (is_own or at in changing):
                    found.add(word)
        return frozenset(found)


hunk_of = lru_cache(maxsize=4096)(Hunk)


def _clauses(own: list[str]) -> list[tuple[str, ...]]:
    """The words, cut after each `;`, `{` and `}` outside parentheses."""
    found = []
    start = depth = 0
    for at, word in enumerate(own):
        if word == "(":
            depth += 1
        elif word == ")":
            depth = max(0, depth - 1)
        elif word in BOUNDARIES and not depth:
            found.append(tuple(own[start : at + 1]))
            start = at + 1
    return [*found, tuple(own[start:])]


def _joined_blocks(clauses: Sequence[tuple[str, ...]]) -> list[list[str]]:
    """Merge each complete block into one item: `if (a) {`, `b();`, `}` become `if (a) { b(); }`."""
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
