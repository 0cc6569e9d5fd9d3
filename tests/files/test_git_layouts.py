"""Links, submodules, partial clones and GIT_DIR: a verdict is as in a full checkout, or exit 2."""

import json
import shlex
import shutil

import pytest
from support import commit_all, patcher, results, sh
from toy_rules import FILES, SHELF, Shop

pytestmark = pytest.mark.usefixtures("each_git")
both_origins = pytest.mark.parametrize("origin", [[], ["--staged"]], ids=["disk", "staged"])
NESTED = f"libs/middle/vendor/shop/{SHELF}"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "protocol.file.allow")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "always")
    shop = Shop(tmp_path)
    shop.add_rule("one", (SHELF, "a = 1", "a = 2"))
    shop.write("docs/notes.txt", "")
    shop.commit()
    return shop


def superproject(inner, name, path):
    top = inner.with_name(name)
    (top / "docs").mkdir(parents=True)
    (top / "docs/notes.txt").touch()
    commit_all(top)
    sh("git", "submodule", "add", "--name", "a.name", inner, path, cwd=top)
    sh("git", "submodule", "update", "--init", "--recursive", cwd=top)
    return commit_all(top)


@pytest.fixture
def outer(shop):
    """The shop is two submodules deep."""
    return superproject(superproject(shop.top, "middle", "vendor/shop"), "outer", "libs/middle")


def found(shop, *args, cwd=None):
    entries = results("--rules", shop.rules, *args, cwd=cwd or shop.top)
    return [(entry["path"], entry["state"]) for entry in entries]


def run_the_hint(run, cwd):
    sh(*shlex.split(run.err.split(" with: ")[1].split("\n")[0]), cwd=cwd)


@both_origins
@pytest.mark.parametrize("kept", ["docs", "src", "store"])
def test_links_that_a_sparse_checkout_leaves_out(shop, origin, kept):
    shop.write("store/real/shelf.txt", FILES[SHELF])
    (shop.top / "store/current").symlink_to("real")
    (shop.top / SHELF).unlink()
    (shop.top / SHELF).symlink_to("../../store/current/../real/shelf.txt")
    shop.commit()
    shop.git("sparse-checkout", "set", "--sparse-index", kept)
    assert found(shop, *origin) == found(shop, *origin, SHELF) == [(SHELF, "affected")]


@both_origins
def test_settings_behind_a_link_to_a_file_that_is_left_out(shop, origin):
    shop.write("config/ours.toml", 'ignore = ["one"]')
    (shop.top / "patcher.toml").symlink_to("config/ours.toml")
    shop.commit()
    shop.git("sparse-checkout", "set", "docs")
    assert found(shop, *origin) == []


def test_staged_settings_that_lead_out_of_the_repository_are_an_error(shop):
    (shop.top / "patcher.toml").symlink_to("../ours.toml")
    shop.commit()
    run = shop.run("check", "--staged")
    assert run.status == 2
    assert "leads out of the repository" in run.err


@both_origins
@pytest.mark.parametrize("state", ["checked out", "deinit", "deleted", "sparse", "worktree"])
def test_a_submodule_of_a_submodule(shop, outer, origin, state):
    if state == "deinit":
        sh("git", "submodule", "deinit", "--all", cwd=outer)
    if state in ("deleted", "sparse"):
        shutil.rmtree(outer / "libs")
    if state == "sparse":
        sh("git", "sparse-checkout", "set", "--sparse-index", "docs", cwd=outer)
    if state == "worktree":
        sh("git", "worktree", "add", "../linked", cwd=outer)
        outer = outer.with_name("linked")
    for path in (".", "libs", "libs/middle/vendor", NESTED):
        assert found(shop, *origin, path, cwd=outer) == [(NESTED, "affected")]


def test_a_ref_has_its_submodules_too(shop, outer):
    sh("git", "rm", "libs/middle", cwd=outer)
    commit_all(outer)
    run = patcher("status", "--rules", shop.rules, "--format", "json", "HEAD~", "HEAD", cwd=outer)
    states = [entry["state"] for entry in json.loads(run.out)["results"] if entry["rule"] == "one"]
    assert states[0] == "affected" != states[1]


def test_a_path_in_a_submodule_is_judged_as_the_superproject_stages_it(shop, outer):
    inner = outer / "libs/middle/vendor/shop"
    patcher("apply", "--rules", shop.rules, inner)
    sh("git", "add", "-u", cwd=inner)
    assert found(shop, "--staged", cwd=inner) == [(SHELF, "fixed")]
    assert found(shop, "--staged", NESTED, cwd=outer) == [(NESTED, "affected")]


@both_origins
def test_a_link_into_a_submodule(shop, outer, origin):
    (outer / "docs/Shelf.java").symlink_to(f"../{NESTED}")
    commit_all(outer)
    sh("git", "submodule", "deinit", "--all", cwd=outer)
    assert found(shop, *origin, "docs", cwd=outer) == [("docs/Shelf.java", "affected")]


def test_a_fix_in_a_submodule_waits_until_it_is_checked_out(shop, outer):
    sh("git", "submodule", "deinit", "--all", cwd=outer)
    run = patcher("apply", "--rules", shop.rules, cwd=outer)
    assert run.status == 1
    run_the_hint(run, outer)
    assert patcher("apply", "--rules", shop.rules, cwd=outer).status == 0


@both_origins
def test_a_submodule_that_was_never_cloned_is_an_error(shop, outer, origin):
    shop.add_rule("one", (SHELF, "a = 1", "a = 2"), whole=True)
    shutil.copytree(shop.top / "src", outer / "src")
    commit_all(outer)
    sh("git", "clone", outer, clone := outer.with_name("clone"))
    run = patcher("check", *origin, "--rules", shop.rules, cwd=clone)
    assert run.status == 2
    assert found(shop, *origin, "src", cwd=clone) == [(SHELF, "affected")]
    run_the_hint(run, clone)
    assert (NESTED, "affected") in found(shop, *origin, cwd=clone)


@both_origins
def test_a_partial_clone_is_not_completed_behind_the_users_back(shop, origin):
    shop.write("src/.gitignore", "*.class\n")
    shop.commit()
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "--sparse", "--filter=blob:none", shop.top.as_uri(), "../clone")
    clone = shop.top.with_name("clone")
    packs = sorted(clone.glob(".git/objects/pack/*"))
    run = patcher("check", *origin, "--rules", shop.rules, cwd=clone)
    assert (run.status, sorted(clone.glob(".git/objects/pack/*"))) == (2, packs)
    assert f"{SHELF}: git lists this file" in run.err
    run_the_hint(run, clone)
    assert found(shop, *origin, cwd=clone) == [(SHELF, "affected")]


@both_origins
def test_a_folder_of_a_sparse_index_that_git_cannot_read_is_an_error(shop, origin):
    shop.write("docs/Shelf.java", FILES[SHELF].replace("a = 1", "a = 2"))
    shop.commit()
    shop.git("sparse-checkout", "set", "--sparse-index", "docs")
    tree = shop.git("rev-parse", "HEAD:src/shop")
    (shop.top / ".git/objects" / tree[:2] / tree[2:]).unlink()
    assert shop.run("check", *origin).status == 2


@both_origins
@pytest.mark.parametrize("names_the_top", [False, True])
def test_a_work_tree_without_a_dot_git(shop, monkeypatch, origin, names_the_top):
    shop.git("config", "patcher.rules", shop.rules)
    shop.git("sparse-checkout", "set", "docs")
    (shop.top / ".git").rename(shop.top.with_name("shop.git"))
    sh("git", "init", cwd=shop.top.parent)
    monkeypatch.setenv("GIT_DIR", "../shop.git")
    if names_the_top:
        monkeypatch.setenv("GIT_WORK_TREE", ".")
    (entry,) = results(*origin, cwd=shop.top)
    assert (entry["path"], entry["state"]) == (SHELF, "affected")


def test_a_hook_of_a_linked_worktree_may_move_to_a_subfolder(shop, monkeypatch):
    shop.git("worktree", "add", "../linked")
    monkeypatch.setenv("GIT_DIR", str(shop.top / ".git/worktrees/linked"))
    below = shop.top.with_name("linked") / "src"
    assert found(shop, "--staged", cwd=below) == [("shop/Shelf.java", "affected")]
