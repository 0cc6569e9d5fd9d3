"""Checks that make a file `unknown` although every hunk matches.

Each check compares the code around a site with what the rule recorded about its source.
"""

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
    """Raise Unmatched for the first check that fails. `swapped` are the change's new imports."""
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
    """Raise Unmatched if a name in the fixed code refers to another kind of thing here.

    Say the fix writes `count++;` for a field. If this method declares its own `int count`, the same
    line increments that local instead.
    """
    if not (site.is_done and site.rewrite.owner):
        return
    in_source = stored_meanings(source)
    for name, here in meanings(site).items():
        there = in_source[name]
        if here.is_declared_in_file and here.kind is not there.kind:
            raise Unmatched(site.rewrite, site.place, other_meaning(name, there, here))


def _require_no_new_repeat(site: FoundSite, source: Source, repeats: Repeats) -> None:
    """Raise Unmatched if the member has more of the other side's statements than the source had.

    Say the fix turns `in.close();` into `close(in);`. A method that has the new line and also an
    extra `in.close();` may still have the bug.
    """
    for statement, places in repeats.of_other_side(site.rewrite, site.fit).items():
        if len(places) > source.repeats.get(statement, 0):
            difference = f"did not expect {_old_or_new(site)} `{quote(places[-1])}` here"
            raise Unmatched(site.rewrite, places[-1], difference)


def _require_no_copy(file: JavaFile, site: Site, besides: Collection[Member]) -> None:
    """Raise Unmatched if the code that seems to be missing may only have moved.

    That is so if another member has a fixed site's old code, or if a missing member seems to be
    there under another name. Copies that the source had too do not count.
    """
    rewrite = site.rewrite
    has_lost_old_code = site.is_done and not rewrite.adds_member
    if not (has_lost_old_code or isinstance(site, MissingSite)):
        return
    for copy in copies(file, rewrite, not site.is_done, besides=besides):
        if not rewrite.was_duplicated_in(copy) and _may_run_instead(copy, rewrite):
            difference = f"did not expect {copy.signature}, which is like {_old_or_new(site)} code"
            raise Unmatched(rewrite, copy.head, difference)


def _may_run_instead(copy: Member, rewrite: Rewrite) -> bool:
    """Whether `copy`, a member with the hunk's code, may run instead of the rewrite's member.

    Any copy may run, except a private method that no live code calls. Overloads are treated
    differently: while the file still has the rewrite's `sell(int)`, a copy in `sell(long)` counts
    only if a member that is not named `sell` mentions that name.
    """
    if copy.name == rewrite.short_name and members(copy.file, rewrite):
        return any(caller.name != copy.name for caller in copy.file.callers(copy))
    return copy.file.is_live(copy)


def _require_same_imports(
    file: JavaFile, rewrite: Rewrite, source: Source, swapped: Collection[str]
) -> None:
    """Raise Unmatched if the file imports a name in the new code from another package.

    For example, the fix adds a use of `java.util.Date`, but the file has `import java.sql.Date;`.
    """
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
