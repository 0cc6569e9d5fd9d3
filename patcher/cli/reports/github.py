"""Findings as GitHub Actions workflow commands, which become annotations."""

from collections.abc import Sequence
from pathlib import Path

from patcher.cli.reports import Report, fix_command, full_message, labelled, places
from patcher.engine.result import Result
from patcher.errors import relative

_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report) -> str:
    return "\n".join(
        _annotation(result, *place, report.rule_folders)
        for result in report.results
        if result.is_open
        for place in places(result)
    )


def _annotation(result: Result, path: Path, line: int, column: int, folders: Sequence[str]) -> str:
    properties = {
        "file": relative(path),
        "line": line,
        "col": column,
        "title": f"patcher ({result.rule.name})",
    }
    head = ",".join(f"{key}={str(value).translate(_PROPERTY)}" for key, value in properties.items())
    fix = f"\nFix: {fix_command(result, folders)}" if result.repair else ""
    message = labelled(result, full_message(result, folders)) + fix
    return f"::error {head}::{message.translate(_MESSAGE)}"
