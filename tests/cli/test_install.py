"""Installed as users install it, away from the checkout."""

import sys
import zipfile

import pytest
from support import HITS, sh

pytestmark = pytest.mark.installs


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_installed_copy_does_the_main_job(source, project_repo, tree, tmp_path):
    sh(sys.executable, "-m", "venv", tmp_path / "venv")
    scripts = tmp_path / "venv/bin"
    requirement = f"git+{project_repo.as_uri()}"
    if source == "wheel":
        sh(scripts / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, project_repo)
        (requirement,) = tmp_path.glob("*.whl")
        names = zipfile.ZipFile(requirement).namelist()
        assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"patcher"}
        assert "patcher/jvm/ScenarioRunner.java" in names
        assert "patcher/rules/proofs/lockstep/scenarios.toml" in names
    sh(scripts / "pip", "install", requirement)

    def patcher(*args):  # with no JDK, and not even git, in reach
        return sh(scripts / "patcher", *args, cwd=tree, env={"PATH": str(scripts)}).text

    assert HITS in patcher("apply")
    assert "No findings in 3 files" in patcher("check")
    assert "rarer-term: 24 of 24 goldens match" in patcher("golden")
