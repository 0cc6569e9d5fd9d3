"""Write to the terminal. Whatever a path or a source line holds, it stays text."""

import os
import re
import sys
from contextlib import suppress
from typing import TextIO

_STYLES = {"bold": "1", "red": "1;31", "green": "32", "blue": "1;34"}
_CONTROL = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029]"


def plain(text: object) -> str:
    """The text on one line, with control characters spelled out."""
    return re.sub(_CONTROL, lambda found: repr(found[0])[1:-1], str(text))


def plain_lines(text: str) -> str:
    """The same for a text that keeps its line breaks."""
    return "\n".join(map(plain, text.split("\n")))


def paint(text: str, style: str) -> str:
    """Colour for stdout, if that is a terminal which wants it."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def say(text: str = "") -> None:
    _write(sys.stdout, text)


def warn(text: str) -> None:
    with suppress(OSError):  # there is nowhere left to complain
        _write(sys.stderr, plain_lines(text))


def emit(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.flush()


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
