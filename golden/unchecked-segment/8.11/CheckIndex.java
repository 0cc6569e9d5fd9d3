package org.apache.lucene.index;

import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.apache.lucene.store.Directory;

/** A fixture with the shape of the index checker's repair in Lucene 8.11. */
public final class CheckIndex {
  private Directory dir;
  private PrintStream infoStream;

  public static class Status {
    public Directory dir;
    public List<SegmentInfoStatus> segmentInfos;
    SegmentInfos newSegments;
    public int numBadSegments;
    public boolean validCounter;
    public String userData;

    public static class SegmentInfoStatus {
      public String name;
      public int numFiles;
      public NormsStatus normsStatus;
      public Throwable error;
    }
  }

  Status checkIndex(SegmentInfos commit) throws IOException {
    Status total = new Status();
    for (SegmentCommitInfo next : commit) {
      tally(total, next, testSegment(commit, next));
    }
    if (0 == total.numBadSegments) {
      total.clean = true;
    } else {
      msg(infoStream, "Broken segments: " + total.numBadSegments);
    }
    return total;
  }

  private void tally(Status total, SegmentCommitInfo which, Status.SegmentInfoStatus outcome) {
    total.segmentInfos.add(outcome);
    if (outcome.error != null) {
      total.totLoseDocCount += outcome.docs;
      total.numBadSegments++;
    } else {
      total.newSegments.add(which.clone());
    }
  }

  private Status.SegmentInfoStatus testSegment(SegmentInfos commit, SegmentCommitInfo next)
      throws IOException {
    Status.SegmentInfoStatus outcome = new Status.SegmentInfoStatus();
    int docs = next.info.maxDoc();
    SegmentReader leaf = null;
    try {
      leaf = new SegmentReader(next, commit.major());
      outcome.normsStatus = testNorms(leaf);
      if (outcome.normsStatus.error != null) {
        throw new CheckIndexException("Norms test failed", outcome.normsStatus.error);
      }
    } catch (Throwable trouble) {
      outcome.error = trouble;
      outcome.docs = docs;
      String fate;
      fate = "exorciseIndex() would remove reference to this segment";
      msg(infoStream, fate + ": " + trouble);
    } finally {
      if (leaf != null) leaf.close();
    }
    return outcome;
  }

  public void exorciseIndex(Status found) throws IOException {
    if (found.partial) {
      throw new IllegalArgumentException("only some segments were checked");
    }
    found.newSegments.changed();
    found.newSegments.commit(found.dir);
  }

  public int doCheck(Options given) throws IOException {
    Status found = checkIndex(given.commit);
    if (found.clean == false) {
      if (given.doExorcise == false) {
        given.out.println("A repair is needed");
      } else {
        exorciseIndex(found);
        given.out.println("Repaired");
      }
    }
    given.out.println();
    return found.clean ? 0 : 1;
  }
}
