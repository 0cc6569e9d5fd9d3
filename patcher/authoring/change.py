"""What a diff or a commit does to each file, and which of that a rule covers."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.authoring.derive import added_change, edited_change
from patcher.engine.locate import is_test_path
from patcher.errors import Decline, FileError, PatcherError
from patcher.java import JavaFile
from patcher.rewrite import FileChange


class FileVersions(NamedTuple):
    """A file before and after. None where it is not there."""

    old: JavaFile | None
    new: JavaFile | None


class Changeset(NamedTuple):
    label: str
    """What messages call the diff or the commit."""
    files: dict[str, Callable[[], FileVersions]]
    """A reader for each path. A file is read only if the rule covers it."""
    neighbour: Callable[[str], tuple[str, JavaFile] | None]
    """Given a path, finds the nearest class that the change does not touch, and its path."""


class CoveredFile(NamedTuple):
    change: FileChange
    versions: FileVersions


def covered_files(diff: Changeset) -> tuple[list[CoveredFile], dict[str, str]]:
    """The files that a rule covers, and for each other path the reason why it is left out.

    A rule covers the Java code outside the tests or, if none changes, the tests.
    """
    left_out = {path: "not a Java class" for path in diff.files if not is_class(path)}
    tests = [p for p in diff.files if p not in left_out and is_test_path(p)]
    main = [path for path in diff.files if path not in left_out and path not in tests]
    if found := [*_read_changes(diff, main, left_out)]:
        left_out |= dict.fromkeys(tests, "a test")
    elif not (found := [*_read_changes(diff, tests, left_out)]):
        what = "only comments, layout or imports" if main or tests else "no Java class"
        raise PatcherError(f"{diff.label}: it changes {what}: there is no code to match")
    # Name an existing file too, or the rule would find nothing on a branch that lacks the change.
    if all(each.change.kind == "added" for each in found):
        if not (neighbour := diff.neighbour(found[0].change.path)):
            raise PatcherError(f"{diff.label}: it only adds classes, far from any other")
        path, file = neighbour
        found.append(CoveredFile(FileChange(path, file.package), FileVersions(file, file)))
    return sorted(found, key=lambda each: each.change.kind != "edited"), left_out


def is_class(path: str) -> bool:
    return path.endswith(".java") and Path(path).stem not in ("module-info", "package-info")


def with_lf(file: JavaFile) -> JavaFile:
    return JavaFile(file.path, re.sub("\r\n?", "\n", file.text.removeprefix("\ufeff")))


def _read_changes(
    diff: Changeset, paths: Sequence[str], left_out: dict[str, str]
) -> Iterator[CoveredFile]:
    files = {path: diff.files[path]() for path in paths}
    _join_moved(files)
    for path, versions in files.items():
        try:
            change = _file_change(path, *(with_lf(file) if file else None for file in versions))
        except FileError as error:
            raise PatcherError(f"{diff.label}: a file does not parse: {error}") from None
        except Decline as reason:
            raise PatcherError(f"{diff.label}: cannot make a rule for {path}: {reason}") from None
        if change:
            yield CoveredFile(change, versions)
        else:
            left_out[path] = "no code changes"


def _join_moved(files: dict[str, FileVersions]) -> None:
    """Treat a class that moves to another source folder as one edited file, at its old path."""
    for path, (old, new) in list(files.items()):
        if old or not new:
            continue
        for other, (gone, still_there) in files.items():
            is_deleted_same_name = not still_there and Path(other).name == Path(path).name
            if gone and is_deleted_same_name and gone.package == new.package:
                files[other] = FileVersions(gone, new)
                del files[path]
                break


def _file_change(path: str, old: JavaFile | None, new: JavaFile | None) -> FileChange | None:
    if old and new:
        return edited_change(path, old, new)
    if new:
        return added_change(path, new)
    return FileChange(path, old.package, kind="deleted") if old else None
