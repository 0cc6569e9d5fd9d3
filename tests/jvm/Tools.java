import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.spi.ToolProvider;
import org.eclipse.jdt.core.compiler.batch.BatchCompiler;

/**
 * Keeps javac, ecj and google-java-format warm: each takes far longer to start than to run.
 *
 * <p>A request is a line with the tool and its arguments, separated by tabs. The answer is a line
 * with 0 for success, a space, and the tool's output with tabs for its line breaks.
 */
public class Tools {
  public static void main(String[] unused) throws Exception {
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split("\t");
      String[] args = Arrays.copyOfRange(words, 1, words.length);
      StringWriter said = new StringWriter();
      PrintWriter out = new PrintWriter(said);
      int status =
          switch (words[0]) {
            case "javac" -> ToolProvider.findFirst("javac").get().run(out, out, args);
            case "ecj" -> BatchCompiler.compile(args, out, out, null) ? 0 : 1;
            default -> new com.google.googlejavaformat.java.Main(out, out, System.in).format(args);
          };
      System.out.println(status + " " + said.toString().replaceAll("\\R", "\t"));
    }
  }
}
