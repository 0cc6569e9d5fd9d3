"""CheckIndex never checks a field of FLOAT16 vectors. testVectors skips a field that has neither
float nor byte values, and a FLOAT16 field has neither, so its vectors are not read, searched or
counted. The test prints "OK" all the same. Checksums and the HNSW graph are still checked.

This affects those who index a KnnFloat16VectorField and check at level 2 or 3, as the test
framework does when it closes a directory. The encoding came to main on 2026-07-27, for 11.0. Older
code has the same guard, which is right there, and is left alone.
"""

from .._checkindex import check_index_rule

rule = check_index_rule(
    "float16",
    summary="fields of FLOAT16 vectors are never checked",
    about=__doc__,
    reports="089",
    is_stricter=True,
)
rule.patch(
    "Ask for the FLOAT16 values too",
    """
      for (FieldInfo $field : $$_) {
        if ($field.hasVectorValues()) {
          ...
    -     if ($reader.getFloatVectorValues($field.name) == null
    -         && $reader.getByteVectorValues($field.name) == null) {
    +     if ($reader.getFloatVectorValues($field.name) == null
    +         && $reader.getByteVectorValues($field.name) == null
    +         && $reader.getFloat16VectorValues($field.name) == null) {
            continue;
          }
          ...
          switch ($field.getVectorEncoding()) {
    @@
      case FLOAT16:
        checkFloat16VectorValues(
            Objects.requireNonNull($reader.getFloat16VectorValues($field.name)), $field, $$$_);
    """,
    needs="FLOAT16 Float16VectorValues getFloat16VectorValues",
    cost="Each FLOAT16 vector is now read, and some are searched for, as with the other encodings.",
)
