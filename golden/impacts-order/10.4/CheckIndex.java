package org.apache.lucene.index;

/** A fixture with the shape of the checks on impacts from Lucene 10.4 on, which have arrays. */
public final class CheckIndex {

  static void checkSorted(FreqAndNormBuffer pairs) {
    int lastF = pairs.freqs[0];
    long lastN = pairs.norms[0];
    for (int at = 1; at < pairs.size; ++at) {
      int f = pairs.freqs[at];
      long n = pairs.norms[at];
      if (f <= lastF || Long.compareUnsigned(n, lastN) <= 0) {
        throw new CheckIndexException("pair " + at + " is out of order");
      }
    }
  }

  static void checkCovered(Impacts tiers, int tier, FreqAndNormBuffer pairs) {
    int lowF;
    long lowN;
    if (tier > 0) {
      int highs = pairs.size;
      int[] fs = pairs.freqs.clone();
      long[] ns = pairs.norms.clone();
      pairs = tiers.getImpacts(tier - 1);
      int lows = pairs.size;
      int[] lowFs = pairs.freqs;
      long[] lowNs = pairs.norms;
      int below = 0;
      int f = fs[0];
      long n = ns[0];
      int above = 1;
      while (below < lows) {
        lowF = lowFs[below];
        lowN = lowNs[below];
        below++;

        if (lowF <= f && Long.compareUnsigned(lowN, n) >= 0) {
          continue;
        }
        if (above >= highs) {
          throw new CheckIndexException("nothing covers a frequency of " + lowF);
        }
        f = fs[above];
        n = ns[above];
        above++;
      }
    }
  }
}
