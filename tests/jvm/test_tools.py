"""Finding and running the JDK and Maven. Shell scripts stand in for them."""

import os
import sys
import time

import pytest
from support import change, patcher, require

from patcher.errors import PatcherError
from patcher.files.process import run
from patcher.jvm import maven
from patcher.jvm.jdk import Jdk

JUNIT = [maven.Artifact("junit", "junit", "4.13.2")]


def fake_program(folder, name, script):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """A folder at the front of the PATH."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "bin"


def cannot_verify(*args):
    done = patcher("verify", *args)
    assert (done.status, done.stdout) == (2, b"")
    return done.err


def set_version(tree, version):
    (path,) = tree.rglob("Version.java")
    change(path, "LATEST = LUCENE_11_0_0", f"LATEST = LUCENE_{version}")


def test_an_old_or_missing_jdk_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert "no javac in JAVA_HOME" in cannot_verify("--release", "10.0.0")
    fake_program(tmp_path / "bin", "javac", "echo javac 17.0.2")
    assert "JDK 17, too old for this Lucene: install JDK 21" in cannot_verify("--release", "10.0.0")


@pytest.mark.parametrize(("banner", "runtime"), [("21.0.1", ""), ("1.8.0_392", "/jre")])
def test_a_shim_leads_to_the_jdk_behind_it(banner, runtime, tmp_path, on_path, monkeypatch):
    """As with mise: `javac` is a link to one program, which looks at the name it was called by."""
    home = tmp_path / "real jdk"
    said = f"echo '    java.home = {home}{runtime}' >&2; echo javac {banner}"
    fake_program(on_path, "manager", f'case "$0" in *javac) {said};; *) exit 1;; esac')
    (on_path / "javac").symlink_to("manager")
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert Jdk(8).home == home


@pytest.mark.parametrize(
    ("version", "command"),
    [("11_0_0", "`./gradlew "), ("9_12_4", "`./gradlew "), ("8_12_0", "`ant ")],
)
def test_an_unreleased_tree_is_told_what_to_build(tree, on_path, version, command):
    set_version(tree, version)
    fake_program(on_path, "mvn", f"touch {on_path}/asked")
    said = cannot_verify(tree)
    assert said.startswith(
        f"patcher: error: the checkout has no built jars: build them with {command}"
    )
    assert not (on_path / "asked").exists()


def test_a_release_that_cannot_be_had_gives_mavens_reason(tree, on_path):
    set_version(tree, "10_4_0")
    fake_program(on_path, "mvn", "echo '[ERROR] Could not find artifact'; exit 1")
    said = cannot_verify("--select", "lockstep", tree)
    assert "Could not find artifact" in said
    assert "--classpath" in said


def test_a_missing_maven_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PatcherError, match="install Apache Maven"):
        maven.resolve(JUNIT)


@pytest.mark.jvm
def test_broken_settings_at_a_relative_path_are_named(tmp_path, on_path, monkeypatch):
    # Maven's own launcher passes MAVEN_ARGS on like this, but only from 3.9.
    script = f'given=$MAVEN_ARGS; unset MAVEN_ARGS; exec "{require("mvn")}" $given "$@"'
    fake_program(on_path, "mvn", script)
    (tmp_path / "mine.xml").write_text("<settings><mirrors>")
    (tmp_path / ".mvn").mkdir()  # the current folder's own must have no say
    (tmp_path / ".mvn/maven.config").write_text("--no-such-flag")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MAVEN_ARGS", "-s mine.xml")
    with pytest.raises(PatcherError, match=r"Non-(parseable|readable) settings .*mine\.xml"):
        maven.resolve(JUNIT)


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
    assert words in cannot_verify(tree, *args.split())


def test_a_process_past_its_time_limit_is_stopped_with_its_children(tmp_path):
    child = "import time; time.sleep(1.5); open('survived', 'w')"
    with pytest.raises(PatcherError, match="stopped after"):
        run(["sh", "-c", '"$0" -c "$1" & wait', sys.executable, child], seconds=0.3, cwd=tmp_path)
    time.sleep(2)
    assert not (tmp_path / "survived").exists()
