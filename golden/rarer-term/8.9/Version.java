package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_8_9_0 = new Version(8, 9, 0);
  public static final Version LATEST = LUCENE_8_9_0;
}
