"""Write a rule module by filling in `template.py`. A user's text only ever becomes a literal."""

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
    """A diff of one file gives a rule for every file of that name, and so it has no `paths`."""
    summary = f"missing: {commit.subject}" if commit else "the diff's change is missing"
    header = {"name": name, "file": changes[0].name, "summary": summary}
    unwanted = set()
    if not commit:
        unwanted.add("commit")
        if len(changes) == 1:
            unwanted.add("paths")
    module = cst.parse_module(_TEMPLATE.read_text("utf-8"))
    module = module.visit(_Fill(changes, {**header, "commit": commit}, unwanted))
    calls = (cst.ensure_type(call, cst.Call) for call in m.findall(module, m.Call(m.Name())))
    code = module.visit(_KeepImports({module.code_for_node(call.func) for call in calls})).code
    is_wide = any(len(line) > COLUMNS and " " in line.strip() for line in code.split("\n"))
    return f"# ruff: noqa: E501\n{code}" if is_wide else code


class _Fill(cst.CSTTransformer):
    def __init__(
        self, changes: Sequence[FileChange], arguments: Mapping[str, object], unwanted: set[str]
    ) -> None:
        super().__init__()
        self._changes = changes
        self._arguments = arguments
        self._unwanted = unwanted

    def leave_Assign(self, original_node: cst.Assign, updated_node: cst.Assign) -> cst.Assign:
        if m.matches(updated_node.value, m.List()):
            return updated_node.with_changes(value=cst.parse_expression(_python(self._changes, "")))
        call = cst.ensure_type(updated_node.value, cst.Call)
        args = []
        for arg in call.args:
            keyword = cst.ensure_type(arg.keyword, cst.Name).value
            if value := self._arguments.get(keyword):
                args.append(arg.with_changes(value=cst.parse_expression(_python(value, _INDENT))))
            elif keyword not in self._unwanted:
                args.append(arg)
        args[-1] = args[-1].with_changes(
            comma=call.args[-1].comma, whitespace_after_arg=call.args[-1].whitespace_after_arg
        )
        return updated_node.with_changes(value=call.with_changes(args=args))


class _KeepImports(cst.CSTTransformer):
    def __init__(self, used: set[str]) -> None:
        super().__init__()
        self._used = used

    def leave_ImportFrom(
        self, original_node: cst.ImportFrom, updated_node: cst.ImportFrom
    ) -> cst.ImportFrom:
        assert isinstance(updated_node.names, Sequence)
        names = [each for each in updated_node.names if each.evaluated_name in self._used]
        return updated_node.with_changes(names=[cst.ImportAlias(each.name) for each in names])


def _python(value: Any, indent: str, taken: int = 0) -> str:
    """A value as an expression that ruff would leave alone. `taken` columns stand before it."""
    if isinstance(value, str):
        return _literal(value, indent)
    if isinstance(value, int):
        return str(value)
    if hasattr(value, "_fields"):
        brackets = f"{type(value).__name__}(", ")"
        defaults = value._field_defaults
        fields = value._asdict().items()
        items = [(f"{k}=", v) for k, v in fields if k not in defaults or v != defaults[k]]
    elif isinstance(value, Mapping):
        brackets = "{", "}"
        items = [(f"{_literal(k, '')}: ", v) for k, v in value.items()]
    else:
        brackets = "[", "]"
        items = [("", each) for each in value]
    inner = indent + _INDENT
    parts = [label + _python(each, inner, len(label)) for label, each in items]
    flat = ", ".join(parts).join(brackets)
    if "\n" not in flat and len(indent) + taken + len(flat) < COLUMNS - len("commit="):
        return flat
    return ("".join(f"\n{inner}{part}," for part in parts) + f"\n{indent}").join(brackets)


def _literal(text: str, indent: str) -> str:
    escaped = "".join(c if c in "\n'\"" else ascii(c)[1:-1] for c in text)
    if text.endswith("\n"):  # code: it gets lines of its own
        lines = re.sub(r"(?m)^(?=.)", indent, escaped.replace('"""', r"\"\"\""))
        return f'"""\n{lines}{indent}"""'
    quote = "'" if text.count('"') > text.count("'") else '"'
    return quote + escaped.replace("\n", r"\n").replace(quote, "\\" + quote) + quote
