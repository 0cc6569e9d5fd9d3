"""What a diff or a commit does to each file, and which of that a rule covers."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.authoring.derive import added, edited
from patcher.errors import Decline, FileError, PatcherError
from patcher.java import JavaFile
from patcher.rewrite import FileChange


class Versions(NamedTuple):
    """A file before and after. None where it is not there."""

    old: JavaFile | None
    new: JavaFile | None


class Patch(NamedTuple):
    label: str
    """What messages call it."""
    files: dict[str, Callable[[], Versions]]
    """By path. A file is read only if the rule covers it."""
    neighbour: Callable[[str], tuple[str, JavaFile] | None]
    """A class that was there before, near this path."""


class Covered(NamedTuple):
    change: FileChange
    versions: Versions


def covered(patch: Patch) -> tuple[list[Covered], dict[str, str]]:
    """The changes to Java code outside the tests or, if there are none, to the tests.

    And for each other file, why it is left out.
    """
    left_out = {path: "not a Java class" for path in patch.files if not is_class(path)}
    tests = [p for p in patch.files if p not in left_out and re.search("(^|/)src/test/", p)]
    main = [path for path in patch.files if path not in left_out and path not in tests]
    if found := [*_covered(patch, main, left_out)]:
        left_out |= dict.fromkeys(tests, "a test")
    elif not (found := [*_covered(patch, tests, left_out)]):
        what = "only comments, layout or imports" if main or tests else "no Java class"
        raise PatcherError(f"{patch.label}: it changes {what}: there is no code to match")
    # With no file of its own, a branch that lacks the change would pass for one that needs none.
    if all(each.change.kind == "added" for each in found):
        if not (neighbour := patch.neighbour(found[0].change.path)):
            raise PatcherError(f"{patch.label}: it only adds classes, far from any other")
        path, file = neighbour
        found.append(Covered(FileChange(path, file.package), Versions(file, file)))
    return sorted(found, key=lambda each: each.change.kind != "edited"), left_out


def is_class(path: str) -> bool:
    return path.endswith(".java") and Path(path).stem not in ("module-info", "package-info")


def with_lf(file: JavaFile) -> JavaFile:
    return JavaFile(file.path, re.sub("\r\n?", "\n", file.text.removeprefix("\ufeff")))


def _covered(patch: Patch, paths: Sequence[str], left_out: dict[str, str]) -> Iterator[Covered]:
    files = {path: patch.files[path]() for path in paths}
    _join_moved(files)
    for path, versions in files.items():
        try:
            change = _change(path, *(file and with_lf(file) for file in versions))
        except FileError as error:
            raise PatcherError(f"{patch.label}: a file does not parse: {error}") from None
        except Decline as reason:
            raise PatcherError(f"{patch.label}: cannot make a rule for {path}: {reason}") from None
        if change:
            yield Covered(change, versions)
        else:
            left_out[path] = "no code changes"


def _join_moved(files: dict[str, Versions]) -> None:
    """A class that moves to another source folder is one edited file, at its old path."""
    for path, (old, new) in list(files.items()):
        if old or not new:
            continue
        for other, (gone, still_there) in files.items():
            is_deleted_namesake = not still_there and Path(other).name == Path(path).name
            if gone and is_deleted_namesake and gone.package == new.package:
                files[other] = Versions(gone, new)
                del files[path]
                break


def _change(path: str, old: JavaFile | None, new: JavaFile | None) -> FileChange | None:
    if old and new:
        return edited(path, old, new)
    if new:
        return added(path, new)
    return FileChange(path, old.package, kind="deleted") if old else None
