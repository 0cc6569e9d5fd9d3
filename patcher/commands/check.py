from argparse import Namespace
from importlib import import_module

from patcher.commands import choices_from, examine_paths
from patcher.console import say
from patcher.sources import Sources


def run(args: Namespace) -> int:
    shows_edits = args.format == "sarif"
    results = examine_paths(args.paths, choices_from(args), Sources(), drafts=not shows_edits)
    if report := import_module(f"patcher.reports.{args.format}").render(results, args.rules):
        say(report)
    return int(any(result.finding.is_open for result in results))
