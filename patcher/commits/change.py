"""The edits and imports that make a change in a file, and those that undo it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from patcher.commits import guard, headers
from patcher.commits.edit import add_member, has_own_comments, remove_member, switch_side
from patcher.commits.find import FoundSite, MissingSite, Site, find_sites, member_above
from patcher.commits.model import FileChange, Rewrite, Source, code_rewrites
from patcher.edit import Edit, in_order, splice
from patcher.errors import Decline, FileError
from patcher.imports import Import, declared_imports
from patcher.java import JavaFile, Unrecognised
from patcher.java.names import simple_name


def make(
    change: FileChange, file: JavaFile | None, find_class: guard.FindClass
) -> Iterator[Edit | Import]:
    """The edits and imports that make a change. Raises Decline if its meaning might differ here."""
    if change.kind == "added" and not file:
        raise Decline(f"the change adds {change.path}, and patcher only edits files")
    if change.kind == "deleted" and file:
        raise Decline(f"the change deletes {change.path}, and patcher only edits files")
    if change.kind != "edited" or not file:
        return
    rewrites = code_rewrites(change.rewrites)
    sites = find_sites(file, rewrites)
    edits = in_order([*_code_edits(sites), *_comment_edits(file, change.rewrites)])
    yield from edits
    yield from _swap_imports(file, change.imports)
    for name in change.links:
        if any(simple_name(name) in edit.text for edit in edits):
            yield Import(file, name)

    # What the new code means can only be seen where it stands, so the rest looks at the result.
    result = splice(file, edits)
    guard.require_no_new_import_user(change, file, result)
    for old, new in zip(sites, _sites_in_result(result, rewrites), strict=True):
        source = old.rewrite.source
        if old.is_done or not source:
            continue
        guard.require_no_new_user(result, old.rewrite, source)
        if isinstance(new, FoundSite) and new.is_done:
            for name in guard.needed_imports(change, old, new, source, find_class):
                yield Import(file, name, replaces=change.imports.get(name, ""))
            headers.require_same_locals(new)
            headers.require_same_headers(new, source.headers)


def _sites_in_result(result: JavaFile, rewrites: Sequence[Rewrite]) -> list[Site]:
    """Find the sites again in the edited file, to check the fix.

    The sites were found before the edits, so a failure now means that the fix went wrong. That is
    why this raises Decline instead of passing the error on.
    """
    try:
        return find_sites(result, rewrites)
    except FileError:
        raise Decline("the result would not parse") from None
    except Unrecognised as difference:
        raise Decline(f"the result would fail the re-check ({difference})") from None


def undo(change: FileChange, file: JavaFile | None) -> Iterator[Edit | Import]:
    """The edits and imports that undo a change, in a file that has all of it."""
    if not file or change.kind != "edited":
        return
    for site in find_sites(file, code_rewrites(change.rewrites)):
        yield from _switch_site(site)
    yield from _swap_imports(file, {old: new for new, old in change.imports.items() if old})


def rewrite_all(file: JavaFile, rewrites: Sequence[Rewrite]) -> Iterator[Edit]:
    """The edits that make these rewrites, with no imports and no guards."""
    yield from _code_edits(find_sites(file, code_rewrites(rewrites)))
    yield from _comment_edits(file, rewrites)


def _code_edits(sites: Sequence[Site]) -> Iterator[Edit]:
    added: list[FoundSite] = []
    for site in sites:
        if not site.is_done:
            yield from _switch_site(site, added)
        elif isinstance(site, FoundSite) and site.rewrite.adds_member:
            added.append(site)


def _comment_edits(file: JavaFile, rewrites: Sequence[Rewrite]) -> Iterator[Edit]:
    """The edits for rewrites that only change comments. One that does not match is skipped."""
    for rewrite in rewrites:
        if rewrite.changes_code:
            continue
        # `patcher new` records no facts about the source for a rewrite that changes no code.
        plain = rewrite._replace(source=Source()) if rewrite.source else rewrite
        with suppress(Unrecognised):
            (site,) = find_sites(file, [plain])
            if isinstance(site, FoundSite) and has_own_comments(site.fit):
                yield from switch_side(site.fit)


def _switch_site(site: Site, added: Sequence[FoundSite] = ()) -> Iterator[Edit]:
    """The edits that turn a site's old code into the new, or the new back into the old.

    `added` are the sites of the change's new members that the file has already.
    """
    if isinstance(site, MissingSite):
        yield _insert_member(site, added)
    elif site.rewrite.is_whole:
        yield remove_member(site.member, site.fit)
    else:
        yield from switch_side(site.fit)


def _insert_member(site: MissingSite, added: Sequence[FoundSite]) -> Edit:
    """The edit that inserts a new member or, in an undo, puts back a member that was removed.

    `added` holds the sites of the change's earlier new members that the file already has, so that
    new members keep their order. Say the change adds `b()` and then `c()` below `a()`. If the file
    already has `b()`, then `c()` goes below `b()`. In an undo, `added` is empty, and the member's
    text comes from the hunk's old side.
    """
    rewrite = site.rewrite
    earlier = [
        each.member
        for each in added
        if each.rewrite.owner == rewrite.owner and each.rewrite.follows == rewrite.follows
    ]
    above = earlier[-1] if earlier else member_above(site)
    text = rewrite.after if rewrite.adds_member else rewrite.before.strip(" ")
    return add_member(site.owner, above, text)


def _swap_imports(file: JavaFile, imports: Mapping[str, str]) -> Iterator[Edit | Import]:
    for new, old in imports.items():
        if old in declared_imports(file) or file.mentions(simple_name(new)):
            yield Edit(file, 0, 0, "")  # the engine only takes imports for a file that has an edit
            yield Import(file, new, replaces=old)
