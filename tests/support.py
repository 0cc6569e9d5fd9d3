"""What the tests share: running patcher, laying out fixtures, and asking for outside tools."""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from patcher.cli.main import main
from patcher.engine.choices import Choices
from patcher.engine.flags import parse_flags
from patcher.engine.plan import Planner
from patcher.engine.registry import load_rules
from patcher.errors import Decline, PatcherError
from patcher.files.sources import Sources
from patcher.files.targets import SearchScope, Target
from patcher.goldens.fixtures import copy_fixture, shapes
from patcher.java.tokens import words
from patcher.jvm.jdk import Jdk

ROOT = Path(__file__).parent.parent
GOLDEN = ROOT / "golden"
RULES = load_rules()
PATCHER = [sys.executable, "-m", "patcher"]

HITS = "lucene/test-framework/src/java/org/apache/lucene/tests/search/CheckHits.java"
SIMILARITY = str(Path(HITS).parent / "similarities/BaseSimilarityTestCase.java")
INDEX = "lucene/core/src/java/org/apache/lucene/index/CheckIndex.java"
SORT_TEST = (
    "lucene/backward-codecs/src/test/org/apache/lucene/index/TestBackwardsCompatibility.java"
)


class Run(NamedTuple):
    status: int
    stdout: bytes
    err: str

    @property
    def out(self):
        return self.stdout.decode()


class Case(NamedTuple):
    """One fixture, with an option that changes it."""

    rule: str
    shape: str
    letter: str

    def __str__(self):
        return "-".join(self)

    @property
    def flags(self):
        return ["--select", self.rule, "--fix", self.letter, "--unsafe"]

    @property
    def is_unsafe(self):
        return bool(RULES[self.rule].options[self.letter].danger)

    def copy_to(self, folder):
        return fixture(self.rule, self.shape, folder)


CASES = [
    Case(rule.name, shape.name, letter)
    for rule in RULES.values()
    for shape in shapes(rule)
    for letter in rule.options
    if (shape / f"{letter}.diff").exists()
]
MAIN_CASES = [case for case in CASES if case.shape in ("main", "lost-clause")]


def patcher(*args, cwd=None):
    """Run the command line in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        contextlib.chdir(cwd or Path.cwd()),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
    return Run(status, out.buffer.getvalue(), err.buffer.getvalue().decode())


def results(*args, cwd=None):
    run = patcher("check", "--format", "json", *args, cwd=cwd)
    assert run.status in (0, 1), run.err
    return json.loads(run.out)["results"]


def states(top, *flags):
    return {result["rule"]: result["state"] for result in results(*flags, cwd=top)}


def verdict(rule, path):
    (result,) = results("--select", rule, path)
    return result["state"], result["option"]


def fixed_text(rule, path):
    """A file as option A of a rule leaves it. Raises Decline if the engine declines that."""
    target = Target(path, path, path.parent, path.parent, is_in_git=False)
    flags = parse_flags({rule.name: rule}, select=[rule.name])
    (result,) = Planner(Choices(flags, SearchScope([target]), {}), Sources()).fix_each_alone()
    if not result.repair:
        raise Decline(result.declined)
    return result.repair.files[0].text


def fixture(rule, shape, folder):
    """Copy a fixture into a folder, and return the rule's target there."""
    copy_fixture(GOLDEN / rule / shape, folder)
    return folder / RULES[rule].file


def copy_stored_tree(format_folder, name, tmp_path):
    """A copy of a tree that a release wrote, with its `patcher.toml` if it has one."""
    copy_fixture(format_folder / name, tmp_path / name)
    for settings in (format_folder / name).glob("patcher.toml"):
        shutil.copy(settings, tmp_path / name)
    return tmp_path / name


def lucene_tree(top):
    """The three `main` fixtures, laid out as in a checkout."""
    for source in GOLDEN.glob("*/main/*.java"):
        package = re.search(r"package (.*);", source.read_text())[1]
        root = "core/src/test" if package.endswith("e.search.similarities") else "core/src/java"
        root = "test-framework/src/java" if ".tests." in package else root
        folder = top / "lucene" / root / package.replace(".", "/")
        folder.mkdir(parents=True, exist_ok=True)
        if "10_2_0" in source.read_text() or source.name != "Version.java":
            shutil.copy(source, folder)
    return top


def lucene_8_tree(top):
    """The `8.0-with-test` fixture, laid out as in a checkout. Returns CheckIndex and its test."""
    places = {
        "8.0/CheckIndex.java": INDEX,
        "8.0/Version.java": "lucene/core/src/java/org/apache/lucene/util/Version.java",
        "8.0-with-test/TestBackwardsCompatibility.java": SORT_TEST,
    }
    for source, place in places.items():
        (top / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(GOLDEN / "dropped-error" / source, top / place)
    return top / INDEX, top / SORT_TEST


def change(path, old, new, count=-1):
    """Edit a file as a fork would. The old text must be there."""
    text = path.read_bytes().decode()
    assert old in text
    path.write_bytes(text.replace(old, new, count).encode())


def fix(target, letter):
    assert patcher("apply", "--fix", letter, target).status == 0
    return target.read_text()


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def tokens_of(data):
    return words(data.decode(errors="surrogateescape"))


def assert_java_8(path):
    """A second opinion: javalang is strict, and shares nothing with patcher's parser."""
    import javalang

    try:
        javalang.parse.parse(path.read_text("utf-8-sig", errors="replace"))
    except javalang.parser.JavaSyntaxError as error:
        raise AssertionError(
            f"{path.name} is not Java 8: {error.description}: {error.at}"
        ) from None


def assert_declined(rule, target, letter, reason):
    before = snapshot(target.parent)
    run = patcher("apply", "--select", rule, "--fix", letter, target)
    assert (run.status, snapshot(target.parent)) == (1, before)
    assert reason in run.err
    assert verdict(rule, target)[0] in ("affected", "partial")


def assert_diff_equals_apply(folder, *flags, tools=("git apply", "patch -p1")):
    """Leaves the folder fixed, and returns the run of `apply`."""
    before, diff = snapshot(folder), patcher("diff", *flags, cwd=folder).stdout
    assert diff
    assert snapshot(folder) == before
    run = patcher("apply", *flags, cwd=folder)
    after = snapshot(folder)
    for tool in tools:
        require(tool.split()[0])
        sh(*tool.split(), "-R", cwd=folder, input=diff)
        assert snapshot(folder) == before
        sh(*tool.split(), cwd=folder, input=diff)
        assert snapshot(folder) == after
    return run


def sh(*command, cwd=None, check=True, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, timeout=900, **options)
    done.text = (done.stdout + done.stderr).decode(errors="replace")
    assert not (check and done.returncode), done.text
    return done


def commit_all(top):
    if not (top / ".git").exists():
        sh("git", "init", "-q", cwd=top)
        sh("git", "config", "user.name", "Test", cwd=top)
        sh("git", "config", "user.email", "test@example.org", cwd=top)
    sh("git", "add", "-A", cwd=top)
    sh("git", "commit", "-qm", "Start", cwd=top)
    return top


def in_matrix(*values):
    """A case of a parametrized test that only `pytest -m matrix` runs."""
    return pytest.param(*values, marks=pytest.mark.matrix)


def missing(reason):
    """Skip for want of a tool; in CI, where nothing may go untested, fail."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def require(program):
    beside_python = shutil.which(program, path=Path(sys.executable).parent)
    return beside_python or shutil.which(program) or missing(f"needs {program} on the PATH")


def require_jdk(level):
    try:
        return Jdk(level)
    except PatcherError as error:
        missing(str(error))


def assert_unknown(rule, target, *saying):
    """The code is reported as not recognised, and no option edits it."""
    before = snapshot(target.parent)
    (result,) = results("--select", rule, target)
    assert result["state"] == "unknown"
    assert all(words in result["message"] for words in saying), result["message"]
    run = patcher("apply", "--select", rule, target)
    assert (run.status, snapshot(target.parent)) == (1, before)


def add_member(path, code):
    path.write_text(f"{path.read_text().rstrip().removesuffix('}')}\n  {code}\n}}\n")
