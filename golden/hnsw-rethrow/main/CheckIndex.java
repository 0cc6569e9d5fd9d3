package org.apache.lucene.index;

import static org.apache.lucene.search.DocIdSetIterator.NO_MORE_DOCS;

import java.io.IOException;
import java.io.PrintStream;
import org.apache.lucene.codecs.hnsw.HnswGraphProvider;
import org.apache.lucene.util.BitSet;
import org.apache.lucene.util.hnsw.HnswGraph;

/** A fixture with the shape of the index checker on Lucene main. */
public final class CheckIndex {

  public static class Status {
    public int numBadSegments;
    public int numGoodSegments;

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

  Status.SegmentInfoStatus testSegment(SegmentReader leaf, PrintStream out) {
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
    } finally {
      out.flush();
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
        if (field.hasVectorValues()) {
          Object vectors = leaf.getVectorReader();
          if (vectors instanceof HnswGraphProvider) {
            HnswGraph graph = ((HnswGraphProvider) vectors).getGraph(field.name);
            testHnswGraph(graph, field.name, status);
          }
        }
      }
    } catch (Exception e) {
      msg(out, "ERROR: " + e);
      status.error = e;
    }
    return status;
  }

  private static void testHnswGraph(HnswGraph graph, String field, Status.HnswGraphsStatus tally)
      throws IOException {
    if (graph != null) {
      for (int layer = 0; layer < graph.numLevels(); layer++) {
        BitSet present = Graphs.asBits(graph.getNodesOnLevel(layer));
        HnswGraph.NodesIterator nodes = graph.getNodesOnLevel(layer);
        while (nodes.hasNext()) {
          graph.seek(layer, nodes.nextInt());
          int next, previous = -1;
          while ((next = graph.nextNeighbor()) != NO_MORE_DOCS) {
            if (present.get(next) == false) {
              throw new CheckIndexException("stray neighbor in " + field);
            }
            if (next < previous) {
              throw new CheckIndexException("unsorted neighbors in " + field);
            } else if (next == previous) {
              throw new CheckIndexException("repeated neighbors in " + field);
            }
            previous = next;
          }
        }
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
