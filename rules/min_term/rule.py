"""CheckIndex should reject a field that has a minimum term but yields no terms. It looks at the
number of terms in the whole segment so far, so the check stops working after the first field that
has any.

It affects those who rely on CheckIndex to vet a postings format or a reader wrapper of their own,
in every release since 4.9.0. No format that Lucene ships is known to write such a field.
"""

from .._checkindex import check_index_rule

rule = check_index_rule(
    "min-term",
    summary="a minimum term without terms is missed after the first field",
    about=__doc__,
    reports="1286",
    is_stricter=True,
)
rule.patch(
    "Count this field's terms only",
    """
      long $start = $status.delTermCount + $status.termCount;
      ...
      while (true) {
        ... any
      }
    - if ($min != null && $status.termCount + $status.delTermCount == 0) {
    + if ($min != null && $status.termCount + $status.delTermCount - $start == 0) {
        throw new $_($$$_);
      }
    """,
    cost="A segment now fails if any of its fields has a minimum term but no terms.",
)
