"""A release's sources, unpacked from its jars into a temporary folder."""

from collections.abc import Collection
from pathlib import Path

from patcher.files.origin import FoundFile, Origin
from patcher.files.worktree import read_disk


class Unpacked(Origin):
    """Plain files. A repository around the temporary folder has no say in which are found."""

    def read(self, path: Path) -> bytes | None:
        return read_disk(path)

    def is_folder(self, path: Path) -> bool:
        return path.is_dir()

    def search(self, path: Path, names: Collection[str], *, nested: bool = True) -> list[FoundFile]:
        return [FoundFile(file, None) for file in sorted(path.rglob("*")) if file.name in names]
