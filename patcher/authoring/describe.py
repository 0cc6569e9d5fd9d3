"""Note what a diff's own file has around each rewrite, for other files to be compared with."""

from collections.abc import Sequence

from patcher.commits import declarations, names
from patcher.commits.find import Site, Unmatched, copies, depth, find_sites, repeats
from patcher.java import JavaFile, Member
from patcher.rewrite import Rewrite, Source


def described(rewrites: Sequence[Rewrite], old: JavaFile, new: JavaFile) -> list[Rewrite]:
    """The rewrites with their `source`. Raises Unmatched for one that needs more context."""
    of_code = [rewrite for rewrite in rewrites if rewrite.changes_code]
    before, after = (find_sites(file, of_code, loosely=True) for file in (old, new))
    result = {}
    for was, now in zip(before, after, strict=True):
        if was.is_done or not now.is_done:
            raise Unmatched(was.rewrite, was.place, "the old and the new code look alike")
        result[id(was.rewrite)] = _described(was, now, before, after)
    return [result.get(id(rewrite), rewrite) for rewrite in rewrites]


def _described(was: Site, now: Site, before: list[Site], after: list[Site]) -> Rewrite:
    rewrite, files = was.rewrite, (was.member.file, now.member.file)
    old_locals, new_locals = _locals(was), _locals(now)
    uses = names.meanings(now.fit, rewrite.piece.sides[True].words) if now.fit else {}
    elsewhere = repeats(was, before) | repeats(now, after)
    source = Source(
        depths=tuple(dict.fromkeys(depth(site.fit) for site in (was, now) if site.fit)),
        locals=old_locals,
        locals_after=new_locals if new_locals != old_locals else (),
        uses={name: meaning for name, meaning in uses.items() if meaning},
        repeats={statement: len(places) for statement, places in elsewhere.items() if places},
        users=rewrite.users(files[1]),
        follows=rewrite.place[1],
        headers=_headers(now),
    )
    rewrite = rewrite._replace(source=source)
    alike = (m for file in files for form in (False, True) for m in copies(file, rewrite, form))
    twins = {f"{m.owner}.{m.signature}" for m in alike if m not in (was.member, now.member)}
    return rewrite._replace(source=source._replace(twins=tuple(sorted(twins))))


def _headers(site: Site) -> dict[str, str]:
    if not site.fit:
        return {}
    assert isinstance(site.member, Member)
    return declarations.relied_on(site.fit, site.member)


def _locals(site: Site) -> tuple[str, ...]:
    """The declarations of the piece's locals, and those that could be taken for them."""
    if not site.fit:
        return ()
    assert isinstance(site.member, Member)
    declared = names.declarations(site.member)
    every = {names.parts(each)[1] for each in declared}
    named = {word for side in site.rewrite.piece.sides for word in side.words}
    own = [each for each in declared if names.parts(each)[1] in named]
    return tuple(d for d in declared if any(names.are_alike(each, d, every) for each in own))
