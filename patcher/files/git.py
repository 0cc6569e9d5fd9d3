"""What patcher asks of git. All of it is read-only."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from patcher.errors import FileError
from patcher.files.process import Process

# A hook inherits these for the repository that is committing. With GIT_DIR set, git would take
# any folder for that repository's top; without them it finds the right one by itself.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_LITERAL_PATHSPECS",
)


class Running(Process):
    def __init__(self, folder: Path, *arguments: str) -> None:
        env = {name: v for name, v in os.environ.items() if name not in _REPOSITORY_VARIABLES}
        # core.fsmonitor names a program, and a tree that is being checked must not choose one.
        command = ["git", "-c", "core.fsmonitor=false", *arguments]
        super().__init__(command, cwd=folder, env=env | {"LC_ALL": "C"})
        self._folder = folder

    def output(self, accept: Collection[int] = (0,)) -> bytes:
        finished = self.finish(seconds=300)
        # git only warns of a folder that it cannot read, but a target may be in there.
        if finished.status not in accept or b"could not open directory" in finished.stderr:
            raise FileError(
                self._folder, f"git: {finished.stderr.decode(errors='replace').strip()}"
            )
        return finished.stdout


def git(folder: Path, *arguments: str, accept: Collection[int] = (0,)) -> bytes:
    with Running(folder, *arguments) as running:
        return running.output(accept)


def is_top(folder: str | Path) -> bool:
    dot_git = os.path.join(folder, ".git")
    return os.path.isfile(dot_git) or os.path.exists(os.path.join(dot_git, "HEAD"))


def work_trees(path: Path) -> Iterator[Path]:
    """The tops of the work trees that hold a path, innermost first."""
    return filter(is_top, (path, *path.parents))


def read_committed(top: Path, path: Path) -> bytes | None:
    """A file's content at HEAD."""
    entry = _committed(top, path)
    return git(top, "cat-file", "blob", entry[2].decode()) if entry else None


def is_committed_executable(top: Path, path: Path) -> bool:
    return _committed(top, path)[:1] == [b"100755"]


def _committed(top: Path, path: Path) -> list[bytes]:
    """Mode, type and id of a path at HEAD; nothing if it is not there."""
    if not path.is_relative_to(top):
        return []
    name = path.relative_to(top).as_posix()
    return git(top, "--literal-pathspecs", "ls-tree", "HEAD", "--", name).split()[:3]


def blob_id(data: bytes) -> str:
    from hashlib import sha1

    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
