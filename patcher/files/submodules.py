"""How submodules and their superprojects find each other."""

import os
from collections.abc import Iterator
from pathlib import Path

from patcher.files import git

GITMODULES = ".gitmodules"


def with_superprojects(path: Path) -> Iterator[Path]:
    """The top of a path's work tree, and then that of each superproject, innermost first."""
    inner = None
    for top in git.work_trees(path):
        if inner and inner not in _staged_under(top, inner):
            return
        yield top
        inner = top


def checked_out_under(top: Path, folder: Path) -> Iterator[Path]:
    """The submodules in a folder of a work tree, and theirs."""
    if os.path.exists(top / GITMODULES):
        for submodule in filter(git.is_top, _staged_under(top, folder)):
            yield submodule
            yield from checked_out_under(submodule, submodule)


def _staged_under(top: Path, folder: Path) -> list[Path]:
    name = folder.relative_to(top).as_posix()
    entries = git.fields(git.git(top, "--literal-pathspecs", "ls-files", "-sz", "--", name))
    return [top / entry.partition("\t")[2] for entry in entries if entry.startswith(git.SUBMODULE)]


def update_command(top: Path, submodule: Path) -> str:
    """The command that checks out a submodule of this work tree."""
    name = submodule.relative_to(top).as_posix()
    return git.command_at(top, "submodule", "update", "--init", "--recursive", "--", name)
