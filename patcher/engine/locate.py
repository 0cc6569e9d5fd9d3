"""Find the files of a rule that has `paths`. Packages move, so each is looked for by its name."""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath

from patcher.errors import relative
from patcher.files.sources import Sources
from patcher.files.targets import Target, root_outside_git
from patcher.rule import Rule


class Locator:
    def __init__(self, names: Collection[str], sources: Sources) -> None:
        self._names = names
        self._sources = sources
        self._by_name = cache(self._search)

    def targets(self, rule: Rule, found: Iterable[Target]) -> Iterator[Target]:
        """One target for each tree in which a file of the rule is among those that were found."""
        by_root: dict[Path, list[Target]] = {}
        for target in found:
            by_root.setdefault(_root(rule, target), []).append(target)
        for root, within in by_root.items():
            if located := self._target(rule, root, within):
                yield located

    def namesakes(self, name: str, target: Target) -> Iterator[Target]:
        """The files of this name in a target's tree, without those of nested repositories."""
        for found in self._by_name(target.root).get(name, ()):
            path = self._sources.origin.resolve(found)
            yield target._replace(found_at=path, path=path)

    def _target(self, rule: Rule, root: Path, found: list[Target]) -> Target | None:
        """The rule's target in one tree. None if no file of the rule is among those found."""
        candidates = {path: self._candidates(rule, path, root) for path in rule.paths}
        files = [file for several in candidates.values() for file in several]
        resolved = [self._sources.origin.resolve(file) for file in files]
        if not any(target.path in resolved for target in found):
            return None
        located = [(path, next(iter(several), None)) for path, several in candidates.items()]
        doubts = [_doubt(path, several) for path, several in candidates.items() if len(several) > 1]
        is_link = files[0] != resolved[0]
        return found[0]._replace(
            found_at=files[0],
            path=resolved[0],
            links=(files[0],) if is_link else (),
            located=tuple(located),
            doubt=doubts[0] if doubts else None,
        )

    def _candidates(self, rule: Rule, path: str, root: Path) -> list[Path]:
        """The files that one of the rule's paths may mean in this tree: the best, if they tie."""
        namesakes = self._by_name(root).get(PurePosixPath(path).name, [])
        if root / path in namesakes:
            return [root / path]
        taken = {root / other for other in rule.paths}
        free = [place for place in namesakes if place not in taken]
        tests = [place for place in free if is_test_path(relative(place, root))]
        product = [place for place in free if place not in tests]
        # The product cannot use a class of the tests, so that never stands in for one of its own.
        likely = (tests or product) if is_test_path(relative(root / path, root)) else product
        same_package = [place for place in likely if self._is_in_package(place, path)]
        return same_package or likely

    def _is_in_package(self, place: Path, path: str) -> bool:
        """Whether a file declares the package that the folders of a rule's path spell."""
        file = self._sources.follow(place)
        folder = f"/{PurePosixPath(path).parent}"
        return file is not None and folder.endswith("/" + file.package.replace(".", "/"))

    def _search(self, root: Path) -> dict[str, list[Path]]:
        """The wanted files in a tree, by name."""
        by_name: dict[str, list[Path]] = {}
        # A nested repository is a tree of its own.
        for path, _ in self._sources.origin.search(root, self._names, nested=False):
            by_name.setdefault(path.name, []).append(path)
        return by_name


def is_test_path(path: str) -> bool:
    """Whether a path from the tree's root, with forward slashes, is in a folder of tests."""
    return "/src/test/" in f"/{path}"


def _root(rule: Rule, target: Target) -> Path:
    """The root of a target's tree. Outside git, a file at the rule's own path shows it."""
    if target.is_in_git:
        return target.root
    for parts in (PurePosixPath(path).parts for path in rule.paths):
        if target.found_at.parts[-len(parts) :] == parts:
            root = target.found_at.parents[len(parts) - 1]
            if target.given.is_relative_to(root):
                return root
    return root_outside_git(target.given)


def _doubt(path: str, candidates: list[Path]) -> str:
    """The message for a rule's path that several files could stand for."""
    return f"{path} is not there, and could be any of {', '.join(map(relative, candidates))}"
