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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;

public class TestCheckIndexSegmentOrder extends LuceneTestCase {

  public void testExorciseKeepsOrder() throws IOException {
    try (Directory dir = shrinkingSegments();
        CheckIndex checker = concurrentChecker(dir)) {
      dir.deleteFile("_1.cfs");
      checker.exorciseIndex(checker.checkIndex());
      List<String> kept = new ArrayList<>();
      for (SegmentCommitInfo segment : SegmentInfos.readLatestCommit(dir)) {
        kept.add(segment.info.name);
      }
      assertEquals("segments after the repair", Arrays.asList("_0", "_2", "_3"), kept);
    }
  }

  public void testOnlyChosenSegmentIsRecorded() throws IOException {
    try (Directory dir = shrinkingSegments();
        CheckIndex checker = concurrentChecker(dir)) {
      CheckIndex.Status status = checker.checkIndex(Arrays.asList("_2"));
      assertEquals("segments recorded", 1, status.segmentInfos.size());
      assertEquals("segments recorded", "_2", status.segmentInfos.get(0).name);
    }
  }

  /** Four segments, each smaller than the one before. */
  private static Directory shrinkingSegments() throws IOException {
    Directory dir = new ByteBuffersDirectory();
    IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
    try (IndexWriter w = new IndexWriter(dir, config.setMergePolicy(NoMergePolicy.INSTANCE))) {
      for (int kilobytes = 4; kilobytes > 0; kilobytes--) {
        byte[] noise = new byte[1024 * kilobytes];
        random().nextBytes(noise);
        Document doc = new Document();
        doc.add(new StoredField("noise", noise));
        w.addDocument(doc);
        w.flush();
      }
    }
    return dir;
  }

  private static CheckIndex concurrentChecker(Directory dir) throws IOException {
    CheckIndex checker = new CheckIndex(dir);
    checker.setThreadCount(2);
    checker.setInfoStream(new PrintStream(new ByteArrayOutputStream(), false, "UTF-8"));
    return checker;
  }
}
