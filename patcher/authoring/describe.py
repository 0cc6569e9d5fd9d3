"""Record facts about the code around each rewrite, such as its locals, in the rewrite's `Source`.

When the rule runs on another version of the file, these facts show which differences matter.
"""

from collections.abc import Sequence

from patcher.commits.copies import copies
from patcher.commits.doubts import depth, repeats_by_member
from patcher.commits.find import FoundSite, Site, find_sites
from patcher.commits.guard import member_users
from patcher.commits.headers import relied_on_headers
from patcher.commits.locals import declared_in
from patcher.commits.meanings import meanings, to_store
from patcher.commits.miss import Unmatched
from patcher.commits.model import Rewrite, Source, code_rewrites, qualified_signature
from patcher.java import JavaFile, Place


def described(rewrites: Sequence[Rewrite], old: JavaFile, new: JavaFile) -> list[Rewrite]:
    """Return the rewrites with their `source` filled in from the old and the new file.

    Raises Unmatched if a rewrite cannot be placed in both files, or cannot tell them apart. The
    caller then tries again with more lines of context.
    """
    before = find_sites(old, code_rewrites(rewrites), loosely=True)
    after = find_sites(new, code_rewrites(rewrites), loosely=True)
    repeats = repeats_by_member([*before, *after])
    result = {}
    for was, now in zip(before, after, strict=True):
        if was.is_done or not now.is_done:
            raise Unmatched(was.rewrite, was.place, "the old and the new code look alike")
        found = [site for site in (was, now) if isinstance(site, FoundSite)]
        elsewhere: dict[str, list[Place]] = {}
        for site in found:
            elsewhere |= repeats[site.member].of_other_side(site.rewrite, site.fit)
        old_locals = _locals(was)
        new_locals = _locals(now)
        source = Source(
            depths=tuple(dict.fromkeys(map(depth, found))),
            locals=old_locals,
            locals_after=new_locals if new_locals != old_locals else (),
            uses=to_store(meanings(now)) if isinstance(now, FoundSite) else {},
            repeats={statement: len(places) for statement, places in elsewhere.items() if places},
            users=member_users(new, was.rewrite),
            follows=was.rewrite.follows,
            headers=relied_on_headers(now) if isinstance(now, FoundSite) else {},
        )
        twins = _signatures_of_copies(was.rewrite._replace(source=source), found, [old, new])
        result[id(was.rewrite)] = was.rewrite._replace(source=source._replace(twins=twins))
    return [result.get(id(rewrite), rewrite) for rewrite in rewrites]


def _signatures_of_copies(
    rewrite: Rewrite, sites: list[FoundSite], files: list[JavaFile]
) -> tuple[str, ...]:
    own = [site.member for site in sites]
    found = {
        qualified_signature(member)
        for file in files
        for is_done in (False, True)
        for member in copies(file, rewrite, is_done, besides=own)
    }
    return tuple(sorted(found))


def _locals(site: Site) -> tuple[str, ...]:
    """The declarations of the hunk's locals, and of others that could be mistaken for them.

    If the hunk uses `int sum = 0`, then `int count = 0` is stored too. Otherwise `count` could
    later pass for a renamed `sum`.
    """
    if not isinstance(site, FoundSite):
        return ()
    declared = declared_in(site.member)
    hunk = site.rewrite.hunk
    named = {*hunk.old.words, *hunk.new.words}
    own = [each for name in named for each in declared.by_name.get(name, ())]
    return tuple(each.text for each in declared.like(own, renamed=declared.by_name))
