import json
import os
import shutil
import sys
import time

import pytest
from support import GOLDEN, change, patcher, snapshot

from patcher.errors import PatcherError
from patcher.files.process import run

jvm = pytest.mark.jvm
HARM = ("rarer-term", "Lucene's own models", "HARM")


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


@jvm
@pytest.mark.parametrize("letter", "ABCD")
@pytest.mark.parametrize("version", ["8.0.0", "8.8.1", "9.12.3", "10.5.1"])
def test_every_option_on_every_line(version, letter, release):
    release(version)
    rules = ["rarer-term"] + ["lockstep"] * (letter != "D")
    rules += ["dropped-error"] * (letter == "A" and version.startswith("8"))
    selection = [f"--select={rule}" for rule in rules]
    report = verify("--release", version, *selection, "--fix", letter, "--unsafe")
    assert wrong(report) == ([HARM] if letter == "B" else [])
    assert {r["rule"] for r in report["results"] if r["verdict"] == "proved"} == set(rules)
    # The documented misses are exactly what is measured.
    limits = sum(row["verdict"] == "known limit" for row in report["results"])
    assert limits == {"A": 3, "B": 2}.get(letter, 0)


@jvm
def test_a_fixed_checkout_gets_the_after_half_and_is_not_written_to(checkout):
    top = checkout("9.12.3")
    patcher("apply", top)
    before = snapshot(top)
    done = patcher("verify", "--select", "rarer-term", top)
    assert (done.status, snapshot(top)) == (0, before)
    assert done.out.split("\n")[1].split()[-3:] == ["-", "rejected", "holds"]
    assert "Lucene 9.12.3 from Maven" in done.out


@jvm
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


@jvm
def test_a_bug_that_does_not_show_is_not_proved(release, checkout):
    (target,) = checkout("9.12.3").rglob("CheckHits.java")
    change(target, "    doCheckMaxScores(random, query, searcher);", "")
    report = verify(target, *classpath(release("9.12.3")[1]))
    assert "NOT SHOWN" in {row[2] for row in wrong(report)}


@jvm
def test_option_d_runs_the_trees_own_suites(checkout):
    top = checkout("9.12.3")
    suites = top / "lucene/core/src/test/org/apache/lucene/search/similarities"
    suites.mkdir(parents=True)
    for name in ("TestBasicModelG.java", "BasicModelTestCase.java"):
        shutil.copy(GOLDEN / "rarer-term/main" / name, suites)
    report = verify("--select", "rarer-term", "--fix", "D", top)
    assert report["proved"]
    assert report["results"][-1]["scenario"] == "the tree's TestBasicModelG"


@jvm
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


def fake_program(folder, name, script):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def assert_cannot_run(*args, saying):
    done = patcher("verify", *args)
    assert (done.status, done.stdout) == (2, b"")
    assert all(words in done.err for words in saying), done.err


def test_an_old_or_missing_jdk_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert_cannot_run("--release", "10.0.0", saying=["no javac in JAVA_HOME", "JDK 21"])
    fake_program(tmp_path / "bin", "javac", "echo javac 17.0.2")
    assert_cannot_run("--release", "10.0.0", saying=["is JDK 17", "install JDK 21"])


def test_an_unreleased_tree_without_jars_is_not_built(tree, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert_cannot_run(tree, saying=["install Apache Maven", "--classpath"])
    fake_program(tmp_path / "bin", "mvn", "echo '[ERROR] Could not find artifact'; exit 1")
    assert_cannot_run(tree, saying=["11.0.0", "build yours first", "Could not find artifact"])


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("--release 9.0.0</version>", "give a version"),
        ("--seed xyz", "hex digits"),
        ("--classpath nowhere.jar", "nowhere.jar: No such file"),
        ("--select lockstep --ignore lockstep", "nothing to run"),
        ("--fix B", "unsafe"),
    ],
)
def test_bad_usage(tree, args, words):
    assert_cannot_run(tree, *args.split(), saying=[words])


def test_a_process_past_its_time_limit_is_stopped_with_its_children(tmp_path):
    child = "import time; time.sleep(1.5); open('survived', 'w')"
    with pytest.raises(PatcherError, match="stopped after"):
        run(["sh", "-c", '"$0" -c "$1" & wait', sys.executable, child], seconds=0.3, cwd=tmp_path)
    time.sleep(2)
    assert not (tmp_path / "survived").exists()
