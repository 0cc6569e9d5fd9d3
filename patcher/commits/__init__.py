"""All that only the rules from `patcher new` need.

model      what such a rule stores: `FileChange`, `Rewrite` and `Source`
hunk       a rewrite's two sides as tokens
fit        the places in a member that have one of those sides
find       the one site of each rewrite in a file; `miss` says why there is none
locals     a hunk's locals, and their names in this file
meanings   what the names in the new lines stand for
copies     where else the file has a hunk's code
doubts     what makes the state `unknown` although a side fits
progress   which parts of a change are made, and the code that decides it
guard      what makes a fix decline; `headers` compares the declarations that it relies on
change     the steps that make a change in a file, or undo it
edit       the text edits at one site
"""
