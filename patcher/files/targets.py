"""Turn the paths on a command line into the files that rules want."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from patcher.errors import FileError, relative
from patcher.files.search import Search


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


class Targets(ExitStack):
    """The search of the given paths. It starts at once, before the rules are known."""

    def __init__(self, paths: Sequence[str]) -> None:
        super().__init__()
        self._given = [*map(resolve_given, paths)]
        first = next((given for given in self._given if given.is_dir()), None)
        self._begun = {first: Search(first, self)} if first else {}

    def named(self, names: Collection[str]) -> Iterator[Target]:
        """Targets as they are found. One comes again if a new way to it changes what is known."""
        known: dict[Path, Target] = {}
        for given in self._given:
            for found_at in self._files(given, names):
                path = Path(os.path.realpath(found_at))
                if found_at != path and not path.exists():
                    raise FileError(found_at, "the link leads to no file")
                target = known.get(path) or Target(found_at, path, given)
                if found_at == path:
                    target = target._replace(found_at=path)
                elif found_at not in target.links:
                    target = target._replace(links=(*target.links, found_at))
                if known.get(path) != target:
                    known[path] = target
                    yield target

    def _files(self, given: Path, names: Collection[str]) -> Iterator[Path]:
        if not given.is_dir():
            yield from [given] if given.name in names else []
            return
        files = (self._begun.pop(given, None) or Search(given, self)).files(names)
        if (first := next(files, None)) is None:
            wanted = ", ".join(sorted(names))
            raise FileError(given, f"found none of {wanted}: is this a Lucene source tree?")
        yield first
        yield from files


def find_targets(paths: Sequence[str], names: Collection[str]) -> list[Target]:
    """The files with one of these names, each once."""
    with Targets(paths) as targets:
        return list({target.path: target for target in targets.named(names)}.values())


def resolve_given(path: str) -> Path:
    """Resolve a command line path, but leave a link to a file as the link that it is."""
    try:
        os.stat(path)
    except OSError as error:
        raise FileError(path or "''", error) from None
    if os.path.isdir(path):
        return Path(path).resolve()
    return Path(path).parent.resolve() / Path(path).name
