"""Goldens for real Lucene: `golden/RULE/releases.tsv` holds git blob ids, and no code.

A row is one file at one Java level: its blob id before, its id after each option (`-` where the
option leaves it alone), and the releases that have it.
"""

import csv
import io
import re
from collections.abc import Iterator

from patcher.engine.registry import golden_folder
from patcher.errors import FileError, relative
from patcher.files.git import blob_id
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.files.worktree import read_disk
from patcher.files.writer import write_files
from patcher.goldens import Verdict, run_option
from patcher.java import JavaFile
from patcher.rule import Rule
from patcher.tree import Tree

_UNCHANGED = "-"
Row = dict[str, str]


class Table:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.path = golden_folder(rule) / "releases.tsv"
        text = (read_disk(self.path) or b"").decode(errors="replace")
        rows = list(csv.DictReader(io.StringIO(text), dialect="excel-tab", restval=""))
        if rows and not {"file", "java", "before", "releases"} <= rows[0].keys():
            raise FileError(self.path, "not a table of blob ids")
        self._rows = {_key(row): row for row in rows}

    def check(self, target: Target, sources: Sources) -> Iterator[Verdict]:
        """A verdict for each file and option that the table knows; none if it knows nothing."""
        rows = self._measure(target, sources)
        own = rows[sources[target.path]]
        if _key(own) not in self._rows:
            if letter := self._option_that_gives(own):
                yield Verdict(self.rule, f"{target.shown}: already has option {letter}")
            return
        for file, row in rows.items():
            golden = self._rows.get(_key(row))
            for letter in self.rule.options if golden else ():
                expected, actual = golden and golden.get(letter), row[letter]
                difference = None if expected == actual else f"expected {expected}, got {actual}"
                yield Verdict(self.rule, f"{relative(file.path)}: option {letter}", difference)

    def record(self, target: Target, sources: Sources, label: str) -> None:
        for row in self._measure(target, sources).values():
            labels = {label, *self._rows.get(_key(row), {}).get("releases", "").split()}
            self._rows[_key(row)] = row | {"releases": " ".join(sorted(labels, key=_natural))}

    def save(self) -> None:
        text = io.StringIO()
        columns = ["file", "java", "before", *self.rule.options, "releases"]
        writer = csv.DictWriter(text, columns, "", "ignore", "excel-tab", lineterminator="\n")
        writer.writeheader()
        writer.writerows(
            sorted(self._rows.values(), key=lambda row: (row["file"], _natural(row["releases"])))
        )
        write_files({self.path: text.getvalue().encode()}, overwrite=True)

    def _measure(self, target: Target, sources: Sources) -> dict[JavaFile, Row]:
        """The rows for a target, and for the other files that its options change."""
        java = str(Tree(sources[target.path], sources).java_level)

        def untouched(file: JavaFile) -> Row:
            row = {"file": file.path.name, "java": java, "before": _blob(file)}
            return row | dict.fromkeys(self.rule.options, _UNCHANGED)

        rows = {sources[target.path]: untouched(sources[target.path])}
        for letter in self.rule.options:
            for change in run_option(self.rule, letter, [target], sources)[1]:
                row = rows.setdefault(change.before, untouched(change.before))
                row[letter] = _blob(change.after)
        return rows

    def _option_that_gives(self, row: Row) -> str | None:
        rows = [other for other in self._rows.values() if other["java"] == row["java"]]
        letters = (x for r in rows for x in self.rule.options if r.get(x) == row["before"])
        return next(letters, None)


def _blob(file: JavaFile) -> str:
    return blob_id(file.encode().replace(b"\r\n", b"\n"))  # as git stores a CRLF checkout


def _key(row: Row) -> tuple[str, str]:
    return row["before"], row["java"]


def _natural(label: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(5), label)
