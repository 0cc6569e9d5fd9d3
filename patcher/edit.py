"""Edits, and the ways in which rules make them. None of these loses a comment."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from patcher.errors import Decline
from patcher.java import JavaFile, Node
from patcher.java.layout import Style, ends_line, line_end, line_start, next_line, starts_line
from patcher.java.masking import Span

_AFTER_BLANK = re.compile(r"\n[ \t\r]*\n\Z")


class Edit(NamedTuple):
    """Replace this span of that file with this text."""

    file: JavaFile
    start: int
    end: int
    text: str


def insert_before(statement: Node, code: str) -> Edit:
    """New lines before a statement, and before the comments that introduce it."""
    file, at = _in_block(statement).file, introduction(statement)
    style = Style.at(file, statement.start)
    return Edit(file, at, at, style.render(code) + style.line_break)


def insert_after(statement: Node, code: str) -> Edit:
    return _new_lines(_in_block(statement), code, blank_line=False)


def add_member_after(member: Node, code: str) -> Edit:
    return _new_lines(member, code, blank_line=True)


def add_else(branch: Node, code: str) -> Edit:
    """Put `else ...` after an `if`'s body, on the line where this chain puts its others."""
    file, body = branch.file, branch["consequence"]
    chain = [branch, *branch.ancestors("if_statement")[:1]]
    gaps = (file.code[c["consequence"].end : c.end] for c in chain if c.field("alternative"))
    on_new_line = body.kind != "block" or re.match(r"[ \t]*[\r\n]", next(gaps, ""))
    style = Style.at(file, body.end - 1 if body.kind == "block" else branch.start)
    # Rendered behind the brace that it follows, so that the line's length is right.
    text = style.render("} " + textwrap.dedent(code).strip()).removeprefix("} ")
    return Edit(file, body.end, body.end, (style.line_break if on_new_line else " ") + text)


def block(head: str, *statements: str) -> str:
    return "\n".join([f"{head} {{", *(textwrap.indent(code, "  ") for code in statements), "}"])


def replace(node: Node, code: str) -> Edit:
    """Put code in a node's place. Comments inside the node move in front of it."""
    return replace_span(node.file, node.start, node.end, code)


def replace_span(file: JavaFile, start: int, end: int, code: str) -> Edit:
    style, kept = Style.at(file, start), comments(file, start, end)
    return Edit(file, start, end, style.line_break.join([*kept, style.render(code)]))


def delete(statement: Node, keep: Callable[[str], bool] = bool) -> Edit:
    """Delete a statement. Its comments stay, unless `keep` turns them down."""
    return remove(statement.file, _in_block(statement).start, statement.end, keep)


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


def remove_prose(file: JavaFile, start: int, end: int) -> Edit:
    """Remove part of a block comment, and its lines if they hold nothing else."""
    text = file.text
    if text[line_start(text, start) : start].strip() in ("", "*") and ends_line(text, end):
        return Edit(file, line_start(text, start), next_line(text, end), "")
    return Edit(file, start, end, "")


def unwrap(statement: Node) -> Iterator[Edit]:
    """Replace `if (...) { body }` by the body."""
    file, body = statement.file, _in_block(statement)["consequence"]
    is_last = statement == statement.parent.statements[-1]
    if not is_last and not all(last.can_fall_through for last in body.statements[-1:]):
        raise Decline(
            f"without the `if` at line {statement.line}, the code after it might be unreachable"
        )
    if body.kind != "block":
        yield remove(file, statement.start, body.start)
        return
    for declarator in body.all("variable_declarator"):
        rest_of_block = statement.end, statement.parent.end
        if declarator.parent.parent == body and file.mentions(
            declarator.name, within=rest_of_block
        ):
            raise Decline(f"`{declarator.name}` would clash with a later use of that name")
    yield remove(file, statement.start, body.start + 1)
    style = Style.at(file, statement.start)
    indented = re.compile(rf"[\r\n]({re.escape(style.unit)})")
    for line in indented.finditer(file.text, body.start, line_start(file.text, body.end)):
        if file.skeleton[line.start()] != "_":  # not in a text block
            yield Edit(file, *line.span(1), "")
    yield remove(file, body.end - 1, body.end)


def prepend_item(items: Node, item: str) -> Edit:
    """Add a first argument or parameter."""
    file, at = items.file, items.children[0].start
    separator = Style.at(file, at).line_break if starts_line(file.text, at) else " "
    return Edit(file, at, at, f"{item},{separator}")


def append_item(items: Node, item: str) -> Edit:
    """Add a last argument or parameter, breaking the line if it grows too long."""
    file, last = items.file, items.children[-1]
    style = Style.at(file, last.start)
    on_first_line = line_start(file.text, last.start) <= items.start
    line_break = style.deeper(2 if on_first_line else 0).line_break
    line = _line_at(file, last.end)
    if not starts_line(file.text, last.start):
        if style.fits(f"{line}, {item}"):
            return Edit(file, last.end, last.end, f", {item}")
        signature = line.partition(") throws ")[0]
        if file.text.startswith(") throws ", last.end) and style.fits(f"{signature}, {item})"):
            return Edit(file, last.end, last.end + len(") "), f", {item}){line_break}")
    return Edit(file, last.end, last.end, f",{line_break}{item}")


def add_condition(condition: Node, more: str) -> Edit:
    """Turn `a` into `a && more`, breaking the line if it grows too long."""
    file, at = condition.file, condition.end
    style = Style.at(file, condition.start)
    fits = style.fits(f"{_line_at(file, at)} && {more}")
    return Edit(file, at, at, f"{' ' if fits else style.deeper(2).line_break}&& {more}")


def _line_at(file: JavaFile, at: int) -> str:
    return file.text[line_start(file.text, at) : line_end(file.text, at)].strip()


def comments(file: JavaFile, start: int, end: int) -> list[str]:
    return [file.text[slice(*span)] for span in file.comments_in(start, end)]


def leading_comments(node: Node) -> list[Span]:
    """The comments on lines of their own between a node and the code before it."""
    file = node.file
    after_code = len(file.skeleton[: node.start].rstrip())
    found = file.comments_in(after_code, node.start)
    return [span for span in found if starts_line(file.text, span[0])]


def introduction(node: Node) -> int:
    """Where a node starts, counting the comments right above it."""
    at = node.start
    for start, end in reversed(leading_comments(node)):
        if node.file.text.count("\n", end, at) > 1:
            break
        at = start
    return at


def past_remark(file: JavaFile, at: int) -> int:
    """The end of the line if only a comment follows on it, so that it stays with its code."""
    end = line_end(file.text, at)
    is_last = not file.skeleton[at:end].strip()
    return end if is_last and all(stop <= end for _, stop in file.comments_in(at, end)) else at


def _new_lines(previous: Node, code: str, *, blank_line: bool) -> Edit:
    file, at = previous.file, past_remark(previous.file, previous.end)
    style = Style.at(file, previous.start)
    return Edit(file, at, at, style.newline * blank_line + style.line_break + style.render(code))


def _in_block(statement: Node) -> Node:
    if not statement.is_in_block:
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
    """Where deleted lines leave two blank lines together, delete one of those too."""
    text, start, end = edit.file.text, edit.start, edit.end
    is_whole_lines = not edit.text and start < end == line_start(text, end)
    if is_whole_lines and ends_line(text, end) and _AFTER_BLANK.search(text[:start][-200:]):
        return edit._replace(end=next_line(text, end))
    return edit


def splice(file: JavaFile, edits: list[Edit]) -> JavaFile:
    """The file after these ordered edits. Every other character is copied as it is."""
    pieces: list[str] = []
    done = 0
    for edit in edits:
        pieces += file.text[done : edit.start], edit.text
        done = edit.end
    return JavaFile(file.path, "".join(pieces) + file.text[done:])
