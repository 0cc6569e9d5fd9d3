package org.apache.lucene.index;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.IntPoint;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.util.LuceneTestCase;

/**
 * Makes each of CheckIndex's sub-tests fail in turn, a fork's own included.
 *
 * <p>A sub-test prints "OK" inside the try block whose catch stores its error. So an output stream
 * that throws at that moment fails it, whatever the release and the codec.
 */
@LuceneTestCase.SuppressSysoutChecks(bugUrl = "a fork may log, which is no fault")
public class TestCheckIndexSubTests extends LuceneTestCase {
  private static final int NUM_DOCS = 4;
  private static final boolean[] BOTH = {false, true};
  //#if since 8.11
  private static final String TRIED_ELSEWHERE = "(Hnsw|SoftDelete?s).*"; // 9.x has it misspelt
  //#else
  private static final String TRIED_ELSEWHERE = "Hnsw.*";
  //#endif

  /** The methods that were running when a fault was planted and then stored. */
  private final Set<String> failedMethods = new HashSet<>();

  private final Set<String> announced = new HashSet<>();
  private final Set<String> faulted = new HashSet<>();

  public void testValidIndexes() throws Exception {
    for (boolean sorted : BOTH) {
      for (boolean softDeletes : BOTH) {
        try (Directory dir = newIndex(sorted, softDeletes);
            CheckIndex checker = newChecker(dir, new FailingStream(-1))) {
          CheckIndex.Status status = checker.checkIndex();
          if (status.totLoseDocCount > 0) {
            checker.exorciseIndex(status);
          }
          int docsLeft = SegmentInfos.readLatestCommit(dir).totalMaxDoc();
          assertEquals("documents left by exorcise", NUM_DOCS, docsLeft);
          assertTrue("a valid index was reported broken", status.clean);
        }
      }
    }
  }

  public void testEachFailureCounts() throws Exception {
    Set<String> dropped = failEachSubTest();
    assertFalse("no sub-test could be made to fail", failedMethods.isEmpty());
    assertTrue("reported clean after a failure in " + dropped, dropped.isEmpty());
  }

  /** This sub-test prints no "OK", so it gets a real fault. */
  public void testWrongSoftDeleteCount() throws Exception {
    for (boolean sorted : BOTH) {
      try (Directory dir = newIndex(sorted, true)) {
        SegmentInfos commit = SegmentInfos.readLatestCommit(dir);
        commit.info(0).setSoftDelCount(2);
        commit.commit(dir);
        try (CheckIndex checker = newChecker(dir, new FailingStream(-1))) {
          assertFalse("reported clean after a failure in soft deletes", checker.checkIndex().clean);
        }
      }
    }
  }

  /** Of a sub-test that prints no "OK", or that this index does not reach, nothing is known. */
  public void testEveryStatusWasTried() throws Exception {
    failEachSubTest();
    Set<Class<?>> statuses = new HashSet<>(Arrays.asList(CheckIndex.class.getDeclaredClasses()));
    statuses.addAll(Arrays.asList(CheckIndex.Status.class.getDeclaredClasses()));
    Set<Class<?>> tried = new HashSet<>();
    for (Method method : CheckIndex.class.getDeclaredMethods()) {
      (failedMethods.contains(method.getName()) ? tried : statuses).add(method.getReturnType());
    }
    statuses.removeAll(tried);
    Set<String> untried = new HashSet<>(announced);
    untried.removeAll(faulted);
    untried.removeAll(Arrays.asList(null, "check soft deletes"));
    for (Class<?> status : statuses) {
      if (holdsError(status) && status.getSimpleName().matches(TRIED_ELSEWHERE) == false) {
        untried.add(status.getSimpleName());
      }
    }
    assertTrue("no scenario puts an error in " + untried, untried.isEmpty());
  }

  private static boolean holdsError(Class<?> type) {
    return type != null
        && Throwable.class.isAssignableFrom(type) == false
        && (holdsError(type.getSuperclass())
            || Arrays.stream(type.getDeclaredFields())
                .anyMatch(field -> Throwable.class.isAssignableFrom(field.getType())));
  }

  /** Returns the sub-tests whose failure left the index clean. */
  private Set<String> failEachSubTest() throws Exception {
    Set<String> dropped = new TreeSet<>();
    for (boolean extras : BOTH) {
      try (Directory dir = newIndex(extras, extras)) {
        for (int turn = 0; ; turn++) {
          FailingStream out = new FailingStream(turn);
          boolean clean;
          try (CheckIndex checker = newChecker(dir, out)) {
            clean = checker.checkIndex().clean;
          }
          if (out.failed == null) {
            break;
          } else if (clean) {
            dropped.add(out.failed);
          }
        }
      }
    }
    return dropped;
  }

  /** Throws when the sub-test with the given number, from 0, says that it has passed. */
  private final class FailingStream extends PrintStream {
    private final List<String> running = new ArrayList<>();
    private int toPass;
    private String current;
    String failed;

    FailingStream(int turn) throws IOException {
      super(new ByteArrayOutputStream(), false, "UTF-8");
      toPass = turn;
    }

    @Override
    public void println(String text) {
      print(text);
    }

    @Override
    public void print(String text) {
      if (text.trim().startsWith("test: ")) {
        // The HNSW sub-test has a rule of its own.
        current = text.contains("hnsw") ? null : text.replaceAll("^ *test: |\\.+$", "");
        announced.add(current);
      } else if (text.startsWith("ERROR")) {
        failedMethods.addAll(running);
      } else if (text.startsWith("OK") && current != null && toPass-- == 0) {
        failed = current;
        faulted.add(current);
        RuntimeException fault = new RuntimeException("planted in " + current);
        for (StackTraceElement frame : fault.getStackTrace()) {
          running.add(frame.getMethodName());
        }
        throw fault;
      }
    }
  }

  private static CheckIndex newChecker(Directory dir, PrintStream out) throws IOException {
    CheckIndex checker = new CheckIndex(dir);
    //#if since 10.0
    checker.setLevel(CheckIndex.Level.MIN_LEVEL_FOR_INTEGRITY_CHECKS);
    //#endif
    //#if since 8.11
    checker.setThreadCount(1); // with more, the sub-tests print to a buffer
    //#endif
    checker.setInfoStream(out);
    return checker;
  }

  private static Directory newIndex(boolean sorted, boolean softDeletes) throws IOException {
    Directory dir = new ByteBuffersDirectory();
    IndexWriterConfig config = new IndexWriterConfig().setMergePolicy(NoMergePolicy.INSTANCE);
    config.setSoftDeletesField("deleted");
    if (sorted) {
      config.setIndexSort(new Sort(new SortField("rank", SortField.Type.LONG)));
    }
    try (IndexWriter writer = new IndexWriter(dir, config)) {
      for (int i = NUM_DOCS - 1; i >= 0; i--) {
        Document doc = new Document();
        doc.add(new TextField("body", "text", Field.Store.YES));
        doc.add(new IntPoint("point", i));
        doc.add(new NumericDocValuesField("rank", i));
        if (softDeletes && i == 0) {
          doc.add(new NumericDocValuesField("deleted", 1));
        }
        writer.addDocument(doc);
      }
    }
    return dir;
  }
}
