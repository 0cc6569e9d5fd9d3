"""Find each rewrite of a generated rule in a file, in its old side or its new one."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from patcher.commits.copies import distinctive_tokens
from patcher.commits.fit import Fit, FitSearch
from patcher.commits.hunk import BOUNDARIES, Hunk, HunkSide
from patcher.commits.locals import renamed_hunks
from patcher.commits.miss import Unmatched, missing_member, nearest_miss
from patcher.commits.model import Rewrite
from patcher.java import JavaFile, Member, Place

_MODIFIERS = {
    *("public", "protected", "private", "static", "final", "abstract", "default", "sealed"),
    *("synchronized", "volatile", "transient", "native", "strictfp"),
}


class FoundSite(NamedTuple):
    """The site of a rewrite whose old or new code is in the file."""

    rewrite: Rewrite
    member: Member
    fit: Fit

    @property
    def is_done(self) -> bool:
        return self.fit.is_done

    @property
    def place(self) -> Place:
        """The place of the first token that changes."""
        tokens = self.fit.tokens()
        edits = self.fit.hunk.changed_words
        first = edits[0].indexes(self.is_done).start if edits else 0
        token = tokens[min(first, len(tokens) - 1)]
        return Place(self.member.file, token.start, token.end)


class MissingSite(NamedTuple):
    """The site of a member that is not there: it is still to be added, or has been removed."""

    rewrite: Rewrite
    owner: Place
    """The member's class. For a top-level class, the file's body."""

    @property
    def is_done(self) -> bool:
        return self.rewrite.removes_member

    @property
    def place(self) -> Place:
        return self.owner.head if isinstance(self.owner, Member) else self.owner


Site = FoundSite | MissingSite
_Placement = list[FoundSite]
"""One way to match all the rewrites of a member: a site for each, in order and without overlap."""


def find_sites(file: JavaFile, rewrites: Sequence[Rewrite], *, loosely: bool = False) -> list[Site]:
    """Find each rewrite's site. Raises Unmatched if a rewrite fits nowhere, or in several places.

    Normally loose fits are tried only if a member's rewrites do not all fit exactly. With
    `loosely`, both kinds count at once, so that `patcher new` notices a hunk that could be mistaken
    for similar code.
    """
    groups: dict[tuple[str, str], list[Rewrite]] = {}
    for rewrite in rewrites:
        groups.setdefault(rewrite.key, []).append(rewrite)
    sites: list[Site] = []
    for group in groups.values():
        first = group[0]
        if candidates := members(file, first):
            sites += _sites_in(candidates, group, loosely)
        elif first.is_whole and (owner := _owning_class(file, first)):
            sites.append(MissingSite(first, owner))
        else:
            sites += _sites_in_renamed_method(file, group)
    return sites


def members(file: JavaFile, rewrite: Rewrite) -> list[Member]:
    """The members of the file in which to look for a rewrite's hunk.

    If the rewrite names no member, this is the class itself. A rewrite without a `source` names a
    method without its parameters, so every overload of that method is returned.
    """
    if not rewrite.member:
        return [each for each in file.classes if each.full_name == rewrite.owner]
    if not rewrite.source:
        return [m for m in file.members if m.name == rewrite.member and m.owner == rewrite.owner]
    name = rewrite.short_name
    namesakes = (m for m in file.outline if m.name == name and m.owner == rewrite.owner)
    return [m for m in namesakes if m.signature in (rewrite.member, rewrite.becomes)]


def member_above(site: MissingSite) -> Member | None:
    """The member below which to insert a missing member, or None to insert it at the top.

    This is the member that `Source.follows` names or, if its parameters differ here, the last
    member with that name. Raises Unmatched if the class has no member with that name.
    """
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


def _owning_class(file: JavaFile, rewrite: Rewrite) -> Place | None:
    if not rewrite.owner:
        return file.body
    return next((each for each in file.classes if each.full_name == rewrite.owner), None)


# The rewrites of one member.


def _sites_in(candidates: list[Member], group: list[Rewrite], loosely: bool) -> _Placement:
    """Find a site for each rewrite of one member. Raises Unmatched unless there is just one way."""
    for member in candidates:
        member.require_valid_syntax()
    # Try exact matches first, so that similar code elsewhere does not make them ambiguous.
    usual_passes = [False, True] if group[0].source else [False]
    for is_loose in [True] if loosely else usual_passes:
        placements: list[_Placement] = [[]]
        for rewrite in group:
            sites = [site for each in candidates for site in _all_sites(rewrite, each, is_loose)]
            placements = _with_next_site(placements, sites)
            if not placements:
                break
        if len(placements) == 1:
            return placements[0]
        if placements:
            raise _ambiguity_error(placements[0], placements[1])
    if sites:  # the rewrite that could not be placed fits on its own
        raise Unmatched(rewrite, sites[0].place, "expected this code below the change before it")
    raise nearest_miss(rewrite, candidates)


def _with_next_site(placements: list[_Placement], sites: list[FoundSite]) -> list[_Placement]:
    """Extend the placements by the next rewrite, which matches at each of `sites`.

    A site can only follow a placement that ends above it. With hunks for `open();` and then
    `close();`, the code `close(); open(); close();` gives one placement, with the last `close();`.
    """
    longer = []
    for site in sites:
        start = site.fit.place.start
        above = [each for each in placements if not each or each[-1].fit.place.end <= start]
        longer += [[*placement, site] for placement in above[:2]]  # two prove an ambiguity
    return longer


def _ambiguity_error(placement: _Placement, second: _Placement) -> Unmatched:
    one, other = next((a, b) for a, b in zip(placement, second, strict=True) if a is not b)
    if one.fit.place.start == other.fit.place.start:
        return Unmatched(one.rewrite, one.place, "cannot tell which renamed local is which")
    lines = f"at lines {one.place.line} and {other.place.line}"
    return Unmatched(one.rewrite, other.place, f"expected the code once, but it fits {lines}")


def _sites_in_renamed_method(file: JavaFile, group: list[Rewrite]) -> _Placement:
    """Find the sites in a method that a fork has renamed, as from `sell(int)` to `vend(int)`.

    Exactly one method of the class must have the same parameter types and match every hunk token
    for token. Raises Unmatched otherwise.
    """
    first = group[0]
    placements = []
    may_be_renamed = first.source and not first.becomes
    if may_be_renamed and all(distinctive_tokens(each, is_done=False) for each in group):
        for member in (m for m in file.members if _differs_only_in_name(m, first)):
            if not any(rewrite.was_duplicated_in(member) for rewrite in group):
                placements += _placements_under_its_name(member, group)
    if len(placements) != 1:
        raise missing_member(first, file)
    return placements[0]


def _differs_only_in_name(member: Member, rewrite: Rewrite) -> bool:
    if member.owner != rewrite.owner:
        return False
    return member.signature.replace(member.name, rewrite.short_name, 1) == rewrite.member


def _placements_under_its_name(member: Member, group: list[Rewrite]) -> list[_Placement]:
    """The ways to match a group of rewrites exactly in a method that may have been renamed.

    The hunks get the method's new name first: `sell(n - 1);` is matched as `vend(n - 1);`.
    """
    placements: list[_Placement] = [[]]
    for rewrite in group:
        hunk = rewrite.hunk.renamed({f"{rewrite.short_name}(": member.name})
        old = _fits(rewrite, hunk, member, is_done=False, is_loose=False)
        new = _fits(rewrite, hunk, member, is_done=True, is_loose=False)
        sites = [FoundSite(rewrite, member, fit) for fit in _outermost(old + new)]
        placements = _with_next_site(placements, sites)
    return placements


# One rewrite.


def _all_sites(rewrite: Rewrite, member: Member, is_loose: bool) -> list[FoundSite]:
    """Every place in the member that has the rewrite's old code or its new code.

    With `is_loose`, code that differs in harmless ways counts too, such as `f(this.x);` for
    `f(x);`. A loose fit that overlaps an exact fit is dropped, so the same code is not found twice.
    """
    exact = _fits_of_both_sides(rewrite, member, is_loose=False)
    loose = _fits_of_both_sides(rewrite, member, is_loose=True) if is_loose else []
    apart = [fit for fit in loose if not any(fit.place.overlaps(each.place) for each in exact)]
    return [FoundSite(rewrite, member, fit) for fit in _outermost(exact + apart)]


def _fits_of_both_sides(rewrite: Rewrite, member: Member, *, is_loose: bool) -> list[Fit]:
    """The fits of the old side and of the new side, allowing for renamed locals.

    If the member seems to have renamed `sum` to `total`, each side is first tried with `total`. A
    side is tried with `sum` only if that finds nothing.
    """
    found = []
    for is_done in (False, True):
        renamed = [
            fit
            for hunk in renamed_hunks(rewrite, member, is_done)
            for fit in _fits(rewrite, hunk, member, is_done, is_loose)
        ]
        found += renamed or _fits(rewrite, rewrite.hunk, member, is_done, is_loose)
    return found


def _fits(rewrite: Rewrite, hunk: Hunk, member: Member, is_done: bool, is_loose: bool) -> list[Fit]:
    """The fits of one side of the hunk in the member, except those inside another fit."""
    if not hunk.side(is_done).words or (is_done and not hunk.changes_code):
        return []
    search = FitSearch(hunk, is_done, member)
    fits = search.loose_fits() if is_loose else search.exact_fits()
    return _outermost([fit for fit in fits if _has_right_boundaries(rewrite, fit, is_loose)])


def _has_right_boundaries(rewrite: Rewrite, fit: Fit, is_loose: bool) -> bool:
    """False if the fit is only the tail of a longer statement, or only part of a whole member.

    A hunk that turns `close();` into `flush();` must not match the end of `other.close();`.
    """
    words = fit.code.words
    first, stop = fit.indexes.start, fit.indexes.stop
    if is_loose and words[first - 1] == "final":
        first -= 1
    if rewrite.is_whole:
        return first == 0 and stop == len(words) - 1
    if _must_start_a_statement(rewrite, fit) and words[first - 1] not in BOUNDARIES:
        return False
    return not _has_changed_modifier_before(fit)


def _must_start_a_statement(rewrite: Rewrite, fit: Fit) -> bool:
    """Whether a fit counts only at the start of a statement.

    That is so if the two sides start with different tokens, as `close();` and `flush();` do. For a
    rewrite without a `source`, the other side must also be the matched side with a prefix, as
    `x.f();` is for `f();`.
    """
    own = fit.hunk.side(fit.is_done).words
    other = fit.hunk.side(not fit.is_done).words
    if own[:1] == other[:1]:
        return False
    return bool(rewrite.source) or other[-len(own) :] == own


def _has_changed_modifier_before(fit: Fit) -> bool:
    """Whether the code just before the fit has a modifier that the hunk adds or removes.

    If the hunk turns `static int n;` into `static volatile int n;`, its old side also matches the
    end of `volatile static int n;`, which is not the old code.
    """
    changed = _leading_modifiers(fit.hunk.old) ^ _leading_modifiers(fit.hunk.new)
    if not changed:
        return False
    first = fit.indexes.start
    before = fit.code.words[fit.code.clause_around(first).start : first]
    return not changed.isdisjoint(before)


def _leading_modifiers(side: HunkSide) -> set[str]:
    head = takewhile(lambda word: word not in (*BOUNDARIES, "("), side.words)
    return _MODIFIERS.intersection(head)


def _outermost(fits: list[Fit]) -> list[Fit]:
    """Drop each fit that lies inside another.

    If a hunk turns `a();` into `a(); b();`, fixed code matches both sides. The longer fit is right.
    """
    places = [fit.place for fit in fits]
    return [
        fit
        for fit, place in zip(fits, places, strict=True)
        if not any(place in other and other not in place for other in places)
    ]
