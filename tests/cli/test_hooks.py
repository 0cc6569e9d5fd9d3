"""Real commits, through pre-commit, through prek, and through a plain git hook."""

import json
import os
import sys
from pathlib import Path

import pytest
from support import HITS, INDEX, ROOT, commit_all, patcher, require, sh


def commit(repo, name="notes.txt"):
    with open(repo / name, "a") as file:
        file.write("// more\n")
    sh("git", "add", name, cwd=repo)
    return sh("git", "commit", "-m", "Work", cwd=repo, check=False)


@pytest.fixture(scope="session")
def hook_caches(tmp_path_factory):
    return tmp_path_factory.mktemp("hook-caches")


@pytest.fixture(params=["pre-commit", "prek"])
def install_hook(request, repo, project_repo, hook_caches, monkeypatch):
    manager = require(request.param)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(hook_caches / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(hook_caches / "prek"))
    monkeypatch.setenv("PATH", f"{Path(manager).parent}{os.pathsep}{os.environ['PATH']}")

    def install(**hook):
        revision = sh("git", "rev-parse", "HEAD", cwd=project_repo).text.strip()
        config = {"repos": [{"repo": str(project_repo), "rev": revision, "hooks": [hook]}]}
        (repo / ".pre-commit-config.yaml").write_text(json.dumps(config))
        commit_all(repo)
        sh(manager, "install", cwd=repo)

    return install


@pytest.mark.installs
@pytest.mark.parametrize("in_linked_worktree", [False, True])
def test_any_commit_is_blocked_until_the_fix_is_staged(repo, install_hook, in_linked_worktree):
    install_hook(id="patcher-check")
    if in_linked_worktree:
        sh("git", "worktree", "add", "../linked", cwd=repo)
        repo = repo.with_name("linked")
    blocked = commit(repo)
    assert blocked.returncode
    assert f"patcher apply --select lockstep {HITS}" in blocked.text
    patcher("apply", repo)
    assert commit(repo).returncode
    sh("git", "add", "-u", cwd=repo)
    assert commit(repo).returncode == 0


@pytest.mark.installs
def test_the_apply_hook_fixes_and_takes_args(repo, install_hook):
    install_hook(id="patcher-apply", args=["--ignore", "lockstep"])
    assert commit(repo).returncode
    modified = sh("git", "diff", "--name-only", cwd=repo).text.split()
    assert INDEX in modified
    assert HITS not in modified
    sh("git", "add", "-u", cwd=repo)
    assert commit(repo).returncode == 0


@pytest.mark.installs
def test_the_override_for_staged_files_only(repo, install_hook):
    install_hook(id="patcher-check", always_run=False, pass_filenames=True, files=r"\.java$")
    assert commit(repo).returncode == 0
    assert commit(repo, "Other.java").returncode == 0
    assert "lockstep" in commit(repo, HITS).text


def test_the_plain_git_hook_from_the_docs(repo, monkeypatch):
    script = (ROOT / "docs/hooks-and-ci.md").read_text().split("```sh\n#!")[1].split("```")[0]
    hook = repo / ".git/hooks/pre-commit"
    hook.write_text(f"#!{script}")
    hook.chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    assert "patcher apply" in commit(repo).text
    patcher("apply", repo)
    assert commit(repo).returncode == 0
