"""Which parts of a change a file has already, and the code that decides it."""

from collections.abc import Iterator
from typing import NamedTuple

from patcher.commits.doubts import require_no_doubt
from patcher.commits.find import find_sites, members
from patcher.commits.model import FileChange, code_rewrites
from patcher.imports import declared_imports, is_visible
from patcher.java import JavaFile, Place, Unrecognised
from patcher.java.names import simple_name


class ChangePart(NamedTuple):
    """One part of a change: a rewrite, a swapped import, or an added or deleted file."""

    is_done: bool
    at: Place | None = None
    """Where the part is still to be made."""


def parts(change: FileChange, file: JavaFile | None) -> list[ChangePart]:
    """The parts of a change, each marked as made or not yet made in this file.

    Raises Unrecognised if the file has neither the old nor the new form of a part, or if a check in
    `doubts` fails.
    """
    if change.kind == "deleted":
        return [ChangePart(is_done=not file, at=file.classes[0].head if file else None)]
    if not file:
        return [ChangePart(is_done=False)] if change.kind == "added" else []
    sites = find_sites(file, code_rewrites(change.rewrites))
    require_no_doubt(file, sites, change.imports)
    found = [ChangePart(site.is_done, None if site.is_done else site.place) for site in sites]
    return [*found, *_import_parts(change, file)]


def _import_parts(change: FileChange, file: JavaFile) -> Iterator[ChangePart]:
    for new, old in change.imports.items():
        present = declared_imports(file)
        if old in present:
            yield ChangePart(is_done=False, at=Place(file, *present[old]))
        elif new in present or is_visible(file, new):
            yield ChangePart(is_done=True)
        elif use := file.body.find_name(simple_name(new)):
            if old:
                raise Unrecognised(use, f"expected `import {old}` or `import {new}` for this name")
            yield ChangePart(is_done=False, at=use)


def deciding_code(change: FileChange, file: JavaFile, doubt: Place | None) -> list[Place]:
    """The code that an `unknown` verdict depends on, which a user approves with `patcher accept`.

    That is the members that the change edits, and the member around `doubt`, the place that the
    verdict points to. It is the file's whole body if an edited member is missing, or if the change
    swaps imports.
    """
    if change.imports:
        return [file.body]
    places: list[Place] = []
    for rewrite in code_rewrites(change.rewrites):
        found = members(file, rewrite)
        if not (found or rewrite.is_whole):
            return [file.body]
        places += found
    if doubt and doubt.file is file:
        places += [member for member in file.members if doubt in member] or [doubt]
    return places


def is_other_class(change: FileChange, file: JavaFile) -> bool:
    """Whether the file is in another package, and has none of the members that change."""
    if file.package == change.package:
        return False
    return not any(members(file, rewrite) for rewrite in code_rewrites(change.rewrites))


def own_file(change: FileChange, file: JavaFile | None) -> JavaFile | None:
    """The file if the change is about it, or None if it only has the same name.

    Say the change adds or deletes `a/Util.java`, and the tree has `b/Util.java`. That file is in
    another package, so it counts only if the change's hunks are found in it. For a change that
    edits a file, the file always counts.
    """
    if not file or change.kind == "edited" or file.package == change.package:
        return file
    try:
        return file if find_sites(file, change.rewrites) else None
    except Unrecognised:
        return None
