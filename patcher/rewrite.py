"""Carry a change from one version of a file to others: what `patcher new` builds rules on.

A `Rewrite` holds a piece of code before and after the change. Pieces are compared token by
token, so layout and comments do not matter. Those of one member must be found in their order,
and in exactly one way; otherwise the rule says that it cannot tell.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from patcher.edit import Edit
from patcher.engine.redo import has_comments_of, redo
from patcher.errors import Decline
from patcher.java import JavaFile, Member, Place
from patcher.java.tokens import Token, tokens, words
from patcher.rule import Finding, State


class Rewrite(NamedTuple):
    owner: str
    """The class, as `Outer.Inner`."""
    member: str
    """The method, constructor or field. Empty for a change between members."""
    before: str
    after: str
    """Both with enough unchanged code around the change to tell its place from any other."""

    @property
    def changes_code(self) -> bool:
        """If not, it changes comments: it says nothing of a file's state, and may be missed."""
        return words(self.before) != words(self.after)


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
    rewrites = [rewrite for rewrite in rewrites if rewrite.changes_code]
    telling = [rewrite for rewrite in rewrites if rewrite.member] or rewrites
    present = [scope for rewrite in telling for scope in _scopes(file, rewrite)]
    if not present:
        return Finding(State.ABSENT, "this version does not have the code to change")
    try:
        matches = _matches(file, rewrites)
    except Unmatched as unmatched:
        at = _scopes(file, unmatched.rewrite) or present
        return Finding(State.AFFECTED, f"cannot tell whether {summary}", at[:1])
    places = [_place(file, match) for match in matches if not match.is_done]
    if not places:
        return Finding(State.FIXED, "the change is made", option="A")
    return Finding(
        State.AFFECTED if len(places) == len(matches) else State.PARTIAL, summary, places
    )


def rewrite_all(file: JavaFile, rewrites: Sequence[Rewrite]) -> Iterator[Edit]:
    for match in _matches(file, [rewrite for rewrite in rewrites if rewrite.changes_code]):
        if not match.is_done:
            yield from redo(file, match.tokens, match.rewrite.before, match.rewrite.after)
    for rewrite in (rewrite for rewrite in rewrites if not rewrite.changes_code):
        with suppress(Unmatched):
            (match,) = _matches(file, [rewrite])
            if has_comments_of(file, match.tokens, rewrite.before):
                yield from redo(file, match.tokens, rewrite.before, rewrite.after)


def _scopes(file: JavaFile, rewrite: Rewrite) -> list[Member]:
    """Where to look: the member and its overloads, or the whole class."""
    if not rewrite.member:
        return [each for each in file.classes if each.full_name == rewrite.owner]
    return [
        m for m in file.members if m.name == rewrite.member and m.owner == rewrite.owner and m.node
    ]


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
    old, new = words(rewrite.before), words(rewrite.after)
    forms = [(old, False)] if old == new else [(old, False), (new, True)]
    found = [
        _Match(rewrite, scope[at : at + len(wanted)], is_done)
        for wanted, is_done in forms
        for at, text in enumerate(texts)
        if [text] == wanted[:1] and texts[at : at + len(wanted)] == wanted
    ]
    # A change at the very edge of a piece makes one form a part of the other.
    return [match for match in found if not any(other.covers(match) for other in found)]


def _place(file: JavaFile, match: _Match) -> Place:
    """The first token that changes."""
    pairs = zip(match.tokens, words(match.rewrite.after), strict=False)
    token = next((token for token, word in pairs if token.text != word), match.tokens[-1])
    return Place(file, token.start, token.end)
