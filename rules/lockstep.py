"""
CheckHits.checkTopScores walks a query's COMPLETE and TOP_SCORES scorers side by side, and
asserts that their two-phase approximations stop on the same docs. Nothing promises that: an
approximation only has to include the matches. With minimumNumberShouldMatch above 1, the
TOP_SCORES side can propose a doc that the COMPLETE side skips, and a correct query then fails
with "expected:<1> but was:<0>". Only tests are affected. Both loops have the assertion.
"""

from typing import NamedTuple

from patcher import edit
from patcher.java import JavaFile, Node, per_file
from patcher.java.node import LOOPS
from patcher.rule import Decline, Finding, Rule, State, Steps
from patcher.tree import Tree

from ._walks import Walk, find_walks

rule = Rule(
    "lockstep",
    file="CheckHits.java",
    summary="checkTopScores fails on correct minimum-should-match queries",
    about=__doc__,
    recommended="B",
)

ENTRY_POINTS = ("checkTopScores", "doCheckMaxScores")
APPROXIMATION = (
    "$TWO_PHASE == null ? $SCORER.iterator() : $TWO_PHASE.approximation()",
    "$TWO_PHASE == null ? $SCORER.iterator() : $TWO_PHASE.approximation",
    "$TWO_PHASE != null ? $TWO_PHASE.approximation() : $SCORER.iterator()",
    "$TWO_PHASE != null ? $TWO_PHASE.approximation : $SCORER.iterator()",
)
CATCH_UP = "for ($DOC1 = $FIRST_STEP; $DOC1 < $DOC2; $DOC1 = $FOLLOWER.nextDoc()) $BODY"
IS_MATCH = "$TWO_PHASE == null || $TWO_PHASE.matches()"


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    walks, unfollowed = survey(file)
    faulty = [walk for walk in walks if not is_fixed(walk)]
    options = {option_of(walk) for walk in walks if walk not in faulty} - {None}
    option = options.pop() if len(options) == 1 else None
    at = [place for walk in faulty for place in walk.demands or [walk.loop]] + unfollowed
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
    faults it catches all, where A and B each miss some (docs/proof.md has the table). The price
    is a longer diff, and no report to point a reviewer to.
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


# Reading the file.


@per_file
def survey(file: JavaFile) -> tuple[list[Walk], list[Node]]:
    """The walks, and any approximations that lead to none that can be followed."""
    if not file.mentions(*ENTRY_POINTS, "TOP_SCORES", "setMinCompetitiveScore"):
        return [], []
    wanted = "approximation|nextDoc"
    # If the entry points lead to nothing, a fork may have moved the checker out of their reach.
    methods = file.methods(containing=wanted, reached_from=ENTRY_POINTS)
    methods = methods or file.methods(containing=wanted)
    walks = [walk for method in methods for walk in find_walks(method)]
    walks.sort(key=lambda walk: walk.loop.start)

    def is_walked(use: Node) -> bool:
        """Whether a walk is in its block or in a method that the block calls, or it is returned."""
        scope = use.statement.parent
        from_helper = use.statement.kind == "return_statement" or not use.assigned_to
        return any(from_helper or w.loop in scope or scope.mentions(w.method.name) for w in walks)

    uses = [use for method in methods for use in method.uses("approximation")]
    return walks, [use for use in uses if not is_walked(use)]


def is_fixed(walk: Walk) -> bool:
    return has_matches_only(walk.leader) or walk.tolerates_extra_candidates()


def option_of(walk: Walk) -> str | None:
    if has_matches_only(walk.leader):
        return "A" if has_matches_only(walk.follower) else None
    if not (extra := walk.extra_candidate_branch()):
        return None
    matched = match_branch(walk)
    return (
        "C" if extra.calls("advanceShallow") and matched and matched.field("alternative") else "B"
    )


def has_matches_only(iterator: Node) -> bool:
    def is_exact(value: Node) -> bool:
        if choice := value.match(*APPROXIMATION):
            return {two_phase.kind for two_phase in choice["$TWO_PHASE"].values} == {"null_literal"}
        return bool(value.match("$SCORER.iterator()", "$CLASS.asDocIdSetIterator($TWO_PHASE)"))

    if values := iterator.values:
        return all(map(is_exact, values))
    return not iterator.file.mentions("approximation")  # a parameter: it could be anything


def match_branch(walk: Walk) -> Node | None:
    """`if (twoPhase2 == null || twoPhase2.matches())`, where both scorers are on one doc."""
    for statement in walk.loop["body"].statements:
        test = statement.kind == "if_statement" and statement["condition"].bare.match(IS_MATCH)
        if test and any(value.mentions(test["$TWO_PHASE"].text) for value in walk.leader.values):
            return statement
    return None


# Repairing it. Whatever differs from the form that the options were proved on is declined.


class Side(NamedTuple):
    definition: Node
    two_phase: Node
    scorer: Node


class StockLoop(NamedTuple):
    walk: Walk
    declaration: Node
    catch_up: Node
    assertion: Node
    assert_true: str


def faulty_walks(file: JavaFile) -> list[Walk]:
    walks, unfollowed = survey(file)
    if unfollowed:
        raise Decline("cannot tell how these approximations are compared")
    faulty = [walk for walk in walks if not is_fixed(walk)]
    if not all(walk.demands for walk in faulty):
        raise Decline("a loop lacks the assertion, yet cannot be shown to allow extra candidates")
    return faulty


def side_of(iterator: Node) -> Side:
    values = iterator.values
    definition = values[0].match(*APPROXIMATION) if len(values) == 1 else None
    if not definition:
        raise Decline(f"`{iterator}` is not simply a scorer's approximation")
    return Side(definition, definition["$TWO_PHASE"], definition["$SCORER"])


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
        raise Decline(f"`{name}` has other uses than testing for a match; try option B")
    for test in tests:
        holder = test.enclosing("if_statement", "expression_statement") or test.statement
        if holder.kind == "if_statement" and holder["condition"].bare == test:
            if holder.field("alternative"):
                raise Decline(f"a test of `{name}` has an else branch; try option B")
            yield from edit.unwrap(holder)
        elif holder.kind == "expression_statement" and holder.children[0].name == "assertTrue":
            if holder.children[0].arguments[-1].bare != test:
                raise Decline(f"a test of `{name}` is part of a larger check; try option B")
            yield edit.delete(holder)
        else:
            raise Decline(f"a test of `{name}` is part of a larger check; try option B")


def stock_loop(walk: Walk) -> StockLoop:
    """`int doc1; for (doc1 = ...; doc1 < doc2; ...) {...} assertEquals(doc1, doc2);`"""
    statements, (assertion, *others) = walk.loop["body"].statements, walk.demands
    if others or assertion not in statements[1:] or not assertion.calls("assertEquals"):
        raise Decline("the two docs are not compared by one plain assertEquals")
    catch_up = statements[statements.index(assertion) - 1].match(CATCH_UP)
    if not catch_up or catch_up["$FOLLOWER"].text != walk.follower.text:
        raise Decline("the assertion does not come right after the usual catch-up loop")
    doc1, doc2 = catch_up["$DOC1"], catch_up["$DOC2"]
    call = assertion.children[0]
    if {argument.text for argument in call.arguments[-2:]} != {doc1.text, doc2.text}:
        raise Decline("the assertion compares something else than the two docs")

    declarator = doc1.declarator
    if not declarator or declarator.parent not in statements:
        raise Decline(f"`{doc1}` is not declared in the loop's body")
    if declarator.parent.text[:-1].split() != ["int", doc1.text] or len(doc1.values) != 2:
        raise Decline(f"`{doc1}` is declared or assigned in an unusual way")
    uses = walk.loop.parent.uses(doc1.text)
    if any(use.start < declarator.start or use not in walk.loop for use in uses):
        raise Decline(f"`{doc1}` would clash with another use of that name outside the loop")
    if not all(step in catch_up for step in walk.steps(walk.follower)):
        raise Decline(f"`{walk.follower}` is also moved outside the catch-up loop")

    # Spell assertTrue as the nearest use does: that is known to compile here.
    examples = catch_up.calls("assertTrue") or walk.method.calls("assertTrue")
    if not examples:
        raise Decline("the method does not show how this file calls assertTrue")
    qualifier = examples[0].field("object")
    assert_true = f"{qualifier.one_line}.assertTrue" if qualifier else "assertTrue"
    return StockLoop(walk, declarator.parent, catch_up, assertion, assert_true)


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
