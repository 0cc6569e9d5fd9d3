"""Turn the paths on a command line into the files that rules want."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher import git
from patcher.console import plain, warn
from patcher.errors import FileError, relative


class Target(NamedTuple):
    found_at: Path
    """The path by which it was reached. Its name decides which rules want the file."""
    path: Path
    """The file itself, with links resolved."""
    given: Path
    """The folder or file on the command line that led here."""
    links: tuple[Path, ...] = ()
    """The links to the file that were found. Its Lucene tree may be around one of those."""

    @property
    def shown(self) -> str:
        return relative(self.found_at)


def find_targets(paths: Sequence[str], names: Collection[str]) -> list[Target]:
    """The files with one of these names, each once."""
    targets: dict[Path, Target] = {}
    for given in map(resolve_given, paths):
        if given.is_dir():
            found = _search(given, names)
            if not found:
                wanted = ", ".join(sorted(names))
                raise FileError(given, f"found none of {wanted}: is this a Lucene source tree?")
        else:
            found = [given] if given.name in names else []
        for found_at in found:
            path = Path(os.path.realpath(found_at))
            if found_at != path and not path.exists():
                raise FileError(found_at, "the link leads to no file")
            known = targets.setdefault(path, Target(found_at, path, given))
            if found_at == path:
                targets[path] = known._replace(found_at=path)
            else:
                targets[path] = known._replace(links=(*known.links, found_at))
    return list(targets.values())


def resolve_given(path: str) -> Path:
    """Resolve a command line path, but leave a link to a file as the link that it is."""
    try:
        os.stat(path)
    except OSError as error:
        raise FileError(path or "''", error) from None
    if os.path.isdir(path):
        return Path(path).resolve()
    return Path(path).parent.resolve() / Path(path).name


def _search(top: Path, names: Collection[str]) -> list[Path]:
    found: list[Path] = []
    ways_out: list[Path] = []
    unreadable: dict[Path, OSError] = {}
    pending = [str(top)]
    while pending:
        folder = pending.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        if not entry.name.startswith("."):
                            pending.append(entry.path)
                    elif entry.name in names:
                        found.append(Path(entry.path))
                    elif entry.is_symlink() and _leaves(top, entry):
                        ways_out.append(Path(entry.path))
        except OSError as error:
            unreadable[Path(folder)] = error
    ignored = _ignored(top, [*found, *unreadable, *ways_out])
    for path, cause in unreadable.items():
        if path not in ignored:
            raise FileError(path, cause)
    for link in sorted(set(ways_out) - ignored):
        warn(f"note: {plain(relative(link))} links to a folder elsewhere; name it to search it")
    return sorted(set(found) - ignored)


def _leaves(top: Path, link: os.DirEntry[str]) -> bool:
    destination = Path(os.path.realpath(link))
    is_folder = os.path.isdir(link) and not link.name.startswith(".")
    return is_folder and not destination.is_relative_to(top)


def _ignored(top: Path, paths: list[Path]) -> set[Path]:
    """Ask each work tree about the paths in it, and about the work trees nested in it."""
    questions: dict[Path, list[tuple[Path, Path]]] = {}
    for path in paths:
        asked = path
        for work_tree in git.work_trees(path.parent):
            questions.setdefault(work_tree, []).append((asked, path))
            if top.is_relative_to(work_tree):
                break
            asked = work_tree
    ignored: set[Path] = set()
    for work_tree, pairs in questions.items():
        subfolder = [top] if work_tree in top.parents else []
        answer = git.ignored(work_tree, [*subfolder, *(asked for asked, _ in pairs)])
        if top not in answer:  # a folder that is asked for by name is searched, ignored or not
            ignored.update(path for asked, path in pairs if asked in answer)
    return ignored
