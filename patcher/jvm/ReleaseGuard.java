package patcher.overlay;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.jar.Attributes;
import java.util.regex.Pattern;
import org.apache.lucene.util.Version;

/**
 * Every class of an overlay implements this, so none can be initialized beside another release.
 * overlay.py fills in the placeholders.
 */
public interface $guard {
  boolean PATCHER_RELEASE_CHECKED = Check.run();

  /** The JVM initializes an interface along with a class only if it has a default method. */
  default void patcherReleaseGuard() {}

  final class Check {
    private static boolean run() {
      require(Version.LATEST.toString());
      // A build can pair one release's core with another's test framework.
      try {
        for (String name : new String[] {$replaced}) {
          for (URL copy : Collections.list(Check.class.getClassLoader().getResources(name))) {
            requireReleaseOf(copy.openConnection());
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return true;
    }

    private static void requireReleaseOf(URLConnection copy) throws IOException {
      if (!(copy instanceof JarURLConnection)) {
        return;
      }
      Attributes manifest = ((JarURLConnection) copy).getMainAttributes();
      if (manifest == null) {
        return;
      }
      String release = manifest.getValue("Specification-Version");
      if (release != null && "org.apache.lucene".equals(manifest.getValue("Implementation-Title"))) {
        require(release);
      }
    }

    private static void require(String found) {
      // A vendor's manifest may add a suffix, as in 8.11.1.redhat-00001.
      if (found.matches(Pattern.quote($release) + "(\\D.*)?")) {
        return;
      }
      String message =
          "This overlay is for Lucene " + $release + ", but runs beside Lucene " + found
              + ". Build it again: " + String.join(found, $command);
      // Only the first use of a class gets this error, and its caller may catch it.
      System.err.println(message);
      // Not an AssertionError, which the test of a checker may expect.
      throw new LinkageError(message);
    }
  }
}
