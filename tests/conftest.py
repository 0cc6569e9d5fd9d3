import fcntl
import hashlib
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, commit_all, lucene_tree, missing, require, require_jdk, sh

from patcher.jvm import jars, maven
from patcher.tree import java_level

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def neutral_environment():
    """Neither the developer's git settings nor a surrounding hook may reach the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [n for n in os.environ if n.startswith(("GIT_", "PRE_COMMIT", "NO_COLOR"))]:
            patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        yield


@pytest.fixture(params=["system-git", "current-git"])
def each_git(request, monkeypatch):
    """Run with the git on the PATH, and with the current one that `.ci/run` installs."""
    if request.param == "current-git":
        monkeypatch.setenv("PATH", str(Path(sys.prefix, "git/bin")), prepend=os.pathsep)
        major, minor = re.search(r"(\d+)\.(\d+)", sh("git", "--version").text).groups()
        if (int(major), int(minor)) < (2, 47):
            missing("needs git 2.47 or later, on the PATH or in .venv/git")


@pytest.fixture
def tree(tmp_path):
    return lucene_tree(tmp_path / "tree")


@pytest.fixture
def repo(tree):
    return commit_all(tree)


@pytest.fixture(scope="session")
def project_repo(tmp_path_factory):
    """This project as it stands on disk, committed to a repository of its own."""
    copy = tmp_path_factory.mktemp("project")
    for name in sh("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).text.splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    return commit_all(copy)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all the workers of this run."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def with_maven(shared_folder):
    """Call something that downloads. Two workers must not fill Maven's cache at once."""

    def call(function, *args, **kwargs):
        require("mvn")
        with open(shared_folder / "maven.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            return function(*args, **kwargs)

    return call


@pytest.fixture(scope="session")
def resolve_once(with_maven, shared_folder):
    """`maven.resolve`, but Maven starts only once in a run for the same artifacts."""
    resolve = maven.resolve

    def remembered(artifacts):
        artifacts = list(artifacts)
        answer = shared_folder / hashlib.sha256(repr(artifacts).encode()).hexdigest()

        def ask():
            if not answer.exists():
                draft = answer.with_suffix(".draft")
                draft.write_text("\n".join(map(str, resolve(artifacts))))
                draft.rename(answer)

        if not answer.exists():
            with_maven(ask)
        return [Path(jar) for jar in answer.read_text().splitlines()]

    return remembered


@pytest.fixture(scope="session")
def unpacked():
    return {}


@pytest.fixture
def release(resolve_once, unpacked, tmp_path_factory, monkeypatch):
    """A real release: the folder that holds its sources, which tests must not change, and jars."""
    monkeypatch.setattr(maven, "resolve", resolve_once)

    def get(version):
        if version not in unpacked:
            require_jdk(java_level(jars.parse_release(version)))
            top = tmp_path_factory.mktemp("release")
            unpacked[version] = top, jars.from_release(version, sources_into=top / "lucene")
        return unpacked[version]

    return get


@pytest.fixture
def checkout(release, tmp_path):
    """A copy that a test may change, of those sources of a release that patcher looks at."""
    wanted = re.compile(r"/(similarities/\w+|Check\w+|Version|LuceneTestCase|QueryVisitor)\.java$")

    def copy(version):
        top = release(version)[0]
        for source in top.rglob("*.java"):
            if wanted.search(source.as_posix()):
                path = tmp_path / version / source.relative_to(top)
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, path)
        return tmp_path / version

    return copy
