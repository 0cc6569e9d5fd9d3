package org.apache.solr.search.similarities;

import org.apache.lucene.search.similarities.Similarity;

/** A fixture for Solr's class in the 8.x tree, which shares only its name with Lucene's. */
public abstract class BaseSimilarityTestCase {

  protected abstract Similarity configuredFor(String field);

  protected <T extends Similarity> T configuredFor(String field, Class<T> type) {
    return type.cast(configuredFor(field));
  }
}
