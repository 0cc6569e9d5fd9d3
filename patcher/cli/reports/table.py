"""What `status` prints: the state of each rule on each ref."""

import shutil
import textwrap
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from patcher.console import count, json_text, paint, plain
from patcher.rule import Commit, State

_GAP = "  "
_WORK_TREE = "work tree"
_OFF = "off"
_HOW_TO_SEE_ALL = " --select all shows the state of the rules that are off."


class Cell(NamedTuple):
    ref: str | None
    """None for the work tree."""
    rule: str
    state: State
    message: str
    is_open: bool
    option: str | None = None
    commit: Commit | None = None
    lacks: str = ""
    """Why the rule could not run, in a word or two."""

    @property
    def text(self) -> str:
        if self.lacks:
            return f"{self.state} ({self.lacks})"
        is_unwanted = self.is_open and self.state is State.FIXED
        shows_option = self.option and self.state in (State.FIXED, State.PARTIAL)
        option = f" {self.option}" if shows_option else ""
        return f"{self.state}{option}{' (not as chosen)' if is_unwanted else ''}"


def as_json(cells: Sequence[Cell]) -> str:
    entries = [
        {
            "ref": c.ref,
            "rule": c.rule,
            "state": c.state,
            "option": c.option,
            "message": c.message,
        }
        for c in cells
    ]
    return json_text({"results": entries})


def as_text(cells: Sequence[Cell], optional: Collection[str], check_command: str) -> str:
    """The table. A rule that did not run on a ref is `off` if it is optional, else `ignored`."""
    if not cells:
        return "Nothing to check: every rule is ignored."
    by_place = {(plain(cell.ref or _WORK_TREE), cell.rule): cell for cell in cells}
    refs = list(dict.fromkeys(ref for ref, _ in by_place))
    rules = list(dict.fromkeys(rule for _, rule in by_place))
    grid = [["", *refs]]
    for rule in rules:
        idle = _OFF if rule in optional else "ignored"
        grid.append([rule, *(c.text if (c := by_place.get((r, rule))) else idle for r in refs)])
    has_off = any(_OFF in row[1:] for row in grid[1:])
    if len(refs) > len(rules):  # a terminal has more room downwards
        grid = [list(row) for row in zip(*grid, strict=True)]
    open_texts = {cell.text for cell in cells if cell.is_open}
    summary = _summary(cells, check_command) + (_HOW_TO_SEE_ALL if has_off else "")
    return "\n".join([*_lines(grid, open_texts), *_commits(cells), summary])


def _terminal_width() -> int:
    return shutil.get_terminal_size().columns


def _lines(grid: list[list[str]], red: set[str]) -> Iterator[str]:
    """The grid's lines, cut into as many tables as it takes to fit the terminal."""
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    tables: list[list[int]] = []
    for column in range(1, len(widths)):
        used = sum(widths[i] + len(_GAP) for i in tables[-1]) if tables else 0
        if not tables or used + widths[column] > _terminal_width():
            tables.append([0])
        tables[-1].append(column)
    for columns in tables:
        for row in grid:
            texts = (
                (paint(row[i], "red") if i and row[i] in red else row[i])
                + " " * (widths[i] - len(row[i]))
                for i in columns
            )
            yield _GAP.join(texts).rstrip()
        yield ""


def _commits(cells: Sequence[Cell]) -> Iterator[str]:
    """A line for each generated rule that names its commit."""
    commits = {cell.rule: cell.commit for cell in cells if cell.commit}
    for name, commit in commits.items():
        author = commit.author.partition(" <")[0]
        line = plain(f"{name}: {commit.id[:12]} {commit.subject} ({author})")
        yield from textwrap.wrap(line, _terminal_width(), subsequent_indent="    ")
    if commits:
        yield ""


def _summary(cells: Sequence[Cell], check_command: str) -> str:
    if not (found := [cell for cell in cells if cell.is_open]):
        return paint("No findings.", "green")
    more = "--format json" if found[0].ref else f"`{plain(check_command)}`"
    return f"{count(len(found), 'finding')}; {more} has the details."
