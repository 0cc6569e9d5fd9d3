package org.apache.lucene.search;

import com.carrotsearch.randomizedtesting.annotations.TimeoutSuite;
import java.io.IOException;
import org.apache.lucene.document.Document;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.PlantedQuery.Fault;
import org.apache.lucene.search.PlantedQuery.Role;
import org.apache.lucene.search.PlantedQuery.Variant;
import org.apache.lucene.search.PlantedQuery.Walk;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.search.CheckHits;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.util.IOUtils;

/**
 * A fault counts as caught if the checker accepts the scorer without it, and rejects the scorer
 * with it in each of its two walks separately.
 */
@TimeoutSuite(millis = 60_000) // a wrong fix can loop forever
@LuceneTestCase.SuppressSysoutChecks(bugUrl = "a fork may log, which is no fault")
public class TestCheckTopScoresPlantedFaults extends LuceneTestCase {
  // The advancing walk meets a fault in at least one call of four, so chance cannot hide one.
  private static final int CALLS = 100;

  private Variant variant = Variant.PLAIN;
  private Directory dir;
  private DirectoryReader reader;

  @Override
  public void setUp() throws Exception {
    super.setUp();
    dir = new ByteBuffersDirectory();
    try (IndexWriter writer = new IndexWriter(dir, new IndexWriterConfig())) {
      for (int i = 0; i < PlantedQuery.MAX_DOC; i++) {
        writer.addDocument(new Document());
      }
    }
    reader = DirectoryReader.open(dir);
  }

  @Override
  public void tearDown() throws Exception {
    IOUtils.close(reader, dir);
    super.tearDown();
  }

  public void testExtraCandidateIsNoFault() throws IOException {
    check(sound(Role.ABSENT, Role.CANDIDATE));
  }

  public void testScorersAreNotMisused() throws IOException {
    variant = Variant.STRICT;
    for (Role complete : new Role[] {Role.CANDIDATE, Role.ABSENT}) {
      try {
        check(sound(complete, Role.CANDIDATE));
      } catch (AssertionError e) {
        // Rejecting a sound scorer is the other tests' business.
      }
    }
  }

  public void testFaultsAfterExtraCandidate() throws IOException {
    variant = Variant.AFTER_EXTRA_CANDIDATE;
    testExtraMatch();
    testMatchMissingFromApproximation();
    testScoreOff();
  }

  public void testFaultsWithoutTwoPhase() throws IOException {
    variant = Variant.ONE_PHASE;
    testExtraMatch();
    testMatchMissingFromApproximation();
    testScoreOff();
  }

  public void testTieWithMinScoreSkipped() throws IOException {
    // The advancing walk jumps too far to meet two documents with one score.
    assertCaught(Role.MATCH, Role.MATCH, Fault.SKIPPED_TIE, Walk.ITERATING);
  }

  public void testExtraMatch() throws IOException {
    assertCaught(Role.ABSENT, Role.ABSENT, Fault.EXTRA_MATCH, Walk.values());
  }

  public void testMatchMissingFromApproximation() throws IOException {
    assertCaught(Role.MATCH, Role.MATCH, Fault.MISSING_CANDIDATE, Walk.values());
  }

  public void testMatchRejected() throws IOException {
    assertCaught(Role.MATCH, Role.MATCH, Fault.REJECTED_MATCH, Walk.values());
  }

  public void testScoreOff() throws IOException {
    assertCaught(Role.MATCH, Role.MATCH, Fault.WRONG_SCORE, Walk.values());
  }

  public void testMaxScoreOff() throws IOException {
    assertCaught(Role.MATCH, Role.MATCH, Fault.LOW_MAX_SCORE, Walk.values());
  }

  public void testShallowOnSharedCandidate() throws IOException {
    // The advancing walk has never asked for the block of a shared candidate that does not match.
    assertCaught(Role.CANDIDATE, Role.CANDIDATE, Fault.SHALLOW_BELOW_TARGET, Walk.ITERATING);
  }

  public void testShallowOnExtraCandidate() throws IOException {
    assertCaught(Role.ABSENT, Role.CANDIDATE, Fault.SHALLOW_BELOW_TARGET, Walk.values());
  }

  public void testTwoPhaseWrong() throws IOException {
    assertCaught(Role.CANDIDATE, Role.CANDIDATE, Fault.WRONG_TWO_PHASE, Walk.values());
  }

  private void assertCaught(Role complete, Role topScores, Fault fault, Walk... walks)
      throws IOException {
    try {
      check(sound(complete, topScores));
    } catch (AssertionError e) {
      throw new AssertionError("fault not detected: the sound scorer is rejected too", e);
    }
    for (Walk walk : walks) {
      Query faulty = new PlantedQuery(variant, complete, topScores, fault, walk);
      expectThrows(AssertionError.class, "fault not detected while " + walk, () -> check(faulty));
    }
  }

  private Query sound(Role complete, Role topScores) {
    return new PlantedQuery(variant, complete, topScores, Fault.NONE, Walk.ITERATING);
  }

  private void check(Query query) throws IOException {
    IndexSearcher searcher = new IndexSearcher(reader);
    for (int i = 0; i < CALLS; i++) {
      CheckHits.checkTopScores(random(), query, searcher);
    }
  }
}
