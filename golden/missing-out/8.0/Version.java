package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_8_0_0 = new Version(8, 0, 0);
  public static final Version LATEST = LUCENE_8_0_0;
}
