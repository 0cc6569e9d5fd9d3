"""Unless `Options.setOut` was called, `doCheck` runs the whole check in silence, and then throws a
NullPointerException in place of its exit code: its closing lines go straight to the null stream.

It affects code that calls `doCheck` and sets no stream, in every release since 5.5. The command
line is safe. From 8.11 to 9.0, a check with several threads prints each segment's report to that
stream too, so there `checkIndex` itself throws. The report does not have that part; this rule mends
both.
"""

from patcher.form import Match
from patcher.java import Node

from .._checkindex import check_index_rule, require_none

STREAMS = ("infoStream", "this.infoStream")

rule = check_index_rule(
    "missing-out",
    summary="doCheck throws a NullPointerException if no stream was set",
    about=__doc__,
    reports="1277",
)

# Each argument must be a string for sure, since msg takes nothing else. The optional lines are
# those of unchecked-segment, with `$refusal` as patcher 0.4.0 wrote it.
UP_TO_THE_LAST_PRINT = """
      $$$_ int doCheck(Options $opts) throws $$$_ {
        ...
        setInfoStream($opts.out, $$_);
        ...
        if ($result.missingSegments) {
          return 1;
        }
        if ($result.clean == false (? && $result.keepsEverything() == false ?)) {
          (? String $refusal = whyNotExorcise($result); ?)
          (? if ($_ != null) { msg($opts.out, $$_); return 1; } ?)
          if ($opts.doExorcise == false) {
    -       $opts.out.println("...");
    +       msg($opts.out, "...");
          } else {
    -       $opts.out.println("...");
    +       msg($opts.out, "...");
    -       $opts.out.println("...");
    +       msg($opts.out, "...");
            for (int $second = $$_; $$_; $second++) {
              ...
    -         $opts.out.println("...");
    +         msg($opts.out, "...");
            }
    -       $opts.out.println("...");
    +       msg($opts.out, "...");
            exorciseIndex($result);
            (? if ($result.keptSegments.isEmpty()) { ?)
    -       $opts.out.println("...");
    +       msg($opts.out, "...");
            (? } ?)
    -       $opts.out.println($$before + $result.newSegments.getSegmentsFileName() + $$after);
    +       msg($opts.out, $$before + $result.newSegments.getSegmentsFileName() + $$after);
          }
        }
"""


def require_guarded_prints(command: Match, threads: Match, printer: Match) -> None:
    """Raise Unrecognised for another use of the stream that would fail if it is null.

    doCheck may only log to the stream. checkIndex also hands it to each test.
    """
    streams = (*STREAMS, f"{command['$opts']}.out")
    names = command.member.node.all("identifier", "field_access")
    uses = [name for name in names if name.text in streams and not is_null_safe_use(name)]
    calls = threads.member.node.all("method_invocation")
    prints = [call for call in calls if prints_to(call, streams)]
    for site, nodes in ((command, uses), (threads, prints)):
        unguarded = (node for node in nodes if not is_guarded(node, streams))
        require_none(site, unguarded, "this use of a stream that may be null")


def is_null_safe_use(stream: Node) -> bool:
    holder = stream.parent
    if holder.kind == "argument_list":
        return holder.parent.name == "msg"
    return holder.text in STREAMS or bool(holder.match("$_ != null", "null != $_"))


def prints_to(call: Node, streams: tuple[str, ...]) -> bool:
    used = call.arguments if call.name == "printStackTrace" else [call.field("object")]
    return any(each and each.bare.text in streams for each in used)


def is_guarded(node: Node, streams: tuple[str, ...]) -> bool:
    """Whether the node is inside an `if` that tests one of the streams for null."""
    guards = (each for each in node.ancestors("if_statement") if node in each["consequence"])
    tests = (guard["condition"] for guard in guards if not guard["condition"].has(r"\|\|"))
    return any(
        test["$STREAM"].text in streams
        for condition in tests
        for test in condition.find("$STREAM != null", "null != $STREAM")
    )


rule.patch(
    "Print through msg, which takes a null stream",
    UP_TO_THE_LAST_PRINT
    + """
    -   $opts.out.println();
    +   msg($opts.out, "");
        (? if ($result.keptSegments.isEmpty() == false) {
          ...
        } ?)
        return $$_;
      }
    @@ or, before 10.0
    """
    + UP_TO_THE_LAST_PRINT
    + """
    -   $opts.out.println("...");
    +   msg($opts.out, "...");
        (? if ($result.keptSegments.isEmpty() == false) {
          ...
        } ?)
        if ($$_) {
          return $$_;
        } else {
          return $$_;
        }
      }
    """,
    """
      try {
        $status = $futures[$i].get();
      } catch (InterruptedException $interrupt) {
    -   infoStream.println($report.toString($$$charset));
    +   msg(infoStream, $report.toString($$$charset));
        ... any
      } catch (ExecutionException $failure) {
    -   infoStream.println($report.toString($$$charset));
    +   msg(infoStream, $report.toString($$$charset));
        ... any
      }
    - infoStream.print($report.toString($$$charset));
    + if (infoStream != null) {
    +   infoStream.print($report.toString($$$charset));
    + }
    @@ or
    @@ sound, from 9.1
      try {
        $status = $futures[$i].get();
      } catch (InterruptedException $interrupt) {
        msg(infoStream, $$_);
        ... any
      } catch (ExecutionException $failure) {
        msg(infoStream, $$_);
        ... any
      }
      msg(infoStream, $$_);
    @@ or
    @@ sound, before 8.11: no threads, since one method opens every segment itself
      Status $result = new Status();
      @@
      SegmentReader $reader = null;
    """,
    """
    @@ sound
      $$$_ void msg(PrintStream $out, String $line) {
        if ($out != null) {
          $out.println($line);
        }
      }
    """,
    check=require_guarded_prints,
    cost="With -exorcise and no stream, the exception used to stop the repair. Now the broken"
    " segments are dropped, and nobody sees the warning or the countdown.",
)
