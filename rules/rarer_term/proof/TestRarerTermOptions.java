package org.apache.lucene.search.similarities;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.similarities.TestBaseSimilarityTestCase.InvertedIdfSimilarity;
import org.apache.lucene.tests.search.similarities.BaseSimilarityTestCase;
import org.apache.lucene.tests.util.LuceneTestCase;

/** What the ways to fix the rarer-term check must keep, offer or stop promising. */
@LuceneTestCase.SuppressSysoutChecks(bugUrl = "the suite prints the scores that it rejects")
public class TestRarerTermOptions extends LuceneTestCase {

  public void testPromiseIsGone() throws Exception {
    byte[] source = Files.readAllBytes(Paths.get(System.getProperty("patcher.source")));
    String text = new String(source, StandardCharsets.UTF_8);
    assertFalse("the javadoc still promises the check", promisesCheck(text));
  }

  /** However the javadoc is worded, a second scorer in a draw is what is left of the check. */
  public void testCheckIsGone() throws Exception {
    Set<BasicStats> scorers = Collections.newSetFromMap(new IdentityHashMap<>());
    Set<BasicStats> draws = Collections.newSetFromMap(new IdentityHashMap<>());
    Similarity counting =
        new InvertedIdfSimilarity() {
          @Override
          protected double score(BasicStats stats, double freq, double docLen) {
            // Each draw begins by asking its own scorer for the highest score.
            (freq == Float.MAX_VALUE ? draws : scorers).add(stats);
            return 1;
          }
        };
    new Suite(counting, true).runOneRound();
    assertTrue("the suite scores nothing", draws.size() > 0);
    assertTrue("the suite still scores a second term", draws.containsAll(scorers));
  }

  public void testOutsideSimilarityCanOptOut() throws Exception {
    new Suite(new InvertedIdfSimilarity(), false).runOneRound();
  }

  public void testOwnModelsPass() throws Exception {
    for (Similarity model : plainModels()) {
      new Suite(model, true).runOneRound();
    }
    //#if has org.apache.lucene.search.similarities.IndriDirichletSimilarity
    new Suite(new IndriDirichletSimilarity(2000), false).runOneRound();
    //#endif

    // Every combination would take too long. Each part gets a turn, and the seed picks partners.
    List<Normalization> normalizations =
        Arrays.asList(
            new Normalization.NoNormalization(),
            new NormalizationH1(),
            new NormalizationH2(),
            new NormalizationZ());
    List<BasicModel> models =
        Arrays.asList(
            new BasicModelG(), new BasicModelIF(), new BasicModelIn(), new BasicModelIne());
    Collections.shuffle(normalizations, random());
    for (int i = 0; i < models.size(); i++) {
      checkDfr(models.get(i), normalizations.get(i));
    }
    checkDfr(new BasicModelIn(), new NormalizationH3());
    checkIb(new DistributionLL(), normalizations.get(0));
    checkIb(new DistributionSPL(), normalizations.get(1));
    checkIb(new DistributionLL(), new NormalizationH3());
  }

  private static List<Similarity> plainModels() {
    return Arrays.asList(
        //#if has org.apache.lucene.search.similarities.RawTFSimilarity
        new RawTFSimilarity(),
        //#endif
        //#if has org.apache.lucene.search.similarities.StableTflSimilarity
        new StableTflSimilarity(),
        //#endif
        new BM25Similarity(),
        new BooleanSimilarity(),
        new ClassicSimilarity(),
        unexplained(new AxiomaticF1EXP()),
        unexplained(new AxiomaticF1LOG()),
        unexplained(new AxiomaticF2EXP()),
        unexplained(new AxiomaticF2LOG()),
        unexplained(new AxiomaticF3EXP(0.25f, 1)),
        unexplained(new AxiomaticF3LOG(0.25f, 1)),
        unexplained(new DFISimilarity(new IndependenceChiSquared())),
        unexplained(new DFISimilarity(new IndependenceSaturated())),
        unexplained(new DFISimilarity(new IndependenceStandardized())),
        new LMDirichletSimilarity() {
          @Override
          protected Explanation explain(BasicStats stats, Explanation freq, double docLen) {
            return briefly(this, stats, freq, docLen);
          }
        },
        new LMJelinekMercerSimilarity(0.7f) {
          @Override
          protected Explanation explain(BasicStats stats, Explanation freq, double docLen) {
            return briefly(this, stats, freq, docLen);
          }
        });
  }

  private static void checkDfr(BasicModel model, Normalization normalization) throws Exception {
    AfterEffect effect = random().nextBoolean() ? new AfterEffectB() : new AfterEffectL();
    boolean exempt = model instanceof BasicModelG || normalization instanceof NormalizationH3;
    Similarity dfr =
        new DFRSimilarity(model, effect, normalization) {
          @Override
          protected Explanation explain(BasicStats stats, Explanation freq, double docLen) {
            return briefly(this, stats, freq, docLen);
          }
        };
    new Suite(dfr, exempt == false).runOneRound();
  }

  private static void checkIb(Distribution model, Normalization normalization) throws Exception {
    Lambda lambda = random().nextBoolean() ? new LambdaDF() : new LambdaTTF();
    boolean exempt = model instanceof DistributionSPL || normalization instanceof NormalizationH3;
    Similarity ib =
        new IBSimilarity(model, lambda, normalization) {
          @Override
          protected Explanation explain(BasicStats stats, Explanation freq, double docLen) {
            return briefly(this, stats, freq, docLen);
          }
        };
    new Suite(ib, exempt == false).runOneRound();
  }

  private static Similarity unexplained(SimilarityBase model) {
    return new SimilarityBase() {
      @Override
      protected double score(BasicStats stats, double freq, double docLen) {
        return model.score(stats, freq, docLen);
      }

      @Override
      protected Explanation explain(BasicStats stats, Explanation freq, double docLen) {
        return briefly(this, stats, freq, docLen);
      }

      @Override
      public String toString() {
        return model.toString();
      }
    };
  }

  /** Only scores matter here, and checking full explanations is most of a round's time. */
  static Explanation briefly(SimilarityBase model, BasicStats stats, Explanation freq, double len) {
    return Explanation.match((float) model.score(stats, freq.getValue().doubleValue(), len), "s");
  }

  private static boolean promisesCheck(String source) {
    Matcher javadoc = Pattern.compile("(?s)/\\*\\*.*?\\*/").matcher(source);
    while (javadoc.find()) {
      if (javadoc.group().contains("rarer")) {
        return true;
      }
    }
    return false;
  }

  /** Lucene's suite for one Similarity. */
  static final class Suite extends BaseSimilarityTestCase {
    private final Similarity similarity;
    private final boolean favorsRareTerms;
    private boolean started;

    Suite(Similarity similarity, boolean favorsRareTerms) {
      this.similarity = similarity;
      this.favorsRareTerms = favorsRareTerms;
    }

    // No @Override: only option D adds this hook, and the others never call it.
    @SuppressWarnings("unused")
    protected boolean rarerTermsNeverScoreLower(Similarity drawn) {
      return favorsRareTerms;
    }

    @Override
    protected Similarity getSimilarity(Random random) {
      if (started) {
        throw new RoundOver();
      }
      started = true;
      return similarity;
    }

    /** Further rounds are meant to vary the parameters, which are fixed here. */
    void runOneRound() throws Exception {
      try {
        testRandomScoring();
      } catch (
          @SuppressWarnings("unused")
          RoundOver expected) {
        // The first round passed.
      }
    }
  }

  @SuppressWarnings("serial")
  private static final class RoundOver extends RuntimeException {}
}
