"""The small differences from a pattern that code may have and still match.

They are `final`, `var`, `Assert.`, a method's visibility, and messages: the pattern `int n = 0;`
matches `final var n = 0;`. Unlike a spelling, such a difference may be the very thing that a rule
fixes. So the words that a rule changes are marked EXACT, and no tolerance applies to them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from patcher.java.tokens import STATEMENT_ENDS
from patcher.matching.expressions import VISIBILITIES, DeclarationIndexes, Expressions
from patcher.matching.pattern import OPAQUE, TOKEN_KINDS, Word, WordKind, words_of

ASSERTIONS = ("assertEquals", "assertTrue", "assertFalse", "assertNull", "assertNotNull")

_QUALIFIER = "(? (? org . junit . ?) Assert . ?)"
_ANY_TYPE = "$_ (* . $_ *) (? < $$_ (* , $$_ *) > ?) (* [ ] *)"
_ANY_VISIBILITY = f"(? (| {' | '.join(VISIBILITIES)} |) ?)"
_NO_LITERAL = "(?!)"
# Each number type but int, and the literals that have it.
_LITERALS_OF = {
    "long": r"\b\d\w*[lL]\b",
    "float": r"\b\d[\d.]*[fF]\b",
    "double": r"\b\d+( ?\. ?\d*[dD]?|[dD])\b",
    "short": _NO_LITERAL,
    "byte": _NO_LITERAL,
}
_VALUES_WITHOUT_A_TYPE = (
    r"null$",
    r"\{",  # an array's elements
    r"new [^(]*< ?> \( \)",
    r"[^(]*(::|->)",  # a method reference or a lambda
    r"\([^()]*\) ->",
)


_Tolerance = tuple[int, int, Sequence[Word]]
"""The start and stop of some words of a pattern, and the words to match in their place."""


class _Pattern(Expressions):
    def __init__(self, words: Sequence[Word]) -> None:
        super().__init__(word.java for word in words)
        self.own = words

    def instead(self, at: int, text: str) -> list[Word]:
        """Make the words to match instead of the pattern's word at the index `at`.

        `text` is in pattern syntax: `(| public | private |)` could stand in for `public`. The new
        words keep the old word's line and position, because a fix uses those to find the code to
        edit, and an error uses them to quote the pattern.
        """
        anchor = self.own[at]
        return [anchor._replace(kind=word.kind, text=word.text) for word in words_of(text)]

    def extra(self, at: int, text: str) -> list[Word]:
        """Like `instead`, for optional code that the pattern does not have, such as `Assert.`.

        The words are marked `is_extra`, so that a fix does not take their code for that of the word
        at `at`.
        """
        return [word._replace(is_extra=True) for word in self.instead(at, text)]

    def past_message(self, start: int) -> int:
        """The index after a message made of strings and variables; `start` if none is there."""
        stop = start
        while self.words[stop] not in (",", ")", ";", "(", OPAQUE, ""):
            stop += 1
        has_string = any(word.startswith('"') for word in self.words[start:stop])
        return stop if has_string and self.words[stop] in (",", ")", ";") else start


def with_tolerances(words: Sequence[Word]) -> list[Word]:
    """A pattern's words, rewritten to also match what the tolerances allow."""
    pattern = _Pattern(words)
    found = [tolerance for find in TOLERANCES for tolerance in find(pattern)]
    result: list[Word] = []
    done = 0
    for first, stop, allowed in sorted(found, key=lambda tolerance: tolerance[:2]):
        if first >= done and not any(word.kind is WordKind.EXACT for word in words[first:stop]):
            result += [*words[done:first], *allowed]
            done = stop
    return [*result, *words[done:]]


def _final(pattern: _Pattern) -> Iterator[_Tolerance]:
    """Drop the pattern's `final`. The matcher itself passes over one that the code has."""
    for at in pattern.indexes({"final"}):
        yield at, at + 1, []


def _var(pattern: _Pattern) -> Iterator[_Tolerance]:
    """Let `var` match a declared type, and a declared type match `var`."""
    for declared in pattern.declarations():
        first, stop = declared.type.start, declared.type.stop
        rest = pattern.words[declared.name + 1 : pattern.clause_around(declared.name).stop]
        if rest[:1] not in (["="], [":"]):
            continue
        if pattern.text(declared.type) == ["var"]:
            yield first, stop, pattern.instead(first, _ANY_TYPE)
        elif can_be_var(pattern.text(declared.type), rest):
            opening, *closing = pattern.instead(first, "(| | var |)")
            yield first, stop, [opening, *pattern.own[first:stop], *closing]


def can_be_var(declared: list[str], rest: list[str]) -> bool:
    """Whether `var` is accepted in place of this type. `rest` is what follows the variable's name.

    It is in `long n = 0L;`, but not in `long n = 0;`, where `var` would make `n` an int.
    """
    if rest[:1] != ["="]:
        return True
    value = " ".join(takewhile(lambda word: word != ";", rest[1:]))
    if len(declared) == 1 and declared[0] in _LITERALS_OF:  # a narrower number would fit it too
        is_cast = value.startswith(f"( {declared[0]} )")
        return is_cast or bool(re.search(_LITERALS_OF[declared[0]], value))
    return not any(re.match(shape, value) for shape in _VALUES_WITHOUT_A_TYPE)


def _visibility(pattern: _Pattern) -> Iterator[_Tolerance]:
    """Let a method have any visibility."""
    for declared in pattern.declarations():
        at = declared.modifiers.start
        if not _is_method(pattern, declared) or pattern.words[at - 1] not in (*STATEMENT_ENDS, ""):
            continue
        if pattern.words[at] in VISIBILITIES:
            yield at, at + 1, pattern.instead(at, _ANY_VISIBILITY)
        elif pattern.own[declared.name + 1].kind is not WordKind.EXACT:
            yield at, at, pattern.extra(at, _ANY_VISIBILITY)


def _junit(pattern: _Pattern) -> Iterator[_Tolerance]:
    """Allow `Assert.` before an assertion, and any message as its first argument."""
    words = pattern.words
    for at in pattern.indexes({*ASSERTIONS, "fail"}):
        first = at - 2 if words[max(0, at - 2) : at] == ["Assert", "."] else at
        if words[first - 1] == "." or words[at + 1] != "(":
            continue
        yield first, at + 1, [*pattern.extra(first, _QUALIFIER), pattern.own[at]]
        if words[at] == "fail":
            continue
        stop = pattern.past_message(at + 2)
        arguments = pattern.outermost(at + 2, pattern.partners.get(at + 1, len(words)))
        commas = sum(words[each] == "," for each in arguments)
        values = 2 if words[at] == "assertEquals" else 1
        has_message = stop > at + 2 and commas >= values
        allowed = [pattern.own[at + 1], *pattern.extra(at + 1, '(? "..." , ?)')]
        yield at + 1, stop + 1 if has_message else at + 2, allowed


def _assert_message(pattern: _Pattern) -> Iterator[_Tolerance]:
    """Let an `assert` have any message, or none."""
    for start in pattern.indexes({"assert"}):
        end = pattern.clause_around(start).stop - 1
        if pattern.words[end] != ";":
            continue
        colons = [at for at in pattern.outermost(start, end) if pattern.words[at] == ":"]
        has_message = bool(colons) and pattern.past_message(colons[-1] + 1) == end
        first = colons[-1] if has_message else end
        yield first, end + 1, [*pattern.extra(first, '(? : "..." ?)'), pattern.own[end]]


def _failure_message(pattern: _Pattern) -> Iterator[_Tolerance]:
    """Let `fail(...)` and `throw new Failure(...)` have any message."""
    for at in pattern.indexes({"fail", "throw"}):
        opener = at + 3 if pattern.words[at : at + 2] == ["throw", "new"] else at + 1
        if pattern.words[opener : opener + 1] != ["("]:
            continue
        stop = pattern.past_message(opener + 1)
        if stop > opener + 1 and pattern.own[opener + 1].kind is not WordKind.MESSAGE:
            yield opener + 1, stop, pattern.instead(opener + 1, '"..."')


TOLERANCES = (_final, _var, _visibility, _junit, _assert_message, _failure_message)


def make_exact(words: Sequence[Word], indexes: Iterable[int]) -> list[Word]:
    exact = list(words)
    for at in indexes:
        if 0 <= at < len(exact) and exact[at].kind in TOKEN_KINDS:
            exact[at] = exact[at]._replace(kind=WordKind.EXACT)
    return exact


def make_declarations_exact(words: Sequence[Word], other_version: Sequence[Word]) -> list[Word]:
    """Mark as EXACT each type, `final` and visibility that differs in the other version.

    If a fix turns `int n = f();` into `long n = f();`, then `var n = f();` must match neither.
    """
    own = _Pattern(words)
    other = _Pattern(other_version)
    theirs = {other.words[declared.name]: declared for declared in other.declarations()}
    exact = list(words)
    for mine in own.declarations():
        if not (its := theirs.get(own.words[mine.name])):
            continue
        if own.text(mine.type) != other.text(its.type):
            exact = make_exact(exact, mine.type)
        if _is_method(own, mine) and _signature(own, mine) != _signature(other, its):
            visibility = (at for at in mine.modifiers if own.words[at] in VISIBILITIES)
            exact = make_exact(exact, [*visibility, mine.name + 1])
        if ("final" in own.text(mine.modifiers)) != ("final" in other.text(its.modifiers)):
            exact = make_exact(exact, (at for at in mine.modifiers if own.words[at] == "final"))
            for at in range(mine.modifiers.start, mine.name):
                exact[at] = exact[at]._replace(bars_final=True)
    return exact


def make_messages_exact(words: Sequence[Word], changed: Iterable[int]) -> list[Word]:
    """Turn off the message tolerances in each statement that has a word at a `changed` index.

    If a fix turns `fail("a");` into `fail("b");`, only the message tells fixed code from stock.
    """
    pattern = _Pattern(words)
    in_message = (at for each in changed for at in pattern.clause_around(each))
    return make_exact(words, (at for at in in_message if _may_touch_a_message(pattern.words[at])))


def _may_touch_a_message(word: str) -> bool:
    return word.startswith('"') or word in ("(", ";")


def _is_method(pattern: _Pattern, declared: DeclarationIndexes) -> bool:
    return pattern.words[declared.name + 1] == "("


def _signature(pattern: _Pattern, method: DeclarationIndexes) -> list[str]:
    """The tokens of a method's visibility and parameters."""
    visibility = [word for word in pattern.text(method.modifiers) if word in VISIBILITIES]
    opener = method.name + 1
    return visibility + pattern.words[opener : pattern.partners.get(opener, len(pattern.words))]
