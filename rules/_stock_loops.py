"""For `lockstep`: the form of a loop that the options were proved on. Any other is declined."""

from typing import NamedTuple

from patcher.java import JavaFile, Node
from patcher.rule import Decline

from ._walk_survey import APPROXIMATION, is_fixed, survey
from ._walks import Walk

CATCH_UP = (
    "for ($DOC1 = $FIRST_STEP; $DOC1 < $DOC2; $DOC1 = $FOLLOWER.nextDoc()) $BODY",
    "for ($DOC1 = $FIRST_STEP; $DOC2 > $DOC1; $DOC1 = $FOLLOWER.nextDoc()) $BODY",
)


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


def stock_loop(walk: Walk) -> StockLoop:
    """`int doc1; for (doc1 = ...; doc1 < doc2; ...) {...} assertEquals(doc1, doc2);`"""
    statements, (assertion, *others) = walk.loop["body"].statements, walk.demands
    if others or assertion not in statements[1:] or not assertion.calls("assertEquals"):
        raise Decline("the two docs are not compared by one plain assertEquals")
    catch_up = statements[statements.index(assertion) - 1].match(*CATCH_UP)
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
