"""One Java file: its text, its outline, and the questions that rules ask of the whole."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import count
from pathlib import Path

from patcher.errors import FileError
from patcher.java.masking import Span, comment_spans, mask
from patcher.java.node import Node
from patcher.java.outline import Member, read_outline
from patcher.java.place import Place, Unrecognised


class JavaFile:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.code, self.skeleton = mask(text)
        self._by_mention: dict[str, list[Member]] = {}

    @classmethod
    def decode(cls, path: Path, data: bytes) -> JavaFile:
        if data.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise FileError(path, "the file is UTF-16; save it as UTF-8")
        if b"\0" in data:
            raise FileError(path, "the file has NUL bytes: it is binary, or UTF-16")
        if not data.strip():
            raise FileError(path, "the file is empty")
        return cls(path, data.decode("utf-8", "surrogateescape"))

    def encode(self) -> bytes:
        return self.text.encode("utf-8", "surrogateescape")

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, from 1. As in Java, a form feed ends no line."""
        before = self.text[:offset].removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return before.count("\n") + 1, len(before) - before.rfind("\n")

    def error(self, offset: int, cause: str) -> FileError:
        return FileError(self.path, f"line {self.position(offset)[0]}: {cause}")

    def comments_in(self, start: int, end: int) -> list[Span]:
        return list(comment_spans(self.text, start, end))

    @cached_property
    def package(self) -> str:
        declared = re.search(r"package\s([\w$.\s]+);", self.skeleton)
        return "".join(declared[1].split()) if declared else ""

    @cached_property
    def outline(self) -> list[Member]:
        """The file's classes and their members, in order."""
        return read_outline(self)

    def require_whole(self) -> None:
        """Raise FileError if the file is cut short, or its brackets do not pair up."""
        self.outline  # noqa: B018

    @cached_property
    def members(self) -> list[Member]:
        return [member for member in self.outline if member.kind != "class"]

    @cached_property
    def classes(self) -> list[Member]:
        return [member for member in self.outline if member.kind == "class"]

    @property
    def body(self) -> Place:
        """The part of the file below the imports."""
        return Place(self, self.outline[0].start, len(self.text))

    def mentions(self, *names: str) -> bool:
        """Whether one of the names stands in the code, outside imports, comments and literals."""
        return self.body.mentions(*names)

    def unused_name(self, name: str, within: Place | None = None) -> str:
        """The name, with a number after it if the file, or `within`, uses it already."""
        candidates = (f"{name}{n}" if n > 1 else name for n in count(1))
        return next(c for c in candidates if not (within or self).mentions(c))

    @cached_property
    def method_names(self) -> set[str]:
        return {member.name for member in self.members if member.kind == "method"}

    def named(self, name: str) -> list[Member]:
        """The file's methods of this name."""
        return [member for member in self.first_declaring(name) if member.kind == "method"]

    def only_method(self, name: str, call: Place, *types: str) -> Member:
        """The only method with this name, and these types if given. Else raises Unrecognised."""
        found = [m for m in self.named(name) if not types or m.parameter_types == [*types]]
        if len(found) != 1:
            raise Unrecognised(call, f"expected one method {name} here, but found {len(found)}")
        return found[0]

    def containing(self, wanted: str) -> list[Member]:
        """The members whose code has a match of a regular expression."""
        search = re.compile(wanted).search
        return [m for m in self.members if search(self.skeleton, m.start, m.end)]

    def methods(self, *, containing: str = "") -> list[Node]:
        """The parsed methods whose code has a match of the regular expression `containing`."""
        return [member.node for member in self.containing(containing) if member.kind == "method"]

    def declaring(self, name: str) -> list[Member]:
        """The classes and members that declare this name."""
        found = self.first_declaring(name)
        # Only parsing tells `int a, b;` from `int a = f(x, b);`, so that is left for last.
        suspects = (m for m in self._fields_with_commas if m.name != name and name in m.names_used)
        further = [member for member in suspects if name in member.declared_names]
        return sorted(found + further, key=lambda member: member.start)

    def first_declaring(self, name: str) -> list[Member]:
        """The classes and members that declare this name, but not as the `b` of `int a, b;`."""
        return self._by_first_name.get(name, [])

    @cached_property
    def _by_first_name(self) -> dict[str, list[Member]]:
        found: dict[str, list[Member]] = {}
        for member in self.outline:
            found.setdefault(member.name, []).append(member)
        return found

    @cached_property
    def _fields_with_commas(self) -> list[Member]:
        return [m for m in self.members if m.kind == "field" and "," in m.skeleton]

    def mentioning(self, *names: str) -> list[Member]:
        """The members in whose code one of the names stands."""
        found = {member for name in names for member in self._mentioning_one(name)}
        return sorted(found, key=lambda member: member.start)

    def _mentioning_one(self, name: str) -> list[Member]:
        if name not in self._by_mention:  # many rules ask for the same names
            find = self.skeleton.find  # much quicker than asking each member
            suspects = (m for m in self.members if find(name, m.start, m.end) >= 0)
            self._by_mention[name] = [member for member in suspects if member.mentions(name)]
        return self._by_mention[name]

    def callers(self, member: Member) -> list[Member]:
        """The other members that mention this member's name."""
        return [each for each in self.mentioning(member.name) if each is not member]

    def is_live(self, member: Member) -> bool:
        """Whether a member may run. A private method that no live member calls cannot."""
        found = [member]
        for each in found:
            if each.kind != "method" or not each.head.mentions("private"):
                return True
            found += [caller for caller in self.callers(each) if caller not in found]
        member.require_valid_syntax()  # with a syntax error in its head, its name might be another
        return False

    def reached_from(
        self, starts: Iterable[Member], *, unless: Callable[[Member], bool] = lambda _: False
    ) -> list[Member]:
        """The `starts`, and the members that they name, however indirectly, in file order."""
        unseen: dict[str, list[Member]] = {}
        for member in self.members:
            unseen.setdefault(member.name, []).append(member)
        found = list(starts)
        for member in found:
            found += [m for n in member.names_used for m in unseen.pop(n, ()) if not unless(m)]
        return sorted(set(found), key=lambda member: member.start)
