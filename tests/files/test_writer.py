"""Faults at every step of a write."""

import errno
import itertools
import os
import shutil
import sys
import tempfile

import pytest
from support import (
    HITS,
    INDEX,
    SIMILARITY,
    change,
    lucene_8_tree,
    lucene_tree,
    patcher,
    sh,
    snapshot,
)

from patcher.cli.commands import apply
from patcher.files import writer

STEPS = [
    (tempfile, "mkstemp"),
    (os, "fsync"),
    (os, "chown"),
    (shutil, "copystat"),
    (os, "utime"),
    (os, "replace"),
]


def failing_at(nth, real, error):
    calls = itertools.count(1)

    def step(*args, **kwargs):
        if next(calls) == nth:
            raise error
        return real(*args, **kwargs)

    return step


@pytest.mark.parametrize(("module", "name"), STEPS, ids=[name for _, name in STEPS])
@pytest.mark.parametrize(
    ("error", "status"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failure_at_any_step_changes_nothing(tree, module, name, error, status):
    before = snapshot(tree)
    times = {path: (tree / path).stat().st_mtime_ns for path in before}
    for nth in itertools.count(1):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(module, name, failing_at(nth, getattr(module, name), error))
            run = patcher("apply", cwd=tree)
        if run.status == 0:
            break
        assert (run.status, snapshot(tree)) == (status, before)
        assert {path: (tree / path).stat().st_mtime_ns for path in before} == times
        assert (".java: cannot write: No space left" in run.err) == (status == 2)
    assert nth > 3


def test_a_real_full_disk_changes_nothing(tree):
    before = snapshot(tree)
    limit = max(len(before[path]) for path in (HITS, INDEX, SIMILARITY))
    code = (
        f"import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))\n"
        "from patcher.cli.main import main; sys.exit(main(['apply']))"
    )
    done = sh(sys.executable, "-B", "-c", code, cwd=tree, check=False)
    assert (done.returncode, snapshot(tree)) == (2, before)
    assert "cannot write" in done.text


def test_a_file_that_changed_after_reading_keeps_that_change(tree, monkeypatch):
    expected = snapshot(tree) | {SIMILARITY: b"// saved by an editor\n"}
    write = apply.replace_files

    def after_an_editor(replacements):
        (tree / SIMILARITY).write_bytes(expected[SIMILARITY])
        write(replacements)

    monkeypatch.setattr(apply, "replace_files", after_an_editor)
    run = patcher("apply", cwd=tree)
    assert (run.status, snapshot(tree)) == (2, expected)
    assert f"{SIMILARITY}: the file changed" in run.err


KILL_AT_NTH_STEP = """
import itertools, os, sys
from patcher.cli.main import main
steps, nth = itertools.count(1), int(sys.argv[1])
def kill(event, args):
    if event in ("tempfile.mkstemp", "os.rename", "os.remove") and next(steps) == nth:
        os.kill(os.getpid(), 9)
sys.addaudithook(kill)
main(sys.argv[2:])
"""


@pytest.mark.parametrize(
    ("lay_out", "flags", "steps"),
    [
        (lucene_tree, "--select rarer-term --fix D", 18),
        (lucene_8_tree, "--select dropped-error", 6),
    ],
)
def test_a_kill_at_any_step_leaves_whole_files_and_the_next_run_finishes(
    tmp_path, lay_out, flags, steps
):
    command = ["apply", *flags.split()]
    lay_out(tree := tmp_path / "whole")
    old = snapshot(tree)
    patcher(*command, cwd=tree)
    new = snapshot(tree)
    for nth in itertools.count(1):
        lay_out(victim := tmp_path / str(nth))
        done = sh(
            sys.executable,
            "-B",
            "-c",
            KILL_AT_NTH_STEP,
            str(nth),
            *command,
            cwd=victim,
            check=False,
        )
        if done.returncode == 0:
            break
        now = snapshot(victim)
        assert all(now[path] in (old[path], new[path]) for path in old)
        assert patcher(*command, cwd=victim).status == 0
        assert snapshot(victim) == new
    assert nth > steps


def killed(nth, *command, cwd):
    done = sh(
        sys.executable, "-B", "-c", KILL_AT_NTH_STEP, str(nth), *command, cwd=cwd, check=False
    )
    assert done.returncode == -9
    assert list(cwd.rglob("*.patcher-staged"))


@pytest.mark.parametrize("path", [".", HITS])
def test_a_run_with_other_options_clears_what_a_killed_one_staged(tree, path):
    killed(10, "apply", "--select", "rarer-term", "--fix", "D", cwd=tree)
    assert patcher("apply", "--select", "lockstep", path, cwd=tree).status == 0
    assert not list(tree.rglob("*.patcher-staged"))


@pytest.mark.parametrize("settings", [None, "# ours\n"])
@pytest.mark.parametrize("is_repeated", [True, False])
def test_the_next_run_clears_what_a_killed_accept_staged(tree, settings, is_repeated):
    change(tree / HITS, "assertEquals(fullDoc, doc);", "compare(fullDoc, doc);")
    if settings:
        (tree / "patcher.toml").write_text(settings)
    accept = ["accept", "lockstep", "--reason", "ours"]
    killed(2 if settings else 1, *accept, cwd=tree)
    patcher(*(accept if is_repeated else ["apply"]), cwd=tree)
    assert not list(tree.rglob("*.patcher-staged"))


@pytest.mark.parametrize("can_lock", [True, False])
def test_a_second_run_leaves_the_first_ones_files_alone(tree, monkeypatch, can_lock):
    patcher("apply", "--ignore", "lockstep", tree)
    if not can_lock:
        monkeypatch.setitem(sys.modules, "fcntl", None)
    replace, others = os.replace, []

    def after_other_runs(*paths):
        monkeypatch.setattr(os, "replace", replace)
        writer.remove_leftovers(tree, deep=True)  # what a run with nothing to do does
        if can_lock:
            others.append(patcher("apply", tree))
        replace(*paths)

    monkeypatch.setattr(os, "replace", after_other_runs)
    assert patcher("apply", tree).status == patcher("check", tree).status == 0
    assert all(run.status == 2 and "another patcher is writing" in run.err for run in others)
