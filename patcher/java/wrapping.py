"""Where google-java-format breaks a line that is too long: at its weakest joints first."""

import re
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

from patcher.java.masking import mask

_CONTROL = re.compile(r"(\} )?(else )?(if|while|for|switch|try|catch|synchronized) \(")
_TYPE_ARGUMENTS = re.compile(r"(?<=[\w.])<[\w ,.?\[\]<>]*>")
_JOINTS = (
    r"(?<=;) ",
    r"(?<= =) |(?<= [-+*/|&]=) ",
    r"(?<= ->) ",
    r" [?:] ",
    r" \|\| ",
    r" && ",
    r" [|^&] ",
    r" [=!]= ",
    r" (?:[<>]=?|instanceof) ",
    r" [-+] ",
    r" [*/%] ",
    r"(?<=\)) (?=[\w(])(?!throws )",  # after a cast
)
_LONGEST_SHORT_START = 4  # a call chain whose start is no wider than its indent stays on that line


class Broken(NamedTuple):
    first: str
    rest: list[str]
    is_list: bool = False
    """Whether the pieces are arguments, which line up with the first."""


def break_line(line: str, fits: Callable[[str], bool]) -> Broken:
    skeleton = _TYPE_ARGUMENTS.sub(lambda found: "_" * len(found[0]), mask(line).skeleton)
    depths = [0, *accumulate((c in "([") - (c in ")]") for c in skeleton)]
    top = 1 if _CONTROL.match(line) else 0

    def joints(pattern: str, depth: int = top) -> list[int]:
        return [m.start() for m in re.finditer(pattern, skeleton) if depths[m.start()] == depth]

    if throws := joints(r"(?<=\)) throws ", -1):  # after parameters on a line of their own
        return _cut(line, throws, is_list=True)
    if (throws := joints(r"(?<=\)) throws ")) and fits(line[: throws[0]]):
        return _cut(line, throws)
    if not throws and (commas := joints(r"(?<=,) ", 0)):
        return _cut(line, commas, is_list=True)
    for pattern in _JOINTS:
        if cuts := joints(pattern):
            return _cut(line, cuts)
    calls = joints(r"\.\w+\(")
    if calls and _stays_with_its_start(line[: calls[0]]):
        del calls[0]
    if calls and len(joints(r"(?<=\w)\(")) > 1:
        return _cut(line, calls)
    return _cut(line, joints(r"(?<=\w\()(?!\)|$)", top + 1)[-1:])


def _stays_with_its_start(start: str) -> bool:
    is_class = re.search(r"(?<![\w.])[A-Z]\w*$", start)
    return bool(is_class) or len(start) <= _LONGEST_SHORT_START


def _cut(line: str, cuts: list[int], *, is_list: bool = False) -> Broken:
    first, *rest = (line[start:end].strip() for start, end in pairwise([0, *cuts, len(line)]))
    return Broken(first, rest, is_list)
