"""What a fix yields, and how that becomes the edits to splice into each file."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.edit import Edit, close_gap, in_order
from patcher.engine.crashes import RunningRule
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.imports import Import, import_edits
from patcher.java import JavaFile
from patcher.rule import Option, Remainder, Rule
from patcher.tree import Tree


class Draft(NamedTuple):
    """What an option would change. Nothing has checked it yet."""

    edits: Sequence[Edit]
    """Those of the rule's own target come first. The import lines are not among them."""
    imports: Sequence[Import]
    remainder: str | None
    """Why some of the finding's places stay open, if any do."""

    @property
    def files(self) -> list[JavaFile]:
        return list(dict.fromkeys(edit.file for edit in self.edits))


def draft(rule: Rule, option: Option, path: Path, sources: Sources) -> Draft:
    """Run an option's fix. Raises Decline if it offers no edit."""
    target = sources[path]
    with RunningRule(rule, path):
        steps = list(option.fix(target, Tree(target, sources)))
        if not all(isinstance(step, Edit | Import | Remainder) for step in steps):
            raise TypeError("a fix may only yield Edit, Import and Remainder")
    edits = [step for step in steps if isinstance(step, Edit)]
    imports = [step for step in steps if isinstance(step, Import)]
    remainder = "; ".join(step.reason for step in steps if isinstance(step, Remainder))
    if not edits:
        raise Decline(remainder or f"option {option.letter} has nothing more to change")
    edits.sort(key=lambda edit: edit.file is not target)
    return Draft(edits, imports, remainder or None)


def final_edits(file: JavaFile, drafts: Iterable[Draft]) -> list[Edit]:
    """All that these drafts do to a file, from top to bottom, with its import lines kept in step.

    Raises Decline if two edits overlap, or an import cannot be added.
    """
    edits: list[Edit] = []
    needed: list[Import] = []
    for each in drafts:
        edits += (edit for edit in each.edits if edit.file is file)
        needed += (wanted for wanted in each.imports if wanted.file is file)
    edits = in_order(edits)
    with_imports = in_order([*import_edits(file, needed, edits), *edits])
    return in_order(map(close_gap, with_imports))
