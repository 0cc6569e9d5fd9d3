package org.apache.lucene.index;

import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.apache.lucene.store.Directory;

/** A fixture with the shape of the index checker's repair in Lucene 8.0. */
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
    }
  }

  Status checkIndex(SegmentInfos commit) throws IOException {
    Status total = new Status();
    for (SegmentCommitInfo next : commit) {
      Status.SegmentInfoStatus outcome = new Status.SegmentInfoStatus();
      total.segmentInfos.add(outcome);
      int docs = next.info.maxDoc();
      SegmentReader leaf = null;
      try {
        leaf = new SegmentReader(next, commit.major());
        outcome.normsStatus = testNorms(leaf);
        if (outcome.normsStatus.error != null) {
          throw new RuntimeException("Norms test failed");
        }
      } catch (Throwable trouble) {
        String fate;
        fate = "exorciseIndex() would remove reference to this segment";
        msg(infoStream, fate + ": " + trouble);
        total.totLoseDocCount += docs;
        total.numBadSegments++;
        continue;
      } finally {
        if (leaf != null) leaf.close();
      }
      total.newSegments.add(next.clone());
    }
    if (0 == total.numBadSegments) {
      total.clean = true;
    } else {
      msg(infoStream, "Broken segments: " + total.numBadSegments);
    }
    return total;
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
    given.out.println("");
    return found.clean ? 0 : 1;
  }
}
