package org.apache.lucene.index;

import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;

/** A fixture with the shape of the index checker's count of live docs in Lucene 10.3. */
public final class CheckIndex {

  static int countLive(Bits live) {
    int total = 0;
    FixedBitSet window = new FixedBitSet(512);
    for (int start = 0; start < live.length(); start += window.length()) {
      int width = Math.min(live.length() - start, window.length());
      window.clear();
      window.set(0, width);
      live.applyMask(window, start);
      total += window.cardinality();
    }
    return total;
  }
}
