"""Files that are read from git's objects: those that are staged, and those of a ref."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from patcher.console import plain
from patcher.errors import FileError, PatcherError
from patcher.files import git
from patcher.files.origin import MAX_FILE_BYTES, TOO_LARGE, Found, Origin, is_hidden
from patcher.files.worktree import WorkTree

_NO_FILE, _LINK, _SUBMODULE = "000000", "120000", "160000"
_MOST_LINKS = 40
_NO_CONTENT = "git lists this file, but the repository lacks its content"


class Entry(NamedTuple):
    mode: str
    id: str


class Object(NamedTuple):
    id: str
    kind: str
    data: bytes


class Repository(ExitStack):
    """The objects of the repository around a folder, bare or not. Use it in a `with`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        inherit = ["GIT_DIR"] if folder == Path.cwd() else []
        found = git.git(folder, "rev-parse", "--absolute-git-dir", inherit=inherit)
        self.git_dir = Path(os.fsdecode(found.removesuffix(b"\n")))
        self._reader = self.enter_context(
            git.Running(self.git_dir, "--git-dir=.", "cat-file", "--batch", "--follow-symlinks")
        )
        self._blobs: dict[str, bytes] = {}

    def git(self, *arguments: str, stdin: bytes | None = None) -> bytes:
        return git.git(self.git_dir, "--git-dir=.", *arguments, stdin=stdin)

    def empty_tree(self) -> str:
        return self.git("hash-object", "-t", "tree", "--stdin").decode().strip()

    def find(self, name: str, shown: Path | None = None) -> Object | None:
        """The object that git knows by this name, if any."""
        if "\n" in name:
            return None
        answers = self._reader.ask(os.fsencode(name))
        if not (header := answers.readline().decode(errors="replace").split()):
            self._reader.output(accept=())  # git has given up, and this raises its error
        if not header[-1].isdigit():  # missing, or ambiguous
            return None
        if int(header[-1]) > MAX_FILE_BYTES:
            raise FileError(shown or name, TOO_LARGE)
        data = answers.read(int(header[-1]) + 1)[:-1]
        return Object(header[0], header[1], data) if len(header) == 3 else None  # or a dead link

    def blob(self, entry: Entry, path: Path) -> bytes:
        if entry.id not in self._blobs:
            if not (found := self.find(entry.id, path)):
                raise FileError(path, _NO_CONTENT)
            self._blobs[entry.id] = found.data
        return self._blobs[entry.id]

    def refs(self, specs: Sequence[str], top: Path, names: Collection[str]) -> list["Ref"]:
        """The refs for these revisions and patterns, ready for a search for these file names."""
        named = [pair for spec in specs for pair in self._expand(spec)]
        refs = [Ref(self, name, revision, top) for name, revision in dict(named).items()]
        # Each tree is compared with the one before, so git skips the folders that are the same.
        trees = [self.empty_tree(), *(ref.tree for ref in refs)]
        pairs = [f"{old} {new}\n" for old, new in pairwise(trees)]
        wanted = ["*" + re.sub(r"[\\*?[]", r"\\\g<0>", name) for name in names]
        changes = self.git(
            "diff-tree", "--stdin", "-r", "-z", "--", *wanted, stdin="".join(pairs).encode()
        )
        entries: dict[str, Entry] = {}
        by_ref = re.split(rb"[0-9a-f]{40,} [0-9a-f]{40,}\n", changes)[1:]
        for ref, changed in zip(refs, by_ref, strict=True):
            entries |= _new_entries(changed)
            ref.entries = {name: e for name, e in entries.items() if e.mode != _NO_FILE}
        return refs

    def _expand(self, spec: str) -> list[tuple[str, str]]:
        """Names and object ids. A pattern gives its tags and branches, in version order."""
        if found := self.find(spec):
            return [(spec, found.id)]
        if not re.search(r"[*?[]", spec):
            raise PatcherError(f"{plain(spec)}: git knows no such tag, branch or commit")
        listing = self.git(
            "for-each-ref", "--sort=version:refname", "--format=%(refname) %(objectname) %(symref)"
        )
        matches = []
        for line in os.fsdecode(listing).split("\n")[:-1]:
            full, revision, alias_of = line.split(" ")
            name = re.sub("^refs/(heads|tags|remotes)/", "", full)
            if not alias_of and (fnmatchcase(name, spec) or fnmatchcase(full, spec)):
                is_plain = (found := self.find(name)) and found.id == revision
                matches.append((name if is_plain else full, revision))
        if not matches:
            raise PatcherError(f"{plain(spec)}: no tag or branch matches")
        return matches


def _new_entries(raw_diff: bytes) -> dict[str, Entry]:
    """Each path of git's raw diff format, with its mode and id on the new side."""
    fields = git.fields(raw_diff)
    details = map(str.split, fields[::2])
    return {name: Entry(d[1], d[3]) for d, name in zip(details, fields[1::2], strict=True)}


class _Snapshot(Origin):
    """Files by their path from the top. They appear as if they were checked out in `top`."""

    def __init__(self, repository: Repository, top: Path) -> None:
        self._repository, self.top = repository, top
        self.entries: dict[str, Entry] = {}

    def search(self, path: Path, names: Collection[str]) -> list[Found]:
        if not self.is_folder(path):
            return [Found(path, self.top)] if path.name in names else []
        named = (name for name in self.entries if name.rpartition("/")[2] in names)
        return [Found(file, self.top) for file in self._within(path, named)]

    def _within(self, folder: Path, names: Iterable[str]) -> Iterator[Path]:
        prefix = self._prefix(folder)
        for name in sorted(names):
            if name.startswith(prefix) and not is_hidden(name.removeprefix(prefix)):
                yield self.top / name

    def _name(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix() if path.is_relative_to(self.top) else ".."

    def _prefix(self, folder: Path) -> str:
        return "" if folder == self.top else self._name(folder) + "/"


class Ref(_Snapshot):
    def __init__(self, repository: Repository, name: str, revision: str, top: Path) -> None:
        super().__init__(repository, top)
        if not (tree := repository.find(revision + "^{tree}")):
            raise PatcherError(f"{plain(name)}: this is not a commit")
        self.name, self.tree = name, tree.id

    def read(self, path: Path) -> bytes | None:
        if (name := self._name(path)) == "..":
            return None
        if (entry := self.entries.get(name)) and entry.mode != _LINK:
            return self._repository.blob(entry, path)
        if found := self._repository.find(f"{self.tree}:{name}", path):
            return found.data if found.kind == "blob" else None
        # git also says "missing" of a file that is there, when a partial clone lacks its content.
        folder = self._repository.find(f"{self.tree}:{posixpath.dirname(name)}")
        if folder and b"100644 %s\0" % os.fsencode(path.name) in folder.data:
            raise FileError(path, _NO_CONTENT)
        return None

    def is_folder(self, path: Path) -> bool:
        return self._name(path) not in self.entries


class Index(_Snapshot):
    """What `git commit` would record."""

    def __init__(self, repository: Repository, top: Path) -> None:
        super().__init__(repository, top)
        # `git commit -a` and `git commit FILE` give their hooks an index of their own.
        inherit = ["GIT_INDEX_FILE"] if top == git.top_of(Path.cwd()) else []
        # Unlike ls-files, this leaves out a file that `git add -N` has only announced.
        listing = ["diff-index", "--cached", "--ita-invisible-in-index", "--ignore-submodules=none"]
        empty = repository.empty_tree()
        self.entries = _new_entries(git.git(top, *listing, "-z", empty, "--", inherit=inherit))
        self._disk = WorkTree()
        self._submodules: dict[Path, Ref] = {}

    def search(self, path: Path, names: Collection[str]) -> list[Found]:
        """A submodule that is checked out is searched too, at the commit that is staged for it."""
        if path in self._submodules:
            return self._submodules[path].search(path, names)
        found = super().search(path, names)
        submodules = (name for name, entry in self.entries.items() if entry.mode == _SUBMODULE)
        for top in filter(git.is_top, self._within(path, submodules)):
            if top not in self._submodules:
                repository = self._repository.enter_context(Repository(top))
                commit = self.entries[self._name(top)].id
                (self._submodules[top],) = repository.refs([commit], top, names)
            found += self._submodules[top].search(top, names)
        return found

    def read(self, path: Path) -> bytes | None:
        for top, submodule in self._submodules.items():
            if path.is_relative_to(top):
                return submodule.read(path)
        if not (entry := self.entries.get(self._name(self.resolve(path)))):
            return None
        if entry.mode == _NO_FILE:
            raise FileError(path, "it has a conflict; finish the merge first")
        return self._repository.blob(entry, path)

    def resolve(self, path: Path) -> Path:
        for _ in range(_MOST_LINKS):
            places = (*reversed(path.parents), path)
            entries = ((place, self.entries.get(self._name(place))) for place in places)
            if not (links := [(p, entry) for p, entry in entries if entry and entry.mode == _LINK]):
                return path
            link, entry = links[0]
            to = os.fsdecode(self._repository.blob(entry, link))
            path = Path(posixpath.normpath((link.parent / to / path.relative_to(link)).as_posix()))
        raise FileError(path, "too many levels of links")

    def is_folder(self, path: Path) -> bool:
        if self._name(path) in self.entries:
            return False
        if not path.is_relative_to(self.top):
            raise FileError(path, "--staged reads one repository, and this is outside it")
        prefix = self._prefix(path)
        if prefix and not any(name.startswith(prefix) for name in self.entries):
            raise FileError(path, "it is not in the index; `git add` it first")
        return True

    def how_to_fetch(self, paths: Iterable[Path]) -> str | None:
        return self._disk.how_to_fetch(paths)


@contextmanager
def head(top: Path, names: Collection[str]) -> Iterator[Ref]:
    """The last commit of a work tree."""
    with Repository(top) as repository:
        yield repository.refs(["HEAD"], top, names)[0]
