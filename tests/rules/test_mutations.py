"""For every rule and option, before and after the fix: harm is noticed, and the rest is not.

The fixtures are changed in memory. A file that is `unknown` is never edited; test_contract.py
and each rule's own tests show that through the command line. Each test takes a seeded sample:
set PATCHER_MUTATIONS to a large number to try everything.
"""

import difflib
import os
import random
from functools import cache

import pytest
from support import CASES, RULES, patcher

from patcher.engine.repair import detect
from patcher.errors import FileError
from patcher.files.sources import Sources
from patcher.java import JavaFile, Place
from patcher.java.tokens import is_name, tokens
from patcher.java.variables import locals_of
from patcher.matching.matcher import Matcher
from patcher.matching.pattern import Kind

SAMPLE = int(os.environ.get("PATCHER_MUTATIONS", 12))
OTHER_TOKEN = {"==": "!=", "!=": "==", "<": ">", ">": "<", "&&": "||", "||": "&&", "-": "+"}
OTHER_TOKEN |= {"0": "1", "1": "2", "true": "false", "false": "true", "null": "this"}
OTHER_TOKEN |= {"break": "continue", "continue": "break", "throw": "return"}
HARMLESS = ['System.out.println("here");', "int spare = -1;", "if (VERBOSE) { tick(); }"]
# Without one of these, the code still means the same, or is another known form.
OPTIONAL = ("final", "Assert", "else", "private", "static", "Status")
MAY_BE_MISSING = ("if (full == null)", "msg(", "if (stats.docFreq() > 1")


class Subject:
    """A fixture, stock or fixed, with what the forms matched in it."""

    def __init__(self, case, is_fixed, folder):
        self.rule, self.path = RULES[case.rule], case.copy_to(folder)
        self.stock = self.path.read_text()
        if is_fixed:
            patcher("apply", *case.flags, folder)
        self.sources, self.trails = Sources(), []
        self.file = self.sources[self.path]
        real = Matcher.match

        def record(matcher, *args):
            if (trail := real(matcher, *args)) and matcher.code.place.file is self.file:
                self.trails.append((matcher.code, trail))
            return trail

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Matcher, "match", record)
            self.verdict = detect(self.rule, self.path, self.sources)[::3][:2]
        assert self.trails

    def after(self, start, end, text):
        changed = JavaFile(self.path, self.file.text[:start] + text + self.file.text[end:])
        try:
            return detect(self.rule, self.path, self.sources.with_changes([changed]))[::3][:2]
        except FileError:
            return "error", None

    def steps(self):
        return [(code, taken) for code, trail in self.trails for taken in trail]

    def named_tokens(self):
        """The tokens that a form spells out, and each use of a variable that it follows."""
        return [
            code.tokens[taken.stop - 1]
            for code, taken in self.steps()
            if not taken.is_skipped
            and (
                taken.step.kind is Kind.JAVA
                or (taken.step.kind is Kind.NAME and taken.step.text in taken.previous.names)
            )
        ]

    def written_tokens(self):
        """The tokens in the lines that the fix wrote, found without the forms' help."""
        old, new = self.stock.splitlines(True), self.file.text.splitlines(True)
        blocks = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        lines = [(j1, j2) for tag, _, _, j1, j2 in blocks if tag == "insert"]
        spans = [[len("".join(new[:line])) for line in pair] for pair in lines]
        found = [token for span in spans for token in tokens(self.file.code, *span)]
        words = [token.text for token in found]
        unused = {"similarity"} if words.count("similarity") == 1 else set()  # in option D's hook
        return [token for token in found if token.text[0] != '"' and token.text not in unused]

    def named_statements(self):
        starts = {
            (code, taken.first, code.past_statement(taken.first))
            for code, taken in self.steps()
            if not taken.is_skipped and taken.first < taken.stop
        }
        places = [code.between(first, stop) for code, first, stop in starts if stop]
        return sorted(places, key=lambda place: place.start)

    def gaps(self):
        """Each place between statements that a form covers, with the form's variables there."""
        return [
            (code.tokens[taken.first].start, _variables(code, taken))
            for code, taken in self.steps()
            if taken.previous
            and taken.first < taken.stop
            and not _is_beside_any(taken.step)
            and code.words[taken.first - 1] in "{};"
            and (code.past_statement(taken.first) or code.words[taken.first] == "}")
            and not _is_in_for_head(code, taken.first)
        ]


def _variables(code, taken):
    names = set(taken.previous.names.values()) & set(taken.names.values())
    member = next(member for member in code.place.file.members if code.place in member)
    return sorted(names & locals_of(member).declared.keys())


def _is_beside_any(step):
    """`... any` is where a form says that it depends on nothing."""
    return " any" in "".join(step.scope.lines[max(0, step.word.line - 1) : step.word.line + 1])


def _is_in_for_head(code, at):
    return any(a < at <= b and code.words[a] == "(" for a, b in code.partners.items())


@pytest.fixture(scope="module")
def subjects(tmp_path_factory):
    return cache(lambda case, is_fixed: Subject(case, is_fixed, tmp_path_factory.mktemp("f")))


STATES = [(case, True) for case in CASES]
STATES += {(case.rule, case.shape): (case, False) for case in CASES}.values()


@pytest.fixture(params=STATES, ids=lambda s: f"{s[0]}-{'fixed' if s[1] else 'stock'}")
def subject(request, subjects):
    return subjects(*request.param)


@pytest.fixture
def sample(request):
    rng = random.Random(request.node.name)
    return lambda items: rng.sample(items, min(SAMPLE, len(items)))


def assert_noticed(subject, start, end, text):
    place = Place(subject.file, start, end)
    state, _ = subject.after(start, end, text)
    assert state in ("unknown", "error"), f"line {place.line}: {place.text!r} to {text!r}: {state}"


def test_a_changed_or_dropped_token_is_noticed(subject, sample):
    for text, start, end in sample(subject.named_tokens()) + sample(subject.written_tokens()):
        if other := "other" if is_name(text) else OTHER_TOKEN.get(text):
            assert_noticed(subject, start, end, OTHER_TOKEN.get(text, other))
        if text not in OPTIONAL:
            assert_noticed(subject, start, end, " ")


def test_a_dropped_statement_is_noticed(subject, sample):
    for statement in sample(subject.named_statements()):
        if not statement.text.startswith(MAY_BE_MISSING):
            assert_noticed(subject, statement.start, statement.end, "")


def test_a_harmful_statement_in_any_gap_is_noticed(subject, sample):
    for at, names in sample(subject.gaps()):
        harm = ["return;", "if (done) break;", "throw failure;", *(f"{n} = x;" for n in names)]
        for statement in sample(harm)[:2]:
            assert_noticed(subject, at, at, statement)


def test_a_harmless_statement_in_any_gap_changes_nothing(subject, sample):
    for at, _ in sample(subject.gaps()):
        statement = sample(HARMLESS)[0]
        assert subject.after(at, at, statement) == subject.verdict, Place(subject.file, at, at).line


def test_final_var_and_messages_change_nothing(subject, sample):
    respellings = [
        (r"(?<=[;{}])\s+(?=[\w.]+ \w+ =)", " final "),
        (r"(?<=[;{}])\s+[A-Z][\w.]+(?= \w+ =)", " var"),
        (r"(?<=assertTrue)\(|(?<=assertEquals)\(", '("at " + 1, '),
        (r"(?<![\w.])(?=assert[A-Z])", "Assert."),
        (r'"_+"', '"reworded"'),
    ]
    members = {code.place for code, _ in subject.trails}
    found = [(p, new) for old, new in respellings for m in members for p in m.search(old)]
    for place, new in sample(sorted(found, key=lambda each: (each[0].start, each[1]))):
        assert subject.after(place.start, place.end, new) == subject.verdict, (place.line, new)
