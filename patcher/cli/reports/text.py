"""Findings for people: the place, the source line with a caret, and what to run."""

import os
import sys
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from operator import itemgetter

from patcher.cli.reports import Report, apply_command, labelled, next_steps, no_files_note, places
from patcher.console import count, paint, plain
from patcher.engine.result import Result
from patcher.errors import relative
from patcher.java import Place
from patcher.java.layout import line_end, line_start
from patcher.rule import State

_LONGEST_EXCERPT = 160


def render(report: Report) -> str:
    results, note = report.results, no_files_note(report.without_files) + _note_on_rules_off(report)
    findings = [result for result in results if result.is_open]
    read = {path for result in results if result.has_file for path in result.target.files}
    files = count(len(read), "file")
    if accepted := sum(result.finding.state is State.ACCEPTED for result in results):
        note = f" {accepted} accepted.{note}"
    if not results:
        return f"Nothing to check: no selected rule wants any of these files.{note}"
    if not findings:
        return paint(f"No findings in {files}.", "green") + note
    findings.sort(key=lambda result: min(places(result)))
    lines = [line for result in findings for line in _finding(result, report.rule_folders)]
    fixable = sum(bool(result.repair) or result.is_resolved for result in findings)
    command = plain(apply_command(report))
    summary = f"{count(len(findings), 'finding')} in {files}; `{command}` fixes {fixable}."
    lines.append(summary + note)
    if report.is_staged:
        lines.append("This is what is staged. If you have settled it already, `git add` that.")
    if os.environ.get("PRE_COMMIT"):
        lines.append(f"Then stage the result. The hook's own patcher is {plain(sys.argv[0])}")
    return "\n".join(lines)


def _note_on_rules_off(report: Report) -> str:
    if not (off := report.planner.choices.off):
        return ""
    verb, pronoun = ("is", "it") if len(off) == 1 else ("are", "them")
    return f" {count(len(off), 'optional rule')} {verb} off; --select all runs {pronoun}."


def _finding(result: Result, rule_folders: Sequence[str]) -> Iterator[str]:
    """The lines for one finding: its places with their source, and what to run."""
    first, *details = labelled(result, result.finding.message).split("\n")
    headline = f" {paint(result.rule.name, 'red')} {plain(first)}"
    last_path = None
    for (path, line, column), place in sorted(
        zip_longest(places(result), result.finding.at), key=itemgetter(0)
    ):
        if path != last_path:
            yield paint(f"{plain(relative(path))}:{line}:{column}:", "bold") + headline
        yield from _excerpt(place, line) if place else ()
        last_path, headline = path, ""
    yield from (f"    {plain(line)}" for line in details)
    notes = [("no automatic fix", result.declined)] if result.declined else []
    for label, text in (*notes, *next_steps(result, rule_folders)):
        yield f"  = {paint(f'{label}:', 'bold')} {plain(text)}"
    yield ""


def _excerpt(node: Place, line: int) -> Iterator[str]:
    """The lines that show a place's source, with carets under it."""
    text = node.file.text
    start = max(line_start(text, node.start), node.start - _LONGEST_EXCERPT // 2)
    end = min(line_end(text, node.start), start + _LONGEST_EXCERPT)

    def shown(until: int) -> str:
        readable = text[start:until].encode(errors="replace").decode()
        return plain(readable).expandtabs(4)

    before, through = len(shown(node.start)), len(shown(min(node.end, end)))
    gutter = paint(f"{' ' * len(str(line))} |", "blue")
    yield gutter
    yield f"{paint(f'{line} |', 'blue')} {shown(end)}"
    yield f"{gutter} {' ' * before}{paint('^' * (through - before), 'red')}"
