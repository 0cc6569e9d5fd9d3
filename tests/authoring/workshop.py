"""A checkout with one class, and a folder for the rule that `patcher new` makes from its diff."""

import difflib

from support import patcher, results


class Workshop:
    def __init__(self, top, text):
        self.checkout, self.rules, self.diff = top / "checkout", top / "rules", top / "fix.diff"
        self.checkout.mkdir()
        self.file = self.checkout / "Shop.java"
        self.file.write_text(text)
        self.flags = ["--rules", self.rules, "--select", "my-fix"]

    def new(self, old=None, new=None, name="my-fix"):
        if old is not None:
            sides = (self.file.read_text(), self.file.read_text().replace(old, new, 1))
            lines = (side.splitlines(keepends=True) for side in sides)
            self.diff.write_text(
                "".join(difflib.unified_diff(*lines, "a/Shop.java", "b/Shop.java"))
            )
        return patcher(
            "new", name, "--from-diff", self.diff, "--rules", self.rules, cwd=self.checkout
        )

    def result(self):
        return results(*self.flags, self.file)[0]

    def apply(self):
        return patcher("apply", *self.flags, self.file)
