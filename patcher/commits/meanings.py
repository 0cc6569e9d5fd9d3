"""Work out what each name in a change's new lines refers to: a local, a field, an import, etc.

`patcher new` stores the answers for the source. They are compared with those for the checked file.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from patcher.commits.find import FoundSite
from patcher.commits.model import Source
from patcher.imports import declared_imports, imported_modules
from patcher.java import JavaFile, Member
from patcher.java.tokens import is_name


class Name(NamedTuple):
    """A name in new code, and whether it is called: Java keeps method names apart."""

    text: str
    is_call: bool = False


class MeaningKind(Enum):
    """What a name can refer to. The value is the prefix of its text in `Source.uses` and errors."""

    LOCAL = "a local"
    FIELD = "a field"
    CLASS = "a class of the file"
    METHOD = "the method "
    IMPORT = "import "
    MODULE = "in sight of "
    OTHER = ""
    """Stored text with no known prefix, as after an edit by hand. No name ever resolves to this."""


_DECLARED_IN_FILE = (MeaningKind.LOCAL, MeaningKind.FIELD, MeaningKind.CLASS, MeaningKind.METHOD)


class Candidate(NamedTuple):
    kind: MeaningKind
    detail: str = ""
    """A method's signature, or what is imported."""


Candidates = tuple[Candidate, ...]
"""What one use of a name may stand for, such as several overloads or wildcard imports. Empty if the
file does not say: for an inherited member, or a class of the package or of java.lang."""


class Meaning(NamedTuple):
    """What a name refers to in a hunk's new lines, such as a field or `import java.util.List`."""

    uses: tuple[Candidates, ...] = ((),)
    """The candidates for each use of the name. Uses with the same candidates share one entry."""

    @classmethod
    def imported(cls, name: str) -> Meaning:
        return cls(((Candidate(MeaningKind.IMPORT, name),),))

    @property
    def candidates(self) -> list[Candidate]:
        return [candidate for use in self.uses for candidate in use]

    @property
    def kind(self) -> MeaningKind | None:
        """The kind of thing that the name's first use stands for. None if the file does not say."""
        return self.uses[0][0].kind if self.uses[0] else None

    @property
    def is_declared_in_file(self) -> bool:
        return self.kind in _DECLARED_IN_FILE

    @property
    def depends_only_on_imports(self) -> bool:
        """Whether adding an import could decide what the name means.

        This is true if every candidate is an import. It is also true if there are no candidates,
        because the file then neither declares nor imports the name.
        """
        return all(each.kind is MeaningKind.IMPORT for each in self.candidates)

    @property
    def imports(self) -> set[str]:
        return {each.detail for each in self.candidates if each.kind is MeaningKind.IMPORT}

    @property
    def single_imports(self) -> set[str]:
        """The imports of single names: `java.util.List`, but not `java.util.*`."""
        return {each for each in self.imports if not each.endswith("*")}


UNDECLARED = Meaning()
LOCAL = Meaning(((Candidate(MeaningKind.LOCAL),),))


# Reading and writing `Source.uses`.


def stored_meanings(source: Source) -> defaultdict[Name, Meaning]:
    """The meanings stored in `Source.uses`. A name that it lacks is `UNDECLARED`."""
    found = defaultdict[Name, Meaning](Meaning)
    for key, text in source.uses.items():
        name = Name(key.removesuffix("()"), is_call=key.endswith("()"))
        found[name] = Meaning(tuple(_read_candidates(use) for use in text.split(" or ")))
    return found


def to_store(found: Mapping[Name, Meaning]) -> dict[str, str]:
    """The meanings as the strings that `Source.uses` stores."""
    return {
        f"{name.text}()" if name.is_call else name.text: _in_words(meaning)
        for name, meaning in found.items()
        if meaning != UNDECLARED
    }


def other_meaning(name: Name, there: Meaning, here: Meaning) -> str:
    """The message for a name that does not mean here what it did in the source."""
    was = _in_words(there) or "not declared in the file"
    now = _in_words(here) or "not declared in the file"
    return f"the new code uses `{name.text}`: in the source that was {was}; here it is {now}"


def _in_words(meaning: Meaning) -> str:
    return " or ".join(map(_use_in_words, meaning.uses))


def _use_in_words(candidates: Candidates) -> str:
    return ", ".join(each.kind.value + each.detail for each in candidates)


def _read_candidates(text: str) -> Candidates:
    if not text:
        return ()
    found = []
    # A signature has commas of its own.
    for each in re.split(f", (?={MeaningKind.METHOD.value}|{MeaningKind.IMPORT.value})", text):
        kind = next(kind for kind in MeaningKind if each.startswith(kind.value))
        found.append(Candidate(kind, each.removeprefix(kind.value)))
    return tuple(found)


# The meanings in a file.


def meanings(site: FoundSite) -> dict[Name, Meaning]:
    """What each name in a fixed site's changed lines refers to.

    A local that this file has renamed is listed under the name that it had in the source.
    """
    words = site.fit.hunk.new.words
    spelled = site.rewrite.hunk.new.words
    tokens = site.fit.tokens()
    changed = site.fit.hunk.in_changed_lines(is_done=True)
    resolver = _Resolver(site.member.file, new_code={tokens[at].start for at in changed})

    padded = ["", "", *words, ""]
    uses: dict[Name, set[Candidates]] = {}
    for at in changed:
        qualifier, previous, word, following = padded[at : at + 4]
        if not is_name(word) or (previous in (".", "::") and qualifier != "this"):
            continue
        if not tokens[at].text.endswith(word):  # the file spells it otherwise, as with `var`
            continue
        is_call = previous == "::" or (following == "(" and previous not in ("new", "@"))
        candidates = resolver.resolve(Name(word, is_call), tokens[at].end - len(word))
        if candidates is not None:
            uses.setdefault(Name(spelled[at], is_call), set()).add(candidates)
    return {name: Meaning(tuple(sorted(each, key=_use_in_words))) for name, each in uses.items()}


class _Resolver:
    """Looks a name up as Java does: in the locals, in each class around it, then in the imports."""

    def __init__(self, file: JavaFile, new_code: set[int]) -> None:
        """`new_code` has the offsets of the new tokens."""
        self._file = file
        self._new_code = new_code
        self._around: list[Member] = []

    def resolve(self, name: Name, at: int) -> Candidates | None:
        """What the name at this offset may stand for. None if the new code declares it."""
        around = self._members_around(at)
        inner = around[-1]
        if not name.is_call and inner.kind != "class" and (local := inner.node.locals.at.get(at)):
            is_new = local.name.start == at or local.name.start in self._new_code
            return None if is_new else (Candidate(MeaningKind.LOCAL),)
        found = self._nearest_members(name, around)
        if not found:
            return self._imports(name)
        if inner in found and at < inner.head.end:
            return None
        if name.is_call:
            return _overloads(found, inner, at)
        return (Candidate(MeaningKind.CLASS if found[0].kind == "class" else MeaningKind.FIELD),)

    def _members_around(self, at: int) -> list[Member]:
        """The members that contain an offset, outermost first.

        Callers ask about offsets from top to bottom, so the previous list is reused while the
        offset is still in the same method or field.
        """
        last = self._around[-1] if self._around else None
        if not (last and last.kind != "class" and at < last.end):
            self._around = [m for m in self._file.outline if m.start <= at < m.end]
        return self._around

    def _nearest_members(self, name: Name, around: list[Member]) -> list[Member]:
        declarers = [
            member
            for member in self._file.declaring(name.text)
            if (member.kind == "method") == name.is_call
        ]
        for parent in [*reversed(around), None]:
            if found := [member for member in declarers if member.parent is parent]:
                return found
        return []

    def _imports(self, name: Name) -> Candidates:
        present = declared_imports(self._file)
        static = [each for each in present if each.startswith("static ")]
        usable = static if name.is_call else list(present)
        if single := [each for each in usable if each.endswith(f".{name.text}")]:
            return (Candidate(MeaningKind.IMPORT, single[0]),)
        may_be_class = name.text[0].isupper()
        if may_be_class and (modules := imported_modules(self._file)):
            return (Candidate(MeaningKind.MODULE, f"`import module {', '.join(modules)}`"),)
        offering = usable if may_be_class else static
        return tuple(Candidate(MeaningKind.IMPORT, each) for each in offering if each.endswith("*"))


def _overloads(methods: list[Member], caller: Member, at: int) -> Candidates:
    """The methods that the call at this offset could mean, by its number of arguments."""
    call = caller.node.call_at(methods[0].name, at)
    signatures = [
        method.signature
        for method in methods
        if not call or method.has_varargs or len(method.parameter_types) == len(call.arguments)
    ]
    return tuple(Candidate(MeaningKind.METHOD, signature) for signature in sorted(signatures))
