"""
BaseSimilarityTestCase promises to check that scores don't decrease as terms get rarer. It builds
the rarer term, prevTerm, and then scores the original term again: a score is compared with
itself, and the check cannot fail. A Similarity with an inverted IDF passes. Only tests are
affected. Once prevTerm is scored, four of Lucene's own models fail (DFR basic model G, the IB
distribution SPL, normalization H3, and Indri), so each option also decides what becomes of them.
"""

import re
from typing import NamedTuple

from patcher import edit
from patcher.imports import Import
from patcher.java import JavaFile, Node
from patcher.java.masking import Span
from patcher.rule import Decline, Finding, Rule, State, Steps
from patcher.tree import Tree

rule = Rule(
    "rarer-term",
    file="BaseSimilarityTestCase.java",
    summary="the check that rarer terms never score lower cannot fail",
    about=__doc__,
)

ENTRY_POINTS = ("testRandomScoring", "doTestScoring")
PROMISE = re.compile(r"<li>(?:(?!<li>|</ul>).)*?terms[\s*]+get[\s*]+rarer", re.DOTALL)
GUARD = "rarerTermsNeverScoreLower"
PACKAGE = "org.apache.lucene.search.similarities"
EXEMPT = ("BasicModelG", "DistributionSPL", "NormalizationH3")
INDRI = "IndriDirichletSimilarity"
NOT_H3 = "(({}) similarity).getNormalization() instanceof NormalizationH3 == false"
SUITES = {
    "TestBasicModelG": "false",
    "TestDistributionSPL": "false",
    "TestIndriDirichletSimilarity": "false",
    "BasicModelTestCase": NOT_H3.format("DFRSimilarity"),
    "DistributionTestCase": NOT_H3.format("IBSimilarity"),
}


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    checks, unfollowed = survey(file)
    dead = [c.scoring or c.rarer for c in checks if c.comparison and not c.is_live] + unfollowed
    if dead:
        return Finding(State.AFFECTED, "the rarer term is built, but never scored", dead)
    if compared := [check for check in checks if check.comparison]:
        return min((judge_live(check, tree) for check in compared), key=lambda f: not f.is_open)
    if not file.mentions(*ENTRY_POINTS) and not promise(file):
        return Finding(State.ABSENT, "this class has no randomized scoring test")
    if bullet := promise(file):
        documented = [member.head for member in file.members if member.span[0] >= bullet[1]]
        message = "the javadoc promises a rarer-term check that is not there"
        return Finding(State.PARTIAL, message, documented[:1], "C")
    return Finding(State.FIXED, "the rarer-term check is neither promised nor made", option="C")


@rule.option("A", "Score prevTerm, and exempt the models that fail")
def exempt_models(file: JavaFile, tree: Tree) -> Steps:
    """
    A private helper skips the final comparison, and only that, for the four models. The list was
    found by sampling, so another model could still fail on a rare draw. An outside Similarity
    that rightly lacks the property cannot opt out; option D allows that.
    """
    check = the_check(file)
    guard = file.unused_name(GUARD)
    yield from score_rarer_term(check, guard)

    lines = []
    if file.mentions(INDRI):
        lines.append(edit.block(f"if (similarity instanceof {INDRI})", "return false;"))
    for family, name, getter, model in (
        ("DFRSimilarity", "dfr", "getBasicModel", "BasicModelG"),
        ("IBSimilarity", "ib", "getDistribution", "DistributionSPL"),
    ):
        verdict = (
            f"return {name}.{getter}() instanceof {model} == false"
            f" && {name}.getNormalization() instanceof NormalizationH3 == false;"
        )
        if tree.java_level >= 16:
            lines.append(edit.block(f"if (similarity instanceof {family} {name})", verdict))
        else:
            cast = f"{family} {name} = ({family}) similarity;"
            lines.append(edit.block(f"if (similarity instanceof {family})", cast, verdict))
        yield from (Import(file, f"{PACKAGE}.{n}") for n in (family, model, "NormalizationH3"))
    yield edit.add_member_after(
        check.method,
        "/** False for the Lucene models that are known to score some rarer terms lower. */\n"
        + edit.block(
            f"private static boolean {guard}(Similarity similarity)", *lines, "return true;"
        ),
    )


@rule.option("B", "Score prevTerm, nothing else", danger="Lucene's own similarity suites then fail")
def score_only(file: JavaFile, tree: Tree) -> Steps:
    """The one-word fix. It shows which models lack the property; it is not one to keep."""
    yield from score_rarer_term(the_check(file))


@rule.option("C", "Delete the check and its promise")
def delete_check(file: JavaFile, tree: Tree) -> Steps:
    """
    The smallest change, with no risk of new failures: in effect the code has done this since
    2017. It gives up a check that most models pass, and that would catch an inverted IDF.
    """
    if bullet := promise(file):
        yield edit.remove_prose(file, *bullet)
    checks, unfollowed = survey(file)
    if not unfollowed and not any(check.comparison for check in checks):
        return
    check = the_check(file)
    block = check.rarer.enclosing("if_statement")
    if not block or not block["condition"].calls("docFreq") or block.field("alternative"):
        raise Decline("the check is not in an `if` of its own")
    for statement in block["consequence"].statements:
        if not statement.mentions(*check.derived) and not check.comparison_needs(statement):
            line, _ = file.position(statement.start)
            raise Decline(f"the block also does something else, at line {line}")

    # The block's heading goes with it, and so do remarks that its sibling checks repeat.
    above = edit.leading_comments(block)
    heading = [span for span in above if re.search(r"term-1|rarer", file.text[slice(*span)])]
    repeated = edit.comments(file, check.method.start, block.start)
    for span in heading:
        yield edit.remove(file, *span, keep=lambda comment: False)
    yield edit.delete(block, keep=lambda comment: comment not in repeated)


@rule.option("D", "Score prevTerm, with a hook that suites override")
def add_hook(file: JavaFile, tree: Tree) -> Steps:
    """
    A protected method that takes the Similarity and is true by default. Outside authors can opt
    out, and the framework names no models. The diff is the largest: where the tree has Lucene's
    five affected suites, each gets its override.
    """
    check = the_check(file)
    if hook := guard_method(check):
        name = hook.name
        if len(hook["parameters"].children) != 1:
            raise Decline(f"the hook `{name}` does not take the Similarity")
    else:
        name = file.unused_name(GUARD)
        yield from score_rarer_term(check, name)
        yield from make_instance_method(check.method)
        yield edit.add_member_after(
            check.method,
            f"""
            /** Override to return false for a similarity that may score a rarer term lower. */
            protected boolean {name}(Similarity similarity) {{
              return true;
            }}
            """,
        )
    for suite in suites_without(name, tree):
        yield edit.add_member_after(
            last_member(suite),
            f"""
            @Override
            protected boolean {name}(Similarity similarity) {{
              return {SUITES[suite.path.stem]};
            }}
            """,
        )


# Reading the file.


class Check(NamedTuple):
    """The code around one rarer term."""

    method: Node
    rarer: Node
    """The expression that builds the rarer term."""
    derived: list[str]
    """Its variable, and the scorer, score and explanation that ought to come from it."""
    scoring: Node | None
    """The call that makes the scorer."""
    is_live: bool
    comparison: Node | None
    """The statement that compares the new score with the original one."""

    def comparison_needs(self, statement: Node) -> bool:
        """Whether the statement only prepares one of the rarer term's statistics."""
        inputs = [use.text for use in self.rarer.all("identifier")]
        targets = statement.all("variable_declarator", "assignment_expression")
        return bool(targets) and all(target.children[0].text in inputs for target in targets)


def survey(file: JavaFile) -> tuple[list[Check], list[Node]]:
    """The rarer-term checks, and any lowered docFreq that leads to none."""
    if not file.mentions(*ENTRY_POINTS, "SimScorer"):
        return [], []
    containing = r"TermStat|docFreq|[Ss]corer\b"
    methods = file.methods(containing=containing, reached_from=ENTRY_POINTS)
    checks = [follow(method, rarer) for method in methods for rarer in rarer_terms(method)]
    scoring = [method for method in methods if method.calls("scorer", "computeWeight")]
    lowered = [use for method in scoring for use in method.find("$TERM.docFreq() - $AMOUNT")]
    return checks, [] if checks else lowered


def rarer_terms(method: Node) -> list[Node]:
    """Term statistics that a method derives from the ones that it is given."""
    parameters = method["parameters"].all("formal_parameter")
    given = [p.name for p in parameters if "TermStat" in p["type"].text]
    return [
        value
        for value in method.all("object_creation_expression", "method_invocation")
        if value.mentions(*given)
        and value.statement.kind != "return_statement"
        and "TermStat" in declared_type(value)
    ]


def declared_type(value: Node) -> str:
    if value.kind == "object_creation_expression":
        return value["type"].text
    return value.parent.parent["type"].text if value.parent.kind == "variable_declarator" else ""


def follow(method: Node, rarer: Node) -> Check:
    start = rarer.statement
    statements = [s for s in start.parent.statements if s.start >= start.start]
    variable = rarer.assigned_to if rarer.parent.kind != "argument_list" else None
    names = [variable.text] if variable else []

    def takes_rarer(call: Node) -> bool:
        return any(a.bare == rarer or a.bare.text in names for a in call.arguments)

    calls = [call for s in statements for call in s.all("method_invocation") if call.assigned_to]
    scoring = next(
        (call for call in calls if call.name in ("scorer", "computeWeight")),
        next((call for call in calls if takes_rarer(call)), None),
    )
    declared = [d for s in statements for d in s.all("variable_declarator")]
    derived = list(names)
    for declarator in declared:
        if (scoring and scoring in declarator) or declarator.mentions(*derived):
            derived.append(declarator.name)

    earlier = (d for d in method.all("variable_declarator") if d.end <= start.start)
    scores = [d.name for d in earlier if d.calls("score")]
    local = [declarator.name for declarator in declared]
    comparisons = (
        node.statement
        for s in statements
        for node in s.all("binary_expression", "method_invocation")
        if node.reads(*scores) and (node.reads(*local) or node.calls("score"))
    )
    is_live = bool(scoring and takes_rarer(scoring))
    return Check(method, rarer, derived, scoring, is_live, next(comparisons, None))


def exemptions(check: Check) -> list[Node]:
    """The conditions on the comparison that depend on which similarity is under test."""
    assert check.comparison
    branches = [check.comparison, *check.comparison.ancestors("if_statement")]
    conditions = [branch["condition"] for branch in branches if branch.kind == "if_statement"]
    parts = [part for condition in conditions for part in condition.operands("&&")]
    parts += [value for part in parts for use in part.all("identifier") for value in use.values]
    subject = similarity_of(check) or "similarity"
    hooks = [member.name for member in check.method.file.members if is_predicate(member.head)]
    return [
        part
        for part in parts
        if (part.mentions(subject) and not part.calls("scorer", "computeWeight"))
        or any(not call.field("object") for call in part.calls(*hooks))
    ]


def is_predicate(head: Node) -> bool:
    return head.kind == "method_declaration" and head["type"].text == "boolean"


def returns_true(method: Node) -> bool:
    body = method.field("body")
    return bool(body and len(body.statements) == 1 and body.find("return true;"))


def similarity_of(check: Check) -> str | None:
    parameters = check.method["parameters"].all("formal_parameter")
    return next((p.name for p in parameters if p["type"].text == "Similarity"), None)


def guard_method(check: Check) -> Node | None:
    calls = [call for part in exemptions(check) for call in part.all("method_invocation")]
    return next(filter(None, (check.method.file.method(call.name) for call in calls)), None)


def judge_live(check: Check, tree: Tree) -> Finding:
    at, conditions = [check.scoring or check.rarer], exemptions(check)
    if not conditions:
        message = "the rarer term is scored, but no model is exempt: Lucene's own suites fail"
        return Finding(State.PARTIAL, message, at, "B")
    guard = guard_method(check)
    if guard and guard.modifier("protected") and returns_true(guard):
        if missing := [suite.path.stem for suite in suites_without(guard.name, tree)]:
            message = f"the hook is there, but is not overridden in {', '.join(missing)}"
            return Finding(State.PARTIAL, message, at, "D")
        return Finding(State.FIXED, "the rarer term is scored, and suites can opt out", at, "D")
    code = [*conditions, *filter(None, [guard])]
    needed = [*EXEMPT, *[INDRI] * check.method.file.mentions(INDRI)]
    unnamed = [model for model in needed if not any(part.mentions(model) for part in code)]
    if not unnamed:
        return Finding(State.FIXED, "the rarer term is scored, with four models exempt", at, "A")
    if len(unnamed) < len(needed) and not check.method.file.mentions(*set(unnamed) - {INDRI}):
        message = f"the rarer term is scored, but {', '.join(unnamed)} must be exempt too"
        return Finding(State.PARTIAL, message, at)
    return Finding(State.FIXED, "the rarer term is scored, with exemptions of its own", at)


def promise(file: JavaFile) -> Span | None:
    """The javadoc bullet that promises the check."""
    for start, end in file.comments:
        if found := PROMISE.search(file.text, start, end):
            rest = re.compile(r"[\s*]*(?:<li>|</ul>|\*/)").search(file.text, found.end(), end)
            return found.start(), rest.start() if rest else found.end()
    return None


def suites_without(hook: str, tree: Tree) -> list[JavaFile]:
    suites = filter(None, (tree.find(f"{PACKAGE}.{name}") for name in SUITES))
    return [suite for suite in suites if not suite.method(hook)]


# Repairing it.


def the_check(file: JavaFile) -> Check:
    checks = [check for check in survey(file)[0] if check.comparison]
    if len(checks) != 1 or not checks[0].scoring:
        raise Decline("cannot tell how the rarer term is meant to be scored")
    return checks[0]


def score_rarer_term(check: Check, guard: str | None = None) -> Steps:
    assert check.scoring and check.comparison
    if not check.is_live:
        given = [use.text for use in check.rarer.all("identifier")]
        terms = [argument for argument in check.scoring.arguments if argument.text in given]
        if len(terms) != 1 or not check.rarer.assigned_to:
            raise Decline("cannot tell which argument of the scorer is the term")
        yield edit.replace(terms[0], check.rarer.assigned_to.text)
    if guard is None:
        return
    if exemptions(check):
        raise Decline("the comparison has exemptions of its own; mend those by hand")
    test, similarity = check.comparison.field("condition"), similarity_of(check)
    if (
        not test
        or not test.bare.match("$A < $B", "$A > $B")
        or check.comparison.field("alternative")
    ):
        raise Decline("the scores are not compared by a plain `if (prevTermScore < score)`")
    if not similarity:
        raise Decline("the method has no Similarity parameter")
    yield edit.add_condition(test.bare, f"{guard}({similarity})")


def make_instance_method(method: Node) -> Steps:
    if not (static := method.modifier("static")):
        return
    callers = [m for m in method.file.members if method.file.mentions(method.name, within=m.span)]
    others = [caller for caller in callers if caller.span[0] != method.start]
    if not method.modifier("private") or any(
        caller.head.modifier("static") or caller.owner != method.file.path.stem for caller in others
    ):
        raise Decline(f"`{method.name}` must stay static, so it cannot call a hook; try option A")
    yield edit.remove(method.file, *static)


def last_member(suite: JavaFile) -> Node:
    own = [member.head for member in suite.members if member.owner == suite.path.stem]
    if not own or suite.damage:
        raise Decline(f"{suite.path.name} has no members, or does not parse")
    return own[-1]
