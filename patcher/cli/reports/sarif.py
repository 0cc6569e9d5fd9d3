"""Findings as SARIF 2.1.0, each with its fix as replacements."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from patcher import __version__
from patcher.cli.reports import Report, explanation, file_of, full_message, labelled, places
from patcher.console import has_raw_bytes, json_text
from patcher.edit import Edit
from patcher.engine.plan import Planner
from patcher.engine.repair import edits_by_file, overlap
from patcher.engine.result import Result
from patcher.errors import relative
from patcher.java import JavaFile
from patcher.rule import Rule

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

Json = dict[str, object]


def render(report: Report) -> str:
    rules = list(dict.fromkeys(result.rule for result in report.results))
    offered: list[Edit] = []
    results = [
        _result_json(result, rules.index(result.rule), report.rule_folders)
        | _fixes(result, report.planner, offered)
        for result in report.results
        if result.is_open
    ]
    driver = {"name": "patcher", "version": __version__, "rules": [*map(_rule_json, rules)]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "defaultEncoding": "utf-8",
        "results": results,
    }
    return json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule_json(rule: Rule) -> Json:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": " ".join(rule.about.split())},
        "help": {"text": explanation(rule)},
        "defaultConfiguration": {"level": "error"},
    }


def _result_json(result: Result, rule_index: int, rule_folders: Sequence[str]) -> Json:
    regions = [(file_of(result, p), _region(p.file, p.start, p.end)) for p in result.finding.at]
    first, *others = (
        {"physicalLocation": {"artifactLocation": _artifact(path), "region": region}}
        for path, region in regions or [(result.target.found_at, {"startLine": 1})]
    )
    # GitHub shows a related location only where the message links to it.
    links = [
        f"[{_escaped(path.name)}:{line}]({number})"
        for number, (path, line, _) in enumerate(places(result)[1:], 1)
    ]
    message = _escaped(labelled(result, full_message(result, rule_folders)))
    return {
        "ruleId": result.rule.name,
        "ruleIndex": rule_index,
        "level": "error",
        "message": {"text": message + (f"\nAlso at {', '.join(links)}." if links else "")},
        # One result, because one fix covers all of its places.
        "locations": [first],
        "relatedLocations": [{"id": number, **other} for number, other in enumerate(others, 1)],
        "properties": {"state": result.finding.state},
    }


def _fixes(result: Result, planner: Planner, offered: list[Edit]) -> Json:
    """A result's `fixes`. Empty unless its fix works by itself, and beside those offered so far."""
    if not (result.option and result.repair) or result.needs:
        return {}
    if not (alone := planner.fix_each_alone([result.job])[0].repair):
        return {}
    by_file = edits_by_file([alone])
    own = [edit for edits in by_file.values() for edit in edits]
    if any(has_raw_bytes(edit.text) for edit in own):  # SARIF's text cannot hold such a byte
        return {}
    if overlap(own, offered):
        return {}
    offered += own
    changes = [
        {"artifactLocation": _artifact(file.path), "replacements": [*map(_edit_json, edits)]}
        for file, edits in by_file.items()
    ]
    description = _escaped(f"Option {result.option.letter}: {result.option.title}")
    return {"fixes": [{"description": {"text": description}, "artifactChanges": changes}]}


def _edit_json(edit: Edit) -> Json:
    region = _region(edit.file, edit.start, edit.end)
    return {"deletedRegion": region, "insertedContent": {"text": edit.text}}


def _region(file: JavaFile, start: int, end: int) -> Json:
    keys = ("startLine", "startColumn", "endLine", "endColumn")
    return dict(zip(keys, (*file.position(start), *file.position(end)), strict=True))


def _artifact(path: Path) -> Json:
    shown = relative(path)
    return {"uri": path.as_uri() if os.path.isabs(shown) else quote(os.fsencode(shown))}


def _escaped(text: str) -> str:
    # In a SARIF message, braces are placeholders and brackets are links.
    return text.translate(str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]"}))
