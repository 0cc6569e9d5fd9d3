"""CheckIndex walks a term's impacts and its postings side by side, to see that `advance` takes both
to the same document. It limits each jump to `NO_MORE_DOCS - doc`, which overflows while `doc` is
still -1. A field whose name has an odd hash code, such as `id` or `text`, starts with a jump. That
one lands past the last document, and nothing is compared.

It affects those who rely on CheckIndex to vet a postings format of their own, in every release
since 8.0.0. No format that Lucene ships is known to have the fault that it hides.

The test framework's RandomPostingsTester has the same overflow. This rule does not cover it.
"""

from .._checkindex import check_index_rule

rule = check_index_rule(
    "impacts-walk",
    summary="the check of advancing impacts is skipped for half of all field names",
    about=__doc__,
    reports="1253",
    is_stricter=True,
)
rule.patch(
    "Compute the jump in a long",
    """
      int $doc = $impacts.docID();
      @@
    - int $delta = Math.min(1 + ((31 * $field.hashCode() + $doc) & 0x1ff),
    -     DocIdSetIterator.NO_MORE_DOCS - $doc);
    + int $delta = (int) Math.min(1L + ((31 * $field.hashCode() + $doc) & 0x1ff),
    +     (long) DocIdSetIterator.NO_MORE_DOCS - $doc);
      $target = $impacts.docID() + $delta;
    """,
    cost="Those fields take as long to check as the others. A segment whose impacts advance to the"
    " wrong document now fails.",
)
