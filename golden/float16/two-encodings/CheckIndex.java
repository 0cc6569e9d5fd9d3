package org.apache.lucene.index;

import java.io.IOException;

/** A fixture with the shape of the vectors test where there are two encodings. */
public final class CheckIndex {

  public static Tally testVectors(CodecReader leaf) throws IOException {
    Tally tally = new Tally();
    for (FieldInfo info : leaf.getFieldInfos()) {
      if (info.hasVectorValues()) {
        // A codec may have no values for a field that it lists.
        if (leaf.getFloatVectorValues(info.name) == null
            && leaf.getByteVectorValues(info.name) == null) {
          continue;
        }
        tally.fields++;
        switch (info.getVectorEncoding()) {
          case BYTE:
            tally.vectors += leaf.getByteVectorValues(info.name).size();
            break;
          default:
            tally.vectors += leaf.getFloatVectorValues(info.name).size();
        }
      }
    }
    return tally;
  }

  public static final class Tally {
    public int fields;
    public long vectors;
  }
}
