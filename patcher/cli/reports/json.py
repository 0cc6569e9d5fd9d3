"""Every rule's verdict on every target, for programs."""

import json
from collections.abc import Sequence

from patcher.engine.plan import Result


def render(results: Sequence[Result], rule_folders: Sequence[str]) -> str:
    entries = [
        {
            "rule": result.rule.name,
            "path": result.target.shown,
            "state": result.finding.state,
            "option": result.finding.option,
            "lines": [node.line for node in result.finding.at],
            "message": result.message,
        }
        for result in results
    ]
    return json.dumps({"results": entries}, indent=2)
