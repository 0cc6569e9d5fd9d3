"""
BaseSimilarityTestCase promises to check that scores don't decrease as terms get rarer. It builds
the rarer term, prevTerm, and then scores the original term again: a score is compared with
itself, and the check cannot fail. A Similarity with an inverted IDF passes. Only tests are
affected. Once prevTerm is scored, four of Lucene's own models fail (DFR basic model G, the IB
distribution SPL, normalization H3, and Indri), so each option also decides what becomes of them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from patcher import edit
from patcher.form import Form, Match, fill
from patcher.imports import Import, is_visible
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.java.layout import line_end, line_start, next_line
from patcher.patch import patch_form
from patcher.rule import Decline, Finding, Rule, State, Steps
from patcher.tree import Tree

rule = Rule(
    "rarer-term",
    file="BaseSimilarityTestCase.java",
    summary="the check that rarer terms never score lower cannot fail",
    about=__doc__,
)

# The stock code, with the two changes that options A, B and D are made of.

STATISTICS = patch_form(
    """
    - $boost, $field, $term
    + $boost, $field, $rarer
    """,
    option="B",
)
COMPARISON = patch_form(
    """
    - if ($rarerScore < $score) {
    + if ($rarerScore < $score && $guard($similarity)) {
        ...
        fail((? "..." ?));
      }
    """
)
CHECK = Form(
    """
    if ($term.docFreq() > 1 &&
        (| $freq < $term.totalTermFreq()
         | ($term.totalTermFreq() == -1 || $freq < $term.totalTermFreq()) |)) {
      (| $_ $rarer = new $Stats($term.term(), $term.docFreq() - 1, $term.totalTermFreq() - 1);
       | long $total;
         if ($term.totalTermFreq() == -1) { $total = -1; }
         else { $total = $term.totalTermFreq() - 1; }
         $_ $rarer = new $Stats($term.term(), $term.docFreq() - 1, $total); |)
      (| SimScorer $rarerScorer = $similarity.scorer($STATISTICS);
       | SimWeight $rarerWeight = $similarity.computeWeight($STATISTICS);
         SimScorer $rarerScorer = $similarity.simScorer($rarerWeight, $$leaf); |)
      float $rarerScore = $rarerScorer.score($$$document);
      ... not($score $scorer $explanation)
      $COMPARISON
    }
    """,
    STATISTICS=STATISTICS,
    COMPARISON=COMPARISON,
)
SCORING_TEST = Form(
    """
    $$$_ void $_(Similarity $similarity, $_ $field, $Stats $term, float $boost, float $freq,
        $$$_) $$$_ {
      ...
      (| SimScorer $scorer = $similarity.scorer($boost, $field, $term);
       | SimWeight $weight = $similarity.computeWeight($boost, $field, $term);
         SimScorer $scorer = $similarity.simScorer($weight, $$leaf); |)
      ...
      (? try { ?)
        ...
        float $score = $scorer.score($$$document);
        ... not(explain)
        Explanation $explanation = $scorer.explain($$$_);
        ...
        (? $CHECK ?)
        ... not($similarity $term $score)
      (? } catch (Throwable $failure) { ... any not(return break continue) throw $failure; ?)
      (? } finally { ... any not(return break continue) ?)
      (? } ?)
    }
    """,
    never="$field $boost totalTermFreq",
    CHECK=CHECK,
)
MAKES_A_SCORER = r"scorer\s*\("
SCORES_A_SECOND_TERM = r"docFreq\s*\(\s*\)\s*-\s*1\b|computeWeight\b"
MAY_HAVE_MOVED = "expected the rarer-term check, which may have moved here"
PROMISE = r"<li>(?:(?!<li>|</ul>).)*?terms[\s*]+get[\s*]+rarer.*?(?=[\s*]*(?:<li>|</ul>|\*/))"
PROMISE_IN_OTHER_WORDS = r"(?i)\brar(?:er?|ity)\b|score\(term|docFreq|document[\s*]+freq|\bidf\b"

# Option A's helper. Indri is in it only where the file already names that class.

GUARD = "rarerTermsNeverScoreLower"
HELPER = """
    /** Returns false for the similarities that are known to score some rarer terms lower. */
    private static boolean $guard(Similarity $similarity) {
"""
EXEMPT_INDRI = """
      if ($similarity instanceof IndriDirichletSimilarity) {
        // no IDF: smoothing adds the collection probability, which is lower for a rarer term
        return false;
      }
"""
EXEMPT_WITH_PATTERNS = """
      if ($similarity instanceof DFRSimilarity $dfr) {
        // G has a summand that grows with totalTermFreq, and H3 smooths tf with totalTermFreq
        return $dfr.getBasicModel() instanceof BasicModelG == false
            && $dfr.getNormalization() instanceof NormalizationH3 == false;
      }
      if ($similarity instanceof IBSimilarity $ib) {
        // SPL is not monotonic in lambda, and H3 smooths tf with totalTermFreq
        return $ib.getDistribution() instanceof DistributionSPL == false
            && $ib.getNormalization() instanceof NormalizationH3 == false;
      }
      return true;
    }
"""
EXEMPT_WITH_CASTS = """
      if ($similarity instanceof DFRSimilarity) {
        DFRSimilarity $dfr = (DFRSimilarity) $similarity;
        // G has a summand that grows with totalTermFreq, and H3 smooths tf with totalTermFreq
        return $dfr.getBasicModel() instanceof BasicModelG == false
            && $dfr.getNormalization() instanceof NormalizationH3 == false;
      }
      if ($similarity instanceof IBSimilarity) {
        IBSimilarity $ib = (IBSimilarity) $similarity;
        // SPL is not monotonic in lambda, and H3 smooths tf with totalTermFreq
        return $ib.getDistribution() instanceof DistributionSPL == false
            && $ib.getNormalization() instanceof NormalizationH3 == false;
      }
      return true;
    }
"""
PACKAGE = "org.apache.lucene.search.similarities."
MODELS = ("DFRSimilarity", "BasicModelG", "IBSimilarity", "DistributionSPL", "NormalizationH3")
INDRI = "IndriDirichletSimilarity"
EXEMPT_MODELS = [model for model in MODELS if not model.endswith("Similarity")]

# Option D's hook, and what each of Lucene's suites answers.

HOOK = """
    /** Returns true by default. Override if the similarity may score a rarer term lower. */
    protected boolean $guard(Similarity $similarity) {
      return true;
    }
"""
OVERRIDE = """
    @Override
    protected boolean $guard(Similarity $similarity) {
"""
SUITES = {
    "TestBasicModelG": """
      // G has a summand that grows with totalTermFreq
      return false;
    }
    """,
    "TestDistributionSPL": """
      // SPL is not monotonic in lambda
      return false;
    }
    """,
    "TestIndriDirichletSimilarity": """
      // no IDF: smoothing adds the collection probability, which is lower for a rarer term
      return false;
    }
    """,
    "BasicModelTestCase": """
      // H3 smooths tf with totalTermFreq
      return ((DFRSimilarity) $similarity).getNormalization() instanceof NormalizationH3 == false;
    }
    """,
    "DistributionTestCase": """
      // H3 smooths tf with totalTermFreq
      return ((IBSimilarity) $similarity).getNormalization() instanceof NormalizationH3 == false;
    }
    """,
}


class Check(NamedTuple):
    method: Member
    block: Match
    statistics: Match
    comparison: Match

    @property
    def guard(self) -> str:
        """The name of the helper or hook: the one that is called, left from a fix, or free."""
        file = self.method.file
        named = (m for m in file.members if re.fullmatch(rf"{GUARD}\d*", m.name))
        left = (method.name for method in named if method.parameter_types == ["Similarity"])
        return self.comparison.names.get("$guard") or next(left, None) or file.unused_name(GUARD)

    @property
    def has_guard(self) -> bool:
        return self.guard in self.method.file.method_names


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    if not file.mentions("SimScorer") and not file.package.startswith("org.apache.lucene."):
        return Finding(State.ABSENT, "this is another project's class of that name")
    if findings := [finding_for(check, tree) for check in checks(file)]:
        return min(findings, key=lambda finding: list(State).index(finding.state))
    for test in main_tests(file):
        require_check_not_moved(test)
    if promise := file.body.find_in_comments(PROMISE):
        message = "the javadoc promises a rarer-term check that is not there"
        return Finding(State.PARTIAL, message, [promise], "C")
    for method in (m for test in scoring_tests(file) for m in (test, *file.callers(test))):
        if promise := method.above.find_in_comments(PROMISE_IN_OTHER_WORDS):
            raise Unrecognised(promise, "the check is gone, but the javadoc may still promise it")
    return Finding(State.FIXED, "the rarer-term check is neither promised nor made", option="C")


def finding_for(check: Check, tree: Tree) -> Finding:
    """A merge can lose any part of a fix, so each part is looked for by itself."""
    at, option = [check.statistics], guard_option(check)
    if not option and (left := [*suites_with(check.guard, tree)]):
        message = f"option D's hook is gone, but it is overridden in {', '.join(left)}"
        return Finding(State.PARTIAL, message, at, "D")
    if not check.statistics.option:
        state = State.PARTIAL if option else State.AFFECTED
        return Finding(state, "the rarer term is built, but never scored", at, option)
    if not check.comparison.option:
        message = "the rarer term is scored, but no model is exempt: Lucene's own suites fail"
        return Finding(State.PARTIAL, message, at, option or "B")
    if option == "D" and check.method.head.mentions("static"):
        message = f"{check.method.name} is static, so it cannot call the hook"
        return Finding(State.PARTIAL, message, at, "D")
    if option == "D" and (lacking := [s.name for s in suites_without(check.guard, tree)]):
        message = f"the hook is not overridden in {', '.join(lacking)}"
        return Finding(State.PARTIAL, message, at, "D")
    return Finding(State.FIXED, "the rarer term is scored, and some models are exempt", at, option)


@rule.extent
def extent(file: JavaFile, tree: Tree) -> list[Member]:
    tests = scoring_tests(file)
    members = file.reached_from(tests)
    files = suites(tree).values()
    overrides = [m for suite in files for member in members for m in suite.named(member.name)]
    return [*members, *overrides, *(caller for test in tests for caller in file.callers(test))]


@rule.option("A", "Score prevTerm, and exempt the models that fail")
def exempt_models(file: JavaFile, tree: Tree) -> Steps:
    """
    A private helper skips the final comparison, and only that, for the four models. The list was
    found by sampling, so another model could still fail on a rare draw. An outside Similarity
    that rightly lacks the property cannot opt out; option D allows that.
    """
    check = only_check(file)
    names = {"$guard": check.guard}
    yield from check.statistics.make("B")
    yield from check.comparison.make("A", names)
    if not check.has_guard:
        exempt = EXEMPT_WITH_PATTERNS if tree.java_level >= 16 else EXEMPT_WITH_CASTS
        yield edit.add_member_after(
            check.method, fill(names, HELPER, *indri_exemption(file), exempt)
        )
        yield from (Import(file, PACKAGE + model) for model in MODELS)
    yield from qualify_promise(file)


@rule.option("B", "Score prevTerm, nothing else", danger="Lucene's own similarity suites then fail")
def score_only(file: JavaFile, tree: Tree) -> Steps:
    """The one-word fix. It shows which models lack the property; it is not one to keep."""
    yield from only_check(file).statistics.make("B")


@rule.option("C", "Delete the check and its promise")
def delete_check(file: JavaFile, tree: Tree) -> Steps:
    """
    The smallest change, with no risk of new failures: in effect the code has done this since
    2017. It gives up a check that most models pass, and that would catch an inverted IDF.
    """
    if promise := file.body.find_in_comments(PROMISE):
        yield edit.remove_prose(promise)
    if checks(file):
        method, block, _, comparison = only_check(file)
        own = block["$rarer"], block["$rarerScorer"], block["$rarerScore"]
        for statement in block.skipped:
            is_report = statement in comparison and statement.mentions("println")
            if not statement.mentions(*own) and not is_report:
                raise Decline(f"the block also does something else, at line {statement.line}")
        # Its heading goes with it, and so do the comments that the checks above it have too.
        for comment in edit.leading_comments(block):
            if comment.find_in_comments("term-1|rarer"):
                yield edit.delete(comment, keep=lambda text: False)
        repeated = edit.comments(file, method.start, block.start)
        yield edit.delete(block, keep=lambda comment: comment not in repeated)


@rule.option("D", "Score prevTerm, with a hook that suites override")
def add_hook(file: JavaFile, tree: Tree) -> Steps:
    """
    A protected method that takes the Similarity and is true by default. Outside authors can opt
    out, and the framework names no models. The diff is the largest: where the tree has Lucene's
    five affected suites, each gets its override.
    """
    check = only_check(file)
    names = {"$guard": check.guard}
    yield from check.statistics.make("B")
    yield from check.comparison.make("A", names)
    yield from make_instance_method(check.method)
    if not check.has_guard:
        yield edit.add_member_after(check.method, fill(names, HOOK))
    for suite in suites_without(check.guard, tree):
        if not (members := [member for member in suite.file.members if member.parent is suite]):
            raise Decline(f"{suite.name} has no member to put the override after")
        yield edit.add_member_after(members[-1], fill(names, OVERRIDE, SUITES[suite.name]))


def scoring_tests(file: JavaFile) -> list[Member]:
    """The methods that score a Similarity that they are given, or make a term rarer."""
    scoring = [m for m in file.containing(MAKES_A_SCORER) if "Similarity" in m.parameter_types]
    found = {*scoring, *file.containing(SCORES_A_SECOND_TERM)}
    return [member for member in file.members if member in found and file.is_live(member)]


def main_tests(file: JavaFile) -> list[Member]:
    """The scoring tests, less any standalone one with a single scorer: it compares no terms."""
    tests = scoring_tests(file)
    return [
        test
        for test in tests
        if len(test.search(MAKES_A_SCORER)) != 1
        or test.mentions("explain", "docFreq")
        or any(caller in tests for caller in file.callers(test))
    ]


def checks(file: JavaFile) -> list[Check]:
    """The file's rarer-term checks. Raises Unrecognised if a scoring test has an unknown shape."""
    if not (methods := main_tests(file)):
        raise Unrecognised(file.classes[0].head, "found no method in use that tests a Similarity")
    for caller in (caller for method in methods for caller in file.callers(method)):
        if catch := caller.find_name("catch"):
            raise Unrecognised(catch, f"expected {caller.name} to let a failed check through")
    return [
        Check(method, block, *block.of(STATISTICS), *block.of(COMPARISON))
        for method in methods
        for block in SCORING_TEST.match(method).of(CHECK)
    ]


def require_check_not_moved(method: Member) -> None:
    """Raise Unrecognised if a missing check may have moved into a call that gets its inputs."""
    test = SCORING_TEST.match(method)
    needed = test["$similarity"], test["$scorer"], test["$term"]
    handlers = [at for at in map(test.at, ("catch", "finally")) if at is not test]
    for statement in test.skipped:
        is_in_handler = any(statement.start > handler.start for handler in handlers)
        is_report = is_in_handler and statement.mentions("println")
        if not is_report and (
            statement.passes(*needed) or statement.mentions(*test.file.method_names)
        ):
            raise Unrecognised(statement, MAY_HAVE_MOVED)
    for caller in method.file.callers(method):
        for drawn in caller.search(r"\bSimilarity\s+[\w$]+"):
            if caller.code.words.count(drawn.text.split()[-1]) > 2:  # declared, and passed on
                raise Unrecognised(drawn, MAY_HAVE_MOVED)


def only_check(file: JavaFile) -> Check:
    if len(found := checks(file)) != 1:
        raise Decline(f"the file has {len(found)} rarer-term checks, and this option needs one")
    return found[0]


def indri_exemption(file: JavaFile) -> list[str]:
    """The helper's Java for Indri, as a list to unpack. Empty unless the file names Indri."""
    return [EXEMPT_INDRI] if file.mentions(INDRI) else []


def qualify_promise(file: JavaFile) -> Steps:
    """The edit that lists the exempt models in the javadoc. The detector does not ask for it."""
    promise = file.body.find_in_comments(PROMISE)
    if promise and EXEMPT_MODELS[0] not in file.text[promise.start : promise.end]:
        *others, last = [*EXEMPT_MODELS, INDRI] if file.mentions(INDRI) else EXEMPT_MODELS
        margin = file.text[line_start(file.text, promise.start) : promise.start]
        ending = file.text[line_end(file.text, promise.end) : next_line(file.text, promise.end)]
        gap = f"{ending}{margin}    "
        words = f"(except for {', '.join(others)} and {last})"
        end = Place(file, promise.end, promise.end)
        yield edit.reword(end, (gap if margin.strip() == "*" else " ") + words)


def guard_option(check: Check) -> str | None:
    """`A` if the file has option A's helper, `D` if it has D's hook, and else None."""
    if not (check.comparison.option or check.has_guard):
        return None
    file, names = check.method.file, {"$guard": check.guard}
    guard = file.only_method(check.guard, check.comparison)
    if not guard.head.mentions("static"):
        Form(HOOK).match(guard, names)
        return "D"
    exempt = EXEMPT_WITH_CASTS if guard.has(r"\(\s*DFRSimilarity\s*\)") else EXEMPT_WITH_PATTERNS
    Form(HELPER, *indri_exemption(file), exempt).match(guard, names)
    for model in MODELS:
        if not is_visible(file, PACKAGE + model):
            raise Unrecognised(guard.find_name(model) or guard, f"{model} is not Lucene's here")
    return "A"


def suites(tree: Tree) -> dict[str, JavaFile]:
    """Lucene's five affected suites by name, as far as the tree has them."""
    return {name: file for name in SUITES if (file := tree.find(PACKAGE + name))}


def suite_class(name: str, suite: JavaFile) -> Member:
    return next((each for each in suite.classes if each.name == name), suite.classes[0])


def suites_with(hook: str, tree: Tree) -> Iterator[str]:
    """The names of the suites that override the hook. Raises Unrecognised for another answer."""
    for name, suite in suites(tree).items():
        for method in suite.named(hook) if hook in suite.skeleton else ():
            if method.parent is suite_class(name, suite):
                Form(OVERRIDE, SUITES[name]).match(method, {"$guard": hook})
                yield name


def suites_without(hook: str, tree: Tree) -> list[Member]:
    done = set(suites_with(hook, tree))
    return [suite_class(name, suite) for name, suite in suites(tree).items() if name not in done]


def make_instance_method(method: Member) -> Steps:
    static = method.head.find_name("static")
    if static and (
        not method.head.mentions("private")
        or any(
            caller.head.mentions("static") or caller.parent is not method.parent
            for caller in method.file.callers(method)
        )
    ):
        raise Decline(f"`{method.name}` must stay static, so it cannot call a hook; try option A")
    if static:
        yield edit.delete(static)
