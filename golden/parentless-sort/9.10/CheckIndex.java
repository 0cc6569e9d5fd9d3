package org.apache.lucene.index;

import static org.apache.lucene.search.DocIdSetIterator.NO_MORE_DOCS;

import java.io.IOException;
import org.apache.lucene.search.DocIdSetIterator;

/** A fixture with the shape of the index checker's sort test in Lucene 9.10. */
public final class CheckIndex {

  public static void testSort(CodecReader leaf, Order order) throws IOException {
    String marker = leaf.getFieldInfos().getParentField();
    DocIdSetIterator parents =
        marker == null ? DocIdSetIterator.all(leaf.maxDoc()) : leaf.getNumericDocValues(marker);
    int earlier = parents.nextDoc();
    int later;
    while ((later = parents.nextDoc()) != NO_MORE_DOCS) {
      order.require(earlier, later);
      earlier = later;
    }
  }
}
