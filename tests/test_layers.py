"""Imports run downwards only, through the layers in docs/architecture.md."""

import ast

import pytest
from support import ROOT

# From the top. A part may import those in the rows below its own, and no other.
LAYERS = [
    ["__main__"],
    ["cli"],
    ["jvm", "upstream", "authoring", "goldens"],
    ["engine"],
    ["rewrite"],
    ["rule"],
    ["patch"],
    ["form"],
    ["tree"],
    ["commits"],
    ["matching"],
    ["imports", "files"],
    ["edit"],
    ["java"],
    ["console", "errors"],
    ["__init__", "__version__"],
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}
# Rules are pure, and know nothing of what runs them.
HIDDEN_FROM_RULES = {"cli", "jvm", "upstream", "authoring", "goldens", "engine", "files", "console"}


def imported_parts(path):
    """The parts of `patcher` that a module imports, also in functions or only for their types."""
    modules = []
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not (node.level and path.is_relative_to(ROOT / "patcher")), "a relative import"
            modules += [f"{node.module}.{alias.name}" for alias in node.names]
    return {module.split(".")[1] for module in modules if module.startswith("patcher.")}


def modules_by_part():
    parts = {}
    for path in sorted((ROOT / "patcher").rglob("*.py")):
        part = path.relative_to(ROOT / "patcher").parts[0].removesuffix(".py")
        parts.setdefault(part, []).append(path)
    return parts


@pytest.mark.parametrize("part", modules_by_part())
def test_imports_run_downwards(part):
    assert part in DEPTH, "give it a place in LAYERS"
    upwards = [
        f"{path.relative_to(ROOT)} imports {other}"
        for path in modules_by_part()[part]
        for other in sorted(imported_parts(path) - {part})
        if DEPTH[other] <= DEPTH[part]
    ]
    assert upwards == []


def test_rules_import_nothing_that_runs_them():
    imported = {part for path in (ROOT / "rules").rglob("*.py") for part in imported_parts(path)}
    assert "rule" in imported
    assert imported.isdisjoint(HIDDEN_FROM_RULES)
