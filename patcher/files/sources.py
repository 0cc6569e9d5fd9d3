"""The Java files of one run: each is read once, and changed in memory only."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from patcher.errors import FileError
from patcher.files.origin import Origin
from patcher.files.worktree import WorkTree
from patcher.java import JavaFile

T = TypeVar("T")


class _Answer(NamedTuple):
    """The result of some work, and the files that the work read."""

    value: Any
    files: dict[Path, JavaFile | None]
    """None for a file that was looked for in vain."""


class Sources:
    """An origin's files, by default the work tree's. Its copies share what has been read."""

    def __init__(self, origin: Origin | None = None) -> None:
        self.origin = origin or WorkTree()
        self.changed: Mapping[Path, JavaFile] = {}
        self.located: Mapping[str, Path | None] = {}
        """Where the tree has each of the running rule's `paths`."""
        self.links: dict[Path, tuple[Path, ...]] = {}
        """The links by which each target was reached."""
        self._resolve = cache(self.origin.resolve)
        self._originals: dict[Path, JavaFile | None] = {}
        self._previous_ref: Mapping[Path, JavaFile | None] = {}
        self._answers: dict[Hashable, list[_Answer]] = {}
        self._paths_asked: dict[Path, None] = {}

    def find(self, path: Path) -> JavaFile | None:
        """The file at a path, with any change made in memory. None if there is no such file."""
        self._paths_asked[path] = None
        if path not in self._originals:
            self._originals[path] = self._read(path)
        return self.changed.get(path) or self._originals[path]

    def _read(self, path: Path) -> JavaFile | None:
        if (data := self.origin.read(path)) is None:
            return None
        # The same bytes give the same object as before, so files can be compared with `is`.
        known = self._previous_ref.get(path)
        return known if known and known.encode() == data else JavaFile.decode(path, data)

    def follow(self, path: Path) -> JavaFile | None:
        """The file that a path leads to, through any links. None if there is no such file."""
        return self.find(self._resolve(path))

    def __getitem__(self, path: Path) -> JavaFile:
        file = self.find(path)
        if file is None:
            raise FileError(path, "no such file")
        return file

    def with_changes(self, files: Iterable[JavaFile]) -> Sources:
        """A copy in which these files stand in for the ones at their paths."""
        other = copy(self)
        other.changed = {**self.changed, **{file.path: file for file in files}}
        return other

    def locating(self, located: Iterable[tuple[str, Path | None]]) -> Sources:
        """A copy for a rule that has `paths`, given where the tree has each of them."""
        other = copy(self)
        other.located = dict(located)
        return other

    def at(self, origin: Origin) -> Sources:
        """The files of the next ref, with the answers that hold for the files of this one.

        Neighbouring refs share most of their files. Older answers would only fill the memory.
        """
        other = Sources(origin)
        other._previous_ref = files = self._originals
        for question, answers in self._answers.items():
            other._answers[question] = [
                answer
                for answer in answers
                if all(files.get(path) is file for path, file in answer.files.items())
            ]
        return other

    def remembered(self, question: Hashable, work: Callable[[Sources], T]) -> T:
        """`work(self)`, or an earlier answer to the question whose files are still the same."""
        answers = self._answers.setdefault(question, [])
        value: T
        for answer in reversed(answers):  # the latest is the likeliest to fit
            if all(self.find(path) is file for path, file in answer.files.items()):
                value = answer.value
                return value
        watched = copy(self)
        watched._paths_asked = {}
        value = work(watched)
        # Ask again here: the work may have seen the files through changes of its own.
        files = {path: self.find(path) for path in watched._paths_asked}
        answers.append(_Answer(value, files))
        return value
