"""The folders of rules in git's config. Rules are code, and a clone cannot set that."""

import os
from collections.abc import Iterable
from pathlib import Path

from patcher.errors import PatcherError
from patcher.files import git


def configured_rules(paths: Iterable[Path]) -> list[str]:
    """The folders that `git config patcher.rules` names for the repositories of these paths."""
    folders: list[str] = []
    # Asked at the top: further down, a clone could hold files that git takes for a repository.
    for place in dict.fromkeys(git.top_of(path) or _nearest_folder(path) for path in paths):
        try:
            running = git.Running(place, "config", "-z", "--path", "patcher.rules")
        except PatcherError:  # a plain folder can be checked without git
            return []
        with running:
            folders += filter(None, git.fields(running.output(accept=(0, 1))))
    for folder in folders:
        if not os.path.isabs(folder):
            raise PatcherError(f"git config patcher.rules is {folder}; it must be an absolute path")
    return list(dict.fromkeys(folders))


def _nearest_folder(path: Path) -> Path:
    return next(place for place in (path, *path.parents) if os.path.isdir(place))
