"""How CheckIndex tests a segment: it stores each sub-test's status, then rethrows their errors."""

from functools import lru_cache
from typing import NamedTuple

from patcher import edit
from patcher.edit import Edit
from patcher.form import Form, Match, fill
from patcher.java import JavaFile, Member, Unrecognised
from patcher.rule import Decline

STORE = Form("$segment.$status = $runner($$$arguments);")
MAY_BE_SKIPPED = Form("if ($$_) { $STORE }", STORE=STORE)
NULL_CHECK = Form("$segment.$status != null &&")
CLAUSE = Form(
    """
    (? else ?) if ((? $NULL_CHECK ?) $segment.$status.error != null) {
      throw new $Failure("..."(? , $segment.$status.error ?));
    }
    """,
    NULL_CHECK=NULL_CHECK,
)
SEGMENT_TEST = Form(
    """
    $$$_ $_($$$_) $$$_ {
      (? ... any for ($$$_) { ... any ?)
      (? Status. ?) $_ $segment = new (? Status. ?) $_();
      ...
      try {
        ...
        (? (| if ($_ == false) | if ($_ >= Level.MIN_LEVEL_FOR_INTEGRITY_CHECKS) |) { ?)
          $STORE (* (| $STORE | $MAY_BE_SKIPPED |) *)
          $CLAUSE (* $CLAUSE *)
        (? } ?)
        ... not($segment)
      } catch (Throwable $t) {
        (? if ($_) { (| throw IOUtils.rethrowAlways($t); | IOUtils.reThrow($t); |) } ?)
        ...
        (| $segment.error = $t; ...
         | (? $segment.error = $t; ?) $_.numBadSegments++; continue; |)
      } finally {
        (? try { ... not($segment) } catch (Throwable $_) { ... not($segment) } ?)
        ... not($segment)
      }
      (| return $segment; | ... } ... any |)
    }
    """,
    never=".error catch",
    STORE=STORE,
    MAY_BE_SKIPPED=MAY_BE_SKIPPED,
    CLAUSE=CLAUSE,
)
CATCH = """
      catch ((| Throwable | Exception |) $e) {
        (? if ($_) { (| throw IOUtils.rethrowAlways($e); | IOUtils.reThrow($e); |) } ?)
        (? $print($$$_); ?)
        ...
        (? $status = new (? Status. ?) $_(); ?)
        $status.error = $e;
        ...
      }
"""
# How a sub-test ends, from its catch on.
RUNNER_END = Form(CATCH, "(? } ?) return $status; }", never=".error")
DELEGATE = Form("$$$_ $runner($$$_) $$$_ { return $runner($$$_); }")

# Where the segment's test returns a status, this makes a bad segment of it.
COUNT = Form(
    """
    $$$_ void $_($$$_) $$$_ {
      ...
      if ($segment.error != null) { ... $_.numBadSegments++; ... } else { ... }
    }
    """
)

# The clause that a fix adds, in the chain's own style.
IF_FAILED = "else if ($segment.$status.error != null) {"
IF_RUN_AND_FAILED = "else if ($segment.$status != null && $segment.$status.error != null) {"
THROW = '  throw new $Failure("$title test failed");\n}'
THROW_WITH_CAUSE = '  throw new $Failure("$title test failed", $segment.$status.error);\n}'

STORES_A_STATUS = r"\.\s*+(?:\w++(?<=Status)\s*=\s*\w+\s*\(|error\s*!=\s*null\s*\)\s*\{\s*throw\b)"
COUNTS_A_SEGMENT = r"numBadSegments\s*\+\+|\+\+\s*[\w$]+\s*\.\s*numBadSegments"
RETURNS_SOMETHING_ELSE = r"return\s++(?!new\b|[\w$]+\s*[;(])"
CATCHES_A_FAILURE = r"catch\s*\((?!\s*UnsupportedOperationException)"
USES_AN_ERROR = r"error\b(?!\s*\()"
RETURNS_NULL = r"return\b[^;]*\bnull\s*[;:]"


class SubTest(NamedTuple):
    store: Match
    runners: list[Member]
    """The method that runs the sub-test, and its overloads."""
    may_be_skipped: bool
    clause: Match | None
    is_hnsw: bool

    @property
    def status(self) -> str:
        return self.store["$status"]


class Segment(NamedTuple):
    method: Member
    match: Match
    sub_tests: list[SubTest]


def reads_graphs(member: Member) -> bool:
    return "HnswGraph" in member.skeleton or member.mentions("getGraph")


def bad_segment_counters(file: JavaFile) -> list[Member]:
    named = file.mentioning("numBadSegments")
    return [member for member in named if member.has(COUNTS_A_SEGMENT) and file.is_live(member)]


def segment_tests(file: JavaFile) -> list[Member]:
    """The live methods that store or rethrow a sub-test's status."""
    return [member for member in file.containing(STORES_A_STATUS) if file.is_live(member)]


@lru_cache(maxsize=1)  # two rules ask
def read_segment(file: JavaFile) -> Segment:
    """The method that tests a segment, with its sub-tests. Raises Unrecognised if it differs."""
    if not (found := segment_tests(file)):
        raise Unrecognised(file.classes[0].head, "found no method in use that tests a segment")
    method, *others = found
    match = SEGMENT_TEST.match(method)
    if others:
        raise Unrecognised(others[0].head, f"expected only {method.name} to run the sub-tests")

    if "continue" not in match.texts:
        if not (counters := bad_segment_counters(file)):
            raise Unrecognised(method.head, "found no method in use that counts the bad segments")
        for counter in counters:
            COUNT.match(counter)

    clauses = {clause["$status"]: clause for clause in match.of(CLAUSE)}
    conditions = match.of(MAY_BE_SKIPPED)
    sub_tests: dict[str, SubTest] = {}
    for store in match.of(STORE):
        status, runners = store["$status"], file.named(store["$runner"])
        may_be_skipped = any(store in condition for condition in conditions)
        clause = clauses.pop(status, None)
        if status in sub_tests or not runners:
            raise Unrecognised(store, f"expected {status} to be set once, by a method of this file")
        if clause and may_be_skipped and not clause.of(NULL_CHECK):
            raise Unrecognised(clause, f"expected a null check of {status}, which may not be set")
        is_hnsw = any(map(reads_graphs, runners))
        sub_tests[status] = SubTest(store, runners, may_be_skipped, clause, is_hnsw)
    if clauses:
        status, clause = next(iter(clauses.items()))
        raise Unrecognised(clause, f"expected a sub-test to set {status} before this clause")
    for clause in (every := match.of(CLAUSE)):
        if clause["$Failure"] != every[0]["$Failure"]:
            raise Unrecognised(clause, f"expected this clause to throw {every[0]['$Failure']} too")
    return Segment(method, match, [*sub_tests.values()])


def require_stored_error(sub_test: SubTest) -> None:
    """Raise Unrecognised unless a sub-test always returns a status with the error it caught."""
    for runner in sub_test.runners:
        if not (catches := runner.search(CATCHES_A_FAILURE)):
            DELEGATE.match(runner, {"$runner": runner.name})
            continue
        end = RUNNER_END.match(runner, start=catches[-1])
        for place in (*catches[:-1], *runner.search(USES_AN_ERROR)):
            if place not in end:
                raise Unrecognised(place, f"expected {runner.name} to handle failures in one place")
        if nulls := runner.search(RETURNS_NULL):
            raise Unrecognised(nulls[0], f"expected {runner.name} to return a status, not null")


def add_clause(segment: Segment, sub_test: SubTest, title: str) -> Edit:
    """The edit that adds a sub-test's rethrow clause, after the previous sub-test's clause."""
    earlier = reversed(segment.sub_tests[: segment.sub_tests.index(sub_test)])
    clause = next((s.clause for s in (*earlier, *segment.sub_tests) if s.clause), None)
    if not clause:
        raise Decline("there is no chain of rethrow clauses to add one to")
    names = {**clause.names, "$status": sub_test.status, "$title": title}
    may_be_null = any(runner.has(RETURNS_SOMETHING_ELSE) for runner in sub_test.runners)
    test = IF_RUN_AND_FAILED if sub_test.may_be_skipped or may_be_null else IF_FAILED
    throw = THROW_WITH_CAUSE if clause.at("throw").mentions("error") else THROW
    return edit.add_else(clause, fill(names, test, throw))


def deciding_members(file: JavaFile) -> list[Member]:
    """The segment test and its helpers, without the sub-tests themselves."""
    starts = [*segment_tests(file), *bad_segment_counters(file)]
    return file.reached_from(starts, unless=lambda member: member.mentions("catch"))
