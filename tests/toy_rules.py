"""Small rules that swap one text for another, to test the engine apart from the real rules."""

import json
import shlex
from collections import Counter
from pathlib import Path

from support import commit_all, patcher, sh

from patcher.edit import Edit
from patcher.imports import Import
from patcher.java import Place
from patcher.rule import Commit, Decline, Finding, Rule, State

SHELF, TILL = "src/shop/Shelf.java", "src/shop/till/Till.java"
FILES = {
    SHELF: """\
package shop;

import java.util.Date;
import java.util.List;

class Shelf {
  int count(Date day) {
    int a = 1;
    int b = 1;
    return a + b;
  }

  int other(List<String> names) {
    return 7;
  }
}
""",
    TILL: "package shop.till;\n\nclass Till {\n  int count() {\n    return 10;\n  }\n}\n",
}


FIX_CALLS = Counter()
"""How often each rule's fix has run in this process."""


def swap_rule(
    name, swaps, *, whole=False, undo=False, commit=None, narrow=True, imports=(), **fields
):
    """`swaps` is a list of path, old and new. A `whole` rule is judged once per tree."""
    paths = list(dict.fromkeys(path for path, _, _ in swaps))
    rule = Rule(
        name,
        file=Path(paths[0]).name,
        summary=f"{name} is missing",
        about=None,
        paths=paths if whole else (),
        commit=commit and Commit(commit, "Count better", "Test <test@example.org>"),
        **fields,
    )

    def sites(file, tree):
        return [(tree.locate(path) if whole else file, old, new) for path, old, new in swaps]

    @rule.detector
    def detect(file, tree):
        found = sites(file, tree)
        if all(f and new in f.text for f, _, new in found):
            return Finding(State.FIXED, "it is there", option="A")
        if all(f and old in f.text for f, old, _ in found):
            at = [Place(f, i := f.text.index(old), i + len(old)) for f, old, _ in found]
            return Finding(State.AFFECTED, rule.summary, at)
        members = [m for f, _, _ in found if f for m in f.members if m.name == "count"]
        places = [Place(m.head.file, m.start, m.end) for m in members]
        message = f"expected `{swaps[0][1].split(';')[0]}`"
        return Finding(State.UNKNOWN, message, places[:1], rests_on=places if narrow else ())

    def edits(found):
        for file, old, new in found:
            if old not in file.text:
                raise Decline("it is not there")
            start, same = file.text.index(old), 0
            while old[same : same + 1] == new[same : same + 1]:
                same += 1
            yield Edit(file, start + same, start + len(old), new[same:])

    @rule.option("A", "Swap")
    def swap(file, tree):
        FIX_CALLS[name] += 1
        yield from edits(sites(file, tree))
        yield from (Import(file, needed) for needed in imports)

    if undo:
        rule.undo = lambda file, tree: edits((f, new, old) for f, old, new in sites(file, tree))
    return rule


class Shop:
    """A tree of two classes, with a folder of rules beside it."""

    def __init__(self, home):
        self.top, self.rules = home / "shop", home / "rules"
        self.rules.mkdir()
        for name, text in FILES.items():
            self.write(name, text)

    def write(self, name, text):
        (self.top / name).parent.mkdir(parents=True, exist_ok=True)
        (self.top / name).write_bytes(text.encode())

    def add_rule(self, name, *swaps, **options):
        call = f"swap_rule({name!r}, {swaps!r}, **{options!r})"
        module = f"from toy_rules import swap_rule\nrule = {call}\n"
        self.add_module(name.replace("-", "_"), module)

    def add_module(self, name, text):
        (self.rules / f"{name}.py").write_text(text)

    def run(self, command, *args):
        return patcher(command, "--rules", self.rules, *args, cwd=self.top)

    def paste(self, text, label=None):
        """Run the command that a report prints after this label, or else in its summary."""
        line = text.split(f"{label}: ")[1].split("\n")[0] if label else text.split("`")[-2]
        words = shlex.split(line)
        assert words[0] == "patcher"
        return patcher(*words[1:], cwd=self.top)

    def entries(self, *args, command="check"):
        run = self.run(command, "--format", "json", *args)
        assert run.status in (0, 1), run.err
        own = [path.stem.replace("_", "-") for path in self.rules.glob("*.py")]
        return [entry for entry in json.loads(run.out)["results"] if entry["rule"] in own]

    def states(self, *args, command="check"):
        return [entry["state"] for entry in self.entries(*args, command=command)]

    def git(self, *args):
        return sh("git", *args, cwd=self.top).text.strip()

    def commit(self):
        commit_all(self.top)
        return self.git("rev-parse", "HEAD")
