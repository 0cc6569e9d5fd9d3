"""The command line. A command's module is imported only when that command runs."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from patcher import __version__
from patcher.console import warn
from patcher.errors import PatcherError

# With a fixed width, argparse does not import shutil and the compressors that come with it.
_HELP = partial(argparse.RawDescriptionHelpFormatter, width=100, max_help_position=30)
_EXAMPLES = """\
examples:
  patcher check ~/lucene              what is wrong, and where
  patcher diff ~/lucene               the recommended fixes, as a patch
  patcher apply --fix lockstep=A      fix this folder, with another option for one rule
  patcher explain rarer-term          one bug, its options and their trade-offs
  patcher verify --release 9.12.3     show the bugs on a JVM, and then gone
  patcher export lockstep > fix.patch

exit status: 0 nothing left to do, 1 findings remain, 2 bad usage or input (nothing changed)
"""


def main(argv: Sequence[str] | None = None) -> int:
    # As an exception, a SIGTERM puts files back and stops child processes, as Ctrl-C does.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        args = build_parser().parse_args(argv)
        status: int = import_module(f"patcher.commands.{args.command}").run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout once more on the way out, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + 13
    except (PatcherError, OSError) as error:
        warn(f"patcher: error: {error}")
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="patcher",
        description="Find, fix and prove known bugs in Apache Lucene's source.",
        epilog=_EXAMPLES,
        formatter_class=_HELP,
    )
    parser.add_argument("--version", action="version", version=f"patcher {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, example: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=f"example:\n  patcher {name} {example}",
            formatter_class=_HELP,
            allow_abbrev=False,
        )
        _repeatable(sub, "--rules", "DIR", "also load the rules in this folder (they are Python)")
        return sub

    check = command("check", "report the bugs; changes nothing", "--format json ~/lucene")
    check.add_argument("--format", choices=["text", "json", "sarif", "github"], default="text")
    diff = command("diff", "print the fixes as a unified diff; changes nothing", "| git apply")
    apply = command("apply", "write the fixes", "--select lockstep --fix A ~/lucene")
    for sub in (check, diff, apply):
        sub.add_argument("paths", nargs="*", default=["."], metavar="PATH", help="default: .")
        _choices(sub)

    explain = command("explain", "describe a rule and its options, or list the rules", "lockstep")
    explain.add_argument("rule", nargs="?", metavar="RULE")

    golden = command("golden", "check what the rules emit against the goldens", "~/lucene")
    golden.add_argument("path", nargs="?", metavar="PATH", help="a checkout; default: the fixtures")
    golden.add_argument("--update", action="store_true", help="rewrite the goldens")
    golden.add_argument("--label", help="what --update calls PATH; default: its version")

    verify = command("verify", "show each bug on a JVM, and then gone", "--release 9.12.3")
    verify.add_argument("path", nargs="?", metavar="PATH", help="default: ., or the release")
    verify.add_argument("--release", metavar="VERSION", help="take this release from Maven")
    verify.add_argument("--classpath", help="Lucene's jars and their test dependencies")
    verify.add_argument("--seed", help="up to 16 hex digits; default: random")
    verify.add_argument("--format", choices=["text", "json"], default="text")
    _choices(verify)

    overlay = command("overlay", "build a jar of fixed classes", "--release 9.12.3 -o fixes.jar")
    overlay.add_argument("--release", metavar="VERSION", required=True)
    overlay.add_argument("-o", "--output", metavar="FILE.jar", required=True)
    _choices(overlay)

    export = command("export", "print one fix and its test for git am", "lockstep > fix.patch")
    export.add_argument("rule", metavar="RULE")
    export.add_argument("path", nargs="?", default=".", metavar="PATH", help="default: .")
    export.add_argument("--issue", metavar="NUMBER", help="add a CHANGES.txt entry for this issue")
    _repeatable(export, "--fix", "LETTER", "the option; default: the recommended one")

    new = command("new", "turn a diff into a rule", "my-fix --from-diff fix.diff --rules ../rules")
    new.add_argument("name", metavar="NAME")
    new.add_argument("--from-diff", metavar="FILE", required=True, help="a diff of one Java file")
    return parser


def _choices(parser: argparse.ArgumentParser) -> None:
    _repeatable(parser, "--select", "RULE", "run only this rule")
    _repeatable(parser, "--ignore", "RULE", "leave this rule out")
    _repeatable(parser, "--fix", "[RULE=]LETTER", "use this option, for one rule or for all")
    parser.add_argument("--unsafe", action="store_true", help="allow an unsafe option")


def _repeatable(parser: argparse.ArgumentParser, flag: str, metavar: str, summary: str) -> None:
    parser.add_argument(flag, action="append", default=[], metavar=metavar, help=summary)
