import java.io.*;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.*;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.codecs.PostingsFormat;
import org.apache.lucene.codecs.simpletext.SimpleTextCodec;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.store.*;
import org.apache.lucene.util.IOUtils;

/**
 * Harms each file of a small index in turn, checks and exorcises it, and counts what comes of it.
 * The one argument is how many bytes to flip in each file, one at a time. Each line of the output
 * is "TRIAL, OUTCOME: COUNT".
 */
public class ExorciseMatrix {
  private static final List<String> SEGMENTS = Arrays.asList("_0", "_1", "_2");
  private static final int DOCS_PER_SEGMENT = 5;
  private static final String THREAT = "would remove reference";
  private static final Map<String, Integer> COUNTS = new TreeMap<>();

  public static void main(String[] args) throws IOException {
    int flips = Integer.parseInt(args[0]);
    Map<String, byte[]> index = smallIndex(Codec.getDefault());
    for (String file : index.keySet()) {
      String segment = IndexFileNames.parseSegmentName(file);
      for (byte[] damaged : damage(index.get(file), flips)) {
        count("damaged " + kindOf(file), exorcise(copy(index, file, damaged), segment));
      }
      for (Throwable cause : causes(file)) {
        tryOnSoundFile("unopened " + kindOf(file), index, file, in -> rethrow(cause));
      }
      if (kindOf(file).equals("data")) {
        int length = index.get(file).length;
        for (int part = 0; part < 4; part++) {
          long from = length * part / 4;
          tryOnSoundFile("unread data", index, file, in -> new FaultyInput(in, from, false));
        }
        tryOnSoundFile("unclosed data", index, file, in -> new FaultyInput(in, length, true));
      }
    }

    // A segment's format is missing, and a damaged copy lies beside its sound file.
    Directory littered = copy(index, "", null);
    write(littered, "_1.cfs.bad", damage(index.get("_1.cfs"), 1).get(2));
    count("stray file", exorcise(faulty(littered, "_1.cfs", in -> rethrow(missingFormat())), ""));

    // SimpleText's sound files have no checksum footer.
    Map<String, byte[]> plain = smallIndex(new SimpleTextCodec());
    for (String file : plain.keySet()) {
      if (kindOf(file).equals("data")) {
        Directory dir = faulty(copy(plain, "", null), file, in -> rethrow(new OutOfMemoryError()));
        count("unopened text", exorcise(dir, ""));
      }
    }
    COUNTS.forEach((what, count) -> System.out.println(what + ": " + count));
  }

  private static String kindOf(String file) {
    return file.startsWith("segments") || file.endsWith(".si") ? "commit" : "data";
  }

  /** Two trials: the fault alone, and beside a file that another segment has lost. */
  private static void tryOnSoundFile(
      String trial, Map<String, byte[]> index, String file, Fault fault) throws IOException {
    count(trial, exorcise(faulty(copy(index, "", null), file, fault), ""));
    String other = file.startsWith("_2") ? "_1" : "_2";
    Directory damaged = copy(index, other + ".cfs", null);
    count(trial + " beside damage", exorcise(faulty(damaged, file, fault), other));
  }

  private static void count(String trial, String outcome) {
    COUNTS.merge(trial + ", " + outcome, 1, Integer::sum);
  }

  /** Deleted, emptied, cut in half, one byte short, overwritten to its end, and one byte flipped. */
  private static List<byte[]> damage(byte[] sound, int flips) {
    List<byte[]> versions = new ArrayList<>();
    versions.add(null);
    for (int length : new int[] {0, sound.length / 2, sound.length - 1}) {
      versions.add(Arrays.copyOf(sound, length));
    }
    for (int from : new int[] {0, sound.length / 2, sound.length - 20}) {
      for (int filler : new int[] {0, 0xff}) {
        byte[] overwritten = sound.clone();
        Arrays.fill(overwritten, from, sound.length, (byte) filler);
        versions.add(overwritten);
      }
    }
    int count = Math.min(flips, sound.length);
    for (int i = 0; i < count; i++) {
      byte[] flipped = sound.clone();
      flipped[i * sound.length / count] ^= 0xff;
      versions.add(flipped);
    }
    return versions;
  }

  private static Throwable missingFormat() {
    try {
      throw new AssertionError(PostingsFormat.forName("Missing"));
    } catch (IllegalArgumentException noSuchFormat) {
      return noSuchFormat;
    }
  }

  /** What sound files have been seen to fail with. */
  private static List<Throwable> causes(String file) {
    List<Throwable> causes = new ArrayList<>();
    causes.add(missingFormat());
    causes.add(new NullPointerException("a native library was not found"));
    causes.add(new UnsupportedOperationException("this format cannot search"));
    causes.add(new CorruptIndexException("a value from a newer writer", file));
    causes.add(new NoSuchFileException(file)); // a dangling link
    causes.add(new AssertionError("a bug in the checker"));
    causes.add(new NoClassDefFoundError("a format's own library"));
    causes.add(new OutOfMemoryError("Java heap space"));
    causes.add(new AccessDeniedException(file));
    causes.add(new FileSystemException(file, null, "Too many open files"));
    causes.add(new FileNotFoundException(file + " (Too many open files)"));
    causes.add(new IOException("Map failed"));
    return causes;
  }

  private static String exorcise(Directory dir, String damaged) throws IOException {
    CheckIndex.Status status;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    try (CheckIndex checker = new CheckIndex(dir)) {
      if (SegmentInfos.getLastCommitGeneration(dir) < 0) {
        return "no index"; // checkIndex throws, so there is no status to exorcise with
      }
      checker.setInfoStream(new PrintStream(printed));
      //#if since 8.11
      checker.setThreadCount(1); // so that the segments stay in order without exorcise-order
      //#endif
      try {
        status = checker.checkIndex();
      } catch (IOException | UnsupportedOperationException e) {
        return "check ended";
      }
      if (status.clean) {
        return "unnoticed";
      }
      String[] files = dir.listAll();
      try {
        checker.exorciseIndex(status);
      } catch (NullPointerException e) {
        return "NullPointerException";
      } catch (IOException | IllegalArgumentException e) {
        if (status.totLoseDocCount > 0 || printed.toString().contains(THREAT)) {
          return "false threat";
        }
        return Arrays.equals(files, dir.listAll()) ? "refused" : "refused too late";
      }
    }
    List<String> left = new ArrayList<>();
    Directory sound = FilterDirectory.unwrap(dir);
    SegmentInfos.readLatestCommit(sound).forEach(kept -> left.add(kept.info.name));
    List<String> undamaged = new ArrayList<>(SEGMENTS);
    undamaged.remove(damaged);
    if (!left.containsAll(undamaged)) {
      return "sound segment lost";
    }
    if (left.size() == SEGMENTS.size()) {
      return "nothing dropped";
    }
    int lost = damaged.equals("_0") ? DOCS_PER_SEGMENT - 1 : DOCS_PER_SEGMENT; // one is deleted
    int threats = printed.toString().split(THREAT).length - 1;
    if (threats != 1) {
      return "false threat";
    }
    if (status.totLoseDocCount != lost) {
      return "repaired but miscounted";
    }
    return left.equals(undamaged) ? "repaired" : "reordered";
  }

  /** The index, with other bytes in one file, or without that file. */
  private static Directory copy(Map<String, byte[]> index, String file, byte[] bytes)
      throws IOException {
    Directory dir = new ByteBuffersDirectory();
    for (String name : index.keySet()) {
      byte[] content = name.equals(file) ? bytes : index.get(name);
      if (content != null) {
        write(dir, name, content);
      }
    }
    return dir;
  }

  private static void write(Directory dir, String name, byte[] content) throws IOException {
    try (IndexOutput out = dir.createOutput(name, IOContext.DEFAULT)) {
      out.writeBytes(content, content.length);
    }
  }

  /** What happens in place of opening a file as it is. */
  private interface Fault {
    IndexInput open(IndexInput sound) throws IOException;
  }

  private static IndexInput rethrow(Throwable cause) throws IOException {
    throw IOUtils.rethrowAlways(cause);
  }

  private static Directory faulty(Directory dir, String file, Fault fault) {
    return new FilterDirectory(dir) {
      @Override
      public IndexInput openInput(String name, IOContext context) throws IOException {
        IndexInput sound = super.openInput(name, context);
        return name.equals(file) ? fault.open(sound) : sound;
      }
    };
  }

  /** A sound file of which one byte cannot be read, or which cannot be closed. */
  private static class FaultyInput extends IndexInput {
    private final IndexInput in;
    private final long badByte;
    private final boolean failsToClose;

    FaultyInput(IndexInput in, long badByte, boolean failsToClose) {
      super(in.toString());
      this.in = in;
      this.badByte = badByte;
      this.failsToClose = failsToClose;
    }

    private void requireReadable(int length) throws IOException {
      if (in.getFilePointer() <= badByte && badByte < in.getFilePointer() + length) {
        throw new IOException("Input/output error");
      }
    }

    @Override
    public byte readByte() throws IOException {
      requireReadable(1);
      return in.readByte();
    }

    @Override
    public void readBytes(byte[] into, int offset, int length) throws IOException {
      requireReadable(length);
      in.readBytes(into, offset, length);
    }

    @Override
    public void close() {
      if (failsToClose) {
        throw new UnsupportedOperationException("this reader cannot be closed");
      }
    }

    @Override
    public IndexInput clone() {
      return new FaultyInput(in.clone(), badByte, false);
    }

    @Override
    public IndexInput slice(String description, long offset, long length) throws IOException {
      return new FaultyInput(in.slice(description, offset, length), badByte - offset, false);
    }

    @Override
    public long getFilePointer() {
      return in.getFilePointer();
    }

    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public long length() {
      return in.length();
    }
  }

  /** One segment of separate files, with a deletion and an update, and two compound ones. */
  private static Map<String, byte[]> smallIndex(Codec codec) throws IOException {
    Directory dir = new ByteBuffersDirectory();
    for (String segment : SEGMENTS) {
      IndexWriterConfig config = new IndexWriterConfig(new StandardAnalyzer()).setCodec(codec);
      config.setMergePolicy(NoMergePolicy.INSTANCE).setUseCompoundFile(!segment.equals("_0"));
      try (IndexWriter writer = new IndexWriter(dir, config)) {
        for (int i = 0; i < DOCS_PER_SEGMENT; i++) {
          writer.addDocument(document(segment + i, i));
        }
        writer.commit();
        writer.deleteDocuments(new Term("id", "_01"));
        if (segment.equals("_0")) {
          writer.updateNumericDocValue(new Term("id", "_02"), "rank", 9);
        }
      }
    }
    Map<String, byte[]> files = new TreeMap<>();
    for (String name : dir.listAll()) {
      try (IndexInput in = dir.openInput(name, IOContext.READONCE)) {
        files.put(name, new byte[(int) in.length()]);
        in.readBytes(files.get(name), 0, (int) in.length());
      }
    }
    return files;
  }

  private static Document document(String id, int number) {
    FieldType everything = new FieldType(TextField.TYPE_STORED);
    everything.setIndexOptions(IndexOptions.DOCS_AND_FREQS_AND_POSITIONS_AND_OFFSETS);
    everything.setStoreTermVectors(true);
    Document document = new Document();
    document.add(new StringField("id", id, Field.Store.YES));
    document.add(new Field("text", "some words and word" + number, everything));
    document.add(new NumericDocValuesField("rank", number));
    document.add(new IntPoint("point", number));
    //#if since 9.5
    document.add(new KnnFloatVectorField("vector", new float[] {number, 1}));
    //#endif
    return document;
  }
}
