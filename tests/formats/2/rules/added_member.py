"""
Carries one change from version to version. Each rewrite is looked for in its class and member,
whatever the layout and comments. Where neither of its forms is there, the state is `unknown`, and
nothing is edited.
"""

from patcher.rewrite import FileChange, Rewrite, Source, carry
from patcher.rule import Commit, Rule

CHANGES = [
    FileChange(
        path="src/shop/till/Till.java",
        package="shop.till",
        rewrites=[
            Rewrite(
                owner="Till",
                member="requirePaid(long)",
                before="",
                after="""

                private static void requirePaid(long rest) {
                  if (rest < 0) {
                    throw new IllegalArgumentException("too little");
                  }
                }
                """,
                source=Source(
                    locals_after=["long rest"],
                    users={"Till.change": 1},
                    follows="change(long, long)",
                ),
            ),
            Rewrite(
                owner="Till",
                member="change(long, long)",
                before="""
                long change(long given, long price) {
                  long rest = given - price;
                  return rest;
                }
                """,
                after="""
                long change(long given, long price) {
                  long rest = given - price;
                  requirePaid(rest);
                  return rest;
                }
                """,
                source=Source(
                    depths=[1],
                    locals=["long given", "long price", "long rest = given - price"],
                    uses={
                        "requirePaid()": "the method requirePaid(long)",
                        "rest": "a local",
                    },
                ),
            ),
        ],
    ),
]

rule = Rule(
    name="added-member",
    file="Till.java",
    summary="the added-member change is missing",
    about=__doc__,
    paths=[change.path for change in CHANGES],
    commit=Commit(
        id="7096a0f9126444f810d763f2216c90208702966a",
        subject="Refuse too little money",
        author="Test <test@example.org>",
    ),
)

carry(rule, CHANGES)
