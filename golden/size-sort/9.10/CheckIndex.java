package org.apache.lucene.index;

import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** A fixture with the shape of the concurrent index checker since Lucene 9.10. */
public final class CheckIndex {
  private PrintStream log;

  public static class Status {
    final List<SegmentCommitInfo> kept = new ArrayList<>();

    public static class SegmentInfoStatus {
      boolean isBroken;
    }
  }

  public Status checkIndex(SegmentInfos commit) {
    ExecutorService pool = Executors.newCachedThreadPool();
    try {
      return checkIndex(commit, pool);
    } finally {
      pool.shutdown();
      try {
        pool.awaitTermination(1, TimeUnit.MINUTES);
      } catch (InterruptedException stop) {
        msg(log, "gave up on the pool");
      } finally {
        pool.shutdownNow();
      }
    }
  }

  public Status checkIndex(SegmentInfos commit, ExecutorService pool) {
    Status total = new Status();
    int count = commit.size();
    CompletableFuture<Status.SegmentInfoStatus>[] jobs = new CompletableFuture[count];
    List<SegmentCommitInfo> queue = new ArrayList<>();
    for (SegmentCommitInfo each : commit) {
      queue.add(each);
    }

    // Smallest first.
    queue.sort(
        (left, right) -> {
          try {
            return Long.compare(left.sizeInBytes(), right.sizeInBytes());
          } catch (IOException trouble) {
            msg(log, "no size");
            if (log != null) trouble.printStackTrace(log);
            return 0;
          }
        });

    for (int n = count - 1; n >= 0; n--) {
      SegmentCommitInfo next = queue.get(n);
      jobs[n] = CompletableFuture.supplyAsync(() -> testSegment(next), pool);
    }

    for (int n = 0; n < count; n++) {
      SegmentCommitInfo next = queue.get(n);
      Status.SegmentInfoStatus outcome = null;
      try {
        outcome = jobs[n].get();
      } catch (InterruptedException stop) {
        msg(log, "gave up on a segment");
      } catch (ExecutionException failure) {
        throw new IllegalStateException(failure);
      }
      processSegmentInfoStatusResult(total, next, outcome);
    }
    return total;
  }

  private void processSegmentInfoStatusResult(
      Status total, SegmentCommitInfo which, Status.SegmentInfoStatus outcome) {
    if (outcome.isBroken == false) {
      total.kept.add(which);
    }
  }

  private Status.SegmentInfoStatus testSegment(SegmentCommitInfo which) {
    return new Status.SegmentInfoStatus();
  }

  private static void msg(PrintStream out, String line) {
    if (out != null) {
      out.println(line);
    }
  }
}
