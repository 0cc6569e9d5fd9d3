"""What any rule's edits must pass: the ways to break a file that can be seen without types."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from patcher.edit import Edit
from patcher.engine.repair import Repair
from patcher.errors import Decline, FileError
from patcher.imports import declared_imports
from patcher.java import JavaFile, Member, Node, Place
from patcher.java.faults import faults_in, newer_syntax
from patcher.java.names import simple_name
from patcher.java.tokens import words
from patcher.java.users import really_uses, users_of
from patcher.java.variables import Local, Use
from patcher.tree import Tree

_NO_PARSE = "the result would not parse"


def require_sound(
    before: JavaFile, after: JavaFile, edits: list[Edit], tree: Tree, others: Sequence[JavaFile]
) -> None:
    """Raise Decline if the edits break the file. `others` are all the files that the fix leaves."""
    before.require_whole()
    try:
        old, new = _changed_members(before, after)
    except FileError:
        raise Decline(_NO_PARSE) from None
    for member in old:
        member.require_valid_syntax()  # a syntax error that was there is an error of the run
    try:
        for member in new:
            member.require_valid_syntax()
    except FileError:
        raise Decline(_NO_PARSE) from None

    too_new = _gained(partial(newer_syntax, level=tree.java_level), old, new)
    if too_new and tree.version:
        raise Decline(f"the result would need a newer Java than this tree's, for {too_new[0]}")
    _require_no_new_duplicate(old, new, [*_Offsets(edits).written_spans(after).values()])
    if faults := _gained(faults_in, old, new):
        raise Decline(faults[0])
    elsewhere = [member for file in others if file is not after for member in file.outline]
    for member in old:
        _require_no_caller(member, after, [*new, *elsewhere])
    _require_same_variables(old, new, edits)


def excused_members(before: JavaFile, after: JavaFile, edits: list[Edit]) -> list[Member]:
    """The old members that the edits remove, or in which a name comes to mean another variable.

    `require_sound` allows that where the rest of the edits explain it. Removing `int size()` is
    fine if its calls go too, and so is adding `int n = this.n;` above a use of the field `n`.
    """
    old, new = _changed_members(before, after)
    rebound = [use.name for use in _rebound_uses(old, new, edits)]
    intact = {(m.owner, m.signature) for m in new if not any(name in m for name in rebound)}
    return [member for member in old if (member.owner, member.signature) not in intact]


@lru_cache(maxsize=4)
def _changed_members(before: JavaFile, after: JavaFile) -> tuple[list[Member], list[Member]]:
    """The members that differ, as they were and as they are. A class counts by its header."""
    was = {member: (member.owner, member.own_code.text) for member in before.outline}
    now = {member: (member.owner, member.own_code.text) for member in after.outline}
    gained = Counter(now.values())
    gained.subtract(was.values())
    old = [member for member, code in was.items() if gained[code] < 0]
    new = [member for member, code in now.items() if gained[code] > 0]
    return old, new


def _gained(
    find: Callable[[Member], Iterable[str]], old: list[Member], new: list[Member]
) -> list[str]:
    """The texts that `find` gives for the new members, but not for the old."""
    found = {each for member in new for each in find(member)}
    return sorted(found.difference(*map(find, old))) if found else []


# Fixes that were written without seeing each other.


def require_independent(
    before: JavaFile, after: JavaFile, edits: list[Edit], repairs: Sequence[Repair]
) -> None:
    """Raise Decline if one repair writes a name that another imports, declares or takes away."""
    owners = {edit: repair for repair in repairs for edit in repair.edits if edit.file is before}
    if len(set(owners.values())) < 2:
        return
    written = {edit: set(words(edit.text)) for edit in owners}
    for added in declared_imports(after).keys() - declared_imports(before).keys():
        writers = (owners[edit] for edit in owners if simple_name(added) in written[edit])
        if any(added not in (each.name for each in writer.imports) for writer in writers):
            raise Decline(f"two fixes may mean different things by `{simple_name(added)}`")

    old_spans = {edit: Place(before, edit.start, edit.end) for edit in owners}
    new_spans = {e: at for e, at in _Offsets(edits).written_spans(after).items() if e in owners}
    for members, spans in zip(_changed_members(before, after), (old_spans, new_spans), strict=True):
        for name, scope in _declarations(members):
            declaring = next((edit for edit, span in spans.items() if name in span), None)
            if not declaring:
                continue
            if name.text in written[declaring] and old_spans[declaring].mentions(name.text):
                continue  # the edit only rewrites the declaration
            others = (edit for edit in spans if owners[edit] is not owners[declaring])
            if any(name.text in written[edit] and spans[edit] in scope for edit in others):
                raise Decline(f"two fixes may mean different things by `{name.text}`")


def _declarations(members: list[Member]) -> Iterator[tuple[Place, Place]]:
    """The name of each of these members and of their locals, with the code that can see it."""
    for member in members:
        if name := member.head.find_name(member.name):
            yield name, member.file.body
        if member.kind != "class":
            for namesakes in member.node.locals.declared.values():
                for local in namesakes:
                    yield local.name, Place(member.file, local.name.start, local.end)


# Names that are declared twice.


class _Duplicate(NamedTuple):
    message: str
    declarations: Sequence[Place]


def _require_no_new_duplicate(old: list[Member], new: list[Member], written: list[Place]) -> None:
    """Raise Decline for a duplicate, unless it was there before and the fix wrote neither part."""
    if not (found := [duplicate for member in new for duplicate in _duplicates(member)]):
        return
    known = {duplicate.message for member in old for duplicate in _duplicates(member)}
    for message, declarations in found:
        if message not in known or any(d.overlaps(w) for d in declarations for w in written):
            raise Decline(message)


def _duplicates(member: Member) -> Iterator[_Duplicate]:
    """Each field, signature or local that the member declares a second time."""
    siblings = [m for m in member.file.outline if m.parent is member.parent and m is not member]
    if member.kind == "field":
        fields = [m for m in siblings if m.kind == "field"]
        if member.parent and member.parent.head.mentions("record"):
            fields.append(member.parent)
        for name in _variables_of(member):
            if any(field.mentions(name) and name in _variables_of(field) for field in fields):
                yield _Duplicate(f"the file already has {name}", [member.find_name(name) or member])
    elif member.name:
        alike = (m for m in siblings if m.name == member.name and m.kind == member.kind)
        if any(other.signature == member.signature for other in alike):
            yield _Duplicate(f"the file already has {member.signature}", [member.head])
    for pair in member.node.locals.clashes if member.kind != "class" else ():
        yield _Duplicate(f"`{pair[0]}` would clash with another variable of that name", pair)


def _variables_of(member: Member) -> list[str]:
    """The names in a field's declaration, or the components of a record."""
    holder = member.node.field("parameters") or member.node
    kinds = ("variable_declarator", "formal_parameter")
    return [child.name for child in holder.children if child.kind in kinds]


# Members that go while they are in use.


def _require_no_caller(member: Member, after: JavaFile, elsewhere: list[Member]) -> None:
    """Raise Decline if a member that goes, or takes other parameters, is still used as it was.

    `elsewhere` has the members to which the fix may have moved it.
    """
    if member.head.mentions("Override"):  # the inherited method takes its calls
        return
    stand_ins = [other for other in after.outline if _can_stand_in(other, member)]
    if any(other.owner == member.owner for other in stand_ins):
        return
    if any(_can_stand_in(other, member) for other in elsewhere):
        return
    is_overridden = any(_overrides(other, member) for other in stand_ins)
    classes_with_their_own = [other.parent for other in stand_ins if other.parent]
    users = (
        user
        for user in users_of(member, after)
        if not any(user in each for each in classes_with_their_own)
    )
    if is_overridden or any(really_uses(user, member) for user in users):
        raise Decline(f"the fix takes {member.signature} away, but the file still uses it")


def _can_stand_in(other: Member, member: Member) -> bool:
    """Whether the uses of `member` would compile against `other`."""
    if other.name != member.name or other.kind != member.kind:
        return False
    return member.kind != "method" or other.takes(len(member.parameter_types))


def _overrides(other: Member, member: Member) -> bool:
    is_in_subclass = other.parent and other.parent.head.mentions(simple_name(member.owner))
    return bool(is_in_subclass) and other.head.mentions("Override")


# Names that come to mean another variable.


def _require_same_variables(old: list[Member], new: list[Member], edits: list[Edit]) -> None:
    """Raise Decline if a name in the unchanged code now means another variable."""
    for name, local in _rebound_uses(old, new, edits):
        if local:
            is_meant = _hides_field_on_purpose(local, old, new)
        else:
            is_meant = _replaces_local_on_purpose(name.text, new)
        if not is_meant:
            raise Decline(f"the fix would change which variable `{name.text}` means")


def _rebound_uses(old: list[Member], new: list[Member], edits: list[Edit]) -> list[Use]:
    """The uses in unchanged code that meant a field and now mean a local, or the reverse."""
    offsets = _Offsets(edits)
    was_local = {offsets.moved(use.name): bool(use.local) for use in _uses(old)}
    kept = (use for use in _uses(new) if use.name.start in was_local)
    return [use for use in kept if was_local[use.name.start] != bool(use.local)]


def _uses(members: list[Member]) -> list[Use]:
    """Each use of a variable in these members."""
    return [use for member in members if member.kind != "class" for use in member.node.locals.uses]


def _hides_field_on_purpose(local: Local, old: list[Member], new: list[Member]) -> bool:
    """Whether the local is a parameter, copies the field as in `x = this.x`, or replaces it."""
    name = local.name.text
    if local.declarator.kind == "formal_parameter" or len(local.declarator.uses(name)) > 1:
        return True
    return sum(m.name == name for m in old) > sum(m.name == name for m in new)


def _replaces_local_on_purpose(name: str, new: list[Member]) -> bool:
    """Whether the local became a field, or a pattern's variable, whose scope we can only guess."""
    if any(member.name == name for member in new):
        return True
    return any(
        local.declarator.kind == "instanceof_expression"
        for member in new
        if member.kind != "class"
        for local in member.node.locals.declared.get(name, ())
    )


class _Offsets:
    """Maps the old text to the new, for edits that do not overlap."""

    def __init__(self, edits: list[Edit]) -> None:
        self._edits = sorted(edits, key=lambda edit: (edit.end, edit.start))
        self._ends = [edit.end for edit in self._edits]
        growths = (len(edit.text) - (edit.end - edit.start) for edit in self._edits)
        self._shifts = list(accumulate(growths, initial=0))

    def written_spans(self, after: JavaFile) -> dict[Edit, Place]:
        """Where the text of each edit that has any stands in the new file."""
        return {
            edit: Place(after, edit.start + shift, edit.start + shift + len(edit.text))
            for edit, shift in zip(self._edits, self._shifts, strict=False)
            if edit.text
        }

    def moved(self, name: Node) -> int | None:
        """Where a name stands after the edits, unless they replace it."""
        above = bisect_right(self._ends, name.start)
        if above < len(self._edits) and self._edits[above].start < name.end:
            return None
        return name.start + self._shifts[above]
