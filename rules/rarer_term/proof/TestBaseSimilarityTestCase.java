/*
 * Licensed to the Apache Software Foundation (ASF) under one or more
 * contributor license agreements.  See the NOTICE file distributed with
 * this work for additional information regarding copyright ownership.
 * The ASF licenses this file to You under the Apache License, Version 2.0
 * (the "License"); you may not use this file except in compliance with
 * the License.  You may obtain a copy of the License at
 *
 *     http://www.apache.org/licenses/LICENSE-2.0
 *
 * Unless required by applicable law or agreed to in writing, software
 * distributed under the License is distributed on an "AS IS" BASIS,
 * WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
 * See the License for the specific language governing permissions and
 * limitations under the License.
 */
package org.apache.lucene.search.similarities;

import java.util.Random;
import org.apache.lucene.tests.search.similarities.BaseSimilarityTestCase;
import org.apache.lucene.tests.util.LuceneTestCase;

@LuceneTestCase.SuppressSysoutChecks(bugUrl = "the suite prints the scores that it rejects")
public class TestBaseSimilarityTestCase extends LuceneTestCase {

  public void testRarerTermMustNotScoreLower() {
    BaseSimilarityTestCase suite =
        new BaseSimilarityTestCase() {
          @Override
          protected Similarity getSimilarity(Random random) {
            return new InvertedIdfSimilarity();
          }
        };
    AssertionError error =
        expectThrows(
            AssertionError.class, "an inverted IDF was accepted", suite::testRandomScoring);
    // Of the suite's checks, only the one for rarer terms compares the statistics of two terms.
    String message = String.valueOf(error.getMessage());
    assertTrue(message, message.matches("score\\(.*docFreq=.* < score\\(.*docFreq=.*"));
  }

  /** Valid, except that it favors common terms. */
  static class InvertedIdfSimilarity extends SimilarityBase {
    @Override
    protected double score(BasicStats stats, double freq, double docLen) {
      return stats.getBoost() * stats.getDocFreq();
    }

    @Override
    public String toString() {
      return "InvertedIdf";
    }
  }
}
