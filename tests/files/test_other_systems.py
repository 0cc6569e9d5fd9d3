"""What Windows and macOS do differently, with Python's own `ntpath` and their errors."""

import errno
import ntpath
import os
import sys
from types import SimpleNamespace

import pytest

from patcher import errors
from patcher.errors import PatcherError, relative, shell_command
from patcher.files import process

SLEEP = [sys.executable, "-c", "import time; time.sleep(60)"]


@pytest.fixture
def windows_paths(monkeypatch):
    monkeypatch.setattr(errors, "os", SimpleNamespace(path=ntpath, fspath=os.fspath))


def test_a_path_on_another_drive_is_shown_whole(windows_paths):
    assert relative(r"C:\work\lucene\A.java", r"C:\work") == "lucene/A.java"
    assert relative(r"D:\lucene\A.java", r"C:\work") == "D:/lucene/A.java"


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"--rules=C:\rules", r"--rules=C:\rules"),
        ("My Fork/A.java", '"My Fork/A.java"'),
        ("it's&more", '"it\'s&more"'),
        ("it's $(a)", "'it''s $(a)'"),
    ],
)
def test_a_hint_is_quoted_for_windows(windows_paths, word, quoted):
    assert shell_command(["patcher", word]) == f"patcher {quoted}"


def test_windows_stops_a_childs_whole_tree(monkeypatch):
    commands = []
    monkeypatch.delattr(os, "killpg")
    monkeypatch.setattr(process, "call", lambda command, **_: commands.append(command))
    with pytest.raises(PatcherError, match="was stopped"):
        process.run(SLEEP, seconds=0.01)
    assert [command[:4] for command in commands] == [["taskkill", "/F", "/T", "/PID"]]


def test_the_error_of_macos_for_an_ended_group_does_not_hide_the_real_one(monkeypatch):
    def killpg(*_):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "killpg", killpg)
    with pytest.raises(PatcherError, match="real"), process.Process([sys.executable, "-c", ""]):
        raise PatcherError("the real error")
