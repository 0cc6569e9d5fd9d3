"""`apply --save`, and what `apply` and `check` say of choices that the settings lack."""

import errno
import itertools
import os
import re
import shutil
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    HITS,
    INDEX,
    SIMILARITY,
    change,
    commit_all,
    fixture,
    lucene_tree,
    patcher,
    sh,
    snapshot,
    verdict,
)
from toy_rules import SHELF, TILL, Shop

from patcher.files import settings_edits
from patcher.files.settings import Acceptance, parse_settings

SAVE_A = ("apply", "--select", "lockstep", "--fix", "A", "--save")


def settings(top):
    return tomllib.loads((top / "patcher.toml").read_text("utf-8-sig"))


def with_choices(data, require, unignore, fix):
    old = parse_settings(Path("patcher.toml"), data)
    wanted = old._replace(
        require=(*old.require, *require),
        ignore=tuple(name for name in old.ignore if name not in unignore),
        fix=tuple((dict(old.fix) | fix).items()),
    )
    return settings_edits.rewritten(data, wanted)


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.add_rule("on", (SHELF, "return 7;", "return 8;"))
    shop.add_rule("off", (TILL, "10;", "20;"), default=False)
    shop.add_rule("away", ("Away.java", "a", "b"), default=False)
    shop.commit()
    shop.git("config", "patcher.rules", shop.rules)
    return shop


@pytest.mark.parametrize("is_fixed_already", [False, True])
def test_saved_choices_are_guarded_and_come_back_as_they_were(repo, is_fixed_already):
    shutil.copy(repo / HITS, stock := repo.with_name("stock"))
    if is_fixed_already:
        patcher("apply", "--fix", "A", cwd=repo)
    flags = [] if is_fixed_already else ["--fix", "A"]
    assert patcher("apply", *flags, "--save", cwd=repo).status == 0
    saved = snapshot(repo)
    assert patcher("apply", *flags, "--save", cwd=repo).out == "Nothing changed.\n"
    shutil.copy(stock, repo / HITS)
    assert patcher("check", cwd=repo).status == 1
    assert "--save" not in patcher("apply", cwd=repo).out
    assert snapshot(repo) == saved


def test_only_optional_rules_that_found_a_file_are_required(shop):
    assert shop.run("apply", "--select", "all", "--save").status == 0
    assert settings(shop.top) == {"require": ["off"]}
    shop.commit()
    shop.git("checkout", "HEAD~", TILL)
    assert patcher("check", "--staged", cwd=shop.top).status == 1


@pytest.mark.parametrize("text", ["", 'require = ["all"]'])
def test_a_rule_that_only_the_flag_loads_is_required_by_name(shop, text):
    shop.git("config", "--unset", "patcher.rules")
    lucene_tree(shop.top)
    shop.write("patcher.toml", text)
    assert "will not guard on;" in shop.run("apply", "--select", "on").out
    shop.run("apply", "--select", "on", "--save")
    assert "on is required, but not loaded" in patcher("check", cwd=shop.top).err


def test_a_saved_rule_is_no_longer_ignored(shop):
    shop.write("patcher.toml", 'require = ["all"]\nignore = ["on", "off", "away"]\n')
    shop.run("apply", "--select", "all", "--save")
    assert settings(shop.top) == {"require": ["all"], "ignore": ["away"]}


@pytest.mark.parametrize(("flags", "status"), [([], 0), (["--fix", "lockstep=C"], 1)])
def test_the_option_that_the_file_has_is_saved(tree, flags, status):
    patcher("apply", "--fix", "A", tree)
    (tree / "patcher.toml").write_text('[fix]\nlockstep = "C"\n')
    assert patcher("apply", "--save", *flags, tree).status == status
    assert settings(tree)["fix"]["lockstep"] == "A"
    assert patcher("check", tree).status == 0


@pytest.mark.parametrize("path", [".", "lucene"])
def test_files_with_different_options_get_none_saved(repo, path):
    patcher("apply", lucene_tree(repo / "second"))
    run = patcher(*SAVE_A, path, cwd=repo)
    assert (run.status, "saved no option for lockstep" in run.err) == (1, True)
    assert patcher("check", "--select", "lockstep", cwd=repo).status == 0


def test_each_tree_gets_its_own_settings(repo, tmp_path):
    inner = commit_all(lucene_tree(repo / "inner"))
    commit_all(repo)
    plain = lucene_tree(tmp_path / "plain")
    patcher("apply", "--select", "lockstep", "--fix", "C", inner)
    patcher(*SAVE_A, repo / "lucene", inner, plain)
    assert [settings(top)["fix"]["lockstep"] for top in (repo, inner, plain)] == ["A", "C", "A"]


def leave_out(repo):
    sh("git", "sparse-checkout", "set", "--no-cone", "/lucene", cwd=repo)


def link_out(repo):
    (repo / "patcher.toml").rename(repo.with_name("shared.toml"))
    (repo / "patcher.toml").symlink_to("../shared.toml")


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda repo: (repo / "patcher.toml").chmod(0o444), "read-only"),
        (leave_out, "git sparse-checkout add"),
        (link_out, "outside the tree"),
    ],
)
def test_settings_that_cannot_be_written_stop_the_fixes(repo, prepare, cause):
    (repo / "patcher.toml").write_text("# ours\n")
    prepare(commit_all(repo))
    before, run = snapshot(repo), patcher(*SAVE_A, cwd=repo)
    assert (run.status, cause in run.err, snapshot(repo)) == (2, True, before)


def test_a_link_to_the_settings_stays_a_link(tree):
    (tree / "patcher.toml").symlink_to("lucene/ours.toml")
    assert patcher(*SAVE_A, tree).status == 0
    assert (tree / "patcher.toml").is_symlink()
    assert settings(tree) == {"fix": {"lockstep": "A"}}


def test_what_a_plain_check_cannot_guard_is_refused(repo):
    (repo / ".gitignore").write_text("build\n")
    lucene_tree(repo / "build")
    before = snapshot(repo)
    unsafe = patcher("apply", "--fix", "hnsw-rethrow=B", "--unsafe", "--save", cwd=repo)
    assert (unsafe.status, "cannot record" in unsafe.err) == (2, True)
    ignored = patcher(*SAVE_A, "build", cwd=repo)
    assert (ignored.status, "git ignores it" in ignored.err) == (2, True)
    assert snapshot(repo) == before


@pytest.mark.parametrize("text", [None, "# ours\n"])
@pytest.mark.parametrize("failing", [1, 2])
def test_the_settings_are_written_with_the_sources_or_not_at_all(tree, monkeypatch, text, failing):
    if text:
        (tree / "patcher.toml").write_text(text)
    before, calls, replace = snapshot(tree), itertools.count(1), os.replace

    def replace_or_fail(source, destination):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", replace_or_fail)
    assert (patcher(*SAVE_A, tree).status, snapshot(tree)) == (2, before)
    assert patcher(*SAVE_A, tree).status == 0
    assert verdict("lockstep", tree) == ("fixed", "A")
    (usual := tree / "usual").touch()
    assert (tree / "patcher.toml").stat().st_mode == usual.stat().st_mode


ACCEPTED = (
    '# why\n[[accepted]]\nrule = "r"\npath = "p"\nreason = """\n[fix]"""\nfingerprint = "f"\n'
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", 'require = ["n"]\n\n[fix]\nx = "A"\n'),
        ("# ours", '# ours\nrequire = ["n"]\n\n[fix]\nx = "A"\n'),
        (ACCEPTED, f'require = ["n"]\n\n{ACCEPTED}\n[fix]\nx = "A"\n'),
        (
            f'# ours\n\n# why C\n[fix]\ny = "C"\n\n{ACCEPTED}',
            f'# ours\nrequire = ["n"]\n\n# why C\n[fix]\ny = "C"\nx = "A"\n\n{ACCEPTED}',
        ),
        (
            'require = [\n  "m",  # why\n]\n[fix]\nx = "c"  # kept',
            'require = [\n  "m",  # why\n  "n",\n]\n[fix]\nx = "A"  # kept\n',
        ),
        ('fix.y = "C"\n', 'fix.y = "C"\nfix.x = "A"\nrequire = ["n"]\n'),
        ('fix = {x = "C"}\n', 'fix = {x = "A"}\nrequire = ["n"]\n'),
    ],
)
def test_the_settings_keep_their_layout(old, new, newline, encoding):
    before, after = (text.replace("\n", newline).encode(encoding) for text in (old, new))
    written = with_choices(before, ["n"], [], {"x": "A"})
    assert written == (after if "\n" in old else new.encode(encoding))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('["n"]  # why', "[]  # why"),
        ('[\'n\', "m", "n"]', '["m"]'),
        ('[\n  "n",\n  "m",\n]', '[\n  "m",\n]'),
        ('[\n  "n",  # not "n", yet\n  "m"\n]', '[\n  # not "n", yet\n  "m"\n]'),
        ('["n" # why\n, "m"]', '[ # why\n"m"]'),
    ],
)
def test_a_name_leaves_ignore_without_the_comments(old, new):
    written = with_choices(f"ignore = {old}\n".encode(), [], ["n"], {})
    assert written.decode() == f"ignore = {new}\n"


GAPS = st.sampled_from(["", " ", "\n", "\n  ", ' # "n", [why]\n', "\n  # why\n  "])


@st.composite
def listings(draw, names):
    """A list of some of these names, in any layout."""
    chosen = draw(st.lists(st.sampled_from(names), max_size=3))
    quote = draw(st.sampled_from(['"', "'", '"""']))
    items = [f"{draw(GAPS)}{quote}{name}{quote}{draw(GAPS)}" for name in chosen]
    comma = draw(st.sampled_from(["", ","])) if items else ""
    return f"[{','.join(items)}{comma}{draw(GAPS)}]"


INLINE = ["fix = {}", 'fix={y="C"}', 'fix = { y = "C" } # why', "fix = { y = 'C', x = 'B'  }"]


@given(listings("ab"), listings("mn"), st.sampled_from(["", *INLINE, "[fix]", ACCEPTED]))
def test_any_layout_keeps_its_comments_and_entries(require, ignore, rest):
    text = f"require = {require}\nignore = {ignore}\n{rest}"
    written = with_choices(text.encode(), ["n", "o"], ["n"], {"x": "A"}).decode()
    old = tomllib.loads(text)
    assert tomllib.loads(written) == old | {
        "require": [*old["require"], "n", "o"],
        "ignore": [name for name in old["ignore"] if name != "n"],
        "fix": old.get("fix", {}) | {"x": "A"},
    }
    assert re.findall("#.*", written) == re.findall("#.*", text)


ENTRY = """{ rule = "r", path = '%s', reason = "why, # } ]", fingerprint = "f" }"""


@given(st.lists(st.tuples(GAPS, GAPS), max_size=2), st.booleans(), GAPS, st.sampled_from("0n"))
def test_an_inline_list_of_acceptances_keeps_its_comments_and_entries(gaps, comma, end, path):
    items = [f"{before}{ENTRY % n}{after}" for n, (before, after) in enumerate(gaps)]
    text = f"accepted = [{','.join(items)}{',' * (comma and bool(items))}{end}]\n"
    old = parse_settings(Path("patcher.toml"), text.encode())
    entries = {entry.path: entry for entry in old.accepted} | {
        path: Acceptance("r", path, "a", "b")
    }
    written = settings_edits.rewritten(text.encode(), old._replace(accepted=(*entries.values(),)))
    assert tomllib.loads(written.decode())["accepted"] == [e._asdict() for e in entries.values()]
    comments = r'(?m)# (?:why|"n", \[why\])$'
    assert re.findall(comments, written.decode()) == re.findall(comments, text)


@pytest.mark.parametrize("wrong", ['[fix]\nlockstep = "A', '[fix]\nlockstep = "B"\n', ""])
def test_settings_that_do_not_read_back_as_meant_are_not_written(tree, monkeypatch, wrong):
    monkeypatch.setattr(settings_edits, "_edited", lambda *_: wrong)
    before, run = snapshot(tree), patcher(*SAVE_A, tree)
    assert (run.status, "cannot edit its layout" in run.err, snapshot(tree)) == (2, True, before)


@pytest.mark.parametrize("text", [None, '[fix]\nlockstep = "A"\n'])
@pytest.mark.parametrize("listing", [".gitignore", ".git/info/exclude"])
def test_settings_that_git_ignores_are_refused(each_git, repo, listing, text):
    (repo / listing).parent.mkdir(exist_ok=True)
    (repo / listing).write_text("*.toml\n")
    if text:
        (repo / "patcher.toml").write_text(text)
    change(repo / SIMILARITY, "if (rareScore < usual)", "if (ours(rareScore, usual))")
    before, accept = snapshot(repo), ("accept", "rarer-term", "--reason=ours")
    for command in (SAVE_A, accept):
        run = patcher(*command, cwd=repo)
        assert (run.status, snapshot(repo)) == (2, before)
        assert f"git ignores it ({listing}:1: *.toml)" in run.err
    (repo / listing).write_text("*.toml\n!patcher.toml\n")
    assert patcher(*SAVE_A, cwd=repo).status == patcher(*accept, cwd=repo).status == 0


@pytest.mark.parametrize("mark", ["skip-worktree", "assume-unchanged"])
def test_settings_whose_changes_git_ignores_are_refused(each_git, repo, mark):
    (repo / "patcher.toml").touch()
    sh("git", "update-index", f"--{mark}", "patcher.toml", cwd=commit_all(repo))
    run = patcher(*SAVE_A, cwd=repo)
    assert run.status == 2
    sh("sh", "-c", run.err.partition("Run: ")[2], cwd=repo)
    assert patcher(*SAVE_A, cwd=repo).status == 0


def test_settings_that_git_tracks_are_saved_whatever_it_ignores(repo):
    (repo / "patcher.toml").touch()
    (commit_all(repo) / ".gitignore").write_text("*.toml\n")
    assert patcher(*SAVE_A, cwd=repo).status == 0


def test_saving_says_what_it_takes_away(tree):
    (tree / "patcher.toml").write_text('ignore = ["lockstep"]\nfix.lockstep = "C"\n')
    report = patcher(*SAVE_A, cwd=tree).out.splitlines()
    assert [line for line in report if line.startswith("patcher.toml")] == [
        "patcher.toml: saved lockstep=A",
        "patcher.toml: took lockstep out of ignore",
        "patcher.toml: replaced option C of lockstep by A",
    ]


@pytest.fixture
def superproject(tmp_path):
    """It has Lucene two submodules deep, in `outer/lib`, and no target of its own."""
    library = lucene_tree(tmp_path / "top/outer/lib")
    fixture("min-term", "8.0", (library / INDEX).parent)
    for top in (library, library.parent, library.parent.parent):
        commit_all(top)
    return top


CHOICES = ("--select", "min-term,lockstep", "--fix", "lockstep=C")
NO_CODE = "--ignore=dropped-error,hnsw-rethrow,rarer-term"


@pytest.mark.parametrize(("start", "path"), [(".", "."), (".", "outer/lib"), ("..", "top")])
@pytest.mark.parametrize("text", ["", 'ignore = ["min-term"]'])
def test_a_superproject_keeps_the_choices_when_its_submodule_moves(superproject, start, path, text):
    library = superproject / "outer/lib"
    (superproject / "patcher.toml").write_text(text)
    assert patcher("apply", *CHOICES, "--save", path, cwd=superproject / start).status == 0
    fixed = snapshot(library)
    assert settings(library) == {"require": ["min-term"], "fix": {"lockstep": "C"}}

    sh("git", "stash", "--include-untracked", cwd=library)  # upstream has neither file nor fixes
    sh("git", "add", "patcher.toml", cwd=superproject)
    assert "min-term" in patcher("check", "--staged", NO_CODE, cwd=superproject).out
    run = patcher("apply", NO_CODE, cwd=superproject)
    assert (run.status, "--save" in run.out) == (0, False)
    assert snapshot(library) | {"patcher.toml": fixed["patcher.toml"]} == fixed


def test_a_run_inside_a_submodule_writes_nothing_outside_it(superproject):
    assert patcher("apply", *CHOICES, "--save", cwd=superproject / "outer/lib").status == 0
    assert [*superproject.rglob("patcher.toml")] == [superproject / "outer/lib/patcher.toml"]


def test_one_submodules_option_is_not_forced_on_another(superproject):
    patcher("apply", "--fix", "A", sibling := lucene_tree(superproject / "sibling"))
    commit_all(sibling)
    commit_all(superproject)
    for path in ("outer", "."):
        save = ("apply", "--select=lockstep", "--save", path)
        assert patcher(*save, cwd=superproject).status == 0
        assert patcher("check", "--select=lockstep", cwd=superproject).status == 0


def test_a_submodules_own_option_wins_over_its_superprojects(superproject):
    (superproject / "patcher.toml").write_text('fix.lockstep = "C"')
    (superproject / "outer/lib/patcher.toml").write_text('fix.lockstep = "A"')
    patcher("apply", "--select", "lockstep", cwd=superproject)
    assert verdict("lockstep", superproject) == ("fixed", "A")


@pytest.mark.parametrize(
    ("text", "flags", "named"),
    [
        ("", "", None),
        ("", "--fix lockstep=B", None),
        ("", "--fix A", "lockstep=A"),
        ('[fix]\nlockstep = "a"', "--fix A", None),
        ('[fix]\nlockstep = "C"', "--fix lockstep=B", "lockstep=B"),
        ('ignore = ["lockstep"]', "--select lockstep", "lockstep"),
    ],
)
def test_without_save_one_line_names_what_the_settings_lack(tree, text, flags, named):
    (tree / "patcher.toml").write_text(text)
    report = patcher("apply", *flags.split(), tree).out
    lines = [line.partition(";")[0] for line in report.splitlines() if "--save" in line]
    assert lines == ([f"A plain `check` will not guard {named}"] if named else [])
    assert (tree / "patcher.toml").read_text() == text
    assert "--save" not in patcher("apply", *flags.split(), tree).out


def test_an_optional_fix_is_named_unless_it_is_required(shop):
    assert "will not guard off;" in shop.run("apply", "--select", "all").out
    assert not (shop.top / "patcher.toml").exists()
    shop.git("checkout", ".")
    shop.write("patcher.toml", 'require = ["all"]')
    assert "--save" not in shop.run("apply", "--select", "all").out


def test_the_summary_counts_the_rules_that_are_off(shop):
    assert "fixes 1. Found no" in shop.run("check").out
    assert shop.run("check").out.endswith(" 16 optional rules are off; --select all runs them.\n")
    shop.run("apply", "--select", "all", "--save")
    assert "15 optional rules are off" in shop.run("check").out
    assert "14 optional rules are off" in shop.run("check", "--ignore", "away").out
    assert " off" not in shop.run("check", "--select", "all").out
