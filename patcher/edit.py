"""Edits, and the ways in which rules make them. None of these loses a comment."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from patcher.errors import Decline
from patcher.java import JavaFile, Node, Place
from patcher.java.layout import Style, ends_line, line_end, line_start, next_line, starts_line

_AFTER_BLANK = r"\n[ \t\r]*\n\Z"
_ELSE_BELOW = re.compile(r"[ \t]*[\r\n]\s*else\b")


class Edit(NamedTuple):
    """The replacement of a file's text from `start` to `end` by `text`."""

    file: JavaFile
    start: int
    end: int
    text: str


def insert_before(statement: Place, code: str) -> Edit:
    """An edit that puts new lines before a statement, and before the comments that introduce it."""
    file, at = _require_block(statement).file, introduction(statement)
    style = Style.at(file, statement.start)
    return Edit(file, at, at, style.render(code) + style.line_break)


def insert_after(statement: Place, code: str) -> Edit:
    """An edit that puts new lines after a statement, and after a comment that ends its line."""
    return _edit_adding_lines(_require_block(statement), code, blank_line=False)


def add_member_after(member: Place, code: str) -> Edit:
    return _edit_adding_lines(member, code, blank_line=True)


def add_else(branch: Place, code: str) -> Edit:
    """Put `else ...` after a branch of an `if`, on the line where its chain puts the others."""
    file, end = branch.file, branch.end
    starts_with_else = branch.text.startswith("else") and starts_line(file.text, branch.start)
    on_new_line = starts_with_else or _ELSE_BELOW.match(file.code, end)
    style = Style.at(file, end - 1)
    # Rendered behind the brace that it follows, so that the line's length is right.
    text = style.render("} " + code).removeprefix("} ")
    return Edit(file, end, end, (style.line_break if on_new_line else " ") + text)


def replace(node: Place, code: str) -> Edit:
    """Put code in a node's place. Comments inside the node move in front of it."""
    return replace_indented(node, code, Style.at(node.file, node.start))


def replace_indented(node: Place, code: str, style: Style, then: str = "") -> Edit:
    """An edit that puts code in a node's place, indented by `style` and followed by `then`."""
    file = node.file
    text = style.line_break.join([*comments(file, node.start, node.end), style.render(code)])
    if starts_line(file.text, node.start) and style.indent != Style.at(file, node.start).indent:
        return Edit(file, line_start(file.text, node.start), node.end, style.indent + text + then)
    return Edit(file, node.start, node.end, text + then)


def delete(statement: Place, keep: Callable[[str], bool] = bool) -> Edit:
    """Delete a statement. Its comments stay, unless `keep` turns them down."""
    return remove(statement.file, _require_block(statement).start, statement.end, keep)


def remove(file: JavaFile, start: int, end: int, keep: Callable[[str], bool] = bool) -> Edit:
    """Remove the code in a span, and the lines that this leaves empty."""
    text = file.text
    if kept := [comment for comment in comments(file, start, end) if keep(comment)]:
        lines = kept if ends_line(text, end) else [*kept, ""]
        return Edit(file, start, end, Style.at(file, start).line_break.join(lines))
    if not (starts_line(text, start) and ends_line(text, end)):
        rest = text[end : line_end(text, end)]
        return Edit(file, start, end + len(rest) - len(rest.lstrip(" \t")), "")
    return Edit(file, line_start(text, start), next_line(text, end), "")


def remove_prose(prose: Place) -> Edit:
    """Remove part of a block comment, and its lines if they hold nothing else."""
    file, text, start, end = prose.file, prose.file.text, prose.start, prose.end
    if text[line_start(text, start) : start].strip() in ("", "*") and ends_line(text, end):
        return Edit(file, line_start(text, start), next_line(text, end), "")
    return Edit(file, start, end, "")


def reword(prose: Place, text: str) -> Edit:
    """Replace part of a comment."""
    return Edit(prose.file, prose.start, prose.end, text)


def prepend_text(message: Place, text: str) -> Edit:
    """Make a string expression begin with this text."""
    if re.match('"(?!"")', message.text):
        return Edit(message.file, message.start + 1, message.start + 1, text)
    return Edit(message.file, message.start, message.start, f'"{text}" + ')


def unwrap(statement: Node) -> Iterator[Edit]:
    """Replace `if (...) { body }` by the body. Raises Decline for an `if` with an `else`."""
    file, body = _require_block(statement).file, statement["consequence"]
    if statement.field("alternative"):
        raise Decline(f"the `if` at line {statement.line} has an `else`")
    is_last = statement == statement.parent.statements[-1]
    if not is_last and not all(last.can_fall_through for last in body.statements[-1:]):
        raise Decline(
            f"without the `if` at line {statement.line}, the code after it might be unreachable"
        )
    if body.kind != "block":
        yield remove(file, statement.start, body.start)
        return
    yield remove(file, statement.start, body.start + 1)
    yield from outdent(body)
    yield remove(file, body.end - 1, body.end)


def outdent(block: Place) -> Iterator[Edit]:
    """Move the lines between a pair of braces one level to the left."""
    file = block.file
    indented = re.compile(rf"[\r\n]({re.escape(Style.at(file, block.start).unit)})")
    for line in indented.finditer(file.text, block.start, line_start(file.text, block.end)):
        if file.skeleton[line.start()] != "_":  # not in a text block
            yield Edit(file, *line.span(1), "")


def comments(file: JavaFile, start: int, end: int) -> list[str]:
    return [file.text[slice(*span)] for span in file.comments_in(start, end)]


def leading_comments(node: Place) -> list[Place]:
    """The comments on lines of their own between a node and the code before it."""
    return [each for each in node.above.comments if starts_line(node.file.text, each.start)]


def introduction(node: Place) -> int:
    """The offset at which a node starts, counting the comments right above it."""
    at = node.start
    for comment in reversed(leading_comments(node)):
        if node.file.text.count("\n", comment.end, at) > 1:
            break
        at = comment.start
    return at


def past_comment(file: JavaFile, at: int) -> int:
    """The end of the line if only a comment follows `at` on it, and otherwise `at` itself."""
    end = line_end(file.text, at)
    is_last = not file.skeleton[at:end].strip()
    return end if is_last and all(stop <= end for _, stop in file.comments_in(at, end)) else at


def _edit_adding_lines(previous: Place, code: str, *, blank_line: bool) -> Edit:
    file, at = previous.file, past_comment(previous.file, previous.end)
    style = Style.at(file, previous.start)
    gap = style.newline if blank_line else ""
    return Edit(file, at, at, gap + style.line_break + style.render(code))


def _require_block(statement: Place) -> Place:
    if isinstance(statement, Node) and not statement.is_in_block:
        raise Decline(f"the statement at line {statement.line} has a label, or no braces around it")
    return statement


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """One file's edits from top to bottom, with deletions that touch joined into one."""
    ordered: list[Edit] = []
    for edit in sorted(edits, key=lambda e: (e.start, e.end > e.start, -e.end)):
        last = ordered[-1] if ordered else None
        if last and edit.start <= last.end and not (last.text or edit.text):
            ordered[-1] = last._replace(end=max(edit.end, last.end))
        elif not last or edit.start >= last.end:
            ordered.append(edit)
        elif edit.text or edit.end > last.end:
            raise Decline(f"two of its edits overlap at line {edit.file.position(edit.start)[0]}")
    return ordered


def close_gap(edit: Edit) -> Edit:
    """The edit, extended by a line if it would leave two blank lines together."""
    text, start, end = edit.file.text, edit.start, edit.end
    is_whole_lines = not edit.text and start < end == line_start(text, end)
    if is_whole_lines and ends_line(text, end) and re.search(_AFTER_BLANK, text[:start][-200:]):
        return edit._replace(end=next_line(text, end))
    return edit


def splice(file: JavaFile, edits: list[Edit]) -> JavaFile:
    """The file after these ordered edits. Every other character is copied as it is."""
    return JavaFile(file.path, edited_text(Place(file, 0, len(file.text)), edits))


def edited_text(place: Place, edits: Iterable[Edit]) -> str:
    chunks: list[str] = []
    done = place.start
    for edit in edits:
        chunks += place.file.text[done : edit.start], edit.text
        done = edit.end
    return "".join(chunks) + place.file.text[done : place.end]
