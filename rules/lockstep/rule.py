"""
CheckHits.checkTopScores walks a query's COMPLETE and TOP_SCORES scorers side by side, and
asserts that their two-phase approximations stop on the same docs. Nothing promises that: an
approximation only has to include the matches. With minimumNumberShouldMatch above 1, the
TOP_SCORES side can propose a doc that the COMPLETE side skips, and a correct query then fails
with "expected:<1> but was:<0>". Only tests are affected. Both loops have the assertion.
"""

from patcher import edit
from patcher.java import JavaFile
from patcher.java.node import LOOPS
from patcher.rule import Decline, Finding, Rule, State, Steps
from patcher.tree import Tree

from .._stock_loops import Side, StockLoop, faulty_walks, side_of, stock_loop
from .._walk_survey import IS_MATCH, is_fixed, match_branch, option_of, survey

rule = Rule(
    "lockstep",
    file="CheckHits.java",
    summary="checkTopScores fails on correct minimum-should-match queries",
    about=__doc__,
    recommended="B",
)


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    walks, unfollowed = survey(file)
    faulty = [walk for walk in walks if not is_fixed(walk)]
    options = {option_of(walk) for walk in walks if walk not in faulty} - {None}
    option = options.pop() if len(options) == 1 else None
    places = [place for walk in faulty for place in walk.demands or [walk.loop]]
    at = sorted([*places, *unfollowed], key=lambda place: place.start)
    if at and len(faulty) < len(walks):
        message = "only part of the checker is fixed: it still needs the same candidates here"
        return Finding(State.PARTIAL, message, at, option)
    if at:
        message = "the COMPLETE and TOP_SCORES scorers need not have the same candidates"
        return Finding(State.AFFECTED, message, at)
    if walks or file.mentions("doCheckMaxScores"):
        message = "the two scorers may have different candidates"
        return Finding(State.FIXED, message, [walk.loop for walk in walks], option)
    return Finding(State.ABSENT, "this file does not walk two scorers side by side")


@rule.option("A", "Compare matches only")
def compare_matches(file: JavaFile, tree: Tree) -> Steps:
    """
    Walk both scorers' iterator(), and drop the two-phase variables and their tests. This is the
    simplest code, and it also catches a competitive match that matches() wrongly rejects. But
    the checker no longer sees candidates: it misses a bad advanceShallow on one that does not
    match, and a wrong twoPhaseIterator() beside a right iterator().
    """
    for walk in faulty_walks(file):
        sides = [side_of(walk.follower), side_of(walk.leader)]
        yield edit.insert_before(
            min((side.definition.statement for side in sides), key=lambda node: node.start),
            "// Matches only: the two score modes need not have the same approximation.",
        )
        for side in sides:
            yield edit.replace(side.definition, f"{side.scorer}.iterator()")
            yield from drop_two_phase(side)


@rule.option("B", "Hold the COMPLETE candidate across iterations")
def hold_candidate(file: JavaFile, tree: Tree) -> Steps:
    """
    Let TOP_SCORES stop on a doc that COMPLETE skipped, as long as it does not match there. Only
    the unsupported assertion is relaxed, and the checker still walks the raw approximations.
    Like the stock code, it misses a competitive match that matches() wrongly rejects; and it
    does not check advanceShallow on a candidate that only TOP_SCORES has.
    """
    for walk in faulty_walks(file):
        yield from hold(stock_loop(walk))


@rule.option("C", "B, and check what B passes over")
def hold_and_check(file: JavaFile, tree: Tree) -> Steps:
    """
    This project's own option; the report does not have it. B, with two more checks in each
    loop: a doc that TOP_SCORES rejects and COMPLETE matches must score below the minimum, and
    advanceShallow must hold on a candidate that only TOP_SCORES has. Of eight planted scorer
    faults it catches all, where A catches five and B six; like them, it rejected none of 5,000
    correct random queries. The price is a longer diff, and no report to point a reviewer to.
    """
    for walk in faulty_walks(file):
        loop = stock_loop(walk)
        branch, skipped = match_branch(walk), loop.catch_up["body"].statements
        if not branch or branch.field("alternative") or len(skipped) != 1:
            raise Decline("the code for matches and skipped docs has changed; try option B")
        test = skipped[0].match(f"if ({IS_MATCH}) {{ $NOT_COMPETITIVE }}")
        if not test or test.field("alternative"):
            raise Decline("the check of skipped docs has changed; try option B")
        yield edit.add_else(
            branch,
            f"""
            else if ({test["condition"].bare.one_line}) {{
              // TOP_SCORES may turn a real match down only if that match cannot compete.
              {test["$NOT_COMPETITIVE"].one_line}
            }}
            """,
        )
        scorer, doc2 = side_of(walk.leader).scorer, loop.catch_up["$DOC2"]
        yield from hold(loop, f"{loop.assert_true}({scorer}.advanceShallow({doc2}) >= {doc2});")


def drop_two_phase(side: Side) -> Steps:
    name, declarator = side.two_phase.text, side.two_phase.declarator
    if not declarator or not declarator.find(f"{side.scorer}.twoPhaseIterator()"):
        raise Decline(f"`{name}` is not simply a scorer's two-phase iterator")
    declaration = declarator.parent
    if len(declaration.all("variable_declarator")) > 1:
        raise Decline(f"`{name}` shares its declaration with another variable")
    yield edit.delete(declaration)
    tests = declaration.parent.find(IS_MATCH.replace("$TWO_PHASE", name))
    known = [declaration, side.definition, *tests]
    if not all(any(use in part for part in known) for use in declaration.parent.uses(name)):
        raise Decline(f"`{name}` has other uses than testing for a match")
    for test in tests:
        holder = test.enclosing("if_statement", "expression_statement") or test.statement
        action = holder.children[0]  # the condition, or the call
        is_plain_if = holder.kind == "if_statement" and not holder.field("alternative")
        if is_plain_if and action.bare == test:
            yield from edit.unwrap(holder)
        elif action.name == "assertTrue" and action.arguments[-1].bare == test:
            yield edit.delete(holder)
        else:
            raise Decline(f"a test of `{name}` is more than a plain `if` or assertTrue")


def hold(loop: StockLoop, *also_check: str) -> Steps:
    walk, catch_up = loop.walk, loop.catch_up
    doc1, doc2, first_step = catch_up["$DOC1"], catch_up["$DOC2"], catch_up["$FIRST_STEP"]
    two_phase = side_of(walk.leader).two_phase

    if first_step.match(f"{walk.follower}.nextDoc()"):
        last = walk.loop["body"].statements[-1]
        skips = walk.loop.all("continue_statement")
        if any(skip.enclosing(*LOOPS) == walk.loop or skip.children for skip in skips):
            raise Decline(f"a `continue` in the loop would leave `{doc1}` behind")
        if not last.can_fall_through:
            raise Decline("the loop never reaches the end of its body")
        yield edit.insert_before(walk.loop, f"int {doc1} = {first_step.one_line};")
        yield edit.insert_after(last, f"{doc1} = {first_step.one_line};")
    elif (jump := first_step.match(f"{walk.follower}.advance($TARGET)")) and (
        jump["$TARGET"].kind == "identifier"
    ):
        yield edit.insert_before(walk.loop, f"int {doc1} = -1;")
        if_behind = f"if ({doc1} < {jump['$TARGET']})"
        yield edit.insert_before(
            catch_up, edit.block(if_behind, f"{doc1} = {first_step.one_line};")
        )
    else:
        raise Decline("the catch-up loop starts with neither nextDoc() nor advance(target)")

    message = "".join(f"{m.one_line}, " for m in loop.assertion.children[0].arguments[:-2])
    is_no_match = f"{two_phase} != null && {two_phase}.matches() == false"
    yield edit.delete(loop.declaration)
    yield edit.replace(first_step.parent, "")
    body = [
        "// Only TOP_SCORES has this candidate. That is allowed, if it is no match.",
        *also_check,
        f"{loop.assert_true}({message}{is_no_match});",
        "continue;",
    ]
    yield edit.replace(loop.assertion, edit.block(f"if ({doc1} > {doc2})", *body))
