"""Checks that decline a fix because a name would change its meaning, although every hunk fits."""

from collections.abc import Callable, Collection, Iterator, Sequence

from patcher.commits.find import FoundSite, MissingSite, Site
from patcher.commits.meanings import (
    UNDECLARED,
    Meaning,
    Name,
    meanings,
    other_meaning,
    stored_meanings,
)
from patcher.commits.model import FileChange, Located, Rewrite, Source
from patcher.edit import Edit
from patcher.errors import Decline
from patcher.imports import declared_imports, imported_modules, is_visible
from patcher.java import JavaFile
from patcher.java.names import simple_name
from patcher.java.tokens import words
from patcher.java.users import count_uses

FindClass = Callable[[str], JavaFile | None]
"""Looks for a class in the tree, by its full name."""


# The names in the new code.


def needed_imports(
    change: FileChange, old: Site, new: FoundSite, source: Source, find_class: FindClass
) -> Iterator[str]:
    """The imports that give the new code the meaning that it had. Raises Decline if none can.

    `old` is the site before the edits, and `new` after them.
    """
    file = old.owner.file if isinstance(old, MissingSite) else old.member.file
    old_words = old.fit.hunk.old.words if isinstance(old, FoundSite) else []
    in_source = stored_meanings(source)
    for name, here in meanings(new).items():
        there = in_source[name]
        if there == UNDECLARED and _is_in_old_package(name, here, change.package, file, find_class):
            there = Meaning.imported(f"{change.package}.{name.text}")
        if here == there:
            continue
        if not (here.depends_only_on_imports and there.depends_only_on_imports):
            raise Decline(other_meaning(name, there, here))
        # If the old code used the name too, it resolves here, though from another package.
        if name.text not in old_words:
            yield from _imports_for(name, there, here, file)


def lost_import(change: FileChange, file: JavaFile, find_class: FindClass) -> str | None:
    """An import that the changed code needs, but that the file lacks. None unless that is sure.

    A merge may keep `Objects.hash(a);` and lose `import java.util.Objects;`.
    """
    present = {simple_name(name) for name in declared_imports(file)}
    if "*" in present or imported_modules(file):
        return None
    sources = filter(None, (rewrite.source for rewrite in change.rewrites))
    needed = {n for s in sources for m in stored_meanings(s).values() for n in m.single_imports}
    for name in sorted(name for name in needed if simple_name(name) not in present):
        simple = simple_name(name)
        is_open = file.body.has_bare(simple) and not (
            file.declaring(simple) or is_visible(file, name)
        )
        exists = is_open and (name.startswith("java.") or find_class(name))
        if exists and not find_class(f"{file.package}.{simple}"):
            return name
    return None


def _imports_for(name: Name, there: Meaning, here: Meaning, file: JavaFile) -> set[str]:
    """The imports to add so that a name means what it did in the source. May raise Decline."""
    if there.single_imports:
        return there.imports  # the engine declines one that clashes
    if here.single_imports:
        wildcards = {each.removesuffix(name.text) + "*" for each in here.single_imports}
        if wildcards <= there.imports:
            return set()
    elif there.imports <= here.imports or here.imports <= there.imports:
        is_resolved = file.body.has_bare(name.text)  # the file uses it already, so it is visible
        return set() if is_resolved else there.imports - here.imports
    raise Decline(other_meaning(name, there, here))


def _is_in_old_package(
    name: Name, here: Meaning, package: str, file: JavaFile, find_class: FindClass
) -> bool:
    """Whether the name is a class in the source's package, while this file is in another package.

    The source, in `package a;`, could write `Util.f()` without an import. If a fork has moved the
    file to `package b;` and left `Util` behind, the fix needs `import a.Util;`.
    """
    if package == file.package or name.is_call:
        return False
    if here == Meaning.imported(f"{package}.{name.text}"):
        return True
    if here != UNDECLARED or not name.text[0].isupper() or file.mentions(name.text):
        return False
    if find_class(f"{file.package}.{name.text}"):
        return False
    return bool(find_class(f"{package}.{name.text}"))


def require_added_classes_visible(files: Sequence[Located], edits: Sequence[Edit]) -> None:
    """Raise Decline if the new code uses a class that the change adds, but cannot see it here.

    That happens if this tree has the added class in another package than the source had.
    """
    for change, added in files:
        if not added or change.kind != "added" or added.package == change.package:
            continue
        name = f"{added.package}.{added.path.stem}"
        for edit in edits:
            if added.path.stem in words(edit.text) and not is_visible(edit.file, name):
                raise Decline(f"the new code needs {change.path}, but here that is {name}")


# The names in the code that stays.


def require_no_new_user(result: JavaFile, rewrite: Rewrite, source: Source) -> None:
    for user, count in member_users(result, rewrite).items():
        if count <= source.users.get(user, 0):
            continue
        if rewrite.adds_member:
            raise Decline(f"the new {rewrite.member} would change what that name means in {user}")
        raise Decline(f"the fix takes {rewrite.member} away, but {user} may still call it")


def member_users(result: JavaFile, rewrite: Rewrite) -> dict[str, int]:
    """Count, by member, the uses of a name that the rewrite could break or redirect.

    Removing `f(int)` or changing its parameters could break a call `f(1)`. Adding a member could
    capture a use of its name. Empty for any other rewrite.
    """
    name = rewrite.short_name
    if rewrite.adds_member:
        if not _may_capture_uses(result, rewrite):
            return {}
        return count_uses(result, name, is_method=rewrite.is_method, on_any_object=False)
    # The engine itself checks for remaining uses of a removed field or class.
    if rewrite.is_method and (rewrite.becomes or rewrite.removes_member):
        return count_uses(result, name, is_method=True, on_any_object=True)
    return {}


def _may_capture_uses(result: JavaFile, rewrite: Rewrite) -> bool:
    """Whether existing code could start to use the added member by accident.

    An old call `f(1)` reaches `f(long)`, but would reach a new overload `f(int)` instead. A new
    member can also hide an inherited one. An `@Override` is meant to take the calls.
    """
    if "Override" in rewrite.hunk.new.words[:2]:
        return False
    overloads = [m for m in result.named(rewrite.short_name) if m.owner == rewrite.owner]
    if len(overloads) <= 1 or any(method.has_varargs for method in overloads):
        return True
    # Calls of its overloads can only reach it with the same number of arguments.
    counts = [len(method.parameter_types) for method in overloads]
    own = [method for method in overloads if method.signature == rewrite.member]
    return any(counts.count(len(method.parameter_types)) > 1 for method in own)


def require_no_new_import_user(change: FileChange, file: JavaFile, result: JavaFile) -> None:
    present = declared_imports(file)
    coming = [name for name in change.imports if not (name in present or is_visible(file, name))]
    for user in import_users(result, coming):
        if user not in change.users:
            raise Decline(f"the new import would change the meaning of {user}")


def import_users(file: JavaFile, imports: Collection[str]) -> tuple[str, ...]:
    """Where the file uses the names of these imports, as `Date in Shop.sell`.

    This is what `FileChange.users` stores.
    """
    found = {
        f"{name} in {member.full_name}"
        for name in map(simple_name, imports)
        for member in file.outline
        if member.own_code.has_bare(name)
    }
    return tuple(sorted(found))
