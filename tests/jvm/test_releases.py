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
    in_matrix,
    patcher,
    require_jdk,
    results,
    sh,
)

from patcher.jvm.jdk import QUICK_START
from patcher.jvm.maven import Artifact
from patcher.jvm.proofs import Proof
from patcher.tree import class_file, java_level

pytestmark = pytest.mark.jvm

RELEASES = ["9.12.3", *map(in_matrix, ["8.0.0", "8.8.1", "8.11.4", "9.0.0", "10.0.0", "10.5.1"])]
ONE_OF_EACH_LINE = ["8.0.0", "9.12.3", "10.5.1"]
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
    """Compile files for a release. From 9.0 Lucene's lint reads them too, and before, javalang."""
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
        else:
            for file in files:
                assert_java_8(file)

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


def affected(top):
    """The file of each rule whose bug is there."""
    found = results("--select=all", top, cwd=top)
    return {r["rule"]: top / r["path"] for r in found if r["state"] == "affected"}


@pytest.mark.matrix
@pytest.mark.parametrize("version", ONE_OF_EACH_LINE)
def test_every_option_alone_compiles_and_passes_the_lint(version, release, checkout, build):
    top = checkout(version)
    for rule, path in affected(top).items():
        stock = path.read_bytes()
        for letter in RULES[rule].options:
            run = patcher("apply", "--select", rule, "--fix", letter, "--unsafe", path)
            assert "applied option" in run.out, (rule, letter)
            build([path], release(version)[1])
            path.write_bytes(stock)


@pytest.mark.parametrize("version", RELEASES)
def test_all_the_fixes_together_compile_and_pass_the_lint(version, release, checkout, build):
    top = checkout(version)
    paths = set(affected(top).values())
    assert patcher("apply", "--select=all", top).status == 0
    assert {r["state"] for r in results("--select=all", top)} == {"fixed", "absent"}
    build(paths, release(version)[1])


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


@pytest.mark.matrix
@pytest.mark.parametrize("version", ONE_OF_EACH_LINE)
def test_exported_tests_are_the_verified_ones_and_pass_the_lint(version, release, checkout, build):
    top, jars = commit_all(checkout(version)), release(version)[1]
    tests = []
    for rule in affected(top):
        sh("git", "am", cwd=top, input=patcher("export", rule, top).stdout)
        proof = Proof.of(RULES[rule])
        tests.append(top / "lucene/core/src/test" / class_file(proof.regression))
        assert tests[-1].read_text() == proof.sources(jars.api)[tests[-1].name]
    build(tests, jars)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("rule", "letter"), [("hnsw-rethrow", "A"), ("hnsw-rethrow", "C"), ("dropped-error", "A")]
)
def test_the_other_exported_tests_pass_the_lint(rule, letter, release, checkout, build, tmp_path):
    """No release with a lint has these bugs, but the newest lacks just one field of their API."""
    (checker,) = checkout("10.5.1").rglob("CheckIndex.java")
    field = "public PointsStatus pointsStatus;"
    change(checker, field, f"{field}\n\n      public PointsStatus hnswGraphsStatus;")
    proof, jars = Proof.of(RULES[rule]), release("10.5.1")[1]
    test = tmp_path / Path(class_file(proof.regression)).name
    test.write_text(proof.sources(jars.api, letter)[test.name])
    build([test, checker], jars)


@pytest.mark.matrix
def test_a_rule_from_a_diff_carries_between_releases(release, checkout, tmp_path):
    newest, diff, rules = release("10.5.1")[0], tmp_path / "fix.diff", tmp_path / "rules"
    diff.write_bytes(patcher("diff", "--select", "lockstep", newest).stdout)
    assert patcher("new", "hold", "--from-diff", diff, "--rules", rules, cwd=newest).status == 0
    carried = ["diff", "--rules", rules, "--select", "hold"]
    for version in ("9.0.0", "9.12.3"):
        top = release(version)[0]
        assert patcher(*carried, top) == patcher("diff", "--select", "lockstep", top)
    assert patcher(*carried, release("8.8.1")[0])[:2] == (1, b"")
