"""Find operators, operands and declarations in Java tokens, without a parser.

The tokens may be a pattern's, with holes in them. A method returns None when it cannot tell.
"""

from collections.abc import Iterator
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from patcher.java.tokens import ASSIGNMENTS, PRIMITIVES, STATEMENT_ENDS, Words, is_name
from patcher.matching.pattern import OPAQUE

VISIBILITIES = ("public", "protected", "private")
_MODIFIERS = (*VISIBILITIES, "static", "final", "abstract", "synchronized", "volatile")


class Binding(IntEnum):
    """Operator precedence, from the lowest to the highest."""

    NONE = auto()
    ASSIGNMENT = auto()
    CONDITIONAL = auto()
    OR = auto()
    AND = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    BIT_AND = auto()
    EQUALITY = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    UNARY = auto()
    PRIMARY = auto()


_OPERATORS = {
    **dict.fromkeys(ASSIGNMENTS, Binding.ASSIGNMENT),
    **dict.fromkeys(["?", ":"], Binding.CONDITIONAL),
    "||": Binding.OR,
    "&&": Binding.AND,
    "|": Binding.BIT_OR,
    "^": Binding.BIT_XOR,
    "&": Binding.BIT_AND,
    **dict.fromkeys(["==", "!="], Binding.EQUALITY),
    **dict.fromkeys(["<", ">", "<=", ">=", "instanceof"], Binding.COMPARISON),
    **dict.fromkeys(["+", "-"], Binding.SUM),
    **dict.fromkeys(["*", "/", "%"], Binding.PRODUCT),
    **dict.fromkeys(["!", "~", "++", "--"], Binding.UNARY),
}
_ANGLES = ("<", ">", "<=", ">=")
_BEFORE_AN_EXPRESSION = ("(", "[", "{", "}", ";", ",", "->", "return", "throw", "assert", "yield")
_AFTER_AN_EXPRESSION = (")", "]", "}", ";", ",")
_OPERAND_ENDS = ("]", "}", "++", "--", "class", ".")  # the point is that of a number, as in `1.`
_BEFORE_A_DECLARATION = frozenset(["{", "}", ";", "(", ",", "instanceof", OPAQUE])
_AFTER_A_DECLARED_NAME = ("=", ";", ",", ")", ":", "(", "&&", "?")
_IN_TYPE_ARGUMENTS = (",", ".", "?", "&", "[", "]", "extends", "super", OPAQUE, *PRIMITIVES)


class DeclarationIndexes(NamedTuple):
    """Where the parts of a variable's or a method's declaration are, as token indexes."""

    modifiers: range
    type: range
    name: int


def header_annotations(code: Words) -> dict[int, range]:
    """Find the annotations on methods and classes, such as `@Test` in `@Test void f() {`.

    Maps the index of each `@` to the indexes of the whole annotation.
    """
    words = code.words
    found: dict[int, range] = {}
    stop = 0
    for first in code.search.indexes("@"):
        if first == stop or words[first - 1] in STATEMENT_ENDS:
            stop = first + 2
            while words[stop] == ".":
                stop += 2
            if words[stop] == "(":
                stop = code.partners[stop] + 1
            rest = code.outermost(stop, len(words))
            end = next((at for at in rest if words[at] in ("{", ";", "=")), stop)
            if words[end] == "{" or words[end - 1 : end + 1] == [")", ";"]:
                found[first] = range(first, stop)
    return found


class Expressions(Words):
    @cached_property
    def type_arguments(self) -> dict[int, int]:
        """For each `<` that opens type arguments, the `>` that closes them."""
        found: dict[int, int] = {}
        for start in reversed(self.indexes({"<"})):
            at = start + 1
            while at in found or self._may_be_in_a_type(at):
                at = found.get(at, at) + 1
            if self.words[at] != ">":
                continue
            inside = self.words[start:at]
            if "&" not in inside or "extends" in inside:  # `a < B & C > d` compares
                found[start] = at
        return found

    def _may_be_in_a_type(self, at: int) -> bool:
        word = self.words[at]
        if not is_name(word):
            return word in _IN_TYPE_ARGUMENTS
        return not word[0].islower() or word in PRIMITIVES or self.words[at + 1] == "."

    @cached_property
    def _type_brackets(self) -> set[int]:
        return {*self.type_arguments, *self.type_arguments.values()}

    @cached_property
    def openers(self) -> dict[int, int]:
        """Maps the index of each closing bracket to the index of its opening bracket."""
        return {closer: opener for opener, closer in self.partners.items()}

    def past(self, at: int) -> int | None:
        if self.words[at] == "<" and at in self.type_arguments:
            return self.type_arguments[at] + 1
        return super().past(at)

    def is_value(self, at: int) -> bool:
        """Whether the token is a name or a literal."""
        word = self.words[at]
        is_literal = word[:1].isdigit() or word.startswith(("'", '"'))
        return is_literal or is_name(word) or word in ("this", "super", "null", "true", "false")

    def operator(self, at: int) -> Binding | None:
        """How tightly the operator at `at` binds. None if that token is no operator."""
        word = self.words[at]
        if word in _ANGLES:
            is_shift = self.words[at - 1] in _ANGLES or self.words[at + 1] in _ANGLES
            if is_shift or at in self._type_brackets:
                return None
        if word in ("+", "-") and not self._ends_an_operand(at - 1):
            return Binding.UNARY
        return _OPERATORS.get(word)

    def _ends_an_operand(self, at: int) -> bool:
        if self.words[at] == ")":
            return self.words[at - 1] not in PRIMITIVES  # a cast, as in `(int) -x`
        return self.is_value(at) or self.words[at] in _OPERAND_ENDS

    def binding_on_left(self, at: int) -> Binding | None:
        """The precedence of the token at `at`, as the left neighbour of an expression.

        For `b`, that is PRODUCT in `a * b`, and NONE in `f(b)`.
        """
        return Binding.NONE if self.words[at] in _BEFORE_AN_EXPRESSION else self.operator(at)

    def binding_on_right(self, at: int) -> Binding | None:
        """The precedence of the token at `at`, as the right neighbour of an expression.

        For `a`, that is SUM in `a + b`, PRIMARY in `a.b`, and NONE in `a;`.
        """
        if self.words[at] in _AFTER_AN_EXPRESSION:
            return Binding.NONE
        if self.words[at] == "." and self.words[at + 1][:1].isdigit():
            return None  # a number begins, as in `(int) .5`
        if self.words[at] in (".", "[", "::"):
            return Binding.PRIMARY
        binding = self.operator(at)
        return None if binding is Binding.UNARY else binding

    def loosest(self, first: int, stop: int) -> Binding | None:
        """The lowest precedence among an expression's operators outside brackets.

        That is SUM for `a * b + c`, and PRIMARY for `f(a + b)`. None if it may be no expression.
        """
        loosest = Binding.PRIMARY
        for at in self.outermost(first, stop):
            is_cast_operand = self.words[at - 1] == ")" and self.binding_on_right(at) is None
            is_new_array = self.words[at] == "new" and self._makes_an_array(at)
            if is_new_array or (at > first and is_cast_operand):
                loosest = min(loosest, Binding.UNARY)
            if binding := self.operator(at):
                loosest = min(loosest, binding)
            elif not self._is_part_of_a_primary(at):
                return None
        return loosest if first < stop else None

    def _makes_an_array(self, new: int) -> bool:
        following = (self.words[at] for at in self.outermost(new, len(self.words)))
        return next((word for word in following if word in ("(", "[")), "") == "["

    def _is_part_of_a_primary(self, at: int) -> bool:
        is_joint = self.words[at] in ("(", "[", ".", "new", "class")
        return is_joint or self.is_value(at) or at in self.type_arguments

    def are_redundant_parentheses(self, opener: int) -> bool:
        """Whether these parentheses can be dropped: yes in `(a * b) + c`, no in `(a + b) * c`."""
        left = self.binding_on_left(opener - 1)
        closer = self.partners.get(opener)
        if left is None or closer is None:
            return False
        right = self.binding_on_right(closer + 1)
        # In `((a + b))` the inner pair is always dropped, so judge the outer pair by `a + b`.
        while self.words[opener + 1] == "(" and self.partners.get(opener + 1) == closer - 1:
            opener += 1
            closer -= 1
        inner = self.loosest(opener + 1, closer)
        if right is None or inner is None or inner <= left:
            return False
        groups_from_the_left = inner > Binding.CONDITIONAL
        return inner > right or (inner == right and groups_from_the_left)

    def is_operand(self, first: int, stop: int) -> bool:
        """Whether these tokens are a whole operand: in `a + b * c`, `b * c` but not `a + b`."""
        left = self.binding_on_left(first - 1) or Binding.NONE
        right = self.binding_on_right(stop) or Binding.NONE
        inner = self.loosest(first, stop) or Binding.ASSIGNMENT  # a lambda, or cannot tell
        groups_from_the_right = left in (Binding.ASSIGNMENT, Binding.CONDITIONAL, Binding.UNARY)
        return (inner > left or (inner == left and groups_from_the_right)) and inner >= right

    def past_primary(self, start: int) -> int | None:
        """The index after an operand such as `a.b(c)[d]`. None if none begins at `start`."""
        if not (self.is_value(start) or self.words[start] == "("):
            return None
        at = self.past(start)
        while at is not None and self.words[at] in (".", "(", "["):
            at = at + 2 if self.words[at] == "." and self.is_value(at + 1) else self.past(at)
        return at if at is not None and self.binding_on_right(at) else None

    def declarations(self) -> Iterator[DeclarationIndexes]:
        for start in [0, *(at + 1 for at in self.indexes(_BEFORE_A_DECLARATION))]:
            at = start
            while self.words[at] in _MODIFIERS:
                at += 1
            name = self._index_after_type(at)
            if (
                name
                and is_name(self.words[name])
                and self.words[name + 1] in _AFTER_A_DECLARED_NAME
            ):
                yield DeclarationIndexes(range(start, at), range(at, name), name)

    def _index_after_type(self, at: int) -> int | None:
        words = self.words
        if not (is_name(words[at]) or words[at] == "void"):
            return None
        at += 1
        while words[at] == "." and is_name(words[at + 1]):
            at += 2
        if words[at] == "<" and at in self.type_arguments:
            at = self.type_arguments[at] + 1
        while words[at] == "[" and words[at + 1] == "]":
            at += 2
        return at + 3 if words[at : at + 3] == [".", ".", "."] else at

    def text(self, indexes: range) -> list[str]:
        return self.words[indexes.start : indexes.stop]
