package org.apache.lucene.util;

public final class Version {
  public static final Version LUCENE_11_0_0 = new Version(11, 0, 0);
  public static final Version LATEST = LUCENE_11_0_0;
}
