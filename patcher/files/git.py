"""What patcher asks of git. All of it is read-only."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from patcher.errors import FileError, relative, shell_command
from patcher.files.git_defaults import GIT, NO_REMOTE, widen_pipe
from patcher.files.process import Process

# The modes of entries that are not plain files. NO_FILE marks a deletion or a conflict.
FOLDER = "040000"
LINK = "120000"
SUBMODULE = "160000"
NO_FILE = "000000"

# A hook inherits these for the repository that is committing. They must reach no other: with
# GIT_DIR set, git would take any folder for that repository's root.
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
_UNWATCHED = ("skip-worktree", "assume-unchanged")
# git exits 0 after some folders and trees that it cannot read, but a target may be in there.
_INCOMPLETE = rb"(?m)could not open directory|^error: (Could not read|bad tree)"


class GitProcess(Process):
    """A running git command. Of the repository's variables, it gets only those in `inherit`."""

    def __init__(
        self, folder: Path, *arguments: str, inherit: Collection[str] = (), may_fetch: bool = False
    ) -> None:
        dropped = set(_REPOSITORY_VARIABLES).difference(inherit)
        env = {name: value for name, value in os.environ.items() if name not in dropped}
        if "GIT_DIR" not in inherit:
            env |= _repository_variables(folder)
        if not may_fetch:
            env |= NO_REMOTE
        super().__init__([*GIT, *arguments], cwd=folder, env=env | {"LC_ALL": "C"}, has_input=True)
        self._folder = folder

    def in_background(self) -> Self:
        """Let the command run on while nobody reads its output yet. Returns this process."""
        widen_pipe(self._child)
        return self

    def output(self, accept: Collection[int] = (0,), stdin: bytes | None = None) -> bytes:
        """Wait for git and return its stdout. Raises FileError unless the status is in `accept`."""
        finished = self.finish(300, stdin)
        is_incomplete = finished.stderr and re.search(_INCOMPLETE, finished.stderr)
        if finished.status not in accept or is_incomplete:
            raise FileError(
                self._folder, f"git: {finished.stderr.decode(errors='replace').strip()}"
            )
        return finished.stdout


_started: dict[tuple[Path, tuple[str, ...]], GitProcess] = {}


@contextmanager
def started_early(folder: Path, *commands: tuple[str, ...]) -> Iterator[None]:
    """Start git commands in the background. Inside the `with`, `git()` returns their output."""
    with ExitStack() as cleanup:
        cleanup.callback(_started.clear)
        for command in commands:
            running = cleanup.enter_context(GitProcess(folder, *command))
            _started[folder, command] = running.in_background()
        yield


def git(
    folder: Path,
    *arguments: str,
    accept: Collection[int] = (0,),
    stdin: bytes | None = None,
    inherit: Collection[str] = (),
) -> bytes:
    """Run a git command in a folder, and return its stdout. Raises FileError if it fails."""
    early = _started.pop((folder, arguments), None)
    with early or GitProcess(folder, *arguments, inherit=inherit) as running:
        return running.output(accept, stdin)


def command_at(root: Path, *arguments: str) -> str:
    """A git command line for the user to paste, which runs at this repository root."""
    start = ["git"] if root == Path.cwd() else ["git", "-C", relative(root)]
    return shell_command([*start, *arguments])


def fields(output: bytes) -> list[str]:
    """The NUL-separated fields in the output of a git command that was given `-z`."""
    return os.fsdecode(output).split("\0")[:-1]


def line(output: bytes) -> str:
    """The decoded output of a git command that prints one line, without the newline."""
    return os.fsdecode(output.removesuffix(b"\n"))


class NamedRepository(NamedTuple):
    git_dir: Path
    root: Path | None
    """None for a bare repository. The work tree need not have a `.git`."""


def named_repository() -> NamedRepository | None:
    """The repository that GIT_DIR and GIT_WORK_TREE name, or None if neither is set."""
    named_dir = os.environ.get("GIT_DIR")
    named_root = os.environ.get("GIT_WORK_TREE")
    if not (named_dir or named_root):
        return None
    return _named_repository(Path.cwd(), named_dir, named_root)


@cache
def _named_repository(here: Path, named_dir: str | None, named_root: str | None) -> NamedRepository:
    def ask(*arguments: str, accept: Collection[int] = (0,)) -> str:
        inherit = ("GIT_DIR", "GIT_WORK_TREE")
        return line(git(here, *arguments, accept=accept, inherit=inherit))

    if named_dir and not named_root:
        # A hook may have moved down from the root, which git would now take this folder for.
        for root in filter(_has_dot_git, (here, *here.parents)):
            own = _own_git_dir(root)
            if own in ((here / named_dir).resolve(), (root / named_dir).resolve()):
                return NamedRepository(own, root)
    found_dir = ask("rev-parse", "--absolute-git-dir")
    found_root = ask("rev-parse", "--show-toplevel", accept=(0, 128))
    return NamedRepository(Path(found_dir), Path(found_root) if found_root else None)


def _own_git_dir(root: Path) -> Path:
    place = root / ".git"
    if place.is_file():
        place = root / os.fsdecode(place.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
    return place.resolve()


def _repository_variables(folder: Path) -> dict[str, str]:
    named = named_repository()
    if named and folder == named.root:
        return {"GIT_DIR": str(named.git_dir), "GIT_WORK_TREE": str(named.root)}
    if named and folder == named.git_dir:
        return {"GIT_DIR": str(named.git_dir)}
    return {}


def git_dir(folder: Path) -> Path:
    """The `.git` folder of the repository that git uses in this folder."""
    if (named := named_repository()) and folder == Path.cwd():
        return named.git_dir
    return Path(line(git(folder, "rev-parse", "--absolute-git-dir")))


def current_root() -> Path | None:
    """The root of the work tree that `git commit` would commit here, or None outside one."""
    named = named_repository()
    return named.root if named else root_of(Path.cwd())


def is_root(folder: str | Path) -> bool:
    named = named_repository()
    return _has_dot_git(folder) or bool(named and named.root == Path(folder))


def _has_dot_git(folder: str | Path) -> bool:
    dot_git = os.path.join(folder, ".git")
    return os.path.isfile(dot_git) or os.path.exists(os.path.join(dot_git, "HEAD"))


def work_trees(path: Path) -> Iterator[Path]:
    """The roots of the work trees that hold a path, innermost first."""
    return filter(is_root, (path, *path.parents))


def root_of(path: Path) -> Path | None:
    """The root of the innermost work tree that holds a path, or None outside git."""
    return next(work_trees(path), None)


def is_committed_executable(root: Path, path: Path) -> bool:
    name = path.relative_to(root).as_posix()
    return git(root, "--literal-pathspecs", "ls-tree", "HEAD", "--", name).startswith(b"100755")


def why_never_committed(root: Path, path: Path) -> str | None:
    """Why `git add -A` would pass over a change to this file, and what to do. None if it won't."""
    name = f"./{path.relative_to(root).as_posix()}"  # `./` rules out pathspec magic
    asked = os.fsencode(f"{name}\0")
    found = fields(git(root, "check-ignore", "-vz", "--stdin", accept=(0, 1), stdin=asked))
    if found and not found[2].startswith("!"):
        source, number, pattern, _ = found
        return f"git ignores it ({source}:{number}: {pattern}). Add a line `!{path.name}` there"
    if git(root, "--literal-pathspecs", "ls-files", "-v", "--", name)[:1] in (b"S", b"s", b"h"):
        undo = [command_at(root, "update-index", f"--no-{mark}", name) for mark in _UNWATCHED]
        return f"git was told to ignore its changes. Run: {' && '.join(undo)}"
    return None


def blob_id(data: bytes, root: Path | None = None) -> str:
    """The blob id that this repository gives the content. Outside git, it is a SHA-1 id."""
    if root:
        return git(root, "hash-object", "--stdin", stdin=data).decode().strip()
    from hashlib import sha1

    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def stores_with_lf(root: Path, name: str) -> bool:
    """Whether git turns this file's CRLF into LF on the way in, as under `core.autocrlf`."""
    eol = git(root, "--literal-pathspecs", "ls-files", "--eol", "--", name)
    if eol.startswith((b"i/crlf", b"i/mixed")):  # git leaves alone what was committed that way
        return False
    converted = git(root, "hash-object", "--stdin", f"--path={name}", stdin=b"a\r\n")
    return converted.decode().strip() == blob_id(b"a\n", root)
