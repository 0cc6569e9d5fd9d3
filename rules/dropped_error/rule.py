"""
Each of CheckIndex's sub-tests catches its own failure and stores it in a status. A chain of
clauses then rethrows the first stored error, and only that marks the segment as bad. A sub-test
with no clause prints ERROR, and the index is still reported clean. This has happened four times:
points, index sort, vectors and HNSW. This rule finds the next one, from the code alone. The HNSW
sub-test is left to hnsw-rethrow.
"""

from patcher.edit import Edit
from patcher.form import Form
from patcher.java import JavaFile, Member, Unrecognised
from patcher.patch import patch_form
from patcher.rule import Finding, Remainder, Rule, State, Steps
from patcher.tree import Tree

from .._checkindex import FIND_DAMAGE, exorcise_caution
from .._segment import (
    Segment,
    SubTest,
    add_clause,
    deciding_members,
    read_segment,
    require_stored_error,
    segment_tests,
)

rule = Rule(
    "dropped-error",
    file="CheckIndex.java",
    summary="a sub-test's error is stored, but never rethrown",
    about=__doc__,
    caution=exorcise_caution("that fails such a sub-test"),
)

INDEX_SORT = "Index Sort"
ADDED_UPSTREAM = {
    INDEX_SORT: ("indexSortStatus", "testSort"),
    "Vectors": ("vectorValuesStatus", "testVectors"),
    "Points": ("pointsStatus", "testPoints"),
}
HOLDS_A_FAILURE = r"(?:Throwable|Exception|Error)\b\s*+\S"
CALL = r"[\w$]++(?=\s*\()"
STATUS_FIELD = r"\wStatus\s+[\w$]+\s*$"
# Before 8.11 this one stores no status, so no clause could fix it.
WITHOUT_STATUS = "checkSoftDeletes"
NO_SUB_TESTS = (WITHOUT_STATUS, "toString", "println")

# One of Lucene's tests relies on the bug: it gives a broken sort to TestUtil.checkIndex, which
# throws unless the index is clean. Any other use of that index or its status might rely on it too.
BACK_COMPAT_SUITE = "org.apache.lucene.index.TestBackwardsCompatibility"
SORT_TEST_NAME = "testSortedIndexWithInvalidSort"
RUN_CHECK = patch_form(
    """
    - CheckIndex.Status $status = TestUtil.checkIndex($dir);
    + CheckIndex.Status $status;
    + try (CheckIndex $checker = new CheckIndex($dir)) {
    +   $checker.setDoSlowChecks(true);
    +   $status = $checker.checkIndex();
    + }
    + assertFalse("a broken sort was reported clean", $status.clean);
    """
)
SORT_TEST = Form(
    """
    $$$_ void $_() $$$_ {
      ...
      Directory $dir = FSDirectory.open($path);
      (? $_ $_ = DirectoryReader.open($dir); ?)
      $RUN_CHECK
      (? assertEquals($$_, $status.segmentInfos.size()); ?)
      assertNotNull($status.segmentInfos.get(0).indexSortStatus.error);
      (? assertEquals($status.segmentInfos.get(0).indexSortStatus.error.getMessage(), $$_); ?)
      $dir.close();
    }
    """,
    never="checkIndex newFSDirectory",  # the second runs CheckIndex when it is closed
    RUN_CHECK=RUN_CHECK,
)


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    if not file.mentions("catch", "Throwable", "Status", "error"):
        return Finding(State.ABSENT, "no sub-test catches or stores an error")
    segment = read_segment(file)
    require_all_stored(segment)
    require_no_other_sub_test(segment)
    for sub_test in non_hnsw_sub_tests(segment):
        require_stored_error(sub_test)
    if dropped := [sub_test for sub_test in non_hnsw_sub_tests(segment) if not sub_test.clause]:
        names = ", ".join(sub_test.status for sub_test in dropped)
        message = f"the error in {names} is stored, but never rethrown"
        return Finding(State.AFFECTED, message, [sub_test.store for sub_test in dropped])
    option = "A" if any(map(upstream_title, segment.sub_tests)) else None
    return Finding(State.FIXED, "every stored error is rethrown", option=option)


@rule.extent
def extent(file: JavaFile, tree: Tree) -> list[Member]:
    if not segment_tests(file):
        return []
    catching = [m for m in file.reached_from(segment_tests(file)) if m.mentions("catch")]
    return [*deciding_members(file), *catching, *failure_fields(file)]


@rule.option("A", "Add the clause that Lucene later added itself")
def add_clauses(file: JavaFile, tree: Tree) -> Steps:
    """
    For index sort, vectors and points. Any other sub-test is reported and left alone: a new
    clause lets -exorcise delete segments, so someone must first make sure that the sub-test never
    fails on a valid index.

    Before 8.11, Lucene's own testSortedIndexWithInvalidSort expects a broken sort to be reported
    clean. Where the tree has that test, it is changed to expect the failure.
    """
    segment = read_segment(file)
    for sub_test in non_hnsw_sub_tests(segment):
        if sub_test.clause:
            continue
        title = upstream_title(sub_test)
        if title == INDEX_SORT:
            yield from add_sort_clause(segment, sub_test, tree)
        elif title:
            yield add_clause(segment, sub_test, title)
        else:
            yield Remainder(
                f"a clause for {sub_test.status} lets -exorcise delete segments; add it by hand "
                f"once you know that {sub_test.store['$runner']} never fails on a valid index"
            )


def add_sort_clause(segment: Segment, sub_test: SubTest, tree: Tree) -> Steps:
    """The edits for the sort's clause and its test: both or neither, or Lucene's build breaks."""
    try:
        test_edits = update_sort_test(tree)
    except Unrecognised as difference:
        at = difference.at
        yield Remainder(
            f"a clause for {sub_test.status} may break a test that has an unknown shape: "
            f"{difference} ({at.file.path.name}, line {at.line}). Add the clause by hand, and "
            "make that test expect a broken index"
        )
    else:
        yield add_clause(segment, sub_test, INDEX_SORT)
        yield from test_edits


def update_sort_test(tree: Tree) -> list[Edit]:
    """The edits that make Lucene's sort test expect a failure. Empty if it is absent or done."""
    suite = tree.find(BACK_COMPAT_SUITE)
    tests = suite.named(SORT_TEST_NAME) if suite else []
    checks = [check for test in tests for check in SORT_TEST.match(test).of(RUN_CHECK)]
    return [edit for check in checks for edit in check.make("A")]


def upstream_title(sub_test: SubTest) -> str | None:
    """The title in Lucene's own later clause for this sub-test, or None if it added none."""
    titles = (title for title, names in ADDED_UPSTREAM.items() if sub_test.store.mentions(*names))
    return next(titles, None)


def non_hnsw_sub_tests(segment: Segment) -> list[SubTest]:
    return [sub_test for sub_test in segment.sub_tests if not sub_test.is_hnsw]


def failure_fields(file: JavaFile) -> list[Member]:
    """The fields that can hold a failure, and the records that have such a component."""
    declarations = (m for m in file.outline if m.kind == "field" or m.head.mentions("record"))
    return [member for member in declarations if member.head.has(HOLDS_A_FAILURE)]


def require_all_stored(segment: Segment) -> None:
    """Raise Unrecognised if an error could go anywhere but into one of the stored statuses."""
    file, runners = segment.method.file, [r for s in segment.sub_tests for r in s.runners]
    makers = [segment.match.at("$segment = new"), *(runner.head for runner in runners)]
    for field in failure_fields(file):
        holder = field.parent.name if field.parent and field.kind == "field" else field.name
        if field.kind != "field" or not field.head.has(r"\bThrowable\s+error\s*$"):
            raise Unrecognised(field.head, f"expected {holder} to hold just a `Throwable error`")
        if not any(maker.mentions(holder) for maker in makers):
            raise Unrecognised(field, f"expected a sub-test whose {holder} is stored and rethrown")

    stored = {sub_test.status for sub_test in segment.sub_tests}
    for field in file.members:
        is_own = field.parent and makers[0].mentions(field.parent.name)
        if is_own and field.head.has(STATUS_FIELD) and field.name not in stored:
            raise Unrecognised(field, f"expected a sub-test that sets {field.name}, and a clause")


def require_no_other_sub_test(segment: Segment) -> None:
    """Raise Unrecognised if code around the sub-tests gets the reader, or catches something."""
    file, reader = segment.method.file, segment.sub_tests[0].store["$$$arguments"].split()[:1]
    for statement in segment.match.skipped:
        if statement.passes(*reader) and not statement.mentions(*NO_SUB_TESTS):
            raise Unrecognised(statement, "expected this sub-test to store a status like the rest")
    calls = {call.text: call for each in segment.match.skipped for call in each.search(CALL)}
    calls.pop(FIND_DAMAGE, None)  # it runs only for a segment that has failed already
    for method in file.reached_from(m for m in file.members if m.name in calls):
        is_exempt = method.name == WITHOUT_STATUS and method.head.mentions("void")
        if method.mentions("catch") and not is_exempt:
            message = f"expected the result of {method.name} to be stored and rethrown"
            raise Unrecognised(calls.get(method.name, method.head), message)
