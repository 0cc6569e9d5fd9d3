"""The Java files of one run: each is read once, and changed in memory only."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from patcher.errors import FileError
from patcher.files.origin import Origin
from patcher.files.worktree import WorkTree
from patcher.files.worktree import read_disk as read_disk
from patcher.java import JavaFile

T = TypeVar("T")
_Reads = dict[Path, JavaFile | None]


class _Answer(NamedTuple):
    reads: _Reads
    facts: list[tuple[Callable[[Sources], object], object]]
    value: Any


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
        self._probes: list[Callable[[Sources], object]] = []
        self._parsed: dict[tuple[Path, bytes], JavaFile] = {}
        self._answers: dict[Hashable, list[_Answer]] = {}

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

    def fact(self, probe: Callable[[Sources], T]) -> T:
        """Something that many different files have in common, such as their Java level.

        An answer that rests on it is remembered with its value, and not with the files behind it.
        """
        self._probes.append(probe)
        return probe(self._with_own_record())

    def remembered(self, question: Hashable, work: Callable[[Sources], T]) -> T:
        """`work(self)`, or an earlier answer for which all that it asked for is the same."""
        answer: T
        for reads, facts, answer in self._answers.setdefault(question, []):
            if all(self.find(path) is file for path, file in reads.items()) and all(
                probe(self) == value for probe, value in facts
            ):
                return answer
        answer = work(view := self._with_own_record())
        reads = {path: self.find(path) for path in sorted(view._asked)}
        facts = [(probe, probe(self)) for probe in view._probes]
        self._answers[question].append(_Answer(reads, facts, answer))
        return answer

    def paths_behind(self, question: Hashable) -> set[Path]:
        """The files that any answer to this question has asked for."""
        return {path for answer in self._answers.get(question, ()) for path in answer.reads}

    def _with_own_record(self) -> Sources:
        view = copy(self)
        view._asked, view._probes = set(), []
        return view
