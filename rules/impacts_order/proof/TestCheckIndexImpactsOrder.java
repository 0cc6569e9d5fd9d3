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

//#if since 10.4
//#else
import java.util.ArrayList;
import java.util.List;
//#endif
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.tests.util.LuceneTestCase;

public class TestCheckIndexImpactsOrder extends LuceneTestCase {

  public void testUnsortedLevel() {
    assertRejected("not ordered", new int[] {1, 1, 4, 2, 3, 3});
    assertRejected("not ordered", new int[] {1, 1, 2, 4, 3, 3});
    assertRejected("not ordered", new int[] {1, 1, 2, 2, 2, 2});
  }

  public void testUncoveredImpact() {
    assertRejected("no impact on level 1", new int[] {1, 1, 4, 4}, new int[] {1, 1, 3, 3});
    assertRejected("no impact on level 1", new int[] {1, 1, 4, 4}, new int[] {1, 1, 4, 5});
    assertRejected("no impact on level 1", new int[] {2, 1}, new int[] {1, 1});
  }

  /** Checks the levels, lowest first, and returns the complaint or null. See {@link Levels}. */
  static String check(int[]... levels) {
    try {
      CheckIndex.checkImpacts(new Levels(levels), 0);
      return null;
    } catch (RuntimeException e) {
      return e.toString();
    }
  }

  private static void assertRejected(String reason, int[]... levels) {
    String complaint = check(levels);
    assertNotNull("malformed impacts were accepted", complaint);
    assertTrue(complaint, complaint.contains(reason));
  }

  /** Each level lists a frequency, its norm, the next frequency, and so on. */
  private static class Levels extends Impacts {
    private final int[][] levels;

    Levels(int[][] levels) {
      this.levels = levels;
    }

    @Override
    public int numLevels() {
      return levels.length;
    }

    @Override
    public int getDocIdUpTo(int level) {
      return DocIdSetIterator.NO_MORE_DOCS;
    }

    @Override
    //#if since 10.4
    public FreqAndNormBuffer getImpacts(int level) {
      FreqAndNormBuffer impacts = new FreqAndNormBuffer();
      for (int i = 0; i < levels[level].length; i += 2) {
        impacts.add(levels[level][i], levels[level][i + 1]);
      }
    //#else
    public List<Impact> getImpacts(int level) {
      List<Impact> impacts = new ArrayList<>();
      for (int i = 0; i < levels[level].length; i += 2) {
        impacts.add(new Impact(levels[level][i], levels[level][i + 1]));
      }
    //#endif
      return impacts;
    }
  }
}
