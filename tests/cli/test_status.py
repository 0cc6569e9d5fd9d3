import gc
import json
import os
import re

import pytest
from support import INDEX, PATCHER, ROOT, change, commit_all, patcher, sh
from toy_rules import FILES, SHELF, TILL, Shop

from patcher.cli.reports import table
from patcher.java import JavaFile

pytestmark = pytest.mark.usefixtures("each_git")

READS_ITS_NEIGHBOUR = """
from patcher.rule import Finding, Rule, State
rule = Rule("one", file="Shelf.java", summary="s", about=None)
rule.option("A", "None")(lambda file, tree: [])
@rule.detector
def detect(file, tree):
    print("judged", file=__import__("sys").stderr)
    other = tree.find("shop.till.Till")
    return Finding(State.FIXED if other and "20" in other.text else State.UNKNOWN, "m")
"""


@pytest.fixture
def shop(tmp_path):
    """Tagged v9.2 with the bug, v9.10 with the fix, and v10 without the file."""
    shop = Shop(tmp_path)
    shop.add_rule("one", (SHELF, "a = 1", "a = 2"))
    shop.git("tag", "-am", "Release", "rel/v9.2", shop.commit())
    shop.run("apply")
    shop.git("tag", "rel/v9.10", shop.commit())
    (shop.top / SHELF).unlink()
    shop.git("tag", "rel/v10", shop.commit())
    shop.git("checkout", "-qb", "work", "rel/v9.2")
    return shop


def test_a_pattern_lists_refs_in_version_order_even_in_a_bare_clone(shop, tmp_path):
    sh("git", "clone", "-q", "--bare", shop.top, tmp_path / "bare")
    assert "name a REF" in patcher("status", cwd=tmp_path / "bare").err
    for folder in (tmp_path / "bare", shop.top / "src"):
        run = patcher("status", "--rules", shop.rules, "--select", "one", "rel*", cwd=folder)
        assert run.status == 1
        assert run.out.split("\n")[:4] == [
            "           one",
            "rel/v9.2   affected",
            "rel/v9.10  fixed A",
            "rel/v10    unknown (no file)",
        ]


def test_json_has_each_ref_as_it_was_given(shop):
    entries = shop.entries("rel/v10~", "rel/v9.10", "rel/v9.2^{tree}", "rel/v10", command="status")
    assert [[*entry.values()] for entry in entries] == [
        ["rel/v10~", "one", "fixed", "A", "it is there"],
        ["rel/v9.10", "one", "fixed", "A", "it is there"],
        ["rel/v9.2^{tree}", "one", "affected", None, "one is missing"],
        ["rel/v10", "one", "unknown", None, "found no file named Shelf.java"],
    ]
    assert [*entries[0]] == ["ref", "rule", "state", "option", "message"]
    assert shop.run("status", "rel/v9.10").status == 0
    assert shop.run("status", "rel/v9.10", "rel/v10").status == 1


def test_with_no_ref_it_shows_the_whole_work_tree(shop):
    shop.run("apply")
    run = patcher("status", "--rules", shop.rules, "--format", "json", cwd=(shop.top / TILL).parent)
    last = json.loads(run.out)["results"][-1]
    assert (run.status, last["ref"], last["state"]) == (0, None, "fixed")


def test_the_worst_of_several_files_wins(shop):
    shop.run("apply")
    shop.write("z/Shelf.java", FILES[SHELF].replace("a = 1", "a = 3"))
    assert shop.states(shop.commit(), command="status") == ["unknown"]


def test_a_verdict_is_reused_only_if_every_file_that_it_read_is_the_same(shop):
    (shop.rules / "one.py").write_text(READS_ITS_NEIGHBOUR)
    till = shop.top / TILL
    change(till, "10", "20")
    refs = ["rel/v9.2", shop.commit()]
    shop.write("notes.txt", "unrelated")
    refs.append(shop.commit())
    till.unlink()
    refs.append(shop.commit())
    assert shop.states(*refs, command="status") == ["unknown", "fixed", "fixed", "unknown"]
    assert shop.run("status", *refs).err.count("judged") == 3


def test_a_ref_can_ignore_a_rule(shop):
    shop.write("patcher.toml", 'ignore = ["one"]')
    shop.commit()
    assert "one            ignored" in shop.run("status", "HEAD", "HEAD~").out
    assert shop.states("HEAD", "HEAD~", command="status") == ["affected"]


def test_an_optional_rule_that_a_ref_does_not_require_is_off(shop):
    shop.add_rule("two", (TILL, "10", "20"), default=False)
    shop.write("patcher.toml", 'require = ["two"]')
    shop.commit()
    shown = shop.run("status", "HEAD", "HEAD~").out
    assert re.search(r"two +affected +off\n", shown)
    assert "--select all shows the state" in shown
    assert re.search("two +affected +affected", shop.run("status", "--select=all", "@", "@~").out)


def test_the_files_of_earlier_refs_are_let_go(repo, monkeypatch):
    stock, alive = (repo / INDEX).read_text(), []
    for number in range(12):
        (repo / INDEX).write_text(stock.replace("testSegment", f"testSegment{number}"))
        sh("git", "tag", f"v{number}", cwd=commit_all(repo))

    def count_files(*_):
        gc.collect()
        files = (each for each in gc.get_objects() if isinstance(each, JavaFile))
        alive.append(sum(file.path == repo / INDEX for file in files))
        return ""

    monkeypatch.setattr(table, "as_text", count_files)
    patcher("status", "--select=all", "v0", "v1", cwd=repo)
    patcher("status", "--select=all", "v*", cwd=repo)
    assert 0 < alive[1] <= 2 * alive[0]


def test_many_refs_and_rules_fit_the_terminal(shop, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    for number in range(6):
        shop.add_rule(f"a-long-rule-name-{number}", (TILL, "10", "10 "))
        shop.git("tag", f"a-long-tag-name-{number}")
    for refs in (["*"], ["a-long-*"]):
        shown = shop.run("status", *refs).out
        assert max(map(len, shown.split("\n"))) <= 60
        assert all(f"{kind}-name-{n}" in shown for kind in ("rule", "tag") for n in range(6))


@pytest.mark.parametrize(
    ("ref", "cause"),
    [
        ("nope", "nope: git knows no such"),
        ("nope*", "no tag or branch matches"),
        (f"HEAD:{SHELF}", "not a commit"),
        ("HEAD\nHEAD", "no such"),
        ("", "no such"),
        ("HEAD@{999}", "git: "),
    ],
)
def test_a_bad_ref(shop, ref, cause):
    run = shop.run("status", "HEAD", ref)
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


def test_a_damaged_file_is_named_with_its_ref(shop):
    shop.write(SHELF, "class Shelf {")
    shop.commit()
    run = shop.run("status", "work")
    assert run.status == 2
    assert f"work: {SHELF}: " in run.err


@pytest.mark.parametrize("name", [SHELF, "patcher.toml"])
def test_content_that_the_repository_lacks_is_not_taken_for_no_file(shop, name):
    shop.write("patcher.toml", "# ours")
    shop.commit()
    blob = shop.git("rev-parse", f"HEAD:{name}")
    (shop.top / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert f"{name}: git lists this file" in shop.run("status", "HEAD").err


def test_a_verdict_that_asks_for_the_java_level_follows_each_ref(shop):
    module = READS_ITS_NEIGHBOUR.replace('other and "20" in other.text', "tree.java_level == 11")
    (shop.rules / "one.py").write_text(module)
    refs = []
    for latest in ("9_1_0", "9_2_0", "10_0_0"):
        version = f"package org.apache.lucene.util; class Version {{ V LATEST = LUCENE_{latest}; }}"
        shop.write("src/org/apache/lucene/util/Version.java", version)
        refs.append(shop.commit())
    assert shop.states(*refs, command="status") == ["fixed", "fixed", "unknown"]


@pytest.mark.parametrize("ref", ["work", "work~0", "work^{tree}"])
def test_a_name_of_both_a_tag_and_a_branch_is_an_error(shop, ref):
    shop.git("tag", "work", "rel/v9.10")
    run = shop.run("status", ref)
    assert run.status == 2
    assert "refs/tags/work or refs/heads/work" in run.err
    assert shop.states("heads/work", "tags/work", command="status") == ["affected", "fixed"]


def test_a_pattern_gives_tags_and_branches_and_tells_namesakes_apart(shop):
    shop.git("tag", "work", "rel/v9.10")
    shop.git("notes", "add", "-m", "Note")
    shop.git("update-ref", "refs/remotes/origin/old", "HEAD")
    shop.write("notes.txt", "unfinished")
    shop.git("stash", "-u")
    refs = {entry["ref"] for entry in shop.entries("*", command="status")}
    tags = {"rel/v9.2", "rel/v9.10", "rel/v10", "refs/tags/work"}
    assert refs == {"master", "refs/heads/work", "origin/old", *tags}


def test_a_partial_clone_fetches_however_much_its_remote_prints(shop, tmp_path):
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "--bare", "--filter=blob:none", shop.top.as_uri(), "../bare")
    talkative = "printf %100000s >&2; git upload-pack"
    shop.git("-C", "../bare", "config", "remote.origin.uploadpack", talkative)
    command = [*PATCHER, "status", "--rules", shop.rules, "--select", "one", "rel/v9.10"]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
    assert "fixed A" in sh("timeout", "60", *command, cwd=tmp_path / "bare", env=environment).text
