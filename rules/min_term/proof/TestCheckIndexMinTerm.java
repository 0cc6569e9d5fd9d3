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
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;
import org.apache.lucene.util.BytesRef;

public class TestCheckIndexMinTerm extends LuceneTestCase {

  public void testMinimumWithoutTermsInLaterField() throws IOException {
    Throwable error = check("c", new BytesRef("x"));
    assertNotNull("a minimum term without terms was accepted", error);
    assertTrue(error.toString(), error.toString().contains("we saw no terms"));
  }

  public void testFieldsWithoutLiveTerms() throws IOException {
    assertNull("a sound field was rejected", check("c", null));
    assertNull("a sound field was rejected", check("none", null));
  }

  /** Checks fields a, b and c, with one of them emptied. Only a deleted document has b. */
  private static Throwable check(String emptied, BytesRef bound) throws IOException {
    try (Directory dir = new ByteBuffersDirectory()) {
      IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
      try (IndexWriter w = new IndexWriter(dir, config.setMergePolicy(NoMergePolicy.INSTANCE))) {
        for (String field : new String[] {"a", "b", "c"}) {
          Document doc = new Document();
          doc.add(new StringField(field, "x", Field.Store.NO));
          w.addDocument(doc);
        }
        w.deleteDocuments(new Term("b", "x"));
      }
      try (DirectoryReader reader = DirectoryReader.open(dir)) {
        LeafReader leaf = new Emptied(getOnlyLeafReader(reader), emptied, bound);
        return CheckIndex.testPostings(SlowCodecReaderWrapper.wrap(leaf), null).error;
      }
    }
  }

  /** One of its fields has no terms, and gives the bound as its minimum and maximum. */
  private static class Emptied extends FilterLeafReader {
    private final String emptied;
    private final BytesRef bound;

    Emptied(LeafReader in, String emptied, BytesRef bound) {
      super(in);
      this.emptied = emptied;
      this.bound = bound;
    }

    @Override
    //#if since 11.0
    public Terms terms(String field) {
    //#else
    public Terms terms(String field) throws IOException {
    //#endif
      if (field.equals(emptied) == false) {
        return in.terms(field);
      }
      return new FilterTerms(in.terms(field)) {
        @Override
        public TermsEnum iterator() {
          return TermsEnum.EMPTY;
        }

        @Override
        public BytesRef getMin() {
          return bound;
        }

        @Override
        public BytesRef getMax() {
          return bound;
        }

        @Override
        public long size() {
          return 0;
        }

        @Override
        public int getDocCount() {
          return 0;
        }

        @Override
        public long getSumDocFreq() {
          return 0;
        }

        @Override
        public long getSumTotalTermFreq() {
          return 0;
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
