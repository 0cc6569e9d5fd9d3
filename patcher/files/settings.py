"""`patcher.toml`. It comes with the tree that is being checked, so it holds only data."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from patcher.errors import FileError
from patcher.files.origin import Origin

SETTINGS_FILE = "patcher.toml"


class Acceptance(NamedTuple):
    rule: str
    path: str
    """Relative to the folder of the settings file."""
    reason: str
    fingerprint: str


class Settings(NamedTuple):
    path: Path
    require: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    fix: tuple[tuple[str, str], ...] = ()
    accepted: tuple[Acceptance, ...] = ()


def read_settings(folders: Iterable[Path], origin: Origin) -> dict[Path, Settings]:
    return {f: parse_settings(f / SETTINGS_FILE, origin.read(f / SETTINGS_FILE)) for f in folders}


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
    _require_known(path, table, ("require", "ignore", "fix", "accepted"))
    require, ignore = _rule_list(path, table, "require"), _rule_list(path, table, "ignore")
    if both := [name for name in require if name in ignore]:
        raise FileError(path, f"rule {both[0]} is in both require and ignore")
    fix, accepted = table.get("fix", {}), table.get("accepted", [])
    if not (isinstance(fix, dict) and _are_strings(fix.values())):
        raise FileError(path, '[fix] must give rules their letters, as in lockstep = "A"')
    if not (isinstance(accepted, list) and all(isinstance(entry, dict) for entry in accepted)):
        raise FileError(path, "accepted must be tables, each headed [[accepted]]")
    for entry in accepted:
        _require_known(path, entry, Acceptance._fields)
        if not _are_strings(map(entry.get, Acceptance._fields)):
            raise FileError(path, f"each [[accepted]] needs {', '.join(Acceptance._fields)}")
    entries = tuple(Acceptance(**entry) for entry in accepted)
    return Settings(path, require, ignore, tuple(fix.items()), entries)


def _rule_list(path: Path, table: dict[str, Any], key: str) -> tuple[str, ...]:
    names = table.get(key, [])
    if not (isinstance(names, list) and _are_strings(names)):
        raise FileError(path, f'{key} must be a list of rules, as in {key} = ["lockstep"]')
    return tuple(dict.fromkeys(names))


def _require_known(path: Path, table: dict[str, Any], keys: tuple[str, ...]) -> None:
    if unknown := [key for key in table if key not in keys]:
        raise FileError(path, f"unknown key {unknown[0]!r}; the keys are {', '.join(keys)}")


def _are_strings(values: Iterable[object]) -> bool:
    return all(isinstance(value, str) for value in values)
