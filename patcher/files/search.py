"""List the files of a given name under a folder: no hidden folders, and nothing that git ignores.

In a work tree, git does the listing. It knows the tracked files at once, and looks for untracked
ones in the background while the caller works on those.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

from patcher.console import plain, warn
from patcher.errors import FileError, relative
from patcher.files import git

# How a link and a submodule start in `git ls-files --stage`. Either may lead to more files.
_LINK_MODES = (b"\x00120000 ", b"\x00160000 ")


class Search:
    def __init__(self, top: Path, cleanup: ExitStack) -> None:
        self._top, self._cleanup = top, cleanup
        self._listings = self._start_git(top) if any(git.work_trees(top)) else None

    def _start_git(self, folder: Path) -> list[git.Running]:
        return [
            self._cleanup.enter_context(git.Running(folder, "ls-files", "-z", *which))
            for which in (["--stage"], ["--others", "--exclude-standard"])
        ]

    def files(self, names: Collection[str]) -> Iterator[Path]:
        if self._listings:
            return self._ask_git(self._top, self._listings, names)
        return self._walk(self._top, names)

    def _ask_git(
        self, top: Path, listings: list[git.Running], names: Collection[str]
    ) -> Iterator[Path]:
        tracked = listings[0].output()
        marks = [*_LINK_MODES, *(os.fsencode(name) for name in names)]
        yield from self._sift(top, set(_paths_marked(marks, b"\0" + tracked)), names)
        untracked = listings[1].output()
        yield from self._sift(top, untracked.split(b"\0"), names)
        if not tracked and not untracked and top == self._top:
            yield from self._walk(top, names)  # it is ignored as a whole, but was asked for

    def _sift(self, top: Path, listed: Collection[bytes], names: Collection[str]) -> Iterator[Path]:
        for name in sorted(map(os.fsdecode, filter(None, listed))):
            folder, _, base = name.rpartition("/")
            path = f"{top}/{name}"
            # Most are plain files of other names, and there can be thousands: no Path for those.
            is_of_use = _is_present(path) if base in names else os.path.isdir(path)
            if is_of_use and "/." not in f"/{folder}":
                yield from self._visit(Path(path), names)

    def _walk(self, top: Path, names: Collection[str]) -> Iterator[Path]:
        found, pending = [], [str(top)]
        while pending:
            try:
                with os.scandir(folder := pending.pop()) as listing:
                    entries = list(listing)
            except OSError as error:
                raise FileError(folder, error) from None
            if folder != str(top) and any(e.name == ".git" for e in entries) and git.is_top(folder):
                found.append(folder)
                continue
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    if entry.name in names or entry.is_symlink():
                        found.append(entry.path)
                elif not entry.name.startswith("."):
                    pending.append(entry.path)
        for path in sorted(found):
            yield from self._visit(Path(path), names)

    def _visit(self, path: Path, names: Collection[str]) -> Iterator[Path]:
        """A wanted file is a result, and a nested work tree is searched by its own rules."""
        if not os.path.isdir(path):
            if path.name in names:
                yield path
        elif path.name.startswith("."):
            return
        elif not path.is_symlink():
            if git.is_top(path):
                yield from self._ask_git(path, self._start_git(path), names)
        elif not path.is_relative_to(path.resolve()):  # a link to a folder above hides nothing
            warn(f"note: {plain(relative(path))} is a link to a folder; name it to search it")


def _is_present(path: str) -> bool:
    """False for a tracked file that was deleted. One that cannot be reached is an error."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise FileError(path, error) from None
    return True


def _paths_marked(marks: list[bytes], listing: bytes) -> Iterator[bytes]:
    """The paths of the entries that hold a mark. Splitting the whole listing takes longer."""
    for mark in marks:
        at = listing.find(mark)
        while at >= 0:
            start, end = listing.rfind(b"\0", 0, at + 1), listing.index(b"\0", at + 1)
            yield listing[start:end].partition(b"\t")[2]
            at = listing.find(mark, end)
