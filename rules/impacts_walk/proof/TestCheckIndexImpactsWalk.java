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

public class TestCheckIndexImpactsWalk extends LuceneTestCase {

  public void testNameWithOddHash() throws IOException {
    assertOvershootIsReported("a");
  }

  public void testNameWithEvenHash() throws IOException {
    assertOvershootIsReported("b");
  }

  private static void assertOvershootIsReported(String field) throws IOException {
    Throwable error;
    try (Directory dir = new ByteBuffersDirectory()) {
      IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
      try (IndexWriter w = new IndexWriter(dir, config)) {
        Document doc = new Document();
        doc.add(new StringField(field, "x", Field.Store.NO));
        // More than the longest jump, which is 512.
        for (int i = 0; i < 600; i++) {
          w.addDocument(doc);
        }
      }
      try (DirectoryReader reader = DirectoryReader.open(dir)) {
        LeafReader leaf = new Overshooting(getOnlyLeafReader(reader));
        error = CheckIndex.testPostings(SlowCodecReaderWrapper.wrap(leaf), null).error;
      }
    }
    assertNotNull("impacts that overshoot were accepted", error);
    assertTrue(error.toString(), error.toString().contains("Impacts do not advance"));
  }

  /** Its impacts advance one document too far. Its postings are sound. */
  private static class Overshooting extends FilterLeafReader {
    Overshooting(LeafReader in) {
      super(in);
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
            public ImpactsEnum impacts(int flags) throws IOException {
              return new SlowImpactsEnum(overshoot(in.postings(null, flags)));
            }
          };
        }
      };
    }

    private static PostingsEnum overshoot(PostingsEnum postings) {
      return new FilterPostingsEnum(postings) {
        @Override
        public int advance(int target) throws IOException {
          return in.advance(target) == NO_MORE_DOCS ? NO_MORE_DOCS : in.nextDoc();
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
