"""The files on disk, and those that a sparse checkout leaves in the index.

A search skips hidden folders and what git ignores. In a work tree, git does the listing.
"""

import os
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from patcher.console import plain, warn
from patcher.errors import FileError, relative, shell_command
from patcher.files import git
from patcher.files.origin import MAX_FILE_BYTES, TOO_LARGE, Found, Origin, is_hidden

_TRACKED = ("ls-files", "-z", "-t", "--stage")
_LINK, _SUBMODULE = "120000", "160000"


def read_disk(path: Path) -> bytes | None:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise FileError(path, "not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            raise FileError(path, TOO_LARGE)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise FileError(path, error) from None


def _name(entry: str) -> str:
    return entry.partition("\t")[2]


def _entries_with(listing: str, marks: Iterable[str]) -> list[str]:
    """The entries that hold one of these texts. To split them all would take 5% of a check."""
    starts = set()
    for mark in marks:
        at = listing.find(mark)
        while at >= 0:
            starts.add(listing.rfind("\0", 0, at) + 1)
            at = listing.find(mark, at + 1)
    return [listing[start : listing.index("\0", start)] for start in sorted(starts)]


def _untracked_in(top: Path, folder: Path) -> tuple[str, ...]:
    name = folder.relative_to(top).as_posix()
    return "--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", name


class WorkTree(Origin):
    def __init__(self) -> None:
        self._started: dict[tuple[Path, tuple[str, ...]], git.Running] = {}
        self._noted: set[Path] = set()
        self._tracked, self._untracked = cache(self._list_tracked), cache(self._list_untracked)
        self._skipped = cache(self._list_skipped)

    @contextmanager
    def listing(self, folder: Path) -> Iterator[None]:
        """Let git list a folder in the background, for a search inside this `with`."""
        with ExitStack() as cleanup:
            if folder.is_dir() and (top := git.top_of(folder)):
                for command in _untracked_in(top, folder), _TRACKED:
                    self._started[top, command] = cleanup.enter_context(git.Running(top, *command))
            cleanup.callback(self._started.clear)
            yield

    def read(self, path: Path) -> bytes | None:
        if (data := read_disk(path)) is not None or not (left_out := self._left_out(path)):
            return data
        top, blob = left_out
        if int(git.git(top, "cat-file", "-s", blob)) > MAX_FILE_BYTES:
            raise FileError(path, TOO_LARGE)
        return git.git(top, "cat-file", "blob", blob)

    def resolve(self, path: Path) -> Path:
        return Path(os.path.realpath(path))

    def is_folder(self, path: Path) -> bool:
        try:
            return stat.S_ISDIR(os.stat(path).st_mode)
        except OSError as error:
            if self._left_out(path):
                return False
            if (top := git.top_of(path)) and any(
                self._left_out(top / _name(entry)) for entry in self._tracked_under(top, path)
            ):
                return True
            raise FileError(path, error) from None

    def search(self, path: Path, names: Collection[str]) -> list[Found]:
        top = git.top_of(path)
        if not self.is_folder(path):
            return [Found(path, top)] if path.name in names else []
        if top and (path == top or self._tracked_under(top, path) or self._untracked(top, path)):
            return list(self._ask_git(top, path, names))
        return list(self._walk(path, names))  # outside git, or ignored but asked for by name

    def how_to_fetch(self, paths: Iterable[Path]) -> str | None:
        missing = [path for path in paths if not os.path.lexists(path) and self._left_out(path)]
        if not (missing and (top := git.top_of(missing[0]))):
            return None
        start = ["git"] if top == Path.cwd() else ["git", "-C", relative(top)]
        names = sorted(path.relative_to(top) for path in missing)
        if git.git(top, "config", "--bool", "core.sparseCheckout", accept=(0, 1)) == b"true\n":
            wanted = (name.parent if name.parent.name else name for name in names)
            places = dict.fromkeys(place.as_posix() for place in wanted)
            return shell_command([*start, "sparse-checkout", "add", *places])
        restore = ["checkout", "--ignore-skip-worktree-bits", "--"]
        return shell_command([*start, *restore, *(name.as_posix() for name in names)])

    def _git_lists(self, top: Path, command: tuple[str, ...]) -> str:
        with self._started.pop((top, command), None) or git.Running(top, *command) as running:
            return os.fsdecode(running.output())

    def _list_tracked(self, top: Path) -> str:
        """The entries of the index, each `TAG MODE BLOB STAGE<tab>PATH<nul>`."""
        return self._git_lists(top, _TRACKED)

    def _list_untracked(self, top: Path, folder: Path) -> list[str]:
        return self._git_lists(top, _untracked_in(top, folder)).split("\0")[:-1]

    def _list_skipped(self, top: Path) -> dict[str, str]:
        """The blob id of each file that git is told to keep off the disk."""
        entries = _entries_with(self._tracked(top), ["S 100"])
        return {_name(e): e.split()[2] for e in entries if e.startswith("S 100")}

    def _tracked_under(self, top: Path, folder: Path, marks: Iterable[str] = "\t") -> list[str]:
        prefix = "" if folder == top else folder.relative_to(top).as_posix() + "/"
        entries = _entries_with(self._tracked(top), marks)
        return [entry for entry in entries if _name(entry).startswith(prefix)]

    def _left_out(self, path: Path) -> tuple[Path, str] | None:
        """The work tree and the blob id of such a file."""
        top = git.top_of(path)
        blob = top and self._skipped(top).get(path.relative_to(top).as_posix())
        return (top, blob) if top and blob else None

    def _ask_git(self, top: Path, folder: Path, names: Collection[str]) -> Iterator[Found]:
        marks = [*(f"{name}\0" for name in names), f" {_LINK} ", f" {_SUBMODULE} "]
        tracked = dict.fromkeys(
            f"{top}/{_name(e)}" for e in self._tracked_under(top, folder, marks)
        )
        untracked = [
            f"{top}/{name}"
            for name in self._untracked(top, folder)
            if name.rpartition("/")[2] in names or os.path.isdir(f"{top}/{name}")
        ]
        for path in map(Path, (*tracked, *untracked)):
            is_of_use = path.name in names or os.path.isdir(path)
            if (
                is_of_use
                and not is_hidden(path.relative_to(folder).as_posix())
                and self._exists(path)
            ):
                yield from self._visit(path, top, names)

    def _exists(self, path: Path) -> bool:
        """False for a tracked file that was deleted. One that cannot be reached is an error."""
        try:
            os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return bool(self._left_out(path))
        except OSError as error:
            raise FileError(path, error) from None
        return True

    def _walk(self, start: Path, names: Collection[str]) -> Iterator[Found]:
        found, pending = [], [str(start)]
        while pending:
            try:
                with os.scandir(folder := pending.pop()) as listing:
                    entries = list(listing)
            except OSError as error:
                raise FileError(folder, error) from None
            if any(entry.name == ".git" for entry in entries) and git.is_top(folder):
                found.append(folder)
                continue
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    if entry.name in names or entry.is_symlink():
                        found.append(entry.path)
                elif not entry.name.startswith("."):
                    pending.append(entry.path)
        for path in sorted(found):
            yield from self._visit(Path(path), None, names)

    def _visit(self, path: Path, top: Path | None, names: Collection[str]) -> Iterator[Found]:
        """A wanted file is a result, and a nested work tree is searched by its own rules."""
        if not os.path.isdir(path):
            if path.name in names:
                yield Found(path, top)
        elif path.name.startswith("."):
            return
        elif not path.is_symlink():
            if git.is_top(path):
                yield from self._ask_git(path, path, names)
        elif not path.is_relative_to(path.resolve()) and path not in self._noted:
            self._noted.add(path)  # a link to a folder above hides nothing, so it gets no note
            warn(f"note: {plain(relative(path))} is a link to a folder; name it to search it")
