"""
BaseSimilarityTestCase promises to check that scores don't decrease as terms get rarer. It builds
the rarer term, prevTerm, and then scores the original term again: a score is compared with
itself, and the check cannot fail. A Similarity with an inverted IDF passes. Only tests are
affected. Once prevTerm is scored, four of Lucene's own models fail (DFR basic model G, the IB
distribution SPL, normalization H3, and Indri), so each option also decides what becomes of them.
"""

import re

from patcher import edit
from patcher.edit import Edit
from patcher.imports import Import
from patcher.java import JavaFile, Node
from patcher.rule import Decline, Finding, Rule, State, Steps
from patcher.tree import Tree

from .._rarer_checks import ENTRY_POINTS, Check, given_terms, promise, survey

rule = Rule(
    "rarer-term",
    file="BaseSimilarityTestCase.java",
    summary="the check that rarer terms never score lower cannot fail",
    about=__doc__,
)

NEVER_SCORED = "the rarer term is built, but never scored"
GUARD = "rarerTermsNeverScoreLower"
PACKAGE = "org.apache.lucene.search.similarities"
EXEMPT = ("BasicModelG", "DistributionSPL", "NormalizationH3")
FAMILIES = ("DFRSimilarity", "IBSimilarity")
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
    if unfollowed:
        return Finding(State.AFFECTED, NEVER_SCORED, unfollowed)
    if findings := [judge(check, tree) for check in checks]:
        return next((finding for finding in findings if finding.is_open), findings[0])
    if bullet := promise(file):
        documented = [member.head for member in file.members if member.span[0] >= bullet[1]]
        message = "the javadoc promises a rarer-term check that is not there"
        return Finding(State.PARTIAL, message, documented[:1], "C")
    if file.mentions(*ENTRY_POINTS):
        return Finding(State.FIXED, "the rarer-term check is neither promised nor made", option="C")
    return Finding(State.ABSENT, "this class has no randomized scoring test")


@rule.option("A", "Score prevTerm, and exempt the models that fail")
def exempt_models(file: JavaFile, tree: Tree) -> Steps:
    """
    A private helper skips the final comparison, and only that, for the four models. The list was
    found by sampling, so another model could still fail on a rare draw. An outside Similarity
    that rightly lacks the property cannot opt out; option D allows that.
    """
    check = the_check(file)
    yield from score_rarer_term(check)
    if option_of(check) == "A":
        return
    guard = file.unused_name(GUARD)
    yield guard_comparison(check, guard)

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
    if not any(survey(file)):
        return
    check = the_check(file)
    block = check.rarer.enclosing("if_statement")
    if not block or not block["condition"].calls("docFreq") or block.field("alternative"):
        raise Decline("the check is not in an `if` of its own")
    for statement in block["consequence"].statements:
        if not check.owns(statement):
            raise Decline(f"the block also does something else, at line {statement.line}")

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
    yield from score_rarer_term(check)
    if option_of(check) == "D" and (hook := check.guard):
        name = hook.name
        if len(hook["parameters"].children) != 1:
            raise Decline(f"the hook `{name}` does not take the Similarity")
    else:
        name = file.unused_name(GUARD)
        yield guard_comparison(check, name)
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


def judge(check: Check, tree: Tree) -> Finding:
    at, option = [check.scoring or check.rarer], option_of(check)
    if not check.is_live:
        if option in ("A", "D"):
            return Finding(State.PARTIAL, NEVER_SCORED, at, option)
        return Finding(State.AFFECTED, NEVER_SCORED, at)
    if option == "B":
        message = "the rarer term is scored, but no model is exempt: Lucene's own suites fail"
        return Finding(State.PARTIAL, message, at, "B")
    if option == "D" and check.guard and (suites := suites_without(check.guard.name, tree)):
        names = ", ".join(suite.path.stem for suite in suites)
        return Finding(State.PARTIAL, f"the hook is not overridden in {names}", at, "D")
    if check.is_guard_inverted:
        return Finding(State.PARTIAL, "the guard skips the check for an ordinary model", at)
    if option is None and not leaves_choice_to_others(check):
        named = exempt_models_named(check, or_family=True)
        if names := ", ".join(model for model, is_named in named.items() if not is_named):
            return Finding(State.PARTIAL, f"these models must be exempt too: {names}", at)
    return Finding(State.FIXED, "the rarer term is scored, and some models are exempt", at, option)


def option_of(check: Check) -> str | None:
    """Which option the comparison's guard belongs to."""
    if not check.exemptions:
        return "B"
    if check.guard and is_hook(check.guard) and is_always_true(check.guard):
        return "D"
    return "A" if all(exempt_models_named(check).values()) else None


def is_hook(method: Node) -> bool:
    return not any(map(method.modifier, ("private", "static", "final")))


def is_always_true(method: Node) -> bool:
    body = method.field("body")
    return bool(body and len(body.statements) == 1 and body.find("return true;"))


def leaves_choice_to_others(check: Check) -> bool:
    """Whether the guard is a hook or another class's method, or lists the models that it allows."""
    if check.guard:
        return is_hook(check.guard)
    choices = [choice for part in check.exemptions for choice in part.operands("||")]
    return any(c.kind in ("method_invocation", "instanceof_expression") for c in choices)


def exempt_models_named(check: Check, *, or_family: bool = False) -> dict[str, bool]:
    """For each model that must be exempt, whether the guard or its helpers name it."""
    file, code = check.method.file, check.exemptions
    if check.guard:
        code = [*code, *file.methods(reached_from=[check.guard.name])]
    fields = [member for member in file.members if member.head.kind == "field_declaration"]
    code = [*code, *(field.head for field in fields if any(c.mentions(field.name) for c in code))]
    named = {name for name in (*EXEMPT, INDRI, *FAMILIES) if any(c.mentions(name) for c in code)}
    if or_family and named >= set(FAMILIES) and not named & set(EXEMPT):
        named |= set(EXEMPT)
    return {model: model in named for model in (*EXEMPT, *[INDRI] * file.mentions(INDRI))}


def suites_without(hook: str, tree: Tree) -> list[JavaFile]:
    suites = filter(None, (tree.find(f"{PACKAGE}.{name}") for name in SUITES))
    return [suite for suite in suites if not suite.method(hook)]


# Repairing it.


def the_check(file: JavaFile) -> Check:
    checks, _ = survey(file)
    if len(checks) != 1:
        raise Decline("cannot tell how the rarer term is meant to be checked")
    return checks[0]


def score_rarer_term(check: Check) -> Steps:
    if check.is_live:
        return
    arguments = check.scoring.arguments if check.scoring else []
    terms = [argument for argument in arguments if argument.text in given_terms(check.method)]
    if len(terms) != 1 or not check.variable:
        raise Decline("cannot tell where the rarer term is meant to be scored")
    yield edit.replace(terms[0], check.variable.text)


def guard_comparison(check: Check, guard: str) -> Edit:
    if check.exemptions:
        raise Decline("the comparison has exemptions of its own; mend those by hand")
    branch = check.comparison if len(check.tests) == 1 else None
    is_plain_if = branch and branch.kind == "if_statement" and not branch.field("alternative")
    test = branch and is_plain_if and branch["condition"].bare.match("$A < $B", "$A > $B")
    if not test:
        raise Decline("the scores are not compared by one plain `if (prevTermScore < score)`")
    if not check.similarity:
        raise Decline("the method has no Similarity parameter")
    return edit.add_condition(test, f"{guard}({check.similarity})")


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
