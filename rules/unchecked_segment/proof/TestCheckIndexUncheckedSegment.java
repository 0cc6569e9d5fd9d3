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
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.codecs.PostingsFormat;
import org.apache.lucene.document.Document;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;
import org.apache.lucene.util.IOUtils;

public class TestCheckIndexUncheckedSegment extends LuceneTestCase {

  public void testFileThatCannotBeOpened() throws IOException {
    Throwable[] causes = {
      new AccessDeniedException("_1.cfs"),
      new NoSuchFileException("_1.cfs"),
      new CorruptIndexException("planted", "_1.cfs"),
      new NullPointerException("planted"),
      new OutOfMemoryError("planted"),
      expectThrows(IllegalArgumentException.class, () -> PostingsFormat.forName("Missing"))
    };
    for (Throwable cause : causes) {
      try (Directory dir = threeSegments();
          CheckIndex checker = checkerOf(failingToOpen(dir, cause))) {
        dir.createOutput("_1.cfs.bad", IOContext.DEFAULT).close(); // not one of the commit's files
        CheckIndex.Status status = checker.checkIndex();
        assertFalse(status.clean);
        assertEquals("a sound segment was dropped", 0, status.totLoseDocCount);
        IOException refusal = expectThrows(IOException.class, () -> checker.exorciseIndex(status));
        assertTrue(refusal.getMessage(), refusal.getMessage().contains(cause.toString()));
        assertEquals(Arrays.asList("_0", "_1", "_2"), segmentsOf(dir));
      }
    }
  }

  public void testSoundSegmentStaysBesideDamage() throws IOException {
    try (Directory dir = threeSegments();
        CheckIndex checker = checkerOf(failingToOpen(dir, new IOException("Map failed")))) {
      dir.deleteFile("_0.cfs");
      CheckIndex.Status status = checker.checkIndex();
      checker.exorciseIndex(status);
      assertEquals("a sound segment was dropped", Arrays.asList("_1", "_2"), segmentsOf(dir));
      assertEquals(1, status.totLoseDocCount);
    }
  }

  public void testDamageIsRepaired() throws IOException {
    for (int length : new int[] {0, 1000}) {
      try (Directory dir = threeSegments();
          CheckIndex checker = checkerOf(dir)) {
        dir.deleteFile("_1.cfs");
        try (IndexOutput out = dir.createOutput("_1.cfs", IOContext.DEFAULT)) {
          out.writeBytes(new byte[length], length);
        }
        checker.exorciseIndex(checker.checkIndex());
        assertEquals("not repaired", Arrays.asList("_0", "_2"), segmentsOf(dir));
      }
    }
  }

  /** With several threads, the segments are recorded in the order of their sizes. */
  static CheckIndex checkerOf(Directory dir) throws IOException {
    CheckIndex checker = new CheckIndex(dir);
    checker.setInfoStream(new PrintStream(new ByteArrayOutputStream(), true, "UTF-8"));
    //#if since 8.11
    checker.setThreadCount(1);
    //#endif
    return checker;
  }

  static Directory failingToOpen(Directory dir, Throwable cause) {
    return new FilterDirectory(dir) {
      @Override
      public IndexInput openInput(String name, IOContext context) throws IOException {
        if (name.equals("_1.cfs")) {
          throw IOUtils.rethrowAlways(cause);
        }
        return super.openInput(name, context);
      }
    };
  }

  static List<String> segmentsOf(Directory dir) throws IOException {
    List<String> names = new ArrayList<>();
    SegmentInfos.readLatestCommit(dir).forEach(segment -> names.add(segment.info.name));
    return names;
  }

  /** Not newDirectory(), which would run CheckIndex on the broken index when it is closed. */
  static Directory threeSegments() throws IOException {
    Directory dir = new ByteBuffersDirectory();
    IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
    try (IndexWriter w = new IndexWriter(dir, config.setMergePolicy(NoMergePolicy.INSTANCE))) {
      for (int i = 0; i < 3; i++) {
        w.addDocument(new Document());
        w.flush();
      }
    }
    return dir;
  }
}
