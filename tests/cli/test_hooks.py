"""Real commits, through pre-commit, through prek, and through a plain git hook."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from support import HITS, INDEX, ROOT, commit_all, patcher, require, sh

PAGE = (ROOT / "docs/hooks-and-ci.md").read_text()


def commit(repo, name="notes.txt"):
    with open(repo / name, "a") as file:
        file.write("// more\n")
    sh("git", "add", name, cwd=repo)
    return sh("git", "commit", "-m", "Work", cwd=repo, check=False)


@pytest.fixture(scope="session")
def hook_caches(tmp_path_factory):
    return tmp_path_factory.mktemp("hook-caches")


@pytest.fixture(params=["pre-commit", "prek"])
def manager(request, hook_caches, monkeypatch):
    manager = require(request.param)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(hook_caches / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(hook_caches / "prek"))
    monkeypatch.setenv("PATH", f"{Path(manager).parent}{os.pathsep}{os.environ['PATH']}")
    return manager


def head(repo):
    return sh("git", "rev-parse", "HEAD", cwd=repo).text.strip()


@pytest.fixture
def install_hook(repo, project_repo, manager):
    def install(**hook):
        revision = head(project_repo)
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
    assert f"{HITS}:" in blocked.text and "`patcher apply" in blocked.text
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
@pytest.mark.parametrize("hook", ["patcher-check", "patcher-apply"])
@pytest.mark.parametrize("pass_filenames", [False, True])
def test_settings_count_only_once_they_are_staged(repo, install_hook, hook, pass_filenames):
    install_hook(id=hook, pass_filenames=pass_filenames)
    (repo / "patcher.toml").write_text('ignore = ["lockstep", "rarer-term", "hnsw-rethrow"]')
    blocked = commit(repo, HITS)
    assert blocked.returncode
    assert "lockstep" in blocked.text
    sh("git", "add", "patcher.toml", cwd=repo)
    assert commit(repo, HITS).returncode == 0


def test_no_hook_is_offered_for_a_push():
    stages = re.findall(r"stages: \[(.*)\]", (ROOT / ".pre-commit-hooks.yaml").read_text())
    assert stages == ["pre-commit, pre-merge-commit, manual"] * 2


def test_apply_can_fail_until_its_fixes_are_staged(repo):
    assert patcher("apply", "--check-staged", cwd=repo).status == 1
    assert patcher("check", cwd=repo).status == 0
    assert patcher("apply", "--check-staged", cwd=repo).status == 1
    sh("git", "add", "-u", cwd=repo)
    assert patcher("apply", "--check-staged", cwd=repo).status == 0


@pytest.mark.installs
def test_the_override_for_staged_files_only(repo, install_hook):
    install_hook(id="patcher-check", always_run=False, pass_filenames=True, files=r"\.java$")
    assert commit(repo).returncode == 0
    assert commit(repo, "Other.java").returncode == 0
    assert "lockstep" in commit(repo, HITS).text
    sh("git", "reset", "--hard", cwd=repo)
    (repo / "CheckHits.java").symlink_to(HITS)
    sh("git", "add", "CheckHits.java", cwd=repo)
    assert "lockstep" in commit(repo).text


@pytest.mark.installs
@pytest.mark.parametrize("manager", ["prek"], indirect=True)
def test_the_recipe_keeps_the_hooks_of_a_tree_like_lucene_main(repo, project_repo, manager):
    name = re.search(r"Lucene main.*?`(\.pre-commit-config\S+)`", PAGE, re.S)[1]
    entry = PAGE.split("```yaml\n")[1].split("```")[0]
    entry = entry.replace("<URL of patcher>", str(project_repo)).replace(
        "<commit>", head(project_repo)
    )
    (repo / ".pre-commit-config.yml").write_text(
        "repos:\n  - repo: builtin\n    hooks:\n      - id: check-toml\n        name: Lucene's\n"
    )
    with open(repo / name, "a") as config:
        config.write(entry)
    commit_all(repo)
    sh(manager, "install", cwd=repo)
    blocked = commit(repo)
    assert blocked.returncode
    assert all(part in blocked.text for part in ("Lucene's", "`patcher apply`"))


def assert_merges_are_judged(repo):
    """`main` has the fixes. Of two branches that merge without conflicts, one takes them out."""

    def git(*words):
        return sh("git", "-c", f"core.hooksPath={os.devnull}", *words, cwd=repo)

    patcher("apply", repo)
    git("commit", "-am", "Fix")
    git("branch", "-M", "main")
    git("checkout", "-b", "regress")
    git("revert", "--no-edit", "HEAD")
    git("checkout", "-b", "harmless", "main")
    git("commit", "--allow-empty", "-m", "Nothing")
    git("checkout", "main")
    sh("git", "merge", "--no-ff", "harmless", "-m", "Merge", cwd=repo)
    merged = head(repo)
    blocked = sh("git", "merge", "regress", "-m", "Merge", cwd=repo, check=False)
    assert (head(repo), "`patcher apply`" in blocked.text) == (merged, True)


@pytest.mark.installs
def test_the_manuals_command_installs_a_hook_for_merges(repo, install_hook, manager):
    install_hook(id="patcher-check")
    flags = re.search(rf"`{Path(manager).name} (install[^`]*)`", PAGE)[1]
    sh(manager, *flags.split(), cwd=repo)
    assert_merges_are_judged(repo)


def install_plain_hook(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    (recipe,) = (block for block in PAGE.split("```") if block.startswith("sh\nhooks="))
    return sh("sh", "-c", recipe.removeprefix("sh"), cwd=repo, check=False)


@pytest.mark.parametrize("hooks_path", [None, "our hooks/_"])
def test_the_plain_hook_judges_a_merge(each_git, repo, monkeypatch, hooks_path):
    if hooks_path:
        sh("git", "config", "core.hooksPath", hooks_path, cwd=repo)
    assert install_plain_hook(repo / "lucene", monkeypatch).returncode == 0
    assert "`patcher apply`" in commit(repo).text
    assert_merges_are_judged(repo)


def test_the_plain_hook_overwrites_no_other(repo, monkeypatch):
    (repo / ".git/hooks").mkdir(exist_ok=True)
    (own := repo / ".git/hooks/pre-commit").write_text("ours")
    assert "exist" in install_plain_hook(repo, monkeypatch).text
    assert own.read_text() == "ours"


@pytest.mark.installs
def test_the_override_sees_a_submodule_that_moves(repo, install_hook, tmp_path):
    library = tmp_path / "library"
    sh("git", "clone", repo, library)
    affected = head(library)
    patcher("apply", library)
    sh("git", "-c", "user.name=T", "-c", "user.email=t@t", "commit", "-am", "Fix", cwd=library)
    sh("git", "rm", "-r", "lucene", cwd=repo)
    sh("git", "-c", "protocol.file.allow=always", "submodule", "add", library, "lucene", cwd=repo)
    files = re.search(r"files: (\S+)", PAGE)[1]
    install_hook(id="patcher-check", always_run=False, pass_filenames=True, files=files)
    sh("git", "checkout", affected, cwd=repo / "lucene")
    assert "lockstep" in sh("git", "commit", "-am", "Move", cwd=repo, check=False).text


@pytest.mark.parametrize("in_linked_worktree", [False, True])
def test_the_plain_hook_judges_what_each_kind_of_commit_takes(
    each_git, repo, monkeypatch, in_linked_worktree
):
    install_plain_hook(repo, monkeypatch)
    if in_linked_worktree:
        sh("git", "worktree", "add", "../linked", cwd=repo)
        repo = repo.with_name("linked")

    def is_blocked(*how):
        done = sh("git", "commit", "-m", "Work", *how, cwd=repo, check=False)
        assert bool(done.returncode) == ("patcher apply" in done.text), done.text
        return bool(done.returncode)

    patcher("apply", repo)
    assert "patcher apply" in commit(repo).text  # the fix is not staged
    sh("git", "add", "-u", cwd=repo)
    assert is_blocked("notes.txt")  # it is staged, but this commit leaves it out
    sh("git", "reset", cwd=repo)
    assert not is_blocked("-a")
