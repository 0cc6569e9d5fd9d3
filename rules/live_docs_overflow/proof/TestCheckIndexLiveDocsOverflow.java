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
package org.apache.lucene.index;

import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.FixedBitSet;

public class TestCheckIndexLiveDocsOverflow extends LuceneTestCase {

  public void testLargestSegment() {
    int live;
    try {
      live = CheckIndex.bitsCardinality(allButTheLast(IndexWriter.MAX_DOCS));
    } catch (AssertionError | IndexOutOfBoundsException e) {
      throw new AssertionError("could not count the live docs of a full segment", e);
    }
    assertEquals(IndexWriter.MAX_DOCS - 1, live);
  }

  public void testSmallSegments() {
    for (int maxDoc : new int[] {1, 1023, 1024, 1025, 2048, 5000}) {
      assertEquals("wrong count", maxDoc - 1, CheckIndex.bitsCardinality(allButTheLast(maxDoc)));
    }
  }

  /** Live docs that take no memory: a bit set for the largest segment would take 256 MB. */
  private static Bits allButTheLast(int maxDoc) {
    return new Bits() {
      @Override
      public boolean get(int doc) {
        return doc != maxDoc - 1;
      }

      @Override
      public int length() {
        return maxDoc;
      }

      @Override
      public void applyMask(FixedBitSet batch, int offset) {
        int deleted = maxDoc - 1 - offset;
        if (deleted < batch.length()) {
          batch.clear(deleted);
        }
      }
    };
  }
}
