"""What makes a file `unknown` although every hunk fits: the code around is unlike the source's."""

from collections.abc import Collection, Sequence

from patcher.commits.copies import Repeats, copies
from patcher.commits.find import FoundSite, MissingSite, Site, member_above, members
from patcher.commits.fit import Fit
from patcher.commits.locals import moved_parameter
from patcher.commits.meanings import meanings, other_meaning, stored_meanings
from patcher.commits.miss import Unmatched, quote
from patcher.commits.model import Rewrite, Source
from patcher.imports import declared_imports
from patcher.java import JavaFile, Member, Place


def require_no_doubt(file: JavaFile, sites: Sequence[Site], swapped: Collection[str]) -> None:
    """Raise Unmatched at the first doubt. `swapped` are the imports that the change puts in."""
    repeats = repeats_by_member(sites)
    for site in sites:
        source = site.rewrite.source
        if not source:
            continue
        if isinstance(site, FoundSite):
            _require_same_depth(site, source)
            _require_same_parameter_order(site)
            _require_no_hidden_name(site, source)
            _require_no_new_repeat(site, source, repeats[site.member])
        elif not site.is_done:
            member_above(site)  # raises: a missing member says little if its neighbour is gone too
        _require_no_copy(file, site, besides=repeats.keys())
        if site.is_done:
            _require_same_imports(file, site.rewrite, source, swapped)


def repeats_by_member(sites: Sequence[Site]) -> dict[Member, Repeats]:
    fits: dict[Member, list[Fit]] = {}
    for site in sites:
        if isinstance(site, FoundSite):
            fits.setdefault(site.member, []).append(site.fit)
    return {member: Repeats(member, own) for member, own in fits.items()}


def depth(site: FoundSite) -> int:
    """The number of blocks around the first line that changes."""
    hunk = site.fit.hunk
    first_changed = hunk.changed_lines[0].indexes(site.is_done).start
    context = hunk.side(site.is_done).words[:first_changed]
    above = Place(site.member.file, site.member.start, site.fit.place.start).skeleton
    return above.count("{") - above.count("}") + context.count("{") - context.count("}")


def _require_same_depth(site: FoundSite, source: Source) -> None:
    found = depth(site)
    if found not in source.depths:
        expected = f"expected this code inside {source.depths[0]} blocks"
        raise Unmatched(site.rewrite, site.place, f"{expected}, but it is inside {found}")


def _require_same_parameter_order(site: FoundSite) -> None:
    if name := moved_parameter(site.rewrite.locals(site.is_done), site.member):
        raise Unmatched(site.rewrite, site.member.head, f"expected `{name}` in another position")


def _require_no_hidden_name(site: FoundSite, source: Source) -> None:
    """Raise Unmatched if a local or member hides what a name in the new code meant."""
    if not (site.is_done and site.rewrite.owner):
        return
    in_source = stored_meanings(source)
    for name, here in meanings(site).items():
        there = in_source[name]
        if here.is_declared_in_file and here.kind is not there.kind:
            raise Unmatched(site.rewrite, site.place, other_meaning(name, there, here))


def _require_no_new_repeat(site: FoundSite, source: Source, repeats: Repeats) -> None:
    """Raise Unmatched if the member has the other side's statements more often than it had."""
    for statement, places in repeats.of_other_side(site.rewrite, site.fit).items():
        if len(places) > source.repeats.get(statement, 0):
            difference = f"did not expect {_old_or_new(site)} `{quote(places[-1])}` here"
            raise Unmatched(site.rewrite, places[-1], difference)


def _require_no_copy(file: JavaFile, site: Site, besides: Collection[Member]) -> None:
    """Raise Unmatched if the old code is in another member, or a missing member is renamed."""
    rewrite = site.rewrite
    has_lost_old_code = site.is_done and not rewrite.adds_member
    if not (has_lost_old_code or isinstance(site, MissingSite)):
        return
    for copy in copies(file, rewrite, not site.is_done, besides=besides):
        if not rewrite.was_duplicated_in(copy) and _may_run_instead(copy, rewrite):
            difference = f"did not expect {copy.signature}, which is like {_old_or_new(site)} code"
            raise Unmatched(rewrite, copy.head, difference)


def _may_run_instead(copy: Member, rewrite: Rewrite) -> bool:
    """Whether a copy may run in the member's place. An overload must have a caller in the file."""
    if copy.name == rewrite.short_name and members(copy.file, rewrite):
        return any(caller.name != copy.name for caller in copy.file.callers(copy))
    return copy.file.is_live(copy)


def _require_same_imports(
    file: JavaFile, rewrite: Rewrite, source: Source, swapped: Collection[str]
) -> None:
    """Raise Unmatched if a name that only the new code has is imported from elsewhere."""
    for name, meaning in stored_meanings(source).items():
        if name.text in rewrite.hunk.old.words:
            continue
        present = declared_imports(file)
        conflicts = [each for each in present if each.endswith(f".{name.text}")]
        for wanted in sorted(meaning.single_imports):
            if conflicts and wanted not in present and wanted not in swapped:
                difference = f"expected `import {wanted}` but found `import {conflicts[0]}`"
                raise Unmatched(rewrite, Place(file, *present[conflicts[0]]), difference)


def _old_or_new(site: Site) -> str:
    return "the old" if site.is_done else "the new"
