package org.apache.lucene.codecs.lucene99;

import java.util.Arrays;
import org.apache.lucene.store.DataOutput;
import org.apache.lucene.util.hnsw.HnswGraph;
import org.apache.lucene.util.hnsw.NeighborArray;

/** A fixture with the shape of the graph writer that drops repeated neighbors. */
public abstract class Lucene99HnswVectorsWriter {

  void writeNeighbors(NeighborArray neighbors, int size, int[] gaps, DataOutput out) {
    int[] ids = neighbors.nodes();
    Arrays.sort(ids, 0, size);
    int kept = 0;
    if (size > 0) {
      gaps[0] = ids[0];
      kept = 1;
    }
    for (int i = 1; i < size; i++) {
      if (ids[i] == ids[i - 1]) {
        continue;
      }
      gaps[kept++] = ids[i] - ids[i - 1];
    }
    out.writeVInt(kept);
    write(gaps, kept);
  }

  void writeLevel(HnswGraph.NodesIterator level) {
    int[] members = new int[level.size()];
    level.consume(members);
    for (int i = members.length - 1; i > 0; i--) {
      members[i] -= members[i - 1];
    }
    write(members, members.length);
  }

  abstract void write(int[] values, int length);
}
