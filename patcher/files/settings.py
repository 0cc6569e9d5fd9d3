"""`patcher.toml`. It comes with the tree that is being checked, so it holds only data."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from patcher.errors import FileError

SETTINGS_FILE = "patcher.toml"


class Acceptance(NamedTuple):
    rule: str
    path: str
    """From the folder of the settings file."""
    reason: str
    fingerprint: str


class Settings(NamedTuple):
    path: Path
    ignore: tuple[str, ...] = ()
    fix: tuple[tuple[str, str], ...] = ()
    accepted: tuple[Acceptance, ...] = ()


def parse_settings(path: Path, data: bytes | None) -> Settings:
    if data is None:
        return Settings(path)
    import tomllib

    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise FileError(path, "the file is not UTF-8; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise FileError(path, f"not valid TOML: {error}") from None
    _require_known(path, table, ("ignore", "fix", "accepted"))
    ignore, fix, accepted = table.get("ignore", []), table.get("fix", {}), table.get("accepted", [])
    if not (isinstance(ignore, list) and _are_strings(ignore)):
        raise FileError(path, 'ignore must be a list of rules, as in ignore = ["lockstep"]')
    if not (isinstance(fix, dict) and _are_strings(fix.values())):
        raise FileError(path, '[fix] must give rules their letters, as in lockstep = "A"')
    if not (isinstance(accepted, list) and all(isinstance(entry, dict) for entry in accepted)):
        raise FileError(path, "accepted must be tables, each headed [[accepted]]")
    for entry in accepted:
        _require_known(path, entry, Acceptance._fields)
        if not _are_strings(map(entry.get, Acceptance._fields)):
            raise FileError(path, f"each [[accepted]] needs {', '.join(Acceptance._fields)}")
    return Settings(
        path, tuple(ignore), tuple(fix.items()), tuple(Acceptance(**entry) for entry in accepted)
    )


def _require_known(path: Path, table: dict[str, Any], keys: tuple[str, ...]) -> None:
    if unknown := [key for key in table if key not in keys]:
        raise FileError(path, f"unknown key {unknown[0]!r}; the keys are {', '.join(keys)}")


def _are_strings(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)


def with_acceptances(data: bytes | None, entries: Iterable[Acceptance]) -> bytes:
    """The settings with these entries, each in the place of one for the same rule and path."""
    import json

    import tomlkit

    old = (data or b"").decode()
    document = tomlkit.parse(old.removeprefix("\ufeff").replace("\r\n", "\n"))
    for entry in entries:
        tables = document.get("accepted", [])
        same = [t for t in tables if (t["rule"], t["path"]) == (entry.rule, entry.path)]
        is_inline = isinstance(tables, tomlkit.items.Array)
        table = same[0] if same else tomlkit.inline_table() if is_inline else tomlkit.table()
        for key, value in entry._asdict().items():
            # tomlkit would escape some characters in a way that only TOML 1.1 reads.
            quoted = json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
            table[key] = tomlkit.value(quoted)
        if is_inline and not same:
            tables.append(table)
        elif not same:  # at the very end, so that no comment is parted from what it is about
            text = tomlkit.dumps(document).rstrip("\n")
            added = f"[[accepted]]\n{tomlkit.dumps(table)}"
            document = tomlkit.parse(f"{text}\n\n{added}" if text else added)
    new = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in old else "\n")
    return new.encode("utf-8-sig" if old.startswith("\ufeff") else "utf-8")
