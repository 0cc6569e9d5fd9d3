"""Copies of a source text with parts hidden. Each keeps the length, so offsets carry over."""

import re
from itertools import accumulate
from typing import NamedTuple

Span = tuple[int, int]

_COMMENT = r"//[^\r\n]*|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
LITERAL = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""' r'|"(?:[^"\\\r\n]++|\\.)*+"' r"|'(?:[^'\\\r\n]|\\.)++'"
)
_COMMENT_OR_LITERAL = re.compile(f"({_COMMENT}|{LITERAL})", re.DOTALL)
_BRACE = re.compile(r"[{}]")
_ENDS_SIGNATURE = re.compile(r"\)\s*+(?:throws\b[^()]*+)?\Z")
_RECORD = re.compile(r"\brecord\s+\w+\s*[(<]")


class Masked(NamedTuple):
    code: str
    """Without comments. ast-grep's patterns trip over a comment in the wrong place."""
    skeleton: str
    """Without comments and the insides of literals: safe to search as text."""
    comments: list[Span]


def mask(text: str) -> Masked:
    if text.startswith("\ufeff"):
        text = " " + text[1:]
    parts = _COMMENT_OR_LITERAL.split(text)  # code, then a comment or a literal, and so on
    ends = list(accumulate(map(len, parts)))
    code, skeleton, comments = parts, parts.copy(), []
    for index in range(1, len(parts), 2):
        part = parts[index]
        if part[0] == "/":
            comments.append((ends[index - 1], ends[index]))
            code[index] = skeleton[index] = " " * len(part)
        else:
            skeleton[index] = '"'.ljust(len(part) - 1, "_") + '"'
    return Masked("".join(code), "".join(skeleton), comments)


def method_bodies(skeleton: str) -> list[Span]:
    """The insides of the outermost blocks that follow a signature.

    Raises ValueError where the braces do not pair up.
    """
    bodies: list[Span] = []
    depth, previous = 0, 0
    body_depth = body_start = 0
    for brace in _BRACE.finditer(skeleton):
        at = brace.start()
        if brace[0] == "{":
            depth += 1
            if not body_depth:
                head = skeleton[previous:at].rpartition(";")[2]
                if _ENDS_SIGNATURE.search(head) and not _RECORD.search(head):
                    body_depth, body_start = depth, at + 1
        elif depth == 0:
            raise ValueError("syntax error: it closes more braces than it opens")
        else:
            if depth == body_depth:
                bodies.append((body_start, at))
                body_depth = 0
            depth -= 1
        previous = at
    if depth:
        raise ValueError("a brace is never closed: the file is cut short, or has a syntax error")
    return bodies
