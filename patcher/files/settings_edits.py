"""Change `patcher.toml`, and leave every other line where it is."""

import json
import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import tomlkit

from patcher.errors import FileError
from patcher.files import git
from patcher.files.origin import Origin
from patcher.files.settings import Acceptance, Settings, parse_settings
from patcher.files.writer import Replacement

_MOST_NAMES_ON_A_LINE = 4
_STRING = r"""(?s:"{3}(?:\\.|[^\\])*?"{3,5}|'{3}.*?'{3,5})|"(?:\\.|[^"])*"|'[^']*'"""
# In a list of rules: a comment, or a name with its comma. `gap` is None if there is no comma.
_LIST_PART = re.compile(rf"#.*|(?P<name>{_STRING})(?:(?P<gap>(?:\s|#.*\n)*),)?[ \t]*")
_COMMENT_OR_CODE = re.compile(rf"#.*|(?P<code>{_STRING}|\S)")


def replacement_for(wanted: Settings, origin: Origin) -> Replacement:
    """The write that makes a settings file say this. Raises FileError if it would guard nothing."""
    path = origin.resolve(wanted.path)
    if not path.is_relative_to(wanted.path.parent):
        raise FileError(wanted.path, f"a link leads to {path}, outside the tree")
    if command := origin.how_to_fetch([path]):
        raise FileError(wanted.path, f"this checkout leaves it out. Bring it in with: {command}")
    require_committable(wanted.path, origin)
    old = origin.read(wanted.path)
    return Replacement(path, old, rewritten(old, wanted))


def require_committable(settings: Path, origin: Origin) -> None:
    """Raise FileError if git ignores a settings file, or the file that it links to."""
    if root := git.root_of(settings.parent):
        for path in (settings, origin.resolve(settings)):
            if path.is_relative_to(root) and (cause := git.why_never_committed(root, path)):
                raise FileError(path, f"no commit would have these settings: {cause}")


def rewritten(data: bytes | None, wanted: Settings) -> bytes:
    """The file with these settings. Raises FileError unless the result reads back as just that.

    `wanted` may add to `require`, take from `ignore`, and add or replace options and acceptances.
    """
    old = parse_settings(wanted.path, data)
    with suppress(FileError, tomlkit.exceptions.TOMLKitError):
        new = _encoded_like(data, _edited(_decoded(data), old, wanted))
        if _meaning(parse_settings(wanted.path, new)) == _meaning(wanted):
            return new
    raise FileError(
        wanted.path,
        "patcher cannot edit its layout safely, so nothing was changed. "
        "Write its tables under the headers [fix] and [[accepted]], and run this again",
    )


def _meaning(settings: Settings) -> list[set[object]]:
    return [{*settings.require}, {*settings.ignore}, {*settings.fix}, {*settings.accepted}]


def _edited(text: str, old: Settings, wanted: Settings) -> str:
    if unignore := [name for name in old.ignore if name not in wanted.ignore]:
        text = _without_ignored(text, unignore)
    if require := [name for name in wanted.require if name not in old.require]:
        text = _with_required(text, require)
    for name, letter in (entry for entry in wanted.fix if entry not in old.fix):
        text = _with_letter(text, name, letter)
    for entry in (entry for entry in wanted.accepted if entry not in old.accepted):
        text = _with_acceptance(text, entry)
    return text


def _decoded(data: bytes | None) -> str:
    return (data or b"").decode("utf-8-sig").replace("\r\n", "\n")


def _encoded_like(data: bytes | None, text: str) -> bytes:
    old = (data or b"").decode()
    text = text.replace("\n", "\r\n" if "\r\n" in old else "\n")
    return text.encode("utf-8-sig" if old.startswith("\ufeff") else "utf-8")


def _without_ignored(text: str, names: Sequence[str]) -> str:
    """The settings without these names in `ignore`. tomlkit would drop a comment beside one."""

    def kept(part: re.Match[str]) -> str:
        is_dropped = part["name"] and str(tomlkit.value(part["name"])) in names
        return (part["gap"] or "") if is_dropped else part[0]

    first, *tables = _sections(text)
    document = tomlkit.parse(first)
    listing = _LIST_PART.sub(kept, tomlkit.item(document["ignore"]).as_string())
    tidy = re.sub(r"(?m)^[ \t]+\n|, (?=\]\Z)", "", listing)
    document["ignore"] = tomlkit.array(tidy)
    return "".join([tomlkit.dumps(document), *tables])


def _with_required(text: str, names: Sequence[str]) -> str:
    first, *tables = _sections(text)
    quoted = [_toml_string(name) for name in names]
    if "require" in tomlkit.parse(first):
        return _with_items(text, "require", quoted)
    empty = "[]" if len(names) <= _MOST_NAMES_ON_A_LINE else "[\n]"
    line = f"require = {_extended(empty, quoted)}\n"
    gap = "\n" if tables and not tables[0].startswith("\n") else ""
    return "".join([_with_final_newline(first), line, gap, *tables])


def _with_items(text: str, key: str, items: Sequence[str]) -> str:
    """The settings with these texts added to the list or inline table that a key has."""
    first, *tables = _sections(text)
    document = tomlkit.parse(first)
    document[key] = tomlkit.value(_extended(tomlkit.item(document[key]).as_string(), items))
    return "".join([tomlkit.dumps(document), *tables])


def _extended(listing: str, items: Sequence[str]) -> str:
    """The text of a list or inline table with more items. tomlkit can omit the comma for one."""
    opened, closer = listing[:-1], listing[-1]
    *_, last = (part for part in _COMMENT_OR_CODE.finditer(opened) if part["code"])
    is_empty = last.end() == 1
    code = opened[: last.end()] + ("" if is_empty or last[0] == "," else ",")
    rest = opened[last.end() :]
    if "\n" not in rest and (closer == "}" or "\n" not in code):
        return f"{code}{'' if is_empty else ' '}{', '.join(items)}{rest}{closer}"
    indented = re.search(r"\n([ \t]+)[\"'{]", listing)
    indent = indented[1] if indented else "    "
    return "\n".join([code + rest.rstrip(), *(f"{indent}{item}," for item in items), closer])


def _with_letter(text: str, name: str, letter: str) -> str:
    sections = _sections(text)
    documents = [tomlkit.parse(_with_final_newline(section)) for section in sections]
    for index, document in enumerate(documents):
        if (table := document.get("fix")) is None:
            continue
        if isinstance(table, tomlkit.items.InlineTable) and name not in table:
            return _with_items(text, "fix", [tomlkit.dumps({name: letter}).strip()])
        table[name] = letter
        sections[index] = tomlkit.dumps(document)
        return "".join(sections)
    return _with_table_appended(text, tomlkit.dumps({"fix": {name: letter}}))


def _with_acceptance(text: str, entry: Acceptance) -> str:
    # tomlkit would move the [[accepted]] tables of one document together, away from their comments.
    sections = [tomlkit.parse(section) for section in _sections(text)]
    tables = [table for section in sections for table in section.get("accepted", [])]
    same = [table for table in tables if (table["rule"], table["path"]) == (entry.rule, entry.path)]
    values = {key: _toml_string(value) for key, value in entry._asdict().items()}
    for table in same:
        table.update({key: tomlkit.value(value) for key, value in values.items()})
    if same:
        return "".join(map(tomlkit.dumps, sections))
    pairs = [f"{key} = {value}" for key, value in values.items()]
    if isinstance(sections[0].get("accepted"), tomlkit.items.Array):
        return _with_items(text, "accepted", [f"{{ {', '.join(pairs)} }}"])
    return _with_table_appended(text, "\n".join(["[[accepted]]", *pairs, ""]))


def _with_table_appended(text: str, table: str) -> str:
    return text.rstrip("\n") + "\n\n" + table if text.strip() else table


def _with_final_newline(text: str) -> str:
    return f"{text}\n" if text and not text.endswith("\n") else text


def _sections(text: str) -> list[str]:
    """The text, cut before each table: above its header's comment, and the blank lines there."""
    sections, start = [], 0
    for header in re.finditer(r"(?m)^\n*(?:[ \t]*#.*\n)*[ \t]*\[", text):
        with suppress(tomllib.TOMLDecodeError):  # the bracket is inside a string or an array
            tomllib.loads(section := text[start : header.start()])
            sections.append(section)
            start = header.start()
    return [*sections, text[start:]]


def _toml_string(value: str) -> str:
    # tomlkit would escape some characters in a way that only TOML 1.1 reads.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
