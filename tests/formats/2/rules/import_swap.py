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
                member="stamp(long)",
                before="""
                Date stamp(long millis) {
                  return new Date(millis);
                }
                """,
                after="""
                Date stamp(long millis) {
                  return new Date(Math.max(0, millis));
                }
                """,
                source=Source(
                    depths=[1],
                    locals=["long millis"],
                    uses={"Date": "import java.sql.Date", "millis": "a local"},
                ),
            ),
        ],
        imports={"java.sql.Date": "java.util.Date"},
        users=["Date in Shelf.stamp"],
    ),
]

rule = Rule(
    name="import-swap",
    file="Shelf.java",
    summary="the import-swap change is missing",
    about=__doc__,
    paths=[change.path for change in CHANGES],
    commit=Commit(
        id="856938ea587219ef066b42dd47f67d36ad7b606c",
        subject="Stamp with a date for the database",
        author="Test <test@example.org>",
    ),
)

carry(rule, CHANGES)
