from __future__ import annotations

from argparse import Namespace
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from patcher.console import say
from patcher.errors import FileError
from patcher.files import git, submodules
from patcher.files.git_defaults import RULES_QUESTION
from patcher.files.origin import Origin
from patcher.files.targets import resolve_given
from patcher.files.worktree import WorkTree, listings

if TYPE_CHECKING:
    from patcher.cli.memo import Memo


def run(args: Namespace) -> int:
    first = resolve_given(args.paths[0])
    if args.staged:
        return _check_staged(args, _committing_root(first), args.memo)
    root = git.root_of(first) if first.is_dir() else None
    with git.started_early(root, *listings(root, first), RULES_QUESTION) if root else nullcontext():
        return _check(args, WorkTree())


def _check_staged(args: Namespace, root: Path, memo: Memo | None) -> int:
    from patcher.engine.bundle import BUILT_IN
    from patcher.files.index import Index
    from patcher.files.objects import ObjectStore

    recording = memo.recording([str(BUILT_IN), *args.rules], args.paths) if memo else nullcontext()
    with git.started_early(root, RULES_QUESTION), ObjectStore(git.git_dir(root)) as objects:
        index = Index(objects, root, WorkTree())
        with recording:
            status = _check(args, index)
            if memo and status == 0:
                memo.found_clean(root, index.names_asked)
    return status


def _check(args: Namespace, origin: Origin) -> int:
    # git answers while these are imported.
    from patcher.cli.commands import shared
    from patcher.cli.reports import Report
    from patcher.files.sources import Sources

    planner = shared.planner_for_paths(args.paths, shared.flags_from(args), Sources(origin))
    results, _ = planner.fix_together()
    idle = shared.rules_without_files(args.paths, results, planner)
    report = Report(results, planner, idle, args.staged, shared.choice_flags(args))
    if text := import_module(f"patcher.cli.reports.{args.format}").render(report):
        say(text)
    return int(any(result.is_open for result in results))


def _committing_root(path: Path) -> Path:
    """The repository whose index to read. From a superproject, that is the superproject."""
    if not (root := git.root_of(path)):
        raise FileError(path, "--staged needs a git work tree, and this is in none")
    current = git.current_root()
    if current and current in submodules.with_superprojects(root):
        return current
    return root
