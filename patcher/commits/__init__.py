"""The code that runs the rules which `patcher new` generates from a commit or a diff.

Such a rule stores each hunk as a `Rewrite`. A hunk has two *sides*: the old code and the new code.
A *fit* is a place that matches one side, and a rewrite's *site* is the one fit that counts.
`is_done` is true for the new side. The *source* is the file that the rule was generated from. In
names, `there` refers to the source, and `here` to the file that is being checked.

An *exact* fit has the same tokens as the side. A *loose* fit may differ in harmless ways, such as
an extra `final`, `this.x` for `x`, or an unrelated statement between the hunk's lines. A *word* is
the text of one token, and a *member* is a declaration such as a method, a field or a class.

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
change     the edits that make a change in a file, or undo it
edit       the text edits at one site
"""
