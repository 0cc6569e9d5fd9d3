package org.apache.lucene.index;

import java.util.Iterator;
import java.util.List;

/** A fixture with the shape of the checks on impacts from Lucene 8.0 to 10.3, which have lists. */
public final class CheckIndex {

  static void checkTier(Impacts tiers, int tier) {
    List<Impact> pairs = tiers.getImpacts(tier);
    Impact last = pairs.get(0);
    for (int n = 1; n < pairs.size(); ++n) {
      Impact pair = pairs.get(n);
      if (pair.freq <= last.freq || Long.compareUnsigned(pair.norm, last.norm) <= 0) {
        throw new RuntimeException(pair + " is out of order");
      }
    }
    if (tier > 0) {
      Iterator<Impact> below = tiers.getImpacts(tier - 1).iterator();
      last = below.next();
      Iterator<Impact> above = pairs.iterator();
      Impact cover = above.next();
      while (below.hasNext()) {
        last = below.next();
        if (last.freq <= cover.freq && Long.compareUnsigned(last.norm, cover.norm) >= 0) {
          // previous triggers no alarm, all good
          continue;
        }
        if (above.hasNext() == false) {
          throw new RuntimeException("nothing covers " + last);
        }
        cover = above.next();
      }
    }
  }
}
