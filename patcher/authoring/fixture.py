"""A rule's fixture: the files that it came from, cut down to the members that matter."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from patcher.authoring.change import Covered, with_lf
from patcher.commits.declarations import name_in
from patcher.commits.find import find_sites, members
from patcher.edit import Edit, close_gap, in_order, introduction, past_comment, remove, splice
from patcher.imports import declared_imports
from patcher.java import JavaFile, Member, Place
from patcher.java.layout import next_line
from patcher.rewrite import FileChange


def fixture_files(covered: Sequence[Covered]) -> dict[Path, bytes]:
    """A class that the change adds is there already, so that the rest can be applied."""
    names, files = Counter(each.change.name for each in covered), {}
    is_alone = all(change.kind == "deleted" for change, _ in covered)
    for change, (old, new) in covered:
        file = old or new
        if file and (change.kind != "deleted" or is_alone):
            parts = Path(change.path).parts[-1 if names[change.name] == 1 else 0 :]
            path = Path(*(part for part in parts if part != ".."))
            files[path.with_suffix(".java.txt")] = _cut_down(change, with_lf(file)).encode()
    return files


def _cut_down(change: FileChange, file: JavaFile) -> JavaFile:
    rewrites = [rewrite for rewrite in change.rewrites if rewrite.changes_code]
    sites = find_sites(file, rewrites)
    whole: list[Place] = [m for r in change.rewrites if r.member for m in members(file, r)]
    whole += [site.fit.place for site in sites if site.fit]
    whole += [use for name in change.imports if (use := file.body.find_name(_simple(name)))]
    sources = [rewrite.source for rewrite in rewrites if rewrite.source]
    named = {name.removesuffix("()") for source in sources for name in source.uses}
    named |= {name_in(key) for source in sources for key in source.headers}
    named |= {source.follows.partition("(")[0] for source in sources}
    heads = [m.head for m in file.outline if m.name and m.name in named]
    heads += [m.head for m in file.members if m.kind == "field" and named & m.names_used]
    heads += [site.place for site in sites if not site.fit]

    edits = []
    for member in file.outline:
        if _touches(member, whole) or member.kind == "constant":
            continue
        start = introduction(member)
        if member.parent and not _touches(member, heads):
            edit = remove(file, start, past_comment(file, member.end), lambda _: False)
            blank = next_line(file.text, len(file.text[: edit.start].rstrip()))
            edits.append(edit._replace(start=min(blank, edit.start)))
            continue
        edits.append(Edit(file, start, member.start, ""))
        if member.kind == "method" and member.text.endswith("}"):
            edits.append(Edit(file, member.head.end + 1, member.end - 1, ""))
    small = splice(file, in_order(edits))
    needed = {_simple(name) for name in change.imports} | named | {"*"}
    unused = [
        remove(small, *span)
        for name, span in declared_imports(small).items()
        if _simple(name) not in needed and not small.mentions(_simple(name))
    ]
    return splice(small, in_order(map(close_gap, in_order(unused))))


def _touches(member: Member, places: Sequence[Place]) -> bool:
    return any(place.start < member.end and member.start < place.end for place in places)


def _simple(name: str) -> str:
    return name.rpartition(".")[2]
