"""Turn the paths on a command line into the files that rules want."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.errors import FileError, relative
from patcher.files import git
from patcher.files.origin import Found, Origin
from patcher.files.settings import SETTINGS_FILE
from patcher.files.worktree import WorkTree


class Target(NamedTuple):
    found_at: Path
    """The path by which it was reached. Its name decides which rules want the file."""
    path: Path
    """The file itself, with links resolved."""
    given: Path
    """The folder or file on the command line that led here."""
    top: Path
    """The top of its work tree or, outside git, the folder given. `patcher.toml` is there."""
    is_in_git: bool
    """False also in a folder that git ignores."""
    links: tuple[Path, ...] = ()
    """The links to the file that were found. Its Lucene tree may be around one of those."""
    located: tuple[tuple[str, Path | None], ...] = ()
    """For a rule with `paths`, where the tree has each. The target is the first that it has."""
    doubt: str | None = None
    """Why one of those could not be told from its namesakes."""

    @property
    def shown(self) -> str:
        return relative(self.found_at)

    @property
    def files(self) -> list[Path]:
        return [self.path, *(place for _, place in self.located if place and place != self.path)]


def find_targets(
    paths: Sequence[str], names: Collection[str], origin: Origin | None = None
) -> list[Target]:
    """The files with one of these names, each once."""
    origin = origin or WorkTree()
    known: dict[Path, Target] = {}
    for given in map(resolve_given, paths):
        for found_at, top in _search(given, names, origin):
            path = origin.resolve(found_at)
            if found_at != path and origin.read(path) is None:
                raise FileError(found_at, "the link leads to no file")
            home = top or git.top_of(given) or top_outside_git(given)
            target = known.get(path) or Target(found_at, path, given, home, top is not None)
            if found_at == path:
                target = target._replace(found_at=path)
            elif found_at not in target.links:
                target = target._replace(links=(*target.links, found_at))
            known[path] = target
    return list(known.values())


def _search(given: Path, names: Collection[str], origin: Origin) -> list[Found]:
    is_folder, found = origin.is_folder(given), origin.search(given, names)
    if is_folder and not found:
        first = sorted(names)[:5]
        wanted = ", ".join(first) + (f" or {len(names) - 5} others" if len(names) > 5 else "")
        raise FileError(
            given,
            f"found none of {wanted}: is this a Lucene source tree? "
            "For a project that only depends on Lucene, build a jar of fixed classes with: "
            "patcher overlay --release VERSION -o FILE.jar",
        )
    if not is_folder and given.suffix.lower() == ".jar":
        raise FileError(
            given, "patcher reads source, not jars; try `patcher verify --release VERSION`"
        )
    return found


def top_outside_git(given: Path) -> Path:
    """The folder given. For a file, the nearest folder with settings, or else the current one."""
    if given.is_dir():
        return given
    default = Path.cwd() if given.is_relative_to(Path.cwd()) else given.parent
    return next((f for f in given.parents if os.path.exists(f / SETTINGS_FILE)), default)


def resolve_given(path: str) -> Path:
    """Resolve a command line path, but leave a link to a file as the link that it is."""
    if not path:
        raise FileError("''", "No such file or directory")
    if os.path.isdir(path):
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(Path(path).parent), Path(path).name)
