package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_9_0_0 = new Version(9, 0, 0);
  public static final Version LATEST = LUCENE_9_0_0;
}
