package org.apache.lucene.tests.search;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.util.Random;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.TwoPhaseIterator;
import org.apache.lucene.search.Weight;

/** A fixture with the shape of the score-bound checker in Lucene main. */
public class CheckHits {

  public static void checkTopScores(Random random, Query query, IndexSearcher searcher)
      throws IOException {
    doCheckMaxScores(random, searcher.rewrite(query), searcher);
  }

  private static void doCheckMaxScores(Random random, Query query, IndexSearcher searcher)
      throws IOException {
    Weight complete = searcher.createWeight(query, ScoreMode.COMPLETE, 1);
    Weight topScores = searcher.createWeight(query, ScoreMode.TOP_SCORES, 1);

    // One doc at a time.
    for (LeafReaderContext leaf : searcher.getIndexReader().leaves()) {
      Scorer full = complete.scorer(leaf);
      Scorer pruned = topScores.scorer(leaf);
      if (full == null) {
        continue;
      }
      TwoPhaseIterator fullPhase = full.twoPhaseIterator();
      TwoPhaseIterator prunedPhase = pruned.twoPhaseIterator();
      DocIdSetIterator fullDocs = fullPhase == null ? full.iterator() : fullPhase.approximation();
      DocIdSetIterator prunedDocs =
          prunedPhase == null ? pruned.iterator() : prunedPhase.approximation();
      float threshold = 0;
      for (int doc = prunedDocs.nextDoc(); ; doc = prunedDocs.nextDoc()) {
        int fullDoc;
        for (fullDoc = fullDocs.nextDoc(); fullDoc < doc; fullDoc = fullDocs.nextDoc()) {
          if (fullPhase == null || fullPhase.matches()) {
            assertTrue(full.score() < threshold);
          }
        }
        assertEquals(fullDoc, doc);
        if (doc == DocIdSetIterator.NO_MORE_DOCS) {
          break;
        }

        if (prunedPhase == null || prunedPhase.matches()) {
          assertTrue(fullPhase == null || fullPhase.matches());
          float score = pruned.score();
          assertEquals(full.score(), score, 0);
          assertTrue(score <= pruned.getMaxScore(pruned.advanceShallow(doc)));
          if (score > threshold && random.nextBoolean()) {
            // From here on the pruned scorer may skip.
            threshold = score;
            pruned.setMinCompetitiveScore(threshold);
          }
        }
      }
    }

    // In jumps.
    for (LeafReaderContext leaf : searcher.getIndexReader().leaves()) {
      Scorer full = complete.scorer(leaf);
      Scorer pruned = topScores.scorer(leaf);
      if (full == null) {
        continue;
      }
      TwoPhaseIterator fullPhase = full.twoPhaseIterator();
      TwoPhaseIterator prunedPhase = pruned.twoPhaseIterator();
      DocIdSetIterator fullDocs = fullPhase == null ? full.iterator() : fullPhase.approximation();
      DocIdSetIterator prunedDocs =
          prunedPhase == null ? pruned.iterator() : prunedPhase.approximation();
      float threshold = 0;
      while (true) {
        int doc = pruned.docID();
        boolean leap;
        int goal;
        if (random.nextInt(3) == 0) {
          leap = false;
          goal = doc + 1;
        } else {
          leap = true;
          goal = pruned.docID() + 8;
        }
        if (leap) {
          doc = prunedDocs.advance(goal);
        } else {
          doc = prunedDocs.nextDoc();
        }

        int fullDoc;
        for (fullDoc = fullDocs.advance(goal); fullDoc < doc; fullDoc = fullDocs.nextDoc()) {
          if (fullPhase == null || fullPhase.matches()) {
            assertTrue(full.score() < threshold);
          }
        }
        assertEquals(fullDoc, doc);
        if (doc == DocIdSetIterator.NO_MORE_DOCS) {
          break;
        }

        if (prunedPhase == null || prunedPhase.matches()) {
          assertTrue(fullPhase == null || fullPhase.matches());
          float score = pruned.score();
          assertEquals(full.score(), score, 0);
          assertTrue(score <= pruned.getMaxScore(pruned.advanceShallow(doc)));
          if (score > threshold && random.nextBoolean()) {
            // From here on the pruned scorer may skip.
            threshold = score;
            pruned.setMinCompetitiveScore(threshold);
          }
        }
      }
    }
  }
}
