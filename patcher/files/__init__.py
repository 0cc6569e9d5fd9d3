"""Everything that touches the user's files: find, read, ask git, diff and write."""
