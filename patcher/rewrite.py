"""Carry a change from one version of the code to others: what `patcher new` builds rules on.

A `Rewrite` holds a piece of code before and after the change. The pieces of one member must be
found in their order, and in exactly one way. Otherwise the state is `unknown`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from patcher.commits import declarations, names
from patcher.commits.edit import add_member, has_own_comments, redo, remove_member
from patcher.commits.find import (
    Site,
    find_sites,
    member_above,
    members,
    require_no_doubt,
)
from patcher.commits.piece import Piece, piece_of
from patcher.edit import Edit, in_order, splice
from patcher.errors import Decline
from patcher.imports import Import, declared_imports, is_in_sight
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.java.tokens import words
from patcher.rule import Finding, Rule, State, Steps
from patcher.tree import Tree

__all__ = ["FileChange", "Rewrite", "Source", "carry", "judge", "rewrite_all"]


class Source(NamedTuple):
    """What the diff's own file had around a piece. With it, code that differs a little will do."""

    depths: Sequence[int] = (0,)
    """How many blocks of the member are around the first line that changes."""
    locals: Sequence[str] = ()
    """How the piece's locals were declared, and any others that were declared alike."""
    locals_after: Sequence[str] = ()
    """The same after the change, if that differs."""
    uses: Mapping[str, str] = {}
    """What the names in the new lines stood for, where the file said."""
    repeats: Mapping[str, int] = {}
    """How often the member had a statement that changes somewhere else too."""
    twins: Sequence[str] = ()
    """The other members that had the same code, and a new or removed member's overloads."""
    users: Mapping[str, int] = {}
    """For a member that comes, goes or gets other parameters: who used its name afterwards."""
    follows: str = ""
    """For a member that comes or goes: the one above it."""
    headers: Mapping[str, str] = {}
    """How the member was declared afterwards, and the others that the new lines name."""


class Rewrite(NamedTuple):
    owner: str
    """The class, as `Outer.Inner`."""
    member: str
    """With a `source`, its signature, and else its name. Empty to look in the whole class."""
    before: str
    after: str
    """Both with enough unchanged code around the change to tell its place from any other.
    One is empty for a member that comes or goes."""
    becomes: str = ""
    """The member's new signature, if that changes."""
    source: Source | None = None
    """Without it, every token must be the same."""

    @property
    def piece(self) -> Piece:
        return piece_of(self.before, self.after)

    @property
    def changes_code(self) -> bool:
        """If not, it changes comments: it says nothing of a file's state, and may be missed."""
        return self.piece.changes_code

    @property
    def is_whole(self) -> bool:
        return bool(self.source) and not (self.before.strip() and self.after.strip())

    @property
    def short_name(self) -> str:
        return self.member.partition("(")[0].rpartition(".")[2]

    @property
    def name(self) -> str:
        return ".".join(filter(None, [self.owner, self.member.partition("(")[0]]))

    @property
    def place(self) -> tuple[str, str]:
        """For a member that comes or goes: its class, and the member above it."""
        return self.owner, self.source.follows if self.source else ""

    def locals(self, is_done: bool) -> Sequence[str]:
        source = self.source or Source()
        return (is_done and source.locals_after) or source.locals

    def users(self, after: JavaFile) -> dict[str, int]:
        """The uses of the member's name that the change may break, or give another meaning."""
        if self.before.strip():  # of a field or a class that goes, the engine sees every use
            goes = "(" in self.member and (self.becomes or self.is_whole)
            return names.users(after, self.member, on_any_object=True) if goes else {}
        overloads = [m for m in after.named(self.short_name) if m.owner == self.owner]
        sizes = [len(m.parameter_types) for m in overloads]
        own = [len(m.parameter_types) for m in overloads if m.signature == self.member]
        has_rival = any(sizes.count(size) > 1 for size in own) or any(
            "..." in m.head.text for m in overloads
        )
        if (len(overloads) > 1 and not has_rival) or "Override" in self.piece.sides[True].words[:2]:
            return {}  # the calls that are there cannot reach it, or are meant to
        return names.users(after, self.member, on_any_object=False)


class FileChange(NamedTuple):
    path: str
    package: str
    rewrites: Sequence[Rewrite] = ()
    imports: Mapping[str, str] = {}
    """Each import that gives a name of the file a new meaning, and the one that it replaces."""
    links: Sequence[str] = ()
    """The imports that only new javadoc needs."""
    kind: Literal["edited", "added", "deleted"] = "edited"
    users: Sequence[str] = ()
    """Who used the names of `imports` afterwards, as `Date in Shop.sell`."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


Located = Sequence[tuple[FileChange, JavaFile | None]]


def carry(rule: Rule, changes: Sequence[FileChange]) -> None:
    """Give a rule its detector and its option: all of these changes, or none."""

    def located(file: JavaFile, tree: Tree) -> Located:
        return [(c, _own(c, tree.locate(c.path) if rule.paths else file)) for c in changes]

    @rule.option("A", "Make the change")
    def make_change(file: JavaFile, tree: Tree) -> Steps:
        """The change as its diff had it."""
        files = located(file, tree)
        steps = [step for each in files for step in change_file(*each, tree)]
        _require_added_classes_in_sight(files, [s for s in steps if isinstance(s, Edit)])
        return steps

    @rule.detector
    def detect(file: JavaFile, tree: Tree) -> Finding:
        finding = judge_files(located(file, tree), rule.summary)
        if finding.state is State.UNKNOWN and not rule.paths and _is_namesake(changes[0], file):
            return Finding(State.ABSENT, "this is another class of that name")
        return finding

    rule.is_generated = True
    rule.undo = lambda file, tree: [s for each in located(file, tree) for s in _undo(*each)]


def judge(file: JavaFile, rewrites: Sequence[Rewrite], summary: str) -> Finding:
    return judge_files([(FileChange(file.path.name, file.package, rewrites), file)], summary)


def rewrite_all(file: JavaFile, rewrites: Sequence[Rewrite]) -> Iterator[Edit]:
    sites = find_sites(file, _of_code(rewrites))
    for at, site in enumerate(sites):
        yield from () if site.is_done else _switch(site, sites[:at])
    for rewrite in (rewrite for rewrite in rewrites if not rewrite.changes_code):
        with suppress(Unrecognised):
            (site,) = find_sites(file, [rewrite._replace(source=rewrite.source and Source())])
            yield from redo(site.fit) if site.fit and has_own_comments(site.fit) else ()


def _of_code(rewrites: Sequence[Rewrite]) -> list[Rewrite]:
    return [rewrite for rewrite in rewrites if rewrite.changes_code]


def _own(change: FileChange, file: JavaFile | None) -> JavaFile | None:
    """For a class that comes or goes, a namesake in another package counts only with its code."""
    if file and change.kind != "edited" and file.package != change.package:
        with suppress(Unrecognised):
            return file if change.rewrites and find_sites(file, change.rewrites) else None
        return None
    return file


# The state.


def judge_files(files: Located, summary: str) -> Finding:
    def unknown(message: str, at: Place | None) -> Finding:
        rests_on = [place for each in files for place in _deciding_code(*each, at)]
        return Finding(State.UNKNOWN, message, [at] if at else [], None, rests_on)

    for change, file in files:
        if not file and change.kind == "edited" and (change.rewrites or change.imports):
            return unknown(f"expected {change.path}, but found no {change.name}", None)
    try:
        parts = [part for each in files for part in _parts(*each)]
    except Unrecognised as difference:
        return unknown(str(difference), difference.at)
    if not (parts and any(file for _, file in files)):
        return unknown("found neither the old code nor the new", None)
    if all(is_done for is_done, _ in parts):
        return Finding(State.FIXED, "the change is made", option="A")
    state = State.PARTIAL if any(is_done for is_done, _ in parts) else State.AFFECTED
    return Finding(state, summary, [place for _, place in parts if place])


def _is_namesake(change: FileChange, file: JavaFile) -> bool:
    """Whether the file is in another package, and has none of the members that change."""
    if file.package == change.package:
        return False
    return not any(members(file, each) for each in _of_code(change.rewrites))


def _parts(change: FileChange, file: JavaFile | None) -> list[tuple[bool, Place | None]]:
    """For each part of a change: whether it is made and, if not, where it would be."""
    if change.kind == "deleted":
        return [(not file, file.classes[0].head if file else None)]
    if not file:
        return [(False, None)] * (change.kind == "added")
    sites = find_sites(file, _of_code(change.rewrites))
    for site in sites:
        require_no_doubt(site, sites, change.imports)
    parts = [(site.is_done, None if site.is_done else site.place) for site in sites]
    present = declared_imports(file) if change.imports else {}
    for new, old in change.imports.items():
        if old in present:
            parts.append((False, Place(file, *present[old])))
        elif new in present or is_in_sight(file, new):
            parts.append((True, None))
        elif use := file.body.find_name(new.rpartition(".")[2]):
            if old:
                raise Unrecognised(use, f"expected `import {old}` or `import {new}` for this name")
            parts.append((False, use))
    return parts


def _deciding_code(change: FileChange, file: JavaFile | None, doubt: Place | None) -> list[Place]:
    """The members that change, and the one in doubt. If one is missing, it could be anywhere."""
    if not file:
        return []
    rewrites = _of_code(change.rewrites)
    if change.imports or any(not (each.is_whole or members(file, each)) for each in rewrites):
        return [file.body]
    places: list[Place] = [member for each in rewrites for member in members(file, each)]
    if doubt and doubt.file is file:
        places += [member for member in file.members if doubt in member] or [doubt]
    return places


# The edits.


def change_file(change: FileChange, file: JavaFile | None, tree: Tree) -> Steps:
    if change.kind != "edited":
        if (change.kind == "added") != bool(file):
            verb = "adds" if change.kind == "added" else "deletes"
            raise Decline(f"the change {verb} {change.path}, and patcher only edits files")
        return
    if not file:
        return
    edits = in_order(rewrite_all(file, change.rewrites))
    yield from edits
    yield from _swap_imports(file, change.imports)
    for name in change.links:
        yield from (Import(file, name) for edit in edits if name.rpartition(".")[2] in edit.text)
    rewrites, result = _of_code(change.rewrites), splice(file, edits)
    swaps = [n for n in change.imports if not (n in declared_imports(file) or is_in_sight(file, n))]
    for user in names.import_users(result, swaps):
        if user not in change.users:
            raise Decline(f"the new import would change the meaning of {user}")
    for old, new in zip(find_sites(file, rewrites), find_sites(result, rewrites), strict=True):
        if old.is_done or not (source := old.rewrite.source):
            continue
        _require_no_new_user(result, old.rewrite, source)
        if new.fit and new.is_done:
            found = names.meanings(new.fit, old.rewrite.piece.sides[True].words)
            uses = {**names.left_behind(found, change.package, file, tree), **source.uses}
            for name in names.imports_for(uses, found, old.fit, file):
                yield Import(file, name, change.imports.get(name, ""))
            assert isinstance(new.member, Member)
            spelled = old.rewrite.piece.sides[True].words
            declarations.require_same_locals(old.rewrite.locals(True), new.fit, new.member, spelled)
            declarations.require_same_headers(source.headers, new.fit, new.member)


def _require_added_classes_in_sight(files: Located, edits: Sequence[Edit]) -> None:
    for change, added in files:
        if added and change.kind == "added" and added.package != change.package:
            name = f"{added.package}.{added.path.stem}"
            for edit in edits:
                if added.path.stem in words(edit.text) and not is_in_sight(edit.file, name):
                    raise Decline(f"the new code needs {change.path}, but here that is {name}")


def _require_no_new_user(result: JavaFile, rewrite: Rewrite, source: Source) -> None:
    for user, count in rewrite.users(result).items():
        if count <= source.users.get(user, 0):
            continue
        if rewrite.before.strip():
            raise Decline(f"the fix takes {rewrite.member} away, but {user} may still call it")
        raise Decline(f"the new {rewrite.member} would change what that name means in {user}")


def _swap_imports(file: JavaFile, imports: Mapping[str, str]) -> Steps:
    for new, old in imports.items():
        if old in declared_imports(file) or file.mentions(new.rpartition(".")[2]):
            yield from (Edit(file, 0, 0, ""), Import(file, new, old))  # imports go with an edit


def _undo(change: FileChange, file: JavaFile | None) -> Steps:
    if file and change.kind == "edited":
        for site in find_sites(file, _of_code(change.rewrites)):
            yield from _switch(site)
        yield from _swap_imports(file, {old: new for new, old in change.imports.items() if old})


def _switch(site: Site, earlier: Sequence[Site] = ()) -> Iterator[Edit]:
    """The edits that give a site its other form. New members keep their order."""
    rewrite = site.rewrite
    if not site.fit:
        there = [s for s in earlier if s.fit and s.is_done and s.rewrite.is_whole]
        run = [s.member for s in there if s.rewrite.place == rewrite.place]
        above = run[-1] if run else member_above(site)
        yield add_member(site.member, above, rewrite.before.strip(" ") or rewrite.after)
    elif rewrite.is_whole:
        assert isinstance(site.member, Member)
        yield remove_member(site.member, site.fit)
    else:
        yield from redo(site.fit)
