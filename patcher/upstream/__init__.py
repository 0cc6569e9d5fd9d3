"""The parts of a patch for upstream that are not the fix: its mail form and its CHANGES entry."""
