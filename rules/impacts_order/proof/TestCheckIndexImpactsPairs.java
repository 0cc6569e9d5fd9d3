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

import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.tests.util.LuceneTestCase;

/** Tries every pair of sorted levels over four frequencies and four norms: 69 times 69. */
public class TestCheckIndexImpactsPairs extends LuceneTestCase {

  /** In unsigned order. */
  private static final int[] NORMS = {1, 2, 3, -1};

  public void testCoveredLevels() {
    for (int[][] pair : pairs(true)) {
      assertNull("sound impacts were rejected", TestCheckIndexImpactsOrder.check(pair));
    }
  }

  public void testUncoveredLevels() {
    for (int[][] pair : pairs(false)) {
      String complaint = TestCheckIndexImpactsOrder.check(pair);
      assertNotNull("malformed impacts were accepted", complaint);
      assertTrue(complaint, complaint.contains("no impact on level 1"));
    }
  }

  private static List<int[][]> pairs(boolean covered) {
    List<int[]> levels = new ArrayList<>();
    extend(new int[0], 1, 0, levels);
    assertEquals(69, levels.size());
    List<int[][]> pairs = new ArrayList<>();
    for (int[] lower : levels) {
      for (int[] higher : levels) {
        if (covers(higher, lower) == covered) {
          pairs.add(new int[][] {lower, higher});
        }
      }
    }
    return pairs;
  }

  private static void extend(int[] start, int minFreq, int minNorm, List<int[]> levels) {
    for (int freq = minFreq; freq <= 4; freq++) {
      for (int norm = minNorm; norm < NORMS.length; norm++) {
        int[] level = new int[start.length + 2];
        System.arraycopy(start, 0, level, 0, start.length);
        level[start.length] = freq;
        level[start.length + 1] = NORMS[norm];
        levels.add(level);
        extend(level, freq + 1, norm + 1, levels);
      }
    }
  }

  private static boolean covers(int[] higher, int[] lower) {
    for (int i = 0; i < lower.length; i += 2) {
      boolean found = false;
      for (int j = 0; j < higher.length; j += 2) {
        found |= higher[j] >= lower[i] && Long.compareUnsigned(higher[j + 1], lower[i + 1]) <= 0;
      }
      if (found == false) {
        return false;
      }
    }
    return true;
  }
}
