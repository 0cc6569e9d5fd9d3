"""CheckIndex never checks a field of FLOAT16 vectors. testVectors skips a field that has neither
float nor byte values, and a FLOAT16 field has neither, so its vectors are not read, searched or
counted. The test prints "OK" all the same. Checksums and the HNSW graph are still checked.

This affects those who index a KnnFloat16VectorField and check at level 2 or 3, as the test
framework does when it closes a directory. The encoding came to main on 2026-07-27, for 11.0. Older
code has the same guard, which is right there, and is left alone.
"""

from patcher.form import Match
from patcher.java import JavaFile, Node, Place, Unrecognised
from patcher.tree import Tree

from .._checkindex import check_index_rule, decline_for, node_at, require_none

FLOAT16_NAMES = "FLOAT16 Float16VectorValues getFloat16VectorValues"
WOULD_HAVE_FLOAT16 = (
    "org.apache.lucene.index.VectorEncoding",
    "org.apache.lucene.index.LeafReader",
)
BEFORE_FLOAT16 = """
      if ($reader.(| getFloatVectorValues | getVectorValues |)($field.name) == null
          && $reader.getByteVectorValues($field.name) == null) {
        continue;
      }
    @@ or with one encoding, before 9.5
      VectorValues $values = $_.getVectorValues($_.name);
      if ($values == null) {
        continue;
      }
    @@ or with no test of vectors between these two, before 9.0
      $segment.pointsStatus = testPoints($$$_);
      (? if ($_ != null) { ?)
      $segment.indexSortStatus = testSort($$$_);
"""

rule = check_index_rule(
    "float16",
    summary="fields of FLOAT16 vectors are never checked",
    about=__doc__,
    reports="089",
    is_stricter=True,
)


def require_test_where_the_tree_has_float16(file: JavaFile, tree: Tree) -> None:
    """Raise Unrecognised for the code from before FLOAT16 in a tree that has such vectors."""
    names = FLOAT16_NAMES.split()
    if file.mentions(*names):
        return
    for other in filter(None, map(tree.find, WOULD_HAVE_FLOAT16)):
        if other.mentions(*names):
            message = f"{other.path.name} has FLOAT16, but this file has no test for it"
            raise Unrecognised(file.classes[0].head, message)


def encoding_switch(site: Match) -> Node:
    return node_at(site, site.at("switch ("), "switch_expression")


def require_no_other_guard(site: Match) -> None:
    """Raise Unrecognised if code outside the switch reads values that FLOAT16 fields lack."""
    uses = site.member.node.calls("getFloatVectorValues", "getByteVectorValues")
    outside = (use for use in uses if use not in encoding_switch(site))
    require_none(site, outside, "another use of values that a FLOAT16 field lacks")


def require_nothing_else_reads_the_field(site: Match) -> None:
    switch, guard = encoding_switch(site), site.at("continue;")
    after_guard = Place(site.file, guard.end, node_at(site, switch, "if_statement").end)
    uses = site.other_uses("$reader", "$field")
    own = (use for use in uses if use in after_guard and use not in switch)
    decline_for(own, "would run for FLOAT16 fields too")


rule.patch(
    "Ask for the FLOAT16 values too",
    """
      for (FieldInfo $field : $$_) {
        if ($field.hasVectorValues()) {
          ...
    -     if ($reader.getFloatVectorValues($field.name) == null
    -         && $reader.getByteVectorValues($field.name) == null) {
    +     if ($reader.getFloatVectorValues($field.name) == null
    +         && $reader.getByteVectorValues($field.name) == null
    +         && $reader.getFloat16VectorValues($field.name) == null) {
            continue;
          }
          ...
          switch ($field.getVectorEncoding()) {
    @@
      case FLOAT16:
        checkFloat16VectorValues(
            Objects.requireNonNull($reader.getFloat16VectorValues($field.name)), $field, $$$_);
    """,
    before=BEFORE_FLOAT16,
    needs=FLOAT16_NAMES,
    check_tree=require_test_where_the_tree_has_float16,
    check=require_no_other_guard,
    check_edit=require_nothing_else_reads_the_field,
    cost="Each FLOAT16 vector is now read, and some are searched for, as with the other encodings.",
)
