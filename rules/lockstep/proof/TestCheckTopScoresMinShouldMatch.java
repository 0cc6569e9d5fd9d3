package org.apache.lucene.search;

import com.carrotsearch.randomizedtesting.annotations.TimeoutSuite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.tests.search.CheckHits;
import org.apache.lucene.tests.util.LuceneTestCase;
import org.apache.lucene.tests.util.TestUtil;

/**
 * These queries match the same documents in every score mode, but their two-phase approximations
 * differ from one mode to the other. {@link CheckHits#checkTopScores} has to allow that.
 */
@TimeoutSuite(millis = 60_000) // a wrong fix can loop forever
@LuceneTestCase.SuppressSysoutChecks(bugUrl = "a fork may log, which is no fault")
public class TestCheckTopScoresMinShouldMatch extends LuceneTestCase {

  public void testFlat() throws IOException {
    List<String> texts = new ArrayList<>(Collections.nCopies(100, "a b c"));
    texts.add("c");
    check(twoOf(term("a"), term("b"), new BoostQuery(term("c"), 10)), texts);
    // In a tiny index the checker's second pass, which advances, meets the extra candidate too.
    check(twoOf(term("a"), term("b"), term("c")), Arrays.asList("c", "a b"));
  }

  public void testNested() throws IOException {
    List<String> texts = new ArrayList<>(Collections.nCopies(100, "a b c d"));
    texts.add("a");
    texts.addAll(Collections.nCopies(100, "c d"));
    Query query =
        new BooleanQuery.Builder()
            .add(twoOf(term("a"), term("b"), term("c")), Occur.MUST)
            .add(term("d"), Occur.SHOULD)
            .build();
    check(query, texts);
    check(query, Arrays.asList("a b d", "c", "b"));
  }

  private static Query term(String text) {
    return new TermQuery(new Term("body", text));
  }

  private static Query twoOf(Query... clauses) {
    BooleanQuery.Builder builder = new BooleanQuery.Builder().setMinimumNumberShouldMatch(2);
    for (Query clause : clauses) {
      builder.add(clause, Occur.SHOULD);
    }
    return builder.build();
  }

  private static void check(Query query, List<String> texts) throws IOException {
    // The candidates depend on the codec's impacts and on the similarity, so neither is random.
    IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
    try (Directory dir = new ByteBuffersDirectory();
        IndexWriter writer = new IndexWriter(dir, config)) {
      for (String text : texts) {
        Document doc = new Document();
        doc.add(new TextField("body", text, Field.Store.NO));
        writer.addDocument(doc);
      }
      try (DirectoryReader reader = DirectoryReader.open(writer)) {
        IndexSearcher searcher = new IndexSearcher(reader);
        // The checker advances by random steps, so one call can jump over the extra candidate.
        for (int i = 0; i < 50; i++) {
          CheckHits.checkTopScores(random(), query, searcher);
        }
      }
    }
  }
}
