"""Redo a change in a file where its old tokens were found, laid out as they may be.

The change is replayed line by line, so the lines around it stay as the file has them. Its own
comments go and come with it; any others are the user's, and stay.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, takewhile

from patcher.commits.piece import Fit, compare
from patcher.edit import Edit, comments, introduction, past_comment, remove
from patcher.errors import Decline
from patcher.java import JavaFile, Member, Place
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

# Their other spellings have another order, so they cannot be carried over word by word.
_MOVED_BY_RESPELLING = ("<", ">", "<=", ">=", "!", "==", "false")


def redo(fit: Fit) -> Iterator[Edit]:
    """Turn the form that was found into the other one."""
    file, found = fit.code.place.file, fit.tokens()
    before, after = (fit.piece.sides[side].text for side in (fit.is_done, not fit.is_done))
    texts = before, after, _in_the_files_words(fit, found)
    old, new, written = (logical_lines(text.lstrip("\n").rstrip(" ")) for text in texts)
    first_token = [0, *accumulate(len(words(line)) for line in old)]
    margin = len(indentation(next(line for line in old if words(line))))
    style = Style.at(file, found[0].start)
    gaps = _gaps(file, found)

    for tag, i1, i2, j1, j2 in compare(old, new).get_opcodes():
        if tag == "equal":
            continue
        first, last = first_token[i1], first_token[i2]
        lines = (written[j] for j in range(j1, j2) if written[j].strip() or new[j].isspace())
        added = [style.shifted(line, margin) for line in lines]
        own = set(_gists("".join(old[i1:i2])))
        spans = file.comments_in(gaps[first][0], gaps[last][1])
        dropped = [span for span in spans if _gist(file.text[slice(*span)]) in own]
        gone = [*dropped, *((token.start, token.end) for token in found[first:last])]
        if not gone:
            if added:
                yield _insertion(file, gaps[first], old[:i1], added, style)
            continue

        start, end = min(gone)[0], max(gone)[1]
        for own_code in (place for place in fit.skipped if place in Place(file, start, end)):
            raise Decline(f"the statement at line {own_code.line} is among the lines to replace")
        kept = [comment for comment in comments(file, start, end) if _gist(comment) not in own]
        if added:
            indent = Style.at(file, start).indent
            yield _lines_at(file, start, end, [*(indent + c for c in kept), *added], style)
        else:
            yield remove(file, start, end, keep=kept.__contains__)


def _in_the_files_words(fit: Fit, found: list[Token]) -> str:
    """The other form, with the file's own `final`, `var` and messages in the words that stay."""
    piece, is_done = fit.piece, fit.is_done
    own, other = piece.sides[is_done], piece.sides[not is_done]
    texts = [re.sub(r"\s*\n\s*", " ", t.text) + " " * t.text.endswith(",") for t in found]
    for at, word in enumerate(own.words):
        if word == ";" and texts[at].startswith(":"):  # the file's assertion has a message
            texts[at] = " " + texts[at]
    staying = (
        sorted({*range(len(piece.side(side).words))} - piece.changed(side))
        for side in (is_done, not is_done)
    )
    spellings = {
        to: texts[at]
        for at, to in zip(*staying, strict=True)
        if words(found[at].text) != [own.words[at]]
        if not (texts[at] and own.words[at] in _MOVED_BY_RESPELLING)
    }
    if _brackets(other.respelled(spellings)) != _brackets(other.text):  # one of a pair would go
        spellings = {
            at: text for at, text in spellings.items() if not _has_a_bracket(text, other.words[at])
        }
    for going, coming in ((edit[is_done], edit[not is_done]) for edit in piece.edits):
        if going and coming and texts[going[0]].startswith("final "):
            spellings[coming[0]] = f"final {other.words[coming[0]]}"
    return other.respelled(spellings)


def _brackets(text: str) -> tuple[int, int]:
    """How many parentheses and braces a text leaves open."""
    found = words(text)
    return found.count("(") - found.count(")"), found.count("{") - found.count("}")


def _has_a_bracket(spelling: str, word: str) -> bool:
    return _brackets(spelling) != _brackets(word)


def add_member(owner: Place, follows: Place | None, text: str) -> Edit:
    """A new member, with its comments and blank lines. By default it comes first in its class."""
    file, lines = owner.file, logical_lines(text.removeprefix("\n").rstrip(" "))
    if follows:
        at, style = follows.end, Style.at(file, follows.start)
    elif isinstance(owner, Member):
        at, style = owner.head.end + 1, Style.at(file, owner.start).deeper(1)
    else:
        at, style = owner.above.start, Style.at(file, owner.start)
    margin = len(indentation(next(line for line in lines if words(line))))
    at = past_comment(file, at)
    return _lines_at(file, at, at, ["", *(style.shifted(line, margin) for line in lines)], style)


def remove_member(member: Member, fit: Fit) -> Edit:
    """Remove a member with its javadoc, and with the blank line that sets it apart."""
    for own_code in fit.skipped:
        raise Decline(f"the statement at line {own_code.line} is among the lines to remove")
    file, own = member.file, _gists(fit.piece.sides[fit.is_done].text)
    start, end = introduction(member), past_comment(file, member.end)
    edit = remove(file, start, end, lambda c: not (c.startswith(("/**", "///")) or _gist(c) in own))
    below = file.text[edit.end : line_end(file.text, edit.end)].strip()
    if not edit.text and edit.end > end and below in ("", "}"):
        above = next_line(file.text, len(file.text[: edit.start].rstrip()))
        return edit._replace(start=min(above, edit.start))
    return edit


def has_own_comments(fit: Fit) -> bool:
    """Whether the file has, among these tokens, exactly the comments of the old form."""
    file, found, text = fit.code.place.file, fit.tokens(), fit.piece.sides[False].text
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
