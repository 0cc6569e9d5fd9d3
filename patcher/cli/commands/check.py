from argparse import Namespace
from importlib import import_module

from patcher.console import say
from patcher.files.targets import Targets


def run(args: Namespace) -> int:
    # A hook runs this on every commit, so git searches the tree while the rest is imported.
    with Targets(args.paths) as targets:
        from patcher.cli.commands.shared import choices_from
        from patcher.engine.plan import examine
        from patcher.files.sources import Sources

        choices = choices_from(args)
        found = targets.named(choices.target_names)
        results = examine(found, choices, Sources())
    if report := import_module(f"patcher.cli.reports.{args.format}").render(results, args.rules):
        say(report)
    return int(any(result.finding.is_open for result in results))
