"""Split a pattern into words, and compile the words into ops for the matcher.

`patcher.form` describes the syntax.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import cache, cached_property
from typing import Any, NamedTuple

from patcher.java.masking import mask
from patcher.java.tokens import STATEMENT_ENDS, TOKEN

Names = Mapping[str, str]
"""What each `$hole` stands for."""

OPAQUE = "#"
"""Stands for any part of a pattern that is not one token of Java."""

_GROUP_MARK = r"\([|?*]|[|?*]\)"
# The dots of varargs touch their type, or stand before the last parameter's name.
_GAP = r"(?<![\w\]>])\.\.\.(?!\s*[\w$]+\s*\))(?: any)?(?: not\([^)]*\))?"
_WORD = re.compile(f"{_GROUP_MARK}|{_GAP}|@@|{TOKEN}")


class WordKind(Enum):
    JAVA = auto()
    """A token, or another spelling of it."""
    EXACT = auto()
    """A token that the rule changes, so that no tolerance applies to it."""
    NAME = auto()
    """`$name`"""
    WILDCARD = auto()
    """`$$expression` or `$$$list`"""
    MESSAGE = auto()
    GAP = auto()
    SKIP = auto()
    """`@@`: on to any later statement of the member, in whatever block."""
    FORK = auto()
    """A mark of `(| a | b |)`, `(? a ?)` or `(* a *)`."""
    FORM = auto()
    """A nested form's name. As an op, it enters one version of a form."""
    LEAVE = auto()
    END = auto()


TOKEN_KINDS = (WordKind.JAVA, WordKind.EXACT)
_ONE_TOKEN_KINDS = (*TOKEN_KINDS, WordKind.NAME, WordKind.MESSAGE)


class Word(NamedTuple):
    kind: WordKind
    text: str
    line: int = 0
    position: int = 0
    """The word's index in its line. A word made by a tolerance or a spelling takes the index of the
    written word that it replaces or stands beside."""
    is_extra: bool = False
    """A tolerance has added the word, as with a message that the code may have."""
    bars_final: bool = False
    """The matcher may not skip a `final` before this word, since the rule adds or removes it."""

    @property
    def java(self) -> str:
        """The word's text, or OPAQUE if it is not one token of Java."""
        return self.text if self.kind in _ONE_TOKEN_KINDS else OPAQUE

    @property
    def is_wildcard(self) -> bool:
        return self.kind is WordKind.WILDCARD

    @property
    def is_expression(self) -> bool:
        return self.is_wildcard and not self.text.startswith("$$$")


class FormScope(NamedTuple):
    """What all the ops of one version of a form share, mostly to decide what may be skipped."""

    lines: Sequence[str] = ()
    never: frozenset[str] = frozenset()
    """Words and holes that no statement in between may name."""
    named: frozenset[str] = frozenset()
    """The holes and variables that the form, or one around it, names."""
    declared: Callable[[], frozenset[str]] = frozenset
    """Returns the holes that the form declares as variables. Lazy: it is slow and rarely needed."""
    other_lines: Mapping[int, Sequence[frozenset[str]]] = {}
    """By line number: what other versions have there. See `FormVersion.other_lines`."""
    ignores_annotation: Callable[[str], bool] = lambda name: False
    """Whether the code may have this annotation before a header, though the pattern lacks it."""
    is_exact: bool = False
    """Whether the tokens must follow each other with nothing in between."""
    is_changed: bool = False
    """Whether this is the form as a fix leaves it."""


class Op:
    """One instruction of a compiled pattern, as in a regex engine.

    An op matches one word, and the matcher goes on to `next`. At a fork, it tries each of the
    `branches` instead.
    """

    branches: Sequence[Op] = ()
    is_optional = False

    def __init__(self, word: Word, scope: FormScope, next: Op | None = None) -> None:
        self.word = word
        self.kind = word.kind
        self.text = word.text
        self.is_token = word.kind in TOKEN_KINDS
        self.scope = scope
        self.next = next

    @cached_property
    def first_tokens(self) -> frozenset[str] | None:
        """The tokens with which a match from this op can begin. None means any token."""
        if self.is_token:
            return frozenset([self.text, "final", "@"])
        following = [self.enter()] if isinstance(self, FormEntry) else self.branches
        if self.text == "*)":  # it leads back to itself
            return None
        options = [op.first_tokens for op in following]
        if not options or None in options:
            return None
        return frozenset().union(*filter(None, options))


class FormEntry(Op):
    """The op that enters one version of a form. That version is compiled on first use."""

    def __init__(
        self, form: Any, version: Any, outer: FormScope, compile: Callable[[], Op]
    ) -> None:
        super().__init__(Word(WordKind.FORM, ""), outer)
        self.form, self.version = form, version
        self._compile: Callable[[], Op] | None = compile

    def enter(self) -> Op:
        if self._compile:
            self.next, self._compile = self._compile(), None  # frees the file it refers to
        assert self.next
        return self.next


@cache
def words_of(line: str, number: int = 0) -> list[Word]:
    return [Word(_kind(text), text, number, at) for at, text in enumerate(texts_of(line))]


@cache
def texts_of(line: str) -> list[str]:
    return _WORD.findall(without_comment(line))


@cache
def token_count(line: str) -> int:
    return [*map(_kind, texts_of(line))].count(WordKind.JAVA)


def without_comment(line: str) -> str:
    if is_comment(line):
        return ""
    return mask(line).code.rstrip() if "/" in line else line


def spaces_before(line: str) -> list[str]:
    """For each word of a pattern's line: a space if it has one before it."""
    return [
        " " if line.endswith(" ", 0, found.start()) else ""
        for found in _WORD.finditer(without_comment(line))
    ]


def ends_statement(line: str) -> bool:
    """Whether a pattern's line is complete, so that the next line does not continue it."""
    words = [word for word in words_of(line) if word.kind is not WordKind.FORK]
    if not words or re.fullmatch(r"\s*(@[\w.]+(\(.*\))?|(case .*|default):)", line):
        return True  # a comment, an annotation or a label
    is_gap = words[-1].kind in (WordKind.GAP, WordKind.SKIP)
    return is_gap or words[-1].text in STATEMENT_ENDS or is_nested_form(words[-1])


def unclosed(lines: Sequence[str], brackets: str = "{}") -> int:
    """How many of these brackets a pattern's lines leave open; negative if they close more."""
    texts = [text for line in lines for text in texts_of(line)]
    return texts.count(brackets[0]) - texts.count(brackets[1])


def is_nested_form(word: Word) -> bool:
    return word.kind is WordKind.NAME and len(word.text) > 2 and word.text.isupper()


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(("//", "/*"))


@cache
def _kind(text: str) -> WordKind:
    if text in ("(|", "|", "|)", "(?", "?)", "(*", "*)"):
        return WordKind.FORK
    if text.startswith("$$"):
        return WordKind.WILDCARD
    if text.startswith("$"):
        return WordKind.NAME
    if text.startswith("..."):
        return WordKind.GAP
    if text == "@@":
        return WordKind.SKIP
    return WordKind.MESSAGE if text.endswith('..."') else WordKind.JAVA


def link(
    words: Sequence[Word],
    scope: FormScope,
    then: Op | None = None,
    nested: Callable[[Word, Op], Op] | None = None,
) -> Op:
    """Chain words into ops that lead to `then`, or to the end, and return the first op.

    `nested` compiles a nested form, given its name and the op that follows it.
    """
    op = then or Op(Word(WordKind.END, ""), scope)
    groups: list[tuple[Op, Op]] = []  # for each open group: its fork, and the op after a branch
    form, mark = WordKind.FORM, WordKind.FORK  # looking them up on the enum is slow
    for word in reversed(words):
        if word.kind is form and nested:
            op = nested(word, op)
        elif word.kind is not mark:
            op = Op(word, scope, op)
            if groups:
                op.is_optional = any(fork.text != "|)" for fork, _ in groups)
        elif word.text.endswith(")"):
            fork = Op(word, scope)
            if word.text != "|)":  # the group may be left out
                fork.branches = [op]
            if word.text == "*)":  # it repeats
                op = fork
            groups.append((fork, op))
        else:
            fork, branch_end = groups[-1]
            fork.branches = [op, *fork.branches]
            op = branch_end if word.text == "|" else groups.pop()[0]
    return op
