package org.apache.lucene.search;

import org.apache.lucene.index.LeafReaderContext;

/**
 * A query with made-up matches and scores, whose TOP_SCORES scorer can carry one fault.
 *
 * <p>The fault shows on one early document. That document is never a top hit, so comparing hits
 * cannot reveal it, and it comes before any minimum score is set, so it is always competitive.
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
    WRONG_TWO_PHASE,
    /** Unlike the others, this shows on every match that ties with the minimum score. */
    SKIPPED_TIE
  }

  enum Variant {
    PLAIN,
    /** Document 0 is a candidate of TOP_SCORES only, and the fault moves to document 1. */
    AFTER_EXTRA_CANDIDATE,
    /** The scorers offer no TwoPhaseIterator. */
    ONE_PHASE,
    /** The scorers throw an IllegalStateException on a call that their contract forbids. */
    STRICT
  }

  /** The checker pulls two scorers from one weight, and walks them in this order. */
  enum Walk {
    ITERATING,
    ADVANCING
  }

  private final Variant variant;
  private final Role complete;
  private final Role topScores;
  private final Fault fault;
  private final Walk faultyWalk;

  /** The roles are those of that document in each score mode, before the fault is planted. */
  PlantedQuery(Variant variant, Role complete, Role topScores, Fault fault, Walk faultyWalk) {
    this.variant = variant;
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
          return new PlantedScorer(this, Role.ABSENT, complete, Fault.NONE);
        }
        return new PlantedScorer(
            this, Role.CANDIDATE, topScores, walk++ == faultyWalk.ordinal() ? fault : Fault.NONE);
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

  private final class PlantedScorer extends Scorer {
    private final int faultyDoc = variant == Variant.AFTER_EXTRA_CANDIDATE ? 1 : 0;
    private final Role earlier;
    private final Role first;
    private final Fault fault;
    private int doc = -1;
    private int askedAbout = -1;
    private float minScore;

    private final DocIdSetIterator candidates =
        new DocIdSetIterator() {
          @Override
          public int docID() {
            return doc;
          }

          @Override
          public int nextDoc() {
            require(doc != NO_MORE_DOCS, "nextDoc() after the end");
            return advance(doc + 1);
          }

          @Override
          public int advance(int target) {
            require(target > doc, "advance() to a target that is not ahead");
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

    PlantedScorer(Weight weight, Role earlier, Role first, Fault fault) {
      //#if since 10.0
      //#else
      super(weight);
      //#endif
      this.earlier = earlier;
      this.first = first;
      this.fault = fault;
    }

    private void require(boolean allowed, String call) {
      if (variant == Variant.STRICT && allowed == false) {
        throw new IllegalStateException("misuse: " + call + ", on doc " + doc);
      }
    }

    private boolean shows(Fault kind) {
      return doc == faultyDoc && fault == kind;
    }

    private Role role() {
      if (shows(Fault.EXTRA_MATCH)) {
        return Role.MATCH;
      } else if (shows(Fault.MISSING_CANDIDATE)) {
        return Role.ABSENT;
      } else if (shows(Fault.REJECTED_MATCH)) {
        return Role.CANDIDATE;
      } else if (fault == Fault.SKIPPED_TIE && score() == minScore) {
        return Role.ABSENT;
      } else if (doc < faultyDoc) {
        return earlier;
      }
      return doc == faultyDoc ? first : Role.values()[doc % 3];
    }

    private float blockMax(int doc) {
      return 1 + Math.min(doc, MAX_DOC) / BLOCK_SIZE;
    }

    private TwoPhaseIterator twoPhase(boolean exposed) {
      return new TwoPhaseIterator(candidates) {
        @Override
        public boolean matches() {
          require(doc >= 0 && doc < MAX_DOC, "matches() on no document");
          require(doc != askedAbout, "matches() twice");
          askedAbout = doc;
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
      return variant == Variant.ONE_PHASE ? null : twoPhase(true);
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
      float score = doc % 2 == faultyDoc ? blockMax(doc) : 0.5f;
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
