"""The commands and their flags."""

import argparse
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial

from patcher import __version__

_HELP = partial(argparse.RawDescriptionHelpFormatter, width=100, max_help_position=30)
_LOAD_RULES = "also load the rules in this folder (they are Python)"
_WRITE_RULES = "the folder to write to; needed unless `git config patcher.rules` names one"
_EXAMPLES = """\
examples:
  patcher check ~/lucene              what is wrong, and where
  patcher diff ~/lucene               the recommended fixes, as a patch
  patcher apply --fix lockstep=A      fix this folder, with another option for one rule
  patcher status main 'our-*'         which branches and tags have which fix
  patcher explain rarer-term          one bug, its options and their trade-offs
  patcher verify --release 9.12.3     show the bugs on a JVM, and then gone
  patcher export lockstep > fix.patch

exit status: 0 nothing left to do, 1 findings remain, 2 bad usage or input (nothing changed)
"""


def _paths_and_choices(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", default=["."], metavar="PATH", help="folders or files; default: ."
    )
    _choices(parser)


def _check(parser: ArgumentParser) -> None:
    _paths_and_choices(parser)
    parser.add_argument("--staged", action="store_true", help="check what would be committed")
    _format(parser, "text", "json", "sarif", "github")


def _apply(parser: ArgumentParser) -> None:
    _paths_and_choices(parser)
    summary = "record the rules and options in patcher.toml, so that a plain `check` guards them"
    parser.add_argument("--save", action="store_true", help=summary)
    summary = "for a hook: first run `check --staged`, and fail if it does"
    parser.add_argument("--check-staged", action="store_true", help=summary)


def _status(parser: ArgumentParser) -> None:
    refs = "a branch, tag or commit, or a pattern in quotes; default: the work tree"
    parser.add_argument("refs", nargs="*", metavar="REF", help=refs)
    _choices(parser)
    _format(parser, "text", "json")


def _accept(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="the rule that says `unknown`")
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="default: .")
    parser.add_argument("--reason", metavar="TEXT", required=True, help="why the code is right")


def _explain(parser: ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="default: list them all")


def _golden(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="a checkout; default: the fixtures")
    parser.add_argument("--update", action="store_true", help="rewrite the goldens")
    parser.add_argument("--label", help="what --update calls PATH; default: its version")


def _verify(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="default: ., or the release")
    parser.add_argument("--release", metavar="VERSION", help="take this release from Maven")
    parser.add_argument("--classpath", help="Lucene's jars and their test dependencies")
    parser.add_argument("--seed", help="up to 16 hex digits; default: random")
    _format(parser, "text", "json")
    _choices(parser)


def _overlay(parser: ArgumentParser) -> None:
    # Several values come from a wildcard without quotes, for which the command has a clear error.
    parser.add_argument(
        "--classpath", nargs="+", metavar="JARS", help="your jars, as java takes them: 'lib/*'"
    )
    parser.add_argument(
        "--release", metavar="VERSION", help="the Lucene release; default: that of --classpath"
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE.jar", required=True, help="the jar to write"
    )
    _choices(parser)


def _export(parser: ArgumentParser) -> None:
    parser.add_argument("rule", metavar="RULE", help="the rule whose fix to export")
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="default: .")
    parser.add_argument("--issue", metavar="NUMBER", help="add a CHANGES.txt entry for this issue")
    parser.add_argument(
        "--changes-in", metavar="VERSION", help="that entry's version; default: the top section"
    )
    _repeatable(
        parser, "--fix", "LETTER", "the option; default: as for apply, under HEAD's settings"
    )


def _new(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the new rule's name, such as close-on-error")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--from-commit", metavar="REV", help="a commit of this repository")
    source.add_argument("--from-diff", metavar="FILE", help="a diff that applies to this checkout")


def _choices(parser: ArgumentParser) -> None:
    for flag, text in (
        ("--select", "run only these rules, or `all`"),
        ("--ignore", "leave these out"),
    ):
        parser.add_argument(
            flag, action="extend", type=_comma_list, default=[], metavar="RULE,...", help=text
        )
    _repeatable(parser, "--fix", "[RULE=]LETTER", "use this option, for one rule or for all")
    parser.add_argument("--unsafe", action="store_true", help="allow an unsafe option")


def _comma_list(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _format(parser: ArgumentParser, *formats: str) -> None:
    parser.add_argument("--format", choices=formats, default="text", help="default: text")


def _repeatable(parser: ArgumentParser, flag: str, metavar: str, summary: str) -> None:
    parser.add_argument(flag, action="append", default=[], metavar=metavar, help=summary)


# Each command's flags, its summary, and an example.
_COMMANDS = {
    "check": (_check, "report the bugs; changes nothing", "--format json ~/lucene"),
    "diff": (_paths_and_choices, "print the fixes as a diff; changes nothing", "> fixes.diff"),
    "apply": (_apply, "write the fixes", "--select lockstep --fix A ~/lucene"),
    "status": (_status, "show which refs have which fix", "main 'releases/lucene/9.*'"),
    "accept": (
        _accept,
        "vouch for code that a rule calls unknown",
        "lockstep --reason 'our own fix'",
    ),
    "explain": (_explain, "describe a rule and its options, or list the rules", "lockstep"),
    "golden": (_golden, "check what the rules emit against the goldens", "~/lucene"),
    "verify": (_verify, "show each bug on a JVM, and then gone", "--release 9.12.3"),
    "overlay": (_overlay, "build a jar of fixed classes", "--release 9.12.3 -o fixes.jar"),
    "export": (_export, "print one fix and its test for git am", "lockstep > fix.patch"),
    "new": (
        _new,
        "turn a commit or a diff into a rule",
        "my-fix --from-commit abc123 --rules ../rules",
    ),
}


def parse_arguments(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        prog="patcher",
        description="Find, fix and prove known bugs in Apache Lucene's source.",
        epilog=_EXAMPLES,
        formatter_class=_HELP,
    )
    version = f"patcher {__version__}"
    parser.add_argument("--version", action="version", version=version, help="show the version")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    # All the commands are needed only to list them.
    for name in [argv[0]] if argv and argv[0] in _COMMANDS else _COMMANDS:
        declare, summary, example = _COMMANDS[name]
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=f"example:\n  patcher {name} {example}",
            formatter_class=_HELP,
            allow_abbrev=False,
        )
        declare(command)
        _repeatable(command, "--rules", "DIR", _WRITE_RULES if name == "new" else _LOAD_RULES)
    return parser.parse_args(argv)
