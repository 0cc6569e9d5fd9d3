package org.apache.lucene.tests.search.similarities;

import java.util.Random;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.IndriDirichletSimilarity;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.search.similarities.Similarity.SimScorer;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.BytesRef;

/** A fixture with the shape of the similarity suite in Lucene 9.1. */
public abstract class BaseSimilarityTestCase extends LuceneTestCase {

  protected abstract Similarity getSimilarity(Random random);

  /**
   * Draws statistics, and requires of the model that:
   *
   * <ul>
   *   <li>each score is a usable number
   *   <li>no score drops when terms get rarer, which is to say when both their docFreq and their
   *       totalTermFreq go down by one
   *   <li>any docFreq works
   * </ul>
   */
  public void testRandomScoring() throws Exception {
    CollectionStatistics field = new CollectionStatistics("body", 900, 900, 9000, 4000);
    for (int docFreq = 1; docFreq < 900; docFreq++) {
      TermStatistics stats = new TermStatistics(new BytesRef("word"), docFreq, 2 * docFreq);
      doTestScoring(getSimilarity(random()), field, stats, 1f);
    }
  }

  private static void doTestScoring(
      Similarity model, CollectionStatistics field, TermStatistics stats, float freq)
      throws Exception {
    SimScorer usualScorer = model.scorer(1f, field, stats);
    float usual = usualScorer.score(freq, 1);
    // a usable number
    assertTrue(Float.isFinite(usual));
    if (model instanceof IndriDirichletSimilarity == false) {
      assertTrue(usual >= 0);
    }

    // The same doc, for a term that is a little rarer.
    if (stats.docFreq() > 1) {
      TermStatistics rare =
          new TermStatistics(stats.term(), stats.docFreq() - 1, stats.totalTermFreq() - 1);
      SimScorer rareScorer = model.scorer(1f, field, stats);
      float rareScore = rareScorer.score(freq, 1);
      // a usable number
      assertTrue(Float.isFinite(rareScore));
      if (model instanceof IndriDirichletSimilarity == false) {
        assertTrue(rareScore >= 0);
      }
      if (rareScore < usual) {
        fail(rare + " scores " + rareScore + ", below " + usual);
      }
    }

    assertEquals(usual, usualScorer.score(freq, 1), 0f);
  }
}
