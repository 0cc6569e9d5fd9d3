"""Findings as GitHub Actions workflow commands, which become annotations."""

from collections.abc import Sequence

from patcher.cli.reports import fix_command, places
from patcher.engine.plan import Result

_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(results: Sequence[Result], rule_folders: Sequence[str]) -> str:
    return "\n".join(
        _annotation(result, line, column, rule_folders)
        for result in results
        if result.finding.is_open
        for line, column in places(result)
    )


def _annotation(result: Result, line: int, column: int, rule_folders: Sequence[str]) -> str:
    properties = {
        "file": result.target.shown,
        "line": line,
        "col": column,
        "title": f"patcher ({result.rule.name})",
    }
    head = ",".join(f"{key}={str(value).translate(_PROPERTY)}" for key, value in properties.items())
    fix = f"\nFix: {fix_command(result, rule_folders)}" if result.repair else ""
    return f"::error {head}::{(result.message + fix).translate(_MESSAGE)}"
