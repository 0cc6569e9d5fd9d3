"""What patcher asks of git. All of it is read-only."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from patcher.errors import FileError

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


def git(top: Path, *arguments: str, stdin: bytes = b"", accept: Collection[int] = (0,)) -> bytes:
    from patcher.process import run

    env = {name: value for name, value in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    # core.fsmonitor names a program, and a tree that is being checked must not choose one.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    finished = run(command, seconds=120, cwd=top, env=env, stdin=stdin)
    if finished.status not in accept:
        raise FileError(top, f"git failed: {finished.output}")
    return finished.stdout


def work_trees(path: Path) -> Iterator[Path]:
    """The tops of the work trees that hold a path, innermost first."""
    for folder in (path, *path.parents):
        dot_git = os.path.join(folder, ".git")
        if os.path.isfile(dot_git) or os.path.exists(os.path.join(dot_git, "HEAD")):
            yield folder


def ignored(top: Path, paths: Collection[Path]) -> set[Path]:
    # The leading ./ keeps a name that starts with a colon from being read as pathspec magic.
    names = {b"./" + os.fsencode(path.relative_to(top)): path for path in paths}
    answer = git(top, "check-ignore", "-z", "--stdin", stdin=b"\0".join(names), accept=(0, 1))
    return {names[name] for name in answer.split(b"\0") if name}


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
