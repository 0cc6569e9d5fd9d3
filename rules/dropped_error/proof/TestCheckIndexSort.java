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
import org.apache.lucene.document.Field;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;

public class TestCheckIndexSort extends LuceneTestCase {

  public void testBrokenIndexSort() throws IOException {
    // Not newDirectory(), which would run CheckIndex on the broken index when it is closed.
    try (Directory dir = new ByteBuffersDirectory()) {
      Sort sort = new Sort(new SortField("rank", SortField.Type.LONG));
      try (IndexWriter w = new IndexWriter(dir, new IndexWriterConfig().setIndexSort(sort))) {
        for (int i = 0; i < 2; i++) {
          Document doc = new Document();
          doc.add(new StringField("id", Integer.toString(i), Field.Store.NO));
          doc.add(new NumericDocValuesField("rank", i));
          w.addDocument(doc);
        }
      }
      // A writer that is not told about the sort lets an update move the first document's key.
      try (IndexWriter w = new IndexWriter(dir, new IndexWriterConfig())) {
        w.updateNumericDocValue(new Term("id", "0"), "rank", 2);
      }
      try (CheckIndex checker = new CheckIndex(dir)) {
        //#if since 10.0
        checker.setLevel(CheckIndex.Level.MIN_LEVEL_FOR_INTEGRITY_CHECKS);
        //#endif
        checker.setInfoStream(new PrintStream(new ByteArrayOutputStream(), false, "UTF-8"));
        assertFalse("a broken sort was reported clean", checker.checkIndex().clean);
      }
    }
  }
}
