package org.apache.lucene.search.similarities;

import java.util.Random;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.apache.lucene.search.similarities.Similarity.SimWeight;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.LuceneTestCase;

/** A fixture with the shape of the similarity suite in Lucene 7.x. */
public abstract class BaseSimilarityTestCase extends LuceneTestCase {

  private static int tried;

  protected abstract Similarity getSimilarity(Random random);

  /**
   * Draws statistics, and requires of the model that:
   *
   * <ul>
   *   <li>each score is a usable number
   *   <li>no score drops when terms get rarer, which is to say when both their docFreq and their
   *       totalTermFreq go down by one
   *   <li>any boost works
   * </ul>
   */
  public void testRandomScoring() throws Exception {
    CollectionStatistics field = new CollectionStatistics("body", 900, 900, 9000, 4000);
    for (int docFreq = 1; docFreq < 900; docFreq++) {
      TermStatistics stats = new TermStatistics(new BytesRef("word"), docFreq, 2 * docFreq);
      doTestScoring(getSimilarity(random()), field, stats, 2f, 1f, 1);
    }
  }

  private static void doTestScoring(
      Similarity model,
      CollectionStatistics field,
      TermStatistics stats,
      float boost,
      float freq,
      int norm) {
    SimWeight usualWeight = model.computeWeight(boost, field, stats);
    SimScorer usualScorer = model.simScorer(usualWeight, leafWith(norm));
    try {
      float usual = usualScorer.score(0, freq);
      // a usable number
      assertTrue(Float.isFinite(usual));
      assertTrue(usual >= 0);
      Explanation why = usualScorer.explain(0, Explanation.match(freq, "freq"));
      assertNotNull(why);

      // The same doc, for a term that is a little rarer.
      if (stats.docFreq() > 1 && freq < stats.totalTermFreq()) {
        TermStatistics rare =
            new TermStatistics(stats.term(), stats.docFreq() - 1, stats.totalTermFreq() - 1);
        SimWeight rareWeight = model.computeWeight(boost, field, stats);
        SimScorer rareScorer = model.simScorer(rareWeight, leafWith(norm));
        float rareScore = rareScorer.score(0, freq);
        // a usable number
        assertTrue(Float.isFinite(rareScore));
        assertTrue(rareScore >= 0);
        if (rareScore < usual) {
          fail(rare + " scores " + rareScore + ", below " + usual);
        }
      }
    } finally {
      tried++;
    }
  }
}
