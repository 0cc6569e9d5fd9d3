"""`patcher new --from-commit`, and diffs of several files."""

import shlex

import pytest
from support import change, patcher, snapshot
from toy_rules import FILES, SHELF, TILL, Shop

TEST, HELPER = "src/test/shop/TestShelf.java", "src/shop/Helper.java"
HELPER_TEXT = "package shop;\n\nclass Helper {\n  static final int ONE = 1;\n}\n"


class Repository(Shop):
    def __init__(self, home):
        super().__init__(home)
        self.write(TEST, "package shop;\n\nclass TestShelf {\n  int runs = 1;\n}\n")
        self.start = self.commit()

    def fix(self, *edits):
        for path, old, new in edits:
            change(self.top / path, old, new) if old else self.write(path, new)
        return self.commit()

    def new(self, revision, name="fix"):
        run = self.run("new", name, "--from-commit", revision)
        assert run.status == 0, run.err
        return run

    def at(self, *refs):
        return self.states(*refs, command="status")


@pytest.fixture
def shop(tmp_path):
    return Repository(tmp_path)


BOTH = (SHELF, "a = 1", "a = 2"), (TILL, "10", "20")


@pytest.mark.parametrize("way", ["commit", "diff", "mail"])
def test_one_rule_covers_the_code_and_lists_the_rest(shop, tmp_path, way):
    fix = shop.fix(*BOTH, (TEST, "1", "2"), ("CHANGES.txt", None, "Fixed.\n"))
    shop.git("checkout", "-q", shop.start)
    show = ["format-patch", "--stdout"] if way == "mail" else ["diff"]
    (tmp_path / "fix.diff").write_text(shop.git(*show, f"{shop.start}..{fix}"))
    run = shop.new(fix) if way == "commit" else shop.run("new", "fix", "--from-diff", "../fix.diff")
    assert f"Left out {TEST}: a test" in run.out
    assert "Left out CHANGES.txt" in run.out
    assert shop.at(shop.start, fix) == ["affected", "fixed"]
    assert shop.run("apply").status == 0
    assert shop.git("diff", "--name-only", fix).split() == ["CHANGES.txt", TEST]
    assert "fix: 1 of 1 golden match" in shop.run("golden").out


def test_a_commit_is_applied_whole_or_not_at_all(shop):
    shop.new(fix := shop.fix(*BOTH))
    shop.git("checkout", "-q", shop.start)
    change(shop.top / TILL, "10", "11")
    before, run = snapshot(shop.top), shop.run("apply")
    assert (run.status, snapshot(shop.top)) == (1, before)
    assert "expected `return 10;` but found `return 11;`" in run.err
    assert f"git cherry-pick -x {fix}" in run.err
    (shop.top / TILL).unlink()
    assert "found no Till.java" in shop.entries()[0]["message"]


def test_a_commit_of_tests_alone_gives_a_rule_for_them(shop):
    shop.new(fix := shop.fix((TEST, "1", "2"), (SHELF, "class", "/** New. */\nclass")))
    assert shop.at(shop.start, fix) == ["affected", "fixed"]


@pytest.mark.parametrize("edits", [[], [(SHELF, "a = 1", "a = Helper.ONE")]])
def test_a_class_that_it_adds_must_be_there(shop, edits):
    shop.new(fix := shop.fix((HELPER, None, HELPER_TEXT), *edits))
    assert shop.at(shop.start, fix) == ["affected", "fixed"]
    shop.git("checkout", "-q", shop.start)
    run = shop.run("apply")
    assert (run.status, shop.git("status", "--short")) == (1, "")
    assert f"git cherry-pick -x {fix}" in run.err
    shop.write(HELPER, HELPER_TEXT.replace("1", "2"))
    assert shop.states() == ["unknown"]
    shop.write(HELPER, HELPER_TEXT)
    assert (shop.run("apply").status, shop.states()) == (0, ["fixed"])
    (shop.top / HELPER).unlink()
    assert shop.states() == ["partial" if edits else "affected"]


@pytest.mark.parametrize("way", ["commit", "diff"])
@pytest.mark.parametrize("to", [None, "src/shop/till/Desk.java", "src/shop/Till.java"])
def test_a_class_that_is_deleted_renamed_or_moved(shop, tmp_path, way, to):
    (shop.top / TILL).unlink()
    text = FILES[TILL].replace(*(("Till", "Desk") if to and "Desk" in to else (".till", "")))
    fix = shop.fix(BOTH[0], *([(to, None, text)] if to else []))
    shop.git("checkout", "-q", shop.start)
    (tmp_path / "fix.diff").write_text(shop.git("diff", "-M30%", shop.start, fix))
    source = ["--from-commit", fix] if way == "commit" else ["--from-diff", "../fix.diff"]
    assert shop.run("new", "fix", *source).status == 0
    assert shop.at(shop.start, fix) == ["affected", "fixed"]
    assert (shop.run("apply").status, shop.git("status", "--short")) == (1, "")


def test_two_files_of_one_name(shop):
    other = "src/old/Till.java"
    start = shop.fix((other, None, FILES[TILL].replace("shop.till", "old")))
    shop.new(fix := shop.fix((TILL, "10", "20"), (other, "10", "30")))
    assert shop.at(start, fix) == ["affected", "fixed"]
    assert (shop.rules / "golden/fix/original/A.diff").read_text().count("+++") == 2


def test_a_file_in_another_package_imports_the_classes_that_it_left(shop):
    start = shop.fix((HELPER, None, HELPER_TEXT))
    shop.new(shop.fix((SHELF, "a = 1", "a = Helper.ONE")))
    shop.git("checkout", "-q", start)
    (shop.top / SHELF).unlink()
    shop.write(moved := "src/shop/till/Shelf.java", FILES[SHELF].replace("shop;", "shop.till;"))
    assert shop.run("apply").status == 0
    assert "import shop.Helper;" in (shop.top / moved).read_text()


def test_fixes_that_build_on_each_other_apply_in_one_run(shop):
    helper = "  int one() {\n    return 1;\n  }\n\n  int other"
    steps = {
        "z-first": [(SHELF, "a = 1", "a = one()"), (SHELF, "  int other", helper)],
        "m-second": [(SHELF, "return 1;", "return 2;"), (TILL, "10", "20")],
        "a-third": [(SHELF, "one()", "one(int n)"), (SHELF, "= one(int n)", "= one(b())")],
    }
    for name, edits in steps.items():
        shop.new(last := shop.fix(*edits), name)
    shop.git("checkout", "-q", shop.start)
    assert (run := shop.run("apply")).status == 0, run.err
    assert shop.git("diff", last) == ""
    assert shop.states() == ["fixed"] * 3


def test_code_that_has_moved_on_is_unknown_and_the_printed_log_shows_how(shop):
    shop.new(shop.fix(*BOTH))
    shop.fix(("README", None, "Hello\n"))
    moved_on = shop.fix((TILL, "20", "30"))
    assert shop.at(moved_on) == ["unknown"]
    command = shop.run("check").out.split("since its commit: git ")[1].split("\n")[0]
    log = shop.git(*shlex.split(command))
    assert ("+    return 30;" in log, "Hello" in log, log.count("Author:")) == (True, False, 1)


def test_an_acceptance_covers_the_members_that_change(shop):
    shop.new(shop.fix(*BOTH))
    shop.git("checkout", "-q", shop.start)
    change(shop.top / TILL, "10", "11")
    assert shop.run("accept", "fix", "--reason", "ours").status == 0
    change(shop.top / SHELF, "7", "8")
    assert shop.states() == ["accepted"]
    change(shop.top / SHELF, "b = 1", "b = 3")
    assert shop.states() == ["unknown"]


def test_the_subject_and_the_author_stay_text(shop):
    subject = '''Fix """ \\N{x} '+__import__("os").abort()+' {é}\\'''
    change(shop.top / TILL, "10", "20")
    shop.git("commit", "-qam", subject, "--author", "Zoë O'\\x <z@example.org>")
    shop.new("HEAD")
    shown = shop.run("explain", "fix").out
    assert all(part in shown for part in (subject, "Zoë O'\\x", shop.git("rev-parse", "HEAD")))


def test_the_fixture_holds_only_the_members_that_matter(shop):
    shop.new(shop.fix(BOTH[0]))
    kept = FILES[SHELF].partition("\n  int other")[0].replace("import java.util.List;\n", "")
    assert (shop.rules / "golden/fix/original/Shelf.java.txt").read_text() == kept + "}\n"


def test_it_works_in_a_bare_clone_and_writes_where_git_config_says(shop, tmp_path):
    shop.fix(*BOTH)
    shop.git("clone", "-q", "--bare", "-c", f"patcher.rules={shop.rules}", ".", "../bare")
    assert patcher("new", "fix", "--from-commit", "HEAD", cwd=tmp_path / "bare").status == 0
    assert shop.states() == ["fixed"]


def test_a_commit_that_gives_no_rule(shop):
    docs = shop.fix(("README", None, "Hello\n"))
    shop.git("checkout", "-q", shop.start)
    shop.fix(*BOTH)
    shop.git("merge", "-q", "--no-edit", docs)
    causes = {"nothing": "no such commit", "HEAD": "a merge", shop.start: "first commit"}
    for revision, cause in {**causes, docs: "no Java class", "HEAD:src": "no such commit"}.items():
        run = shop.run("new", "fix", "--from-commit", revision)
        assert (run.status, cause in run.err, snapshot(shop.rules)) == (2, True, {})


def test_new_code_that_cannot_see_the_added_class_is_declined(shop):
    shop.new(shop.fix((HELPER, None, HELPER_TEXT), (SHELF, "a = 1", "a = Helper.ONE")))
    shop.git("checkout", "-q", shop.start)
    shop.fix(("src/z/Helper.java", None, HELPER_TEXT.replace("shop", "z")))
    run = shop.run("apply")
    assert (run.status, "here that is z.Helper" in run.err) == (1, True)
