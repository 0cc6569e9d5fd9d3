from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from patcher.cli.commands import check
from patcher.cli.commands.shared import (
    announce_options,
    cautions,
    configured_folders,
    flags_from,
    planner_for_paths,
    report_left_alone,
    require_within_paths,
    rules_without_files,
)
from patcher.cli.reports import no_files_note
from patcher.cli.saving import Saved, Saver
from patcher.console import count, plain, say, warn
from patcher.engine.bundle import BUILT_IN
from patcher.engine.result import Result
from patcher.errors import relative
from patcher.files.sources import Sources
from patcher.files.writer import Replacement, remove_leftovers, replace_files
from patcher.tree import Tree


def run(args: Namespace) -> int:
    # The disk may be clean thanks to a fix or a setting that the commit lacks.
    is_commit_open = args.check_staged and check.run(
        Namespace(**vars(args), staged=True, format="text")
    )
    flags, sources = flags_from(args), Sources()
    planner = planner_for_paths(args.paths, flags, sources)
    results, changes = planner.fix_together()
    require_within_paths(changes, planner)
    idle = rules_without_files(args.paths, results, planner)
    saver = Saver(planner, _loaded_only_by_flag(args))
    saved = saver.plan(results) if args.save else Saved([], [], [], [])
    # The settings go first, and the files that decide a state go last. After a kill, `check`
    # then reports each fix that is not whole.
    deciding = {result.target.path for result in results}
    changes.sort(key=lambda change: change.before.path in deciding)
    fixes = [Replacement(c.before.path, c.before.encode(), c.after.encode()) for c in changes]
    replace_files([*saved.files, *fixes])
    _clean_up_after_killed_runs(results, sources)

    results = [result for result in results if result not in saved.settled]
    announce_options(results, flags)
    unmet = report_left_alone(results, flags)
    for warning in saved.warnings:
        warn(warning)
    notes = saved.report if args.save else saver.reminder(results)
    still_open = sum(not result.is_resolved for result in results)
    written = len(saved.files) + len(fixes)
    summary = f"Changed {count(written, 'file')}." if written else "Nothing changed."
    left = f" {count(still_open, 'finding')} left." if still_open else ""
    # Exit 2 means that nothing changed, so a report that cannot be written must not cause it.
    with suppress(OSError):
        say("\n".join([*_applied(results), *notes, summary + left + no_files_note(idle)]))
    return int(is_commit_open or unmet or bool(saved.warnings) or still_open > 0)


def _loaded_only_by_flag(args: Namespace) -> set[Path]:
    """The folders of rules that a plain `check` does not load."""
    if not args.rules:
        return set()
    always = {BUILT_IN, *(Path(folder).resolve() for folder in configured_folders(args))}
    return {Path(folder).resolve() for folder in args.rules} - always


def _clean_up_after_killed_runs(results: list[Result], sources: Sources) -> None:
    """Remove what killed runs have staged, wherever any rule or option could write."""
    targets = {result.target for result in results if result.has_file}
    trees = {target.given for target in targets if target.given.is_dir()}
    for target in targets:
        lucene_dir = Tree(sources[target.path], sources).lucene_dir
        if lucene_dir and not any(map(lucene_dir.is_relative_to, trees)):
            trees.add(lucene_dir)
    for tree in trees:
        remove_leftovers(tree, deep=True)
    for folder in {place for target in targets for place in (target.root, target.path.parent)}:
        remove_leftovers(folder, deep=False)


def _applied(results: list[Result]) -> Iterator[str]:
    """The report's lines: each file that each fix changed, and then the cautions."""
    for result in results:
        if result.option and result.repair:
            option = f"option {result.option.letter} ({result.option.title})"
            for path in result.repair.paths:
                yield f"{plain(relative(path))}: {result.rule.name}: applied {option}"
    yield from cautions(results)
