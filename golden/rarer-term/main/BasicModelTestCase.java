package org.apache.lucene.search.similarities;

import java.util.Random;
import org.apache.lucene.tests.search.similarities.BaseSimilarityTestCase;

public abstract class BasicModelTestCase extends BaseSimilarityTestCase {

  abstract BasicModel subject();

  @Override
  protected Similarity getSimilarity(Random random) {
    Normalization length = random.nextBoolean() ? new NormalizationH1() : new NormalizationH3();
    return new DFRSimilarity(subject(), new AfterEffectB(), length);
  }
}
