"""A commit, read from git's objects."""

import posixpath
from functools import partial
from pathlib import Path

from patcher.authoring.change import Changeset, FileVersions, is_class
from patcher.console import plain
from patcher.errors import PatcherError
from patcher.files import git
from patcher.files.objects import GitEntry
from patcher.files.snapshots import Repository
from patcher.java import JavaFile
from patcher.rule import Commit


def read_commit(repository: Repository, revision: str) -> tuple[Commit, Changeset]:
    named = repository.find(revision)
    label = plain(revision)
    if not (found := repository.find(named.id + "^{commit}") if named else None):
        raise PatcherError(f"{label}: git knows no such commit")
    header = found.data.partition(b"\n\n")[0].split(b"\n")
    parents = [line.split()[1].decode() for line in header if line.startswith(b"parent ")]
    if not parents:
        raise PatcherError(f"{label}: this is the first commit, so there is no code before it")
    if len(parents) > 1:
        raise PatcherError(
            f"{label}: this is a merge. Name the commit that has the fix, "
            f"or give --from-diff the output of: git diff {found.id[:12]}~ {found.id[:12]}"
        )
    if not repository.find(parent := parents[0]):
        raise PatcherError(f"{label}: this clone lacks its parent; try git fetch --deepen=1")
    shown = repository.git("rev-list", "-1", "--encoding=UTF-8", "--format=%s%n%an <%ae>", found.id)
    subject, author = shown.decode(errors="replace").split("\n")[1:3]

    def file(path: str, mode: str, blob: str) -> JavaFile | None:
        if not mode.startswith("100"):
            return None
        return JavaFile.decode(Path(path), repository.content(GitEntry(mode, blob), Path(path)))

    def versions(path: str, details: str) -> FileVersions:
        old_mode, new_mode, old, new, _ = details.removeprefix(":").split()
        return FileVersions(file(path, old_mode, old), file(path, new_mode, new))

    def neighbour(path: str) -> tuple[str, JavaFile] | None:
        listing = git.fields(repository.git("ls-tree", "-r", "-z", parent))
        entries = {name: about.split() for about, name in (e.split("\t", 1) for e in listing)}
        classes = [name for name in entries if is_class(name) and name not in files]
        if not (name := nearest(path, classes)):
            return None
        mode, _, blob = entries[name]
        there = file(name, mode, blob)
        return (name, there) if there else None

    raw = git.fields(repository.git("diff-tree", "-r", "-z", "--no-renames", parent, found.id))
    changed = zip(raw[::2], raw[1::2], strict=True)
    files = {path: partial(versions, path, details) for details, path in changed}
    return Commit(found.id, subject, author), Changeset(label, {**files}, neighbour)


def nearest(path: str, classes: list[str]) -> str | None:
    """The class whose folder is nearest to `path`; in a tie, the shortest path. None if none."""

    def distance(other: str) -> tuple[int, int, int, str]:
        shared = posixpath.commonpath([path, other])
        return -len(shared), other.count("/"), len(other), other

    return min(classes, key=distance, default=None)
