"""Copies of a source text with parts hidden. Each keeps the length, so offsets carry over."""

import re
from typing import NamedTuple

Span = tuple[int, int]

_COMMENT = r"//[^\r\n]*|/\*.*?(?:\*/|\Z)"
LITERAL = (
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"""' r'|"(?:[^"\\\r\n]++|\\.)*+"' r"|'(?:[^'\\\r\n]|\\.)++'"
)
_COMMENT_OR_LITERAL = re.compile(f"{_COMMENT}|{LITERAL}", re.DOTALL)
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
    code: list[str] = []
    skeleton: list[str] = []
    comments, done = [], 0
    for found in _COMMENT_OR_LITERAL.finditer(text):
        start, end = found.span()
        between, done = text[done:start], end
        if text[start] == "/":
            comments.append((start, end))
            blank = "\n".join(" " * len(line) for line in found[0].split("\n"))
            code += between, blank
            skeleton += between, blank
        else:
            code += between, found[0]
            skeleton += between, '"'.ljust(end - start - 1, "_") + '"'
    return Masked("".join(code) + text[done:], "".join(skeleton) + text[done:], comments)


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


def blank(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += text[done:start], " " * (end - start)
        done = end
    return "".join(pieces) + text[done:]
