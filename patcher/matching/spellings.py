"""The table of spellings that are the same code, for every kind of rule.

Each entry turns one spelling into another that means the same in any Java. A pattern and the code
both go through the table, and are then compared. Where tokens do not show that an entry is safe,
it changes nothing.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from patcher.imports import declared_imports
from patcher.java import JavaFile, Member, Place
from patcher.java.names import simple_name
from patcher.java.tokens import STATEMENT_ENDS, Code, Words, is_name
from patcher.matching.expressions import Binding, Expressions
from patcher.matching.pattern import OPAQUE, Word, WordKind
from patcher.matching.tolerances import with_tolerances

_FLIPPED = {">": "<", ">=": "<="}
_NOT_IN_A_PLAIN_OPERAND = frozenset([*_FLIPPED, "new", "->", "switch", OPAQUE])
_BEFORE_A_VALUE = frozenset([".", "=", "==", "!=", "<", "<=", ">=", "+", "-", "return"])
_DECIMAL = r"(0|[1-9]\d*)(?:\.(\d*))?([fFdD]?)"
_INSIDE_A_NUMBER = r"(\.|\d\.?[eEpP][-+])$"  # after its point, or the sign of its exponent


class MatchPass(Enum):
    """The ways to compare a pattern with code, from the strictest and quickest."""

    AS_WRITTEN = auto()
    TOLERANT = auto()
    RESPELLED = auto()
    """Tolerant too, but it misses some code that TOLERANT finds: `$$a > $$b` is not flipped."""

    def of_code(self, code: Code, member: Member) -> Code:
        if self is not MatchPass.RESPELLED:
            return code
        code.respelled = code.respelled or RespelledCode(code, member)
        return code.respelled

    def of_pattern(self, words: list[Word], member: Member | None) -> list[Word]:
        """A pattern's words as this pass compares them. Only RESPELLED needs the member."""
        if member and self is MatchPass.RESPELLED:
            tokens = respell([word.java for word in words], member)
            words = [_as_word(token, words[token.source]) for token in tokens]
        return words if self is MatchPass.AS_WRITTEN else with_tolerances(words)


class Spelled(NamedTuple):
    """A token in its canonical spelling, and where it came from."""

    text: str
    source: int
    """The index of the written token that this one stands for or, if added, follows."""
    is_added: bool = False


class _Respelling(Expressions):
    """The tokens of a member or of a pattern, and the changes that one spelling makes to them."""

    def __init__(self, tokens: list[Spelled], member: Member) -> None:
        super().__init__([token.text for token in tokens])
        self.tokens = tokens
        self.member = member
        self.changes: dict[int, list[Spelled]] = {}

    def with_text(self, at: int, text: str) -> Spelled:
        return self.tokens[at]._replace(text=text)

    def drop(self, *indexes: int) -> None:
        for at in indexes:
            self.changes[at] = []

    def append(self, at: int, *tokens: Spelled) -> None:
        self.changes.setdefault(at, [self.tokens[at]]).extend(tokens)

    def add_after(self, at: int, *texts: str) -> None:
        self.append(at, *(Spelled(text, self.tokens[at].source, is_added=True) for text in texts))

    def result(self) -> list[Spelled]:
        tokens: list[Spelled] = []
        done = 0
        for at in sorted(self.changes):
            tokens += self.tokens[done:at] + self.changes[at]
            done = at + 1
        return tokens + self.tokens[done:]


def _one_variable_each(code: _Respelling) -> None:
    """`int a, b;` is `int a; int b;`."""
    for declared in code.declarations():
        start = declared.modifiers.start
        is_statement = code.words[start - 1] in (*STATEMENT_ENDS, "", OPAQUE)
        if not is_statement or code.words[declared.name + 1] not in ("=", ","):
            continue
        commas = []
        for at in code.outermost(declared.name, len(code.tokens)):
            if code.words[at] == ",":
                commas.append(at)
            elif code.words[at] == ";":
                for comma in commas:
                    code.changes[comma] = [code.with_text(comma, ";")]
                    code.add_after(comma, *code.words[start : declared.name])
                break


def _braces(code: _Respelling) -> None:
    """`if (a) b();` is `if (a) { b(); }`."""
    for at in code.indexes({"if", "for", "while", "else", "do"}):
        head_end = at if code.words[at] in ("else", "do") else code.partners.get(at + 1)
        if head_end is None or code.words[head_end + 1] in ("{", ";"):
            continue
        if code.words[at : at + 2] == ["else", "if"]:
            continue
        stop = code.past_body(head_end + 1)
        if stop and not any(code.words[i] == OPAQUE for i in code.outermost(head_end + 1, stop)):
            code.add_after(head_end, "{")
            code.add_after(stop - 1, "}")


def _negation(code: _Respelling) -> None:
    """`!x` is `(x == false)`."""
    for at in code.indexes({"!"}):
        stop = code.past_primary(at + 1)
        if stop and not _binds_a_variable(code, range(at, stop)):
            code.drop(at)
            code.add_after(at, "(")
            code.append(stop - 1, code.with_text(at, "=="), code.with_text(at, "false"))
            code.add_after(stop - 1, ")")


def _binds_a_variable(code: _Respelling, operand: range) -> bool:
    """Whether an operand has `a instanceof B b`, whose scope `== false` would change."""
    if "instanceof" not in code.text(operand):
        return False
    return any(declared.name in operand for declared in code.declarations())


def _parentheses(code: _Respelling) -> None:
    """`(a * b) + c` is `a * b + c`."""
    for at in code.indexes({"("}):
        if code.are_redundant_parentheses(at):
            code.drop(at, code.partners[at])


def _own_members(code: _Respelling) -> None:
    """`this.x` is `x`, unless a local or a parameter has that name."""
    for at in code.indexes({"this"}):
        name = code.words[at + 2] if code.words[at + 1] == "." else ""
        if code.words[at - 1] == "." or not is_name(name) or name.startswith("$"):
            continue
        if code.words[at + 3] == "(" or not _may_be_a_local(name, code.member):
            code.drop(at, at + 1)


def _may_be_a_local(name: str, member: Member) -> bool:
    if member.kind == "class":
        return True
    words = member.code.words
    is_only_read = all(
        words[at - 1] in _BEFORE_A_VALUE and words[at - 2] != "." and words[at + 1] != "->"
        for at in member.code.search.indexes(name)
    )
    return not is_only_read and name in member.node.locals.declared  # parsing is slow


@lru_cache(maxsize=4)
def _static_imports_of(file: JavaFile) -> tuple[tuple[str, ...], tuple[str, ...], frozenset[str]]:
    """A file's static imports, the imports of their classes, and its members that may hide one."""
    imports = declared_imports(file)
    names = tuple(name.removeprefix("static ") for name in imports if name.startswith("static "))
    owners = tuple(f".{name.split('.')[-2]}" for name in names if "." in name)
    imported = set(map(simple_name, names))
    hiding = (m.name for m in file.outline if m.name in imported or "*" in imported)
    return names, tuple(n for n in imports if n.endswith(owners)), frozenset(hiding)


def surroundings(member: Member) -> Hashable:
    """A cache key for all that a member's spelling depends on, besides its own text."""
    return member.kind, _static_imports_of(member.file)


def is_spelled_alike_everywhere(words: Collection[str], member: Member) -> bool:
    """Whether these words are respelled the same in any member, so that the result can be cached.

    `this.x` is not, since a local `x` matters. Nor is `Mode.FAST`, if the file has a static import
    from `Mode`.
    """
    statics = _static_imports_of(member.file)[0]
    return "this" not in words and not any(n.split(".")[-2] in words for n in statics if "." in n)


def _static_imports(code: _Respelling) -> None:
    """`Mode.FAST` is `FAST`, where the file imports that and has no other `FAST`."""
    statics, classes, hiding = _static_imports_of(code.member.file)
    for at in code.indexes({name.split(".")[-2] for name in statics if "." in name}):
        owner = code.words[at]
        name = code.words[at + 2] if code.words[at + 1] == "." else ""
        if code.words[at - 1] == "." or not is_name(name):
            continue
        # A name's own import wins over a wildcard.
        sources = _qualifiers(statics, name) or _qualifiers(statics, "*")
        own_class = next((each for each in classes if each.endswith(f".{owner}")), None)
        if own_class:
            is_owners = all(each == own_class for each in sources)
        else:  # it is in the file's package, or comes by a wildcard
            is_owners = all(simple_name(each) == owner for each in sources)
        if sources and is_owners and name not in hiding and not _may_be_a_local(name, code.member):
            code.drop(at, at + 1)


def _qualifiers(imports: Iterable[str], name: str) -> list[str]:
    return [each.removesuffix(f".{name}") for each in imports if each.endswith(f".{name}")]


def _comparisons(code: _Respelling) -> None:
    """`b > a` is `a < b`, where neither side calls or assigns."""
    for at in code.indexes(_FLIPPED):
        if code.operator(at) is not Binding.COMPARISON:
            continue
        first = _operand_edge(code, at, -1) + 1
        stop = _operand_edge(code, at, +1)
        if code.words[first - 1] == "}":  # the operand goes on, as in `new int[] {a}[0]`
            continue
        bindings = code.binding_on_left(first - 1), code.binding_on_right(stop)
        if not all(each and each < Binding.COMPARISON for each in bindings):
            continue
        left, right = range(first, at), range(at + 1, stop)
        if _has_no_side_effect(code, left) and _has_no_side_effect(code, right):
            flipped = code.with_text(at, _FLIPPED[code.words[at]])
            code.drop(*range(first, stop))
            code.changes[at] = [*code.tokens[at + 1 : stop], flipped, *code.tokens[first:at]]


def _operand_edge(code: _Respelling, operator: int, direction: int) -> int:
    """The index of the first token past a comparison's operand, to the left or right."""
    groups = code.partners if direction > 0 else code.openers
    at = operator + direction
    while True:
        if at in groups and code.words[at] not in STATEMENT_ENDS:
            at = groups[at]
        elif not (code.is_value(at) or code.words[at] == "."):
            binding = code.operator(at)
            if not binding or binding <= Binding.COMPARISON:
                return at
        at += direction


def _has_no_side_effect(code: _Respelling, operand: range) -> bool:
    has_call = any(is_name(code.words[at]) and code.words[at + 1] == "(" for at in operand)
    if not operand or has_call or any(map(code.assigns, operand)):
        return False
    return _NOT_IN_A_PLAIN_OPERAND.isdisjoint(code.text(operand))


def _increments(code: _Respelling) -> None:
    """`++i` is `i++`, where its value is not used."""
    for at in code.indexes({"++", "--"}):
        stop = code.past_primary(at + 1)
        if stop and code.words[at - 1] in STATEMENT_ENDS and code.words[stop] in (";", ")"):
            code.drop(at)
            code.append(stop - 1, code.tokens[at])


def _numbers(code: _Respelling) -> None:
    """`0.0F` is `0f`. So is the `0` in `float x = 0;`."""
    words = code.words
    for at in [at for at, word in enumerate(words) if word[:1].isdigit()]:
        if re.search(_INSIDE_A_NUMBER, "".join(words[max(0, at - 4) : at])):
            continue
        has_point = words[at + 1] == "."
        stop = at + 1
        if has_point:
            stop = at + 3 if code.is_value(at + 2) else at + 2
        if not (number := re.fullmatch(_DECIMAL, "".join(words[at:stop]))):
            continue
        whole, fraction, suffix = number.groups()
        suffix = suffix.lower() or ("d" if has_point else _declared_suffix(code, at))
        if suffix:
            fraction = (fraction or "").rstrip("0")
            code.drop(*range(at, stop))
            code.changes[stop - 1] = [code.with_text(stop - 1, f"{whole}.{fraction}{suffix}")]


def _declared_suffix(code: _Respelling, at: int) -> str:
    """`f` or `d` if a whole number initialises a float or a double, and otherwise empty."""
    declared_type, _, equals = ["", "", "", *code.words[max(0, at - 3) : at]][-3:]
    is_whole_value = equals == "=" and code.words[at + 1] == ";"
    return {"float": "f", "double": "d"}.get(declared_type, "") if is_whole_value else ""


# In this order: an entry may leave work for those below it.
SPELLINGS: Sequence[Callable[[_Respelling], None]] = (
    _one_variable_each,
    _braces,
    _negation,
    _parentheses,
    _own_members,
    _static_imports,
    _increments,
    _numbers,
    _comparisons,
)


def respell(words: Sequence[str], member: Member) -> list[Spelled]:
    """The tokens of a member, or of a pattern for it, in their canonical spelling."""
    code = _Respelling([Spelled(word, at) for at, word in enumerate(words)], member)
    for entry in SPELLINGS:
        entry(code)
        if code.changes:
            code = _Respelling(code.result(), member)
    return code.tokens


def _as_word(token: Spelled, source: Word) -> Word:
    if token.text == source.java and not token.is_added:
        return source
    kind = WordKind.NAME if token.text.startswith("$") else WordKind.JAVA
    if source.kind is WordKind.EXACT:
        kind = WordKind.EXACT
    return source._replace(kind=kind, text=token.text, is_extra=token.is_added)


class RespelledCode(Code):
    """Code in its canonical spelling. Its places are still those of the file."""

    def __init__(self, written: Code, member: Member) -> None:
        member.require_shallow()
        self.place = written.place
        self._written = written
        self._spelled = respell(written.words[:-1], member)
        Words.__init__(self, (token.text for token in self._spelled))

    @property
    def written(self) -> Code:
        return self._written

    @cached_property
    def _kept_indexes(self) -> set[int]:
        return {token.source for token in self._spelled if not token.is_added}

    def between(self, first: int, stop: int) -> Place:
        if written := self.as_written(first, stop):
            return self._written.between(written.start, written.stop)
        end = self._written.between(written.start - 1, written.start).end
        return Place(self.place.file, end, end)

    def cuts_a_declaration(self, start: int, end: int) -> bool:
        """Whether an edit between these offsets would split a declaration like `int a, b;`.

        Respelling makes that `int a; int b;`, but the file has no such statements to edit one by
        one.
        """
        start = len(self.place.file.code[:start].rstrip()) - 1
        ends = (self.between(at, at + 1) for at in self.search.indexes(";"))
        return any(place.text == "," and start <= place.start < end for place in ends)

    def as_written(self, first: int, stop: int) -> range:
        """Map a range of respelled tokens to the range of the file's tokens that they came from.

        Tokens that respelling dropped are included, so `x` maps to `this.x`. A dropped `)` counts
        with the token before it, and any other dropped token with the token after it.
        """
        tokens = self._spelled[first:stop]
        sources = [token.source for token in tokens if not token.is_added]
        if not sources:
            return range(tokens[0].source + 1, tokens[0].source + 1)
        words = self._written.words
        start = min(sources)
        while start and start - 1 not in self._kept_indexes and words[start - 1] != ")":
            start -= 1
        end = max(sources) + 1
        while end not in self._kept_indexes and words[end] == ")":
            end += 1
        return range(start, end)
