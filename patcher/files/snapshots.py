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
from patcher.files.objects import Entry, Listing, Object, ObjectStore
from patcher.files.stored import StoredTree

_TAGS_AND_BRANCHES = ("refs/tags/", "refs/heads/", "refs/remotes/")


class Ref(StoredTree):
    """`entries` has only what a search wants. Any other file is looked up on demand."""

    def __init__(
        self, objects: ObjectStore, name: str, tree: str, top: Path, entries: dict[str, Entry]
    ) -> None:
        super().__init__(objects, top, lambda: entries)
        self.name = name
        self._looked_up: dict[str, Entry | None] = {"": Entry(git.FOLDER, tree)}

    def _entry(self, name: str) -> Entry | None:
        if name not in self._looked_up:
            parent, _, last = name.rpartition("/")
            folder = self._entry(parent)
            if not folder or folder.mode != git.FOLDER:
                return None
            self._looked_up[name] = self._objects.folder(folder, self.top / parent).get(last)
        return self._looked_up[name]


class Repository(ObjectStore):
    """The repository that git uses in a folder, bare or not. Use it in a `with`."""

    def __init__(self, folder: Path) -> None:
        super().__init__(git.git_dir(folder), may_fetch=True)

    def find(self, name: str, shown: Path | None = None) -> Object | None:
        """Of a tag and a branch with one name, git would take the tag. Here that is an error."""
        start = re.split(r"[~^:]|@\{", name)[0]
        meanings = self._meanings(start)
        if len(meanings) > 1:
            choices = plain(" or ".join(meanings))
            raise PatcherError(f"{plain(start)}: the name is ambiguous; say {choices}")
        return super().find(name, shown)

    def refs(self, specs: Sequence[str], top: Path, names: Collection[str]) -> list[Ref]:
        """The refs for these revisions and patterns, ready for a search for these file names."""
        revisions = dict(pair for spec in specs for pair in self._expand(spec))
        trees = {name: self._tree_of(name, revision) for name, revision in revisions.items()}
        # Each tree is compared with the one before, so git skips the folders that are the same.
        pairs = [f"{old} {new}\n" for old, new in pairwise([self.empty_tree(), *trees.values()])]
        command = ["diff-tree", "--stdin", "-r", "-z", "--ignore-submodules=none"]
        changes = self.git(*command, stdin="".join(pairs).encode())
        refs = []
        entries: dict[str, Entry] = {}
        by_ref = _by_pair(changes, pairs)
        for (name, tree), changed in zip(trees.items(), by_ref, strict=True):
            entries |= Listing(changed).named(names)
            present = {path: entry for path, entry in entries.items() if entry.mode != git.NO_FILE}
            refs.append(Ref(self, name, tree, top, present))
        return refs

    def _tree_of(self, name: str, revision: str) -> str:
        if not (tree := self.find(revision + "^{tree}")):
            raise PatcherError(f"{plain(name)}: this is not a commit")
        return tree.id

    @cached_property
    def _ids(self) -> dict[str, str]:
        """Each ref's object id by its full name, in version order, without aliases."""
        listing = self.git(
            "for-each-ref", "--sort=version:refname", "--format=%(refname) %(objectname) %(symref)"
        )
        rows = (line.split(" ") for line in os.fsdecode(listing).split("\n")[:-1])
        return {full: revision for full, revision, alias_of in rows if not alias_of}

    def _meanings(self, name: str) -> list[str]:
        """The refs that a short name can stand for."""
        candidates = (prefix + name for prefix in ("refs/", *_TAGS_AND_BRANCHES))
        return [full for full in candidates if full in self._ids]

    def _expand(self, spec: str) -> list[tuple[str, str]]:
        """Names and object ids. A pattern gives its tags and branches, in version order."""
        if found := self.find(spec):
            return [(spec, found.id)]
        if not re.search(r"[*?[]", spec):
            raise PatcherError(f"{plain(spec)}: git knows no such tag, branch or commit")
        matches = []
        for full, revision in self._ids.items():
            if not full.startswith(_TAGS_AND_BRANCHES):
                continue
            short = full.split("/", 2)[2]
            if fnmatchcase(short, spec) or fnmatchcase(full, spec):
                is_clear = self._meanings(short) == [full]
                matches.append((short if is_clear else full, revision))
        if not matches:
            raise PatcherError(f"{plain(spec)}: no tag or branch matches")
        return matches


def _by_pair(changes: bytes, pairs: Sequence[str]) -> Iterator[bytes]:
    """Split the output of `diff-tree --stdin`, which repeats each pair above its changes."""
    start = len(pairs[0])
    for following in pairs[1:]:
        end = changes.index(following.encode(), start)
        yield changes[start:end]
        start = end + len(following)
    yield changes[start:]


@contextmanager
def head(top: Path, names: Collection[str]) -> Iterator[Ref]:
    """The last commit of a work tree."""
    with Repository(top) as repository:
        yield repository.refs(["HEAD"], top, names)[0]
