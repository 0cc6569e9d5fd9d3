"""A form's versions: its stock lines, and those lines as each change leaves them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from patcher.java.tokens import ASSIGNMENTS, KEYWORDS, PRIMITIVES, STATEMENT_ENDS, Words, is_name
from patcher.matching.expressions import Expressions, header_annotations
from patcher.matching.hunks import Block
from patcher.matching.pattern import Word, WordKind, ends_statement, token_count, words_of
from patcher.matching.pattern_errors import PatternError
from patcher.matching.tolerances import make_declarations_exact, make_messages_exact

_DISTINCTIVE_KEYWORDS = ("if", "for", "while", "try", "throw", "assert", "new", "catch")
_STATEMENT_KEYWORDS = KEYWORDS - {"new", "this", "super", "null", "true", "false"}
_DEPTH_CHANGE = {"(|": 1, "(?": 1, "(*": 1, "|": 0, "|)": -1, "?)": -1, "*)": -1}
_FORK = WordKind.FORK  # looking it up on the enum is slow


class Difference(NamedTuple):
    """Some lines of one version, and what another has in their place."""

    own: range
    other: Sequence[str]


class FormVersion:
    def __init__(
        self, lines: Sequence[str], differences: Sequence[Sequence[Difference]], *, is_changed: bool
    ) -> None:
        """`differences` has one list for each version that this one is compared with."""
        self.lines = lines
        self.is_changed = is_changed
        self._differences = differences

    @staticmethod
    def stock(lines: Sequence[str], changes: Iterable[Sequence[Block]]) -> FormVersion:
        differences = [[Difference(b.removed, b.added) for b in blocks] for blocks in changes]
        return FormVersion(lines, differences, is_changed=False)

    @staticmethod
    def changed(stock: Sequence[str], blocks: Sequence[Block]) -> FormVersion:
        lines: list[str] = []
        differences = []
        done = 0
        for removed, added, _ in blocks:
            lines += stock[done : removed.start]
            own = range(len(lines), len(lines) + len(added))
            differences.append(Difference(own, stock[removed.start : removed.stop]))
            lines += [line.strip() for line in added]
            done = removed.stop
        return FormVersion([*lines, *stock[done:]], [differences], is_changed=True)

    @cached_property
    def words(self) -> list[Word]:
        """The version's words. Those that set it apart from another version must match exactly."""
        words = [*self._plain_words]
        for differences in self._differences:
            lines = {line for each in differences for line in each.own}
            places = [at for at, word in enumerate(words) if word.line in lines]
            other = words_in([line for each in differences for line in each.other])
            own = make_declarations_exact([words[at] for at in places], other)
            messages = {
                n for each in differences if self._changes_a_message(each) for n in each.own
            }
            own = make_messages_exact(own, (at for at, w in enumerate(own) if w.line in messages))
            for at, word in zip(places, own, strict=True):
                words[at] = word
        return words

    @cached_property
    def _plain_words(self) -> list[Word]:
        return words_in(self.lines)

    def require_valid_marks(self) -> None:
        """Raise PatternError for a group that is not closed or opened, or a gap in an argument."""
        for before, word in pairwise(self._plain_words):
            if before.text in ("(", ",") and word.kind is WordKind.GAP:
                cause = "`...` stands for statements: write `$$$_` for arguments"
                raise PatternError(cause, self.lines[word.line])
        opened: list[Word] = []
        for word in (word for word in self._plain_words if word.kind is _FORK):
            if word.text.startswith("("):
                opened.append(word)
            elif not opened or opened[-1].text[1] != word.text[0]:
                cause = f"`{word.text}` has no `({word.text[0]}` before it"
                raise PatternError(cause, self.lines[word.line])
            elif word.text != "|":
                opened.pop()
        if opened:
            raise PatternError(f"`{opened[-1].text}` is never closed", self.lines[opened[-1].line])

    @property
    def words_as_written(self) -> list[Word]:
        """The words for the AS_WRITTEN pass. They skip the work of marking words EXACT if they can.

        That pass has no tolerances to turn off, except that the matcher itself skips a `final` in
        the code. So the marks are needed only if a changed line has `final`.
        """
        for own, other in chain(*self._differences):
            if any("final" in line for line in (*other, *self.lines[own.start : own.stop])):
                return self.words
        return self._plain_words

    def ignores_annotation(self, name: str) -> bool:
        """Whether the matcher may skip this annotation: only if the form does not mention it."""
        others = [line for each in chain(*self._differences) for line in each.other]
        return all(word.text != name for word in words_in([*self.lines, *others]))

    def require_statements(self) -> None:
        """Raise PatternError for a bare expression: a search only tries where statements begin."""
        code = [line for line in self.lines if words_of(line)]
        if not code:
            raise PatternError("a pattern needs a line of code, before and after its change", "")
        for is_gap, group in groupby(code, key=lambda line: line.startswith(("...", "@@"))):
            lines = list(group)
            has_keyword = words_of(lines[0])[0].text in _STATEMENT_KEYWORDS
            if not (is_gap or has_keyword or any(map(ends_statement, lines))):
                cause = "this is only an expression: write its whole statement, to the `;` or `{`"
                raise PatternError(cause, lines[0])

    def _changes_a_message(self, difference: Difference) -> bool:
        """Whether lines are replaced one for one, and a string changes: `f("a");` to `f("b");`."""
        own, other = [self.lines[line] for line in difference.own], difference.other
        return len(own) == len(other) and _string_literals(own) != _string_literals(other)

    @cached_property
    def size(self) -> int:
        """The number of Java tokens that the version spells out."""
        return sum(map(token_count, self.lines))

    @cached_property
    def other_lines(self) -> dict[int, list[frozenset[str]]]:
        """By line number: the distinctive tokens of the lines that other versions have there.

        The matcher may not skip a statement that looks like one of these. If a fix turns `a();`
        into `b();`, then `open(); a(); b();` must not pass as fixed by skipping the `a();`.
        """
        other_lines: dict[int, list[frozenset[str]]] = {}
        for differences in self._differences:
            only_deletes = self.is_changed and not any(
                self._has_code(each.own) for each in differences
            )
            for own, other in differences:
                lines = [words for line in other if (words := _distinctive_tokens(line))]
                first = own.start - 1 if self._is_gap(own.start - 1) else own.start
                for line in range(first, own.stop + 1):
                    other_lines.setdefault(line, []).extend(lines)
                # If the fix only deletes, any call here (the empty set) may be the old, renamed.
                deletes_a_statement = any(line.endswith(";") for line in other)
                if only_deletes and deletes_a_statement and not self._is_gap(own.stop):
                    other_lines[own.stop].append(frozenset())
        return other_lines

    def _has_code(self, lines: range) -> bool:
        return any(words_of(self.lines[line]) for line in lines)

    def _is_gap(self, line: int) -> bool:
        return 0 <= line < len(self.lines) and self.lines[line].startswith("...")

    @cached_property
    def declared_holes(self) -> frozenset[str]:
        return frozenset(name for name in variables_declared_in(self.lines) if name.startswith("$"))

    @cached_property
    def new_locals(self) -> dict[str, int]:
        """For a changed version: each local that the change introduces, and its line's number."""
        (differences,) = self._differences
        statements = [n for each in differences for n in each.own if ";" in self.lines[n]]
        found = {}
        for line in statements:
            code = Expressions(word.java for word in words_of(self.lines[line]))
            for declared in code.declarations():
                if declared.modifiers.start == 0 and code.words[-2] == ";":
                    found[code.words[declared.name]] = line
        others = [line for each in differences for line in each.other]
        known = variables_declared_in(others) if found else ()
        return {name: line for name, line in found.items() if name not in known}

    @cached_property
    def names(self) -> list[str]:
        """The names that any code which fits must have, however it is spelled."""
        return sorted({word.text for word in self._required_names}, key=len, reverse=True)

    @cached_property
    def keywords(self) -> set[str]:
        """Words that any matching code must contain, for ruling out a member quickly.

        They are the version's `for`, `while`, `try`, `catch` and `throw`, and the names of the
        exceptions that it catches.
        """
        texts = [word.text for word in _outside_groups(self._plain_words)]
        caught = (
            texts[at + 2]
            for at in range(len(texts) - 4)
            if texts[at] == "catch" and texts[at + 2].isalpha() and texts[at + 4] == ")"
        )
        return {"for", "while", "try", "catch", "throw"}.intersection(texts).union(caught)

    @cached_property
    def _required_names(self) -> list[Word]:
        return [*required_names(self._plain_words)]

    def starts_in(self, code: Words) -> list[int]:
        """The indexes in some code at which a match of this version could begin."""
        lead, name = self._opening
        if name is None:
            return code.clause_starts[:-1]
        starts = [code.clause_around(at).start - lead for at in code.search.indexes(name)]
        # The braces of `@SuppressWarnings({...})` look like the end of a statement.
        for tokens in reversed(header_annotations(code).values()):
            outer = code.clause_around(tokens.start).start
            starts = [outer if start in tokens else start for start in starts]
        return starts

    @cached_property
    def _opening(self) -> tuple[int, str | None]:
        """How to find the starts of matches quickly: an offset, and a name to search for.

        The name is one that the first statement must have, or None. The offset is 1 if the form
        begins with a `}`, as in `} finally {`, and otherwise 0.
        """
        words = self._plain_words
        lead = 1 if words[0].text == "}" else 0
        opening = words[lead : Words(word.java for word in words).clause_around(lead).stop]
        if any(word.kind is _FORK for word in opening):
            return lead, None
        return lead, next((word.text for word in self._required_names if word in opening), None)


def words_in(lines: Sequence[str]) -> list[Word]:
    words = [word for number, line in enumerate(lines) for word in words_of(line, number)]
    depth = 0
    for at, word in enumerate(words):
        if word.kind is _FORK:
            depth += _DEPTH_CHANGE[word.text]
            if word.text == "|" and not depth:  # Java's own operator
                words[at] = word._replace(kind=WordKind.JAVA)
    return words


def variables_declared_in(lines: Sequence[str]) -> set[str]:
    """The variables that these lines declare, a lambda's and a catch's included."""
    code = Expressions(word.java for word in words_in(lines))
    words = code.words
    names = {words[each.name] for each in code.declarations() if words[each.name + 1] != "("}
    for at in code.indexes({"->"}):
        names.update(words[code.openers.get(at - 1, at - 1) : at])
    for at in code.indexes({"catch"}):
        names.add(words[code.partners.get(at + 1, at) - 1])
    return set(filter(is_name, names))


def _string_literals(lines: Sequence[str]) -> list[str]:
    literals = (word.text for word in words_in(lines) if word.kind is WordKind.JAVA)
    return [text for text in literals if text.startswith('"')]


def _outside_groups(words: Iterable[Word]) -> Iterator[Word]:
    depth = 0
    for word in words:
        if word.kind is _FORK:
            depth += _DEPTH_CHANGE[word.text]
        elif depth <= 0:
            yield word


def required_names(words: Sequence[Word]) -> Iterator[Word]:
    """Yield the names that matching code must have, however it is spelled.

    For `Foo x = make("a" + b);` they are `x` and `make`: `Foo` could be `var`, and the message
    could be another.
    """
    in_message = False
    previous = ""
    for word in _outside_groups(words):
        text = word.text
        in_message = text.startswith('"') or (in_message and text not in STATEMENT_ENDS)
        may_be_a_type = text[0].isupper() and not text.isupper() and previous != "new"
        may_go = may_be_a_type or in_message or text in (*PRIMITIVES, "var", "org", "junit")
        if word.kind is WordKind.JAVA and is_name(text) and not may_go:
            yield word
        previous = text


def _distinctive_tokens(line: str) -> frozenset[str]:
    """The tokens by which to recognise a line in any spelling. Empty if it has no name or hole.

    For `if ($x.isEmpty()) {` they are `if`, `$x` and `isEmpty`.
    """
    words = words_of(line)
    names = {word.text for word in required_names(words)}
    certain = [*_outside_groups(words)]
    holes = {word.text for word in certain if word.kind is WordKind.NAME} - {"$_"}
    marks = {word.text for word in certain} & {*_DISTINCTIVE_KEYWORDS, *ASSIGNMENTS}
    return frozenset(names | holes | marks) if names or holes else frozenset()
