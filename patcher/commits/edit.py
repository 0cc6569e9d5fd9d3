"""The text edits that turn one side of a hunk into the other, whatever the file's layout.

Only the changed lines are edited, so the lines around them stay as the file has them. Comments that
are in the hunk are added and removed with it. Any other comment is the user's, and stays.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, takewhile

from patcher.commits.fit import Fit
from patcher.commits.hunk import compare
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

# Respelling these reorders the tokens (`b > a` for `a < b`), so they cannot be copied one by one.
_MOVED_BY_RESPELLING = ("<", ">", "<=", ">=", "!", "==", "false")
_JAVADOC = ("/**", "///")


def switch_side(fit: Fit) -> Iterator[Edit]:
    """The edits that turn the side that was found into the other one."""
    file = fit.code.place.file
    found = fit.tokens()
    old = _lines_of(fit.hunk.side(fit.is_done).text)
    new = _lines_of(fit.hunk.side(not fit.is_done).text)
    written = _lines_of(_respelled_other_side(fit, found))
    first_token = [0, *accumulate(len(words(line)) for line in old)]
    margin = _first_indent_width(old)
    style = Style.at(file, found[0].start)
    spaces = _spaces(file, found)
    done = 0  # a comment between two changed blocks must be removed only once

    for tag, i1, i2, j1, j2 in compare(old, new).get_opcodes():
        if tag == "equal":
            continue
        first, stop = first_token[i1], first_token[i2]
        lines = (written[j] for j in range(j1, j2) if written[j].strip() or new[j].isspace())
        added = [style.shifted(line, margin) for line in lines]
        edge = found[min(first, len(found) - 1)].start
        if fit.view.cuts_a_declaration(edge, max(edge, spaces[stop][0])):
            raise Decline(f"line {file.position(edge)[0]} declares several variables at once")
        own_comments = _comment_texts("".join(old[i1:i2]))
        nearby = file.comments_in(max(spaces[first][0], done), spaces[stop][1])
        gone = [span for span in nearby if _prose(file.text[slice(*span)]) in own_comments]
        gone += [(token.start, token.end) for token in found[first:stop]]
        if gone:
            done = max(end for _, end in gone)
            yield _replacing_edit(fit, Place(file, min(gone)[0], done), own_comments, added, style)
        elif added:
            yield _insert(file, spaces[first], old[:i1], added, style)


def _lines_of(text: str) -> list[str]:
    return logical_lines(text.lstrip("\n").rstrip(" "))


def _first_indent_width(lines: list[str]) -> int:
    return len(indentation(next(line for line in lines if words(line))))


def _replacing_edit(
    fit: Fit, old: Place, own_comments: list[str], added: list[str], style: Style
) -> Edit:
    if users_code := [place for place in fit.skipped if place in old]:
        raise Decline(f"the statement at line {users_code[0].line} is among the lines to replace")
    file = old.file
    kept = [text for text in comments(file, old.start, old.end) if _prose(text) not in own_comments]
    if not added:
        return remove(file, old.start, old.end, keep=lambda comment: comment in kept)
    indent = Style.at(file, old.start).indent
    return _lines_edit(file, old.start, old.end, [*(indent + c for c in kept), *added], style)


def _respelled_other_side(fit: Fit, found: list[Token]) -> str:
    """The text of the side to write, keeping the file's spelling of the words that do not change.

    If the hunk turns `f(x, 1);` into `f(x, 2);` and the file has `f(this.x, 1);`, this gives
    `f(this.x, 2);`.
    """
    own = fit.hunk.side(fit.is_done)
    other = fit.hunk.side(not fit.is_done)
    if [token.text for token in found] == own.words:  # comparing the sides word by word is slow
        return other.text
    texts = [_spelling(word, token) for word, token in zip(own.words, found, strict=True)]
    staying = zip(fit.hunk.unchanged(fit.is_done), fit.hunk.unchanged(not fit.is_done), strict=True)
    spellings = {
        to: texts[at]
        for at, to in staying
        if words(found[at].text) != [own.words[at]]
        if not (texts[at] and own.words[at] in _MOVED_BY_RESPELLING)
    }
    if _unclosed(other.with_words(spellings)) != _unclosed(other.text):  # a bracket is unpaired
        for at, text in list(spellings.items()):
            if _unclosed(text) != _unclosed(other.words[at]):
                del spellings[at]
    for edit in fit.hunk.changed_words:
        going, coming = edit.indexes(fit.is_done), edit.indexes(not fit.is_done)
        if going and coming and texts[going[0]].startswith("final "):
            spellings[coming[0]] = f"final {other.words[coming[0]]}"
    return other.with_words(spellings)


def _spelling(word: str, token: Token) -> str:
    """The file's text for one word of the hunk, on one line.

    The text may include an assertion's message, which needs a space beside it: ` : "why";` for the
    word `;`.
    """
    text = re.sub(r"\s*\n\s*", " ", token.text)
    if word == ";" and text.startswith(":"):
        return f" {text}"
    return f"{text} " if text.endswith(",") else text


def _unclosed(text: str) -> tuple[int, int]:
    """How many parentheses, and how many braces, a text leaves open."""
    found = words(text)
    return found.count("(") - found.count(")"), found.count("{") - found.count("}")


def add_member(owner: Place, follows: Place | None, text: str) -> Edit:
    """The edit that adds a member below `follows`, or else first in its class."""
    file = owner.file
    lines = logical_lines(text.removeprefix("\n").rstrip(" "))
    if follows:
        at, style = follows.end, Style.at(file, follows.start)
    elif isinstance(owner, Member):
        at, style = owner.head.end + 1, Style.at(file, owner.start).deeper(1)
    else:
        at, style = owner.above.start, Style.at(file, owner.start)
    margin = _first_indent_width(lines)
    at = past_comment(file, at)
    return _lines_edit(file, at, at, ["", *(style.shifted(line, margin) for line in lines)], style)


def remove_member(member: Member, fit: Fit) -> Edit:
    """Remove a member with its javadoc, and with the blank line that sets it apart."""
    if fit.skipped:
        raise Decline(f"the statement at line {fit.skipped[0].line} is among the lines to remove")
    file = member.file
    own = _comment_texts(fit.hunk.side(fit.is_done).text)
    start = introduction(member)
    end = past_comment(file, member.end)
    edit = remove(file, start, end, lambda c: not (c.startswith(_JAVADOC) or _prose(c) in own))
    below = file.text[edit.end : line_end(file.text, edit.end)].strip()
    if not edit.text and edit.end > end and below in ("", "}"):
        above = next_line(file.text, len(file.text[: edit.start].rstrip()))
        return edit._replace(start=min(above, edit.start))
    return edit


def has_own_comments(fit: Fit) -> bool:
    """Whether the comments in the matched code are exactly those of the hunk's old side."""
    file = fit.code.place.file
    found = fit.tokens()
    text = fit.hunk.old.text
    leads = text.lstrip().startswith(("//", "/*"))
    start = _spaces(file, found)[0][0] if leads else found[0].start
    in_file = comments(file, start, past_comment(file, found[-1].end))
    return [*map(_prose, in_file)] == _comment_texts(text)


def _spaces(file: JavaFile, found: list[Token]) -> list[Span]:
    """The span of white space and comments before each token, and after the last."""
    before = len(file.code[: found[0].start].rstrip())
    after = len(file.code) - len(file.code[found[-1].end :].lstrip())
    starts, ends = [before, *(t.end for t in found)], [*(t.start for t in found), after]
    return list(zip(starts, ends, strict=True))


def _insert(file: JavaFile, room: Span, above: list[str], added: list[str], style: Style) -> Edit:
    """The edit that inserts lines in the `room` between two tokens.

    `above` are the hunk's lines before the new ones. If they end with comments or blank lines, and
    the file has those too, the new lines go below them.
    """
    if not above:
        return _lines_edit(file, room[1], room[1], [*added, Style.at(file, room[1]).indent], style)
    codeless = [*takewhile(lambda line: not words(line), reversed(above))]
    prose = _comment_texts("".join(codeless))
    spans = [span for span in file.comments_in(*room) if _prose(file.text[slice(*span)]) in prose]
    at = past_comment(file, spans[-1][1] if spans else room[0])
    for _ in takewhile(str.isspace, codeless):
        if ends_line(file.text, at) and ends_line(file.text, below := next_line(file.text, at)):
            at = line_end(file.text, below)
    return _lines_edit(file, at, at, ["", *added], style)


def _lines_edit(file: JavaFile, start: int, end: int, lines: list[str], style: Style) -> Edit:
    text = style.newline.join(lines)
    if "//" in lines[-1] and not ends_line(file.text, end):
        text += style.line_break  # or the comment would swallow the rest of the line
    if starts_line(file.text, start) and (lines[0] or start < end):
        return Edit(file, line_start(file.text, start), end, text)
    return Edit(file, start, end, text.lstrip(" \t"))


def _comment_texts(text: str) -> list[str]:
    return [_prose(text[start:end]) for start, end in comment_spans(text)]


def _prose(comment: str) -> str:
    """A comment's words, without its stars and its layout."""
    return " ".join(comment.replace("*", " ").split())
