package org.apache.lucene.search.similarities;

public class TestDistributionSPL extends DistributionTestCase {

  @Override
  Distribution subject() {
    return new DistributionSPL();
  }
}
