package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_8_11_0 = new Version(8, 11, 0);
  public static final Version LATEST = LUCENE_8_11_0;
}
