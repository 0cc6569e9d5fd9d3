"""Every rule's verdict on every target, for programs."""

import json

from patcher.cli.reports import Report, full_message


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
    return json.dumps({"results": entries}, indent=2)
