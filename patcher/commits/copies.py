"""Where else a file has a piece's code: elsewhere in its member, or in another member."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from patcher.commits.fit import Fit
from patcher.commits.locals import read_all
from patcher.commits.model import Rewrite
from patcher.commits.piece import BOUNDARIES
from patcher.java import JavaFile, Member, Place
from patcher.java.tokens import TokenSearch, is_name

_FEWEST_TELLING_WORDS = 9  # `{ return false; }` in another method is no copy of this one
_BEFORE_A_STATEMENT = (*BOUNDARIES, ")", "else", ":", "->", "final")


class Repeats:
    """Finds a piece's statements in its member, outside these fits. `this.` does not count."""

    def __init__(self, member: Member, fits: Sequence[Fit]) -> None:
        self._member = member
        self._taken = sorted((fit.place for fit in fits), key=lambda place: place.start)

    @cached_property
    def _kept(self) -> list[int]:
        return _indexes_without_this(self._member.code.words)

    @cached_property
    def _search(self) -> TokenSearch:
        words = self._member.code.words
        return TokenSearch([words[at] for at in self._kept])

    def of_other_form(self, rewrite: Rewrite, fit: Fit) -> dict[str, list[Place]]:
        """Each statement that only the other form has, as the source wrote it, and its places."""
        if rewrite.is_whole:
            return {}
        in_source = rewrite.piece.statements(not fit.is_done)
        with_own_names = fit.piece.statements(not fit.is_done)
        return {
            " ".join(statement): list(self._places(own))
            for statement, own in zip(in_source, with_own_names, strict=False)
        }

    def _places(self, statement: Sequence[str]) -> Iterator[Place]:
        run = [statement[at] for at in _indexes_without_this(statement)]
        for start in self._search.starts(run):
            if self._search.words[start - 1] not in _BEFORE_A_STATEMENT:
                continue
            last = self._kept[start + len(run) - 1]
            place = self._member.code.between(self._kept[start], last + 1)
            if not self._is_taken(place.start):
                yield place

    def _is_taken(self, offset: int) -> bool:
        above = bisect_right(self._taken, offset, key=lambda place: place.start)
        return above > 0 and offset < self._taken[above - 1].end


def _indexes_without_this(words: Sequence[str]) -> list[int]:
    dots = {at for at in range(1, len(words)) if words[at] == "." and words[at - 1] == "this"}
    return [at for at in range(len(words)) if at not in dots and at + 1 not in dots]


def copies(
    file: JavaFile, rewrite: Rewrite, is_done: bool, *, besides: Collection[Member]
) -> Iterator[Member]:
    """The members that have this form, whatever its locals' names; a whole method's overloads."""
    run = telling_words(rewrite, is_done) if rewrite.member else []
    free = {each.name for each in read_all([*rewrite.locals(False), *rewrite.locals(True)])}
    # Looking for a few long names rules out most members without reading their tokens.
    longest = sorted({w for w in run if is_name(w) and w not in free}, key=len, reverse=True)[:3]
    overloaded = rewrite.short_name if rewrite.is_whole and rewrite.is_method else None
    length = sum(len(word) for word in run if word not in free and not word.startswith('"""'))
    for member in file.members:
        if member in besides:
            continue
        if member.name == overloaded and member.owner == rewrite.owner:
            yield member
        elif run and length <= member.end - member.start and all(map(member.find_name, longest)):
            starts = member.code.search.starts(run, free)
            if next(starts, None) is not None:
                yield member


def telling_words(rewrite: Rewrite, is_done: bool) -> list[str]:
    """A form without the member's head. Empty if that is too short to know it by."""
    words = rewrite.piece.side(is_done).words
    if "{" in words:
        body = words.index("{")
        if rewrite.short_name in words[:body]:
            words = words[body:]
    return words if len(words) >= _FEWEST_TELLING_WORDS else []
