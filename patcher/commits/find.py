"""Find each rewrite of a generated rule in a file, in its old form or its new one."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from patcher.commits.copies import telling_words
from patcher.commits.fit import Fit, Search
from patcher.commits.locals import renamed_pieces
from patcher.commits.miss import Unmatched, missing_member, nearest_miss
from patcher.commits.model import Rewrite
from patcher.commits.piece import BOUNDARIES, Piece, Side
from patcher.java import JavaFile, Member, Place

_MODIFIERS = {
    *("public", "protected", "private", "static", "final", "abstract", "default", "sealed"),
    *("synchronized", "volatile", "transient", "native", "strictfp"),
}


class Found(NamedTuple):
    """The site of a rewrite whose old or new code is in the file."""

    rewrite: Rewrite
    member: Member
    fit: Fit

    @property
    def is_done(self) -> bool:
        return self.fit.is_done

    @property
    def place(self) -> Place:
        """The first token that changes."""
        tokens = self.fit.tokens()
        edits = self.fit.piece.changed_words
        first = edits[0].side(self.is_done).start if edits else 0
        token = tokens[min(first, len(tokens) - 1)]
        return Place(self.member.file, token.start, token.end)


class Missing(NamedTuple):
    """The site of a member that is not there: it is still to be added, or has been removed."""

    rewrite: Rewrite
    owner: Place
    """Its class. For a top-level class, the file's body."""

    @property
    def is_done(self) -> bool:
        return self.rewrite.removes_member

    @property
    def place(self) -> Place:
        return self.owner.head if isinstance(self.owner, Member) else self.owner


Site = Found | Missing
_Placing = list[Found]
"""One way to place the rewrites of a member: a site for each, from top to bottom."""


def find_sites(file: JavaFile, rewrites: Sequence[Rewrite], *, loosely: bool = False) -> list[Site]:
    """A site for each rewrite, or Unmatched. `loosely` counts near matches beside exact ones."""
    groups: dict[tuple[str, str], list[Rewrite]] = {}
    for rewrite in rewrites:
        groups.setdefault(rewrite.key, []).append(rewrite)
    sites: list[Site] = []
    for group in groups.values():
        first = group[0]
        if candidates := members(file, first):
            sites += _sites_in(candidates, group, loosely)
        elif first.is_whole and (owner := _owner(file, first)):
            sites.append(Missing(first, owner))
        else:
            sites += _sites_in_renamed_method(file, group)
    return sites


def members(file: JavaFile, rewrite: Rewrite) -> list[Member]:
    """Where to look: the member, or the whole class. A bare name stands for all its overloads."""
    if not rewrite.member:
        return [each for each in file.classes if each.full_name == rewrite.owner]
    if not rewrite.source:
        return [m for m in file.members if m.name == rewrite.member and m.owner == rewrite.owner]
    name = rewrite.short_name
    namesakes = (m for m in file.outline if m.name == name and m.owner == rewrite.owner)
    return [m for m in namesakes if m.signature in (rewrite.member, rewrite.becomes)]


def member_above(site: Missing) -> Member | None:
    """The member that a missing one would follow; None if it would be the first."""
    follows = site.rewrite.follows
    if not follows:
        return None
    parent = site.owner if site.rewrite.owner else None
    name = follows.partition("(")[0]
    namesakes = [m for m in site.owner.file.outline if m.parent is parent and m.name == name]
    if not namesakes:
        difference = f"expected it, or `{follows}` above its place, but found neither"
        raise Unmatched(site.rewrite, site.place, difference)
    return next((member for member in namesakes if member.signature == follows), namesakes[-1])


def _owner(file: JavaFile, rewrite: Rewrite) -> Place | None:
    if not rewrite.owner:
        return file.body
    return next((each for each in file.classes if each.full_name == rewrite.owner), None)


# The rewrites of one member.


def _sites_in(candidates: list[Member], group: list[Rewrite], loosely: bool) -> _Placing:
    """The only placing of a member's rewrites. Raises Unmatched if there is none, or several."""
    for member in candidates:
        member.require_valid_syntax()
    may_be_loose = loosely or bool(group[0].source)
    if not loosely:
        # The very tokens come first, so that a near match beside them is no ambiguity.
        exact = _search(candidates, group, is_loose=False)
        if exact.placings or not may_be_loose:
            return _only_placing(exact, candidates)
    return _only_placing(_search(candidates, group, is_loose=True), candidates)


class _Attempt(NamedTuple):
    placings: list[_Placing]
    last: Rewrite
    """If there is no placing, the rewrite that could not be placed."""
    last_sites: list[Found]
    """Where that one fits on its own."""


def _search(candidates: list[Member], group: list[Rewrite], *, is_loose: bool) -> _Attempt:
    placings: list[_Placing] = [[]]
    for rewrite in group:
        sites = [site for member in candidates for site in _all_sites(rewrite, member, is_loose)]
        placings = _extended(placings, sites)
        if not placings:
            break
    return _Attempt(placings, rewrite, sites)


def _extended(placings: list[_Placing], sites: list[Found]) -> list[_Placing]:
    """The placings that can go on with one of these sites, each with that site."""
    longer = []
    for site in sites:
        start = site.fit.place.start
        above = [each for each in placings if not each or each[-1].fit.place.end <= start]
        longer += [[*placing, site] for placing in above[:2]]  # two prove an ambiguity
    return longer


def _only_placing(search: _Attempt, candidates: list[Member]) -> _Placing:
    if len(search.placings) == 1:
        return search.placings[0]
    if search.placings:
        raise _ambiguity(search.placings[0], search.placings[1])
    if search.last_sites:
        difference = "expected this code below the change before it"
        raise Unmatched(search.last, search.last_sites[0].place, difference)
    raise nearest_miss(search.last, candidates)


def _ambiguity(placing: _Placing, rival: _Placing) -> Unmatched:
    one, other = next((a, b) for a, b in zip(placing, rival, strict=True) if a is not b)
    if one.fit.place.start == other.fit.place.start:
        return Unmatched(one.rewrite, one.place, "cannot tell which renamed local is which")
    lines = f"at lines {one.place.line} and {other.place.line}"
    return Unmatched(one.rewrite, other.place, f"expected the code once, but it fits {lines}")


def _sites_in_renamed_method(file: JavaFile, group: list[Rewrite]) -> _Placing:
    """The sites in the one new method that has the missing one's parameters and its very code."""
    first = group[0]
    placings = []
    if first.source and not first.becomes and all(telling_words(each, False) for each in group):
        for member in file.members:
            if _differs_only_in_name(member, first) and not any(r.has_twin(member) for r in group):
                placings += _placings_under_its_name(member, group)
    if len(placings) != 1:
        raise missing_member(first, file)
    return placings[0]


def _differs_only_in_name(member: Member, rewrite: Rewrite) -> bool:
    if member.owner != rewrite.owner:
        return False
    return member.signature.replace(member.name, rewrite.short_name, 1) == rewrite.member


def _placings_under_its_name(member: Member, group: list[Rewrite]) -> list[_Placing]:
    placings: list[_Placing] = [[]]
    for rewrite in group:
        piece = rewrite.piece.renamed({f"{rewrite.short_name}(": member.name})
        old = _fits(rewrite, piece, member, is_done=False, is_loose=False)
        new = _fits(rewrite, piece, member, is_done=True, is_loose=False)
        sites = [Found(rewrite, member, fit) for fit in _outermost(old + new)]
        placings = _extended(placings, sites)
    return placings


# One rewrite.


def _all_sites(rewrite: Rewrite, member: Member, is_loose: bool) -> list[Found]:
    """Each place in the member that has either form. An exact fit hides the loose ones on it."""
    exact = _fits_of_both_forms(rewrite, member, is_loose=False)
    loose = _fits_of_both_forms(rewrite, member, is_loose=True) if is_loose else []
    apart = [fit for fit in loose if not any(fit.place.overlaps(each.place) for each in exact)]
    return [Found(rewrite, member, fit) for fit in _outermost(exact + apart)]


def _fits_of_both_forms(rewrite: Rewrite, member: Member, *, is_loose: bool) -> list[Fit]:
    """With the member's own names for the locals or, failing that, with the source's."""
    found = []
    for is_done in (False, True):
        renamed = [
            fit
            for piece in renamed_pieces(rewrite, member, is_done)
            for fit in _fits(rewrite, piece, member, is_done, is_loose)
        ]
        found += renamed or _fits(rewrite, rewrite.piece, member, is_done, is_loose)
    return found


def _fits(
    rewrite: Rewrite, piece: Piece, member: Member, is_done: bool, is_loose: bool
) -> list[Fit]:
    if not piece.side(is_done).words or (is_done and not piece.changes_code):
        return []
    search = Search(piece, is_done, member)
    fits = search.loose_fits() if is_loose else search.exact_fits()
    return _outermost([fit for fit in fits if _has_proper_edges(rewrite, fit, is_loose)])


def _has_proper_edges(rewrite: Rewrite, fit: Fit, is_loose: bool) -> bool:
    """False where the fit is only a part of the code that the piece stands for."""
    words = fit.code.words
    first = fit.first
    if is_loose and words[first - 1] == "final":
        first -= 1
    if rewrite.is_whole:
        return first == 0 and fit.stop == len(words) - 1
    if _must_start_a_statement(rewrite, fit) and words[first - 1] not in BOUNDARIES:
        return False
    return not _follows_its_modifier(fit)


def _must_start_a_statement(rewrite: Rewrite, fit: Fit) -> bool:
    """With a change at its very start, a form must not be the tail of something longer."""
    own = fit.piece.side(fit.is_done).words
    other = fit.piece.side(not fit.is_done).words
    if own[:1] == other[:1]:
        return False
    return bool(rewrite.source) or other[-len(own) :] == own


def _follows_its_modifier(fit: Fit) -> bool:
    """Modifiers come in any order, so the one that changes may stand just before the piece."""
    changed = _leading_modifiers(fit.piece.old) ^ _leading_modifiers(fit.piece.new)
    if not changed:
        return False
    before = fit.code.words[fit.code.clause_around(fit.first).start : fit.first]
    return not changed.isdisjoint(before)


def _leading_modifiers(side: Side) -> set[str]:
    head = takewhile(lambda word: word not in (*BOUNDARIES, "("), side.words)
    return _MODIFIERS.intersection(head)


def _outermost(fits: list[Fit]) -> list[Fit]:
    """A change at the very edge of a piece makes one form a part of the other."""
    places = [fit.place for fit in fits]
    return [
        fit
        for fit, place in zip(fits, places, strict=True)
        if not any(place in other and other not in place for other in places)
    ]
