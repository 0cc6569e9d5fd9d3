"""
Each of CheckIndex's sub-tests catches its own failure and stores it in a status. A chain of
clauses then rethrows the first stored error, and only that marks the segment as bad. A sub-test
with no clause prints ERROR, and the index is still reported clean. This has happened four times:
points, index sort, vectors and HNSW. This rule finds the next one, from the code alone. The HNSW
sub-test is left to hnsw-rethrow.
"""

from patcher.java import JavaFile
from patcher.rule import Finding, Remainder, Rule, State, Steps
from patcher.tree import Tree

from .._chain import add_clause
from .._subtests import SubTest, hnsw_sub_test, rethrows, sub_tests

rule = Rule(
    "dropped-error",
    file="CheckIndex.java",
    summary="a sub-test's error is stored, but never rethrown",
    about=__doc__,
)

ADDED_UPSTREAM = {"testSort": "Index Sort", "testVectors": "Vectors", "testPoints": "Points"}


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    if dropped := dropped_errors(file):
        names = ", ".join(sub_test.field for sub_test in dropped)
        message = f"the error in {names} is stored, but never rethrown"
        return Finding(State.AFFECTED, message, [sub_test.store for sub_test in dropped])
    runners = {sub_test.runner for sub_test in own_sub_tests(file)}
    if not runners:
        return Finding(State.ABSENT, "no sub-test stores an error")
    option = "A" if runners & ADDED_UPSTREAM.keys() else None
    return Finding(State.FIXED, "every stored error is rethrown", option=option)


@rule.option("A", "Add the clause that Lucene later added itself")
def add_clauses(file: JavaFile, tree: Tree) -> Steps:
    """
    For index sort, vectors and points. Any other sub-test is reported and left alone: a new
    clause lets -exorcise delete segments, so someone must first make sure that the sub-test never
    fails on a valid index.
    """
    for sub_test in dropped_errors(file):
        if title := ADDED_UPSTREAM.get(sub_test.runner):
            yield add_clause(sub_test, title)
        else:
            yield Remainder(
                f"a clause for {sub_test.field} lets -exorcise delete segments; add it by hand "
                f"once you know that {sub_test.runner} never fails on a valid index"
            )


def own_sub_tests(file: JavaFile) -> list[SubTest]:
    hnsw = hnsw_sub_test(file)
    return [sub_test for sub_test in sub_tests(file) if not hnsw or sub_test.field != hnsw.field]


def dropped_errors(file: JavaFile) -> list[SubTest]:
    dropped = (sub_test for sub_test in own_sub_tests(file) if not rethrows(sub_test))
    return list({sub_test.field: sub_test for sub_test in dropped}.values())
