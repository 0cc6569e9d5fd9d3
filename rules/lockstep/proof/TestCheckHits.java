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
package org.apache.lucene.search;

import java.io.IOException;
//#if since 9.0
//#else
//#if since 8.8
import java.util.Arrays;
//#endif
//#endif
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.search.CheckHits;
import org.apache.lucene.tests.util.LuceneTestCase;

public class TestCheckHits extends LuceneTestCase {

  /** With minimumNumberShouldMatch, TOP_SCORES may visit a candidate that COMPLETE skips. */
  public void testCheckTopScoresWithMinShouldMatch() throws IOException {
    Query query =
        new BooleanQuery.Builder()
            .add(new TermQuery(new Term("f", "a")), Occur.SHOULD)
            .add(new TermQuery(new Term("f", "b")), Occur.SHOULD)
            //#if since 10.1
            .add(new TermQuery(new Term("f", "c")), Occur.SHOULD)
            //#else
            .add(new BoostQuery(new TermQuery(new Term("f", "c")), 10), Occur.SHOULD)
            //#endif
            .setMinimumNumberShouldMatch(2)
            .build();
    //#if since 10.1
    String[] texts = {"c", "a b"};
    //#else
    //#if since 9.0
    String[] texts = {"a b c", "c"};
    //#else
    //#if since 8.8
    String[] texts = new String[101];
    Arrays.fill(texts, "a b c");
    texts[100] = "c";
    //#else
    query =
        new BooleanQuery.Builder()
            .add(query, Occur.MUST)
            .add(new TermQuery(new Term("f", "d")), Occur.SHOULD)
            .build();
    String[] texts = {"a b", "c d"};
    //#endif
    //#endif
    //#endif
    try (Directory dir = newDirectory();
        IndexWriter w = new IndexWriter(dir, new IndexWriterConfig())) {
      for (String text : texts) {
        Document doc = new Document();
        doc.add(new TextField("f", text, Field.Store.NO));
        w.addDocument(doc);
      }
      try (DirectoryReader reader = DirectoryReader.open(w)) {
        CheckHits.checkTopScores(random(), query, new IndexSearcher(reader));
      }
    }
  }
}
