"""Say why a rewrite does not fit: "expected ... but found ..."."""

from collections.abc import Sequence
from typing import NamedTuple

from patcher.commits.locals import renamed_pieces
from patcher.commits.model import Rewrite
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.java.layout import line_end, line_start

_LONGEST_QUOTE = 120


class Unmatched(Unrecognised):
    def __init__(self, rewrite: Rewrite, at: Place, difference: str) -> None:
        super().__init__(at, f"in {rewrite.name}, {difference}")
        self.rewrite = rewrite


class _Miss(NamedTuple):
    words_alike: int
    is_done: bool
    expected: str
    found: Place


def nearest_miss(rewrite: Rewrite, members: Sequence[Member]) -> Unmatched:
    """Where the form that comes nearest first differs. In a tie, that is the old form."""
    misses = [
        _miss(rewrite, member, is_done)
        for member in members
        for is_done in (False, True)
        if rewrite.piece.side(is_done).words
    ]
    miss = min(misses, key=lambda each: (-each.words_alike, each.is_done))
    difference = f"expected `{_short(miss.expected)}` but found `{quote(miss.found)}`"
    return Unmatched(rewrite, miss.found, difference)


def _miss(rewrite: Rewrite, member: Member, is_done: bool) -> _Miss:
    renamed = renamed_pieces(rewrite, member, is_done)
    piece = renamed[0] if renamed else rewrite.piece
    words_alike, word, token = piece.difference(member.code, is_done, bool(rewrite.source))
    expected = piece.side(is_done).quote(word)
    return _Miss(words_alike, is_done, expected, member.code.between(token, token + 1))


def missing_member(rewrite: Rewrite, file: JavaFile) -> Unmatched:
    wanted = f"`{rewrite.member}`" if rewrite.member else "this class"
    namesakes = [m for m in file.members if m.name and m.name == rewrite.short_name]
    if not namesakes:
        return Unmatched(rewrite, file.classes[0].head, f"expected {wanted}, but it is not there")
    near = namesakes[0]
    difference = f"expected {wanted}, but found only `{near.owner}.{near.signature}`"
    return Unmatched(rewrite, near.head, difference)


def quote(place: Place) -> str:
    """The line on which a place starts, or the part of a long one that is near it."""
    text = place.file.text
    start = max(line_start(text, place.start), place.start - _LONGEST_QUOTE // 2)
    return _short(place.file.code[start : line_end(text, place.start)])


def _short(code: str) -> str:
    return " ".join(code.split())[:_LONGEST_QUOTE]
