"""The manual's steps for a rebase, run as they are printed."""

import os
import re
import sys
import textwrap
from pathlib import Path

import pytest
from support import (
    HITS,
    INDEX,
    ROOT,
    SIMILARITY,
    change,
    commit_all,
    fixture,
    patcher,
    sh,
    snapshot,
)

SECTION = (ROOT / "docs/forks.md").read_text().split("\n## Rebase\n")[1].split("\n## ")[0]
LOOK, REBASE, RESOLVE, RESTORE = map(textwrap.dedent, re.findall(r"(?s)```sh\n(.*?) *```", SECTION))
OLD, NEW = "releases/lucene/9.12.3", "releases/lucene/10.3.2"
SAVE = ["--select=lockstep,min-term,rarer-term", "--fix=lockstep=C", "--fix=rarer-term=D", "--save"]
# The files of each of the fork's commits.
HISTORIES = {
    "one commit": ["."],
    "settings first": ["patcher.toml", "."],
    "settings last": ["lucene", "."],
    "settings with the conflict": [f"patcher.toml {HITS}", "."],
    "only the conflict": [HITS, "."],
}


@pytest.fixture
def fork(tree, monkeypatch):
    """Two releases, of which the newer one has touched the lines that two fixes change."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("GIT_EDITOR", "true")
    fixture("min-term", "8.0", (tree / INDEX).parent)
    sh("git", "tag", OLD, cwd=commit_all(tree))
    change(tree / HITS, "assertEquals(fullDoc, doc);", "assertEquals(fullDoc, doc); // upstream")
    change(tree / SIMILARITY, "usual)", "usual )")
    sh("git", "tag", NEW, cwd=commit_all(tree))
    return tree


def make_the_forks_changes(top):
    (top / "patcher.toml").write_text('ignore = ["dropped-error", "hnsw-rethrow"]\n')
    (top / "lucene/Ours.java").write_text("class Ours {}\n")
    assert patcher("apply", *SAVE, cwd=top).status == 0


@pytest.mark.parametrize("history", HISTORIES)
def test_the_fixes_and_the_settings_come_through(each_git, fork, history):
    def run(script):
        return sh("sh", "-ec", script, cwd=fork, check=False)

    make_the_forks_changes(fork)
    wanted = snapshot(fork)
    assert run(f"git stash -u; git checkout -b ours {OLD}").returncode == 0
    make_the_forks_changes(fork)
    for paths in HISTORIES[history]:
        assert run(f"git add {paths}; git commit -m Ours").returncode == 0

    assert re.search(r"min-term +fixed A +affected\n", run(LOOK).text)
    assert run(REBASE).returncode == 1
    for _ in HISTORIES[history]:
        if conflicts := run("git diff --name-only --diff-filter=U").text.split():
            run(RESOLVE.replace("FILE", " ".join(conflicts)))
    assert (done := run(RESTORE)).returncode == 0, done.text
    assert snapshot(fork) == wanted
    assert run("git status --short --branch").text == "## ours\n"
