"""Carry a change from one version of a file to others: what `patcher new` builds rules on.

A `Rewrite` holds a piece of code before and after the change. Pieces are compared token by
token, so layout and comments do not matter. Those of one member must be found in their order,
and in exactly one way; otherwise the rule says that it cannot tell.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from patcher.edit import Edit, comments, past_remark, remove
from patcher.errors import Decline
from patcher.java import JavaFile, Node
from patcher.java.masking import mask
from patcher.java.tokens import Token, logical_lines, tokens, words
from patcher.layout import Style, ends_line, indentation, line_end, line_start, starts_line
from patcher.rule import Finding, State


class Rewrite(NamedTuple):
    owner: str
    """The class, as `Outer.Inner`."""
    member: str
    """The method, constructor or field. Empty for a change between members."""
    before: str
    after: str
    """Both with enough unchanged code around the change to tell its place from any other."""


class _Match(NamedTuple):
    rewrite: Rewrite
    tokens: list[Token]
    is_done: bool

    def covers(self, other: "_Match") -> bool:
        inside = self.tokens[0].start <= other.tokens[0].start
        return inside and other.tokens[-1].end <= self.tokens[-1].end and self is not other


class Unmatched(Decline):
    def __init__(self, rewrite: Rewrite, reason: str) -> None:
        super().__init__(f"cannot tell: {'.'.join(filter(None, rewrite[:2]))} {reason}")
        self.rewrite = rewrite


def judge(file: JavaFile, rewrites: Sequence[Rewrite], summary: str) -> Finding:
    """The state of a file. It is `absent` only where none of the changed members exists."""
    telling = [rewrite for rewrite in rewrites if rewrite.member] or rewrites
    present = [scope for rewrite in telling for scope in _scopes(file, rewrite)]
    if not present:
        return Finding(State.ABSENT, "this version does not have the code to change")
    try:
        matches = _matches(file, rewrites)
    except Unmatched as unmatched:
        at = _scopes(file, unmatched.rewrite) or present
        return Finding(State.AFFECTED, f"cannot tell whether {summary}", at[:1])
    at = [_place(file, match) for match in matches if not match.is_done]
    if not at:
        return Finding(State.FIXED, "the change is made", option="A")
    return Finding(State.AFFECTED if len(at) == len(matches) else State.PARTIAL, summary, at)


def rewrite_all(file: JavaFile, rewrites: Sequence[Rewrite]) -> Iterator[Edit]:
    for match in _matches(file, rewrites):
        if not match.is_done:
            yield from _edits(file, match)


def _scopes(file: JavaFile, rewrite: Rewrite) -> list[Node]:
    """Where to look: the member and its overloads, or the whole class."""
    file.require_intact(re.escape(rewrite.member))
    if not rewrite.member:
        return [node for name, node in file.types if name == rewrite.owner]
    return [m.node for m in file.members if m.name == rewrite.member and m.owner == rewrite.owner]


def _matches(file: JavaFile, rewrites: Sequence[Rewrite]) -> list[_Match]:
    by_scope: dict[tuple[str, str], list[Rewrite]] = {}
    for rewrite in rewrites:
        by_scope.setdefault((rewrite.owner, rewrite.member), []).append(rewrite)
    return [match for group in by_scope.values() for match in _only_reading(file, group)]


def _only_reading(file: JavaFile, rewrites: list[Rewrite]) -> list[_Match]:
    """The one way to find each rewrite, in either form, after the one before it."""
    scopes = [tokens(file.code, scope.start, scope.end) for scope in _scopes(file, rewrites[0])]
    if not scopes:
        raise Unmatched(rewrites[0], "is missing")
    readings: list[list[_Match]] = [[]]
    for rewrite in rewrites:
        longer = []
        for match in (match for scope in scopes for match in _occurrences(scope, rewrite)):
            fitting = (
                r for r in readings if not r or r[-1].tokens[-1].end <= match.tokens[0].start
            )
            longer += [[*reading, match] for reading in fitting][:2]  # two prove ambiguity
        if not (readings := longer):
            raise Unmatched(rewrite, "has neither the old nor the new form of the code")
    if len(readings) > 1:
        doubtful = next(a for a, b in zip(*readings[:2], strict=True) if a is not b)
        raise Unmatched(doubtful.rewrite, "has the code in more than one place")
    return readings[0]


def _occurrences(scope: list[Token], rewrite: Rewrite) -> list[_Match]:
    texts = [token.text for token in scope]
    found = [
        _Match(rewrite, scope[at : at + len(wanted)], is_done)
        for wanted, is_done in ((words(rewrite.before), False), (words(rewrite.after), True))
        for at, text in enumerate(texts)
        if [text] == wanted[:1] and texts[at : at + len(wanted)] == wanted
    ]
    # A change at the very edge of a piece makes one form a part of the other.
    return [match for match in found if not any(other.covers(match) for other in found)]


def _place(file: JavaFile, match: _Match) -> Node:
    """The smallest node at the first token that changes."""
    pairs = zip(match.tokens, words(match.rewrite.after), strict=False)
    token = next((token for token, word in pairs if token.text != word), match.tokens[-1])
    node = next(s for s in _scopes(file, match.rewrite) if s.start <= token.start < s.end)
    while inner := [child for child in node.children if child.start <= token.start < child.end]:
        node = inner[0]
    return node


def _edits(file: JavaFile, match: _Match) -> Iterator[Edit]:
    """Redo the change line by line, so that the lines around it stay as the file has them."""
    old, new = (logical_lines(text.lstrip("\n").rstrip() + "\n") for text in match.rewrite[2:])
    first_token = [0, *accumulate(len(words(line)) for line in old)]
    margin = len(indentation(next(line for line in old if words(line))))
    style = Style.at(file, match.tokens[0].start)

    for tag, i1, i2, j1, j2 in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        first, last = first_token[i1], first_token[i2]
        gone, previous, following = (
            match.tokens[first:last],
            match.tokens[:first],
            match.tokens[last:],
        )
        near = previous[-1].end if previous else match.tokens[0].start
        far = following[0].start if following else match.tokens[-1].end
        added = [style.shifted(line, margin) for line in new[j1:j2]]
        dropped = {_gist(comment) for comment in _comments_of("".join(old[i1:i2]))}

        start, end = (gone[0].start, gone[-1].end) if gone else (near, near)
        # The change's own comments go with its code. Any others are the user's, and stay.
        for span in file.comments_in(near, max(far, line_end(file.text, end))):
            if _gist(file.text[slice(*span)]) in dropped and not start <= span[0] < end:
                if added and gone and span[0] >= end and not file.text[end : span[0]].strip():
                    end = span[1]
                else:
                    yield remove(file, *span, keep=lambda comment: False)
        kept = [comment for comment in comments(file, start, end) if _gist(comment) not in dropped]
        if gone and not added:
            yield remove(file, start, end, keep=kept.__contains__)
        elif gone:
            margin_here = Style.at(file, start).indent
            yield _lines_at(file, start, end, [*(margin_here + c for c in kept), *added], style)
        elif added and following and not (i1 and words(old[i1 - 1])):
            yield _lines_at(file, far, far, [*added, Style.at(file, far).indent], style)
        elif added:
            at = past_remark(file, near)
            yield _lines_at(file, at, at, ["", *added], style)


def _lines_at(file: JavaFile, start: int, end: int, lines: list[str], style: Style) -> Edit:
    text = style.newline.join(lines)
    if lines[-1].strip() and "//" in lines[-1] and not ends_line(file.skeleton, end):
        text += style.line_break  # or the comment would swallow the rest of the line
    if starts_line(file.text, start):
        return Edit(file, line_start(file.text, start), end, text)
    return Edit(file, start, end, text.lstrip(" \t"))


def _comments_of(text: str) -> list[str]:
    return [text[start:end] for start, end in mask(text).comments]


def _gist(comment: str) -> str:
    return " ".join(comment.replace("*", " ").split())
