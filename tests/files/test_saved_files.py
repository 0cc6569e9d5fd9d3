"""Files as people keep them: the same finding, the same fix, and every other byte kept."""

import itertools
import re

import pytest
from support import (
    HITS,
    MAIN_CASES,
    assert_diff_equals_apply,
    change,
    fixture,
    patcher,
    results,
    sh,
    snapshot,
    tokens_of,
)
from unidiff import PatchSet


def reindent(unit):
    return lambda data: re.sub(rb"(?m)^(  )+", lambda m: unit * (len(m[0]) // 2), data)


def remark(text):
    return lambda data: re.sub(rb"(public .*class .*\{)", rb"\1 // " + text, data)


SAVED_AS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "latin-1": remark("größe".encode("latin-1")),
    "multibyte": remark("日本語 😀".encode()),
    "form feed and U+2028": remark("a\fb\u2028c\x85d".encode()),
    "no final newline": bytes.rstrip,
}
INDENTS = {"tabs": reindent(b"\t"), "four spaces": reindent(b"    ")}


def save_all(folder, transform):
    for path in folder.iterdir():
        path.write_bytes(transform(path.read_bytes()))


def fixed_both_ways(case, tmp_path, transform):
    """The fixture fixed and then transformed, and transformed and then fixed."""
    clean, saved = (case.copy_to(tmp_path / name).parent for name in ("clean", "saved"))
    save_all(saved, transform)
    assert results(cwd=saved) == results(cwd=clean)
    patcher("apply", *case.flags, clean)
    assert_diff_equals_apply(saved, *case.flags)
    return {name: transform(data) for name, data in snapshot(clean).items()}, snapshot(saved)


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("case", MAIN_CASES, ids=str)
def test_the_fix_is_the_same_to_the_byte(case, form, tmp_path):
    expected, actual = fixed_both_ways(case, tmp_path, SAVED_AS[form])
    assert actual == expected


@pytest.mark.parametrize("form", INDENTS)
@pytest.mark.parametrize("case", MAIN_CASES, ids=str)
def test_new_code_is_indented_like_its_neighbours(case, form, tmp_path):
    expected, actual = fixed_both_ways(case, tmp_path, INDENTS[form])
    for name, data in actual.items():
        assert tokens_of(data) == tokens_of(expected[name])
        # Wider indents wrap more lines, so compare the lines that both have.
        wanted = {line.strip() for line in expected[name].splitlines()}
        common = {line for line in data.splitlines() if line.strip() in wanted}
        assert common <= set(expected[name].splitlines())


@pytest.mark.parametrize("case", MAIN_CASES, ids=str)
def test_mixed_line_endings_stay_as_they_are(case, tmp_path):
    def mix(data):
        endings = itertools.cycle([b"\r\n", b"\n", b"\n"])
        return b"".join(line + next(endings) for line in data.splitlines())

    clean, mixed = (case.copy_to(tmp_path / name) for name in ("clean", "mixed"))
    save_all(mixed.parent, mix)
    (diff, *_) = PatchSet(patcher("diff", *case.flags, clean).out)
    rewritten = {line.source_line_no for hunk in diff for line in hunk if line.is_removed}
    lines = enumerate(mixed.read_bytes().splitlines(keepends=True), 1)
    untouched = [line for number, line in lines if number not in rewritten]

    patcher("apply", *case.flags, clean)
    assert_diff_equals_apply(mixed.parent, *case.flags)
    assert mixed.read_bytes().replace(b"\r\n", b"\n") == clean.read_bytes()
    remaining = iter(mixed.read_bytes().splitlines(keepends=True))
    # A lone brace can pair up with another one in the diff, so it proves nothing.
    assert all(line in remaining for line in untouched if len(line.strip()) > 1)


def test_a_checkout_with_autocrlf(repo, tmp_path):
    clone = tmp_path / "clone"
    sh("git", "clone", "-q", "--config", "core.autocrlf=true", repo, clone)
    assert b"\r\n" in (clone / HITS).read_bytes()
    assert_diff_equals_apply(clone, tools=["git apply"])
    patcher("apply", repo)
    assert sh("git", "diff", cwd=clone).stdout == sh("git", "diff", cwd=repo).stdout


def test_columns_count_characters(tmp_path):
    target = fixture("lockstep", "main", tmp_path)
    change(target, "        assertEquals(fullDoc", "\t/* 😀é */ assertEquals(fullDoc")
    heading, _, source, caret = patcher("check", cwd=tmp_path).out.split("\n")[:4]
    assert re.match(r"CheckHits.java:\d+:11: lockstep", heading)
    assert caret.index("^") == source.index("assertEquals")


@pytest.mark.parametrize("style", [" /* mine {} */ ", " // mine {}\n"])
@pytest.mark.parametrize("case", MAIN_CASES, ids=str)
def test_no_comment_is_lost_wherever_it_stands(case, style, tmp_path):
    clean, target = (case.copy_to(tmp_path / name) for name in ("clean", "commented"))
    numbers = itertools.count()
    gap = r'(/\*.*?\*/|//[^\n]*|"[^"]*")|[(),;{}]'
    text = re.sub(
        gap, lambda m: m[1] or m[0] + style.format(next(numbers)), target.read_text(), flags=re.S
    )
    target.write_text(text)
    assert patcher("apply", *case.flags, clean, target).status == case.is_unsafe
    assert target.read_text() != text
    assert tokens_of(target.read_bytes()) == tokens_of(clean.read_bytes())
    assert sorted(re.findall(r"mine \d+", target.read_text())) == sorted(
        re.findall(r"mine \d+", text)
    )
