"""
Carries one change from version to version. Each rewrite is looked for in its class and member,
whatever the layout and comments. Where neither of its forms is there, the state is `unknown`, and
nothing is edited.
"""

from patcher.rewrite import FileChange, Rewrite, Source, carry
from patcher.rule import Commit, Rule

CHANGES = [
    FileChange(
        path="Example.java",
        package="",
        rewrites=[
            Rewrite(
                owner="Example",
                member="same()",
                before="return a.equals(b);",
                after="return Objects.equals(a, b);",
                source=Source(depths=[1], uses={"Objects": "import java.util.Objects"}),
            ),
        ],
    ),
]

rule = Rule(
    name="example",
    file="Example.java",
    summary="the change is missing",
    about=__doc__,
    paths=[change.path for change in CHANGES],
    commit=Commit(id="", subject="", author=""),
)

carry(rule, CHANGES)
