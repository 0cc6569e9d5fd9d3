package org.apache.lucene.search;

import java.io.IOException;
import java.util.ArrayList;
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

/** Checks 250 random minimum-should-match queries, times {@code -Dtests.multiplier}. */
@LuceneTestCase.SuppressSysoutChecks(bugUrl = "a fork may log, which is no fault")
public class TestCheckTopScoresRandomQueries extends LuceneTestCase {
  private static final int QUERIES_PER_INDEX = 50;
  private static final String WORDS = "a b c d e f g h";

  public void testNoFalseFailure() throws IOException {
    int indexes = 5 * RANDOM_MULTIPLIER;
    List<AssertionError> failures = new ArrayList<>();
    for (int i = 0; i < indexes; i++) {
      try (Directory dir = randomIndex();
          DirectoryReader reader = DirectoryReader.open(dir)) {
        IndexSearcher searcher = new IndexSearcher(reader);
        for (int j = 0; j < QUERIES_PER_INDEX; j++) {
          Query query = random().nextBoolean() ? flatQuery() : nestedQuery();
          try {
            CheckHits.checkTopScores(random(), query, searcher);
          } catch (AssertionError e) {
            failures.add(new AssertionError(query.toString(), e));
          }
        }
      }
    }
    if (failures.isEmpty() == false) {
      String count = failures.size() + " of " + indexes * QUERIES_PER_INDEX;
      throw new AssertionError(count + " correct queries were rejected", failures.get(0));
    }
  }

  private static Directory randomIndex() throws IOException {
    String[] words = WORDS.split(" ");
    // Rare and common words together make the two score modes lead with different clauses.
    double[] density = random().doubles(words.length, 0.02, 0.8).toArray();
    Directory dir = new ByteBuffersDirectory();
    IndexWriterConfig config = new IndexWriterConfig().setCodec(TestUtil.getDefaultCodec());
    try (IndexWriter writer = new IndexWriter(dir, config)) {
      for (int docs = TestUtil.nextInt(random(), 2, 600); docs > 0; docs--) {
        List<String> text = new ArrayList<>();
        for (int i = 0; i < words.length; i++) {
          if (random().nextDouble() < density[i]) {
            text.addAll(Collections.nCopies(TestUtil.nextInt(random(), 1, 3), words[i]));
          }
        }
        Document doc = new Document();
        doc.add(new TextField("body", String.join(" ", text), Field.Store.NO));
        writer.addDocument(doc);
      }
    }
    return dir;
  }

  private static Query flatQuery() {
    List<Query> terms = shuffledTerms().subList(0, TestUtil.nextInt(random(), 3, 6));
    BooleanQuery.Builder builder = new BooleanQuery.Builder();
    for (Query term : terms) {
      builder.add(term, Occur.SHOULD);
    }
    builder.setMinimumNumberShouldMatch(TestUtil.nextInt(random(), 2, terms.size() - 1));
    return builder.build();
  }

  private static Query nestedQuery() {
    Occur inner = random().nextBoolean() ? Occur.MUST : Occur.SHOULD;
    Occur other = Occur.values()[random().nextInt(Occur.values().length)];
    return new BooleanQuery.Builder()
        .add(flatQuery(), inner)
        .add(random().nextBoolean() ? flatQuery() : shuffledTerms().get(0), other)
        .build();
  }

  private static List<Query> shuffledTerms() {
    List<Query> terms = new ArrayList<>();
    for (String word : WORDS.split(" ")) {
      Query term = new TermQuery(new Term("body", word));
      boolean boosted = random().nextInt(3) == 0;
      terms.add(boosted ? new BoostQuery(term, TestUtil.nextInt(random(), 2, 10)) : term);
    }
    Collections.shuffle(terms, random());
    return terms;
  }
}
