import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/**
 * Runs JUnit 4 tests in one JVM: {@code ScenarioRunner OUTDIR pkg.Class#method pkg.Class ...}.
 *
 * <p>The outcome of test i, counted from 0, goes to the file OUTDIR/i. Its first line is {@code
 * passed}, {@code failed} or {@code skipped}; the stack traces of a failure follow. The exit code
 * is 0 once every file is written, whatever the outcomes.
 */
public final class ScenarioRunner {

  public static void main(String[] args) {
    int exitCode = 0;
    try {
      Path outDir = Files.createDirectories(Paths.get(args[0]));
      for (int i = 1; i < args.length; i++) {
        byte[] outcome = run(args[i]).getBytes(StandardCharsets.UTF_8);
        Files.write(outDir.resolve(Integer.toString(i - 1)), outcome);
      }
    } catch (IOException | RuntimeException | Error e) {
      e.printStackTrace();
      exitCode = 2;
    }
    // A thread that a test leaked must not keep the JVM alive.
    System.exit(exitCode);
  }

  private static String run(String test) {
    String[] parts = test.split("#", 2);
    Outcome outcome = new Outcome();
    try {
      // Lucene's test classes must not be initialized before their runner has started.
      Class<?> suite = Class.forName(parts[0], false, ScenarioRunner.class.getClassLoader());
      JUnitCore junit = new JUnitCore();
      junit.addListener(outcome);
      junit.run(parts.length == 1 ? Request.aClass(suite) : Request.method(suite, parts[1]));
    } catch (ClassNotFoundException | LinkageError e) {
      outcome.record(e);
    }
    return outcome.toString();
  }

  /** JUnit's own Result counts a test whose assumption failed as a success. */
  private static final class Outcome extends RunListener {
    private final StringWriter traces = new StringWriter();
    private boolean ran;
    private boolean failed;
    private boolean skipped;

    void record(Throwable failure) {
      failed = true;
      failure.printStackTrace(new PrintWriter(traces));
    }

    @Override
    public void testFinished(Description description) {
      ran = true;
    }

    @Override
    public void testFailure(Failure failure) {
      record(failure.getException());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
      skipped = true;
    }

    @Override
    public void testIgnored(Description description) {
      skipped = true;
    }

    @Override
    public String toString() {
      if (failed) {
        return "failed\n" + traces;
      }
      return ran && !skipped ? "passed\n" : "skipped\n";
    }
  }
}
