import textwrap
from argparse import Namespace

from patcher.cli.commands.shared import rule_folders
from patcher.cli.reports import explanation
from patcher.console import paint, plain, plain_lines, say
from patcher.engine.registry import load_rules, named_rule


def run(args: Namespace) -> int:
    rules = load_rules(rule_folders(args))
    if args.rule:
        rule = named_rule(rules, args.rule)
        say(f"{paint(rule.name, 'bold')} ({rule.file}): {plain(rule.summary)}\n")
        say(plain_lines(explanation(rule)))
        return 0
    for rule in rules.values():
        say(f"{paint(rule.name, 'bold')} ({rule.file}), options {' '.join(rule.options)}")
        say(textwrap.indent(plain(rule.summary), "    "))
    say("\nRun `patcher explain RULE` for a rule's options and their trade-offs.")
    return 0
