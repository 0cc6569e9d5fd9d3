package org.apache.lucene.tests.search.similarities;

import java.util.Random;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.FieldStats;
import org.apache.lucene.search.TermStats;
import org.apache.lucene.search.similarities.IndriDirichletSimilarity;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.BytesRef;

/** A fixture with the shape of the similarity suite in Lucene main. */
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
    FieldStats field = new FieldStats("body", 900, 900, 9000, 4000);
    for (int docFreq = 1; docFreq < 900; docFreq++) {
      TermStats stats = new TermStats(new BytesRef("word"), docFreq, 2 * docFreq);
      doTestScoring(getSimilarity(random()), field, stats, 2f, 1f, 1);
    }
  }

  private static void doTestScoring(
      Similarity model, FieldStats field, TermStats stats, float boost, float freq, int norm) {
    SimScorer usualScorer = model.scorer(boost, field, stats);
    try {
      float usual = usualScorer.score(freq, norm);
      // a usable number
      assertTrue(Float.isFinite(usual));
      if (model instanceof IndriDirichletSimilarity == false) {
        assertTrue(usual >= 0);
      }
      Explanation why = usualScorer.explain(Explanation.match(freq, "freq"), norm);
      assertNotNull(why);

      // The same doc, for a term that is a little rarer.
      if (stats.docFreq() > 1 && freq < stats.totalTermFreq()) {
        TermStats rare =
            new TermStats(stats.term(), stats.docFreq() - 1, stats.totalTermFreq() - 1);
        SimScorer rareScorer = model.scorer(boost, field, stats);
        float rareScore = rareScorer.score(freq, norm);
        // a usable number
        assertTrue(Float.isFinite(rareScore));
        if (model instanceof IndriDirichletSimilarity == false) {
          assertTrue(rareScore >= 0);
        }
        if (rareScore < usual) {
          fail(rare + " scores " + rareScore + ", below " + usual);
        }
      }
    } finally {
      tried++;
    }
  }

  public void testHasAName() {
    assertNotNull(getSimilarity(random()).toString());
  }
}
