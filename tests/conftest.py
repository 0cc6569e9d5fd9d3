import fcntl
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, commit_all, lucene_tree, require, require_jdk, sh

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
def with_maven(tmp_path_factory):
    """Call something that downloads. Two workers must not fill Maven's cache at once."""

    def call(function, *args, **kwargs):
        require("mvn")
        with open(tmp_path_factory.getbasetemp().parent / "patcher-maven.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            return function(*args, **kwargs)

    return call


@pytest.fixture(scope="session")
def artifact(with_maven):
    return lambda *coordinates: with_maven(maven.resolve, [maven.Artifact(*coordinates)])[0]


@pytest.fixture(scope="session")
def release(with_maven, tmp_path_factory):
    """A real release: the folder that holds its sources, which tests must not change, and jars."""
    known = {}

    def get(version):
        require_jdk(java_level(jars.parse_release(version)))
        if version not in known:
            top = tmp_path_factory.mktemp("release")
            known[version] = (
                top,
                with_maven(jars.from_release, version, sources_into=top / "lucene"),
            )
        return known[version]

    return get


@pytest.fixture
def checkout(release, tmp_path):
    """A copy of a release's sources that a test may change."""
    return lambda version: shutil.copytree(release(version)[0], tmp_path / version)
