"""Files as git stores them. Links and submodules lead where they would in a full checkout."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from patcher.errors import FileError
from patcher.files import git
from patcher.files.objects import Entry, Listing, ObjectStore
from patcher.files.origin import Found, Origin, follow_links, is_hidden
from patcher.files.submodule_objects import objects_with
from patcher.files.submodules import GITMODULES


class StoredTree(Origin):
    """The files appear to be checked out in `top`. `list_entries` gives them by path from there."""

    def __init__(
        self, objects: ObjectStore, top: Path, list_entries: Callable[[], Mapping[str, Entry]]
    ) -> None:
        self._objects = objects
        self.top = top
        self._list_entries = list_entries
        self._tree_in = cache(self._find_tree_in)
        self.link_at = cache(self._read_link)

    @cached_property
    def _entries(self) -> Mapping[str, Entry]:
        return self._list_entries()

    def read(self, path: Path) -> bytes | None:
        path = self.resolve(path)
        tree, entry = self._find(path)
        if not entry or entry.mode in (git.FOLDER, git.SUBMODULE):
            return None
        return tree._objects.blob(entry, path)

    def resolve(self, path: Path) -> Path:
        if self._name(path) is None:
            return path
        resolved = follow_links(path, self.link_at)
        if self._name(resolved) is None:
            raise FileError(path, "the link leads out of the repository, so git lacks its content")
        return resolved

    def is_folder(self, path: Path) -> bool:
        if self._name(path) is None:
            raise FileError(path, "--staged reads one repository, and this is outside it")
        resolved = self.resolve(path)
        tree, entry = self._find(resolved)
        if entry:
            return entry.mode in (git.FOLDER, git.SUBMODULE)
        prefix = tree._prefix(resolved)
        if not prefix or any(name.startswith(prefix) for name in tree._entries):
            return True
        if resolved != path:
            raise FileError(path, "the link leads to no file")
        raise FileError(path, "it is not in the index; `git add` it first")

    def search(self, path: Path, names: Collection[str], *, nested: bool = True) -> list[Found]:
        if not self.is_folder(path):
            return [Found(path, self._tree_in(path.parent).top)] if path.name in names else []
        folder = self.resolve(path)
        tree = self._tree_in(folder)
        found = []
        for place, is_submodule in tree._listed(folder, names):
            if not is_submodule:
                found.append(Found(place, tree.top))
            elif nested and not place.name.startswith("."):
                found += self.search(place, names)
        return found

    def _listed(self, folder: Path, names: Collection[str]) -> Iterator[tuple[Path, bool]]:
        """The wanted files and the submodules in a folder, each with whether it is a submodule."""
        prefix = self._prefix(folder)
        for name in sorted(self._suspects(names)):
            if name.startswith(prefix) and not is_hidden(name.removeprefix(prefix)):
                path = self.top / name
                # A conflict hides what kind of entry it is.
                is_conflict = self._entries[name].mode == git.NO_FILE
                if self._entries[name].mode == git.SUBMODULE or (is_conflict and path.is_dir()):
                    yield path, True
                elif path.name in names:
                    yield path, False

    def _suspects(self, names: Collection[str]) -> Mapping[str, Entry]:
        """The entries that a search may want. A ref has no others."""
        entries = self._entries
        return entries.named(names) if isinstance(entries, Listing) else entries

    def _entry(self, name: str) -> Entry | None:
        return self._entries.get(name)

    def _find(self, path: Path) -> tuple["StoredTree", Entry | None]:
        """The tree that a path belongs to, this one or a submodule's, and its entry there."""
        if not self._name(path):
            return self, None
        tree = self._tree_in(path.parent)
        entry = tree._entry(tree._name(path) or "")
        if entry and entry.mode == git.NO_FILE:
            raise FileError(path, "it has a conflict; finish the merge first")
        return tree, entry

    def _find_tree_in(self, folder: Path) -> "StoredTree":
        """The tree that the content of a folder belongs to."""
        tree, entry = self._find(folder)
        if entry and entry.mode == git.SUBMODULE:
            return tree._submodule(folder, entry.id)
        return tree

    def _submodule(self, top: Path, commit: str) -> "StoredTree":
        gitmodules = self.read(self.top / GITMODULES)
        objects = objects_with(commit, top, self.top, self._objects, gitmodules)
        listing = ["diff-tree", "-r", "-z", "--ignore-submodules=none"]
        entries = Listing(objects.git(*listing, objects.empty_tree(), commit, "--"))
        return StoredTree(objects, top, lambda: entries)

    def _read_link(self, path: Path) -> str | None:
        tree, entry = self._find(path)
        if entry and entry.mode == git.LINK:
            return os.fsdecode(tree._objects.blob(entry, path))
        return None

    def _name(self, path: Path) -> str | None:
        """The path as git spells it: empty for the top, and None outside it."""
        depth = len(self.top.parts)
        return "/".join(path.parts[depth:]) if path.parts[:depth] == self.top.parts else None

    def _prefix(self, folder: Path) -> str:
        name = self._name(folder)
        return f"{name}/" if name else ""
