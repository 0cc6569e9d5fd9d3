"""Find, fix and prove known bugs in Apache Lucene's source."""

__version__ = "0.5.0"
