"""Find copies of a hunk's code outside its site: in the same member, or in another member."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from patcher.commits.fit import Fit
from patcher.commits.hunk import BOUNDARIES
from patcher.commits.locals import read_declarations
from patcher.commits.model import Rewrite
from patcher.java import JavaFile, Member, Place
from patcher.java.tokens import TokenSearch, is_name

_FEWEST_DISTINCTIVE_TOKENS = 9  # `{ return false; }` in another method is no copy of this one
_BEFORE_A_STATEMENT = (*BOUNDARIES, ")", "else", ":", "->", "final")


class Repeats:
    """Finds a hunk's statements elsewhere in its member, outside the given fits.

    `this.close();` counts as a repeat of `close();`.
    """

    def __init__(self, member: Member, fits: Sequence[Fit]) -> None:
        self._member = member
        self._fitted = sorted((fit.place for fit in fits), key=lambda place: place.start)

    @cached_property
    def _token_indexes(self) -> list[int]:
        return _indexes_without_this(self._member.code.words)

    @cached_property
    def _token_search(self) -> TokenSearch:
        words = self._member.code.words
        return TokenSearch([words[at] for at in self._token_indexes])

    def of_other_side(self, rewrite: Rewrite, fit: Fit) -> dict[str, list[Place]]:
        """Find the statements of the side that did not match, elsewhere in the member.

        If a fix turns `in.close();` into `close(in);` and `fit` is the fixed code, this finds each
        `in.close();` that is left. The keys are the statements with the source's names for the
        locals.
        """
        if rewrite.is_whole:
            return {}
        in_source = rewrite.hunk.statements(not fit.is_done)
        with_own_names = fit.hunk.statements(not fit.is_done)
        return {
            " ".join(statement): list(self._places_of(own))
            for statement, own in zip(in_source, with_own_names, strict=False)
        }

    def _places_of(self, statement: Sequence[str]) -> Iterator[Place]:
        wanted = [statement[at] for at in _indexes_without_this(statement)]
        for start in self._token_search.starts(wanted):
            if self._token_search.words[start - 1] not in _BEFORE_A_STATEMENT:
                continue
            last = self._token_indexes[start + len(wanted) - 1]
            place = self._member.code.between(self._token_indexes[start], last + 1)
            if not self._is_in_a_fit(place.start):
                yield place

    def _is_in_a_fit(self, offset: int) -> bool:
        above = bisect_right(self._fitted, offset, key=lambda place: place.start)
        return above > 0 and offset < self._fitted[above - 1].end


def _indexes_without_this(words: Sequence[str]) -> list[int]:
    dots = {at for at in range(1, len(words)) if words[at] == "." and words[at - 1] == "this"}
    return [at for at in range(len(words)) if at not in dots and at + 1 not in dots]


def copies(
    file: JavaFile, rewrite: Rewrite, is_done: bool, *, besides: Collection[Member]
) -> Iterator[Member]:
    """Yield the members, except `besides`, that contain one side of the hunk.

    Locals may have other names in a copy. If the rewrite adds or removes a whole method, that
    method's overloads count as copies too.
    """
    wanted = distinctive_tokens(rewrite, is_done) if rewrite.member else []
    declarations = read_declarations([*rewrite.locals(False), *rewrite.locals(True)])
    free = {each.name for each in declarations}
    # Looking for a few long names rules out most members without reading their tokens.
    longest = sorted({w for w in wanted if is_name(w) and w not in free}, key=len, reverse=True)[:3]
    overloaded = rewrite.short_name if rewrite.is_whole and rewrite.is_method else None
    length = sum(len(word) for word in wanted if word not in free and not word.startswith('"""'))
    for member in file.members:
        if member in besides:
            continue
        if member.name == overloaded and member.owner == rewrite.owner:
            yield member
        elif wanted and length <= member.end - member.start and all(map(member.find_name, longest)):
            starts = member.code.search.starts(wanted, free)
            if next(starts, None) is not None:
                yield member


def distinctive_tokens(rewrite: Rewrite, is_done: bool) -> list[str]:
    """The tokens to search for copies of one side. Empty if there are too few to be telling.

    The member's header is left out, because a copy has another name: for `int size() { ... }`, the
    tokens start at the `{`.
    """
    words = rewrite.hunk.side(is_done).words
    if "{" in words:
        body = words.index("{")
        if rewrite.short_name in words[:body]:
            words = words[body:]
    return words if len(words) >= _FEWEST_DISTINCTIVE_TOKENS else []
