package org.apache.lucene.index;

import java.io.PrintStream;

/** A fixture with the shape of the index checker in Lucene 8.0. */
public final class CheckIndex {

  public static class Status {
    public int numBadSegments;

    public static class SegmentInfoStatus {
      public NormsStatus fieldNormStatus;
      public PointsStatus pointsStatus;
      public IndexSortStatus indexSortStatus;
    }

    public static final class NormsStatus {
      /** What made the norms test fail, or null. */
      public Throwable error;
    }

    public static final class PointsStatus {
      /** What made the points test fail, or null. */
      public Throwable error;
    }

    public static final class IndexSortStatus {
      /** What made the index sort test fail, or null. */
      public Throwable error;
    }
  }

  Status checkIndex(CodecReader[] leaves, PrintStream out) {
    Status total = new Status();
    for (CodecReader leaf : leaves) {
      Status.SegmentInfoStatus result = new Status.SegmentInfoStatus();
      try {
        result.fieldNormStatus = testFieldNorms(leaf, out);
        result.pointsStatus = testPoints(leaf, out);
        result.indexSortStatus = testSort(leaf, out);

        // Only an error that is thrown again makes the segment a bad one.
        if (result.fieldNormStatus.error != null) {
          throw new RuntimeException("Norms test failed");
        } else if (result.pointsStatus.error != null) {
          throw new RuntimeException("Points test failed");
        }
      } catch (Throwable t) {
        total.numBadSegments++;
        continue;
      } finally {
        out.flush();
      }
      msg(out, "kept");
    }
    return total;
  }

  public static Status.NormsStatus testFieldNorms(CodecReader leaf, PrintStream out) {
    Status.NormsStatus status = new Status.NormsStatus();
    try {
      leaf.checkIntegrity();
    } catch (Exception e) {
      msg(out, "ERROR: " + e);
      status.error = e;
    }
    return status;
  }

  public static Status.PointsStatus testPoints(CodecReader leaf, PrintStream out) {
    Status.PointsStatus status = new Status.PointsStatus();
    try {
      leaf.checkIntegrity();
    } catch (Exception e) {
      msg(out, "ERROR: " + e);
      status.error = e;
    }
    return status;
  }

  public static Status.IndexSortStatus testSort(CodecReader leaf, PrintStream out) {
    Status.IndexSortStatus status = new Status.IndexSortStatus();
    try {
      leaf.checkIntegrity();
    } catch (Exception e) {
      msg(out, "ERROR: " + e);
      status.error = e;
    }
    return status;
  }

  private static void msg(PrintStream out, String line) {
    if (out != null) {
      out.println(line);
    }
  }
}
