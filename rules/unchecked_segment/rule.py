"""CheckIndex calls a segment broken whenever checking it throws, and -exorcise then drops it. So a
sound segment is lost to a small heap, a failed read, a library that does not load, a format that
is not on the class path, or a bug in CheckIndex itself.

It affects every repair, in every release. This rule is this project's own; no report has it.
"""

import re
from collections.abc import Iterator

from patcher.form import Match
from patcher.java import JavaFile, Member, Place, Unrecognised
from patcher.rule import Decline
from patcher.tree import Tree

from .._checkindex import check_index_rule, decline_for, node_at, require_none

rule = check_index_rule(
    "unchecked-segment",
    summary="-exorcise drops a sound segment that could not be checked",
    about=__doc__,
)

TEST_THE_SEGMENT = """
      $reader = new SegmentReader($info, $$$_);
      @@
    +   $reader.close(); // if this throws, only this segment fails
      } catch (Throwable $t) {
        ...
    -   (? String ?) $comment = "exorciseIndex() would remove reference to this segment";
    +   (? String ?) $comment = "this segment failed the check";
        msg($out, $$_);
        ... any not($reader)
      } finally {
    -   if ($reader != null) $reader.close();
    +   try {
    +     if ($reader != null && $reader.getRefCount() > 0) $reader.close();
    +   } catch (Throwable $unclosed) {
    +     msg($out, "    WARNING: could not close the reader: " + $unclosed);
    +   }
      }
"""

COUNT_LIVE_DOCUMENTS = """
    - int $lost = $info.info.maxDoc();
    + int $lost = $info.info.maxDoc() - $info.getDelCount();
      SegmentReader $_ = null;
"""
DROP_FOR_DAMAGE = """
    +   String $damage = findDamage($info);
    +   if ($damage != null) {
    +     msg(infoStream, "WARNING: exorciseIndex() would remove reference to " + $damage);
          $result.totLoseDocCount += $$_;
    +   } else {
"""
KEEP = """
    +     String $cause = $t.getCause() == null ? "" : ", from " + $t.getCause();
    +     $result.keptSegments.add($info.info.name + ": " + $t + $cause);
    +     $result.newSegments.add($info.clone());
    +     msg(infoStream, "WARNING: exorciseIndex() would keep segment " + $info.info.name);
    +   }
        $result.numBadSegments++;
"""
COUNT_A_BAD_SEGMENT = f"""
    + import java.io.IOException;
    - $$$modifiers void $count(
    -     Status $result, SegmentCommitInfo $info, Status.SegmentInfoStatus $segment) {{
    + $$$modifiers void $count(
    +     Status $result, SegmentCommitInfo $info, Status.SegmentInfoStatus $segment)
    +     throws IOException {{
      $result.segmentInfos.add($segment);
      if ($segment.error != null) {{
        (* msg($$$_); *)
    {DROP_FOR_DAMAGE}
    +     Throwable $t = $segment.error;
    {KEEP}
      }} else {{
        $result.newSegments.add($info.clone());
      }}
    @@ or before 8.11
      Status $result = new Status();
      @@
      $_ = new SegmentReader($info, $$$_);
      @@
      }} catch (Throwable $t) {{
      @@
    {DROP_FOR_DAMAGE}
    {KEEP}
        continue;
      }} finally {{ ... any }}
      $result.newSegments.add($info.clone());
"""
SUM_UP = """
      if ((| 0 == $result.numBadSegments | $result.numBadSegments == 0 |)) {
        $result.clean = true;
    + } else if ($result.keptSegments.isEmpty() == false) {
    +   msg(infoStream, "WARNING: " + $result.numBadSegments + " segments failed the check");
      } else {
        msg(infoStream, $$_);
      }
"""
EXORCISE = """
    + if ($result.keepsEverything()) {
    +   throw new IOException("no damaged file, so nothing to exorcise: " + $result.keptSegments);
    + }
      $result.newSegments.changed();
      $result.newSegments.commit($result.dir);
    + import java.io.IOException;
"""
ON_THE_COMMAND_LINE = """
    - if ($result.clean == false) {
    + if ($result.clean == false && $result.keepsEverything() == false) {
        if ($opts.doExorcise == false) {
          ...
        } else {
          ...
          exorciseIndex($result);
    +     if ($result.keptSegments.isEmpty()) {
            (| $opts.out.println("..."); | msg($opts.out, "..."); |)
    +     }
          ...
        }
      }
      (| $opts.out.println((? "..." ?)); | msg($opts.out, "..."); |)
    + if ($result.keptSegments.isEmpty() == false) {
    +   msg($opts.out, "WARNING: no damaged file was found in these segments, so they are kept:");
    +   $result.keptSegments.forEach($kept -> msg($opts.out, "  " + $kept));
    +   msg($opts.out, "Remove the cause if you can. To drop such a segment anyway, move one");
    +   msg($opts.out, "of its files (not the .si) away, and put an empty file in its place.");
    + }
"""

KEPT_SEGMENTS = """
    @@ after Status.numBadSegments
    + /** The name and cause of each bad segment that is kept, since no file of it is damaged. */
    + public List<String> keptSegments = new ArrayList<>();
    + import java.util.ArrayList;
    + import java.util.List;
"""
KEEPS_EVERYTHING = """
    @@ after Status.userData
    + /** Whether there are bad segments, but exorciseIndex would change nothing. */
    + boolean keepsEverything() {
    +   return numBadSegments > 0 && numBadSegments == keptSegments.size() && validCounter;
    + }
"""
FIND_DAMAGE = """
    @@ after exorciseIndex
    + /** Says which file of a segment is missing or fails its checksum. Null if none does. */
    + private String findDamage(SegmentCommitInfo $info) throws IOException {
    +   List<String> $listed = Arrays.asList(dir.listAll());
    +   for (String $file : $info.files()) {
    +     if ($listed.contains($file) == false) {
    +       return "segment " + $info.info.name + ": " + $file + " is missing";
    +     }
    +     try (IndexInput $si = dir.openInput($info.info.name + ".si", IOContext.READONCE);
    +         IndexInput $in = dir.openInput($file, IOContext.READONCE)) {
    +       CodecUtil.retrieveChecksum($si); // throws if the codec has no footers, as SimpleText
    +       try {
    +         CodecUtil.checksumEntireFile($in);
    +       } catch (CorruptIndexException $e) {
    +         return "segment " + $info.info.name + ": " + $e.getMessage();
    +       }
    +     } catch (Throwable $t) { // a file that cannot be read may still be sound
    +       msg(infoStream, "WARNING: could not verify " + $file + ": " + $t);
    +     }
    +   }
    +   return null;
    + }
    + import java.io.IOException;
    + import java.util.Arrays;
    + import java.util.List;
    + import org.apache.lucene.codecs.CodecUtil;
    + import org.apache.lucene.store.IOContext;
    + import org.apache.lucene.store.IndexInput;
"""

FIELDS = ("CheckIndex.dir", "CheckIndex.infoStream", "CheckIndex.Status.validCounter")
COUNTS_OR_DROPS = r"(?:numBadSegments|totLoseDocCount)\s*\+[+=]|newSegments\s*\.\s*remove\b"
IS_A_REFUSAL = r"^if\b[^;]*\b(?:partial|missingSegments|newSegments\s*==)"
FIRST_PARAMETER = r"(?<=\()[^,)]*?([\w$]+)\s*[,)]"
JUMPS = r"\b(?:continue|break|return)\b"
DEFERRED = ("lambda_expression", "object_creation_expression")
STOCK_CALLS = ("println", "msg", "sleep", "exorciseIndex", "getSegmentsFileName")


def require_no_harmful_fix(file: JavaFile, tree: Tree) -> None:
    if helpers := file.named("whyNotExorcise"):
        raise Unrecognised(
            helpers[0].head,
            "this is the fix of patcher 0.4.0, which can still drop a sound segment: replace it "
            "as the changelog says under Upgrading from 0.4.0",
        )


def require_one_way_to_drop(
    test: Match, count: Match, summary: Match, repair: Match, command: Match, _: Match
) -> None:
    """Raise Unrecognised if a fork's own code may treat a failed segment as one that is dropped.

    Such code could, for example, delete the files of a segment that the fix keeps in the commit.
    """
    for site in (count, summary):
        require_none(count, site.member.search(COUNTS_OR_DROPS), "another way to drop a segment")
    require_none(count, skipped_segments(summary.member), "a segment to be passed over")

    uses = (
        use for use in repair.other_uses("$result", "commit") if use.start > repair.member.head.end
    )
    own = (use for use in uses if not re.search(IS_A_REFUSAL, use.skeleton))
    require_none(repair, own, "the repair to do more than refuse or commit")
    lists = command.member.search(r"\bsegmentInfos\b|\bcommit\s*\(")
    require_none(command, lists, "the command line to look at each segment, or to commit")

    require_none(test, test.search(r"\bcatch\b"), "another handler for a segment's failure")
    closings = test.search(rf"\b{re.escape(test['$reader'])}\s*\.\s*close\b")
    require_none(test, closings, "the reader to be closed here too")
    handler = Place(test.file, test.at("catch (Throwable $t)").start, test.end)
    require_none(count, handler.search(JUMPS), "a jump that may leave a failed segment out")
    touching = (use for use in test.other_uses("$info", "dir") if use in handler)
    require_none(count, touching, "more to be done with a failed segment")


def skipped_segments(check: Member) -> Iterator[Place]:
    """Yield each `continue`, unless its `if` is about the segments that the caller asked for."""
    asked_for = re.findall(FIRST_PARAMETER, check.head.skeleton)[:1]
    allowed = [each for each in check.search(r"\bif\b[^;]*;") if each.mentions(*asked_for)]
    for jump in check.search(r"\bcontinue\b"):
        if not any(jump in guard for guard in allowed):
            yield jump


def require_room_for_the_fix(
    test: Match, count: Match, summary: Match, repair: Match, command: Match, _: Match
) -> None:
    """Raise Decline if the fix would not compile, or would keep a fork's statement from running."""
    declared = {member.full_name for member in test.file.members}
    if missing := [name for name in FIELDS if name not in declared]:
        raise Decline(f"the fix needs the field {missing[0]}")

    attempt = node_at(test, test.at("$comment ="), "try_statement")
    ends = (last for last in attempt["body"].statements[-1:] if not last.can_fall_through)
    decline_for(ends, "leaves no place to close the reader")
    if not count.member.head.mentions("IOException"):
        decline_for(calls_that_cannot_throw(count.member), "cannot pass on an IOException")

    if command.is_stock:
        unclean = node_at(command, command, "if_statement")["consequence"]
        calls = (call for call in unclean.all("method_invocation") if call.name not in STOCK_CALLS)
        own = [*calls, *unclean.all("assignment_expression", "throw_statement")]
        decline_for(own, "would no longer run if every failed segment is kept")


def calls_that_cannot_throw(method: Member) -> Iterator[Place]:
    """Yield the uses of a method from which an IOException has no way out."""
    for caller in method.file.callers(method):
        calls = caller.node.calls(method.name)
        if not calls or not caller.head.mentions("IOException", "Exception"):
            yield caller.head
        yield from (call for call in calls if call.enclosing(*DEFERRED))


rule.patch(
    "Drop a failed segment only for a damaged file",
    TEST_THE_SEGMENT,
    COUNT_A_BAD_SEGMENT,
    SUM_UP,
    EXORCISE,
    ON_THE_COMMAND_LINE,
    COUNT_LIVE_DOCUMENTS,
    KEPT_SEGMENTS,
    KEEPS_EVERYTHING,
    FIND_DAMAGE,
    check_tree=require_no_harmful_fix,
    check=require_one_way_to_drop,
    check_edit=require_room_for_the_fix,
    cost="A failed segment is dropped only if one of its files is missing, or fails its checksum"
    " when it is read once more. Any other stays in its place, so the index is still not clean: the"
    " last lines name it and its cause. To drop it anyway, replace one of its files, but not its"
    " .si, by an empty one. If nothing can be repaired, exorciseIndex throws an IOException. A"
    " codec that ends its .si file with a checksum footer is taken to end all its files with one.",
)
