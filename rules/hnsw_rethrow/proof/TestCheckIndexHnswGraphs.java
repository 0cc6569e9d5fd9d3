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
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.store.ByteArrayDataOutput;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;
//#if option A
import org.apache.lucene.util.Version;
//#endif

public class TestCheckIndexHnswGraphs extends LuceneTestCase {
  static final int NUM_DOCS = 8;

  public void testNeighborsOutOfOrder() throws IOException {
    try (Directory dir = newIndex(2, 1)) {
      assertGraphTestFails(dir, "neighbors out of order");
    }
  }

  //#if option A
  public void testRepeatedNeighbor() throws IOException {
    try (Directory dir = newIndex(1, 1, 2)) {
      assertGraphTestFails(dir, "repeated neighbors");
    }
  }

  /** Lucene 10.1 could write a neighbor twice, and such a segment is valid. */
  public void testRepeatedNeighborInOldSegment() throws IOException {
    try (Directory dir = newIndex(1, 1, 2)) {
      setSegmentVersion(dir, Version.fromBits(10, 1, 0));
      assertTrue("a valid graph was reported broken", check(dir).clean);
    }
  }

  //#endif
  //#if option C
  public void testRepeatedNeighborIsAllowed() throws IOException {
    try (Directory dir = newIndex(1, 1, 2)) {
      assertTrue("a valid graph was reported broken", check(dir).clean);
    }
  }

  //#endif
  private static void assertGraphTestFails(Directory dir, String reason) throws IOException {
    CheckIndex.Status status = check(dir);
    assertFalse("a broken graph was reported clean", status.clean);
    Throwable error = status.segmentInfos.get(0).hnswGraphsStatus.error;
    assertNotNull("the graph test passed", error);
    assertTrue(error.toString(), error.getMessage().contains(reason));
  }

  private static CheckIndex.Status check(Directory dir) throws IOException {
    try (CheckIndex checker = new CheckIndex(dir)) {
      checker.setLevel(CheckIndex.Level.MIN_LEVEL_FOR_INTEGRITY_CHECKS);
      return checker.checkIndex();
    }
  }

  /** Returns an index of one segment, in whose graph node 0 has the given neighbors. */
  static Directory newIndex(int... neighbors) throws IOException {
    // Not newDirectory(), which would run CheckIndex on the broken index when it is closed.
    Directory dir = new ByteBuffersDirectory();
    IndexWriterConfig config =
        new IndexWriterConfig()
            .setCodec(TestUtil.alwaysKnnVectorsFormat(TestUtil.getDefaultKnnVectorsFormat()))
            //#if option A
            .setIndexCreatedVersionMajor(10)
            //#endif
            .setUseCompoundFile(false);
    try (IndexWriter writer = new IndexWriter(dir, config)) {
      // A star: node 0 is at the origin, and each other node is on its own axis.
      for (int i = 0; i < NUM_DOCS; i++) {
        float[] vector = new float[NUM_DOCS];
        vector[i] = i == 0 ? 0 : 1;
        Document doc = new Document();
        doc.add(new KnnFloatVectorField("vector", vector, VectorSimilarityFunction.EUCLIDEAN));
        writer.addDocument(doc);
      }
    }
    setNeighborsOfFirstNode(dir, neighbors);
    return dir;
  }

  /** Overwrites the first list in the graph file. Up to three neighbors are plain vInt deltas. */
  private static void setNeighborsOfFirstNode(Directory dir, int[] neighbors) throws IOException {
    String name = Arrays.stream(dir.listAll()).filter(f -> f.endsWith(".vex")).findAny().get();
    byte[] bytes;
    int start;
    try (IndexInput in = dir.openInput(name, IOContext.READONCE)) {
      start = CodecUtil.readIndexHeader(in).length;
      assertEquals("neighbors of node 0", NUM_DOCS - 1, in.readVInt());
      bytes = new byte[Math.toIntExact(in.length()) - CodecUtil.footerLength()];
      in.seek(0);
      in.readBytes(bytes, 0, bytes.length);
    }
    ByteArrayDataOutput list = new ByteArrayDataOutput(bytes, start, bytes.length - start);
    list.writeVInt(neighbors.length);
    int previous = 0;
    for (int neighbor : neighbors) {
      list.writeVInt(neighbor - previous);
      previous = neighbor;
    }
    dir.deleteFile(name);
    try (IndexOutput out = dir.createOutput(name, IOContext.DEFAULT)) {
      out.writeBytes(bytes, bytes.length);
      CodecUtil.writeFooter(out);
    }
  }
  //#if option A

  /** Makes the only segment claim that the given version wrote it. */
  static void setSegmentVersion(Directory dir, Version version) throws IOException {
    SegmentInfos commit = SegmentInfos.readLatestCommit(dir);
    String previousCommit = commit.getSegmentsFileName();
    SegmentInfo old = commit.info(0).info;
    SegmentInfo info =
        new SegmentInfo(
            dir,
            version,
            version,
            old.name,
            old.maxDoc(),
            false,
            false,
            old.getCodec(),
            old.getDiagnostics(),
            old.getId(),
            old.getAttributes(),
            null);
    info.setFiles(old.files());
    dir.deleteFile(IndexFileNames.segmentFileName(old.name, "", "si"));
    info.getCodec().segmentInfoFormat().write(dir, info, IOContext.DEFAULT);
    SegmentCommitInfo segment =
        new SegmentCommitInfo(info, 0, 0, -1, -1, -1, commit.info(0).getId());
    commit.clear();
    commit.add(segment);
    commit.commit(dir);
    // CheckIndex reads older commits too, and that one contradicts the new version.
    dir.deleteFile(previousCommit);
  }
  //#endif
}
