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
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.lucene.document.Document;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;
import org.apache.lucene.util.NamedThreadFactory;
import org.apache.lucene.util.ThreadInterruptedException;

public class TestCheckIndexInterrupts extends LuceneTestCase {

  public void testInterruptWhileWaitingForSegment() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(1, new NamedThreadFactory("stuck"));
    try (Directory dir = twoSegments();
        CheckIndex checker = checker(dir, new ByteArrayOutputStream())) {
      Thread.currentThread().interrupt();
      expectThrows(ThreadInterruptedException.class, () -> checker.checkIndex(null, pool));
      assertTrue("the interrupt was swallowed", Thread.interrupted());
    } finally {
      Thread.interrupted();
      pool.shutdownNow();
      pool.awaitTermination(1, TimeUnit.MINUTES);
    }
  }

  public void testInterruptWhilePoolShutsDown() throws Exception {
    OutputStream interruptsOnFirstResult =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            if (new String(bytes, offset, length, StandardCharsets.UTF_8).contains("name=_0")) {
              Thread.currentThread().interrupt();
            }
          }
        };
    try (Directory dir = twoSegments();
        CheckIndex checker = checker(dir, interruptsOnFirstResult)) {
      // _0 ends the check while _1 keeps the pool busy, so the shutdown always has to wait.
      dir.deleteFile("_0.cfs");
      checker.setFailFast(true);
      checker.setThreadCount(2);
      expectThrows(CheckIndex.CheckIndexException.class, checker::checkIndex);
      assertTrue("the interrupt was swallowed", Thread.interrupted());
    } finally {
      Thread.interrupted();
    }
  }

  /** A checker whose check of segment _1 hangs until its thread is interrupted. */
  private static CheckIndex checker(Directory dir, OutputStream log) throws IOException {
    Directory stuck =
        new FilterDirectory(dir) {
          @Override
          public IndexInput openInput(String name, IOContext context) throws IOException {
            if (name.equals("_1.cfs")) {
              try {
                new CountDownLatch(1).await(30, TimeUnit.SECONDS);
              } catch (InterruptedException e) {
                throw new IOException(e);
              }
            }
            return super.openInput(name, context);
          }
        };
    CheckIndex checker = new CheckIndex(stuck);
    checker.setInfoStream(new PrintStream(log, true, "UTF-8"));
    return checker;
  }

  private static Directory twoSegments() throws IOException {
    Directory dir = new ByteBuffersDirectory();
    IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
    try (IndexWriter w = new IndexWriter(dir, config.setMergePolicy(NoMergePolicy.INSTANCE))) {
      w.addDocument(new Document());
      w.flush();
      w.addDocument(new Document());
    }
    return dir;
  }
}
