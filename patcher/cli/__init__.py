"""The command line: its arguments, one module per command, and the reports."""
