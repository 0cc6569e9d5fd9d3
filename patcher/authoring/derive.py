"""Work out the rewrites that a diff stands for, and prove them on the file that it came from."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from patcher.authoring.patch import AppliedDiff
from patcher.edit import in_order, splice
from patcher.errors import Decline, FileError
from patcher.imports import declared_imports
from patcher.java import JavaFile
from patcher.java.layout import indent_unit, indentation, next_line
from patcher.java.masking import Span
from patcher.java.tokens import logical_lines, words
from patcher.rewrite import Rewrite, Unmatched, judge, rewrite_all
from patcher.rule import State

# Lines of code on each side of a change. Less carries to more versions; more tells twins apart.
_CONTEXTS = (2, 3, 5, 8, 13, 1000)


class _Scope(NamedTuple):
    owner: str
    member: str
    span: Span


class _Region(NamedTuple):
    """Logical lines of the old text and of the new, and where they lie in the old."""

    scope: _Scope
    old: range
    new: range


class _Lines:
    """A file below its imports, as logical lines."""

    def __init__(self, file: JavaFile) -> None:
        ends = [end for _, end in declared_imports(file).values()]
        ends.append(file.skeleton.find(";") if file.package else -1)
        start = next_line(file.text, max(ends)) if max(ends) >= 0 else 0
        self.file = file
        self.lines = logical_lines(file.text[start:].rstrip() + "\n")
        self.starts = list(accumulate(map(len, self.lines), initial=start))

    @cached_property
    def words(self) -> list[str]:
        return words("".join(self.lines))

    @cached_property
    def unit(self) -> str:
        return indent_unit(self.file.skeleton)

    @cached_property
    def _all_scopes(self) -> list[_Scope]:
        members = [_Scope(m.owner, m.name, (m.start, m.end)) for m in self.file.members if m.name]
        types = [_Scope(c.full_name, "", (c.start, c.end)) for c in self.file.classes]
        return [*members, *reversed(types)]

    def text(self, lines: range) -> str:
        return "".join(self.lines[lines.start : lines.stop])

    def code_span(self, lines: range) -> Span:
        start, end = self.starts[lines.start], self.starts[lines.stop]
        code = self.file.code[start:end]
        return (
            (end - len(code.lstrip()), start + len(code.rstrip())) if code.strip() else (end, end)
        )

    def scopes(self, lines: range) -> list[_Scope]:
        """The member and the classes around these lines, innermost first."""
        start, end = self.code_span(lines)
        around = (s for s in self._all_scopes if s.span[0] <= start and end <= s.span[1])
        return [scope for scope in around if start < end or scope.span[0] < start]

    def line_number(self, index: int) -> int:
        return self.file.position(self.starts[index])[0]


def derive(diff: AppliedDiff) -> tuple[list[str], list[Rewrite]]:
    """The imports that a diff adds, and its rewrites with as little context as will do."""
    if diff.old.package != diff.new.package:
        raise diff.refusal(1, "changes the package")
    try:
        _ = diff.new.outline
    except FileError as error:
        raise diff.refusal(1, f"and the rest leave a file that does not parse: {error}") from None
    old, new = _Lines(diff.old), _Lines(diff.new)
    changes = list(_changes(diff, old, new))
    if old.words == new.words:
        raise diff.refusal(1, "changes only comments, layout or imports: there is no code to match")

    imports = sorted(declared_imports(diff.new).keys() - declared_imports(diff.old).keys())
    for context in _CONTEXTS:
        regions = _widened(changes, context, old)
        rewrites = [_rewrite(region, old, new) for region in regions]
        try:
            _prove(rewrites, old, new)
        except Decline as failure:
            index = rewrites.index(failure.rewrite) if isinstance(failure, Unmatched) else 0
            line = old.line_number((regions[index].old.start + regions[index].old.stop) // 2)
            refusal = diff.refusal(line, f"cannot be matched with certainty ({failure})")
        else:
            return imports, rewrites
    raise refusal


def _changes(diff: AppliedDiff, old: _Lines, new: _Lines) -> Iterator[_Region]:
    opcodes = SequenceMatcher(None, old.lines, new.lines, autojunk=False).get_opcodes()
    for tag, i1, i2, j1, j2 in opcodes:
        if tag == "equal":
            continue
        before, after = range(i1, i2), range(j1, j2)
        kept = {scope[:2] for scope in new.scopes(after)}
        if scopes := [scope for scope in old.scopes(before) if scope[:2] in kept]:
            yield _Region(scopes[0], before, after)
        elif words(old.text(before)) != words(new.text(after)):
            raise diff.refusal(old.line_number(i1), "adds, removes or renames a whole class")


def _widened(changes: list[_Region], context: int, old: _Lines) -> list[_Region]:
    """Add context to each change, and join the changes whose contexts meet."""

    def reach(indexes: range, scope: _Scope) -> int:
        taken = named = 0
        for count, index in enumerate(indexes, 1):
            start, end = old.code_span(range(index, index + 1))
            if named == context or not scope.span[0] <= start <= end <= scope.span[1]:
                break
            if start < end:
                taken = count
                named += bool(re.search(r"\w", old.file.code[start:end]))  # a brace tells little
        return taken

    regions: list[_Region] = []
    for scope, before, after in changes:
        up = reach(range(before.start - 1, -1, -1), scope)
        down = reach(range(before.stop, len(old.lines)), scope)
        start, new_start, stop = before.start - up, after.start - up, before.stop + down
        while regions and start < regions[-1].old.stop:
            earlier = regions.pop()
            if earlier.old.start <= start:
                start, new_start = earlier.old.start, earlier.new.start
            else:
                new_start = earlier.new.start - (earlier.old.start - start)
            stop = max(stop, earlier.old.stop)
            if earlier.scope != scope:
                scope = next((s for s in old.scopes(range(start, stop)) if not s.member), scope)
        new_stop = after.stop + stop - before.stop
        regions.append(_Region(scope, range(start, stop), range(new_start, new_stop)))
    return regions


def _rewrite(region: _Region, old: _Lines, new: _Lines) -> Rewrite:
    """The two texts, moved to the left margin and indented by two spaces a level."""
    sides = [text.split("\n")[:-1] for text in (old.text(region.old), new.text(region.new))]
    margin = min((indentation(line) for side in sides for line in side if line.strip()), key=len)

    def moved(line: str) -> str:
        indent = indentation(line)
        return (
            indent.removeprefix(margin).replace(old.unit, "  ") + line[len(indent) :]
        ).rstrip() + "\n"

    before, after = ("".join(map(moved, side)) for side in sides)
    return Rewrite(region.scope.owner, region.scope.member, before, after)


def _prove(rewrites: list[Rewrite], old: _Lines, new: _Lines) -> None:
    result = splice(old.file, in_order(rewrite_all(old.file, rewrites)))
    list(rewrite_all(new.file, rewrites))  # raises, naming the rewrite that is in doubt
    if judge(new.file, rewrites, "").state is not State.FIXED:
        raise Decline("the changed code still has the old form")
    if _Lines(result).words != new.words:
        raise Decline("the rewrites would not give the diff's result")
