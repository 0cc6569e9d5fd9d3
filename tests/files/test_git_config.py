"""`git config patcher.rules` is loaded whole, or the run fails."""

import pytest
from support import commit_all, patcher, results, sh
from toy_rules import SHELF, TILL, Shop

pytestmark = pytest.mark.usefixtures("each_git")


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.add_rule("one", (SHELF, "a = 1", "a = 2"))
    shop.commit()
    shop.git("config", "patcher.rules", shop.rules)
    return shop


def rules(*args, cwd):
    return [entry["rule"] for entry in results(*args, cwd=cwd)]


def test_every_value_is_loaded(shop, tmp_path):
    shop.rules = tmp_path / "more"
    shop.rules.mkdir()
    shop.add_rule("two", (TILL, "10", "20"))
    shop.git("config", "--add", "patcher.rules", shop.rules)
    assert rules(cwd=shop.top) == ["one", "two"]


@pytest.mark.parametrize("git_dir", ["shop/.git", "bare"])
def test_status_reads_it_where_git_dir_says(shop, tmp_path, monkeypatch, git_dir):
    shop.git("clone", "--bare", "-c", f"patcher.rules={shop.rules}", ".", "../bare")
    monkeypatch.setenv("GIT_DIR", git_dir)
    assert "affected" in patcher("status", "--select", "one", "HEAD", cwd=tmp_path).out


def test_a_repository_that_git_refuses_is_an_error(shop, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    run = patcher("check", SHELF, cwd=shop.top)
    assert run.status == 2
    assert "dubious ownership" in run.err


def test_a_checkout_needs_git(shop, monkeypatch):
    monkeypatch.setenv("PATH", str(shop.rules))
    run = patcher("check", SHELF, cwd=shop.top)
    assert run.status == 2
    assert "cannot run git" in run.err


@pytest.fixture
def outer(shop, tmp_path):
    outer = tmp_path / "outer"
    sh("git", "init", outer)
    sh("git", "config", "user.name", "Test", cwd=outer)
    sh("git", "config", "user.email", "test@example.org", cwd=outer)
    sh("git", "-c", "protocol.file.allow=always", "submodule", "add", shop.top, "inner", cwd=outer)
    return commit_all(outer)


@pytest.mark.parametrize("set_in", [".", "inner"])
def test_a_submodule_and_its_superproject_both_count(shop, outer, set_in):
    sh("git", "config", "patcher.rules", shop.rules, cwd=outer / set_in)
    assert rules(cwd=outer) == rules(f"inner/{SHELF}", cwd=outer) == ["one"]
    assert rules(cwd=outer / "inner") == ["one"]


def test_a_repository_that_only_lies_around_this_one_does_not_count(shop, tmp_path):
    sh("git", "init", cwd=tmp_path)
    sh("git", "config", "patcher.rules", tmp_path / "gone", cwd=tmp_path)
    assert rules(cwd=shop.top) == ["one"]
