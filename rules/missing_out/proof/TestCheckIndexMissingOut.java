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
import java.io.PrintStream;
import org.apache.lucene.document.Document;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;

public class TestCheckIndexMissingOut extends LuceneTestCase {

  public void testSoundIndexWithoutStream() throws Exception {
    assertEquals(0, exitCode(false, null));
  }

  public void testDamagedIndexWithoutStream() throws Exception {
    assertEquals(1, exitCode(true, null));
  }

  public void testStreamGetsTheWarning() throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    assertEquals(1, exitCode(true, new PrintStream(bytes, true, "UTF-8")));
    String printed = bytes.toString("UTF-8");
    assertTrue("no warning in: " + printed, printed.contains("1 documents would be lost"));
  }

  private static int exitCode(boolean isDamaged, PrintStream out) throws Exception {
    // Not newDirectory(), which would run CheckIndex on the broken index when it is closed.
    try (Directory dir = new ByteBuffersDirectory()) {
      IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
      try (IndexWriter w = new IndexWriter(dir, config.setUseCompoundFile(false))) {
        w.addDocument(new Document());
      }
      if (isDamaged) {
        dir.deleteFile("_0.fdt");
      }
      CheckIndex.Options options = CheckIndex.parseOptions(new String[] {"index"});
      //#if since 8.11
      options.threadCount = 2; // the default depends on the machine
      //#endif
      if (out != null) {
        options.setOut(out);
      }
      try (CheckIndex checker = new CheckIndex(dir)) {
        return checker.doCheck(options);
      } catch (NullPointerException e) {
        throw new AssertionError("doCheck gave no exit code", e);
      }
    }
  }
}
