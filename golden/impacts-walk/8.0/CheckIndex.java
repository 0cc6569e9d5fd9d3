package org.apache.lucene.index;

import java.io.IOException;
import org.apache.lucene.search.DocIdSetIterator;

/** A fixture with the shape of the walk over impacts, from Lucene 8.0 on. */
public final class CheckIndex {

  static void checkWalk(String name, ImpactsEnum fast, PostingsEnum plain) throws IOException {
    while (fast.docID() != DocIdSetIterator.NO_MORE_DOCS) {
      int at = fast.docID();
      int goal = at + 1;
      if (wantsJump(name, at)) {
        int jump =
            Math.min(1 + ((31 * name.hashCode() + at) & 0x1ff), DocIdSetIterator.NO_MORE_DOCS - at);
        goal = fast.docID() + jump;
      }

      // This one cannot overflow, since the goal is never negative.
      int reach = Math.min(name.length(), DocIdSetIterator.NO_MORE_DOCS - goal);
      fast.advanceShallow(goal + reach);
      if (fast.advance(goal) != plain.advance(goal)) {
        throw new RuntimeException("the two part at " + goal);
      }
    }
  }
}
