package org.apache.lucene.codecs.lucene99;

import org.apache.lucene.util.hnsw.HnswGraph;
import org.apache.lucene.util.hnsw.NeighborArray;

/** A fixture with the shape of the graph writer that drops repeated neighbors. */
public abstract class Lucene99HnswVectorsWriter {

  void writeNeighbors(NeighborArray neighbors, int size) {
    int[] ids = neighbors.nodes();
    int[] gaps = new int[size];
    int kept = 0;
    for (int i = 1; i < size; i++) {
      if (ids[i] == ids[i - 1]) {
        continue;
      }
      gaps[kept++] = ids[i] - ids[i - 1];
    }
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
