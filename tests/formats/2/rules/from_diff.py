"""
Carries one change from version to version. Each rewrite is looked for in its class and member,
whatever the layout and comments. Where neither of its forms is there, the state is `unknown`, and
nothing is edited.
"""

from patcher.rewrite import FileChange, Rewrite, Source, carry
from patcher.rule import Rule

CHANGES = [
    FileChange(
        path="src/shop/Shelf.java",
        package="shop",
        rewrites=[
            Rewrite(
                owner="Shelf",
                member="stock",
                before="""
                private int stock;
                """,
                after="""
                private volatile int stock;
                """,
                source=Source(),
            ),
        ],
    ),
]

rule = Rule(
    name="from-diff",
    file="Shelf.java",
    summary="the from-diff change is missing",
    about=__doc__,
)

carry(rule, CHANGES)
