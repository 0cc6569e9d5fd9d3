"""With several threads, CheckIndex waits in two places, and both only log an interrupt. One that
comes while it waits for a segment leaves that segment without a status, and ends in a
NullPointerException. One that comes while its pool shuts down is swallowed. Either way the
thread's interrupt flag is cleared, so the caller does not learn that it was cancelled.

It affects programs that cancel a check by interrupting it, since 8.11, if the check has an executor
or more than one thread, which is the default on a machine with several cores. The index is not
touched. Before 9.1, such a check also needs an info stream, unless missing-out is applied too.
"""

from .._checkindex import check_index_rule

rule = check_index_rule(
    "lost-interrupt",
    summary="an interrupt is swallowed, or ends in a NullPointerException",
    about=__doc__,
    reports="631 1353",
)
rule.patch(
    "Keep the interrupt, and throw if a segment is still unchecked",
    """
      try {
        $pool.awaitTermination($$$_);
      } catch (InterruptedException $e) {
        ... not(interrupted throw)
    +   Thread.currentThread().interrupt();
      } finally {
        ... not(interrupted InterruptedException)
      }
    """,
    """
    + import org.apache.lucene.util.ThreadInterruptedException;
      try {
        $status = $futures[$i].get();
      } catch (InterruptedException $e) {
        ... not(interrupted throw)
    +   Thread.currentThread().interrupt();
    +   throw new ThreadInterruptedException($e);
      }
    """,
    needs="ExecutorService Executor CompletableFuture",
    since="8.11",
    cost="A check that is interrupted while it waits for a segment throws "
    "ThreadInterruptedException. Checks already handed to the caller's own executor still run.",
)
