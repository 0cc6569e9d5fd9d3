"""The Java files of one run: each is read once, and changed in memory only."""

from __future__ import annotations

import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from patcher.errors import FileError
from patcher.java import JavaFile

MAX_FILE_BYTES = 10_000_000
TOO_LARGE = f"the file is over the limit of {MAX_FILE_BYTES // 10**6} MB"

Reader = Callable[[Path], bytes | None]
"""Gives a file's content, or None where there is no such file."""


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


class Sources:
    def __init__(self, read: Reader = read_disk) -> None:
        self._read = read
        self._originals: dict[Path, JavaFile | None] = {}
        self.changed: dict[Path, JavaFile] = {}
        self.links: dict[Path, tuple[Path, ...]] = {}
        """The links by which a file was reached."""

    def find(self, path: Path) -> JavaFile | None:
        if path not in self._originals:
            data = self._read(path)
            self._originals[path] = None if data is None else JavaFile.decode(path, data)
        return self.changed.get(path) or self._originals[path]

    def __getitem__(self, path: Path) -> JavaFile:
        if (file := self.find(path)) is None:
            raise FileError(path, "no such file")
        return file

    @property
    def paths_read(self) -> list[Path]:
        return [path for path, file in self._originals.items() if file]

    def with_changes(self, files: Iterable[JavaFile]) -> Sources:
        """A view in which these files stand in for the ones at their paths."""
        view = Sources(self._read)
        view._originals, view.links = self._originals, self.links
        view.changed = self.changed | {file.path: file for file in files}
        return view
