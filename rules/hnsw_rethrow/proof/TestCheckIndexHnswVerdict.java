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
import java.io.PrintStream;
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
import org.apache.lucene.util.Version;

/** Tests that the HNSW graph test counts towards the verdict of {@link CheckIndex}. */
public class TestCheckIndexHnswVerdict extends LuceneTestCase {
  private static final int NUM_DOCS = 8;

  public void testNeighborsOutOfOrder() throws IOException {
    try (Directory dir = newIndex()) {
      setNeighborsOfFirstNode(dir, 2, 1);
      assertBroken(dir, "out of order");
    }
  }

  /** Lucene 10.1 could write a neighbor twice, and such a segment is valid. */
  public void testRepeatedNeighborInOldSegment() throws IOException {
    try (Directory dir = newIndex()) {
      setNeighborsOfFirstNode(dir, 1, 1, 2);
      setSegmentVersion(dir, Version.fromBits(10, 1, 0));
      assertSurvivesExorcise(dir, null);
    }
  }

  static void assertBroken(Directory dir, String reason) throws IOException {
    try (CheckIndex checker = newChecker(dir)) {
      CheckIndex.Status status = checker.checkIndex();
      Throwable error = status.segmentInfos.get(0).hnswGraphsStatus.error;
      assertTrue("graph test reported " + error, String.valueOf(error).contains(reason));
      assertFalse("a broken graph was reported clean", status.clean);
      assertEquals(1, status.numBadSegments);
    }
  }

  static void assertSurvivesExorcise(Directory dir, PrintStream log) throws IOException {
    try (CheckIndex checker = newChecker(dir)) {
      checker.setInfoStream(log);
      CheckIndex.Status status = checker.checkIndex();
      checker.exorciseIndex(status);
      int docsLeft = SegmentInfos.readLatestCommit(dir).totalMaxDoc();
      assertEquals("documents left by exorcise", NUM_DOCS, docsLeft);
      assertTrue(status.clean);
    }
  }

  private static CheckIndex newChecker(Directory dir) throws IOException {
    CheckIndex checker = new CheckIndex(dir);
    checker.setLevel(CheckIndex.Level.MIN_LEVEL_FOR_INTEGRITY_CHECKS);
    return checker;
  }

  /** One segment whose graph is a star: node 0 at the origin, each other node on its own axis. */
  static Directory newIndex() throws IOException {
    // Not newDirectory(), which would run CheckIndex on the broken index when it is closed.
    Directory dir = new ByteBuffersDirectory();
    IndexWriterConfig config =
        new IndexWriterConfig()
            .setCodec(TestUtil.alwaysKnnVectorsFormat(TestUtil.getDefaultKnnVectorsFormat()))
            .setIndexCreatedVersionMajor(10)
            .setUseCompoundFile(false);
    try (IndexWriter writer = new IndexWriter(dir, config)) {
      for (int i = 0; i < NUM_DOCS; i++) {
        float[] vector = new float[NUM_DOCS];
        vector[i] = i == 0 ? 0 : 1;
        Document doc = new Document();
        doc.add(new KnnFloatVectorField("vector", vector, VectorSimilarityFunction.EUCLIDEAN));
        writer.addDocument(doc);
      }
    }
    return dir;
  }

  /** Overwrites the first list in the graph file. Up to three neighbors are plain vInt deltas. */
  static void setNeighborsOfFirstNode(Directory dir, int... neighbors) throws IOException {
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
}
