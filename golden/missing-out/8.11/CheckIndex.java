package org.apache.lucene.index;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** A fixture with the shape of the index checker's driver in Lucene 8.11. */
public final class CheckIndex {

  public static class Options {
    boolean doExorcise;
    boolean verbose;
    List<String> onlySegments = new ArrayList<>();
    PrintStream out;
  }

  public int doCheck(Options given) throws IOException, InterruptedException {
    setInfoStream(given.out, given.verbose);
    Status found = checkIndex(given.onlySegments);
    if (found.missingSegments) {
      return 1;
    }
    if (!found.clean) {
      if (!given.doExorcise) {
        given.out.println("A repair would cost " + found.totLoseDocCount + " documents");
      } else {
        given.out.println("The repair costs " + found.totLoseDocCount + " documents");
        given.out.println(
            "There are three seconds left in which to stop this program, and to keep them all");
        for (int tick = 1; tick <= 3; tick++) {
          pause();
          given.out.println("tick " + tick);
        }
        given.out.println("Repairing");
        exorciseIndex(found);
        given.out.println("Repaired");
        given.out.println("See " + found.newSegments.getSegmentsFileName() + " now");
      }
    }
    given.out.println("");
    if (found.clean) {
      return 0;
    } else {
      return 1;
    }
  }

  Status checkIndex(List<String> names) {
    Status total = new Status();
    for (int n = 0; n < jobs.length; n++) {
      ByteArrayOutputStream log = logs[n];
      Status.SegmentInfoStatus outcome = null;
      try {
        outcome = jobs[n].get();
      } catch (InterruptedException stopped) {
        infoStream.println(log.toString());
        msg(infoStream, "Interrupted at " + n);
      } catch (ExecutionException failed) {
        infoStream.println(log.toString());
        throw new IllegalStateException(failed);
      }
      infoStream.print(log.toString());
      total.segmentInfos.add(outcome);
    }
    return total;
  }

  private static void msg(PrintStream out, String line) {
    if (out != null) {
      out.println(line);
    }
  }
}
