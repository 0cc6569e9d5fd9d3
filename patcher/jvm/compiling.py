"""Compile the fixes that no scenario tests. That can show one to be wrong, but never right."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from patcher.engine.plan import Planner
from patcher.engine.result import Result
from patcher.files.change import ChangedFile
from patcher.files.sources import Sources
from patcher.java import JavaFile
from patcher.jvm.jdk import CompileError, JdkTooOld, by_source_name, source_name, write_sources
from patcher.jvm.platforms import Platform, folder_level, platform_of
from patcher.jvm.runner import RunEnvironment


class CompileVerdict(StrEnum):
    COMPILES = "compiles"
    BROKEN_BY_FIX = "broken by the fix"
    BROKEN_BY_OTHERS = "broken by other fixes"
    BROKEN_AS_IT_STANDS = "does not compile"
    JDK_TOO_OLD = "needs a newer JDK"


class Compiled(NamedTuple):
    result: Result
    verdict: CompileVerdict
    javac_errors: str = ""

    @property
    def is_ok(self) -> bool:
        return self.verdict is CompileVerdict.COMPILES


class Compiler:
    """Compiles rules' files as `apply` would leave them."""

    def __init__(
        self,
        planner: Planner,
        stacked: Sequence[Result],
        changes: Sequence[ChangedFile],
        env: RunEnvironment,
    ) -> None:
        """`stacked` and `changes` are what the planner's `fix_together` gave."""
        self._planner = planner
        self._unfixed = planner.sources
        self._env = env
        self._applied = self._unfixed.with_changes(change.after for change in changes)
        self._made = {result.job for result in stacked if result.repair}
        # One fix may use what another declares, and the jars may have neither.
        in_use = [result for result in stacked if result.has_file and not result.target.doubt]
        self._other_paths = [*_file_paths(in_use), *self._applied.changed]

    def compile_all(self, results: Sequence[Result]) -> list[Compiled]:
        can_share_javac = len(results) > 1 and not any(map(self._is_not_applied, results))
        if can_share_javac and not self._javac_errors(results, self._applied):
            return [Compiled(result, CompileVerdict.COMPILES) for result in results]
        return [self._compile_one(result) for result in results]

    def _compile_one(self, result: Result) -> Compiled:
        fixed = self._with_own_fix(result) if self._is_not_applied(result) else self._applied
        try:
            self._env.jdk.require(platform_of(fixed[path] for path in _file_paths([result])))
        except JdkTooOld as error:
            return Compiled(result, CompileVerdict.JDK_TOO_OLD, str(error))
        after = self._javac_errors([result], fixed)
        if not after:
            return Compiled(result, CompileVerdict.COMPILES)
        before = self._javac_errors([result], self._unfixed) if fixed.changed else after
        if before:
            return Compiled(result, CompileVerdict.BROKEN_AS_IT_STANDS, before)
        if result.repair and (alone := self._javac_errors([result], self._with_own_fix(result))):
            return Compiled(result, CompileVerdict.BROKEN_BY_FIX, alone)
        return Compiled(result, CompileVerdict.BROKEN_BY_OTHERS, after)

    def _is_not_applied(self, result: Result) -> bool:
        """Whether the rule has a fix that `apply` makes only if it is selected alone."""
        return bool(result.repair) and result.job not in self._made

    def _with_own_fix(self, result: Result) -> Sources:
        rules = (result.rule, *result.needs)
        _, changes = self._planner.fix_together([j for j in self._planner.jobs if j.rule in rules])
        return self._unfixed.with_changes(change.after for change in changes)

    def _javac_errors(self, results: Sequence[Result], sources: Sources) -> str:
        """What javac says of these results' files, or an empty string if they compile."""
        try:
            for platform, files in _by_platform(results, sources).items():
                self._compile(files, platform, sources)
        except CompileError as error:
            return str(error)
        return ""

    def _compile(self, files: Sequence[JavaFile], platform: Platform, sources: Sources) -> None:
        jdk, jars, _, scratch = self._env
        texts = {name: file.text for name, file in by_source_name(files).items()}
        # As in a multi-release jar, a class's newest version up to this Java wins.
        others = sorted((sources[path] for path in self._other_paths), key=folder_level)
        visible = {source_name(f): f.text for f in others if folder_level(f) <= platform.level}
        folder = Path(mkdtemp(dir=scratch))
        write_sources(visible, folder)
        jdk.compile(texts, jars.paths, folder, platform)


def _by_platform(results: Iterable[Result], sources: Sources) -> dict[Platform, list[JavaFile]]:
    """The results' files, grouped for javac: multi-release folders may declare the same class."""
    groups: dict[Platform, list[JavaFile]] = {}
    for result in results:
        files = sorted((sources[path] for path in _file_paths([result])), key=folder_level)
        for _, group in groupby(files, key=folder_level):
            of_folder = list(group)
            groups.setdefault(platform_of(of_folder), []).extend(of_folder)
    return groups


def _file_paths(results: Iterable[Result]) -> list[Path]:
    paths: list[Path] = []
    for result in results:
        paths += result.target.files
        if result.repair:
            paths += result.repair.paths
    return paths
