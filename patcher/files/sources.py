"""The Java files of one run: each is read once, and changed in memory only."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from pathlib import Path
from typing import Any, TypeVar

from patcher.errors import FileError
from patcher.files.origin import Origin
from patcher.files.worktree import WorkTree
from patcher.files.worktree import read_disk as read_disk
from patcher.java import JavaFile

T = TypeVar("T")
_Reads = dict[Path, JavaFile | None]


class Sources:
    def __init__(self, origin: Origin | None = None) -> None:
        self.origin = origin or WorkTree()
        self.changed: dict[Path, JavaFile] = {}
        self.links: dict[Path, tuple[Path, ...]] = {}
        """The links by which a file was reached."""
        self.located: Mapping[str, Path | None] = {}
        """Where the tree has each of the running rule's `paths`."""
        self._originals: _Reads = {}
        self._asked: set[Path] = set()
        self._parsed: dict[tuple[Path, bytes], JavaFile] = {}
        self._answers: dict[Hashable, list[tuple[_Reads, Any]]] = {}

    def find(self, path: Path) -> JavaFile | None:
        self._asked.add(path)
        if path not in self._originals:
            data = self.origin.read(path)
            if data is not None and (path, data) not in self._parsed:
                self._parsed[path, data] = JavaFile.decode(path, data)
            self._originals[path] = None if data is None else self._parsed[path, data]
        return self.changed.get(path) or self._originals[path]

    def follow(self, path: Path) -> JavaFile | None:
        """The same for a path that may be a link."""
        return self.find(self.origin.resolve(path))

    def __getitem__(self, path: Path) -> JavaFile:
        if (file := self.find(path)) is None:
            raise FileError(path, "no such file")
        return file

    @property
    def paths_read(self) -> list[Path]:
        return [path for path, file in self._originals.items() if file]

    def with_changes(self, files: Iterable[JavaFile]) -> Sources:
        """A view in which these files stand in for the ones at their paths."""
        view = copy(self)
        view.changed = self.changed | {file.path: file for file in files}
        return view

    def locating(self, located: Iterable[tuple[str, Path | None]]) -> Sources:
        view = copy(self)
        view.located = dict(located)
        return view

    def at(self, origin: Origin) -> Sources:
        """The files of another ref. What was worked out for the same files is not done again."""
        other = Sources(origin)
        other._parsed, other._answers = self._parsed, self._answers
        return other

    def remembered(self, question: Hashable, work: Callable[[Sources], T]) -> T:
        """`work(self)`, or an earlier answer for which every file that it asked for is the same."""
        answer: T
        for reads, answer in self._answers.setdefault(question, []):
            if all(self.find(path) is file for path, file in reads.items()):
                return answer
        view = copy(self)
        view._asked = set()
        answer = work(view)
        self._answers[question].append(({p: self.find(p) for p in sorted(view._asked)}, answer))
        return answer
