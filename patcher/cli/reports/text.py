"""Findings for people: the place, the source line with a caret, and what to run."""

import os
import sys
from collections.abc import Iterator, Sequence

from patcher.cli.reports import fix_command
from patcher.console import count, paint, plain
from patcher.engine.plan import Result
from patcher.java import Place
from patcher.java.layout import line_end, line_start

_LONGEST_EXCERPT = 160


def render(results: Sequence[Result], rule_folders: Sequence[str]) -> str:
    findings = [result for result in results if result.finding.is_open]
    files = count(len({result.target.path for result in results}), "file")
    if not results:
        return "Nothing to check: no selected rule wants any of these files."
    if not findings:
        return paint(f"No findings in {files}.", "green")
    lines = [line for result in findings for line in _finding(result, rule_folders)]
    fixable = sum(result.repair is not None for result in findings)
    lines.append(f"{count(len(findings), 'finding')} in {files}; `patcher apply` fixes {fixable}.")
    if os.environ.get("PRE_COMMIT"):
        lines.append(f"Then stage the result. The hook's own patcher is {plain(sys.argv[0])}")
    return "\n".join(lines)


def _finding(result: Result, rule_folders: Sequence[str]) -> Iterator[str]:
    path = plain(result.target.shown)
    headline = f"{paint(result.rule.name, 'red')} {plain(result.finding.message)}"
    if not result.finding.at:
        yield f"{paint(f'{path}:1:1:', 'bold')} {headline}"
    for node in result.finding.at:
        line, column = node.file.position(node.start)
        yield f"{paint(f'{path}:{line}:{column}:', 'bold')} {headline}"
        yield from _excerpt(node, line)
    if result.repair:
        yield f"  = {paint('fix:', 'bold')} {plain(fix_command(result, rule_folders))}"
    if result.declined:
        yield f"  = {paint('no automatic fix:', 'bold')} {plain(result.declined)}"
    yield ""


def _excerpt(node: Place, line: int) -> Iterator[str]:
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
