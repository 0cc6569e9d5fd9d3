"""What a repair changes and what it relies on, to tell whether two are independent.

Independent repairs give the same text in either order, so they can be merged without being made
again. In doubt, two are not independent: that only costs time.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from patcher.edit import Edit
from patcher.engine.crashes import RunningRule
from patcher.engine.draft import Draft
from patcher.engine.examiner import paths_behind_repair
from patcher.engine.places import changed_members, overlap
from patcher.engine.result import Result
from patcher.files.sources import Sources
from patcher.imports import declared_imports
from patcher.java import JavaFile, Member, Place
from patcher.java.tokens import NAME
from patcher.tree import Tree

# The `x` of `int x = `, `List<T> x : ` or `int[] x)`. It also fits `return x;`, which is harmless.
_VARIABLE = re.compile(rf"[\w>\]]\s+({NAME})\s*[=;:,)]")


class Footprint:
    """Only repairs that share a file are looked at closely, so the details are found on demand."""

    def __init__(self, result: Result, sources: Sources) -> None:
        assert result.repair
        self._result = result
        self._repair = result.repair
        self._sources = sources
        self.paths = result.repair.paths
        self._only_read = paths_behind_repair(result, sources) - self.paths

    def disturbs(self, later: "Footprint") -> bool:
        """Whether the later repair might come out differently once this one is made."""
        if self.paths & later._only_read:
            return True
        shared = self.paths & later.paths
        if any(self._edited[path].clashes_with(later._edited[path]) for path in shared):
            return True
        return bool(shared) and self.touches(later._rests_on)

    def touches(self, places: Sequence[Place]) -> bool:
        return any(overlap(edited.spans, places) for edited in self._edited.values())

    @cached_property
    def _edited(self) -> dict[Path, "_EditedFile"]:
        repair = self._repair
        versions = zip(repair.edits, repair.files, strict=True)
        is_exact = bool(self._result.finding.matched)
        return {old.path: _EditedFile(old, new, repair.draft, is_exact) for old, new in versions}

    @cached_property
    def _rests_on(self) -> list[Place]:
        finding = self._result.finding
        return [*finding.at, *(finding.matched or _extent(self._result, self._sources))]


class _EditedFile:
    """What one repair does to one file. `is_exact` if its rule names all the code that it reads."""

    def __init__(self, before: JavaFile, after: JavaFile, draft: Draft, is_exact: bool) -> None:
        old, new = changed_members(before, after)
        edits = [edit for edit in draft.edits if edit.file is before]
        self.spans = [Place(*edit[:3]) if is_exact else _surroundings(edit) for edit in edits]
        self._members = set(old)
        if any(member.kind == "class" for member in old):
            self.spans.append(before.body)  # all its members may mean something else now

        self._names_used = {name for member in (*old, *new) for name in member.names_used}
        headers = set(map(_header, old)) ^ set(map(_header, new))
        self._members_declared = {m.name for m in (*old, *new) if _header(m) in headers}
        """The names of the members that come, go or get another header."""
        variables = {name for member in new for name in _VARIABLE.findall(member.skeleton)}
        variables.difference_update(*(member.names_used for member in old))
        self._new_variables = variables
        self._fresh_variables = {name for name in variables if not before.mentions(name)}
        """A fix that picks a name which the file does not have must see the other fix's pick."""

        self._imports_changed = declared_imports(before).keys() ^ declared_imports(after).keys()
        self._imports_needed = {each.name for each in draft.imports if each.file is before}

    def clashes_with(self, other: "_EditedFile") -> bool:
        if overlap(self.spans, other.spans):
            return True
        if self._fresh_variables & other._fresh_variables:
            return True
        if self._members & other._members and self._new_variables & other._new_variables:
            return True
        return self._redefines_a_name_of(other) or other._redefines_a_name_of(self)

    def _redefines_a_name_of(self, other: "_EditedFile") -> bool:
        if self._members_declared & other._names_used:
            return True
        # An import that both ask for means the same to both.
        imports = self._imports_changed - (self._imports_needed & other._imports_needed)
        simple_names = {name.rpartition(".")[2] for name in imports}
        return "*" in simple_names or bool(simple_names & other._names_used)


def _extent(result: Result, sources: Sources) -> Sequence[Place]:
    """The code that the rule says it depends on."""
    path = result.target.path
    tree = Tree(sources[path], sources.locating(result.target.located))
    with RunningRule(result.rule, path):
        return result.rule.rests_on(sources[path], tree)


def _header(member: Member) -> tuple[str, str]:
    """What its users depend on. For a field, that includes its value."""
    code = member.head if member.kind in ("class", "method") else member
    return member.owner, code.text


def _surroundings(edit: Edit) -> Place:
    """The member that holds an edit. For one between members, the members on both sides too."""
    members = edit.file.members
    start = max((m.start for m in members if m.start <= edit.start), default=edit.start)
    end = min((m.end for m in members if m.end >= edit.end), default=edit.end)
    return Place(edit.file, start, end)
