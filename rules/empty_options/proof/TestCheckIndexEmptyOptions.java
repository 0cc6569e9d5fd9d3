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
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;

public class TestCheckIndexEmptyOptions extends LuceneTestCase {

  public void testNewOptionsCheckEverySegment() throws Exception {
    assertEquals("new Options() missed the damage", 1, exitCode(new CheckIndex.Options()));
  }

  public void testParsedOptionsKeepTheirChoice() throws Exception {
    assertEquals("wrong segments checked", 1, exitCode(parse("index")));
    assertEquals("wrong segments checked", 0, exitCode(parse("index", "-segment", "_0")));
    assertEquals("wrong segments checked", 1, exitCode(parse("index", "-segment", "_1")));
  }

  private static CheckIndex.Options parse(String... args) {
    return CheckIndex.parseOptions(args);
  }

  /** Checks an index in which segment _0 is sound, and _1 has lost a file. */
  private static int exitCode(CheckIndex.Options options) throws IOException, InterruptedException {
    // Not newDirectory(), which would run CheckIndex on the broken index when it is closed.
    try (Directory dir = new ByteBuffersDirectory()) {
      IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
      config.setUseCompoundFile(false).setMergePolicy(NoMergePolicy.INSTANCE);
      try (IndexWriter w = new IndexWriter(dir, config)) {
        w.addDocument(new Document());
        w.commit();
        w.addDocument(new Document());
      }
      dir.deleteFile("_1.fdt");
      options.setOut(new PrintStream(new ByteArrayOutputStream(), false, "UTF-8"));
      try (CheckIndex checker = new CheckIndex(dir)) {
        return checker.doCheck(options);
      }
    }
  }
}
