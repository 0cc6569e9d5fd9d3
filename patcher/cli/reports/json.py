"""Every rule's verdict on every target, for programs."""

from patcher.cli.reports import Report, full_message
from patcher.console import json_text


def render(report: Report) -> str:
    entries = [
        {
            "rule": result.rule.name,
            "path": result.target.shown,
            "state": result.finding.state,
            "option": result.finding.option,
            "lines": [at.line for at in result.finding.at if at.file.path == result.target.path],
            "message": full_message(result, report.rule_folders),
        }
        for result in report.results
    ]
    return json_text({"results": entries})
