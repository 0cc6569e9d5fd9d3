package org.apache.lucene.search.similarities;

import static org.apache.lucene.search.similarities.TestRarerTermOptions.briefly;

import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.similarities.TestRarerTermOptions.Suite;
import org.apache.lucene.tests.util.LuceneTestCase;

/**
 * Similarities that score some rarer terms one ulp lower. That is less than any step in freq is
 * worth, so only an exact comparison with the right score notices it.
 */
@LuceneTestCase.SuppressSysoutChecks(bugUrl = "the suite prints the scores that it rejects")
public class TestRarerTermPlantedFaults extends LuceneTestCase {

  /** Says whether a term gets the extra ulp. The next rarer term must then not get it. */
  private interface Fault {
    boolean lifts(BasicStats stats, double freq, double docLen);
  }

  private static final Fault NONE = (stats, freq, docLen) -> false;
  private static final Fault BY_DOC_FREQ = (stats, freq, docLen) -> stats.getDocFreq() % 2 == 0;

  public void testOneUlp() throws Exception {
    new Suite(outside(NONE), true).runOneRound();
    assertCaught("by docFreq", outside(BY_DOC_FREQ));
    assertCaught("by totalTermFreq", outside((s, freq, len) -> s.getTotalTermFreq() % 2 == 0));
  }

  public void testOnlySomeDraws() {
    assertCaughtOnly("at boost 1", (s, freq, len) -> s.getBoost() == 1);
    assertCaughtOnly("at a large boost", (s, freq, len) -> s.getBoost() > 1);
    assertCaughtOnly("at docFreq 2", (s, freq, len) -> s.getDocFreq() == 2);
    assertCaughtOnly("at a large docFreq", (s, freq, len) -> s.getDocFreq() > Integer.MAX_VALUE);
    assertCaughtOnly("at freq 1", (s, freq, len) -> freq == 1);
    assertCaughtOnly("at a large freq", (s, freq, len) -> freq > 1000);
    assertCaughtOnly("in a short document", (s, freq, len) -> len < 40);
  }

  public void testModelsThatAreNotExempt() {
    assertCaught("in DFR", dfr(new BasicModelIn(), new NormalizationH1()));
    assertCaught("in DFR", dfr(new BasicModelIF(), new NormalizationH2()));
    assertCaught("in DFR", dfr(new BasicModelIne(), new NormalizationZ()));
    assertCaught("in IB", ib(new DistributionLL(), new NormalizationH2()));
    assertCaught(
        "in a language model",
        new LMDirichletSimilarity() {
          @Override
          protected double score(BasicStats stats, double freq, double docLen) {
            return planted(BY_DOC_FREQ, stats, freq, docLen);
          }

          @Override
          protected Explanation explain(BasicStats stats, Explanation freq, double docLen) {
            return briefly(this, stats, freq, docLen);
          }
        });
  }

  /** The real models drop too seldom for one round to show that each of them is exempt. */
  public void testModelsThatAreExempt() throws Exception {
    new Suite(dfr(new BasicModelG(), new NormalizationH1()), false).runOneRound();
    new Suite(dfr(new BasicModelIn(), new NormalizationH3()), false).runOneRound();
    new Suite(ib(new DistributionSPL(), new NormalizationH1()), false).runOneRound();
    new Suite(ib(new DistributionLL(), new NormalizationH3()), false).runOneRound();
  }

  private static void assertCaughtOnly(String where, Fault draws) {
    assertCaught(
        where,
        outside((s, freq, len) -> draws.lifts(s, freq, len) && BY_DOC_FREQ.lifts(s, freq, len)));
  }

  private static void assertCaught(String where, Similarity faulty) {
    Suite suite = new Suite(faulty, true);
    expectThrows(AssertionError.class, "fault not detected " + where, suite::runOneRound);
  }

  private static double planted(Fault fault, BasicStats stats, double freq, double docLen) {
    return fault.lifts(stats, freq, docLen) ? Math.nextUp((float) freq) : freq;
  }

  private static Similarity outside(Fault fault) {
    return new SimilarityBase() {
      @Override
      protected double score(BasicStats stats, double freq, double docLen) {
        return planted(fault, stats, freq, docLen);
      }

      @Override
      public String toString() {
        return "Planted";
      }
    };
  }

  private static Similarity dfr(BasicModel model, Normalization normalization) {
    return new DFRSimilarity(model, new AfterEffectL(), normalization) {
      @Override
      protected double score(BasicStats stats, double freq, double docLen) {
        return planted(BY_DOC_FREQ, stats, freq, docLen);
      }

      @Override
      protected Explanation explain(BasicStats stats, Explanation freq, double docLen) {
        return briefly(this, stats, freq, docLen);
      }
    };
  }

  private static Similarity ib(Distribution distribution, Normalization normalization) {
    return new IBSimilarity(distribution, new LambdaDF(), normalization) {
      @Override
      protected double score(BasicStats stats, double freq, double docLen) {
        return planted(BY_DOC_FREQ, stats, freq, docLen);
      }

      @Override
      protected Explanation explain(BasicStats stats, Explanation freq, double docLen) {
        return briefly(this, stats, freq, docLen);
      }
    };
  }
}
