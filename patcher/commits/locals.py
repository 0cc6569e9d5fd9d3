"""Recognise a hunk's locals by their declarations, in a member that may have renamed them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from patcher.commits.hunk import Hunk
from patcher.commits.model import Rewrite
from patcher.java import Member
from patcher.java.tokens import is_name, tokens, words
from patcher.java.variables import Local
from patcher.matching.tolerances import can_be_var

_LONGEST_DECLARATION = 16  # tokens
_MOST_RENAMINGS = 24

Renaming = dict[str, str]
"""From a local's name in the source to its name in this member."""


class LocalDeclaration(NamedTuple):
    """The declaration of a local or a parameter, as tokens."""

    text: str
    """As `Source.locals` stores it: `int sum = 0`."""
    type: list[str]
    name: str
    rest: list[str]

    @staticmethod
    @cache
    def read(text: str) -> LocalDeclaration:
        found = words(text)
        stop = next((at for at, word in enumerate(found) if word in ("=", ":")), len(found))
        name = max(at for at in range(stop) if found[at] not in ("[", "]"))
        return LocalDeclaration(text, found[:name], found[name], found[name + 1 :])

    @staticmethod
    def of(local: Local) -> LocalDeclaration:
        code = local.name.file.code
        last = local.declarator.field("value") or local.name
        shown = tokens(code, local.name.start, last.end)[:_LONGEST_DECLARATION]
        text = code[local.name.start : shown[-1].end].partition('"""')[0]
        on_one_line = re.sub(r"\s*\n\s*", " ", f"{local.type or ''} {text}")
        return LocalDeclaration.read(on_one_line.strip())

    @property
    def lookup_key(self) -> tuple[str, ...]:
        """The tokens after the name, with identifiers blanked, as a key to find similar ones.

        `int n = a.size()` and `int count = b.size()` have the same key.
        """
        return tuple("" if is_name(word) else word for word in self.rest)

    def is_like(self, other: LocalDeclaration, renamed: Collection[str] = ()) -> bool:
        """Whether `other` could be this declaration under another name.

        `int sum = 0` is like `int total = 0` and `var total = 0`, but not like `int total = 1`. A
        variable in `renamed` may have another name in the initial value too.
        """
        has_same_type = (
            self.type == other.type
            or self.type == ["var"]
            or (other.type == ["var"] and can_be_var(self.type, self.rest))
        )
        if not has_same_type or len(self.rest) != len(other.rest):
            return False
        pairs = zip(self.rest, other.rest, strict=True)
        return all(own == word or (own in renamed and is_name(word)) for own, word in pairs)


def read_declarations(stored: Iterable[str]) -> list[LocalDeclaration]:
    return [LocalDeclaration.read(text) for text in stored]


class DeclaredLocals:
    """A member's parameters and locals, indexed so that no hunk has to go through them all."""

    def __init__(self, member: Member) -> None:
        self._all = [LocalDeclaration.of(local) for local in _own_locals(member)]
        self.parameters = (
            self._all[: len(member.parameter_types)] if member.kind == "method" else []
        )
        self.by_name: dict[str, list[LocalDeclaration]] = {}
        self._by_key: dict[tuple[str, ...], list[int]] = {}
        for at, each in enumerate(self._all):
            self.by_name.setdefault(each.name, []).append(each)
            self._by_key.setdefault(each.lookup_key, []).append(at)

    def like(
        self, models: Sequence[LocalDeclaration], renamed: Collection[str]
    ) -> list[LocalDeclaration]:
        """The member's declarations that are like any of `models`, from top to bottom."""
        found = {
            at
            for model in models
            for at in self._by_key.get(model.lookup_key, ())
            if model.is_like(self._all[at], renamed)
        }
        return [self._all[at] for at in sorted(found)]


declared_in = lru_cache(maxsize=16)(DeclaredLocals)


def _own_locals(member: Member) -> list[Local]:
    if member.kind == "class":
        return []
    found = [local for same_name in member.node.locals.declared.values() for local in same_name]
    if member.kind != "method":  # a field's own name is no local
        found = [local for local in found if local.name not in member.head]
    return sorted(found, key=lambda local: local.name.start)


def renamed_hunks(rewrite: Rewrite, member: Member, is_done: bool) -> list[Hunk]:
    """The hunk under each likely renaming of its locals in this member. Empty if none."""
    renamings = _renamings(read_declarations(rewrite.locals(is_done)), member, rewrite.hunk)
    return list(dict.fromkeys(rewrite.hunk.renamed(renaming) for renaming in renamings))


def _renamings(source: list[LocalDeclaration], member: Member, hunk: Hunk) -> list[Renaming]:
    """Guess what the member calls the source's locals whose names it no longer has.

    If the source had `int sum = 0;` and the member has `int total = 0;` instead, the result is
    `[{"sum": "total"}]`. If it also has `int n = 0;`, there are two guesses. Only the guesses that
    rename the most locals are kept, and none if there are too many to try.
    """
    gone = [each for each in source if each.name not in member.names_used]
    if not gone:
        return []
    # A value may name other variables that were renamed too.
    renamed = {word for each in gone for word in words(each.text) if is_name(word)}
    renamed -= member.names_used
    taken = {each.name for each in source} | _variables_in(hunk)

    renamings: list[Renaming] = [{}]
    for old in {each.name: each for each in reversed(gone)}.values():
        new_names = _new_names(old, source, declared_in(member), renamed) - taken
        longer = [
            renaming | {old.name: name}
            for renaming in renamings
            for name in sorted(new_names - {*renaming.values()})
        ]
        alike = {each.name for each in gone if old.is_like(each, renamed)}
        if len(alike) > len(new_names):  # too few new names for all, so this local may get none
            renamings = longer + renamings
        elif longer:
            renamings = longer
        if len(renamings) > _MOST_RENAMINGS:
            return []
    most = max(map(len, renamings))
    return [renaming for renaming in renamings if renaming and len(renaming) == most]


def _variables_in(hunk: Hunk) -> set[str]:
    return {
        word
        for side in (hunk.old, hunk.new)
        for at, word in enumerate(side.words)
        if side.is_variable(at)
    }


def _new_names(
    old: LocalDeclaration, source: list[LocalDeclaration], here: DeclaredLocals, renamed: set[str]
) -> set[str]:
    """The names that a local may have been renamed to. A parameter must keep its position."""
    alike = {each.name for each in here.like([old], renamed)}
    rank = _rank(old.name, source)
    misplaced = {each.name for each in here.parameters if _rank(each.name, here.parameters) != rank}
    return alike - misplaced


def moved_parameter(stored: Sequence[str], member: Member) -> str | None:
    """The name of a parameter that has changed places with one of the same type, or None.

    For example, the source had `copy(int from, int to)`, and this is `copy(int to, int from)`.
    """
    source = read_declarations(stored)
    known = {each.name for each in source}
    if not member.head.mentions(*known):
        return None
    parameters = declared_in(member).parameters
    for each in parameters:
        if each.name in known and _rank(each.name, parameters) != _rank(each.name, source):
            return each.name
    return None


def _rank(name: str, declared: list[LocalDeclaration]) -> int:
    """How many earlier variables are declared like this one: 1 for `b` in `(int a, int b)`."""
    at = [each.name for each in declared].index(name)
    return sum(each.is_like(declared[at]) for each in declared[:at])
