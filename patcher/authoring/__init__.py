"""`patcher new`: read a diff, work out its rewrites, and write them as a rule module.

A *rewrite* is one hunk of the change, with the class and the member in which to look for it.
"""
