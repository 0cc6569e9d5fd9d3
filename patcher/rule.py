"""What a rule is made of. Each module in `rules/` builds one `Rule`, named `rule`."""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from patcher.edit import Edit
from patcher.errors import Decline
from patcher.form import Match
from patcher.imports import Import
from patcher.java import JavaFile, Place
from patcher.matching.pattern_errors import CallSite, checked
from patcher.patch import Patch
from patcher.tree import Tree, is_at_least

__all__ = ["Commit", "Decline", "Finding", "Option", "Remainder", "Rule", "State", "Steps"]

VERSION = r"\d+(\.\d+)*"


class State(StrEnum):
    """From the worst to the best. Only the engine says `accepted`, in the place of `unknown`."""

    AFFECTED = "affected"
    PARTIAL = "partial"
    UNKNOWN = "unknown"
    ACCEPTED = "accepted"
    FIXED = "fixed"
    ABSENT = "absent"


class Finding(NamedTuple):
    """What a rule says of a file."""

    state: State
    message: str
    at: Sequence[Place] = ()
    option: str | None = None
    """The letter of the option that the file already has, in whole or in part."""
    rests_on: Sequence[Place] = ()
    """The code that decides an `unknown`, for `patcher accept`. Empty means the whole file."""

    @property
    def is_bug(self) -> bool:
        return self.state in (State.AFFECTED, State.PARTIAL)

    @property
    def is_unrecognised(self) -> bool:
        return self.state in (State.UNKNOWN, State.ACCEPTED)

    @property
    def is_open(self) -> bool:
        """Whether the finding needs the user's attention: a bug, or code that is `unknown`."""
        return self.is_bug or self.state is State.UNKNOWN


class Remainder(NamedTuple):
    """Yielded by a fix that mends some of a finding's places and declines the others."""

    reason: str


Steps = Iterable[Edit | Import | Remainder]
Detector = Callable[[JavaFile, Tree], Finding]
Extent = Callable[[JavaFile, Tree], Sequence[Place]]
Fix = Callable[[JavaFile, Tree], Steps]
SiteCheck = Callable[..., None]
"""Takes the Match of each of a patch's sites."""


class Option(NamedTuple):
    letter: str
    title: str
    fix: Fix
    danger: str | None
    """What makes the option unsafe, if it is."""
    drawback: str | None = None
    """What a user who got it from a bare `--fix LETTER` should know, as in "misses ..."."""


class Commit(NamedTuple):
    """The commit that a rule was made from."""

    id: str
    subject: str
    author: str
    """As `Name <address>`."""


class Rule:
    """One bug. `about`, and the docstring of each option's fix, are what `explain` prints."""

    detect: Detector

    @checked
    def __init__(
        self,
        name: str,
        *,
        file: str,
        summary: str,
        about: str | None,
        recommended: str = "A",
        default: bool = True,
        caution: str = "",
        paths: Sequence[str] = (),
        commit: Commit | None = None,
    ) -> None:
        if not re.fullmatch(r"[^/\\*]+\.java", file):
            raise CallSite().error(f'`file` must be a bare name such as "Shop.java", not {file!r}')
        self._module_globals = CallSite().globals
        rules = (each for each in self._module_globals.values() if isinstance(each, Rule))
        if any(rule._module_globals is self._module_globals for rule in rules):
            raise CallSite().error("a module has one rule: write this one in a file of its own")
        self.name = name
        self.file = file
        self.summary = summary
        self.about = (about or summary).strip()
        self.recommended = recommended
        self.is_default = default
        """Whether the rule runs without being named by `--select` or `require`."""
        self.caution = caution
        """One line that holds for every option. `apply` prints it."""
        self.paths = paths
        """For a rule that is judged once per tree: its files, where they were first seen."""
        self.commit = commit
        self.is_generated = False
        """Whether `patcher new` made the rule, which then cannot tell missing from moved code."""
        self.rests_on: Extent = _whole_file
        self.undo: Fix | None = None
        """Takes the fix out again, so that an earlier fix can be recognised beneath it."""
        self.options: dict[str, Option] = {}
        self.folder, self.module_path = Path(), ""

    @checked
    def patch(
        self,
        title: str,
        *sites: str,
        before: str = "",
        needs: str = "",
        since: str = "",
        check_tree: Callable[[JavaFile, Tree], None] = lambda file, tree: None,
        check: SiteCheck = lambda *sites: None,
        check_edit: SiteCheck = lambda *sites: None,
        cost: str = "",
    ) -> None:
        """Give the rule its detector, its extent and its option A, all from a patch's sites.

        `before` is the code from before the bug, `needs` has names that the bug cannot do without,
        and `since` is its first version. A file without a site is `absent` if those all agree.
        `check_tree` runs first. It and `check` may raise Unrecognised, and `check_edit` Decline.
        `explain` prints `cost`.
        """
        if not sites:
            raise CallSite().error('the patch has no site: write rule.patch("Title", """...""")')
        if since and not re.fullmatch(VERSION, since):
            raise CallSite().error(f'`since` must be a version such as "9.10", not {since!r}')
        patch = Patch(sites, before, "A")
        needed = needs.split()

        def is_absent(file: JavaFile, tree: Tree) -> bool:
            if not (before or needed) or file.mentions(*needed):
                return False
            if since and is_at_least(tree.version, since):
                return False
            return not patch.has_any_site(file) and (not before or patch.has_older_code(file))

        @self.detector
        def detect(file: JavaFile, tree: Tree) -> Finding:
            check_tree(file, tree)
            if is_absent(file, tree):
                has = "the code from before the bug" if before else f"no {' or '.join(needed)}"
                return Finding(State.ABSENT, f"this version has {has}")
            matches = patch.read(file)
            check(*matches)
            return _patch_finding(patch, file, matches, self.summary)

        @self.option("A", title)
        def fix(file: JavaFile, tree: Tree) -> Steps:
            matches = patch.read(file)
            check_edit(*matches)
            return patch.steps(file, matches)

        fix.__doc__ = cost
        if self.rests_on is _whole_file:
            self.rests_on = lambda file, tree: patch.members(file)

    @checked
    def detector(self, detect: Detector) -> Detector:
        if hasattr(self, "detect"):
            raise CallSite().error(
                "the rule already has a patch or a detector. Give all its sites to one "
                "rule.patch(title, first, second), or write a second rule in a file of its own"
            )
        self.detect = detect
        return detect

    @checked
    def extent(self, rests_on: Extent) -> Extent:
        """Name the code that `patcher accept` vouches for, where the detector does not know it."""
        self.rests_on = rests_on
        return rests_on

    @checked
    def option(
        self, letter: str, title: str, *, danger: str | None = None, drawback: str | None = None
    ) -> Callable[[Fix], Fix]:
        def register(fix: Fix) -> Fix:
            if letter in self.options:
                raise CallSite().error(f"the rule already has option {letter}: use another letter")
            self.options[letter] = Option(letter, title, fix, danger, drawback)
            return fix

        return register


def _whole_file(file: JavaFile, tree: Tree) -> Sequence[Place]:
    return ()


def _patch_finding(patch: Patch, file: JavaFile, matches: list[Match], summary: str) -> Finding:
    to_change = [match for match in matches if match.form.changes]
    stock = [patch.first_change(match) for match in matches if match.is_stock]
    missing = [new.anchor_in(file).head for new in patch.missing_members(file)]
    if not (stock or missing):
        return Finding(State.FIXED, "the fix is there", to_change or matches, "A")
    if len(stock) + len(missing) < len(to_change) + patch.member_count:
        message = f"only part of the fix is there: {summary}"
        return Finding(State.PARTIAL, message, stock or missing, "A")
    return Finding(State.AFFECTED, summary, stock or missing)
