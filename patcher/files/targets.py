"""Turn the paths on a command line into the files that rules want."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.errors import FileError, relative, shell_command
from patcher.files import git, submodules
from patcher.files.origin import Origin
from patcher.files.settings import SETTINGS_FILE
from patcher.files.worktree import WorkTree


class Target(NamedTuple):
    found_at: Path
    """The path by which it was reached. Its name decides which rules want the file."""
    path: Path
    """The file itself, with links resolved."""
    given: Path
    """The folder or file on the command line that led here."""
    root: Path
    """The root of its work tree or, outside git, the folder given. `patcher.toml` is there."""
    is_in_git: bool
    """False outside git, and in a folder that git ignores."""
    links: tuple[Path, ...] = ()
    """The links to the file that were found. Its Lucene tree may be around one of those."""
    located: tuple[tuple[str, Path | None], ...] = ()
    """Where the tree has each of the rule's `paths`. The target is the first one that exists."""
    doubt: str | None = None
    """Why one of the rule's `paths` could not be told from other files of the same name."""
    other_settings: tuple[Path, ...] = ()
    """The folders around it, apart from `root`, that have a `patcher.toml`."""

    @property
    def shown(self) -> str:
        return relative(self.found_at)

    @property
    def files(self) -> list[Path]:
        return [self.path, *(place for _, place in self.located if place and place != self.path)]


class SearchScope(NamedTuple):
    """The targets, roots and settings that the paths on a command line lead to."""

    targets: Sequence[Target]
    roots: Sequence[Path] = ()
    """The repository roots of the paths given, and of the targets."""
    settings: Sequence[Path] = ()
    """The folders that have a `patcher.toml`: in the paths given, and around them."""
    given: Sequence[Path] = ()


def find_targets(
    paths: Sequence[str], names: Collection[str], origin: Origin | None = None
) -> Sequence[Target]:
    """The files with one of these names under the paths, each once."""
    return find_scope(paths, names, origin or WorkTree()).targets


def find_scope(
    paths: Sequence[str], names: Collection[str], origin: Origin, *, may_be_empty: bool = False
) -> SearchScope:
    """The targets and settings under the paths. A second search would slow the hook down."""
    known: dict[Path, Target] = {}
    roots: dict[Path, None] = {}
    folders: set[Path] = set()
    for given in (resolved := [*map(resolve_given, paths)]):
        given_root = git.root_of(given) or root_outside_git(given)
        roots[given_root] = None
        folders.update(folder for folder in given.parents if folder.is_relative_to(given_root))
        found = origin.search(given, {*names, SETTINGS_FILE})
        folders.update(path.parent for path, _ in found if path.name == SETTINGS_FILE)
        wanted = [each for each in found if each.path.name in names]
        if not (wanted or may_be_empty):
            _reject_if_misplaced(given, names, origin)
        for found_at, root in wanted:
            path = origin.resolve(found_at)
            if found_at != path and origin.read(path) is None:
                raise FileError(found_at, "the link leads to no file")
            home = root or given_root
            target = known.get(path) or Target(found_at, path, given, home, root is not None)
            if found_at == path:
                target = target._replace(found_at=path)
            elif found_at not in target.links:
                target = target._replace(links=(*target.links, found_at))
            known[path] = target
    for root in roots:
        folders.update(_parents_in_superprojects(root))
    roots |= dict.fromkeys(target.root for target in known.values())
    settings = sorted(f for f in {*folders, *roots} if origin.read(f / SETTINGS_FILE) is not None)
    targets = [_with_other_settings(target, settings) for target in known.values()]
    return SearchScope(targets, list(roots), settings, resolved)


def settings_folders(folder: Path) -> list[Path]:
    """The folders whose settings count in this one, with the repository root first."""
    root = git.root_of(folder) or folder
    below = [each for each in (folder, *folder.parents) if root in each.parents]
    return [root, *below, *_parents_in_superprojects(root)]


def _parents_in_superprojects(root: Path) -> list[Path]:
    outermost = [root, *submodules.with_superprojects(root)][-1]
    return [folder for folder in root.parents if folder.is_relative_to(outermost)]


def _with_other_settings(target: Target, settings: Sequence[Path]) -> Target:
    around = {folder for path in (target.path, *target.links) for folder in path.parents}
    others = (folder for folder in settings if folder in around and folder != target.root)
    return target._replace(other_settings=tuple(others))


def _reject_if_misplaced(given: Path, names: Collection[str], origin: Origin) -> None:
    """Raise FileError if a path without targets is a folder or a jar. A hook may name any file."""
    if origin.is_folder(given):
        if jars := [*given.glob("*lucene*.jar"), *given.glob("lib/*lucene*.jar")]:
            raise FileError(given, _overlay_hint(jars[0].parent))
        first = sorted(names)[:5]
        wanted = ", ".join(first) + (f" or {len(names) - 5} others" if len(names) > 5 else "")
        raise FileError(
            given,
            f"found none of {wanted}: is this a Lucene source tree? "
            "For a project that only depends on Lucene, build a jar of fixed classes with: "
            "patcher overlay --release VERSION -o FILE.jar",
        )
    if given.suffix.lower() == ".jar":
        raise FileError(given, _overlay_hint(given.parent))


def _overlay_hint(jars: Path) -> str:
    classpath = f"{relative(jars)}/*"
    flag = [f"--classpath={classpath}"] if classpath.startswith("-") else ["--classpath", classpath]
    output = "../fixes.jar" if jars == Path.cwd() else "fixes.jar"  # never among a server's jars
    command = shell_command(["patcher", "overlay", *flag, "--select", "all", "-o", output])
    return f"patcher reads source, not jars. For a fixed CheckIndex to run with them: {command}"


def root_outside_git(given: Path) -> Path:
    """The root for a path outside git: itself, a parent with settings, or the current folder."""
    if given.is_dir():
        return given
    default = Path.cwd() if given.is_relative_to(Path.cwd()) else given.parent
    return next((f for f in given.parents if os.path.exists(f / SETTINGS_FILE)), default)


def resolve_given(path: str) -> Path:
    """The real path of a command line argument, except that a link to a file stays a link."""
    if not path:
        raise FileError("''", "No such file or directory")
    if os.path.isdir(path):
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(Path(path).parent), Path(path).name)
