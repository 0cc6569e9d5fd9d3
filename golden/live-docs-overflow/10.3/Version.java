package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_10_3_0 = new Version(10, 3, 0);
  public static final Version LATEST = LUCENE_10_3_0;
}
