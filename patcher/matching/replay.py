"""Make a form's change in the code that matched it, and leave the rest as the file has it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from patcher import edit
from patcher.edit import Edit
from patcher.java import Place
from patcher.java.tokens import Code
from patcher.matching.matcher import Names
from patcher.matching.pattern import ASSERTIONS, Kind, Word, words_of

_HOLE = r"\$+\w+"
_CONTINUATION = r"\n +(?=&&|\?)"
_ASSERTION = rf"\b({'|'.join(ASSERTIONS)})\("

Found = Sequence[tuple[Word, Place]]


class Block(NamedTuple):
    """Lines of a form that go, and the lines that come in the place of the last of them."""

    removed: range
    added: list[str]
    follows: bool = False
    """If none go: whether the new lines belong after the line above, or before the one below."""


def fill(names: Names, *templates: str) -> str:
    """Java from texts with holes. A hole that is not given stands for its own name."""
    from textwrap import dedent

    text = dedent("\n".join(template.strip("\n").rstrip() for template in templates))
    text = re.sub(_CONTINUATION, " ", text)  # lines are broken later, where the file needs it
    return re.sub(_HOLE, lambda hole: names.get(hole[0], hole[0].lstrip("$")), text)


def replay(
    code: Code, found: Found, lines: list[str], blocks: list[Block], names: Names
) -> Iterator[Edit]:
    file = code.place.file
    holes = {hole for block in blocks for line in block.added for hole in re.findall(_HOLE, line)}
    names = {hole: file.unused_name(hole.lstrip("$"), code.place) for hole in holes} | {**names}

    def words(line: int) -> Found:
        return [(word, place) for word, place in found if word.line == line]

    def place(line: int) -> Place:
        return _span(words(line))

    for removed, added, follows in blocks:
        for line in removed[:-1] if added else removed:
            yield edit.delete(place(line))
            if lines[line].endswith("{"):
                yield from edit.outdent(code.block_at(place(line).end - 1))
        if removed and len(added) == 1:
            yield from _edit_line(words(removed[-1]), lines[removed[-1]], added[0], names)
        elif added:
            java = fill(names, *added)
            java = _in_the_files_words(java, found, words(removed[-1]) if removed else [])
            if removed:
                yield edit.replace(place(removed[-1]), java)
            elif follows:
                yield edit.insert_after(place(removed.start - 1), java)
            else:
                yield edit.insert_before(place(removed.start), java)


def _edit_line(found: Found, old: str, new: str, names: Names) -> Iterator[Edit]:
    from difflib import SequenceMatcher

    before, after = words_of(old, 0), words_of(new, 0)
    a, b = (["" if w.kind is Kind.MESSAGE else w.text for w in side] for side in (before, after))

    def code_of(words: list[Word]) -> Found:
        return [(word, place) for word, place in found if word._replace(line=0) in words]

    for tag, i1, i2, j1, j2 in SequenceMatcher(None, a, b, autojunk=False).get_opcodes():
        if tag == "equal":
            for was, now in zip(before[i1:i2], after[j1:j2], strict=True):
                if was.text != now.text:  # a message that gets a new beginning
                    yield edit.prepend_text(_span(code_of([was])), now.text[1 : -len('..."')])
            continue
        java = (
            new[after[j1].column : after[j2 - 1].column + len(after[j2 - 1].text)]
            if j1 < j2
            else ""
        )
        if tag == "replace":
            yield edit.replace(_span(code_of(before[i1:i2])), fill(names, java))
            continue
        left, right = code_of(before[:i1])[-1][1], code_of(before[i2:])[0][1]
        if tag == "insert":
            yield edit.insert_between(left, right, fill(names, java))
        else:
            is_spaced = new[after[j1].column - 1] == " "
            start = _span(code_of(before[i1:i2])).start if is_spaced else left.end
            yield edit.replace(Place(left.file, start, right.start), "")


def _in_the_files_words(java: str, found: Found, replaced: Found) -> str:
    """Qualify assertions as the code does, and keep the message of the one that they replace."""
    message = "".join(f"{_one_line(at)}, " for word, at in replaced if word.kind is Kind.MESSAGE)
    calls = [*re.finditer(_ASSERTION, java)]

    def spelled(call: re.Match[str]) -> str:
        line = next((word.line for word, _ in found if word.text == call[1]), None)
        known = _one_line(_span([each for each in found if each[0].line == line])) if line else ""
        qualifier = known.partition(call[1])[0].replace(" ", "")
        return qualifier + call[0] + message * (call.start() == calls[-1].start())

    return re.sub(_ASSERTION, spelled, java)


def _one_line(place: Place) -> str:
    return re.sub(r"\s*\n\s*", " ", place.text)


def _span(found: Found) -> Place:
    return Place(found[0][1].file, found[0][1].start, found[-1][1].end)
