from argparse import Namespace

from patcher.cli.commands.shared import (
    announce_options,
    choices_from,
    plan_changes,
    report_left_alone,
)
from patcher.console import emit
from patcher.files.diffs import patch_text
from patcher.files.sources import Sources


def run(args: Namespace) -> int:
    choices = choices_from(args)
    results, changes = plan_changes(args.paths, choices, Sources())
    announce_options(results)
    emit(patch_text(changes))
    return int(report_left_alone(results, choices))
