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
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)


class Running(Process):
    """`inherit` names those of the variables above that this command is to get."""

    def __init__(self, folder: Path, *arguments: str, inherit: Collection[str] = ()) -> None:
        dropped = set(_REPOSITORY_VARIABLES).difference(inherit)
        env = {name: value for name, value in os.environ.items() if name not in dropped}
        # core.fsmonitor names a program, and a tree that is being checked must not choose one.
        command = ["git", "-c", "core.fsmonitor=false", *arguments]
        super().__init__(command, cwd=folder, env=env | {"LC_ALL": "C"}, has_input=True)
        self._folder = folder

    def output(self, accept: Collection[int] = (0,), stdin: bytes | None = None) -> bytes:
        finished = self.finish(300, stdin)
        # git only warns of a folder that it cannot read, but a target may be in there.
        if finished.status not in accept or b"could not open directory" in finished.stderr:
            raise FileError(
                self._folder, f"git: {finished.stderr.decode(errors='replace').strip()}"
            )
        return finished.stdout


def git(
    folder: Path,
    *arguments: str,
    accept: Collection[int] = (0,),
    stdin: bytes | None = None,
    inherit: Collection[str] = (),
) -> bytes:
    with Running(folder, *arguments, inherit=inherit) as running:
        return running.output(accept, stdin)


def fields(output: bytes) -> list[str]:
    """The output of a command that was given `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def is_top(folder: str | Path) -> bool:
    dot_git = os.path.join(folder, ".git")
    return os.path.isfile(dot_git) or os.path.exists(os.path.join(dot_git, "HEAD"))


def work_trees(path: Path) -> Iterator[Path]:
    """The tops of the work trees that hold a path, innermost first."""
    return filter(is_top, (path, *path.parents))


def top_of(path: Path) -> Path | None:
    return next(work_trees(path), None)


def is_committed_executable(top: Path, path: Path) -> bool:
    name = path.relative_to(top).as_posix()
    return git(top, "--literal-pathspecs", "ls-tree", "HEAD", "--", name).startswith(b"100755")


def blob_id(data: bytes, top: Path | None = None) -> str:
    """The id that this repository gives the content. Outside git, that of a SHA-1 repository."""
    if top:
        return git(top, "hash-object", "--stdin", stdin=data).decode().strip()
    from hashlib import sha1

    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def stores_with_lf(top: Path, name: str) -> bool:
    """Whether git turns this file's CRLF into LF on the way in, as under `core.autocrlf`."""
    eol = git(top, "--literal-pathspecs", "ls-files", "--eol", "--", name)
    if eol.startswith((b"i/crlf", b"i/mixed")):  # git leaves alone what was committed that way
        return False
    converted = git(top, "hash-object", "--stdin", f"--path={name}", stdin=b"a\r\n")
    return converted.decode().strip() == blob_id(b"a\n", top)
