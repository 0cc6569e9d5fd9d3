"""What the names in a piece stand for: the same questions for a diff's own file and for another."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from patcher.commits.piece import Fit, Piece, var_will_do
from patcher.errors import Decline
from patcher.imports import declared_imports
from patcher.java import JavaFile, Member, Node
from patcher.java.tokens import is_name, tokens, words
from patcher.java.variables import locals_of
from patcher.tree import Tree

_LONGEST_DECLARATION = 16  # tokens
_MOST_RENAMINGS = 24
_MODULE_IMPORT = re.compile(r"import\s+module\s+([\w.]+)")


# Renamed locals.


def declarations(member: Member) -> list[str]:
    """How each parameter and local of a member is declared, in order: `int sum = 0`."""
    if member.kind == "class":
        return []
    names = [local.name for same in locals_of(member).declared.values() for local in same]
    names = [name for name in names if member.kind == "method" or name not in member.head]
    return [declaration(name) for name in sorted(names, key=lambda name: name.start)]


def declaration(name: Node) -> str:
    parent = name.parent
    typed = (parent.parent if parent.kind == "variable_declarator" else parent).field("type")
    end = value.end if (value := parent.field("value")) else name.end
    shown = tokens(name.file.code, name.start, end)[:_LONGEST_DECLARATION]
    text = name.file.code[name.start : shown[-1].end].partition('"""')[0]
    return re.sub(r"\s*\n\s*", " ", f"{typed or ''} {text}").strip()


@cache
def parts(declared: str) -> tuple[list[str], str, list[str]]:
    """A declaration's type, its name, and the rest."""
    found = words(declared)
    stop = next((at for at, word in enumerate(found) if word in ("=", ":")), len(found))
    at = max(at for at in range(stop) if found[at] not in ("[", "]"))
    return found[:at], found[at], found[at + 1 :]


def are_alike(one: str, other: str, renamed: Collection[str]) -> bool:
    """Whether two declarations differ only in their name, in `var`, and in these variables."""
    (type1, _, rest1), (type2, _, rest2) = parts(one), parts(other)
    return (
        (type1 == type2 or type1 == ["var"] or (type2 == ["var"] and var_will_do(type1, rest1)))
        and len(rest1) == len(rest2)
        and all(a == b or (a in renamed and is_name(b)) for a, b in zip(rest1, rest2, strict=True))
    )


def renamings(source: Sequence[str], member: Member, piece: Piece) -> list[dict[str, str]]:
    """The ways to pair the source's locals that are gone with new ones that are declared alike."""
    if not (gone := [each for each in source if not member.mentions(parts(each)[1])]):
        return []
    known = {parts(each)[1] for each in source}
    known |= {w for side in piece.sides for at, w in enumerate(side.words) if side.is_variable(at)}
    declared = declarations(member)
    new = [each for each in declared if parts(each)[1] not in known]
    unused = {word for each in gone for word in words(each) if is_name(word)} - member.names_used
    parameters = _parameters(member, declared)
    ranks = {parts(each)[1]: _rank(parts(each)[1], parameters) for each in parameters}
    ways: list[dict[str, str]] = [{}]
    for name, old in {parts(each)[1]: each for each in reversed(gone)}.items():
        alike = {parts(each)[1] for each in new if are_alike(old, each, unused)}
        rivals = {parts(each)[1] for each in gone if are_alike(old, each, unused)}
        # A parameter is known by its position. The order of other locals says nothing.
        alike -= {other for other, rank in ranks.items() if rank != _rank(name, source)}
        longer = [w | {name: other} for w in ways for other in sorted(alike - {*w.values()})]
        ways = longer + ways if len(rivals) > len(alike) else longer or ways
        if len(ways) > _MOST_RENAMINGS:
            return []
    return [names for names in ways if names and len(names) == max(map(len, ways))]


def moved_parameter(source: Sequence[str], member: Member) -> str | None:
    """A parameter that has the name which the source gave to another."""
    own, known = _parameters(member, declarations(member)), {parts(each)[1] for each in source}
    names = (name for each in own if (name := parts(each)[1]) in known)
    return next((name for name in names if _rank(name, own) != _rank(name, source)), None)


def _parameters(member: Member, declared: list[str]) -> list[str]:
    return declared[: len(member.parameter_types)] if member.kind == "method" else []


def _rank(name: str, declared: Sequence[str]) -> int:
    """How many before this variable are declared like it."""
    at = [parts(each)[1] for each in declared].index(name)
    return sum(are_alike(each, declared[at], ()) for each in declared[:at])


# The meaning of new code.


def meanings(fit: Fit, spelled: Sequence[str]) -> dict[str, str]:
    """What each name in the changed lines stands for. `spelled` has the source's words for them.

    A method's key is `name()`. The meaning is empty if the file does not say: for an inherited
    member, or a class of the package or of java.lang.
    """
    own, found = ["", "", *fit.piece.sides[fit.is_done].words, ""], fit.tokens()
    file, result = fit.code.place.file, dict[str, set[str]]()
    changed = [at for run in fit.piece.runs for at in run[fit.is_done]]
    names = _Names(file, {found[at].start for at in changed})
    for at in changed:
        qualifier, previous, word, following = own[at : at + 4]
        is_qualified = previous in (".", "::")
        if not is_name(word) or (is_qualified and qualifier != "this"):
            continue
        if not found[at].text.endswith(word):  # the file spells it otherwise, as with `var`
            continue
        is_call = previous == "::" or (following == "(" and previous not in ("new", "@"))
        meaning = names.meaning(word, found[at].end - len(word), is_call)
        if meaning is not None:
            result.setdefault(spelled[at] + "()" * is_call, set()).add(meaning)
    return {name: " or ".join(sorted(each)) for name, each in result.items()}


class _Names:
    def __init__(self, file: JavaFile, new_code: set[int]) -> None:
        self._file, self._new_code, self._imports = file, new_code, declared_imports(file)
        self._around: list[Member] = []

    def meaning(self, name: str, at: int, is_call: bool) -> str | None:
        """None where the new code declares the name itself."""
        if not (self._around and self._around[-1].kind != "class" and at < self._around[-1].end):
            self._around = [m for m in self._file.outline if m.start <= at < m.end]
        inner = self._around[-1]
        if not is_call and inner.kind != "class":
            variables = locals_of(inner)
            if any(local.name.start == at for local in variables.declared.get(name, ())):
                return None
            if local := next((local for use, local in variables.uses if use.start == at), None):
                return None if local.name.start in self._new_code else "a local"
        for parent in [*reversed(self._around), None]:
            found = [m for m in self._file.outline if m.parent is parent and declared_by(m, {name})]
            if found := [m for m in found if (m.kind == "method") == is_call]:
                if inner in found and at < inner.head.end:
                    return None
                if not is_call:
                    return "a class of the file" if found[0].kind == "class" else "a field"
                return _overloads(found, inner, at)
        usable = [each for each in self._imports if each.startswith("static ") or not is_call]
        if named := [each for each in usable if each.endswith(f".{name}")]:
            return f"import {named[0]}"
        if name[0].isupper() and (modules := _MODULE_IMPORT.findall(self._file.skeleton)):
            return f"in sight of `import module {', '.join(modules)}`"
        wild = [each for each in usable if each.startswith("static ") or name[0].isupper()]
        return ", ".join(f"import {each}" for each in wild if each.endswith("*"))


def declared_by(member: Member, wanted: set[str]) -> set[str]:
    """Those of these names that the member declares."""
    if member.kind == "field" and "," in member.skeleton and wanted & member.names_used:
        return wanted.intersection(child.name for child in member.node.children)  # `int a, b;`
    return wanted & {member.name}


def _overloads(methods: list[Member], caller: Member, at: int) -> str:
    """Those of the methods that the call here could mean, by its number of arguments."""
    calls = [call for call in caller.node.calls(methods[0].name) if call["name"].start == at]
    counts = {len(call.arguments) for call in calls}
    return ", ".join(
        sorted(
            f"the method {method.signature}"
            for method in methods
            if not counts or len(method.parameter_types) in counts or "..." in method.head.text
        )
    )


def imports_for(
    uses: Mapping[str, str], found: Mapping[str, str], old: Fit | None, file: JavaFile
) -> Iterator[str]:
    """The imports that give new code the meaning that it had. Raises Decline if none can.

    `uses` and `found` are its meanings in the source and here. `old` is the code that it replaces.
    """
    for key, here in found.items():
        name, there = key.removesuffix("()"), uses.get(key, "")
        wanted, present = _imports(there), _imports(here)
        if here == there:
            continue
        if wanted is not None and present is not None:
            if old and name in old.piece.sides[False].words:
                continue  # the old code had it too, so this tree keeps it somewhere else
            explicit = {each for each in present if not each.endswith("*")}
            if any(not each.endswith("*") for each in wanted):
                yield from wanted  # the engine declines it if it clashes
                continue
            if wanted >= {each.removesuffix(name) + "*" for each in explicit} != set():
                continue
            if not explicit and (wanted <= present or present <= wanted):
                yield from () if file.body.has(_bare(name)) else wanted - present
                continue
        raise Decline(_other_meaning(key, there, here))


def shadowed(uses: Mapping[str, str], found: Mapping[str, str]) -> Iterator[str]:
    """For new code that is there: each name that the file gives a meaning of another kind."""
    for key, here in found.items():
        there = uses.get(key, "")
        if here.startswith(("a ", "the ")) and here.split()[:2] != there.split()[:2]:
            yield _other_meaning(key, there, here)


def _other_meaning(key: str, there: str, here: str) -> str:
    name = key.removesuffix("()")
    there, here = (each or "not declared in the file" for each in (there, here))
    return f"the new code uses `{name}`: in the source that was {there}; here it is {here}"


def _bare(name: str) -> str:
    return rf"(?<![\w$.]){re.escape(name)}(?![\w$])"


def import_users(file: JavaFile, imports: Collection[str]) -> tuple[str, ...]:
    found = {
        f"{name} in {member.full_name}"
        for name in (each.rpartition(".")[2] for each in imports)
        for member in file.outline
        if (member.head if member.kind == "class" else member).has(_bare(name))
    }
    return tuple(sorted(found))


def _imports(meaning: str) -> set[str] | None:
    """The imports that a meaning names. None if it is something that the file declares."""
    each = [part for part in re.split(", | or ", meaning) if part]
    is_import = all(part.startswith("import ") for part in each)
    return {part.removeprefix("import ") for part in each} if is_import else None


def left_behind(
    found: Mapping[str, str], package: str, file: JavaFile, tree: Tree
) -> dict[str, str]:
    """For a file that is in another package here: the classes that it used to stand beside."""
    if package == file.package:
        return {}
    return {
        name: f"import {package}.{name}"
        for name, meaning in found.items()
        if meaning == f"import {package}.{name}"
        or (
            name[0].isupper()
            and not (meaning or file.mentions(name) or tree.find(f"{file.package}.{name}"))
            and tree.find(f"{package}.{name}")
        )
    }


def users(file: JavaFile, signature: str, *, on_any_object: bool) -> dict[str, int]:
    """How often each member names a method, field or class of this name."""
    name, is_method = signature.partition("(")[0].rpartition(".")[2], "(" in signature
    start, word = r"(?<![\w$])" if on_any_object else r"(?<![\w$.])", re.escape(name)
    use = rf"{start}{word}\s*\(|::\s*{word}\b" if is_method else rf"{start}{word}(?![\w$(])"
    found: Counter[str] = Counter()
    for member in file.containing(use):
        if is_method or name not in locals_of(member).declared:
            is_own = member.name == name
            found[member.full_name] += sum(
                not (is_own and at in member.head) for at in member.search(use)
            )
    return dict(+found)
