"""Keep a file's imports in step with its edited code."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from patcher.edit import Edit, past_remark, remove, splice
from patcher.errors import Decline
from patcher.java import JavaFile
from patcher.java.layout import Style
from patcher.java.masking import Span

_IMPORT = re.compile(r"import\s+(static\s+)?([\w$.*\s]+);")


class Import(NamedTuple):
    """Yielded by a fix whose code needs this name. Imports that a fix leaves unused just go."""

    file: JavaFile
    name: str
    """As it stands after `import`: `java.util.List`, or `static org.junit.Assert.fail`."""


def declared_imports(file: JavaFile) -> dict[str, Span]:
    found = _IMPORT.finditer(file.skeleton, 0, file.skeleton.find("{"))
    return {("static " if m[1] else "") + "".join(m[2].split()): m.span() for m in found}


def import_edits(file: JavaFile, needed: Iterable[str], edits: list[Edit]) -> Iterator[Edit]:
    """Add the imports that these edits need, and remove those whose last use they take away."""
    present = declared_imports(file)
    for name in _left_unused(file, present, edits):
        yield remove(file, *present.pop(name))
    yield from _additions(file, present, needed)


def _additions(file: JavaFile, present: dict[str, Span], names: Iterable[str]) -> Iterator[Edit]:
    """Import what is not yet in sight, each name at its place in the sorted list."""
    started = set()
    for name in sorted(set(names), key=lambda name: (not name.startswith("static "), name)):
        package, _, simple = name.rpartition(".")
        if package == file.package or name in present or f"{package}.*" in present:
            continue
        is_static = name.startswith("static ")
        peers = [peer for peer in present if peer.startswith("static ") == is_static]
        if not is_static and any(peer.endswith(f".{simple}") for peer in peers):
            raise Decline(f"the file already imports another {simple}")
        if earlier := [peer for peer in peers if peer < name]:
            yield _after(file, present[max(earlier)][1], f"import {name};")
        elif peers:
            at = present[min(peers)][0]
            yield Edit(file, at, at, f"import {name};{Style.at(file, at).line_break}")
        elif file.package:  # a group of its own: static imports come first
            others = [end for _, end in present.values() if not is_static]
            at = max(others, default=file.skeleton.index(";") + 1)
            gap = "" if is_static in started else Style.at(file, at).newline
            started.add(is_static)
            edit = _after(file, at, f"import {name};")
            yield edit._replace(text=gap + edit.text)
        else:
            at = int(file.text.startswith("\ufeff"))
            yield Edit(file, at, at, f"import {name};{Style.at(file, at).newline}")


def _left_unused(file: JavaFile, imports: dict[str, Span], edits: list[Edit]) -> list[str]:
    removed = " ".join(file.text[edit.start : edit.end] for edit in edits)
    if not (at_risk := [name for name in imports if _simple(name) in removed]):
        return []
    after, code_starts = splice(file, edits), max(end for _, end in imports.values())
    return [
        name
        for name in at_risk
        if _is_used(_simple(name), file, code_starts)
        and not _is_used(_simple(name), after, code_starts)
    ]


def _simple(name: str) -> str:
    return name.rpartition(".")[2]


def _is_used(name: str, file: JavaFile, code_starts: int) -> bool:
    if name == "*" or file.mentions(name, within=(code_starts, len(file.text))):
        return True
    in_javadoc = re.compile(rf"(?:@\w+[\s*]+|[(,]\s*){re.escape(name)}\b")
    return any(
        file.text.startswith("/**", start) and in_javadoc.search(file.text, start, end)
        for start, end in file.comments
    )


def _after(file: JavaFile, at: int, line: str) -> Edit:
    at = past_remark(file, at)
    return Edit(file, at, at, Style.at(file, at).line_break + line)
