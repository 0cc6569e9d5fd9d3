package org.apache.lucene.search.similarities;

public class TestBasicModelG extends BasicModelTestCase {

  @Override
  BasicModel subject() {
    return new BasicModelG();
  }
}
