"""What a rule is made of. Each module in `rules/` builds one `Rule`, named `rule`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from patcher.edit import Edit
from patcher.errors import Decline
from patcher.imports import Import
from patcher.java import JavaFile, Node
from patcher.tree import Tree

__all__ = ["Decline", "Finding", "Option", "Remainder", "Rule", "State", "Steps"]


class State(StrEnum):
    AFFECTED = "affected"
    PARTIAL = "partial"
    FIXED = "fixed"
    ABSENT = "absent"


class Finding(NamedTuple):
    """What a rule says of a file."""

    state: State
    message: str
    at: Sequence[Node] = ()
    option: str | None = None
    """The letter of the option that the file already has, in whole or in part."""

    @property
    def is_open(self) -> bool:
        return self.state in (State.AFFECTED, State.PARTIAL)


class Remainder(NamedTuple):
    """Yielded by a fix that mends some of a finding's places and declines the others."""

    reason: str


Steps = Iterable[Edit | Import | Remainder]
Detector = Callable[[JavaFile, Tree], Finding]
Fix = Callable[[JavaFile, Tree], Steps]


class Option(NamedTuple):
    letter: str
    title: str
    fix: Fix
    danger: str | None
    """What makes the option unsafe, if it is."""


class Rule:
    """One bug. `about`, and the docstring of each option's fix, are what `explain` prints."""

    detect: Detector

    def __init__(
        self, name: str, *, file: str, summary: str, about: str | None, recommended: str = "A"
    ) -> None:
        self.name = name
        self.file = file
        self.summary = summary
        self.about = (about or summary).strip()
        self.recommended = recommended
        self.options: dict[str, Option] = {}
        self.module_path = ""

    def detector(self, detect: Detector) -> Detector:
        self.detect = detect
        return detect

    def option(self, letter: str, title: str, *, danger: str | None = None) -> Callable[[Fix], Fix]:
        def register(fix: Fix) -> Fix:
            self.options[letter] = Option(letter, title, fix, danger)
            return fix

        return register
