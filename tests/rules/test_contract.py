"""What every rule owes its users, on every fixture and with every option."""

import re
import tempfile
from pathlib import Path

import pytest
from support import (
    CASES,
    GOLDEN,
    MAIN_CASES,
    ROOT,
    RULES,
    assert_diff_equals_apply,
    assert_java_8,
    patcher,
    results,
    snapshot,
    verdict,
)

from patcher.files.sources import Sources
from patcher.java import JavaFile
from patcher.tree import Tree

every_case = pytest.mark.parametrize("case", CASES, ids=str)


def test_every_option_changes_some_fixture():
    options = {(rule.name, letter) for rule in RULES.values() for letter in rule.options}
    assert {(case.rule, case.letter) for case in CASES} == options


@every_case
def test_diff_is_the_golden_and_equals_apply(case, tmp_path):
    case.copy_to(tmp_path)
    golden = GOLDEN / case.rule / case.shape / f"{case.letter}.diff"
    assert patcher("diff", *case.flags, tmp_path)[:2] == (0, golden.read_bytes())
    assert assert_diff_equals_apply(tmp_path, *case.flags).status == case.is_unsafe


@every_case
def test_result_reparses_and_converges(case, tmp_path):
    target = case.copy_to(tmp_path)
    assert verdict(case.rule, target) == ("affected", None)
    patcher("apply", *case.flags, tmp_path)
    assert verdict(case.rule, target) == ("partial" if case.is_unsafe else "fixed", case.letter)
    for path in tmp_path.glob("*.java"):
        file = JavaFile.decode(path, path.read_bytes())
        assert all(member.node for member in file.outline)
    once = snapshot(tmp_path)
    patcher("apply", *case.flags, tmp_path)
    assert snapshot(tmp_path) == once


def is_java_8(case):
    """That includes a file with no `Version.java` near it, which may be of any release."""
    with tempfile.TemporaryDirectory() as folder:
        sources = Sources()
        return Tree(sources[case.copy_to(Path(folder))], sources).java_level == 8


@pytest.mark.parametrize("case", [case for case in CASES if is_java_8(case)], ids=str)
def test_javalang_takes_every_result_for_java_8(case, tmp_path):
    case.copy_to(tmp_path)
    before = snapshot(tmp_path)
    patcher("apply", *case.flags, tmp_path)
    changed = [name for name, data in snapshot(tmp_path).items() if data != before[name]]
    assert changed
    for name in changed:
        assert_java_8(tmp_path / name)


@pytest.mark.parametrize("code", ["int a = 1 +;", "if (a instanceof B b) {}"])
def test_javalang_can_fail(code, tmp_path):
    path = tmp_path / "A.java"
    path.write_text(f"class A {{ void m() {{ {code} }} }}")
    with pytest.raises(AssertionError, match="not Java 8"):
        assert_java_8(path)


@pytest.mark.parametrize("case", [case for case in MAIN_CASES if case.is_unsafe], ids=str)
def test_apply_completes_an_unsafe_option(case, tmp_path):
    direct, detour = case.copy_to(tmp_path / "direct"), case.copy_to(tmp_path / "detour")
    patcher("apply", *case.flags, detour)
    assert patcher("apply", direct, detour).status == 0
    assert direct.read_bytes() == detour.read_bytes()


def with_decoys(text, methods):
    """A file with copies of these methods where they mean nothing: nothing can call them."""
    renamed = re.sub(r"\b(do[A-Z]\w+|test[A-Z]\w+|check\w+|msg|rarer\w+)\(", r"x_\1(", methods)
    unused = re.sub(r"(?m)^(?:public |protected |private )?(?=\w)", "private ", renamed)
    commented = "".join(f"// {line}\n" for line in methods.splitlines())
    quoted = " ".join(methods.split()).replace('"', '\\"')
    decoys = f'{commented}  String decoy = "{quoted}";\n{unused}\n'
    return text.rstrip().removesuffix("}") + decoys + "}\n"


def methods_of(path):
    file = JavaFile.decode(path, path.read_bytes())
    return "\n".join(m.text for m in file.methods() if m.field("body"))


@pytest.mark.parametrize("case", [case for case in MAIN_CASES if not case.is_unsafe], ids=str)
def test_near_misses_are_neither_findings_nor_fixes(case, tmp_path):
    stock, fixed = case.copy_to(tmp_path / "stock"), case.copy_to(tmp_path / "fixed")
    patcher("apply", *case.flags, fixed)
    buggy_code, fixed_code = methods_of(stock), methods_of(fixed)
    lines = results("--select", case.rule, stock)[0]["lines"]

    fixed.write_text(with_decoys(fixed.read_text(), buggy_code))
    before = snapshot(fixed.parent)
    assert patcher("apply", *case.flags, fixed).status == 0
    assert snapshot(fixed.parent) == before

    stock.write_text(with_decoys(stock.read_text(), fixed_code))
    (result,) = results("--select", case.rule, stock)
    assert (result["state"], result["lines"]) == ("affected", lines)


def test_docs_and_registry_agree():
    page = (ROOT / "docs/rules.md").read_text()
    documented = {
        name: re.findall(r"^\| \**([A-Z])\**(, unsafe)? \| (.+?) \|", section, re.MULTILINE)
        for name, section in re.findall(r"^## `(.+?)`\n(.*?)(?=^## |\Z)", page, re.M | re.S)
    }
    assert documented == {
        rule.name: [(o.letter, ", unsafe" * bool(o.danger), o.title) for o in rule.options.values()]
        for rule in RULES.values()
        if rule.is_default
    }
    for rule in RULES.values():
        recommended = f"| **{rule.recommended}** | {rule.options[rule.recommended].title} |"
        assert (recommended if rule.is_default else f"| `{rule.name}` | {rule.summary} |") in page
        assert f"`{rule.name}`" in (ROOT / "README.md").read_text()


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_explain_gives_every_option_and_its_trade_offs(rule):
    assert rule.name in patcher("explain").out
    text = patcher("explain", rule.name).out
    for option in rule.options.values():
        assert re.search(rf"Option {option.letter}: {re.escape(option.title)}.*\n    \w", text)
    assert text.count("(recommended)") == 1
