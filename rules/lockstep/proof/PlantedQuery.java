package org.apache.lucene.search;

import org.apache.lucene.index.LeafReaderContext;

/**
 * A query with made-up matches and scores, whose TOP_SCORES scorer can carry one fault.
 *
 * <p>The fault shows on document 0. That document is never a top hit, so comparing hits cannot
 * reveal it, and it comes before any minimum score is set, so it is always competitive.
 */
final class PlantedQuery extends Query {
  static final int MAX_DOC = 200;
  private static final int BLOCK_SIZE = 16;

  /** What a scorer makes of a document. */
  enum Role {
    ABSENT,
    CANDIDATE,
    MATCH
  }

  enum Fault {
    NONE,
    EXTRA_MATCH,
    MISSING_CANDIDATE,
    REJECTED_MATCH,
    WRONG_SCORE,
    LOW_MAX_SCORE,
    SHALLOW_BELOW_TARGET,
    WRONG_TWO_PHASE
  }

  /** The checker pulls two scorers from one weight, and walks them in this order. */
  enum Walk {
    ITERATING,
    ADVANCING
  }

  private final Role complete;
  private final Role topScores;
  private final Fault fault;
  private final Walk faultyWalk;

  /** The roles are those of document 0 in each score mode, before the fault is planted. */
  PlantedQuery(Role complete, Role topScores, Fault fault, Walk faultyWalk) {
    this.complete = complete;
    this.topScores = topScores;
    this.fault = fault;
    this.faultyWalk = faultyWalk;
  }

  @Override
  public Weight createWeight(IndexSearcher searcher, ScoreMode scoreMode, float boost) {
    return new ConstantScoreWeight(this, boost) {
      private int walk;

      private Scorer nextScorer() {
        if (scoreMode != ScoreMode.TOP_SCORES) {
          return new PlantedScorer(this, complete, Fault.NONE);
        }
        return new PlantedScorer(
            this, topScores, walk++ == faultyWalk.ordinal() ? fault : Fault.NONE);
      }

      //#if since 10.0
      @Override
      public ScorerSupplier scorerSupplier(LeafReaderContext context) {
        return new DefaultScorerSupplier(nextScorer());
      }

      //#else
      @Override
      public Scorer scorer(LeafReaderContext context) {
        return nextScorer();
      }

      //#endif
      @Override
      public boolean isCacheable(LeafReaderContext context) {
        return false;
      }
    };
  }

  //#if has org.apache.lucene.search.QueryVisitor
  @Override
  public void visit(QueryVisitor visitor) {
    visitor.visitLeaf(this);
  }

  //#endif
  @Override
  public String toString(String field) {
    return "planted(" + fault + ")";
  }

  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return System.identityHashCode(this);
  }

  private static final class PlantedScorer extends Scorer {
    private final Role first;
    private final Fault fault;
    private int doc = -1;
    private float minScore;

    private final DocIdSetIterator candidates =
        new DocIdSetIterator() {
          @Override
          public int docID() {
            return doc;
          }

          @Override
          public int nextDoc() {
            return advance(doc + 1);
          }

          @Override
          public int advance(int target) {
            doc = target;
            while (doc < MAX_DOC && role() == Role.ABSENT) {
              doc++;
            }
            return doc = doc < MAX_DOC ? doc : NO_MORE_DOCS;
          }

          @Override
          public long cost() {
            return MAX_DOC;
          }
        };

    PlantedScorer(Weight weight, Role first, Fault fault) {
      //#if since 10.0
      //#else
      super(weight);
      //#endif
      this.first = first;
      this.fault = fault;
    }

    private boolean shows(Fault kind) {
      return doc == 0 && fault == kind;
    }

    private Role role() {
      if (shows(Fault.EXTRA_MATCH)) {
        return Role.MATCH;
      } else if (shows(Fault.MISSING_CANDIDATE)) {
        return Role.ABSENT;
      } else if (shows(Fault.REJECTED_MATCH)) {
        return Role.CANDIDATE;
      }
      return doc == 0 ? first : Role.values()[doc % 3];
    }

    private static float blockMax(int doc) {
      return 1 + Math.min(doc, MAX_DOC) / BLOCK_SIZE;
    }

    private TwoPhaseIterator twoPhase(boolean exposed) {
      return new TwoPhaseIterator(candidates) {
        @Override
        public boolean matches() {
          if (exposed && shows(Fault.WRONG_TWO_PHASE)) {
            return true;
          }
          // Dropping a match below the minimum score is legal, and must not count as a fault.
          return role() == Role.MATCH && score() >= minScore;
        }

        @Override
        public float matchCost() {
          return 1;
        }
      };
    }

    @Override
    public TwoPhaseIterator twoPhaseIterator() {
      return twoPhase(true);
    }

    @Override
    public DocIdSetIterator iterator() {
      return TwoPhaseIterator.asDocIdSetIterator(twoPhase(false));
    }

    @Override
    public int docID() {
      return doc;
    }

    @Override
    public float score() {
      float score = doc % 2 == 0 ? blockMax(doc) : 0.5f;
      // Down, so that the score stays within its bound and only the comparison can notice.
      return shows(Fault.WRONG_SCORE) ? Math.nextDown(score) : score;
    }

    @Override
    public int advanceShallow(int target) {
      if (target == doc && shows(Fault.SHALLOW_BELOW_TARGET)) {
        return target - 1;
      }
      return target | (BLOCK_SIZE - 1);
    }

    @Override
    public float getMaxScore(int upTo) {
      return shows(Fault.LOW_MAX_SCORE) ? Math.nextDown(blockMax(upTo)) : blockMax(upTo);
    }

    @Override
    public void setMinCompetitiveScore(float minScore) {
      this.minScore = minScore;
    }
  }
}
