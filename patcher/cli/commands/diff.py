from argparse import Namespace

from patcher.cli.commands.shared import (
    announce_options,
    choices_from,
    plan_changes,
    report_left_alone,
    rules_without_files,
)
from patcher.cli.reports import no_files_note
from patcher.console import emit, warn
from patcher.files.diffs import patch_text
from patcher.files.sources import Sources


def run(args: Namespace) -> int:
    choices, sources = choices_from(args), Sources()
    results, changes = plan_changes(args.paths, choices, sources)
    if idle := rules_without_files(args.paths, results, choices, sources):
        warn(f"note:{no_files_note(idle)}")
    announce_options(results, choices)
    emit(patch_text(changes))
    return int(report_left_alone(results, choices))
