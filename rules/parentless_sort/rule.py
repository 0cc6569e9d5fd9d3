"""In a sorted segment with document blocks, `testSort` walks from parent to parent. If a merge has
left the segment no parent, it calls `nextDoc` on an iterator that is already exhausted. SimpleText
and the asserting codec throw there, so a valid segment is called broken.

It affects indexes with a sort and a parent field, since 9.10, where parents are deleted without
their children. The default codec tolerates the call.
"""

from .._checkindex import check_index_rule

rule = check_index_rule(
    "parentless-sort",
    summary="the sort test can fail a valid segment that has no parent document",
    about=__doc__,
    reports="1488",
)
rule.patch(
    "Enter the loop only if there is a first document",
    """
      int $prevDoc = $iter.nextDoc();
      int $nextDoc;
    - while (($nextDoc = $iter.nextDoc()) != NO_MORE_DOCS) {
    + // If no parent is left in the segment, the iterator is exhausted already.
    + while ($prevDoc != NO_MORE_DOCS && ($nextDoc = $iter.nextDoc()) != NO_MORE_DOCS) {
    """,
    needs="getParentField hasBlocks",
    since="9.10",
    cost="A segment whose blocks have all lost their parents is clean with every codec, as it"
    " already is with the default one.",
)
