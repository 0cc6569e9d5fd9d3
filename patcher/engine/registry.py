"""Load rules. In a rules folder, each is `NAME.py` or `NAME/rule.py`; `_NAME` is shared code."""

import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path, PurePosixPath
from types import ModuleType

from patcher.engine.bundle import BUILT_IN, BUNDLE
from patcher.engine.crashes import loading_rule
from patcher.errors import FileError, PatcherError
from patcher.rule import Rule


def load_rules(folders: Iterable[str] = ()) -> dict[str, Rule]:
    """The built-in rules and then those in the folders, by name."""
    rules: dict[str, Rule] = {}
    for folder in dict.fromkeys([BUILT_IN, *(Path(folder).resolve() for folder in folders)]):
        for rule in _built_in() if folder == BUILT_IN else _load_folder(folder):
            if (taken := rules.get(rule.name)) and not _may_be_replaced(taken):
                cause = f"the name {rule.name} is taken by {taken.module_path}"
                raise FileError(rule.module_path, cause)
            rules[rule.name] = rule
    return rules


def _may_be_replaced(rule: Rule) -> bool:
    """Whether a user's rule may take this one's name. It must not switch a default rule off."""
    return is_built_in(rule) and not rule.is_default


def named_rule(rules: dict[str, Rule], name: str) -> Rule:
    """The rule of this name. It is an error if there is none."""
    if name not in rules:
        raise no_such_rule(rules, name)
    return rules[name]


def no_such_rule(rules: dict[str, Rule], name: str) -> PatcherError:
    """The error for a name that no loaded rule has."""
    return PatcherError(f"there is no rule {name!r}; the rules are {', '.join(rules)}")


def file_names(rule: Rule) -> set[str]:
    """The names of all the files that a rule runs on."""
    return {rule.file, *(PurePosixPath(path).name for path in rule.paths)}


def is_built_in(rule: Rule) -> bool:
    return rule.folder == BUILT_IN


def golden_folder(rule: Rule) -> Path:
    return (BUNDLE if is_built_in(rule) else rule.folder) / "golden" / rule.name


def proof_folder(rule: Rule) -> Path:
    home = Path(rule.module_path).parent
    return home / "proofs" / rule.name if home == rule.folder else home / "proof"


@cache
def _built_in() -> list[Rule]:
    return list(_load_folder(BUILT_IN))


def _load_folder(folder: Path) -> Iterator[Rule]:
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise FileError(folder, error) from None
    # The folder becomes a package, so that its modules can share code by relative import
    # and none of them can shadow a module on sys.path.
    package = ModuleType(f"patcher_rules_{len(sys.modules)}")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    for name in names:
        path = folder / name if name.endswith(".py") else folder / name / "rule.py"
        if not name.startswith(("_", ".")) and os.path.lexists(path):
            yield _load_module(package, folder, path)


def _load_module(package: ModuleType, folder: Path, path: Path) -> Rule:
    parts = path.relative_to(folder).with_suffix("").parts
    setting = sys.dont_write_bytecode
    if folder != BUILT_IN:
        sys.dont_write_bytecode = True  # leave nothing in the user's folder
    try:
        with loading_rule(path):
            name = ".".join([package.__name__, *parts])
            module = _run_module(name, path) if folder == BUILT_IN else import_module(name)
    finally:
        sys.dont_write_bytecode = setting
    rule = getattr(module, "rule", None)
    if not isinstance(rule, Rule):
        raise FileError(path, "broken rule: the module must set `rule = Rule(...)`")
    if not hasattr(rule, "detect") or rule.recommended not in rule.options:
        raise FileError(path, f"broken rule: it needs a detector and option {rule.recommended}")
    if hasattr(module, "REWRITES"):  # how `new` wrote a rule in format 1
        rule.is_generated = True
    rule.folder = folder
    rule.module_path = str(path)
    return rule


def _run_module(name: str, path: Path) -> ModuleType:
    """Run a file as a module. An import would search for it, which takes most of the time."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(path), name.rpartition(".")[0]
    SourceFileLoader(name, str(path)).exec_module(module)
    return module
