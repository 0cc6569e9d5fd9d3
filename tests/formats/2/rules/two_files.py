"""
Carries one change from version to version. Each rewrite is looked for in its class and member,
whatever the layout and comments. Where neither of its forms is there, the state is `unknown`, and
nothing is edited.
"""

from patcher.rewrite import FileChange, Rewrite, Source, carry
from patcher.rule import Commit, Rule

CHANGES = [
    FileChange(
        path="src/shop/Shelf.java",
        package="shop",
        rewrites=[
            Rewrite(
                owner="Shelf",
                member="take(int)",
                before="""
                void take(int count) {
                  int left = stock - count;
                  stock = left;
                  System.out.println("left: " + left);
                """,
                after="""
                void take(int count) {
                  int left = stock - count;
                  if (left < 0) {
                    throw new IllegalStateException("out of stock");
                  }
                  stock = left;
                  System.out.println("left: " + left);
                """,
                source=Source(
                    depths=[1],
                    locals=["int count", "int left = stock - count"],
                    uses={"left": "a local"},
                ),
            ),
        ],
    ),
    FileChange(
        path="src/shop/till/Till.java",
        package="shop.till",
        rewrites=[
            Rewrite(
                owner="Till",
                member="pay(int)",
                before="""
                void pay(int amount) {
                  long before = cash;
                  cash = before + amount;
                }
                """,
                after="""
                void pay(int amount) {
                  long before = cash;
                  cash = Math.addExact(before, amount);
                }
                """,
                source=Source(
                    depths=[1],
                    locals=["int amount", "long before = cash"],
                    uses={"cash": "a field", "before": "a local", "amount": "a local"},
                ),
            ),
        ],
    ),
]

rule = Rule(
    name="two-files",
    file="Shelf.java",
    summary="the two-files change is missing",
    about=__doc__,
    paths=[change.path for change in CHANGES],
    commit=Commit(
        id="422a2e9d98cbe52154f0ab31dc5c58c419f52c5b",
        subject="Check the stock and the cash",
        author="Test <test@example.org>",
    ),
)

carry(rule, CHANGES)
