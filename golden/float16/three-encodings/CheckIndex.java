package org.apache.lucene.index;

import java.io.IOException;
import java.util.Objects;

/** A fixture with the shape of the vectors test where there are three encodings. */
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
          case FLOAT16:
            checkFloat16VectorValues(
                Objects.requireNonNull(leaf.getFloat16VectorValues(info.name)), info, tally);
            break;
          default:
            tally.vectors += leaf.getFloatVectorValues(info.name).size();
        }
      }
    }
    return tally;
  }

  private static void checkFloat16VectorValues(
      Float16VectorValues halves, FieldInfo info, Tally tally) {
    if (halves.dimension() != info.getVectorDimension()) {
      throw new IllegalStateException("wrong dimension in " + info.name);
    }
    tally.vectors += halves.size();
  }

  public static final class Tally {
    public int fields;
    public long vectors;
  }
}
