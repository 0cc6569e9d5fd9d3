from argparse import Namespace

from patcher.cli.commands.shared import (
    announce_options,
    flags_from,
    planner_for_paths,
    report_left_alone,
    require_within_paths,
    rules_without_files,
)
from patcher.cli.reports import no_files_note
from patcher.console import emit, warn
from patcher.files.diffs import patch_text
from patcher.files.sources import Sources


def run(args: Namespace) -> int:
    flags, sources = flags_from(args), Sources()
    planner = planner_for_paths(args.paths, flags, sources)
    results, changes = planner.fix_together()
    require_within_paths(changes, planner)
    if idle := rules_without_files(args.paths, results, planner):
        warn(f"note:{no_files_note(idle)}")
    announce_options(results, flags)
    emit(patch_text(changes))
    return int(report_left_alone(results, flags))
