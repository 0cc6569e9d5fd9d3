"""Bad input gets exit 2, a message with the file and the cause, and no change to any file."""

import os
from pathlib import Path

import pytest
from support import HITS, INDEX, SIMILARITY, change, patcher, snapshot

IN_CHECKER = b"float threshold = 0;"
CONFLICT = b"\n<<<<<<< ours\nint a;\n=======\nint b;\n>>>>>>> theirs\n"
DAMAGE = {
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "NUL bytes": lambda data: data.decode().encode("utf-16-le"),
    "empty": lambda data: b"",
    "binary": lambda data: bytes(range(256)),
    "cut short": lambda data: data[: len(data) * 3 // 4],
    "declares no class": lambda data: data[:150],
    "more braces": lambda data: data + b"}",
    "conflict markers": lambda data: data.replace(IN_CHECKER, CONFLICT),
    "syntax error in doCheckMaxScores": lambda data: data.replace(IN_CHECKER, IN_CHECKER[:-1]),
    "syntax error": lambda data: data.replace(
        b"void doCheckMaxScores(", b"void doCheck Max Scores("
    ),
    "200 levels deep": lambda data: data.replace(
        b"= 0;", b"= %s0%s;" % (b"(" * 50000, b")" * 50000)
    ),
    "limit of 10 MB": lambda data: data + b" " * 10_000_000,
}


def assert_refused(tree, *causes, commands=("check", "diff", "apply")):
    before = snapshot(tree)
    for command in commands:
        run = patcher(command, cwd=tree)
        assert (run.status, run.stdout, snapshot(tree)) == (2, b"", before)
        assert all(cause in run.err for cause in causes), run.err


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_target(tree, cause):
    (tree / HITS).write_bytes(DAMAGE[cause]((tree / HITS).read_bytes()))
    assert_refused(tree, HITS, cause)


@pytest.mark.parametrize("path", [HITS, SIMILARITY, INDEX])
def test_no_truncation_passes_for_clean(tree, path):
    whole = (tree / path).read_bytes().rstrip()
    for length in range(0, len(whole), 37):
        (tree / path).write_bytes(whole[:length])
        assert patcher("check", tree / path).status == 2


def test_the_rest_of_a_conflict_in_a_fixed_method_is_not_clean(tree):
    patcher("apply", tree)
    change(
        tree / HITS, "      float threshold = 0;", "      float threshold = 0;\n>>>>>>> b\nlog();"
    )
    assert_refused(tree, HITS, "syntax error")


def test_a_missing_path(tree):
    run = patcher("apply", ".", "gone/CheckHits.java", cwd=tree)
    assert run.status == 2
    assert "gone/CheckHits.java: No such file" in run.err


def test_a_dangling_link(tree):
    (tree / "CheckHits.java").symlink_to("nowhere/CheckHits.java")
    assert_refused(tree, "CheckHits.java: the link leads to no file")


def test_a_pipe_is_not_waited_for(tree):
    os.mkfifo(tree / "CheckHits.java")
    assert_refused(tree, "CheckHits.java: not a regular file")


def test_a_read_only_target(tree):
    (tree / SIMILARITY).chmod(0o444)
    assert_refused(tree, SIMILARITY, "read-only", commands=["apply"])


@pytest.mark.parametrize(
    ("owner", "method", "name"), [(Path, "read_bytes", HITS), (os, "scandir", "lucene/core")]
)
def test_something_unreadable(tree, monkeypatch, owner, method, name):
    real = getattr(owner, method)

    def deny(path):  # chmod would not stop root
        if Path(path) == tree / name:
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(owner, method, deny)
    run = patcher("check", cwd=tree)
    assert run.status == 2
    assert f"{name}: Permission denied" in run.err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import java.util.Random;", "import module java.base;"),
        ("CheckHits {", "CheckHits {\n  CheckHits() { int a = 1; super(); }"),
        ("CheckHits {", "CheckHits {\n  void f(Object o) { switch (o) { case A _, B _ -> {} } }"),
        ("CheckHits {", "CheckHits {\n  void f() { int a = ; }"),
        (
            "CheckHits {",
            "CheckHits {\n  int f() { return " + "(" * 50000 + "0" + ")" * 50000 + "; }",
        ),
        ("CheckHits {", 'CheckHits {\n  String s = """\n<<<<<<< a } /* \' \n"""; char c = \'"\';'),
        ("float threshold = 0;", "float threshold = 0; int sum = 0" + " + 1" * 20000 + ";"),
    ],
    ids=lambda text: text[:40],
)
def test_odd_code_that_the_rule_does_not_depend_on_is_no_obstacle(tree, old, new):
    change(tree / HITS, old, new)
    assert patcher("apply", tree).status == 0
    assert "if (fullDoc > doc)" in (tree / HITS).read_text()


def test_a_tracked_file_that_cannot_be_reached_is_not_taken_for_deleted(repo, monkeypatch):
    def deny(path, *args, real=os.lstat, **kwargs):
        if str(path).endswith(INDEX):
            raise PermissionError(13, "Permission denied")
        return real(path, *args, **kwargs)

    monkeypatch.setattr(os, "lstat", deny)
    assert_refused(repo, f"{INDEX}: Permission denied")
