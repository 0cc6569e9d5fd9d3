"""Redo a change in a file where its old tokens were found, laid out as they may be.

The change is replayed line by line, so the lines around it stay as the file has them. Its own
comments go and come with it; any others are the user's, and stay.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

from patcher.edit import Edit, comments, past_comment, remove
from patcher.java import JavaFile
from patcher.java.layout import (
    Style,
    ends_line,
    indentation,
    line_end,
    line_start,
    next_line,
    starts_line,
)
from patcher.java.masking import Span, comment_spans
from patcher.java.tokens import Token, logical_lines, words


def redo(file: JavaFile, found: list[Token], before: str, after: str) -> Iterator[Edit]:
    old, new = (logical_lines(text.lstrip("\n").rstrip(" ")) for text in (before, after))
    first_token = [0, *accumulate(len(words(line)) for line in old)]
    margin = len(indentation(next(line for line in old if words(line))))
    style = Style.at(file, found[0].start)
    gaps = _gaps(file, found)

    for tag, i1, i2, j1, j2 in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        first, last = first_token[i1], first_token[i2]
        added = [style.shifted(line, margin) for line in new[j1:j2]]
        own = set(_gists("".join(old[i1:i2])))
        spans = file.comments_in(gaps[first][0], gaps[last][1])
        dropped = [span for span in spans if _gist(file.text[slice(*span)]) in own]
        gone = [*dropped, *((token.start, token.end) for token in found[first:last])]
        if not gone:
            if added:
                yield _insertion(file, gaps[first], old[:i1], added, style)
            continue

        start, end = min(gone)[0], max(gone)[1]
        kept = [comment for comment in comments(file, start, end) if _gist(comment) not in own]
        if added:
            indent = Style.at(file, start).indent
            yield _lines_at(file, start, end, [*(indent + c for c in kept), *added], style)
        else:
            yield remove(file, start, end, keep=kept.__contains__)


def has_comments_of(file: JavaFile, found: list[Token], text: str) -> bool:
    """Whether the file has, among these tokens, exactly the comments of this text."""
    leads = text.lstrip().startswith(("//", "/*"))
    start = _gaps(file, found)[0][0] if leads else found[0].start
    return [*map(_gist, comments(file, start, past_comment(file, found[-1].end)))] == _gists(text)


def _gaps(file: JavaFile, found: list[Token]) -> list[Span]:
    """What lies before each token, and after the last: white space and comments."""
    before = len(file.code[: found[0].start].rstrip())
    after = len(file.code) - len(file.code[found[-1].end :].lstrip())
    starts, ends = [before, *(t.end for t in found)], [*(t.start for t in found), after]
    return list(zip(starts, ends, strict=True))


def _insertion(file: JavaFile, gap: Span, above: list[str], added: list[str], style: Style) -> Edit:
    """New lines in a gap, below the same comments and blank lines as in the change."""
    if not above:
        return _lines_at(file, gap[1], gap[1], [*added, Style.at(file, gap[1]).indent], style)
    lines_of_gap = [*takewhile(lambda line: not words(line), reversed(above))]
    remarks = _gists("".join(lines_of_gap))
    spans = [span for span in file.comments_in(*gap) if _gist(file.text[slice(*span)]) in remarks]
    at = past_comment(file, spans[-1][1] if spans else gap[0])
    for _ in takewhile(str.isspace, lines_of_gap):
        if ends_line(file.text, at) and ends_line(file.text, below := next_line(file.text, at)):
            at = line_end(file.text, below)
    return _lines_at(file, at, at, ["", *added], style)


def _lines_at(file: JavaFile, start: int, end: int, lines: list[str], style: Style) -> Edit:
    text = style.newline.join(lines)
    if "//" in lines[-1] and not ends_line(file.text, end):
        text += style.line_break  # or the comment would swallow the rest of the line
    if starts_line(file.text, start) and (lines[0] or start < end):
        return Edit(file, line_start(file.text, start), end, text)
    return Edit(file, start, end, text.lstrip(" \t"))


def _gists(text: str) -> list[str]:
    return [_gist(text[start:end]) for start, end in comment_spans(text)]


def _gist(comment: str) -> str:
    return " ".join(comment.replace("*", " ").split())
