"""One module per `--format`, each with `render(results, rule_folders)`."""

import shlex
import textwrap
from collections.abc import Sequence

from patcher.engine.plan import Result
from patcher.errors import relative
from patcher.rule import Rule


def fix_command(result: Result, rule_folders: Sequence[str]) -> str:
    """The command that fixes one finding, ready to paste into a shell."""
    words = ["patcher", "apply", *(f"--rules={folder}" for folder in rule_folders)]
    words += ["--select", result.rule.name]
    if result.option and result.option.letter != result.rule.recommended:
        words += ["--fix", result.option.letter, *["--unsafe"] * bool(result.option.danger)]
    target = result.target  # `apply` will not follow a link out of the paths that it is given
    path = relative(target.path) if target.path.name == result.rule.file else target.shown
    return shlex.join([*words, f"./{path}" if path.startswith("-") else path])


def places(result: Result) -> list[tuple[int, int]]:
    """Line and column of each place of a finding; the top of the file if it names none."""
    return [node.file.position(node.start) for node in result.finding.at] or [(1, 1)]


def explanation(rule: Rule) -> str:
    parts = [rule.about]
    for option in rule.options.values():
        heading = f"Option {option.letter}: {option.title}"
        if option.letter == rule.recommended:
            heading += " (recommended)"
        if option.danger:
            heading += f" (unsafe: {option.danger})"
        trade_offs = textwrap.dedent(option.fix.__doc__ or "").strip()
        parts.append(f"{heading}\n{textwrap.indent(trade_offs, '    ')}".rstrip())
    return "\n\n".join(parts)
