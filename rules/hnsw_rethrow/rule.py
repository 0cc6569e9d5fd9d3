"""
At level 2 and up, CheckIndex tests each HNSW graph. A failure is printed and stored, but the
chain that rethrows stored errors has no clause for it. So unless failFast is set, an index with
a broken graph is reported clean, with exit code 0. The clause alone is dangerous: 9.12.0 to
10.1.0 wrote valid graphs that repeat a neighbour, which the test rejects, and -exorcise deletes
every segment that fails. Each option also mends the javadoc of HnswGraphsStatus.error.
"""

import re
from typing import NamedTuple

from patcher import edit
from patcher.edit import Edit
from patcher.imports import Import
from patcher.java import JavaFile, Node
from patcher.rule import Decline, Finding, Rule, State, Steps
from patcher.tree import VERSION_CLASS, Tree

from .._chain import add_clause
from .._repeats import repeat_handling
from .._subtests import ENTRY_POINTS, HNSW_RUNNER, SubTest, hnsw_sub_test, rethrows

rule = Rule(
    "hnsw-rethrow",
    file="CheckIndex.java",
    summary="an index is reported clean after its HNSW graph test fails",
    about=__doc__,
)

WRITER = "org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsWriter"
# `nnodes[i] -= nnodes[i - 1]`, or the same with `=`, without spaces.
DELTA_IN_PLACE = re.compile(r"-?=(\w+)\[(\w+)(?:]-\1\[\2)?-1]")
GATE_VERSION = "LUCENE_10_2_0"


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    sub_test = hnsw_sub_test(file)
    if not sub_test:
        callers = file.methods(containing=HNSW_RUNNER, reached_from=ENTRY_POINTS)
        if calls := [call for caller in callers for call in caller.calls(HNSW_RUNNER)]:
            return Finding(State.AFFECTED, "the HNSW test's status is never stored", calls)
        return Finding(State.ABSENT, "this version has no HNSW graph test")

    at, repeats = [sub_test.store], repeat_handling(sub_test)
    if not rethrows(sub_test):
        message = "the HNSW test's error is stored, but never rethrown"
        if repeats.option in ("A", "C"):
            return Finding(State.PARTIAL, message, at, repeats.option)
        return Finding(State.AFFECTED, message, at)
    if repeats.fails_old is None:
        message = "the error is rethrown; cannot tell whether valid old graphs still pass"
        return Finding(State.PARTIAL, message, at)
    if repeats.option == "B":
        message = "the error is rethrown for valid old graphs too: -exorcise would delete them"
        return Finding(State.PARTIAL, message, at, "B")
    if repeats.option == "A" and writer_keeps_repeats(tree):
        message = "this tree's own writer repeats neighbours: -exorcise would delete valid segments"
        return Finding(State.PARTIAL, message, at, "A")
    return Finding(State.FIXED, "the HNSW test's error is rethrown", at, repeats.option)


@rule.option("A", "Rethrow, and allow repeated neighbours before 10.2.0")
def rethrow_with_gate(file: JavaFile, tree: Tree) -> Steps:
    """
    The gate is msokolov's idea (Lucene issue 14127, with a reduced test by iverase). It goes by
    the segment's writer version, so it also lets through a repeat that another bug put in an old
    segment; the other three graph checks stay strict everywhere. It is safe only where the tree's
    own writer drops repeats, and is declined elsewhere.
    """
    if writer_keeps_repeats(tree):
        raise Decline(
            "this tree's Lucene99HnswVectorsWriter keeps repeated neighbours, so option A would "
            "let -exorcise delete valid segments; use --fix hnsw-rethrow=C"
        )
    if (version := tree.find(VERSION_CLASS)) and not version.mentions(GATE_VERSION):
        raise Decline("this tree's Version has no 10.2.0 to gate on; use --fix hnsw-rethrow=C")
    sub_test = stored_sub_test(file)
    yield from rethrow(sub_test)
    if repeat_handling(sub_test).option == "A":
        return

    check = strict_check(sub_test)
    reader = parameter(check.runner, "CodecReader")
    allowed = file.unused_name("allowRepeated")
    is_old = f"getVersion().onOrAfter(Version.{GATE_VERSION}) == false"
    if tree.java_level >= 16:
        sr = file.unused_name("sr", within=check.runner)
        gate = f"boolean {allowed} = {reader} instanceof SegmentReader {sr}"
        gate += f" && {sr}.getSegmentInfo().info.{is_old};"
    else:
        segment = file.unused_name("segment", within=check.runner)
        gate = f"SegmentInfo {segment} = {reader} instanceof SegmentReader"
        gate += f" ? ((SegmentReader) {reader}).getSegmentInfo().info : null;\n"
        gate += f"boolean {allowed} = {segment} != null && {segment}.{is_old};"
    yield Import(file, VERSION_CLASS)
    yield edit.insert_before(
        next(s for s in check.runner["body"].statements if check.calls[0] in s),
        f"// A valid graph from before 10.2.0 can list a neighbor twice.\n{gate}",
    )
    yield from pass_down(check, "boolean", allowed, allowed)
    yield edit.add_condition(check.test, f"{allowed} == false")


@rule.option("B", "Rethrow, nothing else", danger="-exorcise then deletes valid old segments")
def rethrow_only(file: JavaFile, tree: Tree) -> Steps:
    """Lucene's own tests do not notice the harm: their old indexes repeat no neighbour."""
    yield from rethrow(stored_sub_test(file))


@rule.option("C", "Rethrow, and only warn of repeated neighbours")
def rethrow_with_warning(file: JavaFile, tree: Tree) -> Steps:
    """
    Needs no version gate, so it fits any tree. But CheckIndex no longer fails a current segment
    whose writer repeats a neighbour, which is how two writer bugs were caught in 2025.
    """
    sub_test = stored_sub_test(file)
    yield from rethrow(sub_test)
    if repeat_handling(sub_test).option == "C":
        return

    check = strict_check(sub_test)
    given = parameter(check.runner, "PrintStream")
    stream = file.unused_name(given, within=check.method)
    throw = check.failure.statements[-1].match("throw new $TYPE($MESSAGE);")
    if not throw or not re.match('"(?!"")', throw["$MESSAGE"].text) or not file.method("msg"):
        raise Decline("the exception's message cannot be turned into a call of msg()")
    message = throw["$MESSAGE"]
    yield from pass_down(check, "PrintStream", stream, given)
    arguments = message.parent
    yield edit.replace_span(file, throw.start, arguments.start, "msg")
    yield edit.prepend_item(arguments, stream)
    yield Edit(file, message.start + 1, message.start + 1, "WARNING: ")


def writer_keeps_repeats(tree: Tree) -> bool:
    """The old writer turns neighbours into deltas in place, so it cannot leave a repeat out."""
    writer = tree.find(WRITER)
    code = "".join(writer.skeleton.split()) if writer else ""
    steps = DELTA_IN_PLACE.finditer(code)
    arrays = [step[1] for step in steps if code.endswith(f"{step[1]}[{step[2]}]", 0, step.start())]
    # Every writer does the same to the nodes that it consumes from a level; those never repeat.
    return any(f".consume({array})" not in code for array in arrays)


# Repairing it.


class StrictCheck(NamedTuple):
    """`if (nbr == lastNeighbor) { throw ...; }`, in a method that only the runner calls."""

    test: Node
    failure: Node
    method: Node
    runner: Node
    calls: list[Node]


def stored_sub_test(file: JavaFile) -> SubTest:
    if not (sub_test := hnsw_sub_test(file)):
        raise Decline("the chain of rethrow clauses has no status to look at")
    return sub_test


def rethrow(sub_test: SubTest) -> Steps:
    file = sub_test.method.file
    if not rethrows(sub_test):
        yield add_clause(sub_test, "HNSW graph")
    for field in sub_test.status_class.all("field_declaration"):
        for span in edit.leading_comments(field) if field["declarator"].name == "error" else ():
            if wrong := re.compile("term index").search(file.text, *span):
                yield Edit(file, *wrong.span(), "HNSW graph")


def strict_check(sub_test: SubTest) -> StrictCheck:
    file, repeats = sub_test.method.file, repeat_handling(sub_test)
    equalities = [test for test in repeats.tests if test["operator"].text == "=="]
    branch = equalities[0].enclosing("if_statement") if len(equalities) == 1 else None
    if repeats.option != "B" or not branch or branch["condition"].bare != equalities[0]:
        raise Decline("the test for a repeated neighbour is not a plain `nbr == lastNeighbor`")
    method, runner = branch.ancestors("method_declaration")[-1], file.method(sub_test.runner)
    calls = runner.calls(method.name) if runner else []
    mentions = len(re.findall(rf"{re.escape(method.name)}\b", file.skeleton))
    if not (runner and calls and method.modifier("private")) or mentions > len(calls) + 1:
        raise Decline(f"`{method.name}` is not a private helper of `{sub_test.runner}` alone")
    return StrictCheck(equalities[0], branch["consequence"], method, runner, calls)


def parameter(method: Node, of_type: str) -> str:
    names = method.parameters(of_type)
    if len(names) != 1:
        raise Decline(f"`{method.name}` does not take exactly one {of_type}")
    return names[0]


def pass_down(check: StrictCheck, of_type: str, name: str, argument: str) -> Steps:
    yield edit.append_item(check.method["parameters"], f"{of_type} {name}")
    for call in check.calls:
        yield edit.append_item(call["arguments"], argument)
