"""Copies of a source text with parts hidden. Each keeps the length, so offsets carry over."""

import re
from collections.abc import Iterator
from io import StringIO
from typing import NamedTuple

Span = tuple[int, int]

_COMMENT = r"//[^\r\n]*|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
LITERAL = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""' r'|"(?:[^"\\\r\n]++|\\.)*+"' r"|'(?:[^'\\\r\n]|\\.)++'"
)
_COMMENT_OR_LITERAL = re.compile(f"{_COMMENT}|{LITERAL}", re.DOTALL)


class Masked(NamedTuple):
    code: str
    """Without comments. ast-grep's patterns trip over a comment in the wrong place."""
    skeleton: str
    """Without comments and the insides of literals: safe to search as text."""


def mask(text: str) -> Masked:
    if text.startswith("\ufeff"):
        text = " " + text[1:]
    code, skeleton, done = StringIO(), StringIO(), 0
    for found in _COMMENT_OR_LITERAL.finditer(text):
        start, end = found.span()
        if text[start] == "/":
            blanked = text[done:start].ljust(end - done)
            code.write(blanked)
            skeleton.write(blanked)
        else:
            code.write(text[done:end])
            skeleton.write(text[done:start] + '"'.ljust(end - start - 1, "_") + '"')
        done = end
    return Masked(code.getvalue() + text[done:], skeleton.getvalue() + text[done:])


def comment_spans(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """The comments that begin in this part of a text. `start` must not lie inside one."""
    for found in _COMMENT_OR_LITERAL.finditer(text, start):
        if end is not None and found.start() >= end:
            return
        if text[found.start()] == "/":
            yield found.span()
