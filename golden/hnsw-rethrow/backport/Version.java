package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_9_12_3 = new Version(9, 12, 3);
  public static final Version LATEST = LUCENE_9_12_3;
}
