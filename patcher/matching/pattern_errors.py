"""Report a mistake in a rule with the author's file and line, and with what to write instead."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, wraps
from itertools import chain, cycle
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, get_args, get_origin, get_type_hints

from patcher.errors import FileError

_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")
_TYPE_NAMES = {str: "a string", bool: "a boolean", Callable: "a function", NoneType: "None"}
_TAKEN_BY: dict[str, str] = {}
"""For each keyword of a `checked` function, that function's name."""
_type_hints = cache(get_type_hints)


class PatternError(Exception):
    def __init__(self, cause: str, line: str) -> None:
        super().__init__(cause)
        self.line = line.strip()


class CallSite:
    """Remembers which line of a rule's module is calling patcher, to name it in later errors."""

    def __init__(self) -> None:
        frame = sys._getframe()
        while frame.f_back and frame.f_globals["__name__"].startswith("patcher."):
            frame = frame.f_back
        self._path = frame.f_code.co_filename
        self._line = frame.f_lineno
        self.globals = frame.f_globals

    def error(self, cause: str, line: int | None = None) -> FileError:
        return FileError(self._path, f"line {line or self._line}: broken rule: {cause}")

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Turn a PatternError into a FileError that names the pattern's line in the module."""
        try:
            yield
        except PatternError as error:
            cause = f"{error}, in `{error.line}`" if error.line else str(error)
            raise self.error(cause, self._line_of(error.line)) from None

    def _line_of(self, statement: str) -> int:
        """The number of the line in the rule's module on which a pattern's statement begins.

        Look for a line whose text is the beginning of the statement. If there are several, take the
        longest, and then the one nearest to the call. If there is none, take the line of the call.
        """
        path = Path(self._path)
        lines = path.read_text("utf-8").split("\n") if path.is_file() else []
        beginnings = {
            number: code
            for number, line in enumerate(lines, 1)
            if (code := line.lstrip("+- \t").strip()) and statement.lstrip("+- ").startswith(code)
        }
        return min(
            beginnings,
            key=lambda number: (-len(beginnings[number]), abs(number - self._line)),
            default=self._line,
        )


def checked(function: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
    """Decorate a function that rules call, so that a wrong argument gives a helpful error."""
    code = function.__code__  # `inspect` is slow to import
    named = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    positional, keywords_only = named[: code.co_argcount], named[code.co_argcount :]
    starred = [name for name in function.__annotations__ if name not in (*named, "return")][:1]
    called = function.__qualname__.removesuffix(".__init__")
    _TAKEN_BY.update(dict.fromkeys(keywords_only, called))

    @wraps(function)
    def call(*args: _Arguments.args, **keywords: _Arguments.kwargs) -> _Returned:
        types = _type_hints(function)
        names = chain(positional, cycle(starred))
        for name, value in chain(zip(names, args, strict=False), keywords.items()):
            if name in types and not has_type(value, types[name]):
                raise CallSite().error(wrong_type(name, value, types[name]))
        try:
            return function(*args, **keywords)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:
                raise  # the arguments did fit: it comes from inside the function
            usage = [name for name in positional if name != "self"]
            usage += [f"*{name}" for name in starred] + [f"{name}=..." for name in keywords_only]
            cause = str(error).replace(".__init__", "")
            if misplaced := [key for key in keywords if key in _TAKEN_BY and key not in named]:
                cause += f" (`{misplaced[0]}` belongs to {_TAKEN_BY[misplaced[0]]})"
            raise CallSite().error(f"{cause}; write {called}({', '.join(usage)})") from None

    return call


def has_type(value: object, expected: Any) -> bool:
    """Like `isinstance`, for annotations too. A string does not pass for a Sequence."""
    if isinstance(expected, type):
        return isinstance(value, expected)
    origin, arguments = get_origin(expected), get_args(expected)
    if origin is UnionType:
        return any(has_type(value, each) for each in arguments)
    if origin is Sequence:
        return isinstance(value, list | tuple) and all(has_type(v, arguments[0]) for v in value)
    return isinstance(value, origin)


def wrong_type(name: str, value: object, expected: Any) -> str:
    """The message for a value that lacks the expected type."""
    return f"`{name}` must be {_type_in_words(expected)}, not {value!r:.60}"


def _type_in_words(expected: Any) -> str:
    origin, arguments = get_origin(expected), get_args(expected)
    if origin is UnionType:
        return " or ".join(map(_type_in_words, arguments))
    if origin is Sequence:
        return f"a list in [brackets], each item {_type_in_words(arguments[0])}"
    return _TYPE_NAMES.get(origin or expected, f"a {expected.__name__}")
