package org.apache.lucene.index;

import static org.apache.lucene.index.TestCheckIndexHnswGraphs.NUM_DOCS;
import static org.apache.lucene.index.TestCheckIndexHnswGraphs.newIndex;
import static org.apache.lucene.index.TestCheckIndexHnswGraphs.setSegmentVersion;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;
import org.apache.lucene.document.Document;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;
import org.apache.lucene.util.Version;

/**
 * The cases that the regression test leaves out. They read CheckIndex's verdict and its output
 * only, so that they fit a fork that has renamed its statuses.
 */
@LuceneTestCase.SuppressSysoutChecks(bugUrl = "a fork may log, which is no fault")
public class TestCheckIndexHnswOptions extends LuceneTestCase {
  private static final Version OLD = Version.fromBits(10, 1, 0);
  private static final int[] LEVELS = {
    CheckIndex.Level.MIN_LEVEL_FOR_INTEGRITY_CHECKS, CheckIndex.Level.MIN_LEVEL_FOR_SLOW_CHECKS
  };

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  public void testValidIndex() throws IOException {
    try (Directory dir = newIndex(1, 2, 3)) {
      assertSurvivesExorcise(dir, NUM_DOCS);
    }
  }

  public void testNeighborsOutOfOrderInOldSegment() throws IOException {
    try (Directory dir = newIndex(2, 1)) {
      setSegmentVersion(dir, OLD);
      assertBroken(dir);
    }
  }

  public void testNeighborsOutOfOrderAfterRepeat() throws IOException {
    try (Directory dir = newIndex(2, 2, 1)) {
      setSegmentVersion(dir, OLD);
      assertBroken(dir);
    }
  }

  /** The sub-test also catches what is no CheckIndexException, such as a failure to read. */
  public void testOtherException() throws IOException {
    PrintStream failing =
        new PrintStream(log, true, StandardCharsets.UTF_8) {
          private boolean isInGraphTest;

          @Override
          public void print(String text) {
            if (isInGraphTest && text.startsWith("OK")) {
              isInGraphTest = false;
              throw new IllegalStateException("planted");
            }
            isInGraphTest |= text.contains("test: hnsw");
          }
        };
    try (Directory dir = newIndex(1, 2, 3);
        CheckIndex checker = newChecker(dir, LEVELS[0])) {
      checker.setThreadCount(1); // with more, each segment gets a stream of its own
      checker.setInfoStream(failing);
      assertFalse("a failed graph test was reported clean", checker.checkIndex().clean);
    }
  }

  public void testRepeatedNeighborIsAnErrorFrom102() throws IOException {
    try (Directory dir = newIndex(1, 1, 2)) {
      setSegmentVersion(dir, Version.fromBits(10, 2, 0));
      assertBroken(dir);
    }
  }

  public void testRepeatedNeighborIsAWarning() throws IOException {
    try (Directory dir = newIndex(1, 1, 2)) {
      assertSurvivesExorcise(dir, NUM_DOCS);
      String output = log.toString(StandardCharsets.UTF_8);
      assertTrue(
          "no warning about the repeat in:\n" + output,
          Pattern.compile("(?i)warn.*(repeat|duplicate)").matcher(output).find());
    }
  }

  public void testOldSegmentsSurviveExorcise() throws IOException {
    for (Version version : new Version[] {Version.fromBits(10, 0, 0), OLD}) {
      try (Directory dir = newIndex(1, 1, 2)) {
        setSegmentVersion(dir, version);
        assertSurvivesExorcise(dir, NUM_DOCS);
      }
    }
  }

  /** A merge copies the old graph into a current segment, so the writer must drop the repeat. */
  public void testMergedOldSegmentSurvivesExorcise() throws IOException {
    try (Directory dir = newIndex(1, 1, 2)) {
      setSegmentVersion(dir, OLD);
      IndexWriterConfig config =
          new IndexWriterConfig()
              .setCodec(TestUtil.alwaysKnnVectorsFormat(TestUtil.getDefaultKnnVectorsFormat()));
      try (IndexWriter writer = new IndexWriter(dir, config)) {
        writer.addDocument(new Document());
        writer.forceMerge(1);
      }
      assertSurvivesExorcise(dir, NUM_DOCS + 1);
    }
  }

  private void assertBroken(Directory dir) throws IOException {
    for (int level : LEVELS) {
      try (CheckIndex checker = newChecker(dir, level)) {
        CheckIndex.Status status = checker.checkIndex();
        assertFalse("a broken graph was reported clean", status.clean);
        assertEquals(1, status.numBadSegments);
        String output = log.toString(StandardCharsets.UTF_8);
        assertTrue("the graph is not to blame:\n" + output, output.contains("neighbor"));
      }
    }
  }

  private void assertSurvivesExorcise(Directory dir, int docs) throws IOException {
    for (int level : LEVELS) {
      try (CheckIndex checker = newChecker(dir, level)) {
        CheckIndex.Status status = checker.checkIndex();
        if (status.totLoseDocCount > 0) {
          checker.exorciseIndex(status);
        }
        int docsLeft = SegmentInfos.readLatestCommit(dir).totalMaxDoc();
        assertEquals("documents left by exorcise", docs, docsLeft);
        assertTrue("a valid graph was reported broken", status.clean);
        // This is how the test framework checks every index that a test leaves behind.
        checker.setFailFast(true);
        try {
          checker.checkIndex();
        } catch (RuntimeException e) {
          throw new AssertionError("a valid graph was reported broken with failFast", e);
        }
      }
    }
  }

  private CheckIndex newChecker(Directory dir, int level) throws IOException {
    CheckIndex checker = new CheckIndex(dir);
    checker.setLevel(level);
    checker.setInfoStream(new PrintStream(log, true, StandardCharsets.UTF_8));
    return checker;
  }
}
