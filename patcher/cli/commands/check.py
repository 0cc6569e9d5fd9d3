from argparse import Namespace
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from patcher.console import say
from patcher.errors import FileError
from patcher.files import git, submodules
from patcher.files.origin import Origin
from patcher.files.targets import resolve_given
from patcher.files.worktree import WorkTree


def run(args: Namespace) -> int:
    with ExitStack() as cleanup:
        origin = _origin(args, cleanup)
        # A hook runs this on every commit, so git searches the tree while the rest is imported.
        from patcher.cli.commands.shared import (
            choice_flags,
            choices_from,
            rules_without_files,
            survey,
        )
        from patcher.cli.reports import Report
        from patcher.files.sources import Sources

        choices, sources = choices_from(args), Sources(origin)
        results, _ = survey(args.paths, choices, sources)
        idle = rules_without_files(args.paths, results, choices, sources)
    report = Report(results, choices.rule_folders, idle, args.staged, choice_flags(args))
    if text := import_module(f"patcher.cli.reports.{args.format}").render(report):
        say(text)
    return int(any(result.is_open for result in results))


def _origin(args: Namespace, cleanup: ExitStack) -> Origin:
    first = resolve_given(args.paths[0])
    if not args.staged:
        work_tree = WorkTree()
        cleanup.enter_context(work_tree.listing(first))
        return work_tree
    from patcher.files.index import Index
    from patcher.files.objects import ObjectStore

    top = _committing_top(first)
    return Index(cleanup.enter_context(ObjectStore(git.git_dir(top))), top, WorkTree())


def _committing_top(path: Path) -> Path:
    """Whose index to read. From a superproject, a submodule is what is staged for it there."""
    if not (top := git.top_of(path)):
        raise FileError(path, "--staged needs a git work tree, and this is in none")
    current = git.current_top()
    if current and current in submodules.with_superprojects(top):
        return current
    return top
