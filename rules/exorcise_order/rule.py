"""With several threads, CheckIndex sorts the segments by size, and records their results in that
order. -exorcise commits the segments that it keeps as they were recorded, so the repaired index
has its smallest segment first, which often means that it is back to front.

No more documents are lost, but their order changes: that matters to Sort.INDEXORDER, to tied hits
and to LogMergePolicy. It affects every repair since 8.11 that has an executor or more than one
thread, which is the default on a machine with several cores. `-threadCount 1` avoids it.
"""

import re

from patcher.form import Form, Match
from patcher.java import Node

from .._checkindex import (
    FIND_DAMAGE,
    LOOPS,
    ONE_THREAD,
    THREAD_CLASSES,
    catching_tries,
    check_index_rule,
    decline_for,
    node_at,
    require_none,
)

RECORD = "processSegmentInfoStatusResult"
SEQUENTIAL_LOOP = Form(
    """
    for (int $i = 0; $i < $$_; $i++) {
      SegmentCommitInfo $info = $commit.info($i);
      ... any
    }
    """
)
# What unchecked-segment adds to that method. It may run later.
DROP_OR_KEEP = Form(
    f"String $damage = {FIND_DAMAGE}($_); if ($damage != null) {{ ... }} else {{ ... }}"
)
RESULTS = "newSegments|segmentInfos"
KEEPS_A_SEGMENT = rf"\b(?:{RESULTS})\s*\.\s*(?:add|addAll|sort|replace)\s*\("
READS = ("get", "getFirst", "getLast", "size", "isEmpty", "indexOf", "stream", "forEach")
PRINTS = ("toString", "valueOf", "format", "formatted", "print", "printf", "println")
REORDERS = ("sort", "reverse", "shuffle")
KNOWN_BEFOREHAND = ("dir", "numSegments", "partial", "segmentsFileName", "userData")
CHANGES_A_COMMIT = ("add", "addAll", "clear", "remove", "replace", "applyMergeChanges")

rule = check_index_rule(
    "exorcise-order",
    summary="with several threads, -exorcise reorders the segments that it keeps",
    about=__doc__,
    reports="640",
)


def require_one_record_each(site: Match) -> None:
    """Raise Unrecognised if results are recorded elsewhere, or a segment may be swapped.

    The fix finds each status by the very object that the commit has.
    """
    method = site.member
    in_order = [*SEQUENTIAL_LOOP.search(method)]
    records = [*site.other_uses(RECORD), *method.search(KEEPS_A_SEGMENT)]
    elsewhere = (each for each in records if not any(each in loop for loop in in_order))
    require_none(site, elsewhere, "results to be recorded here too")

    copied = site.at("$bySize.add")
    of_list = method.node.uses(site["$bySize"])[1:]  # the first is its declaration
    changes = [use for use in of_list if may_swap_segments(use, is_list=True)]
    for use in (*method.node.uses(site["$commit"]), *method.node.uses(site["$info"])):
        if copied.end <= use.start < site.end and may_swap_segments(use, is_list=False):
            changes.append(use)
    require_none(site, changes, "the list to hold other segments than the commit")


def may_swap_segments(use: Node, *, is_list: bool) -> bool:
    holder = use.parent.parent if use.parent.kind == "argument_list" else use.parent
    if holder.kind == "assignment_expression":
        return is_list or holder["left"] == use
    if holder.kind != "method_invocation":
        return is_list and holder.kind == "variable_declarator"
    if is_list:
        return holder.name not in (*READS, *PRINTS, *REORDERS)
    return holder.field("object") == use and holder.name in CHANGES_A_COMMIT


def require_nothing_needs_early_results(site: Match) -> None:
    """Raise Decline if code needs the results in the loop: the fix records them after it."""
    call = site.at(f"{RECORD}(")
    loop = node_at(site, call, "for_statement")
    uses = (use for use in loop.uses(site["$result"]) if use not in call)
    reads = (use for use in uses if str(use.parent.field("field")) not in KNOWN_BEFOREHAND)
    decline_for(reads, "reads the results in the loop, and the fix records them only after it")
    result = site["$result"]
    aliases = site.member.search(rf"=\s*{re.escape(result)}\s*(?:\.\s*(?:{RESULTS})\s*)?;")
    decline_for(
        (alias for alias in aliases if alias.end < loop.start),
        "gives the results another name, and the fix records them only after the loop",
    )
    exits = [*loop.all("return_statement"), *loop.search(r"\b(?:break|continue)\s+\w")]
    decline_for(exits, "may jump past the place where the fix records the results")
    decline_for([*loop.ancestors(*LOOPS), *catching_tries(loop)], "wraps the loop over the results")
    for method in site.file.named(RECORD):
        outside_names = (use.name for use in method.node.locals.uses if not use.local)
        own_calls = (c for c in method.node.all("method_invocation") if not c.field("object"))
        extras = [*outside_names, *own_calls, *method.node.all("throw_statement")]
        verdicts = [*DROP_OR_KEEP.search(method)]
        extras = [extra for extra in extras if not any(extra in each for each in verdicts)]
        decline_for(extras, "does more than record a result, and the fix would run it later")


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
        (| Status.SegmentInfoStatus $status = null; | Status.SegmentInfoStatus $status; |)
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
    before=ONE_THREAD,
    needs=THREAD_CLASSES,
    check=require_one_record_each,
    check_edit=require_nothing_needs_early_results,
    cost="Status.segmentInfos is now in the commit's order too, as it is with one thread. "
    "Segments are still started and printed by size.",
)
