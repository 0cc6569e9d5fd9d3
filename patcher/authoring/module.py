"""Write a rule module by filling in `template.py`.

Text from the user's diff or commit is written only as string literals, so it never runs as Python.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import libcst as cst
import libcst.matchers as m

from patcher.java.layout import COLUMNS
from patcher.rewrite import FileChange
from patcher.rule import Commit

_TEMPLATE = Path(__file__).with_name("template.py")
_INDENT = " " * 4


def rule_module(name: str, changes: Sequence[FileChange], commit: Commit | None) -> str:
    """The Python source of a rule module that makes these changes.

    The rule lists its files in `paths`, unless it comes from a diff that covers only one file.
    """
    summary = f"missing: {commit.subject}" if commit else "the diff's change is missing"
    arguments = {"name": name, "file": changes[0].name, "summary": summary, "commit": commit}
    unwanted = set()
    if not commit:
        unwanted.add("commit")
        if len(changes) == 1:
            unwanted.add("paths")

    def filled(assignment: cst.CSTNode, _: object) -> cst.CSTNode:
        value = cst.ensure_type(assignment, cst.Assign).value
        if isinstance(value, cst.Call):
            return assignment.with_changes(value=_with_arguments(value, arguments, unwanted))
        return assignment.with_changes(value=cst.parse_expression(_expression(changes, "")))

    module = m.replace(cst.parse_module(_TEMPLATE.read_text("utf-8")), m.Assign(), filled)
    code = _without_unused_imports(cst.ensure_type(module, cst.Module)).code
    is_wide = any(len(line) > COLUMNS and " " in line.strip() for line in code.split("\n"))
    return f"# ruff: noqa: E501\n{code}" if is_wide else code


def _with_arguments(call: cst.Call, values: Mapping[str, object], unwanted: set[str]) -> cst.Call:
    """The call with these keywords' values filled in, and without the unwanted keywords."""
    args = []
    for arg in call.args:
        keyword = cst.ensure_type(arg.keyword, cst.Name).value
        if value := values.get(keyword):
            args.append(arg.with_changes(value=cst.parse_expression(_expression(value, _INDENT))))
        elif keyword not in unwanted:
            args.append(arg)
    args[-1] = args[-1].with_changes(
        comma=call.args[-1].comma, whitespace_after_arg=call.args[-1].whitespace_after_arg
    )
    return call.with_changes(args=args)


def _without_unused_imports(module: cst.Module) -> cst.Module:
    calls = (cst.ensure_type(call, cst.Call) for call in m.findall(module, m.Call(m.Name())))
    used = {module.code_for_node(call.func) for call in calls}

    def trimmed(statement: cst.CSTNode, _: object) -> cst.CSTNode:
        names = cst.ensure_type(statement, cst.ImportFrom).names
        assert isinstance(names, Sequence)
        kept = [cst.ImportAlias(each.name) for each in names if each.evaluated_name in used]
        return statement.with_changes(names=kept)

    return cst.ensure_type(m.replace(module, m.ImportFrom(), trimmed), cst.Module)


def _expression(value: Any, indent: str, taken: int = 0) -> str:
    """A value as Python source, formatted as ruff would. `taken` is the width of its `key=`."""
    if isinstance(value, str):
        return _string_literal(value, indent)
    if isinstance(value, int):
        return str(value)
    if hasattr(value, "_fields"):
        brackets = f"{type(value).__name__}(", ")"
        defaults = value._field_defaults
        fields = value._asdict().items()
        items = [(f"{k}=", v) for k, v in fields if k not in defaults or v != defaults[k]]
    elif isinstance(value, Mapping):
        brackets = "{", "}"
        items = [(f"{_string_literal(k, '')}: ", v) for k, v in value.items()]
    else:
        brackets = "[", "]"
        items = [("", each) for each in value]
    inner = indent + _INDENT
    parts = [label + _expression(each, inner, len(label)) for label, each in items]
    flat = ", ".join(parts).join(brackets)
    if "\n" not in flat and len(indent) + taken + len(flat) < COLUMNS - len("commit="):
        return flat
    return ("".join(f"\n{inner}{part}," for part in parts) + f"\n{indent}").join(brackets)


def _string_literal(text: str, indent: str) -> str:
    escaped = "".join(c if c in "\n'\"" else ascii(c)[1:-1] for c in text)
    if text.endswith("\n"):  # code: it gets lines of its own
        lines = re.sub(r"(?m)^(?=.)", indent, escaped.replace('"""', r"\"\"\""))
        return f'"""\n{lines}{indent}"""'
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + escaped.replace("\n", r"\n").replace(quote, "\\" + quote) + quote
