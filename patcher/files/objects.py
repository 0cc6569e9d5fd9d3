"""Read the objects of one git repository."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from patcher.errors import FileError, relative, shell_command
from patcher.files.git import SUBMODULE, GitProcess
from patcher.files.origin import MAX_FILE_BYTES, TOO_LARGE

# A submodule's `core.worktree` may name a folder that is gone, and git would stop at that.
_IN_GIT_DIR = ("--git-dir=.", "--work-tree=.")
# A commit records an object itself, and not what `git replace` shows in its place.
_AS_RECORDED = "--no-replace-objects"
# By default git keeps every part of a pack mapped that it has read: 300 MB for all the tags.
_SMALL_MAPS = ("-c", "core.packedGitLimit=64m", "-c", "core.packedGitWindowSize=16m")
_FOLDERS_KEPT = 128  # more than the rules look into in one ref


class GitEntry(NamedTuple):
    mode: str
    id: str


class GitObject(NamedTuple):
    id: str
    kind: str
    data: bytes


class ObjectStore(ExitStack):
    """A repository's objects, open in a `with`. A partial clone fetches only with `may_fetch`."""

    def __init__(self, git_dir: Path, *, may_fetch: bool = False) -> None:
        super().__init__()
        self.git_dir = git_dir
        self.may_fetch = may_fetch
        self._reader = self.enter_context(self._start("cat-file", "--batch"))
        self._rows_of = lru_cache(maxsize=_FOLDERS_KEPT)(self._read_rows)

    def git(self, *arguments: str, stdin: bytes | None = None) -> bytes:
        with self._start(*arguments) as running:
            return running.output(stdin=stdin)

    def _start(self, *arguments: str) -> GitProcess:
        options = (*_IN_GIT_DIR, _AS_RECORDED, *_SMALL_MAPS)
        return GitProcess(self.git_dir, *options, *arguments, may_fetch=self.may_fetch)

    def empty_tree(self) -> str:
        return self.git("hash-object", "-t", "tree", "--stdin").decode().strip()

    def find(self, name: str, shown: Path | None = None) -> GitObject | None:
        """The object that git knows by this name, or None. Errors name the path `shown`."""
        if "\n" in name:
            return None
        answers = self._reader.ask(os.fsencode(name))
        header = answers.readline().decode(errors="replace").split()
        if not header:
            self._restart_reader()
            return None
        if not header[-1].isdigit():  # missing, or ambiguous
            return None
        size = int(header[-1])
        if size > MAX_FILE_BYTES:
            raise FileError(shown or name, TOO_LARGE)
        return GitObject(header[0], header[1], answers.read(size + 1)[:-1])

    def _restart_reader(self) -> None:
        """Restart `cat-file` if it exited at an object that it may not fetch, as in git 2.39.

        If it exited for any other reason, raise git's error.
        """
        try:
            self._reader.output(accept=())
        except FileError as error:
            if self.may_fetch or "from promisor remote" not in str(error):
                raise
        self._reader = self.enter_context(self._start("cat-file", "--batch"))

    def entry_in(self, folder: GitEntry, name: str, path: Path) -> GitEntry | None:
        """The entry of this name in a tree object. Errors name the folder's `path`."""
        row = self._rows_of(folder, path).get(os.fsencode(name))
        return GitEntry(row[0].decode().zfill(6), row[2].hex()) if row else None

    def _read_rows(self, folder: GitEntry, path: Path) -> dict[bytes, tuple[bytes, ...]]:
        """A tree object's mode, name and id for each name. Few are ever decoded."""
        row = rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(folder.id) // 2)
        return {found[1]: found for found in re.findall(row, self.content(folder, path))}

    def content(self, entry: GitEntry, path: Path) -> bytes:
        if found := self.find(entry.id, path):
            return found.data
        fetch = shell_command(["git", "-C", relative(self.git_dir), "cat-file", "-s", entry.id])
        raise FileError(
            path,
            "git lists this file, but the repository lacks its content. "
            f"In a partial clone, fetch it with: {fetch}",
        )


class Listing(Mapping[str, GitEntry]):
    """The new entry of each path in a raw git diff. Of thousands, few are ever decoded."""

    def __init__(self, raw_diff: bytes) -> None:
        parts = raw_diff.split(b"\0")[:-1]
        self._details = dict(zip(parts[1::2], parts[::2], strict=True))
        """By path: `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`."""

    def __getitem__(self, path: str) -> GitEntry:
        _, mode, _, new_id, _ = self._details[os.fsencode(path)].decode().split()
        return GitEntry(mode, new_id)

    def __iter__(self) -> Iterator[str]:
        return map(os.fsdecode, self._details)

    def __len__(self) -> int:
        return len(self._details)

    def named(self, names: Collection[str]) -> dict[str, GitEntry]:
        """The entries for files of these names, for submodules past or present, and conflicts."""
        wanted = set(map(os.fsencode, names))
        submodule, unmerged = SUBMODULE.encode(), ord("U")
        paths = (
            os.fsdecode(path)
            for path, details in self._details.items()
            if path.rpartition(b"/")[2] in wanted
            or submodule in details[:14]
            or details[-1] == unmerged
        )
        return {path: self[path] for path in paths}
