package org.apache.lucene.search.similarities;

import java.util.Random;
import org.apache.lucene.tests.search.similarities.BaseSimilarityTestCase;

public class TestIndriDirichletSimilarity extends BaseSimilarityTestCase {

  @Override
  protected Similarity getSimilarity(Random random) {
    return new IndriDirichletSimilarity(1 + random.nextInt(5000));
  }
}
