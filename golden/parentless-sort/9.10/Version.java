package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_9_10_0 = new Version(9, 10, 0);
  public static final Version LATEST = LUCENE_9_10_0;
}
