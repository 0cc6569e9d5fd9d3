"""Write a rule module by filling in `template.py`. A diff's text only ever becomes a literal."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import libcst as cst
import libcst.matchers as m

from patcher.java.layout import COLUMNS
from patcher.rewrite import Rewrite

_TEMPLATE = Path(__file__).with_name("template.py")
_MARGIN = " " * 8


def rule_module(name: str, file: str, imports: Sequence[str], rewrites: Sequence[Rewrite]) -> str:
    module = cst.parse_module(_TEMPLATE.read_text("utf-8"))
    header = {"name": name, "file": file, "summary": f"the {name} change is missing"}
    rule, import_list, rewrite_list = (
        _value_of(module, n) for n in ("rule", "IMPORTS", "REWRITES")
    )
    prototype = cst.ensure_type(rewrite_list, cst.List).elements[0].value
    calls = [_with_keywords(prototype, _fields(rewrite)) for rewrite in rewrites]
    filled = {
        rule: _with_keywords(rule, header),
        import_list: _with_items(import_list, [*map(_literal, imports)]),
        rewrite_list: _with_items(rewrite_list, calls),
    }
    return module.visit(_Replace(filled)).code


class _Replace(cst.CSTTransformer):
    def __init__(self, replacements: Mapping[cst.BaseExpression, cst.BaseExpression]) -> None:
        super().__init__()
        self._replacements = replacements

    def leave_Call(self, original_node: cst.Call, updated_node: cst.Call) -> cst.BaseExpression:
        return self._replacements.get(original_node, updated_node)

    def leave_List(self, original_node: cst.List, updated_node: cst.List) -> cst.BaseExpression:
        return self._replacements.get(original_node, updated_node)


def _value_of(module: cst.Module, name: str) -> cst.BaseExpression:
    value, target = m.SaveMatchedNode(m.DoNotCare(), "value"), m.Name(name)
    assignment = m.Assign([m.AssignTarget(target)], value) | m.AnnAssign(target, value=value)
    found = m.extractall(module, assignment)[0]["value"]
    assert isinstance(found, cst.BaseExpression)
    return found


def _with_keywords(call: cst.BaseExpression, values: Mapping[str, str]) -> cst.Call:
    call = cst.ensure_type(call, cst.Call)
    return call.with_changes(
        args=[
            arg.with_changes(value=_literal(values[arg.keyword.value]))
            if arg.keyword and arg.keyword.value in values
            else arg
            for arg in call.args
        ]
    )


def _with_items(model: cst.BaseExpression, items: Sequence[cst.BaseExpression]) -> cst.List:
    """A list laid out like the model: one item on each line, each with its comma."""
    if not items:
        return cst.List([])
    model = cst.ensure_type(model, cst.List)
    comma = cst.Comma(whitespace_after=model.lbracket.whitespace_after)
    elements = [cst.Element(item, comma) for item in items[:-1]]
    return model.with_changes(elements=[*elements, cst.Element(items[-1], cst.Comma())])


def _fields(rewrite: Rewrite) -> dict[str, str]:
    longest = max(map(len, (rewrite.before + rewrite.after).split("\n")))
    margin = _MARGIN if len(_MARGIN) + longest <= COLUMNS else ""

    def framed(code: str) -> str:
        return "\n" + re.sub(r"(?m)^(?=.)", margin, code) + _MARGIN

    return rewrite._replace(before=framed(rewrite.before), after=framed(rewrite.after))._asdict()


def _literal(text: str) -> cst.SimpleString:
    escaped = "".join(c if c in "\n'\"" else ascii(c)[1:-1] for c in text)
    if "\n" in text:
        return cst.SimpleString('"""' + escaped.replace('"""', r"\"\"\"") + '"""')
    return cst.SimpleString('"' + escaped.replace('"', r"\"") + '"')
