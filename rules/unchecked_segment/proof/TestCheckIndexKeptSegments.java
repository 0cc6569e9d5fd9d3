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

import static org.apache.lucene.index.TestCheckIndexUncheckedSegment.checkerOf;
import static org.apache.lucene.index.TestCheckIndexUncheckedSegment.failingToOpen;
import static org.apache.lucene.index.TestCheckIndexUncheckedSegment.segmentsOf;
import static org.apache.lucene.index.TestCheckIndexUncheckedSegment.threeSegments;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Arrays;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.tests.util.LuceneTestCase;

/** The other ways in which a sound segment fails, and what the operator is told. */
public class TestCheckIndexKeptSegments extends LuceneTestCase {

  public void testSegmentThatASubTestRejects() throws IOException {
    try (Directory dir = threeSegments();
        CheckIndex checker = checkerOf(dir)) {
      //#if since 10.0
      checker.setLevel(CheckIndex.Level.MIN_LEVEL_FOR_INTEGRITY_CHECKS);
      //#endif
      // With one thread, the sub-test prints its name straight to this stream.
      checker.setInfoStream(
          new PrintStream(new ByteArrayOutputStream(), true, "UTF-8") {
            @Override
            public void print(String text) {
              assertFalse("planted", text.contains("test: field norms"));
            }
          });
      CheckIndex.Status status = checker.checkIndex();
      assertEquals(3, status.numBadSegments);
      assertEquals("a sound segment was dropped", 0, status.totLoseDocCount);
    }
  }

  public void testReaderThatCannotBeClosed() throws IOException {
    try (Directory dir = threeSegments();
        CheckIndex checker = checkerOf(failingToClose(dir))) {
      dir.deleteFile("_2.cfs");
      CheckIndex.Status status = checker.checkIndex();
      assertEquals(2, status.numBadSegments);
      checker.exorciseIndex(status);
      assertEquals(Arrays.asList("_0", "_1"), segmentsOf(dir));
    }
  }

  public void testCommandLineSaysWhatItKeeps() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CheckIndex.Options options = CheckIndex.parseOptions(new String[] {"index", "-exorcise"});
    options.setOut(
        new PrintStream(bytes, true, "UTF-8") {
          @Override
          public void println(String line) {
            assertFalse("the countdown began", line.contains("YOU WILL LOSE DATA"));
            super.println(line);
          }
        });
    try (Directory dir = threeSegments();
        CheckIndex checker = checkerOf(failingToOpen(dir, new IOException("Map failed")))) {
      assertEquals(1, checker.doCheck(options));
    }
    String printed = bytes.toString("UTF-8");
    String lastLines = printed.substring(printed.indexOf("sec total"));
    assertTrue(
        "no cause in: " + printed, lastLines.contains("_1: java.io.IOException: Map failed"));
    assertFalse("a false threat in: " + printed, printed.contains("would remove reference"));
  }

  public void testBadCounterIsRepairedBesideAKeptSegment() throws IOException {
    try (Directory dir = threeSegments()) {
      SegmentInfos commit = SegmentInfos.readLatestCommit(dir);
      commit.counter = 0;
      commit.commit(dir);
      try (CheckIndex checker = checkerOf(failingToOpen(dir, new IOException("Map failed")))) {
        checker.exorciseIndex(checker.checkIndex());
      }
      assertEquals("not repaired", 3, SegmentInfos.readLatestCommit(dir).counter);
    }
  }

  private static Directory failingToClose(Directory dir) {
    return new FilterDirectory(dir) {
      @Override
      public IndexInput openInput(String name, IOContext context) throws IOException {
        IndexInput in = super.openInput(name, context);
        return name.equals("_1.cfs") ? new Unclosable(in) : in;
      }
    };
  }

  private static class Unclosable extends IndexInput {
    private final IndexInput in;

    Unclosable(IndexInput in) {
      super(in.toString());
      this.in = in;
    }

    @Override
    public void close() {
      throw new NoClassDefFoundError("planted in close");
    }

    @Override
    public IndexInput clone() {
      return in.clone();
    }

    @Override
    public IndexInput slice(String description, long offset, long length) throws IOException {
      return in.slice(description, offset, length);
    }

    @Override
    public long getFilePointer() {
      return in.getFilePointer();
    }

    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public long length() {
      return in.length();
    }

    @Override
    public byte readByte() throws IOException {
      return in.readByte();
    }

    @Override
    public void readBytes(byte[] into, int offset, int length) throws IOException {
      in.readBytes(into, offset, length);
    }
  }
}
