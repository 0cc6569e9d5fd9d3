"""A rule for a whole commit: several files, one state."""

import pytest
from support import change, snapshot
from toy_rules import FILES, SHELF, TILL, Shop

SWAPS = (SHELF, "a = 1", "a = 2"), (TILL, "10", "20")


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.add_rule("both", *SWAPS, whole=True)
    return shop


def move(shop, old, new, package=None):
    text = FILES[old].replace("shop.till;", f"{package};") if package else FILES[old]
    (shop.top / old).unlink(missing_ok=True)
    shop.write(new, text)


@pytest.mark.parametrize("path", [".", "src/shop/till", TILL, SHELF])
@pytest.mark.parametrize("in_git", [True, False])
def test_any_part_of_the_tree_gives_one_result_and_the_whole_fix(shop, path, in_git):
    if in_git:
        shop.commit()
        assert (
            shop.states("--staged", path) == shop.states("HEAD", command="status") == ["affected"]
        )
    (entry,) = shop.entries(path)
    assert (entry["path"], entry["state"], entry["lines"]) == (SHELF, "affected", [8])
    report = shop.run("check", path).out
    assert f"{TILL}:5:12:" in report
    assert shop.paste(report).status == 0
    assert "20" in (shop.top / TILL).read_text()
    assert shop.states() == ["fixed"]


def test_nothing_is_written_unless_every_file_fits(shop):
    change(shop.top / TILL, "10", "11")
    before = snapshot(shop.top)
    assert (shop.run("apply").status, snapshot(shop.top)) == (1, before)


@pytest.mark.parametrize(
    ("places", "edited"),
    [
        ({"moved/Till.java": "elsewhere"}, "moved/Till.java"),
        ({"a/Till.java": None, TILL: None}, TILL),
        ({"a/Till.java": "till.old", "b/Till.java": None}, "b/Till.java"),
        ({"src/test/Till.java": None, "b/Till.java": "moved"}, "b/Till.java"),
        ({"a/Till.java": None, "b/Till.java": None}, None),
        ({"a/Till.java": "a", "b/Till.java": "b"}, None),
    ],
)
def test_a_file_is_found_by_path_then_package_then_name(shop, places, edited):
    for place, package in places.items():
        move(shop, TILL, place, package)
    shop.commit()
    (entry,) = shop.entries()
    assert entry["state"] == ("affected" if edited else "unknown")
    assert edited or "could be any of a/Till.java, b/Till.java" in entry["message"]
    shop.run("apply")
    assert set(shop.git("diff", "--name-only").split()) == ({SHELF, edited} if edited else set())


def test_two_files_of_the_rule_are_not_taken_for_each_other(shop):
    shop.add_rule("both", (TILL, "10", "20"), ("old/Till.java", "10", "20"), whole=True)
    assert shop.states() == ["unknown"]


def test_a_namesake_in_the_folder_given_is_not_the_rules_file(shop):
    shop.write("other/Till.java", FILES[TILL])
    shop.commit()
    assert shop.states("other") == []


def test_each_repository_under_a_folder_is_a_tree_of_its_own(shop, tmp_path):
    shop.commit()
    shop.git("clone", "-q", ".", "../second")
    shop.run("apply")
    assert shop.states(tmp_path) == ["affected", "fixed"]


def test_changed_code_is_unknown_even_where_the_history_has_the_commit(shop):
    start = shop.commit()
    shop.run("apply")
    shop.add_rule("both", *SWAPS, whole=True, commit=(fix := shop.commit()))
    change(shop.top / TILL, "20", "21")
    assert shop.states() == ["unknown"]
    states = shop.states(start, fix, shop.commit(), command="status")
    assert states == ["affected", "fixed", "unknown"]
    assert shop.states("--staged") == ["unknown"]


def test_explain_and_status_show_the_commit(shop):
    shop.add_rule("both", *SWAPS, whole=True, commit="ab" * 20)
    for shown in (shop.run("explain", "both").out, shop.run("status").out):
        assert all(part in shown for part in ("ab" * 6, "Count better", "Test"))


def test_a_copy_that_git_ignores_has_its_own_files(shop):
    shop.write(".gitignore", "build/")
    shop.add_rule("both", *SWAPS, whole=True, commit=shop.commit())
    for name, text in FILES.items():
        shop.write(f"build/{name}", text.replace("10", "11"))
    assert shop.states("build") == ["unknown"]
    shop.paste(shop.run("check", "build").out, "the code is right")
    assert shop.states("build", ".") == ["accepted", "affected"]
