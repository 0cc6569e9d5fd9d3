import csv
import shutil

import pytest
from support import GOLDEN, HITS, ROOT, RULES, change, patcher, snapshot

from patcher.engine import registry


@pytest.fixture
def goldens(tmp_path, monkeypatch):
    """A copy of the bundled goldens, for patcher to use instead."""
    monkeypatch.setattr(registry, "BUNDLE", tmp_path / "bundle")
    return shutil.copytree(GOLDEN, tmp_path / "bundle/golden")


def test_the_bundled_goldens_match():
    run = patcher("golden", cwd=ROOT)
    assert run.status == 0
    assert "lockstep: 6 of 6 goldens match" in run.out


def test_a_difference_is_shown_and_update_mends_it(goldens):
    before = snapshot(goldens)
    change(goldens / "lockstep/main/B.diff", "int fullDoc = -1", "int fullDoc = -2")
    (goldens / "lockstep/main/A.diff").rename(goldens / "lockstep/main/Z.diff")
    run = patcher("golden")
    assert run.status == 1
    assert "-+      int fullDoc = -2;" in run.out
    assert "lockstep: 4 of 7 goldens match" in run.out
    assert patcher("golden", "--update").status == 0
    assert snapshot(goldens) == before


@pytest.mark.parametrize(
    ("stored", "status"), [("affected: in other words", 0), ("unknown: so", 0), ("fixed: so", 1)]
)
def test_a_none_golden_pins_the_verdict_and_not_its_wording(goldens, stored, status):
    (goldens / "hnsw-rethrow/backport/A.none").write_text(f"{stored}\n")
    assert patcher("golden").status == status


def test_no_fix_is_read_from_a_golden(goldens, tree):
    expected = patcher("diff", tree)
    shutil.rmtree(goldens)
    assert patcher("diff", tree) == expected
    assert patcher("golden").status == 1


def test_a_checkout_against_the_table(goldens, tree):
    unknown = patcher("golden", tree)
    assert unknown.status == 2
    assert unknown.out.count("no entry") == 3

    assert patcher("golden", "--update", tree).status == 0
    change(tree / HITS, "\n", "\r\n")
    assert "lockstep: 3 of 3 goldens match" in patcher("golden", tree).out

    table = goldens / "lockstep/releases.tsv"
    row = next(line for line in table.read_text().splitlines() if line.endswith("\t11.0.0"))
    after_a = row.split("\t")[3]
    change(table, after_a, "0" * 40)
    wrong = patcher("golden", tree)
    assert wrong.status == 1
    assert f"expected {'0' * 40}, got {after_a}" in wrong.out

    patcher("apply", tree)
    assert patcher("golden", tree).status == 0
    change(tree / HITS, "One doc", "A doc")
    assert f"{HITS}: no entry for lockstep" in patcher("golden", ".", cwd=tree).out


@pytest.mark.parametrize("rule", RULES)
def test_every_table_covers_the_same_releases(rule):
    with open(GOLDEN / rule / "releases.tsv") as table:
        rows = list(csv.DictReader(table, dialect="excel-tab"))
    releases = {release for row in rows for release in row["releases"].split()}
    assert len(releases - {"2026-08-20"}) == 60  # some also have a later main
    assert {"8.0.0", "8.11.4", "9.10.0", "10.5.1", "main"} <= releases
