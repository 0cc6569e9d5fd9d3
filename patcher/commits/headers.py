"""Check that the declarations which a change's new code relies on are as in the source.

A member's *header* is its declaration without the body or the initial value, such as
`int f(String) throws E`. These checks do not resolve types, so they cannot tell which difference
would break the build: a `final`, a narrower type, a missing `throws`. So each declaration must be
as it was in the file that the change came from.
"""

from collections.abc import Iterator, Mapping

from patcher.commits.find import FoundSite
from patcher.commits.locals import LocalDeclaration, read_declarations
from patcher.commits.meanings import LOCAL, meanings
from patcher.commits.model import name_in
from patcher.errors import Decline
from patcher.java import Member
from patcher.java.tokens import Code, is_name

_OWN_HEADER = "its own header"  # a key of `Source.headers`
_VISIBILITY = ("public", "protected", "private")
_MODIFIERS = ("abstract", "default", "static", "final", "synchronized", "transient", "volatile")


def relied_on_headers(site: FoundSite) -> dict[str, str]:
    """The headers of the changed member, and of the members that its new lines may refer to.

    For a new line `count++;` in class `Shop`, one entry might be `"Shop.count": "int count"`.
    """
    member = site.member
    names = _possible_member_names(site)
    declarers = {other for name in names for other in member.file.declaring(name)} - {member}
    found = {
        _header_key(other, name): _header(other, name)
        for other in sorted(declarers, key=lambda each: each.start)
        for name in other.declared_names
        if name in names
    }
    if member.kind in ("method", "field"):
        found[_OWN_HEADER] = _header(member, "_")  # a fork may change the name
    return found


def require_same_headers(site: FoundSite, in_source: Mapping[str, str]) -> None:
    """Raise Decline unless the headers that the new code relies on are as in the source."""
    headers = relied_on_headers(site)
    present = {name_in(key) for key in headers}
    for key, there in in_source.items():
        if key not in headers:
            if name_in(key) in present:  # of several with that name, the new code may mean one
                continue
            raise Decline(f"the new code may rely on {key}, which is not here")
        here = headers[key]
        if here == there:
            continue
        is_made_static = key == _OWN_HEADER and here.replace("static ", "", 1) == there
        if not is_made_static or _may_need_this(site):
            raise Decline(_difference_message(key, there, here))


def require_same_locals(site: FoundSite) -> None:
    """Raise Decline unless the locals that the new lines use have the source's types."""
    if site.member.kind == "class":
        return
    in_source = read_declarations(site.rewrite.locals(is_done=True))
    names = {each.name for each in in_source}
    spelled = site.rewrite.hunk.new.words
    tokens = site.fit.tokens()
    for at in site.fit.hunk.in_changed_lines(is_done=True):
        local = site.member.node.locals.at.get(tokens[at].start)
        if not local or local.name.start == tokens[at].start or spelled[at] not in names:
            continue
        here = LocalDeclaration.of(local)
        same_name = [each for each in in_source if each.name == spelled[at]]
        if not any(_has_same_type(there, here, names) for there in same_name):
            raise Decline(_difference_message(spelled[at], same_name[0].text, here.text))


def _has_same_type(there: LocalDeclaration, here: LocalDeclaration, renamed: set[str]) -> bool:
    if ["var"] in (there.type, here.type):  # then the value gives the type
        return there.is_like(here, renamed)
    return there.type == here.type


def _difference_message(what: str, there: str, here: str) -> str:
    return f"the new code relies on {what}: in the source that was `{there}`; here it is `{here}`"


def _new_words(site: FoundSite) -> list[str]:
    return [site.fit.hunk.new.words[at] for at in site.fit.hunk.in_changed_lines(True)]


def _possible_member_names(site: FoundSite) -> set[str]:
    """The names in the new lines that could be members: all except those that must be locals."""
    variables = site.member.node.locals.declared if site.member.kind != "class" else {}
    words = ["", *_new_words(site), ""]
    return {
        word
        for previous, word, following in zip(words, words[1:], words[2:], strict=False)
        if is_name(word) and (word not in variables or previous == "." or following == "(")
    }


def _header_key(member: Member, name: str) -> str:
    own = member.signature if name == member.name else name  # the `b` of `int a, b;`
    return f"{member.owner}.{own}".lstrip(".")


def _may_need_this(site: FoundSite) -> bool:
    """Whether the new lines might not compile in a static method, as `this.n++` or `size()`."""
    if {"this", "super", "new"}.intersection(_new_words(site)):  # `new` may make an inner class
        return True
    heads = [each.head for each in site.member.file.classes if site.member in each]
    for name, meaning in meanings(site).items():
        is_imported = len(meaning.single_imports) == len(meaning.candidates) > 0
        may_be_type_parameter = any(head.mentions(name.text) for head in heads)
        is_class = name.text[0].isupper() and not may_be_type_parameter
        if not (meaning == LOCAL or is_imported or is_class):
            return True
    return False


def _header(member: Member, name: str) -> str:
    """A member's declaration under `name`, without the parts that do not affect code in its file.

    `@Override public final int f(final String s) throws E` gives `int f(String) throws E`.
    """
    words = [word for word in _without_annotations(Code(member.head)) if word not in _VISIBILITY]
    if member.kind != "field":
        words = [word for word in words if word != "final"]
    at = words.index(member.name)
    modifiers = [word for word in _MODIFIERS if word in words[:at]]
    declared_type = [word for word in words[:at] if word not in _MODIFIERS]
    rest = _without_parameter_names(words[at + 1 :]) if member.kind == "method" else []
    return _as_java_text([*modifiers, *declared_type, name, *rest])


def _as_java_text(words: list[str]) -> str:
    text = " ".join(words)
    for mark in "(<[.":
        text = text.replace(f" {mark}", mark).replace(f"{mark} ", mark)
    for mark in ")>],":
        text = text.replace(f" {mark}", mark)
    return text


def _without_annotations(code: Code) -> Iterator[str]:
    words = code.words
    at = 0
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
    kept = []
    depth = 0
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in ("(", "<"):
            depth += 1
        elif word in (")", ">"):
            depth -= 1
        is_parameter = depth == 1 and following in (",", ")") and is_name(word)
        if not is_parameter:
            kept.append(word)
    return kept
