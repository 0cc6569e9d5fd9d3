"""What any rule's edits must pass: the ways to break a file that can be seen without types."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from patcher.edit import Edit
from patcher.errors import Decline, FileError
from patcher.java import JavaFile, Member, Node
from patcher.java.variables import locals_of
from patcher.tree import Tree

# Syntax by the Java version that brought it: a kind of node, and what its text must match.
_SYNTAX_SINCE = [
    (9, "a `try` on an existing variable", "resource", r"[^=]*"),
    (9, "`<>` on an anonymous class", "object_creation_expression", r"[^(]*<\s*>\s*\(.*\}"),
    (10, "`var`", "type_identifier", "var"),
    (14, "`case ... ->`", "switch_rule", ".*"),
    (14, "`yield`", "yield_statement", ".*"),
    (14, "a `case` with several labels", "switch_label", r"case[^'\"]*,.*"),
    (15, "a text block", "string_literal", '""".*'),
    (16, "a record", "record_declaration", ".*"),
    (16, "a pattern in `instanceof`", "instanceof_expression", r".*instanceof.*[\w>\]]\s+[\w$]+"),
    (17, "a sealed class", "modifiers", r".*\bsealed\b.*"),
    (21, "a pattern in `case`", "type_pattern", ".*"),
    (21, "a record pattern", "record_pattern", ".*"),
    (22, "`_` as a name", "underscore_pattern", ".*"),
    (22, "`_` as a name", "identifier", "_"),
]


def require_sound(
    before: JavaFile, after: JavaFile, edits: list[Edit], tree: Tree, others: Sequence[JavaFile]
) -> None:
    """Raise Decline if the edits break the file. `others` are all the files that the fix leaves."""
    old = _only_in(before, after)
    was = [member.node for member in old]  # a syntax error that was there is an error of the run
    try:
        new = _only_in(after, before)
        nodes = [member.node for member in new]
    except FileError:
        raise Decline("the result would not parse") from None
    if (newer := [*_too_new(nodes, tree.java_level)]) and tree.version:
        had = [*_too_new(was, tree.java_level)]
        for syntax in set(newer).difference(had):
            raise Decline(f"the result would need a newer Java than this tree's, for {syntax}")
    for member in new:
        if member.name and _count_like(member, after) > max(1, _count_like(member, before)):
            raise Decline(f"the file already has {member.signature}")
    for member in old:
        _require_no_caller(member, after, others)
    _require_same_variables(old, new, edits)


def _only_in(file: JavaFile, other: JavaFile) -> list[Member]:
    def code(member: Member) -> tuple[str, str]:
        return member.owner, (member.head if member.kind == "class" else member).text

    surplus = Counter(map(code, file.outline)) - Counter(map(code, other.outline))
    return [member for member in file.outline if code(member) in surplus]


def _too_new(members: list[Node], level: int) -> Iterator[str]:
    for since, syntax, kind, text in _SYNTAX_SINCE:
        found = (node for member in members for node in member.all(kind)) if since > level else ()
        if any(re.fullmatch(text, node.text, re.DOTALL) for node in found):
            yield syntax


def _count_like(member: Member, file: JavaFile) -> int:
    def key(each: Member) -> tuple[str, str, bool]:
        return each.owner, each.signature, each.kind == "class"

    return sum(other.name == member.name and key(other) == key(member) for other in file.outline)


def _require_no_caller(member: Member, after: JavaFile, others: Sequence[JavaFile]) -> None:
    """A member that goes, or takes other parameters now, must not be used in the old way."""
    files = dict.fromkeys([after, *others])  # the fix may have moved it to another class
    namesakes = [m for file in files for m in file.outline if m.name == member.name]
    if member.kind != "method":
        users = [] if namesakes else [m for m in after.members if m.mentions(member.name)]
        is_used = any(_uses_field_or_class(user, member) for user in users)
    else:
        count = len(member.parameter_types)
        is_answered = member.head.mentions("Override") or any(
            m.kind == "method" and _takes(m, count) for m in namesakes
        )
        users = [] if is_answered else [m for m in after.members if m.mentions(member.name)]
        is_used = any(_calls(user, member, count) for user in users)
    if is_used:
        raise Decline(f"the fix takes {member.signature} away, but the file still uses it")


def _takes(method: Member, count: int) -> bool:
    own = len(method.parameter_types)
    return own == count or ("..." in method.head.text and count >= own - 1)


def _uses_field_or_class(user: Member, member: Member) -> bool:
    if member.kind != "field":
        return True
    is_read = any(use.text == member.name and not local for use, local in locals_of(user).uses)
    return is_read or bool(user.node.find(f"this.{member.name}"))


def _calls(user: Member, method: Member, count: int) -> bool:
    """Whether a member calls a method of this name with so many arguments, on its own class."""
    owner = method.owner.rpartition(".")[2]
    if method.name == owner:
        made = user.node.all("object_creation_expression")
        calls = [call for call in made if call["type"].mentions(owner)]
    else:
        receivers = (None, "this", owner)
        named = user.node.calls(method.name)
        calls = [c for c in named if ((on := c.field("object")) and on.text) in receivers]
    is_varargs = "..." in method.head.text
    references = [f"this::{method.name}", f"{owner}::{method.name}"]
    return any(is_varargs or len(call.arguments) == count for call in calls) or any(
        "".join(node.text.split()) in references for node in user.node.all("method_reference")
    )


def _require_same_variables(old: list[Member], new: list[Member], edits: list[Edit]) -> None:
    """No local is declared twice, and the code that stays means the variables that it meant."""
    was, now = ([locals_of(m) for m in side if m.kind != "class"] for side in (old, new))
    for name in {n for each in now for n in each.clashes} - {n for e in was for n in e.clashes}:
        raise Decline(f"`{name}` would clash with another variable of that name")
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
