from argparse import Namespace
from importlib import import_module

from patcher.console import say
from patcher.targets import Targets


def run(args: Namespace) -> int:
    # A hook runs this on every commit, so git searches the tree while the rest is imported.
    with Targets(args.paths) as targets:
        from patcher.commands.shared import choices_from
        from patcher.plan import examine
        from patcher.sources import Sources

        choices, shows_edits = choices_from(args), args.format == "sarif"
        found = targets.named(choices.target_names)
        results = examine(found, choices, Sources(), drafts=not shows_edits)
    if report := import_module(f"patcher.reports.{args.format}").render(results, args.rules):
        say(report)
    return int(any(result.finding.is_open for result in results))
