"""The branches, tags and commits of a repository, each as a tree of files."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from patcher.console import plain
from patcher.errors import PatcherError
from patcher.files import git
from patcher.files.objects import GitEntry, GitObject, Listing, ObjectStore
from patcher.files.stored import StoredTree

_TAGS_AND_BRANCHES = ("refs/tags/", "refs/heads/", "refs/remotes/")


class Ref(StoredTree):
    """The files of one commit. `entries` has those that a search wants; the rest load on demand."""

    def __init__(
        self, objects: ObjectStore, name: str, tree: str, root: Path, entries: dict[str, GitEntry]
    ) -> None:
        super().__init__(objects, root, lambda: entries)
        self.name = name
        self._looked_up: dict[str, GitEntry | None] = {"": GitEntry(git.FOLDER, tree)}

    def _entry(self, name: str) -> GitEntry | None:
        if name not in self._looked_up:
            parent, _, last = name.rpartition("/")
            folder = self._entry(parent)
            if not folder or folder.mode != git.FOLDER:
                return None
            self._looked_up[name] = self._objects.entry_in(folder, last, self.root / parent)
        return self._looked_up[name]


class Repository(ObjectStore):
    """The repository that git uses in a folder, bare or not. Use it in a `with`."""

    def __init__(self, folder: Path) -> None:
        super().__init__(git.git_dir(folder), may_fetch=True)

    def find(self, name: str, shown: Path | None = None) -> GitObject | None:
        """The object with this name, or None. Raises if both a tag and a branch have the name."""
        start = re.split(r"[~^:]|@\{", name)[0]
        full_names = self._full_names(start)
        if len(full_names) > 1:
            choices = plain(" or ".join(full_names))
            raise PatcherError(f"{plain(start)}: the name is ambiguous; say {choices}")
        return super().find(name, shown)

    def refs(self, specs: Sequence[str], root: Path, names: Collection[str]) -> list[Ref]:
        """The refs for these revisions and patterns, ready for a search for these file names."""
        revisions = dict(pair for spec in specs for pair in self._expand(spec))
        trees = {name: self._tree_id(name, revision) for name, revision in revisions.items()}
        # Each tree is compared with the one before, so git skips the folders that are the same.
        pairs = [f"{old} {new}\n" for old, new in pairwise([self.empty_tree(), *trees.values()])]
        command = ["diff-tree", "--stdin", "-r", "-z", "--ignore-submodules=none"]
        changes = self.git(*command, stdin="".join(pairs).encode())
        refs = []
        entries: dict[str, GitEntry] = {}
        by_ref = _split_by_pair(changes, pairs)
        for (name, tree), changed in zip(trees.items(), by_ref, strict=True):
            entries |= Listing(changed).named(names)
            present = {path: entry for path, entry in entries.items() if entry.mode != git.NO_FILE}
            refs.append(Ref(self, name, tree, root, present))
        return refs

    def _tree_id(self, name: str, revision: str) -> str:
        if not (tree := self.find(revision + "^{tree}")):
            raise PatcherError(f"{plain(name)}: this is not a commit")
        return tree.id

    @cached_property
    def _ids_by_ref(self) -> dict[str, str]:
        """Each ref's object id by its full name, in version order, without aliases."""
        listing = self.git(
            "for-each-ref", "--sort=version:refname", "--format=%(refname) %(objectname) %(symref)"
        )
        rows = (line.split(" ") for line in os.fsdecode(listing).split("\n")[:-1])
        return {full: revision for full, revision, alias_of in rows if not alias_of}

    def _full_names(self, name: str) -> list[str]:
        """The full names of the refs that a short name can stand for."""
        candidates = (prefix + name for prefix in ("refs/", *_TAGS_AND_BRANCHES))
        return [full for full in candidates if full in self._ids_by_ref]

    def _expand(self, spec: str) -> list[tuple[str, str]]:
        """The name and object id of a revision, or of each ref that a pattern matches."""
        if found := self.find(spec):
            return [(spec, found.id)]
        if not re.search(r"[*?[]", spec):
            raise PatcherError(f"{plain(spec)}: git knows no such tag, branch or commit")
        matches = []
        for full, revision in self._ids_by_ref.items():
            if not full.startswith(_TAGS_AND_BRANCHES):
                continue
            short = full.split("/", 2)[2]
            if fnmatchcase(short, spec) or fnmatchcase(full, spec):
                is_clear = self._full_names(short) == [full]
                matches.append((short if is_clear else full, revision))
        if not matches:
            raise PatcherError(f"{plain(spec)}: no tag or branch matches")
        return matches


def _split_by_pair(changes: bytes, pairs: Sequence[str]) -> Iterator[bytes]:
    """Each pair's changes in the output of `diff-tree --stdin`, which prints the pair first."""
    start = len(pairs[0])
    for following in pairs[1:]:
        end = changes.index(following.encode(), start)
        yield changes[start:end]
        start = end + len(following)
    yield changes[start:]


@contextmanager
def head(root: Path, names: Collection[str]) -> Iterator[Ref]:
    """The files of a work tree's last commit, for use in a `with`."""
    with Repository(root) as repository:
        yield repository.refs(["HEAD"], root, names)[0]
