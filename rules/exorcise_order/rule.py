"""With several threads, CheckIndex sorts the segments by size, and records their results in that
order. -exorcise commits the segments that it keeps as they were recorded, so the repaired index
has its smallest segment first, which often means that it is back to front.

No more documents are lost, but their order changes: that matters to Sort.INDEXORDER, to tied hits
and to LogMergePolicy. It affects every repair since 8.11 that has an executor or more than one
thread, which is the default on a machine with several cores. `-threadCount 1` avoids it.
"""

from .._checkindex import check_index_rule

rule = check_index_rule(
    "exorcise-order",
    summary="with several threads, -exorcise reorders the segments that it keeps",
    about=__doc__,
    reports="640",
)
rule.patch(
    "Record the results in the commit's order",
    """
    + import java.util.IdentityHashMap;
    + import java.util.Map;
      Status $result = new Status();
      @@
      for (SegmentCommitInfo $sci : $commit) {
        $bySize.add($sci);
      }
      ...
      (| $bySize.sort($$_); | Collections.sort($bySize, $$_); |)
      ... not(processSegmentInfoStatusResult)
    + Map<SegmentCommitInfo, Status.SegmentInfoStatus> $statuses = new IdentityHashMap<>();
      for (int $i = 0; $i < $$_; $i++) {
        SegmentCommitInfo $info = $bySize.get($i);
        ... any not(processSegmentInfoStatusResult $result)
        Status.SegmentInfoStatus $status = null;
        ... any not(processSegmentInfoStatusResult $result continue break)
    -   processSegmentInfoStatusResult($result, $info, $status);
    +   $statuses.put($info, $status);
      }
    +
    + // exorciseIndex writes the segments in the order in which they are recorded here
    + for (SegmentCommitInfo $committed : $commit) {
    +   if ($statuses.containsKey($committed)) {
    +     processSegmentInfoStatusResult($result, $committed, $statuses.get($committed));
    +   }
    + }
    """,
    needs="ExecutorService Executor CompletableFuture",
    since="8.11",
    cost="Status.segmentInfos is now in the commit's order too, as it is with one thread. "
    "Segments are still started and printed by size.",
)
