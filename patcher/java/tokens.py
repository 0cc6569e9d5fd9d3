"""Java as tokens, for comparing pieces of code that are not whole statements."""

import re
import textwrap
from typing import NamedTuple

from patcher.java.masking import LITERAL, mask

# `>` stays single: whether `>>` is written with a space depends on layout alone in generics.
_TOKEN = re.compile(
    rf"{LITERAL}|[\w$\udc80-\udcff]+|\+\+|--|&&|\|\||::|->|[-+*/%&|^!=<>]=|\S", re.S
)


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokens(code: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of code whose comments are blanked."""
    found = _TOKEN.finditer(code, start, len(code) if end is None else end)
    return [Token(_meaning(token[0]), *token.span()) for token in found]


def words(text: str) -> list[str]:
    """What is left of a text when its layout and comments are gone."""
    return [token.text for token in tokens(mask(text).code)]


def logical_lines(text: str) -> list[str]:
    """The lines of a text, with each comment or text block that spans several kept as one."""
    cuts = [found.end() for found in re.finditer("\n", mask(text).skeleton)]
    lines = (text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True))
    return [line for line in lines if line]


def _meaning(token: str) -> str:
    if token.startswith('"""'):  # a text block's margin and line endings are layout
        return '"""' + textwrap.dedent(token[3:].replace("\r\n", "\n"))
    return token
