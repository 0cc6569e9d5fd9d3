"""
At level 2 and up, CheckIndex tests each HNSW graph. A failure is printed and stored, but the
chain that rethrows stored errors has no clause for it. So unless failFast is set, an index with
a broken graph is reported clean, with exit code 0. The clause alone is dangerous: 9.12.0 to
10.1.0 wrote valid graphs that repeat a neighbour, which the test rejects, and -exorcise deletes
every segment that fails.

With every option, -exorcise now drops a segment whose graph is really broken, however slightly,
even if its documents are readable. In one measured case, 1 of 1,000 kNN queries failed on an
index of 8,200 documents: the stock code kept them all, and options A and C kept none. The rule
unchecked-segment keeps such a segment. Each option also corrects the javadoc of
HnswGraphsStatus.error.
"""

from typing import NamedTuple

from patcher import edit
from patcher.form import Change, Form, Match
from patcher.imports import Import, is_visible
from patcher.java import JavaFile, Member, Unrecognised
from patcher.rule import Decline, Finding, Rule, State, Steps
from patcher.tree import VERSION_CLASS, Tree

from .._checkindex import exorcise_caution
from .._segment import (
    CATCH,
    Segment,
    SubTest,
    add_clause,
    deciding_members,
    read_segment,
    reads_graphs,
    segment_tests,
)

rule = Rule(
    "hnsw-rethrow",
    file="CheckIndex.java",
    summary="an index is reported clean after its HNSW graph test fails",
    about=__doc__,
    caution=exorcise_caution("with a broken graph"),
)

# The sub-test, which hands each field's graph to the walk.

GATE = """
    + // Valid graphs written before 10.2.0 may have duplicate neighbors, see GITHUB#14127
    + boolean $allowRepeated = $reader instanceof SegmentReader $sr
    +     && $sr.getSegmentInfo().info.getVersion().onOrAfter(Version.LUCENE_10_2_0) == false;
"""
GATE_WITH_A_CAST = """
    + // Valid graphs written before 10.2.0 may have duplicate neighbors, see GITHUB#14127
    + SegmentInfo $segment = $reader instanceof SegmentReader
    +     ? ((SegmentReader) $reader).getSegmentInfo().info : null;
    + boolean $allowRepeated = $segment != null
    +     && $segment.getVersion().onOrAfter(Version.LUCENE_10_2_0) == false;
"""
PASS_THE_GATE = """
    - $walk($graph, $field.name, $status);
    + $walk($graph, $field.name, $status, $allowRepeated);
"""
PASS_THE_STREAM = """
    - $walk($graph, $field.name, $status);
    + $walk($graph, $field.name, $status, $out);
"""
GATED = Change("A", GATE + "try {", PASS_THE_GATE)
GATED_WITH_A_CAST = Change("A", GATE_WITH_A_CAST + "try {", PASS_THE_GATE)
RUNNER = Form(
    """
    $$$_ $_(CodecReader $reader, PrintStream $out $$$_) $$$_ {
      ...
      (? Status. ?) $_ $status = new (? Status. ?) $_();
      ...
      try {
        (? if ($_.hasVectorValues()) { ?)
        for (FieldInfo $field : $$_) {
          if ($field.hasVectorValues()) {
            ...
            if ($_ instanceof HnswGraphProvider(? $_ ?)) {
              ...
              HnswGraph $graph = $$_.getGraph($field.name);
              $walk($graph, $field.name, $status);
            }
          }
        }
        (? } ?)
        ...
      }
    """,
    CATCH,
    """
      return $status;
    }
    """,
    changes=[
        GATED,
        GATED_WITH_A_CAST,
        Change("C", PASS_THE_STREAM),
        # The report does not say where its gate goes, so the other likely places count too.
        Change("A", GATE + PASS_THE_GATE),
        Change("A", GATE + "(? Status. ?) $_ $status = new (? Status. ?) $_();", PASS_THE_GATE),
    ],
    never=".error Version $allowRepeated",
)

# The walk, which reads each node's neighbours.

TAKE_THE_GATE = """
    - private static void $walk(HnswGraph $graph, String $_, $$_) $$$_ {
    + private static void $walk(HnswGraph $graph, String $_, $$_, boolean $allowRepeated) $$$_ {
"""
ALLOW_REPEAT = """
    - } else if ($next == $last) {
    + } else if ($next == $last && $allowRepeated == false) {
"""
SKIP_REPEAT = """
    + } else if ($next == $last && $allowRepeated) {
    +   continue;
      } else if ($next == $last) {
"""
WARN_OF_REPEAT = """
    - private static void $walk(HnswGraph $graph, String $_, $$_) $$$_ {
    + private static void $walk(HnswGraph $graph, String $_, $$_, PrintStream $infoStream) $$$_ {
    @@
      } else if ($next == $last) {
    -   throw new $Failure("...");
    +   $print($infoStream, "WARNING: ...");
"""
WALK = Form(
    """
    private static void $walk(HnswGraph $graph, String $_, $$_) $$$_ {
      if ($graph != null) {
        ...
        for ($$$_) {
          ...
          while ($$_) {
            ...
            $graph.seek($$$_);
            ...
            int $next, $last = -1(? , $first = -1 ?);
            while (($next = $graph.nextNeighbor()) != (? DocIdSetIterator. ?) NO_MORE_DOCS) {
              if (!$_.get($next)) { throw new $Failure("..."); }
              (? if ($first == -1) { $first = $next; } ?)
              if ($next < $last) {
                throw new $Failure("...");
              } else if ($next == $last) {
                throw new $Failure("...");
              }
              $last = $next;
            }
          }
          ...
        }
      }
    }
    """,
    changes=[
        Change("A", TAKE_THE_GATE, ALLOW_REPEAT),
        Change("A", TAKE_THE_GATE, SKIP_REPEAT),  # the report's spelling
        Change("C", WARN_OF_REPEAT),
    ],
    never=".error nextNeighbor $allowRepeated",
)
PRINT = Form(
    """
    $$$_ void $_(PrintStream $out, String $line) {
      if ($out != null) { $out.println($line); }
    }
    """
)

# The tree's graph writer turns neighbours into deltas. Option A needs it to drop repeats.

WRITER = "org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsWriter"
GETS_NEIGHBOURS = r"nodes\s*\("
DROPS_REPEATS = Form(
    """
    int[] $nodes = $_.nodes();
    ...
    Arrays.sort($nodes, 0, $size);
    ... not($nodes)
    int $count = 0;
    if ($size > 0) { $deltas[0] = $nodes[0]; $count = 1; }
    for (int $i = 1; $i < $size; $i++) {
      ... not($deltas)
      if ((| $nodes[$i - 1] == $nodes[$i] | $nodes[$i] == $nodes[$i - 1] |)) { continue; }
      $deltas[$count++] = $nodes[$i] - $nodes[$i - 1];
    }
    $_.writeVInt($count);
    """
)
KEEPS_REPEATS = Form(
    """
    int[] $nodes = $_.nodes();
    ...
    for ($$$_) { ... $nodes[$i] -= $nodes[$i - 1]; }
    """
)
SEGMENT_READER = r"\bSegmentReader\s+[\w$]+"
WRONG_DOC = "term index"


class GraphTest(NamedTuple):
    segment: Segment
    sub_test: SubTest
    runner: Match
    walk: Match


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    if not file.body.has(r"[hH]nsw|getGraph\b"):
        return Finding(State.ABSENT, "this version has no HNSW graph test")
    test = read_graph_test(file)
    at, option = [test.sub_test.store], test.walk.option
    if not test.sub_test.clause:
        state = State.PARTIAL if option else State.AFFECTED
        return Finding(state, "the HNSW test's error is stored, but never rethrown", at, option)
    if not option:
        message = "the error is rethrown for valid old graphs too: -exorcise would delete them"
        return Finding(State.PARTIAL, message, at, "B")
    if option == "A" and writer_keeps_repeats(tree):
        message = "this tree's own writer repeats neighbours: -exorcise would delete valid segments"
        return Finding(State.PARTIAL, message, at, "A")
    return Finding(State.FIXED, "the HNSW test's error is rethrown", at, option)


@rule.extent
def extent(file: JavaFile, tree: Tree) -> list[Member]:
    if not segment_tests(file):
        return []
    of_graphs = [m for m in filter(reads_graphs, file.members) if m not in segment_tests(file)]
    writing = writer.containing(GETS_NEIGHBOURS) if (writer := tree.find(WRITER)) else []
    return [*deciding_members(file), *file.reached_from(of_graphs), *writing]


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
    if (version := tree.find(VERSION_CLASS)) and not version.mentions("LUCENE_10_2_0"):
        raise Decline("this tree's Version has no 10.2.0 to gate on; use --fix hnsw-rethrow=C")
    test = read_graph_test(file)
    yield from rethrow(test)
    yield from test.runner.make(GATED if tree.java_level >= 16 else GATED_WITH_A_CAST)
    yield from test.walk.make("A")
    yield Import(file, VERSION_CLASS)


@rule.option("B", "Rethrow, nothing else", danger="-exorcise then deletes valid old segments")
def rethrow_only(file: JavaFile, tree: Tree) -> Steps:
    """Lucene's own tests do not notice the harm: their old indexes repeat no neighbour."""
    yield from rethrow(read_graph_test(file))


@rule.option("C", "Rethrow, and only warn of repeated neighbours")
def rethrow_with_warning(file: JavaFile, tree: Tree) -> Steps:
    """
    Needs no version gate, so it fits any tree. But CheckIndex no longer fails a current segment
    whose writer repeats a neighbour, which is how two writer bugs were caught in 2025.
    """
    test = read_graph_test(file)
    yield from rethrow(test)
    yield from test.runner.make("C")
    yield from test.walk.make("C")


def read_graph_test(file: JavaFile) -> GraphTest:
    segment = read_segment(file)
    found = [sub_test for sub_test in segment.sub_tests if sub_test.is_hnsw]
    if len(found) != 1:
        raise Unrecognised(segment.match.at("try {"), "expected one stored HNSW graph test in here")
    store = found[0].store
    runner = RUNNER.match(file.only_method(store["$runner"], store))
    call, names = runner.at("$walk("), runner.given("$walk", "$print")
    walker = file.only_method(runner["$walk"], call)
    walk = WALK.match(walker, names)

    for caller in file.callers(walker):
        if call not in caller or caller.code.words.count(walker.name) > 1:
            raise Unrecognised(caller.head, f"expected only one call of {walker.name}")
    for other in file.containing("nextNeighbor"):
        if other is not walker and other.mentions("throw") and file.is_live(other):
            raise Unrecognised(other.head, f"expected only {walker.name} to reject a neighbour")
    for statement in walk.skipped:
        if statement.passes(walk["$graph"]) and not statement.mentions(*file.method_names):
            raise Unrecognised(statement, "expected no other class to be given the graph")
    if runner.option != walk.option:
        raise Unrecognised(call, f"expected the arguments to fit the parameters of {walker.name}")
    if walk.option == "A":
        if not is_visible(file, VERSION_CLASS):
            raise Unrecognised(runner.at("Version."), "Version is not Lucene's class here")
        readers = {each.text.split()[-1] for each in segment.method.search(SEGMENT_READER)}
        if store["$$$arguments"].partition(" ,")[0] not in readers:
            raise Unrecognised(store, "expected a SegmentReader here: the gate needs its version")
    if walk.option == "C":
        printer = file.only_method(walk["$print"], walk.at("$print("), "PrintStream", "String")
        PRINT.match(printer)
    return GraphTest(segment, found[0], runner, walk)


def writer_keeps_repeats(tree: Tree) -> bool:
    """Whether the tree's graph writer repeats neighbours. Raises Unrecognised if unsure."""
    if not (writer := tree.find(WRITER)):
        return False
    members = writer.containing(GETS_NEIGHBOURS)
    drops = [found for member in members for found in DROPS_REPEATS.search(member)]
    others = [at for at in writer.body.search(GETS_NEIGHBOURS) if not any(at in d for d in drops)]
    if others and any(found for member in members for found in KEEPS_REPEATS.search(member)):
        return True
    if others or not drops:
        raise Unrecognised(
            others[0] if others else writer.classes[0].head,
            "option A needs a writer that drops repeated neighbours, and this tree's is not known "
            "to; --fix hnsw-rethrow=C needs none",
        )
    return False


def rethrow(test: GraphTest) -> Steps:
    """The edits that every option shares: the rethrow clause, and the corrected javadoc."""
    if not test.sub_test.clause:
        yield add_clause(test.segment, test.sub_test, "HNSW graph")
    for field in test.runner.file.members:
        is_own = field.parent and test.runner.at("$status = new").mentions(field.parent.name)
        if field.name == "error" and is_own and (wrong := field.above.find_in_comments(WRONG_DOC)):
            yield edit.reword(wrong, "HNSW graph")
