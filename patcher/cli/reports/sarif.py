"""Findings as SARIF 2.1.0, each with its fix as replacements."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from patcher import __version__
from patcher.cli.reports import explanation
from patcher.edit import Edit
from patcher.engine.plan import Result
from patcher.errors import relative
from patcher.java import JavaFile
from patcher.rule import Rule

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

Json = dict[str, object]


def render(results: Sequence[Result], rule_folders: Sequence[str]) -> str:
    rules = list(dict.fromkeys(result.rule for result in results))
    driver = {"name": "patcher", "version": __version__, "rules": [*map(_rule, rules)]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "defaultEncoding": "utf-8",
        "results": [_result(r, rules.index(r.rule)) for r in results if r.finding.is_open],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": " ".join(rule.about.split())},
        "help": {"text": explanation(rule)},
        "defaultConfiguration": {"level": "error"},
    }


def _result(result: Result, rule_index: int) -> Json:
    artifact = _artifact(result.target.found_at)
    regions = [_region(node.file, node.start, node.end) for node in result.finding.at]
    first, *others = (
        {"physicalLocation": {"artifactLocation": artifact, "region": region}}
        for region in regions or [{"startLine": 1}]
    )
    entry: Json = {
        "ruleId": result.rule.name,
        "ruleIndex": rule_index,
        "level": "error",
        "message": _message(result.message),
        # One result, because one fix mends all of its places.
        "locations": [first],
        "relatedLocations": others,
    }
    if result.option and result.repair:
        changes = [
            {"artifactLocation": _artifact(file.path), "replacements": [*map(_replacement, edits)]}
            for file, edits in result.repair.edits.items()
        ]
        description = _message(f"Option {result.option.letter}: {result.option.title}")
        entry["fixes"] = [{"description": description, "artifactChanges": changes}]
    return entry


def _replacement(edit: Edit) -> Json:
    region = _region(edit.file, edit.start, edit.end)
    return {"deletedRegion": region, "insertedContent": {"text": edit.text}}


def _region(file: JavaFile, start: int, end: int) -> Json:
    keys = ("startLine", "startColumn", "endLine", "endColumn")
    return dict(zip(keys, (*file.position(start), *file.position(end)), strict=True))


def _artifact(path: Path) -> Json:
    return {"uri": quote(os.fsencode(relative(path)))}


def _message(text: str) -> Json:
    # In a SARIF message, braces are placeholders and brackets are links.
    return {"text": text.translate(str.maketrans({"{": "{{", "}": "}}", "[": r"\[", "]": r"\]"}))}
