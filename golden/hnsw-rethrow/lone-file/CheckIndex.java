package org.apache.lucene.index;

import java.io.IOException;
import java.io.PrintStream;
import org.apache.lucene.codecs.hnsw.HnswGraphProvider;
import org.apache.lucene.util.hnsw.HnswGraph;

/** A fixture with the shape of the index checker copied out of its tree. */
public final class CheckIndex {

  public static class Status {

    public static class SegmentInfoStatus {
      public VectorValuesStatus vectorValuesStatus;
      public HnswGraphsStatus hnswGraphsStatus;
      public IndexSortStatus indexSortStatus;
      public Throwable error;
    }

    public static final class VectorValuesStatus {
      /** What made the vectors test fail, or null. */
      public Throwable error;
    }

    public static final class HnswGraphsStatus {
      /** What made the term index test fail, or null. */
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
      result.vectorValuesStatus = testVectors(leaf, out);
      result.hnswGraphsStatus = testHnswGraphs(leaf, out);
      if (leaf.getMetaData().sort() != null) {
        result.indexSortStatus = testSort(leaf, out);
      }

      // Only an error that is thrown again makes the segment a bad one.
      if (result.vectorValuesStatus.error != null) {
        throw new CheckIndexException("Vectors test failed", result.vectorValuesStatus.error);
      } else if (result.indexSortStatus != null && result.indexSortStatus.error != null) {
        throw new CheckIndexException("Index Sort test failed", result.indexSortStatus.error);
      }
    } catch (Throwable t) {
      result.error = t;
    }
    return result;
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

  public static Status.HnswGraphsStatus testHnswGraphs(CodecReader leaf, PrintStream out) {
    Status.HnswGraphsStatus status = new Status.HnswGraphsStatus();
    try {
      for (FieldInfo field : leaf.getFieldInfos()) {
        HnswGraphProvider graphs = (HnswGraphProvider) leaf.getVectorReader();
        testHnswGraph(graphs.getGraph(field.name), field.name);
      }
    } catch (Exception e) {
      msg(out, "ERROR: " + e);
      status.error = e;
    }
    return status;
  }

  private static void testHnswGraph(HnswGraph graph, String field) throws IOException {
    for (int node = 0; node < graph.size(); node++) {
      graph.seek(0, node);
      int next, previous = -1;
      while ((next = graph.nextNeighbor()) != Integer.MAX_VALUE) {
        if (next < previous) {
          throw new CheckIndexException("unsorted neighbors in " + field);
        } else if (next == previous) {
          throw new CheckIndexException("repeated neighbors in " + field);
        }
        previous = next;
      }
    }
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
