"""Java with holes: how a rule says what its code looks like, and how each option changes it.

    $name            a name: the same one wherever it stands, and no other hole's
    $$name           an expression
    $$$name          a list of arguments, parameters or modifiers, perhaps empty
    $_  $$_  $$$_    the same, where it does not matter which
    $FORM            another form, given by that keyword
    "..."            a message: strings and variables, and no calls but such as `toString`
    ...              statements that may read the form's variables and throw, but not jump
    ... not(a $b)    the same, if they name neither `a` nor `$b`
    ... any          any statements
    (| a | b |)      either
    (? a ?)          optional
    (* a *)          any number of times

Between any two statements, the code may have others that do not jump or throw, and name the form's
variables in messages only. Layout, comments, `final`, `var`, `Assert.` and an assertion's message
never matter. A hole belongs to the outermost form that names it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby

from patcher.edit import Edit
from patcher.java import Member, Place, Unrecognised
from patcher.java.tokens import Code
from patcher.matching.matcher import Matcher, Miss, Names, Taken
from patcher.matching.pattern import ASSERTIONS, Kind, Part, Scope, Step, Word, link, words_of
from patcher.matching.replay import Block, fill, replay

__all__ = ["Change", "Form", "Match", "fill"]

_SPELLED = re.compile(r"(?<![\w$.])[\w$]+(?![\w$(])|\$+\w+")
_ENDS_STATEMENT = r"^(?:/|\.\.\.)|(?:[;{}]|\$[A-Z_]{2,}|\.\.\.)(?: [|?*]\))*$"
_AS_JAVA = (
    (r"\(\| ([^|]*(?:\|\|[^|]*)*) \| .*? \|\)", r"\1"),  # the first of some alternatives
    (r"\([|?*] | [|?*]\)|^\| |(?<=\.\.\.) any| not\(.*?\)", ""),
    (r"\$\$+\w+|\$[A-Z_]+\b", "..."),
    (r"\w+\. (?=\.\.\.)", ""),
    (r"(?<=\w\.) ", ""),
)
_LONGEST_QUOTE = 160


class Change:
    """What an option does to a form: its lines before (`-`) and after (`+`), as in a diff.

    `@@` separates the hunks, and each must fit the form in one place. A line in the place of a
    line is edited where it stands. A new hole's name is the name to write, or a free one like it.
    """

    def __init__(self, option: str, *diffs: str) -> None:
        self.option = option
        hunks = (hunk.strip().split("\n") for diff in diffs for hunk in diff.split("@@"))
        lines = ([line.strip() for line in hunk if line.strip()] for hunk in hunks)
        self._hunks = [[x if x[0] in "+-" else f" {x}" for x in hunk] for hunk in lines]

    def blocks(self, lines: list[str]) -> list[Block]:
        blocks: list[Block] = []
        for hunk in self._hunks:
            old = [line[1:].strip() for line in hunk if line[0] != "+"]
            places = [at for at in range(len(lines)) if lines[at : at + len(old)] == old]
            if len(places) != 1:
                raise ValueError(f"this hunk fits its form in {len(places)} places: {old}")
            at, last_mark = places[0], ""
            for mark, run in groupby(hunk, key=lambda line: line[0]):
                texts = [line[1:] for line in run]
                if mark == "-":
                    blocks.append(Block(range(at, at + len(texts)), []))
                elif mark == "+" and last_mark == "-":
                    blocks[-1].added.extend(texts)
                elif mark == "+":
                    blocks.append(Block(range(at, at), texts, follows=bool(last_mark)))
                at, last_mark = at + len(texts) * (mark != "+"), mark
        return sorted(blocks, key=lambda block: (block.removed.start, block.removed.stop))


class Form:
    """A pattern, made of these texts. It also fits as any of its changes leaves it.

    `never` lists the words and holes that nothing in a gap, or in between, may name. `.name`
    is a field or variable of that name, and no method.
    """

    def __init__(
        self, *texts: str, changes: Sequence[Change] = (), never: str = "", **forms: Form
    ) -> None:
        self.lines = [line.strip() for text in texts for line in text.strip().split("\n")]
        self.changes, self._never, self._forms = changes, never.split(), forms
        self._compiled: dict[frozenset[str], Step] = {}

    def match(
        self, member: Member, names: Names | None = None, start: Place | None = None
    ) -> Match:
        """Match a member to its last brace, whole or from `start`, or raise Unrecognised."""
        code = Code(Place(member.file, start.start, member.end)) if start else member.code
        matcher, names = Matcher(code), names or {}
        if trail := matcher.match(self._first_step(frozenset(names)), 0, names):
            _require_junit(member, trail)
            return Match(code, trail)
        _ = member.node  # a syntax error is an error of the run, and no state
        miss = matcher.miss
        assert miss
        raise _difference(member.name, code, miss)

    def search(self, member: Member) -> Iterator[Match]:
        """Match statements anywhere in a member."""
        matcher, code = Matcher(member.code), member.code
        first = self._first_step(frozenset())
        for at in range(len(code.words)):
            if code.words[at - 1] in ("{", "}", ";") and (trail := matcher.match(first, at)):
                yield Match(code, trail)

    def _first_step(self, given: frozenset[str]) -> Step:
        if given not in self._compiled:
            self._compiled[given] = link([self._link], Scope(spelled=given))
        return self._compiled[given]

    def _link(self, then: Step, outer: Scope) -> Step:
        fork = Step(Word(Kind.FORK, ""), outer)
        for change in [*self.changes, None]:
            enter = Step(Word(Kind.ENTER, ""), outer)
            enter.label = self, change
            enter.expand = partial(self._link_lines, change, then, outer)
            fork.branches = [*fork.branches, enter]
        return fork

    def _link_lines(self, change: Change | None, then: Step, outer: Scope) -> Step:
        lines = self.lines.copy()
        for block in reversed(change.blocks(self.lines) if change else []):
            lines[block.removed.start : block.removed.stop] = map(str.strip, block.added)
        text = " ".join(line for line in lines if not line.startswith("/"))
        spelled = outer.spelled.union(_SPELLED.findall(text))
        words = (word for number, line in enumerate(lines) for word in words_of(line, number))
        nested = {f"${name}": form._link for name, form in self._forms.items()}
        parts: list[Part] = [nested.get(word.text, word) for word in words]
        leave = Step(Word(Kind.LEAVE, ""), outer, then)
        never = outer.never.union(self._never)
        return link(parts, Scope(lines, never, spelled, is_changed=bool(change)), leave)


class Match(Place):
    """The code that fits a form."""

    def __init__(self, code: Code, trail: list[Taken]) -> None:
        first = next(each.first for each in trail if each.first < each.stop and not each.is_skipped)
        place = code.between(first, trail[-1].stop)
        super().__init__(place.file, place.start, place.end)
        self.code, self._trail = code, trail
        label = trail[0].step.label
        assert isinstance(label, tuple)
        self.form: Form = label[0]
        self.change: Change | None = label[1]
        self.names = trail[-1].names

    def __getitem__(self, hole: str) -> str:
        return self.names[hole]

    def given(self, *holes: str) -> Names:
        """These names, to match another member with."""
        return {hole: self.names[hole] for hole in holes if hole in self.names}

    @property
    def option(self) -> str | None:
        """The option that the code has; None if it is stock."""
        return self.change.option if self.change else None

    def of(self, form: Form) -> list[Match]:
        """The matches of a form that is part of this one."""
        return [part for part in self._parts if part.form is form]

    @cached_property
    def _parts(self) -> list[Match]:
        found, entered = [], []
        for at, taken in enumerate(self._trail):
            if taken.step.label:
                entered.append(at)
            elif taken.step.kind is Kind.LEAVE:
                found.append(Match(self.code, self._trail[entered.pop() : at + 1]))
        return found

    @property
    def skipped(self) -> list[Place]:
        """The statements in its gaps, and in between."""
        return [self.code.between(t.first, t.stop) for t in self._trail if t.is_skipped]

    @cached_property
    def _own_words(self) -> list[Taken]:
        """What the form's own words matched, and not those of the forms in it."""
        lines = self._trail[1].step.scope.lines
        own = (t for t in self._trail if t.step.scope.lines is lines)
        return [taken for taken in own if taken.first < taken.stop and not taken.is_skipped]

    def at(self, fragment: str) -> Place:
        """The code of the first line of the form that has this text; else all of it."""
        lines = self._trail[1].step.scope.lines
        own = [t for t in self._own_words if fragment in lines[t.step.word.line]]
        own = [taken for taken in own if taken.step.word.line == own[0].step.word.line]
        return self.code.between(own[0].first, own[-1].stop) if own else self

    def make(self, change: Change | str, names: Names | None = None) -> Iterator[Edit]:
        """The edits for a change, or an option's first. Code that is not stock stays as it is."""
        if isinstance(change, str):
            change = next(each for each in self.form.changes if each.option == change)
        if not self.change:
            lines, known = self.form.lines, {**self.names, **(names or {})}
            words = [(t.step.word, self.code.between(t.first, t.stop)) for t in self._own_words]
            yield from replay(self.code, words, lines, change.blocks(lines), known)


def _require_junit(member: Member, trail: list[Taken]) -> None:
    """An assertion that the file declares itself could do anything."""
    for name in {taken.step.text for taken in trail}.intersection([*ASSERTIONS, "fail"]):
        for own in member.file.named(name):
            raise Unrecognised(own.head, f"expected JUnit's {name}, but the file has its own")


def _difference(member: str, code: Code, miss: Miss) -> Unrecognised:
    last = len(code.words) - 2
    first = stop = min(miss.at, last)
    while stop < last and code.words[stop] not in ("{", "}", ";"):
        stop = min(code.past(stop) or stop + 1, last)
    found = code.between(first, stop + 1)
    quoted = " ".join(found.text.split())[:_LONGEST_QUOTE]
    return Unrecognised(found, f"in {member}, expected `{_expected(miss)}` but found `{quoted}`")


def _expected(miss: Miss) -> str:
    """The form's statement at a miss, as plain Java."""
    lines, first = miss.step.scope.lines, miss.step.word.line
    stop = first + 1
    while first and not re.search(_ENDS_STATEMENT, lines[first - 1]):
        first -= 1
    while stop < len(lines) and not re.search(_ENDS_STATEMENT, lines[stop - 1]):
        stop += 1
    text = " ".join(lines[first:stop])
    for syntax, shown in _AS_JAVA:
        text = re.sub(syntax, shown, text)
    return fill(miss.names, text).strip()
