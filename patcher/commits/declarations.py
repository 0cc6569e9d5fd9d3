"""The declarations that a change's new code relies on.

Without types, nobody can tell which difference would break the build: a `final`, a narrower type,
a missing `throws`. So each declaration must be as it was in the file that the change came from.
"""

from collections.abc import Iterator, Mapping, Sequence

from patcher.commits import names
from patcher.commits.piece import Fit
from patcher.errors import Decline
from patcher.java import Member
from patcher.java.tokens import Code, is_name
from patcher.java.variables import locals_of

OWN_HEADER = "its own header"
_VISIBILITY = ("public", "protected", "private")
_MODIFIERS = ("abstract", "default", "static", "final", "synchronized", "transient", "volatile")


def relied_on(fit: Fit, member: Member) -> dict[str, str]:
    """The header of the changed member, and of each member that the new lines may name."""
    lines = _new_words(fit)
    variables = locals_of(member).declared if member.kind != "class" else {}
    named = {
        word
        for previous, word, following in zip(["", *lines], lines, [*lines[1:], ""], strict=False)
        if word not in variables or previous == "." or following == "("
    }
    found = {
        _key(other, name): _header(other, name)
        for other in member.file.outline
        for name in names.declared_by(other, named)
        if other is not member
    }
    if member.kind in ("method", "field"):
        found[OWN_HEADER] = _header(member, "_")  # a fork may change the name
    return found


def require_same_headers(source: Mapping[str, str], fit: Fit, member: Member) -> None:
    """Raise Decline unless what `relied_on` gave for the source holds for this new code too."""
    here = relied_on(fit, member)
    present = {name_in(key) for key in here}
    for key, there in source.items():
        # Of several members with one name, the new code may mean just one.
        if key not in here and name_in(key) not in present:
            raise Decline(f"the new code may rely on {key}, which is not here")
        if here.get(key, there) == there:
            continue
        is_made_static = key == OWN_HEADER and here[key].replace("static ", "", 1) == there
        if not is_made_static or _may_need_this(fit, member):
            raise Decline(_differs(key, there, here[key]))


def require_same_locals(
    source: Sequence[str], fit: Fit, member: Member, spelled: Sequence[str]
) -> None:
    """The same for the types of locals. `spelled` has the source's words for the new code."""
    if member.kind == "class":
        return
    meant = {use.start: local for use, local in locals_of(member).uses}
    known = {names.parts(each)[1] for each in source}
    tokens = fit.tokens()
    for at in (at for _, new in fit.piece.runs for at in new):
        local = meant.get(tokens[at].start)
        declared = [each for each in source if names.parts(each)[1] == spelled[at]]
        if not (local and declared):
            continue
        here = names.declaration(local.name)
        if not any(_has_same_type(there, here, known) for there in declared):
            raise Decline(_differs(spelled[at], declared[0], here))


def _has_same_type(there: str, here: str, locals: set[str]) -> bool:
    types = names.parts(there)[0], names.parts(here)[0]
    if ["var"] in types:  # then the value gives the type
        return names.are_alike(there, here, locals)
    return types[0] == types[1]


def _differs(what: str, there: str, here: str) -> str:
    return f"the new code relies on {what}: in the source that was `{there}`; here it is `{here}`"


def _new_words(fit: Fit) -> list[str]:
    words = fit.piece.sides[True].words
    return [words[at] for _, new in fit.piece.runs for at in new]


def _key(member: Member, name: str) -> str:
    own = member.signature if name == member.name else name
    return f"{member.owner}.{own}".lstrip(".")


def name_in(key: str) -> str:
    return key.partition("(")[0].rpartition(".")[2]


def _may_need_this(fit: Fit, member: Member) -> bool:
    if {"this", "super", "new"}.intersection(_new_words(fit)):  # `new` may make an inner class
        return True
    classes = [each.head for each in member.file.classes if member in each]
    for name, meaning in names.meanings(fit, fit.piece.sides[True].words).items():
        is_imported = meaning.startswith("import ") and "*" not in meaning
        is_class = name[0].isupper() and not any(head.mentions(name) for head in classes)
        if not (meaning == "a local" or is_imported or is_class):
            return True
    return False


def _header(member: Member, name: str) -> str:
    """A member's head, without what no code in its own file can depend on."""
    words = [word for word in _without_annotations(Code(member.head)) if word not in _VISIBILITY]
    if member.kind != "field":
        words = [word for word in words if word != "final"]
    at = words.index(member.name)
    modifiers = [word for word in _MODIFIERS if word in words[:at]]
    declared_type = [word for word in words[:at] if word not in _MODIFIERS]
    rest = _without_parameter_names(words[at + 1 :]) if member.kind == "method" else []
    text = " ".join([*modifiers, *declared_type, name, *rest])
    for mark in "(<[.":
        text = text.replace(f" {mark}", mark).replace(f"{mark} ", mark)
    for mark in ")>],":
        text = text.replace(f" {mark}", mark)
    return text


def _without_annotations(code: Code) -> Iterator[str]:
    words, at = code.words, 0
    while words[at]:
        if words[at] != "@" or words[at + 1] == "interface":
            yield words[at]
            at += 1
            continue
        at += 2
        while words[at] == ".":
            at += 2
        if words[at] == "(":
            at = code.partners[at] + 1


def _without_parameter_names(words: list[str]) -> list[str]:
    kept, depth = [], 0
    for word, following in zip(words, [*words[1:], ""], strict=True):
        depth += (word in "(<") - (word in ")>")
        is_parameter = depth == 1 and following in (",", ")") and is_name(word)
        if not is_parameter:
            kept.append(word)
    return kept
