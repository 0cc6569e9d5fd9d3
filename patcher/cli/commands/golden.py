import textwrap
from argparse import Namespace
from collections.abc import Sequence

from patcher.cli.commands.shared import rule_folders
from patcher.console import count, plain, say
from patcher.engine.registry import is_built_in, load_rules
from patcher.errors import FileError
from patcher.files.sources import Sources
from patcher.files.targets import find_targets
from patcher.goldens import Verdict, fixtures
from patcher.goldens.blobs import Table
from patcher.rule import Rule
from patcher.tree import Tree, dotted


def run(args: Namespace) -> int:
    rules = list(load_rules(folders := rule_folders(args)).values())
    if args.update and folders:  # the user's own goldens, and not the installed ones
        rules = [rule for rule in rules if not is_built_in(rule)]
    if args.path:
        verdicts = _checkout(args, rules)
    else:
        for rule in rules if args.update else ():
            fixtures.update(rule)
        verdicts = [verdict for rule in rules for verdict in fixtures.check(rule)]

    for verdict in verdicts:
        if verdict.difference:
            say(f"{plain(verdict.subject)}: differs\n{textwrap.indent(verdict.difference, '    ')}")
    for rule in rules:
        if own := [verdict for verdict in verdicts if verdict.rule is rule]:
            matching = sum(not verdict.difference for verdict in own)
            say(f"{rule.name}: {matching} of {count(len(own), 'golden')} match")
    return int(any(verdict.difference for verdict in verdicts))


def _checkout(args: Namespace, rules: Sequence[Rule]) -> list[Verdict]:
    sources, tables = Sources(), [Table(rule) for rule in rules]
    targets = find_targets([args.path], {rule.file for rule in rules})
    pairs = [
        (t, target) for t in tables for target in targets if target.found_at.name == t.rule.file
    ]
    if args.update:
        versions = {Tree(sources[target.path], sources).version for target in targets}
        labels = [args.label] if args.label else [dotted(v) for v in versions if v]
        if len(labels) != 1:
            raise FileError(args.path, "it does not name one Lucene version; pass --label")
        for table, target in pairs:
            table.record(target, sources, labels[0])
        for table in {table for table, _ in pairs}:
            table.save()

    verdicts: list[Verdict] = []
    lacking: dict[str, list[str]] = {}
    for table, target in pairs:
        known = list(table.check(target, sources))
        if not known:
            lacking.setdefault(target.shown, []).append(table.rule.name)
        verdicts += known
    for shown, names in lacking.items():
        say(f"{plain(shown)}: no entry for {', '.join(names)}")
    if not verdicts:
        raise FileError(args.path, "the goldens have no entry for any of its files")
    return verdicts
