"""Where a run's files come from: the work tree, the index or a ref. Rules cannot tell which."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

MAX_FILE_BYTES = 10_000_000
TOO_LARGE = f"the file is over the limit of {MAX_FILE_BYTES // 10**6} MB"


class Found(NamedTuple):
    path: Path
    top: Path | None
    """The top of the work tree or the ref that it belongs to. None outside git."""


class Origin(ABC):
    @abstractmethod
    def read(self, path: Path) -> bytes | None:
        """A file's content, or None where there is no such file."""

    @abstractmethod
    def is_folder(self, path: Path) -> bool:
        """For a path that the user named. It is an error if nothing is there."""

    @abstractmethod
    def search(self, path: Path, names: Collection[str]) -> list[Found]:
        """The files with one of these names in a folder, or the file that the path is."""

    def resolve(self, path: Path) -> Path:
        """The path with its links followed."""
        return path

    def how_to_fetch(self, paths: Iterable[Path]) -> str | None:
        """If a sparse checkout leaves some of these files out, the command that brings them in."""
        return None


def is_hidden(name: str) -> bool:
    """Whether a relative path is in a hidden folder."""
    return "/." in "/" + name.rpartition("/")[0]
