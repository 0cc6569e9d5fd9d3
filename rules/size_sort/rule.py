"""With several threads, CheckIndex first sorts the segments by size. A segment that has lost a file
has no size, and the comparator calls it equal to every other, which is not a consistent order.
With 32 segments or more, the sort can then throw "Comparison method violates its general
contract!" before anything is checked, so the damaged index gets no report and no repair.

It affects checks since 8.11 that have an executor or more than one thread, which is the default on
a machine with several cores. `-threadCount 1` avoids it.
"""

from .._checkindex import check_index_rule

FROM_THE_COMPARATOR = """
    -   try {
    -     return Long.compare($a.sizeInBytes(), $b.sizeInBytes());
    -   } catch (IOException $e) {
    -     msg($out, $$message);
    -     if ($out != null) $e.printStackTrace($out);
    -     return 0;
    -   }
    - });
    + Map<SegmentCommitInfo, Long> $sizes = new IdentityHashMap<>();
    + for (SegmentCommitInfo $segment : $infos) {
    +   try {
    +     $sizes.put($segment, $segment.sizeInBytes());
    +   } catch (IOException $e) {
    +     msg($out, $$message);
    +     if ($out != null) $e.printStackTrace($out);
    +     // any fixed size keeps the order consistent; the segment's own check reports the damage
    +     $sizes.put($segment, 0L);
    +   }
    + }
    + $infos.sort(Comparator.comparingLong($sizes::get));
      for (int $i = $$_; $i >= 0; $i--) {
    + import java.util.Comparator;
    + import java.util.IdentityHashMap;
    + import java.util.Map;
"""

rule = check_index_rule(
    "size-sort",
    summary="a missing file can make the sort by size throw, before any segment is checked",
    about=__doc__,
    reports="1244",
)
rule.patch(
    "Read each size once, and sort by those",
    f"""
      List<SegmentCommitInfo> $infos = $$_;
      ... not(sizeInBytes)
    - $infos.sort(($a, $b) -> {{{FROM_THE_COMPARATOR}
    @@ or before 9.10
      List<SegmentCommitInfo> $infos = $$_;
      ... not(sizeInBytes)
    - Collections.sort($infos, ($a, $b) -> {{{FROM_THE_COMPARATOR}
    """,
    needs="ExecutorService Executor CompletableFuture",
    since="8.11",
    cost="A segment whose size cannot be read counts as empty, so it is printed first. "
    "The error is logged once for each such segment, and not for each comparison.",
)
