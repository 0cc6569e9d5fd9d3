"""The places in a member where the matcher finds one side of a hunk.

A diff's text is never read as a pattern: each of its tokens becomes one literal word.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from patcher.commits.hunk import BOUNDARIES, Hunk
from patcher.java import Member, Place, Unrecognised
from patcher.java.tokens import Code, Token, is_name
from patcher.matching.expressions import Expressions
from patcher.matching.matcher import MatchedOp, Matcher
from patcher.matching.mismatch import Mismatch, nearest_mismatch
from patcher.matching.pattern import FormScope, Op, Word, WordKind, link
from patcher.matching.spellings import MatchPass, respell
from patcher.matching.tolerances import make_declarations_exact, make_exact
from patcher.matching.versions import required_names

_MOST_FITS = 100


class Fit(NamedTuple):
    """A place in a member that matches one side of a hunk: the new side if `is_done`."""

    hunk: Hunk
    is_done: bool
    code: Code
    view: Code
    """The code as the matcher read it, which may be respelled."""
    path: list[MatchedOp]

    @property
    def indexes(self) -> range:
        """The indexes of the fit's tokens in `code`."""
        return self.view.as_written(self.path[0].first, self.path[-1].stop)

    @property
    def place(self) -> Place:
        return self.code.between(self.indexes.start, self.indexes.stop)

    @property
    def skipped(self) -> list[Place]:
        return [self.view.between(t.first, t.stop) for t in self.path if t.is_skipped]

    def tokens(self) -> list[Token]:
        """The file's text for each word of the matched side, as one token for each word.

        In a loose fit the two can differ. The word `x` may give `this.x`, and a `final` that the
        file lacks gives an empty token.
        """
        if self.path[0].op.scope.is_exact:
            return self.code.tokens[self.indexes.start : self.indexes.stop]
        places: dict[int, list[Place]] = {}
        for matched in self.path:
            place = self.view.between(matched.first, matched.stop) if matched.has_own_code else None
            if place and place.text:
                places.setdefault(matched.op.word.position, []).append(place)
        found = []
        start = self.place.end
        for position in reversed(range(len(self.hunk.side(self.is_done).words))):
            own = places.get(position, [])
            end = max((place.end for place in own), default=start)
            start = min((place.start for place in own), default=start)
            found.append(Token(self.code.place.file.code[start:end], start, end))
        return found[::-1]


class FitSearch:
    """A search for one side of a hunk in one member."""

    def __init__(self, hunk: Hunk, is_done: bool, member: Member) -> None:
        self._hunk = hunk
        self._is_done = is_done
        self._member = member
        self._words = hunk.side(is_done).words

    def exact_fits(self) -> list[Fit]:
        code = self._member.code
        return self._fits_at(Matcher(code), MatchPass.AS_WRITTEN, code.search.starts(self._words))

    def loose_fits(self) -> list[Fit]:
        """The places that match the side apart from harmless differences.

        The side `int n = 0; use(n);` loosely fits `final int n = 0; log(); use(n);`. Other
        spellings, such as `this.x` for `x`, are tried only if nothing fits without them.
        """
        fits = self._loose_fits(MatchPass.TOLERANT)
        if not fits and self._may_be_respelled():
            fits = self._loose_fits(MatchPass.RESPELLED)
        return [fit for fit in fits if not self._hides_a_deleted_statement(fit)]

    def mismatch(self, is_loose: bool) -> Mismatch | None:
        code = self._member.code
        matcher = Matcher(code)
        starts = {*code.search.indexes(self._words[0]), *(code.clause_starts if is_loose else ())}
        self._fits_at(matcher, MatchPass.TOLERANT if is_loose else MatchPass.AS_WRITTEN, starts)
        return nearest_mismatch(matcher)

    def _loose_fits(self, match_pass: MatchPass) -> list[Fit]:
        view = match_pass.of_code(self._member.code, self._member)
        return self._fits_at(Matcher(view), match_pass, self._loose_starts(view))

    def _loose_starts(self, view: Code) -> set[int]:
        """The token indexes at which to try a loose match.

        Trying every statement is slow. So this takes the names that the side's first statement
        requires, picks the name that is rarest in the member, and tries only the statements that
        contain that name.
        """
        opening = takewhile(lambda word: word.text not in BOUNDARIES, _literal_words(self._words))
        places = [view.search.indexes(word.text) for word in required_names([*opening])]
        if not places:
            return {*view.search.indexes(self._words[0]), *view.clause_starts}
        starts: set[int] = set()
        rarest = min(places, key=len)
        for clause in map(view.clause_around, rarest):
            starts.update([clause.start], (at for at in clause if view.words[at] == self._words[0]))
        return starts

    def _may_be_respelled(self) -> bool:
        """Whether to try other spellings, which is slow.

        The member must mention every method that this side calls. And the sides must still differ
        once respelled, which `!done` and `done == false` would not.
        """
        calls = (word for word, after in pairwise(self._words) if after == "(" and is_name(word))
        if not self._member.names_used.issuperset(calls):
            return False
        old = respell(self._hunk.old.words, self._member)
        new = respell(self._hunk.new.words, self._member)
        return [token.text for token in old] != [token.text for token in new]

    def _fits_at(self, matcher: Matcher, match_pass: MatchPass, starts: Iterable[int]) -> list[Fit]:
        by_end: dict[int, Fit] = {}
        # Only the spellings depend on the member, so the other ops can be shared.
        member = self._member if match_pass is MatchPass.RESPELLED else None
        for start in sorted(starts):
            first = _first_op(self._hunk, self._is_done, match_pass, member)
            if path := matcher.match(first, start):
                fit = Fit(self._hunk, self._is_done, self._member.code, matcher.code, path)
                by_end[fit.indexes.stop] = fit  # of those that end together, the shortest
                if len(by_end) > _MOST_FITS:
                    raise Unrecognised(fit.place, "too many statements here look alike to tell")
        return list(by_end.values())

    def _hides_a_deleted_statement(self, fit: Fit) -> bool:
        """Whether the fit skips a statement just where the fix deletes one.

        Say the fix deletes `b();` from `a(); b(); c();`. Then `a(); b2(); c();` must not pass as
        fixed, because `b2();` may be the deleted statement under another name.
        """
        deletions = [
            lines.new.start for lines in self._hunk.changed_lines if self._is_done and not lines.new
        ]
        for matched in (matched for matched in fit.path if matched.is_skipped):
            # Up to two words may come first: the `final` or `Assert .` that the code lacks.
            is_at_deletion = any(0 <= matched.op.word.position - at <= 2 for at in deletions)
            if is_at_deletion and not _is_harmless(fit.view.words[matched.first : matched.stop]):
                return True
        return False


@lru_cache(maxsize=4096)
def _first_op(hunk: Hunk, is_done: bool, match_pass: MatchPass, member: Member | None) -> Op:
    if match_pass is MatchPass.AS_WRITTEN:
        return link(_literal_words(hunk.side(is_done).words), FormScope(is_exact=True))
    pattern = match_pass.of_pattern(_exact_where_changed(hunk, is_done), member)
    return link(pattern, FormScope(never=hunk.watched_names))


def _literal_words(texts: list[str]) -> list[Word]:
    return [Word(WordKind.JAVA, text, position=at) for at, text in enumerate(texts)]


def _exact_where_changed(hunk: Hunk, is_done: bool) -> list[Word]:
    """One side's words as a pattern, with the tolerances turned off for what the hunk changes.

    Messages and `final` are normally ignored. But if the hunk turns `fail("a");` into `fail("b");`,
    the message is all that tells the old code from the new.
    """
    other = hunk.side(not is_done).words
    own = make_exact(_literal_words(hunk.side(is_done).words), hunk.changed_indexes(is_done))
    own = make_declarations_exact(own, _literal_words(other))
    beside_messages: list[int] = []
    for edit in hunk.changed_words:
        mine = edit.indexes(is_done)
        theirs = [other[at] for at in edit.indexes(not is_done)]
        if any(text.startswith('"') for text in [*theirs, *(own[at].text for at in mine)]):
            beside_messages += mine.start - 1, mine.stop
        if theirs == ["final"] and mine.start < len(own):
            own[mine.start] = own[mine.start]._replace(bars_final=True)
    return make_exact(own, beside_messages)


def _is_harmless(statement: list[str]) -> bool:
    """Whether a statement only prints, or declares a variable and calls nothing."""
    if statement[:3] in (["System", ".", "out"], ["System", ".", "err"]):
        return True
    return "(" not in statement and any(Expressions(statement).declarations())
