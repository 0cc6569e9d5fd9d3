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
    @@               on to a later statement in any block, if no variable of the form is assigned
    (| a | b |)      either
    (? a ?)          optional
    (* a *)          any number of times

Between any two statements, the code may have others that do not jump or throw, and name the form's
variables in messages only. `matching/spellings.py` and `matching/tolerances.py` list what else the
code may write otherwise. A hole belongs to the outermost form that names it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby, islice

from patcher.edit import Edit
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.java.tokens import Code, is_name
from patcher.matching.gaps import Gaps
from patcher.matching.hunks import Block, DiffLine, blocks_at, blocks_in, join_conditions
from patcher.matching.matcher import MatchedOp, Matcher
from patcher.matching.mismatch import Mismatch, as_java, nearest_mismatch, shortened, unrecognised
from patcher.matching.pattern import (
    FormEntry,
    FormScope,
    Names,
    Op,
    Word,
    WordKind,
    link,
    texts_of,
    words_of,
)
from patcher.matching.pattern_errors import CallSite, checked
from patcher.matching.spellings import MatchPass, is_spelled_alike_everywhere, surroundings
from patcher.matching.tolerances import ASSERTIONS
from patcher.matching.versions import FormVersion

__all__ = ["Change", "Form", "Match", "fill"]


def fill(names: Names, *templates: str) -> str:
    """Join templates into Java, and fill their holes. A hole not in `names` keeps its name."""
    from textwrap import dedent  # slow to import, and most checks fill nothing

    text = join_conditions(
        dedent("\n".join(template.strip("\n").rstrip() for template in templates))
    )
    return re.sub(r"\$+\w+", lambda hole: names.get(hole[0], hole[0].lstrip("$")), text)


class Change:
    """What an option does to a form: its lines before (`-`) and after (`+`), as in a diff.

    `@@` separates the hunks, and each must fit the form in one place. A line in the place of a
    line is edited where it stands. A hole that a `+` line declares is the name to write, or a free
    one like it.
    """

    keeps_line_breaks = True
    """Whether a wrapped statement that still fits stays so. Users' goldens rely on this."""

    @checked
    def __init__(self, option: str, *diffs: str) -> None:
        self.option = option
        self._diffs = diffs
        self._call_site = CallSite()

    def blocks(self, lines: Sequence[str]) -> list[Block]:
        if not (blocks := blocks_in(lines, self._diffs)):
            cause = 'a change needs a `-` or a `+` line: write Change("A", """...""")'
            raise self._call_site.error(cause)
        return blocks


class _InlineChange(Change):
    """A change whose `-` and `+` lines were written among its form's lines."""

    keeps_line_breaks = False

    def __init__(self, option: str, lines: Sequence[DiffLine]) -> None:
        super().__init__(option)
        self._lines = lines

    def blocks(self, lines: Sequence[str]) -> list[Block]:
        return blocks_at(0, self._lines)


class Form:
    """A pattern, made of these texts. It also fits as any of its changes leaves it.

    `never` lists the words and holes that nothing in a gap, or in between, may name. `.name`
    is a field or variable of that name, and no method.
    """

    @checked
    def __init__(
        self, *texts: str, changes: Sequence[Change] = (), never: str = "", **forms: Form
    ) -> None:
        self.lines = [line.strip() for text in texts for line in text.strip().split("\n")]
        self.changes = changes
        self.call_site = CallSite()
        if unknown := [name for name, form in forms.items() if not isinstance(form, Form)]:
            cause = f"Form takes no `{unknown[0]}`: write changes=, never=, or NAME=another Form"
            raise self.call_site.error(cause)
        self._never = never.split()
        self._nested = {f"${name}": form for name, form in forms.items()}
        self._compiled: dict[tuple[frozenset[str], MatchPass], Op] = {}
        self._paths: dict[object, list[tuple[MatchPass, list[MatchedOp]]]] = {}

    @staticmethod
    def of_lines(lines: Sequence[DiffLine], option: str, never: str = "") -> Form:
        """A form and its one change, from lines that have their `-` and `+` in place."""
        stock = "\n".join(line.text for line in lines if line.mark != "+")
        return Form(stock, changes=[_InlineChange(option, lines)], never=never)

    @checked
    def match(
        self, member: Member, names: Names | None = None, start: Place | None = None
    ) -> Match:
        """Match a member to its last brace, whole or from `start`, or raise Unrecognised."""
        written = Code(Place(member.file, start.start, member.end)) if start else member.code
        given = frozenset(names or ())
        for match_pass in MatchPass:
            code = match_pass.of_code(written, member)
            matcher = Matcher(code, to_the_end=self._closes_its_blocks)
            with self.call_site.locating_errors():
                path = matcher.match(self._first_op(member, match_pass, given), 0, names)
            if path:
                match = Match(code, path)
                _require_no_interference(match, member)
                return match
        mismatch = nearest_mismatch(matcher)
        if not mismatch:
            raise Unrecognised(member.head, f"in {member.name}, expected no more code at its end")
        raise unrecognised(member, code, mismatch)

    @checked
    def search(self, member: Member) -> Iterator[Match]:
        """Yield each match of the form in a member. Unlike for `find`, none is no error."""
        if not self.could_be_in(member):
            return
        found = self._matches_by_offset(member)
        # If a change turns `a();` into `a(); b();`, fixed code matches both. Keep the outer match.
        matches = [
            match
            for _, match in sorted(found.items())
            if not any(match in outer for outer in found.values() if outer.change != match.change)
        ]
        for match in matches:
            for statement in match.lookalikes_beside():
                if not any(other.overlaps(statement) for other in matches):
                    difference = f"did not expect `{shortened(statement.text)}` beside this code"
                    raise Unrecognised(statement, f"in {member.name}, {difference}")
            _require_no_interference(match, member)
        yield from matches

    def _matches_by_offset(self, member: Member) -> dict[int, Match]:
        """All matches in a member. Cached, as most members are the same in the next release."""
        key = member.text, surroundings(member)
        if key not in self._paths:
            self._paths[key] = list(self._search_in_each_pass(member))
        found = (Match(how.of_code(member.code, member), path) for how, path in self._paths[key])
        return {match.start: match for match in found}

    def _search_in_each_pass(self, member: Member) -> Iterator[tuple[MatchPass, list[MatchedOp]]]:
        """Yield the path of each match in a member, with the first pass that finds it."""
        if not any(all(map(member.mentions, version.keywords)) for version in self._versions):
            return
        offsets: set[int] = set()
        for match_pass in MatchPass:
            code = match_pass.of_code(member.code, member)
            starts = {at for version in self._versions for at in version.starts_in(code)}
            matcher, first = Matcher(code), self._first_op(member, match_pass)
            paths = list(self._paths_from(matcher, matcher.possible_starts(first, starts), first))
            for path in paths:
                if (offset := Match(code, path).start) not in offsets:
                    offsets.add(offset)
                    yield match_pass, path
            if starts and len(paths) == len(starts):  # no other spelling could add one
                return

    @checked
    def find(self, *members: Member) -> Match:
        """The one match in these members. Raises Unrecognised for none, and for several."""
        if not members:
            cause = "find got no members: write find(*members), or raise Unrecognised for none"
            raise CallSite().error(cause)
        return find_once([self], members)

    def could_be_in(self, member: Member) -> bool:
        """Whether the member has all the names of one of the form's versions."""
        return any(all(map(member.mentions, names)) for names in self._search_names)

    def members_in(self, file: JavaFile) -> set[Member]:
        """The members of a file that could contain this pattern, going by their names."""
        longest = {names[0] if names else "" for names in self._search_names}
        suspects = file.members if "" in longest else file.mentioning(*longest)
        return set(filter(self.could_be_in, suspects))

    @cached_property
    def _search_names(self) -> list[list[str]]:
        """The names that each version requires. Raises FileError if one cannot be searched for."""
        with self.call_site.locating_errors():
            for version in reversed(self._versions):
                version.require_statements()
        return [version.names for version in self._versions]

    def _share_of_names_in(self, member: Member) -> float:
        names = self._stock_version.names
        return sum(map(member.mentions, names)) / len(names) if names else 1

    def _close_mismatch(self, member: Member, *, is_only_candidate: bool) -> Mismatch | None:
        """The nearest mismatch in a member, or None if too little matched to be worth quoting."""
        statements = sum(line.endswith((";", "{", "}")) for line in self.lines)
        needed = 1 if is_only_candidate else statements // 2 + 1
        matcher = Matcher(MatchPass.RESPELLED.of_code(member.code, member))
        first = self._first_op(member, MatchPass.RESPELLED)
        starts = matcher.code.clause_starts[:-1]
        if needed > 1:  # then the first statement must fit as a whole
            starts = matcher.possible_starts(first, starts)
        list(self._paths_from(matcher, starts, first))
        mismatch = nearest_mismatch(matcher, fewest_statements=needed - 1)
        return mismatch if mismatch and mismatch.statements_begun >= needed else None

    def _sample_line(self) -> str:
        """The line with the form's longest name, as Java, to stand for the form in a message."""
        longest = self._stock_version.names[0] if self._stock_version.names else ""
        line = next(line for line in self.lines if longest in line)
        return shortened(as_java(line, words_of(line), {}))

    def _paths_from(
        self, matcher: Matcher, starts: Iterable[int], first: Op
    ) -> Iterator[list[MatchedOp]]:
        for start in sorted(starts):
            with self.call_site.locating_errors():
                path = matcher.match(first, start)
            if path and any(matched.has_own_code for matched in path):
                yield path

    @cached_property
    def _closes_its_blocks(self) -> bool:
        """Whether the form closes all its blocks, so that its last brace must be the member's."""
        text = "".join(self.lines)
        return text.endswith("}") and text.count("{") <= text.count("}")

    @cached_property
    def _stock_version(self) -> FormVersion:
        return next(version for version in self._versions if not version.is_changed)

    @cached_property
    def _versions(self) -> dict[FormVersion, Change | None]:
        """Map each version to its change, in the order in which the matcher tries them.

        A version that is shorter than stock comes after stock, since stock code may contain it.
        """
        with self.call_site.locating_errors():
            blocks = {change: change.blocks(self.lines) for change in self.changes}
        stock = FormVersion.stock(self.lines, blocks.values())
        if not blocks:
            return {stock: None}
        changed = [(FormVersion.changed(self.lines, own), each) for each, own in blocks.items()]
        return dict(sorted([*changed, (stock, None)], key=lambda each: each[0].size < stock.size))

    def _first_op(
        self, member: Member, match_pass: MatchPass, given: frozenset[str] = frozenset()
    ) -> Op:
        """Compile the form for the matcher. `given` has the holes that are filled in advance."""
        is_shared = match_pass is not MatchPass.RESPELLED or is_spelled_alike_everywhere(
            self._texts, member
        )
        if not (is_shared and (first := self._compiled.get((given, match_pass)))):
            scope = FormScope(named=given)
            first = self._fork(Op(Word(WordKind.END, ""), scope), scope, member, match_pass)
        if is_shared:
            self._compiled[given, match_pass] = first
        return first

    @cached_property
    def _texts(self) -> set[str]:
        """The words of all the form's versions, and of the forms in it."""
        own = {text for each in self._versions for line in each.lines for text in texts_of(line)}
        return own.union(*(form._texts for form in self._nested.values()))

    def _fork(self, then: Op, outer: FormScope, member: Member, how: MatchPass) -> Op:
        """An op with one branch for each version of the form. All of them lead to `then`."""
        fork = Op(Word(WordKind.FORK, ""), outer)
        fork.branches = [
            FormEntry(self, version, outer, partial(self._link, version, then, outer, member, how))
            for version in self._versions
        ]
        return fork

    def _link(
        self, version: FormVersion, then: Op, outer: FormScope, member: Member, how: MatchPass
    ) -> Op:
        """Compile one version into ops that lead to `then`, and return the first."""
        with self.call_site.locating_errors():
            version.require_valid_marks()
        words = version.words_as_written if how is MatchPass.AS_WRITTEN else version.words
        if self._nested:
            words = [w._replace(kind=WordKind.FORM) if w.text in self._nested else w for w in words]
        scope = FormScope(
            version.lines,
            never=outer.never.union(self._never),
            named=outer.named | _variables_in(words),
            declared=lambda: version.declared_holes,
            other_lines=version.other_lines,
            ignores_annotation=version.ignores_annotation,
            is_changed=version.is_changed,
        )

        def nested(word: Word, following: Op) -> Op:
            return self._nested[word.text]._fork(following, scope, member, how)

        leave = Op(Word(WordKind.LEAVE, ""), outer, then)
        return link(how.of_pattern(words, member), scope, leave, nested)


def _variables_in(words: Sequence[Word]) -> set[str]:
    """The holes and variables among these words. In `a.b = f($c);` they are `a` and `$c`."""
    texts = ["", *(word.text for word in words), ""]
    return {
        text
        for before, text, after in zip(texts, texts[1:], texts[2:], strict=False)
        if text.startswith("$") or (is_name(text) and before != "." and after != "(")
    }


def find_once(forms: Sequence[Form], members: Sequence[Member]) -> Match:
    """The one match of any of the forms in these members. Raises Unrecognised otherwise."""
    found: dict[int, Match] = {}
    for form in forms:
        for match in (match for member in members for match in form.search(member)):
            found.setdefault(match.start, match)
    if not found:
        raise _nearest_difference(forms, members)
    first, *others = (found[start] for start in sorted(found))
    if others:
        lines = f"at lines {first.line} and {others[0].line}"
        raise Unrecognised(others[0], f"expected the code once, but it fits {lines}")
    return first


def _nearest_difference(forms: Sequence[Form], members: Sequence[Member]) -> Unrecognised:
    """The error for forms that match nowhere. It quotes the closest code, if any is close."""
    mismatches = []
    for form in forms:
        shares = {member: form._share_of_names_in(member) for member in members}
        most = max(shares.values())
        likeliest = [member for member in members if shares[member] == most]
        is_only_candidate = len(likeliest) == 1 and form.could_be_in(likeliest[0])
        for member in likeliest:
            if mismatch := form._close_mismatch(member, is_only_candidate=is_only_candidate):
                mismatches.append((mismatch, member))
    if mismatches:
        mismatch, member = max(mismatches, key=lambda each: each[0].progress)
        return unrecognised(member, MatchPass.RESPELLED.of_code(member.code, member), mismatch)
    sought = f"the site was not found: no code is like `{forms[0]._sample_line()}`"
    return Unrecognised(members[0].file.classes[0].head, sought)


def _require_no_interference(match: Match, member: Member) -> None:
    """Raise Unrecognised if other code changes what the matched code means.

    The file may declare its own `assertTrue`, which hides JUnit's. Or a statement outside the form
    may use a local that the fix declares.
    """
    for name in sorted(match.texts.intersection([*ASSERTIONS, "fail"])):
        if own := member.file.named(name):
            raise Unrecognised(own[0].head, f"expected JUnit's {name}, but the file has its own")
    if stray := next(match.stray_uses(), None):
        difference = f"expected no other use of `{stray.text}`, which the fix declares"
        raise Unrecognised(stray, f"in {member.name}, {difference}")


class Match(Place):
    """The code that a form matched, what its holes matched, and which change it has, if any."""

    def __init__(self, code: Code, path: list[MatchedOp]) -> None:
        first = next(each.first for each in path if each.has_own_code)
        place = code.between(first, path[-1].stop)
        super().__init__(place.file, place.start, place.end)
        self.code = code
        self.names = path[-1].names
        self._path = path
        entry = path[0].op
        assert isinstance(entry, FormEntry)
        self.form: Form = entry.form
        self._version: FormVersion = entry.version
        self.change = self.form._versions[self._version]

    def __getitem__(self, hole: str) -> str:
        return self.names[hole]

    def given(self, *holes: str) -> Names:
        """What these holes matched, to pass to `Form.match` for another member."""
        return {hole: self.names[hole] for hole in holes if hole in self.names}

    @property
    def option(self) -> str | None:
        """The option that the code has; None if it is stock."""
        return self.change.option if self.change else None

    @property
    def is_stock(self) -> bool:
        """Whether the form has a change, and the code lacks it."""
        return bool(self.form.changes) and not self.change

    @property
    def member(self) -> Member:
        return next(member for member in self.file.members if self in member)

    def of(self, form: Form) -> list[Match]:
        """The matches of a nested form within this match."""
        return [part for part in self._parts if part.form is form]

    @cached_property
    def _parts(self) -> list[Match]:
        """This match, and those of all the forms nested in it."""
        parts = []
        entered = []
        enter, leave = WordKind.FORM, WordKind.LEAVE  # looking them up on the enum is slow
        for at, matched in enumerate(self._path):
            if matched.op.kind is enter:
                entered.append(at)
            elif matched.op.kind is leave:
                parts.append(Match(self.code, self._path[entered.pop() : at + 1]))
        return parts

    @property
    def skipped(self) -> list[Place]:
        """The statements that the match passed over, in gaps and between the form's own."""
        return [self.code.between(t.first, t.stop) for t in self._path if t.is_skipped]

    @property
    def texts(self) -> set[str]:
        """The words of the pattern that fitted."""
        return {matched.op.text for matched in self._path}

    @cached_property
    def _own_words(self) -> list[MatchedOp]:
        """The matched ops of this form's own words, without those of nested forms."""
        lines = self._version.lines
        return [t for t in self._path if t.has_own_code and t.op.scope.lines is lines]

    @cached_property
    def own_lines(self) -> list[Place]:
        """The code that each line of the form matched. Statements between lines are left out."""
        lines = groupby(self._own_words, key=lambda matched: matched.op.word.line)
        groups = (list(group) for _, group in lines)
        return [self.code.between(group[0].first, group[-1].stop) for group in groups]

    def owns(self, place: Place) -> bool:
        """Whether a place begins in one of the form's own lines."""
        return any(line.start <= place.start < line.end for line in self.own_lines)

    def other_uses(self, *words: str) -> list[Place]:
        """The member's other statements that use one of these words or holes, messages aside."""
        code = self.code
        uses = Gaps(code).uses_of(range(len(code.words) - 1), words, self.names)
        others = (at for at in sorted(uses) if not self.owns(code.between(at, at + 1)))
        clauses = dict.fromkeys(map(code.clause_around, others))
        return [code.between(clause.start, clause.stop) for clause in clauses]

    def at(self, fragment: str) -> Place:
        """The code for the form's first line that contains `fragment`, or else the whole match."""
        numbers = (matched.op.word.line for matched in self._own_words)
        return self.at_line(next((n for n in numbers if fragment in self._version.lines[n]), -1))

    def at_line(self, number: int) -> Place:
        """The code that matched this line of the form, or the whole match if none did."""
        own = [matched for matched in self._own_words if matched.op.word.line == number]
        return self.code.between(own[0].first, own[-1].stop) if own else self

    def lookalikes_beside(self) -> Iterator[Place]:
        """Yield the statements just outside the match that look like another version's lines.

        If a fix turns `a();` into `b();`, then `a(1); b();` must not pass as fixed. Beside fixed
        code, the rest of the block is searched. Beside stock code, only the adjacent statement is.
        """
        code = self.code
        own = [matched for matched in self._path if matched.has_own_code]
        reach = None if self.change else 1
        sides = {
            0: code.statements_before(own[0].first),
            len(self._version.lines): code.statements_from(own[-1].stop),
        }
        gaps = Gaps(code)
        for line, statements in sides.items():
            other_lines = [words for words in self._version.other_lines.get(line, ()) if words]
            if not other_lines:
                continue
            for statement in islice(statements, reach):
                if gaps.resembles(statement, other_lines, self.names):
                    yield code.between(statement.start, statement.stop)

    def stray_uses(self) -> Iterator[Place]:
        """Yield each use, outside the form's lines, of a local that a change has declared."""
        for part in (part for part in self._parts if part.change):
            for name, line in part._version.new_locals.items():
                start = next(t.first for t in part._own_words if t.op.word.line == line)
                block_end = max(self.code.outermost(start, len(self.code.words)))
                uses = Gaps(self.code).uses_of(range(start, block_end), [name], part.names)
                spelled = (t for t in self._path if t.has_own_code and not t.op.word.is_wildcard)
                for at in sorted(uses - {matched.stop - 1 for matched in spelled}):
                    yield self.code.between(at, at + 1)

    @checked
    def make(self, change: Change | str, names: Names | None = None) -> Iterator[Edit]:
        """The edits that make a change. Empty if the code is not stock.

        Given an option's name instead of a change, make that option's first change.
        """
        from patcher.matching.hunk_edits import Editor  # a clean check edits nothing
        from patcher.matching.line_edits import WordAt

        if isinstance(change, str):
            own = [each for each in self.form.changes if each.option == change]
            if not own:
                raise CallSite().error(f'the form needs changes=[Change("{change}", ...)]')
            change = own[0]
        if self.change:
            return iter(())
        found = [WordAt(t.op.word, self.code.between(t.first, t.stop)) for t in self._own_words]
        editor = Editor(self.code, self.form.lines, found, self.skipped)
        with self.form.call_site.locating_errors():
            blocks = change.blocks(self.form.lines)
            known = {**self.names, **(names or {})}
            return iter(editor.edits(blocks, known, change.keeps_line_breaks))
