"""Read the `-` and `+` lines with which a rule says how it changes a form."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from patcher.matching.pattern import texts_of
from patcher.matching.pattern_errors import PatternError

CONTEXT = " "


class DiffLine(NamedTuple):
    mark: str
    """`-`, `+` or CONTEXT."""
    text: str


class Block(NamedTuple):
    """A run of `-` and `+` lines: the numbers of the form's lines to remove, and the new lines."""

    removed: range
    added: list[str]
    goes_below: bool = False
    """For an insertion: True to put it right after the line above, False to put it right before the
    line below. The two differ if the file has other statements or comments in between."""


def diff_line(text: str) -> DiffLine:
    """Split a line into its mark and its code. `++i;` and `--i;` are context."""
    if text.startswith(("+", "-")) and not re.match(r"(\+\+|--)[\w$(]", text):
        return DiffLine(text[0], text[1:])
    return DiffLine(CONTEXT, text)


def blocks_in(form: Sequence[str], diffs: Iterable[str]) -> list[Block]:
    """The blocks of a Change's diffs, in the form's order. Each hunk must fit in one place."""
    form_words = [texts_of(line) for line in form]
    blocks: list[Block] = []
    for text in (hunk for diff in diffs for hunk in diff.split("@@")):
        # A line of the form is context even if it begins with a sign, as a wrapped `+ "text"` does.
        hunk = [
            DiffLine(CONTEXT, line) if texts_of(line) in form_words else diff_line(line)
            for line in filter(None, map(str.strip, text.split("\n")))
        ]
        old = [texts_of(line.text) for line in hunk if line.mark != "+"]
        places = [at for at in range(len(form)) if form_words[at : at + len(old)] == old]
        if len(places) != 1:
            known = [line for line in hunk if line.mark != "+"] or hunk or [DiffLine(CONTEXT, "@@")]
            shown = next(
                (line for line in known if texts_of(line.text) not in form_words), known[0]
            )
            raise PatternError(f"this hunk fits its form in {len(places)} places", shown.text)
        blocks += blocks_at(places[0], hunk)
    return sorted(blocks, key=lambda block: (block.removed.start, block.removed.stop))


def blocks_at(start: int, hunk: Sequence[DiffLine]) -> list[Block]:
    """Split a hunk into its blocks. `start` is the form's line at which the hunk begins."""
    blocks: list[Block] = []
    at = start
    for is_context, group in groupby(hunk, key=lambda line: line.mark == CONTEXT):
        lines = list(group)
        if is_context:
            at += len(lines)
            continue
        for part in _replacements(lines):
            removed = range(at, at + sum(line.mark == "-" for line in part))
            added = join_conditions("\n".join(line.text for line in part if line.mark == "+"))
            blocks.append(Block(removed, added.split("\n") if added else [], goes_below=at > start))
            at = removed.stop
    return blocks


def _replacements(changed: list[DiffLine]) -> Iterator[list[DiffLine]]:
    """Split a run of `-` and `+` lines into replacements: `-` lines, then their `+` lines.

    A `-` line after a `+` line starts the next replacement, so that new code goes where the code
    that it replaces was. The lines `-a();`, `+x();`, `-b();` and `+y();` give two replacements:
    `a();` becomes `x();`, and `b();` becomes `y();`.
    """
    start = 0
    for at in range(1, len(changed)):
        if changed[at - 1].mark == "+" and changed[at].mark == "-":
            yield changed[start:at]
            start = at
    yield changed[start:]


def join_conditions(java: str) -> str:
    """Join a line that begins with `&&` or `?` to the line above. It is wrapped again later."""
    return re.sub(r"\n +(?=&&|\?)", " ", java)
