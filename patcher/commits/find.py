"""Find each rewrite of a generated rule in a file, in its old form or its new one."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import product, takewhile
from typing import TYPE_CHECKING, NamedTuple

from patcher.commits.names import meanings, moved_parameter, parts, renamings, shadowed
from patcher.commits.piece import BOUNDARIES, Fit, Piece
from patcher.imports import declared_imports
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.java.layout import line_end, line_start
from patcher.java.tokens import words

if TYPE_CHECKING:
    from patcher.rewrite import Rewrite

_LONGEST_QUOTE = 120
_FEWEST_TELLING_WORDS = 9  # `{ return false; }` in another method is no copy of this one
_MODIFIERS = {
    *("public", "protected", "private", "static", "final", "abstract", "default", "sealed"),
    *("synchronized", "volatile", "transient", "native", "strictfp"),
}


class Site(NamedTuple):
    rewrite: Rewrite
    is_done: bool
    member: Place
    """For a member that is not there, its class."""
    fit: Fit | None
    """None for a member that is not there."""

    @property
    def place(self) -> Place:
        """The first token that changes."""
        if not self.fit:
            return self.member.head if isinstance(self.member, Member) else self.member
        found, edits = self.fit.tokens(), self.fit.piece.edits
        token = found[min(edits[0][self.is_done].start, len(found) - 1) if edits else 0]
        return Place(self.member.file, token.start, token.end)


class Unmatched(Unrecognised):
    def __init__(self, rewrite: Rewrite, at: Place, difference: str) -> None:
        super().__init__(at, f"in {rewrite.name}, {difference}")
        self.rewrite = rewrite


def members(file: JavaFile, rewrite: Rewrite) -> list[Member]:
    """Where to look: the member, or the whole class. A bare name stands for all its overloads."""
    if not rewrite.member:
        return [each for each in file.classes if each.full_name == rewrite.owner]
    own = [member for member in file.outline if member.owner == rewrite.owner and member.name]
    if not rewrite.source:
        return [m for m in own if m.name == rewrite.member and m.kind != "class"]
    signatures = rewrite.member, rewrite.becomes
    return [m for m in own if m.name == rewrite.short_name and m.signature in signatures]


def find_sites(file: JavaFile, rewrites: Sequence[Rewrite], *, loosely: bool = False) -> list[Site]:
    """A site for each rewrite, or Unmatched. `loosely` counts near matches beside exact ones."""
    sites = []
    for group in _by_member(rewrites):
        if found := members(file, group[0]):
            sites += _read(group, found, loosely)
        elif group[0].is_whole and (owner := owner_of(file, group[0])):
            sites.append(Site(group[0], not group[0].after.strip(), owner, None))
        else:
            sites += _read_renamed(file, group)
    return sites


def _by_member(rewrites: Sequence[Rewrite]) -> list[list[Rewrite]]:
    groups: dict[tuple[str, str], list[Rewrite]] = {}
    for rewrite in rewrites:
        groups.setdefault((rewrite.owner, rewrite.member), []).append(rewrite)
    return list(groups.values())


def owner_of(file: JavaFile, rewrite: Rewrite) -> Place | None:
    found = (each for each in file.classes if each.full_name == rewrite.owner)
    return next(found, None) if rewrite.owner else file.body


def member_above(site: Site) -> Member | None:
    """The member that a missing one would follow; None if it would be the first."""
    rewrite, follows = site.rewrite, site.rewrite.place[1]
    if not follows:
        return None
    parent, name = site.member if rewrite.owner else None, follows.partition("(")[0]
    found = [m for m in site.member.file.outline if m.parent is parent and m.name == name]
    if not found:
        difference = f"expected it, or `{follows}` above its place, but found neither"
        raise Unmatched(rewrite, site.place, difference)
    return next((member for member in found if member.signature == follows), found[-1])


def _read(group: list[Rewrite], found: list[Member], loosely: bool) -> list[Site]:
    """The one way to find each rewrite of a member, after the one before it."""
    for member in found:
        _ = member.node  # code with a syntax error has no state
    for is_loose in [loosely] if loosely or not group[0].source else [False, True]:
        readings: list[list[Site]] = [[]]
        for rewrite in group:
            sites = [site for member in found for site in _sites(rewrite, member, is_loose)]
            if not (readings := _extended(readings, sites)):
                break
        if len(readings) > 1:
            one, other = next((a, b) for a, b in zip(*readings[:2], strict=True) if a is not b)
            if one.fit and other.fit and one.fit.first == other.fit.first:
                raise Unmatched(one.rewrite, one.place, "cannot tell which renamed local is which")
            lines = f"at lines {one.place.line} and {other.place.line}"
            raise Unmatched(
                one.rewrite, other.place, f"expected the code once, but it fits {lines}"
            )
        if readings:
            return readings[0]
    if sites:
        raise Unmatched(rewrite, sites[0].place, "expected this code below the change before it")
    raise _difference(rewrite, found)


def _extended(readings: list[list[Site]], sites: list[Site]) -> list[list[Site]]:
    def span(site: Site) -> Place:
        assert site.fit
        return site.fit.place

    longer = []
    for site in sites:
        fitting = [r for r in readings if not r or span(r[-1]).end <= span(site).start]
        longer += [[*reading, site] for reading in fitting[:2]]  # two prove ambiguity
    return longer


def _read_renamed(file: JavaFile, group: list[Rewrite]) -> list[Site]:
    """The sites in the one new method that has the missing one's parameters and its very code."""
    first, readings = group[0], []
    is_telling = all(_telling_part(each, False) for each in group)
    for member in file.members if first.source and is_telling and not first.becomes else ():
        is_alike = member.signature.replace(member.name, first.short_name, 1) == first.member
        if is_alike and member.owner == first.owner and not any(_is_twin(member, r) for r in group):
            name = {f"{first.short_name}(": member.name}
            ways: list[list[Site]] = [[]]
            for rewrite in group:
                fits = _fits(rewrite, rewrite.piece.renamed(name), member, (False, True), False)
                ways = _extended(ways, [Site(rewrite, fit.is_done, member, fit) for fit in fits])
            readings += ways
    if len(readings) == 1:
        return readings[0]
    wanted = f"`{first.member}`" if first.member else "this class"
    if near := next((m for m in file.members if m.name and m.name == first.short_name), None):
        where = f"{near.owner}.{near.signature}"
        raise Unmatched(first, near.head, f"expected {wanted}, but found only `{where}`")
    raise Unmatched(first, file.classes[0].head, f"expected {wanted}, but it is not there")


def _sites(rewrite: Rewrite, member: Member, is_loose: bool) -> list[Site]:
    fits: list[Fit] = []
    for loosely in (False, True)[: 1 + is_loose]:
        found = []
        for is_done in (False, True):
            pieces = _pieces(rewrite, member, is_done)
            own = [fit for p in pieces for fit in _fits(rewrite, p, member, [is_done], loosely)]
            found += own or _fits(rewrite, rewrite.piece, member, [is_done], loosely)
        fits += [a for a in found if not any(a.first < b.stop and b.first < a.stop for b in fits)]
    return [Site(rewrite, fit.is_done, member, fit) for fit in _outermost(fits)]


def _pieces(rewrite: Rewrite, member: Member, is_done: bool) -> list[Piece]:
    """The piece with this member's names for the source's locals."""
    ways = renamings(rewrite.locals(is_done), member, rewrite.piece)
    return list(dict.fromkeys(rewrite.piece.renamed(names) for names in ways))


def _fits(
    rewrite: Rewrite, piece: Piece, member: Member, forms: Collection[bool], is_loose: bool
) -> list[Fit]:
    old, new = (side.words for side in piece.sides)
    code, fits = member.code, []
    for is_done in forms:
        own, other = (new, old) if is_done else (old, new)
        if not own or (is_done and not piece.changes_code):
            continue
        # With a change at its very start, a form must not be the tail of something longer.
        is_anchored = own[:1] != other[:1] and bool(rewrite.source or other[-len(own) :] == own)
        for fit in piece.find(code, is_done, is_loose)[0]:
            first = fit.first - (is_loose and code.words[fit.first - 1] == "final")
            is_all = (first, fit.stop) == (0, len(code.words) - 1)
            is_start = code.words[first - 1] in BOUNDARIES or not is_anchored
            if is_all if rewrite.is_whole else is_start and not _follows_its_modifier(fit):
                fits.append(fit)
    return _outermost(fits)


def _follows_its_modifier(fit: Fit) -> bool:
    """Modifiers come in any order, so the one that changes may stand just before the piece."""
    old, new = (
        {*takewhile(lambda w: w not in (*BOUNDARIES, "("), s.words)} for s in fit.piece.sides
    )
    if not (changed := (old ^ new) & _MODIFIERS):
        return False
    before = takewhile(lambda w: w not in BOUNDARIES, reversed(fit.code.words[: fit.first]))
    return not changed.isdisjoint(before)


def _outermost(fits: list[Fit]) -> list[Fit]:
    """A change at the very edge of a piece makes one form a part of the other."""
    spans = {(fit.first, fit.stop) for fit in fits}
    inner = {a for a in spans for b in spans if a != b and b[0] <= a[0] and a[1] <= b[1]}
    return [fit for fit in fits if (fit.first, fit.stop) not in inner]


def _difference(rewrite: Rewrite, found: list[Member]) -> Unmatched:
    """Where the form that comes nearest first differs."""
    misses = []
    for member, is_done in product(found, (False, True)):
        piece = next(iter(_pieces(rewrite, member, is_done)), rewrite.piece)
        if (side := piece.sides[is_done]).words:
            size, word, at = piece.difference(member.code, is_done, bool(rewrite.source))
            misses.append((-size, is_done, side.quote(word), member.code.between(at, at + 1)))
    _, _, expected, place = min(misses, key=lambda miss: miss[:2])
    return Unmatched(rewrite, place, f"expected `{_short(expected)}` but found `{_quote(place)}`")


def _quote(place: Place) -> str:
    text, at = place.file.text, place.start
    start = max(line_start(text, at), at - _LONGEST_QUOTE // 2)
    return _short(place.file.code[start : line_end(text, at)])


def _short(code: str) -> str:
    return " ".join(code.split())[:_LONGEST_QUOTE]


# What else the file has of a change.


def require_no_doubt(site: Site, sites: Sequence[Site], swapped: Collection[str]) -> None:
    """Raise Unmatched if the code around a site is not like the source's in a way that matters."""
    rewrite, file = site.rewrite, site.member.file
    if not (source := rewrite.source):
        return
    if not (site.fit or site.is_done):
        member_above(site)  # that a member is missing says little if its neighbour is too
    if site.fit and (found := depth(site.fit)) not in source.depths:
        difference = (
            f"expected this code inside {source.depths[0]} blocks, but it is inside {found}"
        )
        raise Unmatched(rewrite, site.place, difference)
    if site.fit and isinstance(site.member, Member):
        if name := moved_parameter(rewrite.locals(site.is_done), site.member):
            raise Unmatched(rewrite, site.member.head, f"expected `{name}` in another position")
        if site.is_done and rewrite.owner:
            for other in shadowed(source.uses, meanings(site.fit, rewrite.piece.sides[True].words)):
                raise Unmatched(rewrite, site.place, other)
    for statement, places in repeats(site, sites).items():
        if len(places) > source.repeats.get(statement, 0):
            which = "the old" if site.is_done else "the new"
            raise Unmatched(
                rewrite, places[-1], f"did not expect {which} `{_quote(places[-1])}` here"
            )
    if (site.is_done and rewrite.before.strip()) or not site.fit:
        for copy in copies(file, rewrite, not site.is_done):
            is_own = any(each.member is copy for each in sites)
            if not (is_own or _is_twin(copy, rewrite)) and _may_run_instead(copy, rewrite):
                which = "the old" if site.is_done else "the new"
                difference = f"did not expect {copy.signature}, which is like {which} code"
                raise Unmatched(rewrite, copy.head, difference)
    present = declared_imports(file) if site.is_done and source.uses else {}
    for key, meaning in source.uses.items():
        suffix, wanted = "." + key.removesuffix("()"), meaning.removeprefix("import ")
        is_new = suffix[1:] not in rewrite.piece.sides[False].words
        if is_new and wanted.endswith(suffix) and wanted not in (*present, *swapped):
            for other in (name for name in present if name.endswith(suffix)):
                difference = f"expected `{meaning}` but found `import {other}`"
                raise Unmatched(rewrite, Place(file, *present[other]), difference)


def depth(fit: Fit) -> int:
    """How many blocks are around the first line that changes."""
    first = fit.piece.runs[0][fit.is_done].start
    above = fit.code.words[: fit.first] + fit.piece.sides[fit.is_done].words[:first]
    return above.count("{") - above.count("}")


def repeats(site: Site, sites: Sequence[Site]) -> dict[str, list[Place]]:
    """The statements of a site's other form, and where its member has them outside any site."""
    if not site.fit or site.rewrite.is_whole:
        return {}
    code, found = site.fit.code, {}
    taken = [range(s.fit.first, s.fit.stop) for s in sites if s.fit and s.fit.code is code]
    pieces = site.rewrite.piece, site.fit.piece  # with the source's names, and with these
    for key, wanted in zip(*(p.statements(not site.is_done) for p in pieces), strict=False):
        found[" ".join(key)] = [
            code.between(first, stop)
            for first, stop in _occurrences(code.words, wanted)
            if not any(first in each for each in taken)
        ]
    return found


def _occurrences(code: Sequence[str], statement: Sequence[str]) -> list[tuple[int, int]]:
    """Where the code has a statement, with or without `this.`."""

    def kept(own: Sequence[str]) -> list[int]:
        dots = {at for at in range(1, len(own)) if own[at] == "." and own[at - 1] == "this"}
        return [at for at in range(len(own)) if at not in dots and at + 1 not in dots]

    places, wanted = kept(code), [statement[at] for at in kept(statement)]
    found = [code[at] for at in places]
    return [
        (places[at], places[at + len(wanted) - 1] + 1)
        for at, word in enumerate(found)
        if [word] == wanted[:1]
        and found[at : at + len(wanted)] == wanted
        and (not at or found[at - 1] in (*BOUNDARIES, ")", "else", ":", "->", "final"))
    ]


def copies(file: JavaFile, rewrite: Rewrite, is_done: bool) -> Iterator[Member]:
    """The members that have this form, whatever their name; and a whole member's overloads."""
    wanted = _telling_part(rewrite, is_done) if rewrite.member else []
    free = _local_names(rewrite)
    for member in file.members:
        is_namesake = (member.owner, member.name) == (rewrite.owner, rewrite.short_name)
        is_overload = rewrite.is_whole and is_namesake and "(" in rewrite.member
        if is_overload or (wanted and _holds(member, wanted, free)):
            yield member


def _local_names(rewrite: Rewrite) -> set[str]:
    return {parts(each)[1] for each in (*rewrite.locals(False), *rewrite.locals(True))}


def _is_twin(member: Member, rewrite: Rewrite) -> bool:
    return bool(rewrite.source and f"{member.owner}.{member.signature}" in rewrite.source.twins)


def _may_run_instead(copy: Member, rewrite: Rewrite) -> bool:
    """An overload beside the member is another member, unless the file itself may be calling it."""
    if copy.name == rewrite.short_name and members(copy.file, rewrite):
        return any(caller.name != copy.name for caller in copy.file.callers(copy))
    return copy.file.is_live(copy)


def _telling_part(rewrite: Rewrite, is_done: bool) -> list[str]:
    """A form without the member's head, if that is long enough to know it by."""
    own = rewrite.piece.sides[is_done].words
    body = own.index("{") if "{" in own else 0
    own = own[body:] if rewrite.short_name in own[:body] else own
    return own if len(own) >= _FEWEST_TELLING_WORDS else []


def _holds(member: Member, wanted: Sequence[str], free: set[str]) -> bool:
    """Whether a member has these words in a row, with any names for the `free` ones."""
    names = [word for word in wanted if word not in free and word.isidentifier()]
    if not all(member.mentions(name) for name in sorted(names, key=len)[-3:]):
        return False
    pattern = " ".join(r"[\w$]+" if word in free else re.escape(word) for word in wanted)
    return bool(re.search(f" {pattern} ", _spaced(member.text)))


@lru_cache(maxsize=1024)  # each piece of a rule asks about the same members
def _spaced(code: str) -> str:
    return f" {' '.join(words(code))} "
