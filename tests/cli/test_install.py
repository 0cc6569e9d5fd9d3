"""Installed as users install it, away from the checkout. The hook tests install from git."""

import sys
import zipfile

import pytest
from support import HITS, sh

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


@pytest.mark.installs
def test_an_installed_copy_does_the_main_job(project_repo, tree, tmp_path):
    sh(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, project_repo)
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"patcher"}
    assert "patcher/jvm/ScenarioRunner.java" in names
    assert "patcher/rules/lockstep/proof/scenarios.toml" in names
    scripts = tmp_path / "venv/bin"
    sh(sys.executable, "-m", "venv", "--without-pip", scripts.parent)
    sh(*PIP, "--python", scripts / "python", "install", "--no-compile", wheel)

    def patcher(*args):  # with no JDK, and not even git, in reach
        return sh(scripts / "patcher", *args, cwd=tree, env={"PATH": str(scripts)}).text

    assert HITS in patcher("apply")
    assert "No findings in 3 files" in patcher("check")
    assert "rarer-term: " in patcher("golden")
