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

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.lucene.document.Document;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;

public class TestCheckIndexUnreadableSize extends LuceneTestCase {

  public void testMissingFileAmongManySegments() throws IOException {
    // List.sort only notices an inconsistent order when it merges runs: from 32 elements on.
    try (Directory dir = segments(32)) {
      dir.deleteFile("_k.cfs");
      CheckIndex.Status status = check(dir, new ByteArrayOutputStream());
      assertEquals(32, status.segmentInfos.size());
      assertEquals(1, status.numBadSegments);
      for (CheckIndex.Status.SegmentInfoStatus segment : status.segmentInfos) {
        assertEquals(segment.name, segment.name.equals("_k"), segment.error != null);
      }
    }
  }

  public void testSmallestSegmentIsPrintedFirst() throws IOException {
    try (Directory dir = segments(17)) {
      ByteArrayOutputStream log = new ByteArrayOutputStream();
      assertTrue(check(dir, log).clean);
      assertTrue("not printed by size", log.toString("UTF-8").contains("17 of 17: name=_f "));
    }
  }

  private static CheckIndex.Status check(Directory dir, ByteArrayOutputStream log)
      throws IOException {
    try (CheckIndex checker = new CheckIndex(withRisingSizes(dir))) {
      checker.setThreadCount(2);
      checker.setInfoStream(new PrintStream(log, true, "UTF-8"));
      return checker.checkIndex();
    }
  }

  /** Segments seem to grow, and start again after 16, whatever the codec really wrote. */
  private static Directory withRisingSizes(Directory dir) {
    return new FilterDirectory(dir) {
      @Override
      public long fileLength(String name) throws IOException {
        super.fileLength(name); // throws if the file is missing
        String number = IndexFileNames.parseSegmentName(name).substring(1);
        return 1 + Long.parseLong(number, Character.MAX_RADIX) % 16;
      }
    };
  }

  private static Directory segments(int count) throws IOException {
    Directory dir = new ByteBuffersDirectory();
    IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
    try (IndexWriter w = new IndexWriter(dir, config.setMergePolicy(NoMergePolicy.INSTANCE))) {
      for (int i = 0; i < count; i++) {
        w.addDocument(new Document());
        w.flush();
      }
    }
    return dir;
  }
}
