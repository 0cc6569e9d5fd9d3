package org.apache.lucene.index;

import java.io.PrintStream;

/** A fixture with the shape of the index checker in a fork that lost a clause. */
public final class CheckIndex {

  public static class Status {
    public int numBadSegments;
    public int numGoodSegments;

    public static class SegmentInfoStatus {
      public PointsStatus pointsStatus;
      public VectorValuesStatus vectorValuesStatus;
      public IndexSortStatus indexSortStatus;
      public Throwable error;
    }

    public static final class PointsStatus {
      /** What made the points test fail, or null. */
      public Throwable error;
    }

    public static final class VectorValuesStatus {
      /** What made the vectors test fail, or null. */
      public Throwable error;
    }

    public static final class IndexSortStatus {
      /** What made the index sort test fail, or null. */
      public Throwable error;
    }
  }

  Status.SegmentInfoStatus testSegment(CodecReader leaf, PrintStream out) {
    Status.SegmentInfoStatus result = new Status.SegmentInfoStatus();
    try {
      result.pointsStatus = testPoints(leaf, out);
      result.vectorValuesStatus = testVectors(leaf, out);
      if (leaf.getMetaData().sort() != null) {
        result.indexSortStatus = testSort(leaf, out);
      }

      // Only an error that is thrown again makes the segment a bad one.
      if (result.pointsStatus.error != null) {
        throw new CheckIndexException("Points test failed", result.pointsStatus.error);
      } else if (result.vectorValuesStatus.error != null) {
        throw new CheckIndexException("Vectors test failed", result.vectorValuesStatus.error);
      }
    } catch (Throwable t) {
      result.error = t;
    } finally {
      out.flush();
    }
    return result;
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

  public static Status.VectorValuesStatus testVectors(CodecReader leaf, PrintStream out) {
    Status.VectorValuesStatus status = new Status.VectorValuesStatus();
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

  void tally(Status total, Status.SegmentInfoStatus segment) {
    if (segment.error != null) {
      total.numBadSegments++;
    } else {
      total.numGoodSegments++;
    }
  }

  private static void msg(PrintStream out, String line) {
    if (out != null) {
      out.println(line);
    }
  }
}
