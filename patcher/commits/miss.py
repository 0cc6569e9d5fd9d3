"""Say why a rewrite does not fit: "expected ... but found ..."."""

from collections.abc import Sequence
from typing import NamedTuple

from patcher.commits.fit import Search
from patcher.commits.locals import renamed_pieces
from patcher.commits.model import Rewrite
from patcher.commits.piece import BOUNDARIES, compare
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.java.layout import line_end, line_start
from patcher.java.tokens import is_name
from patcher.matching.miss import LONGEST_QUOTE, expected_but_found, shortened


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
    return Unmatched(rewrite, miss.found, expected_but_found(miss.expected, quote(miss.found)))


def _miss(rewrite: Rewrite, member: Member, is_done: bool) -> _Miss:
    renamed = renamed_pieces(rewrite, member, is_done)
    piece = renamed[0] if renamed else rewrite.piece
    own = piece.side(is_done).words
    found = member.code.words[:-1]
    word, token, words_alike = compare(own, found).find_longest_match()
    # The matcher knows what does not matter, but it needs a first statement to go on from.
    miss = Search(piece, is_done, member).miss(is_loose=bool(rewrite.source))
    reached = miss.step.word.position if miss else 0
    last_end = max((at for at in range(reached) if own[at] in BOUNDARIES), default=0)
    if miss and any(map(is_name, own[:last_end])):
        if not word <= last_end < word + words_alike:  # the longest run does not lead there
            word, token = last_end + 1, miss.at
    elif word or words_alike == len(own):  # then the difference lies before the longest run
        word, token = word - 1, token - 1
    while word >= 0 and own[word : word + 1] == found[token : token + 1] != []:
        word, token = word + 1, token + 1

    token = max(0, min(token, len(found) - 1))
    expected = piece.side(is_done).quote(max(word, 0))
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
    start = max(line_start(text, place.start), place.start - LONGEST_QUOTE // 2)
    return shortened(place.file.code[start : line_end(text, place.start)])
