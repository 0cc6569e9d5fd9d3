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

import java.io.IOException;
import org.apache.lucene.codecs.memory.DirectPostingsFormat;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;

public class TestCheckIndexSeekByOrd extends LuceneTestCase {

  public void testWrongSeekAfterDeletedTerms() throws IOException {
    assertWrongSeekIsReported("b");
  }

  public void testWrongSeekAmongDeletedTerms() throws IOException {
    assertWrongSeekIsReported("a");
  }

  public void testSoundSeeks() throws IOException {
    assertNull("sound seeks were rejected", check("none"));
  }

  private static void assertWrongSeekIsReported(String field) throws IOException {
    Throwable error = check(field);
    assertNotNull("a seek to the wrong ord was accepted", error);
    assertTrue(error.toString(), error.toString().contains("seek to ord 1"));
  }

  /** Checks fields a and b, with three terms each. Only a deleted document has a. */
  private static Throwable check(String faulty) throws IOException {
    try (Directory dir = new ByteBuffersDirectory()) {
      IndexWriterConfig config = new IndexWriterConfig().setMergePolicy(NoMergePolicy.INSTANCE);
      config.setCodec(TestUtil.alwaysPostingsFormat(new DirectPostingsFormat()));
      try (IndexWriter w = new IndexWriter(dir, config)) {
        for (String field : new String[] {"a", "b"}) {
          Document doc = new Document();
          doc.add(new TextField(field, "x y z", Field.Store.NO));
          w.addDocument(doc);
        }
        w.deleteDocuments(new Term("a", "x"));
      }
      try (DirectoryReader reader = DirectoryReader.open(dir)) {
        LeafReader leaf = new WrongOrd(getOnlyLeafReader(reader), faulty);
        return CheckIndex.testPostings(SlowCodecReaderWrapper.wrap(leaf), null).error;
      }
    }
  }

  /** In one of its fields, a seek to ord 1 lands on ord 0. */
  private static class WrongOrd extends FilterLeafReader {
    private final String faulty;

    WrongOrd(LeafReader in, String faulty) {
      super(in);
      this.faulty = faulty;
    }

    @Override
    //#if since 11.0
    public Terms terms(String field) {
    //#else
    public Terms terms(String field) throws IOException {
    //#endif
      return new FilterTerms(in.terms(field)) {
        @Override
        public TermsEnum iterator() throws IOException {
          return new FilterTermsEnum(in.iterator()) {
            @Override
            public void seekExact(long ord) throws IOException {
              in.seekExact(ord == 1 && field.equals(faulty) ? 0 : ord);
            }
          };
        }
      };
    }

    @Override
    public CacheHelper getCoreCacheHelper() {
      return null;
    }

    @Override
    public CacheHelper getReaderCacheHelper() {
      return null;
    }
  }
}
