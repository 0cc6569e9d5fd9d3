"""Every option on real releases: it matches its golden, compiles, and passes Lucene's lint."""

import os

import pytest
from support import RULES, commit_all, patcher, require_jdk, results, sh

from patcher.jvm.proofs import Proof
from patcher.rule import Finding, State
from patcher.tree import java_level

pytestmark = pytest.mark.jvm

RELEASES = ["8.0.0", "8.8.1", "8.11.4", "9.0.0", "9.12.3", "10.0.0", "10.5.1"]
LINT_ERRORS = ["unusedImport", "unusedLocal", "redundantNullCheck", "unusedPrivateMember"]


@pytest.fixture
def lint(artifact, tmp_path):
    jdk = require_jdk(21)
    formatter = artifact("com.google.googlejavaformat", "google-java-format", "1.28.0", "all-deps")
    ecj = artifact("org.eclipse.jdt", "ecj", "3.44.0")
    settings = tmp_path / "ecj.prefs"
    settings.write_text(
        "".join(f"org.eclipse.jdt.core.compiler.problem.{e}=error\n" for e in LINT_ERRORS)
    )

    def run(files, jars):
        formatted = jdk.run(
            ["-jar", formatter, "--skip-reflowing-long-strings", "-n", *files], [], {}, tmp_path
        )
        assert (formatted.status, formatted.output) == (0, "")
        options = [
            f"-{java_level(jars.version)}",
            "-d",
            "none",
            "-proc:none",
            "-properties",
            settings,
        ]
        classpath = ["-cp", os.pathsep.join(map(str, jars.paths))]
        linted = jdk.run(["-jar", ecj, *options, *classpath, *files], [], {}, tmp_path)
        assert linted.status == 0, linted.output

    return run


@pytest.mark.parametrize("version", RELEASES)
def test_states_and_goldens(version, release):
    top, _ = release(version)
    assert {result["rule"]: result["state"] for result in results(top)} == {
        "lockstep": "affected",
        "rarer-term": "affected",
        "hnsw-rethrow": "absent",
        "dropped-error": "affected" if version in ("8.0.0", "8.8.1") else "fixed",
    }
    run = patcher("golden", top)
    assert run.status == 0, run.out
    assert "no entry" not in run.out


@pytest.mark.parametrize("letter", "ABCD")
@pytest.mark.parametrize("version", RELEASES)
def test_every_option_compiles_and_passes_the_lint(
    version, letter, release, checkout, request, tmp_path
):
    top, jars = checkout(version), release(version)[1]
    affected = [r for r in results(top, cwd=top) if r["state"] == "affected"]
    chosen = [r for r in affected if letter in RULES[r["rule"]].options]
    flags = [f"--select={result['rule']}" for result in chosen]
    run = patcher("apply", *flags, "--fix", letter, "--unsafe", top)
    assert run.out.count("applied option") == len(chosen) > 0

    files = [top / result["path"] for result in chosen]
    jdk = require_jdk(java_level(jars.version))
    classes = jdk.compile({f.name: f.read_text() for f in files}, jars.paths, tmp_path / "build")
    assert all(list(classes.rglob(f"{file.stem}.class")) for file in files)
    if jars.version >= (9, 0, 0):
        request.getfixturevalue("lint")(files, jars)


def test_the_lint_can_fail(release, checkout, lint):
    (target,) = checkout("9.12.3").rglob("CheckHits.java")
    stock = target.read_text()
    for old, new in [("= s1.twoPhaseIterator()", "= null"), ("int doc1;", "int  doc1;")]:
        target.write_text(stock.replace(old, new))
        with pytest.raises(AssertionError):
            lint([target], release("9.12.3")[1])


@pytest.mark.parametrize("version", ["8.0.0", "9.0.0", "10.5.1"])
def test_exported_tests_are_the_verified_ones_and_pass_the_lint(
    version, release, checkout, request
):
    top, jars = commit_all(checkout(version)), release(version)[1]
    tests = []
    for rule in ("lockstep", "rarer-term"):
        sh("git", "am", cwd=top, input=patcher("export", rule, top).stdout)
        proof = Proof.of(RULES[rule], Finding(State.FIXED, ""))
        tests.append(top / "lucene/core/src/test" / f"{proof.regression.replace('.', '/')}.java")
        assert tests[-1].read_text() == proof.sources(jars.api)[tests[-1].name]
    if jars.version >= (9, 0, 0):
        request.getfixturevalue("lint")(tests, jars)


def test_a_rule_from_a_diff_carries_between_releases(release, checkout, tmp_path):
    newest, diff, rules = release("10.5.1")[0], tmp_path / "fix.diff", tmp_path / "rules"
    diff.write_bytes(patcher("diff", "--select", "lockstep", newest).stdout)
    assert patcher("new", "hold", "--from-diff", diff, "--rules", rules, cwd=newest).status == 0
    carried = ["diff", "--rules", rules, "--select", "hold"]
    for version in ("9.0.0", "9.12.3"):
        top = release(version)[0]
        assert patcher(*carried, top) == patcher("diff", "--select", "lockstep", top)
    assert patcher(*carried, release("8.8.1")[0])[:2] == (1, b"")
