"""For every rule and option, before and after the fix: harm is noticed, and the rest is not.

Mutants are made from a fixture's text, and count only if they parse. No form is asked which code
matters. That is the lines that the option's golden touches, and the stretches in DEPENDS_ON.
Each test takes a seeded sample: set PATCHER_MUTATIONS to a large number to try everything, and
pass -s to see the counts.
"""

import difflib
import os
import random
import re
from functools import cache
from itertools import accumulate, chain, islice, zip_longest

import mutants
import pytest
from mutants import span
from support import CASES, GOLDEN, RULES, require, sh

from patcher.engine.jobs import detect
from patcher.errors import FileError
from patcher.files.sources import Sources
from patcher.java import JavaFile

SAMPLE = int(os.environ.get("PATCHER_MUTATIONS", 8))
CLEAN = ("fixed", "absent")

# What a fix depends on besides its own lines: from each first marker to the next second one.
# A rule needs no entry.
CHAIN = [("if (result.", "} catch"), ("result.error = t", ";"), ("total.numBadSegments++", ";")]
CHAIN += [("catch (Throwable", ")"), ("if (segment.error", ")")]
DEPENDS_ON = {
    "lockstep": [
        ("ScoreMode.", ","),
        ("Scorer full =", ".scorer(leaf);\n      if"),
        ("TwoPhaseIterator fullPhase", "score, 0);"),
        ("DocIdSetIterator fullDocs", "score, 0);"),
        ("threshold = score;", "(threshold);"),
    ],
    "rarer-term": [
        ("if (stats.docFreq() > 1", "rareScorer.score("),
        ("= model.", ";"),
        ("usualScorer.score", "("),
        ("if (rareScore < usual", ");"),
    ],
    "hnsw-rethrow": [
        *CHAIN,
        ("result.hnswGraphsStatus =", "("),
        (".getGraph(", ");\n          }"),
        ("int next,", "previous = next;"),
    ],
    "dropped-error": [*CHAIN, ("Status = test", "("), ("status.error = e", "return status;")],
}
# What does not matter in those lines, as regular expressions.
COUNTED = r"segment(?=\.error)|total(?=\.numBad)"  # any status, and any total
EXCEPT = {
    "lockstep": [
        r"random\.nextInt\(3\) == 0|(?<=docID\(\) \+ )8",  # when it jumps, and how far
        r"(?<=score), 0(?=\);)",  # without a delta, the scores are compared as objects
    ],
    "rarer-term": [
        r"\w+(?= rare =)",  # only one type compiles there
        r"(?<=usualWeight, )leafWith\(norm\)",  # any leaf will do once option C drops the check
    ],
    "hnsw-rethrow": [
        COUNTED,
        r"field, Status\.HnswGraphsStatus",  # parameters that no check reads
        r"present(?=\.get)",  # which nodes a level has is another check's business
    ],
    "dropped-error": [COUNTED],
    "unread-commit": [r'IllegalArgumentException(?=\(\s+"cannot)'],  # any exception refuses
}


class Subject:
    """A fixture, stock or fixed by its golden, and the tokens in it that matter."""

    def __init__(self, case, is_fixed, folder):
        self.rule, self.path = RULES[case.rule], case.copy_to(folder)
        stock = self.path.read_text()
        golden = GOLDEN / case.rule / case.shape / f"{case.letter}.diff"
        self.goldens = [each.read_text() for each in golden.parent.glob("*.diff")]
        patch = [require("patch"), "-p1", "-i", golden]
        sh(*patch, cwd=folder)
        self.fixed = self.path.read_text()
        if not is_fixed:
            sh(*patch, "-R", cwd=folder)
        self.text, other = (self.fixed, stock) if is_fixed else (stock, self.fixed)
        self.root, self.sources = mutants.parse(self.text), Sources()
        self.verdict = self.judge(self.text)
        assert (self.verdict[0] == "fixed") == (is_fixed and not case.is_unsafe)

        lines = [*touched_lines(self.text, other)]
        spans = [*stretches(self.text, DEPENDS_ON.get(case.rule, ()))]
        free = [*map(span, mutants.without_meaning(self.root))]
        free += [
            m.span() for each in EXCEPT.get(case.rule, ()) for m in re.finditer(each, self.text)
        ]
        if is_fixed and case.rule not in DEPENDS_ON:
            # What a changed line only carries over may be a hole: any expression would do there.
            free += carried_over(self.root, mutants.parse(stock))
        self.matters = self.tokens_in(lines + spans) - self.tokens_in(free)
        around = self.tokens_in((start - 1, end + 1) for start, end in lines + spans)
        if not is_fixed and not self.matters:  # the fix only adds lines: take the next one
            self.matters = self.tokens_in((end, self.text.index(";", end)) for _, end in lines)
        self.methods = [
            method
            for method in mutants.every(self.root, "method_declaration")
            if any(span(method)[0] <= at < span(method)[1] for at, _ in lines)
            or not around.isdisjoint(range(*span(method)))
        ]

    def tokens_in(self, spans):
        starts = {span(token)[0] for token in mutants.tokens(self.root)}
        return starts.intersection(chain.from_iterable(range(*each) for each in spans))

    def harmless(self):
        found = (mutant for each in self.methods for mutant in mutants.harmless(self.root, each))
        if self.rule.name == "unchecked-segment":  # its fix is also about what CheckIndex says
            found = (mutant for mutant in found if mutant.kind != "message")
        return [mutant for mutant in found if not self.opens_a_changed_method(mutant)]

    def opens_a_changed_method(self, mutant):
        """Where an option changes a method's head, it must see all callers: `private` matters."""
        if mutant.kind != "visibility":
            return False
        head = re.escape(self.text[mutant.start : self.text.index("(", mutant.start)])
        return any(re.search(f"(?m)^[-+] *{head}", golden) for golden in self.goldens)

    def judge(self, text):
        sources = self.sources.with_changes([JavaFile(self.path, text)])
        try:
            finding = detect(self.rule, self.path, sources)
        except FileError:
            return "error", None
        return finding.state, finding.option


def touched_lines(text, other):
    """Where the lines are that the other text lacks. The span is empty where it has more."""
    own, others = text.splitlines(True), other.splitlines(True)
    offsets = [0, *accumulate(map(len, own))]
    stripped = ([line.strip() for line in lines] for lines in (own, others))
    for tag, first, stop, _, _ in difflib.SequenceMatcher(None, *stripped, False).get_opcodes():
        if tag != "equal":
            yield offsets[first], offsets[stop]


def carried_over(root, other):
    own = mutants.tokens(root)
    blocks = difflib.SequenceMatcher(None, words(root), words(other), False).get_matching_blocks()
    return [span(token) for first, _, size in blocks for token in own[first : first + size]]


def words(root):
    return [token.text() for token in mutants.tokens(root)]


def stretches(text, markers):
    for first, last in markers:
        for found in re.finditer(f"(?s){re.escape(first)}.*?{re.escape(last)}", text):
            yield found.span()


@pytest.fixture(scope="module")
def subjects(tmp_path_factory):
    return cache(lambda case, is_fixed: Subject(case, is_fixed, tmp_path_factory.mktemp("f")))


# Shapes that borrow their file would repeat another's mutants.
OWN = [case for case in CASES if case.shape not in ("old-writer", "backport", "lone-file")]
STATES = [(case, True) for case in OWN]
STATES += {(case.rule, case.shape): (case, False) for case in OWN}.values()


@pytest.fixture(params=STATES, ids=lambda s: f"{s[0]}-{'fixed' if s[1] else 'stock'}")
def subject(request, subjects):
    return subjects(*request.param)


@pytest.fixture
def shuffled(request):
    """Mutants in a seeded order, with each kind in turn, so that a sample has the rare ones."""

    def shuffle(found):
        found, by_kind = sorted(set(found)), {}
        random.Random(request.node.name).shuffle(found)
        for mutant in found:
            by_kind.setdefault(mutant.kind, []).append(mutant)
        return filter(None, chain.from_iterable(zip_longest(*by_kind.values())))

    return shuffle


def test_harmed_code_is_never_clean(subject, shuffled):
    if not subject.matters:
        pytest.skip("this fix only deletes, so it leaves no token to change")
    made, judged, survivors = 0, 0, []
    for mutant in shuffled(mutants.harmful(subject.root, subject.matters)):
        if judged == SAMPLE:
            break
        made += 1
        if mutants.parses(text := mutant.of(subject.text)):
            judged += 1
            if subject.judge(text)[0] in CLEAN and not is_the_fix(subject, text):
                survivors.append(mutant.describe(subject.text))
    print(f"harmful: {made} made, {judged} parse, {len(survivors)} survive")
    assert not survivors, "\n".join(survivors)
    assert judged >= max(1, made / 3)


def is_the_fix(subject, text):
    """A mutant of the stock code can be the fix, where that is one token."""
    return words(mutants.parse(text)) == words(mutants.parse(subject.fixed))


def test_harmless_edits_change_nothing(subject, shuffled):
    sample, refused = [*islice(shuffled(subject.harmless()), SAMPLE)], []
    for mutant in sample:
        text = mutant.of(subject.text)
        assert mutants.parses(text), mutant.describe(subject.text)
        if subject.judge(text) != subject.verdict:
            refused.append(mutant.describe(subject.text))
    print(f"harmless: {len(sample)} made, {len(refused)} refused")
    assert sample
    assert not refused, "\n".join(refused)


def test_the_fixtures_give_every_spelling_a_turn(subjects):
    wanted = {"negation", "mirrored", "braces", "parentheses", "this", "qualified", "float"}
    wanted |= {"increment", "split declaration", "final", "Assert", "var", "visibility", "message"}
    states = [state for state in STATES if state[0].rule in DEPENDS_ON]
    assert wanted <= {mutant.kind for state in states for mutant in subjects(*state).harmless()}


@pytest.mark.parametrize("rule", DEPENDS_ON)
def test_each_marker_is_in_a_fixture(rule, subjects):
    texts = [subjects(*state).text for state in STATES if state[0].rule == rule]
    for markers in DEPENDS_ON[rule]:
        assert any(any(stretches(text, [markers])) for text in texts), markers
    for pattern in EXCEPT.get(rule, ()):
        assert any(re.search(pattern, text) for text in texts), pattern
