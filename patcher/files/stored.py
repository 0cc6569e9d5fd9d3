"""Files as git stores them. Links and submodules lead where they would in a full checkout."""

import os
from collections.abc import Callable, Collection, Mapping
from functools import cache, cached_property
from pathlib import Path

from patcher.errors import FileError
from patcher.files import git
from patcher.files.objects import GitEntry, Listing, ObjectStore
from patcher.files.origin import FoundFile, Origin, follow_links, is_hidden
from patcher.files.submodule_objects import objects_with
from patcher.files.submodules import GITMODULES


class StoredTree(Origin):
    """git's files as if checked out in `root`. `list_entries` gives them by relative path."""

    def __init__(
        self, objects: ObjectStore, root: Path, list_entries: Callable[[], Mapping[str, GitEntry]]
    ) -> None:
        self._objects = objects
        self.root = root
        self._list_entries = list_entries
        self._tree_in = cache(self._find_tree_in)
        self.link_at = cache(self._read_link)
        self._has_no_link = cache(self._is_free_of_links)

    @cached_property
    def _entries(self) -> Mapping[str, GitEntry]:
        return self._list_entries()

    def read(self, path: Path) -> bytes | None:
        path = self.resolve(path)
        tree, entry = self._tree_and_entry(path)
        if not entry or entry.mode in (git.FOLDER, git.SUBMODULE):
            return None
        return tree._objects.content(entry, path)

    def resolve(self, path: Path) -> Path:
        if self._git_path(path) is None or self._has_no_link(path):
            return path
        resolved = follow_links(path, self.link_at)
        if self._git_path(resolved) is None:
            raise FileError(path, "the link leads out of the repository, so git lacks its content")
        return resolved

    def _is_free_of_links(self, path: Path) -> bool:
        """Whether a path in the tree is its own real path. Most are, and share their folders."""
        if path == self.root:
            return True
        return path.name != ".." and self._has_no_link(path.parent) and not self.link_at(path)

    def is_folder(self, path: Path) -> bool:
        if self._git_path(path) is None:
            raise FileError(path, "--staged reads one repository, and this is outside it")
        resolved = self.resolve(path)
        tree, entry = self._tree_and_entry(resolved)
        if entry:
            return entry.mode in (git.FOLDER, git.SUBMODULE)
        prefix = tree._folder_prefix(resolved)
        if not prefix or any(name.startswith(prefix) for name in tree._entries):
            return True
        if resolved != path:
            raise FileError(path, "the link leads to no file")
        raise FileError(path, "it is not in the index; `git add` it first")

    def search(self, path: Path, names: Collection[str], *, nested: bool = True) -> list[FoundFile]:
        if not self.is_folder(path):
            return [FoundFile(path, self._tree_in(path.parent).root)] if path.name in names else []
        folder = self.resolve(path)
        tree = self._tree_in(folder)
        prefix, entries = tree._folder_prefix(folder), tree._entries
        # A ref's entries are already only those that a search may want.
        candidates = entries.named(names) if isinstance(entries, Listing) else entries
        found = []
        for name in sorted(candidates):
            if not name.startswith(prefix) or is_hidden(name.removeprefix(prefix)):
                continue
            place, mode = tree.root / name, candidates[name].mode
            # A conflict hides what kind of entry it is.
            if mode == git.SUBMODULE or (mode == git.NO_FILE and place.is_dir()):
                if nested and not place.name.startswith("."):
                    found += self.search(place, names)
            elif place.name in names:
                found.append(FoundFile(place, tree.root))
        return found

    def _entry(self, name: str) -> GitEntry | None:
        return self._entries.get(name)

    def _tree_and_entry(self, path: Path) -> tuple["StoredTree", GitEntry | None]:
        """The tree that a path belongs to, this one or a submodule's, and its entry there."""
        if not self._git_path(path):
            return self, None
        tree = self._tree_in(path.parent)
        entry = tree._entry(tree._git_path(path) or "")
        if entry and entry.mode == git.NO_FILE:
            raise FileError(path, "it has a conflict; finish the merge first")
        return tree, entry

    def _find_tree_in(self, folder: Path) -> "StoredTree":
        """The tree that a folder's content belongs to: this one, or a submodule's."""
        tree, entry = self._tree_and_entry(folder)
        if entry and entry.mode == git.SUBMODULE:
            return tree._submodule_tree(folder, entry.id)
        return tree

    def _submodule_tree(self, root: Path, commit: str) -> "StoredTree":
        gitmodules = self.read(self.root / GITMODULES)
        objects = objects_with(commit, root, self.root, self._objects, gitmodules)
        listing = ["diff-tree", "-r", "-z", "--ignore-submodules=none"]
        entries = Listing(objects.git(*listing, objects.empty_tree(), commit, "--"))
        return StoredTree(objects, root, lambda: entries)

    def _read_link(self, path: Path) -> str | None:
        tree, entry = self._tree_and_entry(path)
        if entry and entry.mode == git.LINK:
            return os.fsdecode(tree._objects.content(entry, path))
        return None

    def _git_path(self, path: Path) -> str | None:
        """The path as git spells it: empty for the repository root, and None outside it."""
        depth = len(self.root.parts)
        return "/".join(path.parts[depth:]) if path.parts[:depth] == self.root.parts else None

    def _folder_prefix(self, folder: Path) -> str:
        name = self._git_path(folder)
        return f"{name}/" if name else ""
