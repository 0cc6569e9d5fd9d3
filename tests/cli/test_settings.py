"""`patcher.toml`, `git config patcher.rules`, and rules that find no file."""

import shlex

import pytest
from support import HITS, SIMILARITY, patcher, results, sh, snapshot, verdict
from toy_rules import SHELF, Shop


def settle(tree, text):
    (tree / "patcher.toml").write_bytes(text if isinstance(text, bytes) else text.encode())


def test_ignore_gives_way_to_select(repo):
    settle(repo, '\ufeffignore = ["lockstep"]\r\n')
    assert "lockstep" not in patcher("check", cwd=repo / "lucene").out
    assert verdict("lockstep", repo) == ("affected", None)


@pytest.mark.parametrize(
    ("flags", "letter"), [("", "C"), ("--fix A", "A"), ("--fix lockstep=B", "B")]
)
def test_flags_win_over_the_fix_table_and_the_printed_command_keeps_them(tree, flags, letter):
    settle(tree, '[fix]\nlockstep = "c"')
    report = patcher("check", "--select", "lockstep", *flags.split(), cwd=tree).out
    run = patcher(*shlex.split(report.split("`")[-2])[1:], cwd=tree)
    assert (run.status, run.err) == (0, "")
    assert verdict("lockstep", tree) == ("fixed", letter)


@pytest.mark.parametrize("in_settings", [True, False])
@pytest.mark.parametrize(
    "command", ["check", "check --format sarif", "check --format github", "status", "diff", "apply"]
)
def test_a_chosen_option_is_held(tree, command, in_settings):
    patcher("apply", "--fix", "A", tree)
    for letter, status in ("A", 0), ("C", 1):
        settle(tree, f'[fix]\nlockstep = "{letter}"' * in_settings)
        flags = [] if in_settings else ["--fix", f"lockstep={letter}"]
        run = patcher(*command.split(), *flags, cwd=tree)
        assert (run.status, "chosen" in run.out + run.err) == (status, bool(status))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('rules = "."', "unknown key 'rules'"),
        ("unsafe = true", "unknown key 'unsafe'"),
        ('[fix]\nlockstep = "Z"', "no option 'Z'"),
        ('[fix]\nhnsw-rethrow = "B"', "is unsafe"),
        ("[fix]\nlockstep = 1", "[fix] must"),
        ('ignore = "lockstep"', "must be a list"),
        ("require = [1]", "require must be a list"),
        ('require = ["lockstep"]\nignore = ["lockstep"]', "both require and ignore"),
        ("ignore = [", "not valid TOML"),
        ("accepted = 1", "[[accepted]]"),
        ('[[accepted]]\nrule = "lockstep"', "needs rule, path"),
        ('[[accepted]]\nuntil = "May"', "unknown key 'until'"),
        ("ignore = []".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_settings_stop_the_run(tree, text, cause):
    settle(tree, text)
    before, run = snapshot(tree), patcher("apply", cwd=tree)
    assert (run.status, snapshot(tree)) == (2, before)
    assert "patcher.toml: " in run.err
    assert cause in run.err


def test_a_rule_that_is_not_loaded_gets_one_warning(tree):
    settle(tree, 'ignore = ["ours"]\n[fix]\nours = "Q"')
    run = patcher("apply", cwd=tree)
    assert (run.status, run.err) == (0, "warning: patcher.toml: rule ours is not loaded\n")


def test_the_rules_folder_is_remembered_in_gits_config(tmp_path):
    shop = Shop(tmp_path)
    shop.add_rule("one", (SHELF, "a = 1", "a = 2"))
    shop.commit()
    shop.git("config", "patcher.rules", shop.rules)
    assert "`patcher apply` fixes 1" in patcher("check", cwd=shop.top).out
    assert [r["rule"] for r in results(shop.top, cwd=tmp_path)] == ["one"]
    assert shop.states() == ["affected"]  # the flag may name it again
    assert "one" in patcher("explain", cwd=shop.top).out
    for value, cause in ("../rules", "absolute path"), (tmp_path / "gone", "not a folder"):
        shop.git("config", "patcher.rules", value)
        run = patcher("check", cwd=shop.top)
        assert (run.status, cause in run.err) == (2, True)


def test_a_folder_of_the_tree_that_looks_like_a_repository_sets_nothing(repo):
    sh("git", "init", "--bare", "lucene", cwd=repo)
    sh("git", "config", "--file", "lucene/config", "patcher.rules", repo / "gone", cwd=repo)
    assert patcher("check", cwd=repo / "lucene").status == 1


@pytest.mark.parametrize("command", ["check", "diff", "apply"])
def test_a_rule_that_finds_no_file_is_named_and_if_selected_an_error(tree, command):
    (tree / HITS).rename((tree / HITS).with_name("Hits.java"))
    before = snapshot(tree)
    run = patcher(command, "--select", "lockstep", "--select", "rarer-term", cwd=tree)
    assert (run.status, snapshot(tree)) == (2, before)
    assert "lockstep: found no file named CheckHits.java" in run.err
    run = patcher(command, cwd=tree)
    assert "Found no file for lockstep." in run.out + run.err
    # A hook that passes the staged files searches no folder.
    assert patcher(command, "--select", "lockstep", SIMILARITY, cwd=tree).status == 0
