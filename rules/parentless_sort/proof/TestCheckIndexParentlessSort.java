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
import java.util.Arrays;
import org.apache.lucene.codecs.simpletext.SimpleTextCodec;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;

public class TestCheckIndexParentlessSort extends LuceneTestCase {
  private static final Sort UP = new Sort(new SortField("rank", SortField.Type.LONG));
  private static final Sort DOWN = new Sort(new SortField("rank", SortField.Type.LONG, true));

  public void testNoParentLeft() throws IOException {
    Throwable error = sortError(true, UP);
    if (error != null) {
      throw new AssertionError("a segment without parents failed the sort test", error);
    }
  }

  public void testParentsAreStillCompared() throws IOException {
    assertNull("wrong verdict on the parents' order", sortError(false, UP));
    assertNotNull("wrong verdict on the parents' order", sortError(false, DOWN));
  }

  /** Writes two blocks in ascending order, and tests them against the given sort. */
  private static Throwable sortError(boolean deleteParents, Sort claimed) throws IOException {
    // SimpleText, since the default codec lets an exhausted iterator be stepped again.
    IndexWriterConfig config = new IndexWriterConfig().setCodec(new SimpleTextCodec());
    config.setIndexSort(UP).setParentField("parent");
    try (Directory dir = new ByteBuffersDirectory()) {
      try (IndexWriter w = new IndexWriter(dir, config)) {
        for (int rank = 0; rank < 2; rank++) {
          Document parent = new Document();
          parent.add(new StringField("kind", "parent", Field.Store.NO));
          parent.add(new NumericDocValuesField("rank", rank));
          w.addDocuments(Arrays.asList(new Document(), parent));
        }
        w.commit();
        if (deleteParents) {
          w.deleteDocuments(new Term("kind", "parent"));
          w.forceMerge(1);
        }
      }
      try (DirectoryReader reader = DirectoryReader.open(dir)) {
        CodecReader segment = (CodecReader) getOnlyLeafReader(reader);
        assertEquals(deleteParents ? 2 : 4, segment.maxDoc());
        return CheckIndex.testSort(segment, claimed, null, false).error;
      }
    }
  }
}
