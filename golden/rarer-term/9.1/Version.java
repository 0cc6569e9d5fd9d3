package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_9_1_0 = new Version(9, 1, 0);
  public static final Version LATEST = LUCENE_9_1_0;
}
