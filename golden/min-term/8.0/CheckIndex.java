package org.apache.lucene.index;

import java.io.IOException;
import org.apache.lucene.util.BytesRef;

/** A fixture with the shape of the term counts, from Lucene 8.0 on. */
public final class CheckIndex {

  static void checkTerms(Terms terms, boolean numbered, Status totals) throws IOException {
    BytesRef least = terms.getMin();
    final long before = totals.delTermCount + totals.termCount;
    TermsEnum cursor = terms.iterator();
    while (true) {
      if (cursor.next() == null) {
        break;
      } else if (isLive(cursor)) {
        totals.termCount++;
      } else {
        totals.delTermCount++;
      }
    }

    if (least != null && totals.termCount + totals.delTermCount == 0) {
      throw new RuntimeException("an empty field begins with " + least);
    }

    long seen = (totals.delTermCount + totals.termCount) - before;
    long claimed = -1;
    if (seen > 0) {
      claimed = terms.size();
    }

    if (numbered && totals.termCount - before > 0) {
      int tries = (int) Math.min(100L, claimed);
      if (tries > 0) {
        for (long wanted = 0; wanted < tries; wanted++) {
          cursor.seekExact(wanted);
          long reached = cursor.ord();
          if (reached != wanted) {
            throw new RuntimeException("landed on " + reached);
          }
        }
      }
    }
  }
}
