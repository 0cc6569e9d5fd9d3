"""Write acceptances into `patcher.toml`, and leave every other line where it is."""

import json
import re
import tomllib
from collections.abc import Iterable, MutableMapping
from contextlib import suppress

import tomlkit

from patcher.files.settings import Acceptance


def with_acceptances(data: bytes | None, entries: Iterable[Acceptance]) -> bytes:
    """The settings with these entries, each in the place of one for the same rule and path."""
    old = (data or b"").decode()
    text = old.removeprefix("\ufeff").replace("\r\n", "\n")
    for entry in entries:
        text = _with_entry(text, entry)
    text = text.replace("\n", "\r\n" if "\r\n" in old else "\n")
    return text.encode("utf-8-sig" if old.startswith("\ufeff") else "utf-8")


def _with_entry(text: str, entry: Acceptance) -> str:
    # tomlkit would move the [[accepted]] tables of one document together, away from their comments.
    sections = [tomlkit.parse(section) for section in _sections(text)]
    tables = [table for section in sections for table in section.get("accepted", [])]
    same = [table for table in tables if (table["rule"], table["path"]) == (entry.rule, entry.path)]
    if same:
        _fill(same[0], entry)
    elif isinstance(inline := sections[0].get("accepted"), tomlkit.items.Array):
        _fill(table := tomlkit.inline_table(), entry)
        inline.append(table)
    else:
        _fill(added := tomlkit.document(), entry)
        above = text.rstrip("\n") + "\n\n" if text.strip() else ""
        return f"{above}[[accepted]]\n{tomlkit.dumps(added)}"
    return "".join(map(tomlkit.dumps, sections))


def _sections(text: str) -> list[str]:
    """The text, cut before each table's header."""
    sections, start = [], 0
    for header in re.finditer(r"(?m)^[ \t]*\[", text):
        with suppress(tomllib.TOMLDecodeError):  # the bracket is inside a string or an array
            tomllib.loads(section := text[start : header.start()])
            sections.append(section)
            start = header.start()
    return [*sections, text[start:]]


def _fill(table: MutableMapping[str, object], entry: Acceptance) -> None:
    for key, value in entry._asdict().items():
        # tomlkit would escape some characters in a way that only TOML 1.1 reads.
        quoted = json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
        table[key] = tomlkit.value(quoted)
