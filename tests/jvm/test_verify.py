import json
import os
import re
import shutil

import pytest
from support import GOLDEN, change, patcher, snapshot

pytestmark = pytest.mark.jvm


def verify(*args):
    done = patcher("verify", "--format", "json", "--seed", "5EED", *args)
    assert done.status != 2, done.err
    report = json.loads(done.out)
    assert report["proved"] == (done.status == 0)
    return report


def wrong(report):
    return [(r["rule"], r["scenario"], r["verdict"]) for r in report["results"] if not r["ok"]]


def classpath(jars):
    return ["--classpath", os.pathsep.join(map(str, jars.paths))]


def test_a_release_is_proved_and_known_limits_are_counted_apart(release):
    release("10.5.1")
    done = patcher("verify", "--release", "10.5.1")
    assert done.status == 0, done.out
    assert "Skipped hnsw-rethrow: absent" in done.out
    passed = len(re.findall(r"(?m)  (proved|holds|no harm)$", done.out))
    assert done.out.splitlines()[-1].startswith(
        "Proved: lockstep, rarer-term. Holds: dropped-error. "
        f"{passed} scenarios passed, 2 known limits, 0 failed"
    )


def test_a_fixed_checkout_gets_the_after_half_and_is_not_written_to(checkout):
    top = checkout("9.12.3")
    patcher("apply", top)
    before = snapshot(top)
    done = patcher("verify", "--select", "rarer-term", top)
    assert (done.status, snapshot(top)) == (0, before)
    assert done.out.split("\n")[1].split()[-3:] == ["-", "rejected", "holds"]
    assert "Lucene 9.12.3 from Maven" in done.out
    assert done.out.splitlines()[-1].startswith("Holds: rarer-term.")
    assert "Proved" not in done.out


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("if (doc1 > doc2) {", "if (doc1 > doc2) { Checks.same(doc1 - doc2);", "NOT FIXED"),
        ("assertEquals(s1.score(), score, 0);", "", "HARM"),
        ("float score = s2.score();", "float score = s2.score() + 1 / 0;", "ERROR"),
    ],
)
def test_a_fix_that_is_broken_on_purpose_fails(release, checkout, old, new, verdict):
    (target,) = checkout("9.12.3").rglob("CheckHits.java")
    patcher("apply", target)
    change(target, old, new)
    with target.open("a") as file:  # out of the rule's sight, so that only the JVM can tell
        file.write("class Checks { static void same(int gap) { assertEquals(0, gap); } }")
    report = verify(target, *classpath(release("9.12.3")[1]))
    assert not report["proved"]
    assert verdict in {row[2] for row in wrong(report)}


def test_a_bug_that_does_not_show_is_not_proved(release, checkout):
    (target,) = checkout("9.12.3").rglob("CheckHits.java")
    change(target, "    doCheckMaxScores(random, query, searcher);", "")
    report = verify(target, *classpath(release("9.12.3")[1]))
    assert "NOT SHOWN" in {row[2] for row in wrong(report)}


def test_option_d_runs_the_trees_own_suites(checkout):
    top = checkout("9.12.3")
    suites = top / "lucene/core/src/test/org/apache/lucene/search/similarities"
    suites.mkdir(parents=True)
    for name in ("TestBasicModelG.java", "BasicModelTestCase.java"):
        shutil.copy(GOLDEN / "rarer-term/main" / name, suites)
    report = verify("--select", "rarer-term", "--fix", "D", top)
    assert report["proved"]
    assert report["results"][-1]["scenario"] == "the tree's TestBasicModelG"


def test_the_checkouts_own_jars_come_first(release, checkout):
    top = checkout("9.12.3")
    (top / "lucene/licenses").mkdir()
    for jar in release("9.12.3")[1].paths:
        if jar.name.startswith("lucene-"):
            libs = top / "lucene" / jar.name[len("lucene-") : -len("-9.12.3.jar")] / "build/libs"
            libs.mkdir(parents=True)
            shutil.copy(jar, libs / f"{jar.stem}-SNAPSHOT.jar")
        else:
            (top / "lucene/licenses" / f"{jar.name}.sha1").touch()
    report = verify("--select", "rarer-term", top)
    assert report["proved"]
    assert report["classpath"][0].endswith("core/build/libs/lucene-core-9.12.3-SNAPSHOT.jar")
