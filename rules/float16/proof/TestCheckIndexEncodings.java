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
import org.apache.lucene.document.KnnByteVectorField;
import org.apache.lucene.document.KnnFloat16VectorField;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;

public class TestCheckIndexEncodings extends LuceneTestCase {

  public void testValidIndex() throws IOException {
    VectorSimilarityFunction similarity = VectorSimilarityFunction.EUCLIDEAN;
    try (Directory dir = new ByteBuffersDirectory()) {
      try (IndexWriter w = new IndexWriter(dir, new IndexWriterConfig())) {
        for (byte i = 1; i <= 20; i++) {
          Document doc = new Document();
          doc.add(new StringField("id", Integer.toString(i), Field.Store.NO));
          doc.add(new KnnByteVectorField("byte", new byte[] {i, 1}, similarity));
          doc.add(new KnnFloatVectorField("float", new float[] {i, 1}, similarity));
          short[] halves = {Float.floatToFloat16(i), Float.floatToFloat16(1)};
          doc.add(new KnnFloat16VectorField(i == 1 ? "gone" : "half", halves, similarity));
          w.addDocument(doc);
          if (i == 10) {
            w.commit();
          }
        }
        // The merge leaves a FLOAT16 field that has no vectors.
        w.deleteDocuments(new Term("id", "1"));
        w.forceMerge(1);
        w.deleteDocuments(new Term("id", "2"));
      }
      try (CheckIndex checker = new CheckIndex(dir)) {
        checker.setLevel(CheckIndex.Level.MIN_LEVEL_FOR_SLOW_CHECKS);
        assertTrue("a valid index was reported broken", checker.checkIndex().clean);
      }
    }
  }
}
