"""What any rule's edits must pass: the ways to break a file that can be seen without types."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from patcher.edit import Edit
from patcher.errors import Decline, FileError
from patcher.java import JavaFile, Member, Node
from patcher.java.faults import faults_in, newer_syntax
from patcher.java.variables import locals_of
from patcher.tree import Tree


def require_sound(
    before: JavaFile, after: JavaFile, edits: list[Edit], tree: Tree, others: Sequence[JavaFile]
) -> None:
    """Raise Decline if the edits break the file. `others` are all the files that the fix leaves."""
    old = _only_in(before, after)
    _ = [member.node for member in old]  # a syntax error that was there is an error of the run
    try:
        new = _only_in(after, before)
        _ = [member.node for member in new]
    except FileError:
        raise Decline("the result would not parse") from None
    for syntax in _gained(partial(newer_syntax, level=tree.java_level), old, new):
        if tree.version:  # asked last, so that `status` can reuse a repair for many releases
            raise Decline(f"the result would need a newer Java than this tree's, for {syntax}")
    for fault in [*_gained(faults_in, old, new), *_gained(_duplicates, old, new)]:
        raise Decline(fault)
    for member in old:
        _require_no_caller(
            member, after, [*new, *(m for f in others if f is not after for m in f.outline)]
        )
    _require_same_variables(old, new, edits)


def _gained(
    find: Callable[[Member], Iterable[str]], old: list[Member], new: list[Member]
) -> list[str]:
    found = {each for member in new for each in find(member)}
    return sorted(found.difference(*map(find, old))) if found else []


def _only_in(file: JavaFile, other: JavaFile) -> list[Member]:
    def code(member: Member) -> tuple[str, str]:
        return member.owner, (member.head if member.kind == "class" else member).text

    surplus = Counter(map(code, file.outline)) - Counter(map(code, other.outline))
    return [member for member in file.outline if code(member) in surplus]


def _duplicates(member: Member) -> Iterator[str]:
    """What the member declares that its class has already."""
    siblings = [m for m in member.file.outline if m.parent is member.parent and m is not member]
    if member.kind == "field":
        fields = [m for m in siblings if m.kind == "field"]
        if member.parent and member.parent.head.mentions("record"):
            fields.append(member.parent)
        for name in _variables_of(member):
            if any(field.mentions(name) and name in _variables_of(field) for field in fields):
                yield f"the file already has {name}"
    elif member.name:
        alike = (m for m in siblings if (m.name, m.kind) == (member.name, member.kind))
        if any(other.signature == member.signature for other in alike):
            yield f"the file already has {member.signature}"


def _variables_of(member: Member) -> list[str]:
    """The names in a field's declaration, or the components of a record."""
    holder = member.node.field("parameters") or member.node
    kinds = ("variable_declarator", "formal_parameter")
    return [child.name for child in holder.children if child.kind in kinds]


def _require_no_caller(member: Member, after: JavaFile, elsewhere: list[Member]) -> None:
    """A member that goes, or takes other parameters now, must not be used in the old way.

    `elsewhere` is where the fix may have moved it.
    """
    count = len(member.parameter_types)

    def stands_in(other: Member) -> bool:
        is_alike = other.name == member.name and other.kind == member.kind
        return is_alike and (member.kind != "method" or _takes(other, count))

    own_class = [m for m in after.outline if m.owner == member.owner]
    if member.head.mentions("Override") or any(map(stands_in, [*own_class, *elsewhere])):
        return
    stand_ins = [other for other in after.outline if stands_in(other)]
    owner = member.owner.rpartition(".")[2]
    is_used = any(
        other.head.mentions("Override") and other.parent and other.parent.head.mentions(owner)
        for other in stand_ins
    )
    for user in after.members:
        has_its_own = any(other.parent and user in other.parent for other in stand_ins)
        if not has_its_own and user.mentions(
            member.name, *["this", "super"] * (member.name == owner)
        ):
            is_used |= _uses(user, member, owner)
    if is_used:
        raise Decline(f"the fix takes {member.signature} away, but the file still uses it")


def _takes(method: Member, count: int) -> bool:
    own = len(method.parameter_types)
    return own == count or ("..." in method.head.text and count >= own - 1)


def _uses(user: Member, member: Member, owner: str) -> bool:
    """Whether one member uses another: on its own class, or on a local of that type."""
    if member.kind not in ("field", "method"):
        return True
    variables = locals_of(user)
    receivers = {"this", owner}
    for name, declarations in variables.declared.items():
        holders = (local.name.parent for local in declarations)
        types = (h.field("type") or h.parent.field("type") for h in holders)
        receivers |= {name for declared in types if declared and declared.text == owner}
    if member.kind == "field":
        read = [
            a["object"].text
            for a in user.node.all("field_access")
            if a["field"].text == member.name
        ]
        is_bare = any(use.text == member.name and not local for use, local in variables.uses)
        return is_bare or not receivers.isdisjoint(read)

    if member.name == owner:
        made = user.node.all("object_creation_expression")
        calls = [call for call in made if call["type"].mentions(owner)]
        if user.parent and user.parent.head.mentions(owner):  # the class itself, or a subclass
            word = "this" if user.owner == member.owner else "super"
            chained = user.node.all("explicit_constructor_invocation")
            calls += [call for call in chained if call["constructor"].text == word]
        references = {f"{owner}::new"}
    else:
        named = user.node.calls(member.name)
        calls = [c for c in named if not (on := c.field("object")) or on.text in receivers]
        references = {f"{receiver}::{member.name}" for receiver in receivers}
    return any(_takes(member, len(call.arguments)) for call in calls) or any(
        "".join(node.text.split()) in references for node in user.node.all("method_reference")
    )


def _require_same_variables(old: list[Member], new: list[Member], edits: list[Edit]) -> None:
    """The code that stays means the variables that it meant."""
    was, now = ([locals_of(m) for m in side if m.kind != "class"] for side in (old, new))
    meant = {_moved(use, edits): local for each in was for use, local in each.uses}
    for use, local in (found for each in now for found in each.uses):
        if use.start not in meant or bool(local) == bool(meant[use.start]):
            continue
        if local:  # a parameter or `x = this.x` hides the field on purpose, or the field has gone
            declarator = local.name.parent
            is_meant = declarator.kind == "formal_parameter" or len(declarator.uses(use.text)) > 1
            is_meant |= sum(m.name == use.text for m in old) > sum(m.name == use.text for m in new)
        else:  # a local that became a field, or a pattern's variable
            is_meant = any(m.name == use.text for m in new) or any(
                local.name.parent.kind == "instanceof_expression"
                for each in now
                for local in each.declared.get(use.text, ())
            )
        if not is_meant:
            raise Decline(f"the fix would change which variable `{use.text}` means")


def _moved(name: Node, edits: list[Edit]) -> int | None:
    """Where a name stands after the edits, unless they replace it."""
    if any(edit.start < name.end and name.start < edit.end for edit in edits):
        return None
    return name.start + sum(len(e.text) - e.end + e.start for e in edits if e.end <= name.start)
