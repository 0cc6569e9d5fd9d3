"""Turn a file's old and new text into rewrites, and check that they reproduce the change."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from patcher.authoring.describe import described
from patcher.commits.guard import import_users
from patcher.commits.hunk import RangePair, compare
from patcher.commits.miss import Unmatched
from patcher.commits.model import Located
from patcher.edit import in_order, past_comment, splice
from patcher.errors import Decline
from patcher.imports import declared_imports, is_visible
from patcher.java import JavaFile, Member
from patcher.java.layout import indent_unit, indentation, line_start, next_line
from patcher.java.names import simple_name
from patcher.java.tokens import logical_lines, words
from patcher.rewrite import FileChange, Rewrite, Source, judge_files, rewrite_all
from patcher.rule import State

# Lines of context to try, in order. Fewer match more versions; more tell similar places apart.
_CONTEXTS = (2, 3, 5, 8, 13, 100_000)


class _MemberDiff(NamedTuple):
    """The old and the new lines of a member, or of a class's declaration up to its `{`.

    They are *logical lines*: a comment or a text block that spans several lines counts as one.
    """

    rewrite: Rewrite
    """Names the member. Its `before` and `after` are still empty."""
    old: list[str]
    new: list[str]


def edited_change(path: str, old: JavaFile, new: JavaFile) -> FileChange | None:
    """Work out the rewrites that turn `old` into `new`. None if no code changes.

    Each rewrite starts with little context, and gets more until it can be matched. Raises Decline
    if no amount is enough, if the rewrites do not reproduce the change, or if the package changes.
    """
    if old.package != new.package:
        raise Decline("it changes the package")
    diffs = list(_member_diffs(old, new, None, None))
    swaps = _swapped_imports(old, new)
    if not swaps and all(words("".join(p.old)) == words("".join(p.new)) for p in diffs):
        return None
    unit = indent_unit(new.skeleton)
    tries = Counter[tuple[str, str]]()  # a member that cannot be matched gets more context
    while True:
        rewrites = [
            rewrite
            for diff in diffs
            for rewrite in _rewrites(diff, _CONTEXTS[tries[diff.rewrite.key]], unit)
        ]
        try:
            rewrites = described(rewrites, old, new)
            change = FileChange(path, old.package, rewrites, swaps, _links(rewrites, new))
            change = change._replace(users=import_users(new, swaps))
            _require_same_result(change, old, new)
        except Unmatched as failure:
            tries[failure.rewrite.key] += 1
            if tries[failure.rewrite.key] == len(_CONTEXTS):
                raise
        else:
            return change


def added_change(path: str, new: JavaFile) -> FileChange:
    unit = indent_unit(new.skeleton)
    rewrites: list[Rewrite] = []
    for member in _child_members(new, None):
        lines = logical_lines(new.text[member.start : member.end] + "\n")
        diff = _MemberDiff(Rewrite("", member.name, "", "", source=Source()), [], lines)
        rewrites += _rewrites(diff, 0, unit)
    return FileChange(path, new.package, rewrites, kind="added")


def _swapped_imports(old: JavaFile, new: JavaFile) -> dict[str, str]:
    """Map each new import that changes what an existing name means to the import it replaces.

    Changing `import java.util.Date;` to `import java.sql.Date;` gives
    `{"java.sql.Date": "java.util.Date"}`. The value is empty if no import is removed.
    """
    before = declared_imports(old)
    after = declared_imports(new)
    swaps = {}
    for name in sorted(after.keys() - before.keys()):
        simple = simple_name(name)
        if simple == "*" or is_visible(old, name):
            continue
        gone = [each for each in before if each.endswith(f".{simple}") and each not in after]
        is_own = any(member.name == simple for member in old.outline)
        is_used = old.body.has_bare(simple) and new.body.has_bare(simple)
        if is_used and (gone or not (is_own or name.startswith("static "))):
            swaps[name] = gone[0] if gone else ""
    return swaps


def _links(rewrites: Sequence[Rewrite], new: JavaFile) -> tuple[str, ...]:
    """The imports of the classes that new javadoc links to."""

    def linked(text: str) -> set[str]:
        links = re.findall(r"\{@(?:link|value)[^}]*|@(?:see|throws)\s+\S+|(?<=\s)\[[^]]*", text)
        return set(re.findall(r"\w+", " ".join(links)))

    names = {name for each in rewrites for name in linked(each.after) - linked(each.before)}
    return tuple(name for name in declared_imports(new) if simple_name(name) in names)


# From two files to the members that differ.


def _member_diffs(
    old: JavaFile, new: JavaFile, was: Member | None, now: Member | None
) -> Iterator[_MemberDiff]:
    """Yield a diff for each member that differs between the class `was` and the class `now`.

    If both are None, compare the files' top-level classes.
    """
    before = _child_members(old, was)
    after = _child_members(new, now)
    pairs = _pairs(before, after)
    if was and now:
        where = _rewrite_in(was, now)
        if not _splits_by_member(before, after, pairs):
            yield _MemberDiff(where, _lines(was), _lines(now))
            return
        yield _MemberDiff(where, _lines(was, was.head.end + 1), _lines(now, now.head.end + 1))

    for member, follows in _unpaired(before, {each: each for each in pairs}):
        yield _MemberDiff(_rewrite_of_whole(member, follows), _lines(member), [])
    for member, follows in _unpaired(after, {b: a for a, b in pairs.items()}):
        lines = _lines(member, with_blank_lines=True)
        below = next((m for m in after if m.start > member.start), None)
        kept_below = (a for a, b in pairs.items() if b is below and _follows_blank_line(b))
        if not all(map(_follows_blank_line, kept_below)):
            lines.append("\n")  # the blank line below it is new too
        yield _MemberDiff(_rewrite_of_whole(member, follows), [], lines)
    for a, b in pairs.items():
        if _child_members(old, a) or _child_members(new, b):
            is_body = a.kind == "class" or (a.text.endswith("}") and b.text.endswith("}"))
            if is_body:
                yield from _member_diffs(old, new, a, b)
                continue
        if (lines := _lines(a)) != (changed := _lines(b)):
            yield _MemberDiff(_rewrite_in(a, b), lines, changed)


def _child_members(file: JavaFile, parent: Member | None) -> list[Member]:
    is_leaf = parent and parent.kind not in ("class", "constant")
    return [] if is_leaf else [member for member in file.outline if member.parent is parent]


def _pairs(before: list[Member], after: list[Member]) -> dict[Member, Member]:
    """Map each old member to its new version: the one with its signature, or else its name."""
    pairs: dict[Member, Member] = {}
    for by in ("signature", "name"):
        free: dict[tuple[str, str], list[Member]] = {}
        taken = set(pairs.values())
        for member in (member for member in after if member not in taken):
            free.setdefault((member.kind, getattr(member, by)), []).append(member)
        for member in (member for member in before if member not in pairs):
            if matches := free.get((member.kind, getattr(member, by))):
                pairs[member] = matches.pop(0)
    return {member: pairs[member] for member in before if member in pairs}


def _splits_by_member(
    before: list[Member], after: list[Member], pairs: dict[Member, Member]
) -> bool:
    """Whether a class's change can be stored as a separate diff for each member.

    It cannot if members whose order matters are reordered, as when `int a; int b;` becomes
    `int b; int a;`. Nor can it if an added or removed member is an enum constant or an initializer
    block, is inside such a constant or block, or comes next after one.
    """
    ordered = [b for b in pairs.values() if b.kind not in ("method", "class")]
    if any(a.start > b.start for a, b in pairwise(ordered)):
        return False
    unpaired = [
        *_unpaired(before, {each: each for each in pairs}),
        *_unpaired(after, {each: each for each in pairs.values()}),
    ]
    kinds = (
        each.kind for member, above in unpaired for each in (member, above, member.parent) if each
    )
    return {"constant", "initializer"}.isdisjoint(kinds)


def _unpaired(
    members: list[Member], paired: dict[Member, Member]
) -> Iterator[tuple[Member, Member | None]]:
    """Yield the members that only one version of the file has: those that were added or removed.

    Each comes with the nearest member above it that both versions have, or None. `paired` has those
    shared members as its keys, and maps each to the version of it to yield.
    """
    above = None
    for member in members:
        if member in paired:
            above = paired[member]
        else:
            yield member, above


def _rewrite_in(old: Member, new: Member) -> Rewrite:
    if old.kind in ("class", "initializer"):
        return Rewrite(old.full_name, "", "", "", source=Source())
    becomes = new.signature if new.signature != old.signature else ""
    return Rewrite(old.owner, old.signature, "", "", becomes, Source())


def _rewrite_of_whole(member: Member, above: Member | None) -> Rewrite:
    source = Source(follows=above.signature if above else "")
    return Rewrite(member.owner, member.signature, "", "", source=source)


def _lines(member: Member, end: int | None = None, *, with_blank_lines: bool = False) -> list[str]:
    """A member's logical lines, with the comments above it and a comment after it on its line."""
    file = member.file
    text = file.text
    end = past_comment(file, end or member.end)
    # The skeleton has no line breaks in comments, so one that trails the code above stays with it.
    line_break = file.skeleton.find("\n", member.above.start, member.start)
    if not member.above.start:
        own = text[:end]
    elif line_break >= 0:
        own = text[line_break + 1 : end]
    else:
        own = indentation(text[line_start(text, member.start) : end]) + text[member.start : end]
    if not with_blank_lines:
        own = re.sub(r"\A\s*\n", "", own)
    return logical_lines(own + "\n")


def _follows_blank_line(member: Member) -> bool:
    text = member.file.text
    below = next_line(text, member.above.start)
    return text[below : next_line(text, below)].isspace()


# From a member to its rewrites.


def _rewrites(diff: _MemberDiff, context: int, unit: str) -> Iterator[Rewrite]:
    """Cut a member's diff into rewrites. Changes whose context lines overlap share one rewrite."""
    regions: list[RangePair] = []
    for tag, old_start, old_stop, new_start, new_stop in compare(diff.old, diff.new).get_opcodes():
        if tag == "equal":
            continue
        up = _context_length((diff.old[at] for at in reversed(range(old_start))), context)
        down = _context_length((diff.old[at] for at in range(old_stop, len(diff.old))), context)
        old = range(old_start - up, old_stop + down)
        new = range(new_start - up, new_stop + down)
        if regions and old.start < regions[-1].old.stop:
            above = regions.pop()
            old = range(above.old.start, old.stop)
            new = range(above.new.start, new.stop)
        regions.append(RangePair(old, new))
    for old, new in regions:
        sides = [diff.old[old.start : old.stop], diff.new[new.start : new.stop]]
        before, after = _dedented(sides, unit)
        yield diff.rewrite._replace(before=before, after=after)


def _context_length(lines: Iterable[str], context: int) -> int:
    """How many of the lines beside a change to keep as its context. `lines` begins at the change.

    Lines are taken until `context` of them contain an identifier, a keyword or a literal, since a
    lone `}` does not help to place a hunk. For `}`, `}` and `close();`, a context of 1 takes all
    three.
    """
    taken = 0
    named = 0
    for count, line in enumerate(lines, 1):
        if named == context:
            break
        code = "".join(words(line))
        if code:
            taken = count
        if re.search(r"\w", code):
            named += 1
    return taken


def _dedented(sides: list[list[str]], unit: str) -> list[str]:
    """Join a hunk's old lines and its new lines into two texts, indented as a rule stores them.

    The margin that they share is removed, and each `unit` of indentation becomes two spaces.
    """
    indents = (indentation(line) for side in sides for line in side if line.strip())
    margin = min(indents, key=len, default="")

    def moved(logical_line: str) -> str:
        first, *rest = logical_line.rstrip().split("\n")
        own = indentation(first)
        indent = own.removeprefix(margin).replace(unit, "  ")
        # Shift all later lines of a comment or text block equally, or the string would change.
        common = min([own, *(indentation(line) for line in rest if line.strip())], key=len)
        lines = [first.removeprefix(own), *(line.removeprefix(common) for line in rest)]
        return "".join((indent + line if line.strip() else "") + "\n" for line in lines)

    return ["".join(map(moved, side)) for side in sides]


def _require_same_result(change: FileChange, old: JavaFile, new: JavaFile) -> None:
    for file, state in ((old, State.AFFECTED), (new, State.FIXED)):
        finding = judge_files([Located(change, file)], "it is missing")
        if finding.state is not state:
            raise Decline(f"the rule would call {state} code {finding.state}: {finding.message}")
    result = splice(old, in_order(rewrite_all(old, change.rewrites)))
    if _member_tokens(result) != _member_tokens(new):
        raise Decline("the rewrites would not give the diff's result")


def _member_tokens(file: JavaFile) -> list[tuple[str, list[str]]]:
    """Each member's tokens, sorted, so that the order of the members does not count."""
    return sorted((m.owner, words(m.own_code.text)) for m in file.outline)
