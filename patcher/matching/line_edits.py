"""Edit one statement where it stands, so that what stays keeps its spelling and its comments."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from patcher import edit
from patcher.edit import Edit
from patcher.errors import Decline
from patcher.java import JavaFile, Place
from patcher.java.layout import Style, ends_line, line_start, starts_line
from patcher.java.tokens import Code, words
from patcher.matching.expressions import Binding, Expressions
from patcher.matching.pattern import (
    Names,
    Word,
    WordKind,
    is_comment,
    spaces_before,
    without_comment,
    words_of,
)
from patcher.matching.pattern_errors import PatternError

_DOTS = '..."'
_ATTACHES_TO_THE_LEFT = (",", ")", "]", ";", ".")


class WordAt(NamedTuple):
    """A word of a pattern, and the code that it matched."""

    word: Word
    at: Place


def fill_line(line: str, holes: Names) -> str:
    """A `+` line as Java, with its holes filled, and its indentation and comment kept."""
    if is_comment(line):
        return line
    margin = line[: len(line) - len(line.lstrip())]
    comment = line[len(without_comment(line)) :]
    return margin + _fill_words(line, range(len(words_of(line))), holes) + comment


def _fill_words(line: str, part: range, holes: Names) -> str:
    spaces = spaces_before(line)
    return "".join(spaces[at] + _fill_word(line, at, holes) for at in part).lstrip()


def _fill_word(line: str, at: int, holes: Names) -> str:
    word = words_of(line)[at]
    if word.kind is WordKind.JAVA or word.text == "|":
        return word.text
    if word.text.endswith("$_") or not word.text.startswith("$"):
        raise PatternError(f"there is no telling what to write for `{word.text}`", line)
    if word.text not in holes:
        raise PatternError(f"`{word.text}` is in no other line, and is not declared", line)
    code = holes[word.text]
    if '"""' in code:
        raise Decline("the change would move a text block, whose lines must stay as they are")
    return f"({code})" if word.is_expression and _needs_parentheses(code, line, at) else code


def _needs_parentheses(expression: str, line: str, at: int) -> bool:
    """Whether an expression needs parentheses to fill the hole at `at`: `a + b` in `$$x * 2`."""
    own = words(expression)
    if Expressions(own).loosest(0, len(own)) is Binding.PRIMARY:
        return False
    around = ["x" if word.is_wildcard else word.java for word in words_of(line)]
    code = Expressions([";", *around[:at], "(", *own, ")", *around[at + 1 :]])
    bindings = code.binding_on_left(at), code.binding_on_right(at + len(own) + 3)
    return bindings != (Binding.NONE, Binding.NONE) and not code.are_redundant_parentheses(at + 1)


class _LinePart(NamedTuple):
    """One piece of a word-by-word diff of two lines. `at` is the code for its old words."""

    is_kept: bool
    old: range
    new: range
    at: Place | None


def edit_line(found: Sequence[WordAt], old: str, new: str, holes: Names) -> Iterator[Edit]:
    """Yield the smallest edits that turn the code matched by the line `old` into the line `new`."""
    own = [each for each in found if not each.word.is_extra]
    parts = _parts(own, old, new)
    if not _are_separate(parts, old):
        yield _replace_whole_line(found, new, holes)
        return
    for number, part in enumerate(parts):
        if part.is_kept:
            yield from _edits_in_kept_part(part, own, old, new)
        else:
            left = next((p.at for p in reversed(parts[:number]) if p.at), None)
            right = next((p.at for p in parts[number + 1 :] if p.at), None)
            yield _edit_for_changed_part(part, left, right, _fill_words(new, part.new, holes), new)


def _parts(found: Sequence[WordAt], old: str, new: str) -> list[_LinePart]:
    """Diff two lines word by word, into the parts that are kept and the parts that change."""
    from difflib import SequenceMatcher  # a clean check edits nothing

    a, b = (["" if w.kind is WordKind.MESSAGE else w.text for w in words_of(x)] for x in (old, new))
    parts = []
    for tag, i1, i2, j1, j2 in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        code = [each for each in found if i1 <= each.word.position < i2]
        at = _without_final(code) if code else None
        parts.append(_LinePart(tag == "equal", range(i1, i2), range(j1, j2), at))
    return parts


def _without_final(code: Sequence[WordAt]) -> Place:
    """The code of these words, without a leading `final` that only the file has."""
    at = span(code)
    modifier = re.match(r"final\s+", at.text)
    if modifier and code[0].word.text != "final" and not code[0].word.is_wildcard:
        return Place(at.file, at.start + modifier.end(), at.end)
    return at


def _are_separate(parts: Sequence[_LinePart], old: str) -> bool:
    """Whether each part can be edited without touching the code of another part.

    Another spelling can prevent that: the pattern `a < b` matches `b > a`, in the reverse order.
    """
    places = [part.at for part in parts if part.at]
    if any(left.end > right.start for left, right in pairwise(places)):
        return False
    texts = [word.text for word in words_of(old)]
    return all(
        _parenthesis_depth(words(part.at.text))
        == _parenthesis_depth(texts[part.old.start : part.old.stop])
        for part in parts
        if part.at and not part.is_kept
    )


def _parenthesis_depth(texts: Sequence[str]) -> int:
    return texts.count("(") - texts.count(")")


def _replace_whole_line(found: Sequence[WordAt], new: str, holes: Names) -> Edit:
    at = span(found)
    has_more = any(word.is_extra and place.text for word, place in found)
    try:
        java = fill_line(new.strip(), holes)
    except PatternError:
        java = ""
    if has_more or not java:
        raise Decline(f"the change cannot keep the spelling of line {at.line}")
    return edit.replace(at, java)


def _edits_in_kept_part(
    part: _LinePart, found: Sequence[WordAt], old: str, new: str
) -> Iterator[Edit]:
    """Yield edits for words that both lines have.

    A message gets a prefix if `"..."` becomes `"bad: ..."`. An expression gets parentheses if it
    needs them now, as `a + b` does when `f($$x)` becomes `f($$x * 2)`.
    """
    before, after = words_of(old), words_of(new)
    for was, now in zip(part.old, part.new, strict=True):
        code = [each for each in found if each.word.position == was]
        if not code:
            continue
        at = span(code)
        if before[was].text != after[now].text:
            yield edit.prepend_text(at, after[now].text[1 : -len(_DOTS)])
        is_moved = _adjacent_texts(before, was) != _adjacent_texts(after, now)
        if before[was].is_expression and is_moved and _needs_parentheses(at.text, new, now):
            yield Edit(at.file, at.start, at.end, f"({at.file.text[at.start : at.end]})")


def _adjacent_texts(line: Sequence[Word], at: int) -> tuple[list[str], list[str]]:
    texts = [word.text for word in line]
    return texts[at - 1 : at], texts[at + 1 : at + 2]


def _edit_for_changed_part(
    part: _LinePart, left: Place | None, right: Place | None, java: str, new: str
) -> Edit:
    """The edit that replaces a changed part's code with `java`, or inserts `java` if it has none.

    `left` and `right` are the code of the nearest parts on either side. The spaces around `java`
    are copied from `new`, which is the whole `+` line.
    """
    known = part.at or left or right
    assert known
    file = known.file
    spaces = [*spaces_before(new), ""]
    lead = spaces[part.new.start] if left else ""
    trail = spaces[part.new.stop] if right else ""
    if part.at:
        start, end = part.at.start, part.at.end
    elif own_line := _item_on_its_own_line(left, right, java):
        return own_line
    elif left and (java.startswith(_ATTACHES_TO_THE_LEFT) or not trail):
        start = end = left.end
    else:
        start = end = (right or known).start

    if left and _is_spaces(left.end, start, file):
        start = left.end
    else:
        lead = ""
    if right and _is_spaces(end, right.start, file):
        end = right.start
    else:
        trail = ""
    if not java:  # a deletion leaves at most one space, and only between two words
        lead = trail if lead else ""
        trail = ""
    line_break = Style.at(file, start).line_break
    return Edit(
        file, start, end, lead + line_break.join([*edit.comments(file, start, end), java]) + trail
    )


def _is_spaces(start: int, end: int, file: JavaFile) -> bool:
    return not file.text[start:end].strip(" ")


def _item_on_its_own_line(left: Place | None, right: Place | None, java: str) -> Edit | None:
    """The edit that adds an argument on a line of its own, to match the arguments around it.

    None if `java` is not a new argument, or if the argument beside it does not have its own line.
    """
    if right and java.endswith(",") and starts_line(right.file.text, right.start):
        line_break = Style.at(right.file, right.start).line_break
        return Edit(right.file, right.start, right.start, java + line_break)
    if left and java.startswith(","):
        file = left.file
        start = line_start(file.text, left.end)
        if "," not in file.code[start : left.end] and file.code[:start].rstrip().endswith(","):
            line_break = Style.at(file, left.end - 1).line_break
            return Edit(file, left.end, left.end, f",{line_break}{java.lstrip(', ')}")
    return None


def with_layout(edits: Sequence[Edit], code: Code, keeps_line_breaks: bool) -> Iterator[Edit]:
    """Yield the edits, and wrap again any statement that they would leave badly wrapped."""
    by_statement: dict[range, list[Edit]] = {}
    written = code.written
    for each in edits:
        token = written.index_from(each.start)
        by_statement.setdefault(written.clause_around(token), []).append(each)
    for clause, own in by_statement.items():
        statement = written.between(clause.start, clause.stop)
        if laid_out := _laid_out(statement, edit.in_order(own), keeps_line_breaks):
            yield laid_out
        else:
            yield from own


def _laid_out(statement: Place, edits: Sequence[Edit], keeps_line_breaks: bool) -> Edit | None:
    """Merge a statement's edits into one that also wraps it again. None if its layout can stay."""
    file = statement.file
    style = Style.at(file, statement.start)
    start = line_start(file.text, statement.start) + len(style.indent)
    whole = Place(file, start, statement.end)
    is_first = file.text[start : statement.start] in ("", "} ")
    has_its_lines = is_first and ends_line(file.text, whole.end)
    is_plain = (
        not whole.comments
        and '"""' not in whole.text
        and _parenthesis_depth(words(whole.text)) == 0
    )
    if not (has_its_lines and is_plain and all(Place(*each[:3]) in whole for each in edits)):
        return None
    new = edit.edited_text(whole, edits)
    first, *rest = new.splitlines()
    is_too_long = not style.fits(first) or not all(map(style._replace(indent="").fits, rest))
    was_in_this_style = style.render(one_line(whole.text)) == whole.text
    if not (is_too_long or (rest and was_in_this_style and not keeps_line_breaks)):
        return None
    return Edit(file, whole.start, whole.end, style.render(one_line(new)))


def one_line(java: str) -> str:
    joined = re.sub(r"(?<=\()\s*[\r\n]\s*|\s*[\r\n]\s*(?=[.),;])", "", java)
    return re.sub(r"\s*[\r\n]\s*", " ", joined)


def span(found: Sequence[WordAt]) -> Place:
    """The place that covers all the code of these words, which a spelling may have reordered."""
    places = [at for _, at in found if at.start < at.end] or [found[0].at]
    return Place(places[0].file, min(at.start for at in places), max(at.end for at in places))
