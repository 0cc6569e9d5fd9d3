"""A patch: a form's lines with their `-` and `+` in place, which is all that a simple rule needs.

Each text is a site, and must fit exactly once in the code that is in use. A line `@@ or` begins
another shape of the site. A line `+ import ...;` names an import that the new code needs.
A shape that begins with `@@ sound` is right as it stands: it must be there, and is never edited.
A text that begins with `@@ after NAME` adds a method or a field below the member of that name.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby, pairwise
from pathlib import Path

from patcher.edit import Edit, add_member_after
from patcher.errors import FileError
from patcher.form import Form, Match, fill, find_once
from patcher.imports import Import, is_visible
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.java.names import simple_name
from patcher.matching.hunks import CONTEXT, DiffLine, diff_line
from patcher.matching.pattern import ends_statement
from patcher.matching.pattern_errors import CallSite, PatternError, checked

_NEXT_SHAPE = r"(?m)^[ \t]*@@ or\b.*\n"
_SOUND = r"\s*@@ sound\b.*\n"
_AFTER = r"\s*@@ after ([\w$.]+)[ \t]*\n"
_IMPORT = r"\s*import\s+(.+);"


@checked
def patch_form(text: str, option: str = "A", never: str = "") -> Form:
    """One shape of a patch as a form, for a rule that has a detector of its own."""
    with CallSite().locating_errors():
        return Form.of_lines(_lines(text), option, never)


class NewMember:
    """A method or a field that a patch adds, below the member that `anchor` names."""

    def __init__(self, anchor: str, text: str, call_site: CallSite) -> None:
        self._anchor = anchor
        lines, self.imports = _without_imports(_marked_lines(text))
        if unmarked := next((line for line in lines if line.mark != "+"), None):
            raise PatternError("each line of a new member needs a `+`", unmarked.text)
        statements = _statements(line.text for line in lines)
        self.java = fill({}, *statements)
        self._signature = _only_member(self.java).signature
        self._form = Form(*statements)
        self._form.call_site = call_site

    def anchor_in(self, file: JavaFile) -> Member:
        """The member to add it below: the last, if there are overloads."""
        namesakes = file.first_declaring(simple_name(self._anchor))
        found = [m for m in namesakes if f".{m.full_name}".endswith(f".{self._anchor}")]
        if len({member.parent for member in found}) != 1:
            raise Unrecognised(file.classes[0].head, f"expected one class with {self._anchor}")
        return found[-1]

    def candidates(self, file: JavaFile) -> list[Member]:
        """The members that have its name and parameter types, in any class of the file."""
        namesakes = file.first_declaring(self._signature.partition("(")[0])
        return [member for member in namesakes if member.signature == self._signature]

    def is_in(self, file: JavaFile) -> bool:
        """Whether the file has this member already. Raises Unrecognised if its code differs."""
        owner = self.anchor_in(file).parent
        present = [member for member in self.candidates(file) if member.parent is owner]
        for member in present:
            _require_imports(self._form.match(member), self.imports)
        return bool(present)


class Patch:
    def __init__(self, texts: Sequence[str], before: str, option: str) -> None:
        self._texts = texts
        self._before = before
        self._option = option
        self._call_site = CallSite()

    @cached_property
    def _sites(self) -> list[dict[Form, list[str]]]:
        """For each site: its shapes, each with the imports that it needs."""
        with self._call_site.locating_errors():
            texts = (text for text in self._texts if not re.match(_AFTER, text))
            return [dict(map(self._shape, re.split(_NEXT_SHAPE, text))) for text in texts]

    @cached_property
    def _new_members(self) -> list[NewMember]:
        headings = filter(None, (re.match(_AFTER, text) for text in self._texts))
        with self._call_site.locating_errors():
            return [NewMember(h[1], h.string[h.end() :], self._call_site) for h in headings]

    @cached_property
    def _older_shapes(self) -> list[Form]:
        with self._call_site.locating_errors():
            return [self._sound_shape(text) for text in re.split(_NEXT_SHAPE, self._before)]

    def _shape(self, text: str) -> tuple[Form, list[str]]:
        """Parse one shape of a site into its form and the imports that it needs."""
        from patcher.matching.patch_checks import require_sound_patch  # most patches never run

        if heading := re.match(_SOUND, text):
            return self._sound_shape(text[heading.end() :]), []
        lines, imports = _without_imports(_lines(text))
        require_sound_patch(lines)
        form = Form.of_lines(lines, self._option)
        form.call_site = self._call_site
        return form, imports

    def _sound_shape(self, text: str) -> Form:
        lines = _marked_lines(text)
        if marked := next((line for line in lines if line.mark != CONTEXT), None):
            raise PatternError("a sound shape has no `-` or `+` line", marked.text)
        if not lines:
            raise PatternError("a sound shape needs a line of code", "@@ sound")
        form = Form(*_statements(line.text for line in lines))
        form.call_site = self._call_site
        return form

    def read(self, file: JavaFile) -> list[Match]:
        """The match of each site, stock or changed. Raises Unrecognised if one has none."""
        matches = [
            find_once([*site], _candidates(site, file) or _methods_in_use(file))
            for site in self._sites
        ]
        for match in (match for match in matches if match.option):
            _require_imports(match, self._imports(match))
        return matches

    @property
    def member_count(self) -> int:
        return len(self._new_members)

    def missing_members(self, file: JavaFile) -> list[NewMember]:
        """The new members that the file lacks. Raises Unrecognised if one has other code."""
        return [new for new in self._new_members if not new.is_in(file)]

    def has_any_site(self, file: JavaFile) -> bool:
        return _any_matches([form for site in self._sites for form in site if form.changes], file)

    def has_older_code(self, file: JavaFile) -> bool:
        return _any_matches(self._older_shapes, file)

    def first_change(self, match: Match) -> Place:
        """Where to report stock code: its first removed line, or the line beside an insertion."""
        block = match.form.changes[0].blocks(match.form.lines)[0]
        line = block.removed.start
        if block.removed or not block.goes_below:
            return match.at_line(line)
        if not match.form.lines[line - 1].startswith("..."):
            return match.at_line(line - 1)
        # The insertion follows a gap. Report the line below, or the one above if that is just `}`.
        return match.at_line(line - 2 if match.at_line(line).text.startswith("}") else line)

    def steps(self, file: JavaFile, matches: Sequence[Match]) -> Iterator[Edit | Import]:
        """Yield the edits and imports for each site that is stock, and each missing member."""
        for match in matches:
            if match.is_stock:
                yield from match.make(self._option)
                yield from (Import(file, name) for name in self._imports(match))
        for new in self.missing_members(file):
            yield add_member_after(new.anchor_in(file), new.java)
            yield from (Import(file, name) for name in new.imports)

    def members(self, file: JavaFile) -> list[Member]:
        """The members that may hold a site or be a new member. Empty if a site has no candidate."""
        by_site = [_candidates(site, file) for site in self._sites]
        added = [new.candidates(file) for new in self._new_members]
        return [member for members in by_site + added for member in members] if all(by_site) else []

    def _imports(self, match: Match) -> list[str]:
        return next(site[match.form] for site in self._sites if match.form in site)


def _without_imports(lines: Sequence[DiffLine]) -> tuple[list[DiffLine], list[str]]:
    """Split a text's lines into its code, and the names that its `+ import` lines give."""
    imports = {line: found[1] for line in lines if (found := re.fullmatch(_IMPORT, line.text))}
    for line in imports:
        if line.mark != "+":
            cause = "an import can only be added: unused ones go by themselves"
            raise PatternError(cause, line.text)
    return [line for line in lines if line not in imports], list(imports.values())


def _require_imports(match: Match, names: Iterable[str]) -> None:
    for name in names:
        if not is_visible(match.file, name):
            raise Unrecognised(match, f"expected `import {name};` for this code")


def _only_member(java: str) -> Member:
    """The method or field that some Java declares. Raises PatternError for anything else."""
    with suppress(FileError, ValueError):
        _, member = JavaFile(Path("New.java"), f"class New {{ {java}\n}}").outline
        if member.kind in ("method", "field"):
            return member
    raise PatternError("`@@ after` adds one whole method or field", java.partition("\n")[0])


def _candidates(site: Iterable[Form], file: JavaFile) -> list[Member]:
    """The members in use that have all the names of one of a site's shapes."""
    named = {member for form in site for member in form.members_in(file)}
    return sorted(filter(file.is_live, named), key=lambda member: member.start)


def _any_matches(forms: Sequence[Form], file: JavaFile) -> bool:
    return any(any(form.search(member)) for member in _candidates(forms, file) for form in forms)


def _methods_in_use(file: JavaFile) -> list[Member]:
    if not (members := [m for m in file.members if m.kind != "field" and file.is_live(m)]):
        raise Unrecognised(file.classes[0].head, "found no method in use")
    return members


def _marked_lines(text: str) -> list[DiffLine]:
    """Parse a shape's text into lines. As in a diff, a mark stands in the first column."""
    written = [line.rstrip() for line in text.split("\n") if line.strip()]
    margin = min((len(line) - len(line.lstrip()) for line in written), default=0)
    lines = [diff_line(line[margin:]) for line in written]
    for above, line in pairwise([DiffLine(CONTEXT, ";"), *lines]):
        is_marked = line.mark == CONTEXT and diff_line(line.text.lstrip()).mark != CONTEXT
        if is_marked and ends_statement(above.text):
            raise PatternError("a `-` or `+` must stand left of all the code", line.text)
    return lines


def _lines(text: str) -> list[DiffLine]:
    """Parse a shape that has `-` or `+` lines. A wrapped statement becomes one line."""
    lines = _marked_lines(text)
    if all(line.mark == CONTEXT for line in lines):
        raise PatternError("a patch needs a `-` or a `+` line", lines[0].text if lines else "")
    if all(line.mark == "+" for line in lines):
        raise PatternError("a `+` line needs a line of code right above or below it", lines[0].text)
    groups = groupby(lines, key=lambda line: line.mark)
    return [DiffLine(mark, s) for mark, group in groups for s in _statements(x.text for x in group)]


def _statements(lines: Iterable[str]) -> list[str]:
    """The lines, with those of a wrapped statement joined."""
    joined: list[str] = []
    for line in lines:
        if not joined or ends_statement(joined[-1]):
            joined.append(line)
        elif joined[-1].endswith("(") or line.lstrip().startswith("."):
            joined[-1] += line.lstrip()
        else:
            joined[-1] += f" {line.lstrip()}"
    return joined
