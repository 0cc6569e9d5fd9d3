"""One module per `--format` of `check`, each with `render(report)`, and the words they share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.engine.plan import Planner
from patcher.engine.registry import proof_folder
from patcher.engine.result import Result
from patcher.errors import relative, shell_command
from patcher.files import git
from patcher.files.targets import root_outside_git
from patcher.java import Place
from patcher.rule import Rule, State


class Report(NamedTuple):
    results: Sequence[Result]
    planner: Planner
    without_files: Sequence[Rule] = ()
    is_staged: bool = False
    flags: Sequence[str] = ()
    """The flags that chose the rules and their options."""

    @property
    def rule_folders(self) -> Sequence[str]:
        return self.planner.choices.flags.rule_folders


def apply_command(report: Report) -> str:
    """The command that fixes all that can be fixed, ready to paste into a shell."""
    paths = dict.fromkeys(_covering_argument(result) for result in report.results if result.repair)
    return patcher_command(
        "apply", report.rule_folders, [*report.flags, *(paths if [*paths] != ["."] else ())]
    )


def fix_command(result: Result, rule_folders: Sequence[str]) -> str:
    """The command that fixes one finding, ready to paste into a shell."""
    words = [word for rule in (*result.needs, result.rule) for word in ("--select", rule.name)]
    if (option := result.option) and (result.chosen or option.letter != result.rule.recommended):
        words += ["--fix", f"{result.rule.name}={option.letter}" if result.needs else option.letter]
        if option.danger:
            words.append("--unsafe")
    # The fixes that it builds on may be in other files.
    path = _argument(result.target.given) if result.needs else _path_argument(result)
    return patcher_command("apply", rule_folders, [*words, path])


def accept_command(result: Result, rule_folders: Sequence[str]) -> str:
    """The command that accepts an `unknown`."""
    reason = ["--reason", "why this code is right"]
    return patcher_command(
        "accept", rule_folders, [result.rule.name, _path_argument(result), *reason]
    )


def next_steps(result: Result, rule_folders: Sequence[str]) -> Iterator[tuple[str, str]]:
    """What to do about a finding that `apply` leaves: pairs of a condition and a command."""
    rule, is_unknown = result.rule, result.finding.state is State.UNKNOWN
    if rule.commit and is_unknown:
        log = ["log", "-p", f"{rule.commit.id[:12]}..HEAD", "--", *_pathspecs(result)]
        yield "what has changed since its commit", _git_command(result, log)
    if rule.commit and (is_unknown or (result.finding.is_bug and result.declined)):
        yield "if the fix is missing", _git_command(result, ["cherry-pick", "-x", rule.commit.id])
    if not result.has_file:
        return
    if is_unknown and proof_folder(rule).is_dir():
        words = ["--select", rule.name, _path_argument(result)]
        yield "test this code", patcher_command("verify", rule_folders, words)
    if is_unknown:
        yield "if the code is right", accept_command(result, rule_folders)


def full_message(result: Result, rule_folders: Sequence[str]) -> str:
    """A result's message, and on further lines what to run next."""
    steps = (f"{when.capitalize()}: {how}" for when, how in next_steps(result, rule_folders))
    return "\n".join([result.message, *steps])


def labelled(result: Result, message: str) -> str:
    """The message, with `unknown:` in front where it must not read as a known bug."""
    return f"unknown: {message}" if result.finding.state is State.UNKNOWN else message


def no_files_note(rules: Sequence[Rule]) -> str:
    """The sentence for a summary's end that names the rules without a file. Empty for none."""
    return f" Found no file for {', '.join(rule.name for rule in rules)}." if rules else ""


def patcher_command(name: str, rule_folders: Sequence[str], words: Iterable[str]) -> str:
    """A `patcher` command for the user to paste, with the run's `--rules`."""
    return shell_command(["patcher", name, *(f"--rules={f}" for f in rule_folders), *words])


def _git_command(result: Result, words: Sequence[str]) -> str:
    """A git command for the user to paste, which runs at the root of the result's work tree."""
    target = result.target
    return git.command_at(target.root if target.is_in_git else Path.cwd(), *words)


def _pathspecs(result: Result) -> list[str]:
    """git pathspecs for a rule's files, where its commit had them and where they are now."""
    target = result.target
    paths = dict.fromkeys([*result.rule.paths, *(relative(f, target.root) for f in target.files)])
    return [f":(literal){path}" if re.search(r"^:|[*?[\\]", path) else path for path in paths]


def _path_argument(result: Result) -> str:
    """The narrowest PATH that gives the same result."""
    target = result.target
    if not target.is_in_git and (target.located or root_outside_git(target.path) != target.root):
        return _argument(target.given)  # outside git, PATH decides where the tree starts
    # `apply` will not follow a link out of the paths that it is given.
    is_linked = target.path.name != target.found_at.name or not result.finding.is_bug
    return _argument(target.found_at if is_linked else target.path)


def _covering_argument(result: Result) -> str:
    """The PATH that was given, unless a link leads out of it."""
    target = result.target
    is_within = target.path.is_relative_to(target.given)
    return _argument(target.given) if is_within else _path_argument(result)


def _argument(path: Path) -> str:
    """A path as a command's argument, which cannot be taken for a flag."""
    shown = relative(path)
    return f"./{shown}" if shown.startswith("-") else shown


def places(result: Result) -> list[tuple[Path, int, int]]:
    """File, line and column of each place of a finding; the target's first line if it has none."""
    found = [(file_of(result, at), *at.file.position(at.start)) for at in result.finding.at]
    return found or [(result.target.found_at, 1, 1)]


def file_of(result: Result, place: Place) -> Path:
    """The path to show for a place: for the target, the one by which it was found."""
    return result.target.found_at if place.file.path == result.target.path else place.file.path


def explanation(rule: Rule) -> str:
    """The text that `explain` prints for a rule."""
    import textwrap

    parts = [rule.about]
    if commit := rule.commit:
        header = (
            f"Commit:  {commit.id}",
            f"Author:  {commit.author}",
            f"Subject: {commit.subject}",
        )
        parts.append("\n".join(header))
    if rule.paths:
        parts.append("\n    ".join(["Files:", *rule.paths]))
    for option in rule.options.values():
        heading = f"Option {option.letter}: {option.title}"
        if option.letter == rule.recommended:
            heading += " (recommended)"
        if option.danger:
            heading += f" (unsafe: {option.danger})"
        trade_offs = textwrap.dedent(option.fix.__doc__ or "").strip()
        if "\n" not in trade_offs:  # a patch's `cost` is one line
            trade_offs = textwrap.fill(trade_offs, 96, break_on_hyphens=False)
        parts.append(f"{heading}\n{textwrap.indent(trade_offs, '    ')}".rstrip())
    return "\n\n".join(parts)
