"""Every option on real releases: it matches its golden, compiles, and passes Lucene's lint."""

import os
from pathlib import Path
from subprocess import PIPE, Popen

import pytest
from support import (
    RULES,
    assert_java_8,
    change,
    commit_all,
    patcher,
    require_jdk,
    results,
    sh,
    snapshot,
)

from patcher.jvm.jdk import QUICK_START
from patcher.jvm.maven import Artifact
from patcher.jvm.proofs import Proof
from patcher.tree import class_file, java_level

pytestmark = pytest.mark.jvm

RELEASES = ["8.0.0", "8.8.1", "8.11.4", "9.0.0", "9.12.3", "10.0.0", "10.5.1"]
LINT_ERRORS = ["unusedImport", "unusedLocal", "redundantNullCheck", "unusedPrivateMember"]


@pytest.fixture(scope="session")
def tool(resolve_once):
    """Run javac, ecj or the formatter, and fail with what it says. See Tools.java."""
    wanted = [
        Artifact("com.google.googlejavaformat", "google-java-format", "1.28.0", "all-deps"),
        Artifact("org.eclipse.jdt", "ecj", "3.44.0"),
    ]
    command = [require_jdk(21).home / "bin/java", *QUICK_START]
    command += [
        f"--add-exports=jdk.compiler/com.sun.tools.javac.{package}=ALL-UNNAMED"
        for package in ("api", "code", "file", "main", "parser", "tree", "util")
    ]
    command += ["-cp", joined(resolve_once(wanted)), Path(__file__).with_name("Tools.java")]
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True) as tools:

        def run(*words):
            print(*words, sep="\t", file=tools.stdin, flush=True)
            answer = tools.stdout.readline()
            assert answer.startswith("0 "), answer.replace("\t", "\n")

        yield run


@pytest.fixture
def build(tool, tmp_path):
    """Compile files for a release. From 9.0, put them through Lucene's lint too."""
    settings = tmp_path / "ecj.prefs"
    settings.write_text(
        "".join(f"org.eclipse.jdt.core.compiler.problem.{e}=error\n" for e in LINT_ERRORS)
    )

    def run(files, jars):
        level, common = java_level(jars.version), ["-proc:none", "-cp", joined(jars.paths), *files]
        tool("javac", "--release", level, "-encoding", "UTF-8", "-d", tmp_path / "out", *common)
        if jars.version >= (9, 0, 0):
            tool("format", "--skip-reflowing-long-strings", "-n", "--set-exit-if-changed", *files)
            tool("ecj", f"-{level}", "-d", "none", "-properties", settings, *common)

    return run


def joined(paths):
    return os.pathsep.join(map(str, paths))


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
def test_every_option_compiles_and_passes_the_lint(version, letter, release, checkout, build):
    top = checkout(version)
    affected = [r for r in results(top, cwd=top) if r["state"] == "affected"]
    chosen = [r for r in affected if letter in RULES[r["rule"]].options]
    flags = [f"--select={result['rule']}" for result in chosen]
    run = patcher("apply", *flags, "--fix", letter, "--unsafe", top)
    assert run.out.count("applied option") == len(chosen) > 0
    build([top / result["path"] for result in chosen], release(version)[1])


@pytest.mark.parametrize("letter", "ABCD")
@pytest.mark.parametrize("version", [v for v in RELEASES if v.startswith("8.")])
def test_javalang_takes_every_option_on_java_8(version, letter, checkout):
    top = checkout(version)
    before = snapshot(top)
    flags = [f"--select={rule.name}" for rule in RULES.values() if letter in rule.options]
    patcher("apply", *flags, "--fix", letter, "--unsafe", top)
    changed = [name for name, data in snapshot(top).items() if data != before[name]]
    assert changed
    for name in changed:
        assert_java_8(top / name)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("int doc1;", "int doc1, doc1;", "already defined"),
        ("int doc1;", "int  doc1;", "CheckHits.java"),
        ("= s1.twoPhaseIterator()", "= null", "Redundant null check"),
    ],
)
def test_each_tool_can_fail(release, checkout, build, old, new, complaint):
    (target,) = checkout("9.12.3").rglob("CheckHits.java")
    change(target, old, new)
    with pytest.raises(AssertionError, match=complaint):
        build([target], release("9.12.3")[1])


@pytest.mark.parametrize("version", ["8.0.0", "9.0.0", "10.5.1"])
def test_exported_tests_are_the_verified_ones_and_pass_the_lint(version, release, checkout, build):
    top, jars = commit_all(checkout(version)), release(version)[1]
    tests = []
    for rule in ["lockstep", "rarer-term"] + ["dropped-error"] * (version == "8.0.0"):
        sh("git", "am", cwd=top, input=patcher("export", rule, top).stdout)
        proof = Proof.of(RULES[rule])
        tests.append(top / "lucene/core/src/test" / class_file(proof.regression))
        assert tests[-1].read_text() == proof.sources(jars.api)[tests[-1].name]
    build(tests, jars)


@pytest.mark.parametrize(
    ("rule", "letter"), [("hnsw-rethrow", "A"), ("hnsw-rethrow", "C"), ("dropped-error", "A")]
)
def test_the_other_exported_tests_pass_the_lint(rule, letter, release, build, tmp_path):
    """No release with a lint has these bugs, but the newest has the API that the tests use."""
    proof, jars = Proof.of(RULES[rule]), release("10.5.1")[1]
    test = tmp_path / Path(class_file(proof.regression)).name
    test.write_text(proof.sources(jars.api, letter)[test.name])
    build([test], jars)


def test_a_rule_from_a_diff_carries_between_releases(release, checkout, tmp_path):
    newest, diff, rules = release("10.5.1")[0], tmp_path / "fix.diff", tmp_path / "rules"
    diff.write_bytes(patcher("diff", "--select", "lockstep", newest).stdout)
    assert patcher("new", "hold", "--from-diff", diff, "--rules", rules, cwd=newest).status == 0
    carried = ["diff", "--rules", rules, "--select", "hold"]
    for version in ("9.0.0", "9.12.3"):
        top = release(version)[0]
        assert patcher(*carried, top) == patcher("diff", "--select", "lockstep", top)
    assert patcher(*carried, release("8.8.1")[0])[:2] == (1, b"")
