"""Everything that needs a JDK or Maven. `check`, `diff` and `apply` import none of it."""
