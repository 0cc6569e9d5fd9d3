"""Make a new rule's fixture: the Java files that `patcher golden` tests the rule on.

They are the files from before the change, cut down to the members that the rule needs.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from patcher.authoring.change import CoveredFile, with_lf
from patcher.commits.find import FoundSite, MissingSite, find_sites, members
from patcher.commits.meanings import stored_meanings
from patcher.commits.model import FileChange, code_rewrites, name_in
from patcher.edit import Edit, close_gap, in_order, introduction, past_comment, remove, splice
from patcher.imports import declared_imports
from patcher.java import JavaFile, Place
from patcher.java.layout import next_line
from patcher.java.names import simple_name


def fixture_files(covered: Sequence[CoveredFile]) -> dict[Path, bytes]:
    """The fixture's content by path.

    A class that the change adds is included. patcher creates no files, so the fix needs it there.
    """
    names = Counter(each.change.name for each in covered)
    files = {}
    is_alone = all(change.kind == "deleted" for change, _ in covered)
    for change, (old, new) in covered:
        file = old or new
        if file and (change.kind != "deleted" or is_alone):
            parts = Path(change.name if names[change.name] == 1 else change.path).parts
            path = Path(*(part for part in parts if part != ".."))
            files[path.with_suffix(".java.txt")] = _cut_down_file(change, with_lf(file)).encode()
    return files


def _cut_down_file(change: FileChange, file: JavaFile) -> JavaFile:
    sites = find_sites(file, code_rewrites(change.rewrites))
    whole: list[Place] = [m for r in change.rewrites if r.member for m in members(file, r)]
    whole += [site.fit.place for site in sites if isinstance(site, FoundSite)]
    whole += [use for name in change.imports if (use := file.body.find_name(simple_name(name)))]
    named = _names_relied_on(change)
    heads = [m.head for m in file.outline if m.name and m.name in named]
    heads += [m.head for m in file.members if m.kind == "field" and named & m.names_used]
    heads += [site.place for site in sites if isinstance(site, MissingSite)]
    small = _with_only(file, whole, heads)
    return _without_unused_imports(small, keep={*named, *map(simple_name, change.imports), "*"})


def _names_relied_on(change: FileChange) -> set[str]:
    names = set()
    for rewrite in code_rewrites(change.rewrites):
        if source := rewrite.source:
            names |= {name.text for name in stored_meanings(source)}
            names |= {name_in(key) for key in source.headers}
            names.add(source.follows.partition("(")[0])
    return names


def _with_only(file: JavaFile, whole: Sequence[Place], heads: Sequence[Place]) -> JavaFile:
    """Cut a file down to the members that overlap a place in `whole` or in `heads`.

    `whole` is the code to keep in full, and `heads` the code of which only the declaration is
    needed. So a method that only overlaps `heads` loses its body: `void f() { g(); }` becomes
    `void f() {}`.
    """
    edits = []
    for member in file.outline:
        if any(map(member.overlaps, whole)) or member.kind == "constant":
            continue
        start = introduction(member)
        if member.parent and not any(map(member.overlaps, heads)):
            edit = remove(file, start, past_comment(file, member.end), lambda _: False)
            blank = next_line(file.text, len(file.text[: edit.start].rstrip()))
            edits.append(edit._replace(start=min(blank, edit.start)))
            continue
        edits.append(Edit(file, start, member.start, ""))
        if member.kind == "method" and member.text.endswith("}"):
            edits.append(Edit(file, member.head.end + 1, member.end - 1, ""))
    return splice(file, in_order(edits))


def _without_unused_imports(file: JavaFile, keep: set[str]) -> JavaFile:
    unused = [
        remove(file, *span)
        for name, span in declared_imports(file).items()
        if simple_name(name) not in keep and not file.mentions(simple_name(name))
    ]
    return splice(file, in_order(map(close_gap, in_order(unused))))
