package org.apache.lucene.index;

import static org.apache.lucene.index.TestCheckIndexHnswVerdict.assertBroken;
import static org.apache.lucene.index.TestCheckIndexHnswVerdict.assertSurvivesExorcise;
import static org.apache.lucene.index.TestCheckIndexHnswVerdict.newIndex;
import static org.apache.lucene.index.TestCheckIndexHnswVerdict.setNeighborsOfFirstNode;
import static org.apache.lucene.index.TestCheckIndexHnswVerdict.setSegmentVersion;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.Version;

/** The cases that the regression test leaves out, most of which differ from option to option. */
public class TestCheckIndexHnswOptions extends LuceneTestCase {

  public void testValidIndex() throws IOException {
    try (Directory dir = newIndex()) {
      assertSurvivesExorcise(dir, null);
    }
  }

  public void testNeighborsOutOfOrderInOldSegment() throws IOException {
    try (Directory dir = newIndex()) {
      setNeighborsOfFirstNode(dir, 2, 1);
      setSegmentVersion(dir, Version.fromBits(10, 1, 0));
      assertBroken(dir, "out of order");
    }
  }

  public void testRepeatedNeighborIsAnError() throws IOException {
    try (Directory dir = newIndex()) {
      setNeighborsOfFirstNode(dir, 1, 1, 2);
      assertBroken(dir, "repeated neighbors");
    }
  }

  public void testRepeatedNeighborIsAnErrorFrom102() throws IOException {
    try (Directory dir = newIndex()) {
      setNeighborsOfFirstNode(dir, 1, 1, 2);
      setSegmentVersion(dir, Version.fromBits(10, 2, 0));
      assertBroken(dir, "repeated neighbors");
    }
  }

  public void testRepeatedNeighborIsAWarning() throws IOException {
    try (Directory dir = newIndex()) {
      setNeighborsOfFirstNode(dir, 1, 1, 2);
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      assertSurvivesExorcise(dir, new PrintStream(bytes, true, StandardCharsets.UTF_8));
      String log = bytes.toString(StandardCharsets.UTF_8);
      assertTrue(
          "no warning about the repeat in:\n" + log,
          log.lines().anyMatch(l -> l.contains("WARNING: ") && l.contains("repeated neighbors")));
    }
  }
}
