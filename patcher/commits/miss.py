"""Say why a rewrite does not fit: "expected ... but found ..."."""

from collections.abc import Sequence
from difflib import Match
from typing import NamedTuple

from patcher.commits.fit import FitSearch
from patcher.commits.hunk import BOUNDARIES, compare
from patcher.commits.locals import renamed_hunks
from patcher.commits.model import Rewrite
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.java.layout import line_end, line_start
from patcher.java.tokens import is_name
from patcher.matching.mismatch import LONGEST_QUOTE, Mismatch, expected_but_found, shortened


class Unmatched(Unrecognised):
    def __init__(self, rewrite: Rewrite, at: Place, difference: str) -> None:
        super().__init__(at, f"in {rewrite.name}, {difference}")
        self.rewrite = rewrite


class _SideDifference(NamedTuple):
    words_alike: int
    is_done: bool
    expected: str
    found: Place


def nearest_miss(rewrite: Rewrite, members: Sequence[Member]) -> Unmatched:
    """The error that quotes the first difference from the side that is most like the code.

    In a tie, the old side is quoted.
    """
    misses = [
        _first_difference(rewrite, member, is_done)
        for member in members
        for is_done in (False, True)
        if rewrite.hunk.side(is_done).words
    ]
    miss = min(misses, key=lambda each: (-each.words_alike, each.is_done))
    return Unmatched(rewrite, miss.found, expected_but_found(miss.expected, quote(miss.found)))


def _first_difference(rewrite: Rewrite, member: Member, is_done: bool) -> _SideDifference:
    renamed = renamed_hunks(rewrite, member, is_done)
    hunk = renamed[0] if renamed else rewrite.hunk
    own = hunk.side(is_done).words
    found = member.code.words[:-1]
    longest = compare(own, found).find_longest_match()
    miss = FitSearch(hunk, is_done, member).mismatch(is_loose=bool(rewrite.source))
    in_hunk, in_code = _where_to_compare(own, longest, miss)
    while 0 <= in_hunk < len(own) and found[in_code : in_code + 1] == [own[in_hunk]]:
        in_hunk += 1
        in_code += 1
    in_code = max(0, min(in_code, len(found) - 1))
    expected = hunk.side(is_done).quote(max(in_hunk, 0))
    place = member.code.between(in_code, in_code + 1)
    return _SideDifference(longest.size, is_done, expected, place)


def _where_to_compare(own: list[str], longest: Match, miss: Mismatch | None) -> tuple[int, int]:
    """Where to start looking for the first difference: an index in the hunk and one in the code.

    If the matcher got past a whole statement, use the place where it stopped, because it ignores
    harmless differences. Otherwise use `longest`, the longest run of words that the two share.
    """
    reached = miss.op.word.position if miss else 0
    statement_end = max((at for at in range(reached) if own[at] in BOUNDARIES), default=0)
    if miss and any(map(is_name, own[:statement_end])):
        leads_there = longest.a <= statement_end < longest.a + longest.size
        return (longest.a, longest.b) if leads_there else (statement_end + 1, miss.at)
    differs_before_it = longest.a > 0 or longest.size == len(own)
    return (longest.a - 1, longest.b - 1) if differs_before_it else (longest.a, longest.b)


def missing_member(rewrite: Rewrite, file: JavaFile) -> Unmatched:
    """The error for a file that lacks the member which a rewrite edits."""
    wanted = f"`{rewrite.member}`" if rewrite.member else "this class"
    namesakes = [m for m in file.members if m.name and m.name == rewrite.short_name]
    if not namesakes:
        return Unmatched(rewrite, file.classes[0].head, f"expected {wanted}, but it is not there")
    near = namesakes[0]
    difference = f"expected {wanted}, but found only `{near.owner}.{near.signature}`"
    return Unmatched(rewrite, near.head, difference)


def quote(place: Place) -> str:
    """The text of the line on which a place starts, or of the near part of a long one."""
    text = place.file.text
    start = max(line_start(text, place.start), place.start - LONGEST_QUOTE // 2)
    return shortened(place.file.code[start : line_end(text, place.start)])
