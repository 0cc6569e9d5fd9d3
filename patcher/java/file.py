"""One Java file. Its outline is parsed at once, and a method's body only when a rule asks.

That keeps a check quick, and keeps syntax that the parser lacks from blocking a rule that
never reads it.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Collection
from functools import cached_property, lru_cache, partial
from itertools import accumulate, count
from operator import add
from pathlib import Path

from patcher.errors import FileError
from patcher.java.masking import Span, mask, method_bodies
from patcher.java.node import METHODS, Node

MAX_NESTING = 200

TYPES = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_MEMBERS = (
    *METHODS,
    "compact_constructor_declaration",
    "field_declaration",
    "constant_declaration",
    "static_initializer",
    "block",
)
_NAME = re.compile(r"[\w$]+")
_CONFLICT = re.compile(r"<<<<<<< ")

per_file = lru_cache(maxsize=1)
"""For an analysis that both a detector and a fix ask for: it then runs once for a file."""


class Member:
    """A method, constructor, field or initializer of any class in the file."""

    def __init__(self, head: Node) -> None:
        self.head = head
        """Its node in the outline, where a method's body is empty."""
        self.name = (head.field("declarator") or head).name
        self.span: Span = head.start, head.end

    @property
    def owner(self) -> str:
        """The class that declares it, as `Outer.Inner`."""
        return _qualified(self.head.ancestors(*TYPES))

    @cached_property
    def names_used(self) -> set[str]:
        return set(_NAME.findall(self.head.file.skeleton, *self.span))

    @cached_property
    def node(self) -> Node:
        """The whole member, parsed. A syntax error in it is an error of the run."""
        file, (start, end) = self.head.file, self.span
        brackets = re.findall(r"[(){}\[\]]", file.skeleton[start:end])
        if max(accumulate(1 if b in "({[" else -1 for b in brackets), default=0) > MAX_NESTING:
            raise file.error(start, f"{self.name} is nested more than {MAX_NESTING} levels deep")
        opening = "record R() {"
        root = Node.parse(
            file, f"{opening}{file.code[start:end]}}}", partial(add, start - len(opening))
        )
        if errors := root.syntax_errors():
            first = min(errors, key=lambda error: (error.end, -error.start))
            raise file.error(max(start, first.start), f"syntax error in {self.name}")
        return root.children[0]["body"].children[0]


class JavaFile:
    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text
        self.code, self.skeleton, self.comments = mask(text)
        self._searches: dict[str, list[Member]] = {}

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
        """Line and column, from 1. Lines end as Java says: not at a form feed or U+2028."""
        before = self.text[:offset].removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        return before.count("\n") + 1, len(before) - before.rfind("\n")

    def error(self, offset: int, cause: str) -> FileError:
        return FileError(self.path, f"line {self.position(offset)[0]}: {cause}")

    def comments_in(self, start: int, end: int) -> list[Span]:
        first, last = bisect_left(self.comments, (start,)), bisect_left(self.comments, (end,))
        return self.comments[first:last]

    def mentions(self, *names: str, within: Span | None = None) -> bool:
        """Whether one of the names stands in the code, outside comments and literals."""
        start, end = within or (0, len(self.skeleton))
        for name in names:
            at = self.skeleton.find(name, start, end) if name else -1
            while at >= 0:
                stop = at + len(name)
                before, after = self.skeleton[at - 1 : at], self.skeleton[stop : stop + 1]
                if not _in_name(before) and not _in_name(after):
                    return True
                at = self.skeleton.find(name, at + 1, end)
        return False

    def unused_name(self, name: str, within: Node | None = None) -> str:
        candidates = (f"{name}{n}" if n > 1 else name for n in count(1))
        return next(c for c in candidates if not (within or self).mentions(c))

    @cached_property
    def package(self) -> str:
        declared = re.search(r"\bpackage\s([\w$.\s]+);", self.skeleton)
        return "".join(declared[1].split()) if declared else ""

    @cached_property
    def outline(self) -> Node:
        """The whole file with its methods' bodies left empty."""
        if marker := _CONFLICT.search(self.skeleton):
            raise self.error(marker.start(), "conflict markers; finish the merge first")
        try:
            bodies = method_bodies(self.skeleton)
        except ValueError as unbalanced:
            raise FileError(self.path, str(unbalanced)) from None
        starts, ends = [0, *(end for _, end in bodies)], [*(start for start, _ in bodies), None]
        pieces = [self.code[start:end] for start, end in zip(starts, ends, strict=True)]
        joints = list(accumulate(map(len, pieces[:-1]), initial=0))

        def place(offset: int) -> int:
            piece = bisect_right(joints, offset) - 1
            return starts[piece] + offset - joints[piece]

        outline = Node.parse(self, "".join(pieces), place)
        if not any(child.kind in TYPES for child in outline.children):
            raise FileError(self.path, "it declares no class: the file is cut short, or not Java")
        return outline

    @cached_property
    def members(self) -> list[Member]:
        members: list[Member] = []
        for head in self.outline.all(*_MEMBERS):
            if not members or head not in members[-1].head:
                members.append(Member(head))
        return members

    @property
    def types(self) -> list[tuple[str, Node]]:
        """The classes in the outline, each with its name as `Outer.Inner`."""
        found = self.outline.all(*TYPES)
        return [(_qualified([node, *node.ancestors(*TYPES)]), node) for node in found]

    @cached_property
    def damage(self) -> list[Node]:
        """The syntax errors outside the bodies of methods."""
        return self.outline.syntax_errors()

    def methods(self, *, containing: str = "", reached_from: Collection[str] = ()) -> list[Node]:
        """Parse the methods whose code has a match of the regular expression `containing`.

        With `reached_from`, only those of these names and what they call, however indirectly.
        If the file declares none of the names, a fork has renamed them, and every method counts.
        """
        self.require_intact("|".join(filter(None, [containing, *reached_from])))
        roots = {method.name for method in self._methods} & set(reached_from)
        found = self._methods_containing(containing)
        unreached = self._unreached({method.name for method in found}, roots) if roots else ()
        return [method.node for method in found if method.name not in unreached]

    def method(self, name: str) -> Node | None:
        """Parse the first method of this name."""
        return next((method.node for method in self._methods if method.name == name), None)

    @cached_property
    def _methods(self) -> list[Member]:
        return [member for member in self.members if member.head.kind in METHODS]

    def _methods_containing(self, wanted: str) -> list[Member]:
        if wanted not in self._searches:
            search = re.compile(wanted).search
            self._searches[wanted] = [m for m in self._methods if search(self.skeleton, *m.span)]
        return self._searches[wanted]

    def _unreached(self, wanted: set[str], roots: set[str]) -> set[str]:
        """Follow the calls from the roots, for no longer than a wanted name is missing."""
        unvisited: dict[str, list[Member]] = {}
        for method in self._methods:
            unvisited.setdefault(method.name, []).append(method)
        missing, pending = wanted - roots, deque(roots)
        while missing and pending:
            for method in unvisited.pop(pending.popleft(), ()):
                callees = unvisited.keys() & method.names_used
                missing -= callees
                pending += callees
        return missing

    def require_intact(self, wanted: str) -> None:
        """Refuse a broken outline if the break may hide a method that matches `wanted`."""
        if not self.damage:
            return
        intact = [
            member.span
            for member in self.members
            if member.head.kind in METHODS and not member.head.syntax_errors()
        ]
        for error in self.damage:
            # A method right after an error may be the tail of a broken signature.
            past = len(self.text) - len(self.skeleton[error.end :].lstrip()) + 1
            start = max((end for _, end in intact if end <= error.start), default=0)
            end = min((start for start, _ in intact if start >= past), default=len(self.text))
            is_in_class = error.end > self.skeleton.find("{")
            if is_in_class and re.search(wanted, self.skeleton[start:end]):
                raise self.error(error.start, "syntax error")


def _qualified(innermost_first: list[Node]) -> str:
    return ".".join(node.name for node in reversed(innermost_first))


def _in_name(character: str) -> bool:
    return character.isalnum() or character in ("_", "$")
