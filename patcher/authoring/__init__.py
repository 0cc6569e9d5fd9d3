"""`patcher new`: read a diff, work out its rewrites, and write them as a rule module."""
