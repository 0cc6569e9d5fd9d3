"""Finding and running the JDK and Maven. Shell scripts stand in for them."""

import os
import sys
import time
import zipfile

import pytest
from support import change, patcher, require, require_jdk

from patcher.errors import PatcherError
from patcher.files.process import run
from patcher.jvm import jars, maven
from patcher.jvm.jdk import Jdk

JUNIT = [maven.Artifact("junit", "junit", "4.13.2")]
FRAMEWORK = "org.apache.lucene:lucene-test-framework:jar"
SOURCES = "org.apache.lucene:lucene-core:jar:sources:8.12.0"
NO_SOURCES = "the jars of Lucene 8.12.0 but not its sources: use a mirror that has them"


def fake_program(folder, name, script):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


def failing_maven(folder, complaint):
    fake_program(folder, "mvn", f"echo '[ERROR] {complaint}'; exit 1")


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
    release = version.replace("_", ".")
    failing_maven(on_path, f"Could not find artifact {FRAMEWORK}:{release} in central (URL)")
    said = cannot_verify(tree).splitlines()[-1]
    assert said.startswith(
        f"patcher: error: the checkout has no built jars: build them with {command}"
    )
    assert said.endswith(f"have no release {release} of lucene-test-framework")


@pytest.mark.parametrize(
    "complaint",
    [
        f"Could not transfer artifact {FRAMEWORK}:10.4.0 from/to central (URL): Connection refused",
        f"Cannot access central (URL) in offline mode and the artifact {FRAMEWORK}:10.4.0 has not",
        f"Could not find artifact {FRAMEWORK}:10.4.0 in ours (URL)\nCould not transfer artifact",
        "Could not find artifact org.apache.maven.plugins:maven-dependency-plugin:jar:3.8.1 in x",
        "Could not find artifact junit:junit:jar:4.13.1 in central (URL)",
    ],
)
def test_any_other_failure_gives_mavens_reason(tree, on_path, complaint):
    set_version(tree, "10_4_0")
    failing_maven(on_path, complaint)
    said = cannot_verify("--select", "lockstep", tree)
    assert complaint in said
    assert "--classpath" in said
    assert "no release" not in said


@pytest.mark.jvm
@pytest.mark.parametrize("command", ["verify", "overlay --output fixes.jar"])
@pytest.mark.parametrize(
    ("complaint", "lack"),
    [
        (f"Could not find artifact {SOURCES} in central (URL)", NO_SOURCES),
        (f"{SOURCES} was not found in URL during a previous attempt", NO_SOURCES),
        (f"Failure to find {SOURCES} in URL was cached in the local repository", NO_SOURCES),
        (
            f"not be resolved: {FRAMEWORK}:8.12.0, {SOURCES}: Could not find artifact {SOURCES} in",
            "no release 8.12.0 of lucene-test-framework",
        ),
    ],
)
def test_what_a_mirror_lacks_takes_one_line(tmp_path, on_path, command, complaint, lack):
    require_jdk(8)
    failing_maven(on_path, complaint)
    done = patcher(*command.split(), "--release", "8.12.0", cwd=tmp_path)
    assert done.status == 2
    assert done.err.splitlines()[1:] == [f"patcher: error: Maven's repositories have {lack}"]


def test_a_checkout_asks_for_its_release_without_sources(tree, on_path):
    set_version(tree, "10_99_1")
    script = f'for word; do case $word in *pom.xml) cp "$word" "{on_path}";; esac; done; exit 1'
    fake_program(on_path, "mvn", script)
    cannot_verify(tree)
    asked = (on_path / "pom.xml").read_text()
    assert "<version>10.99.1</version>" in asked
    assert "sources" not in asked


def test_a_missing_maven_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(PatcherError, match="install Apache Maven"):
        maven.resolve(JUNIT)


@pytest.mark.jvm
def test_broken_settings_at_a_relative_path_are_named(tmp_path, monkeypatch):
    require("mvn")
    (tmp_path / "mine.xml").write_text("<settings><mirrors>")
    (tmp_path / ".mvn").mkdir()  # the current folder's own must have no say
    (tmp_path / ".mvn/maven.config").write_text("--no-such-flag")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MAVEN_ARGS", "-s mine.xml")
    with pytest.raises(PatcherError, match=r"Non-(parseable|readable) settings .*mine\.xml"):
        maven.resolve(JUNIT)


@pytest.mark.parametrize("launcher", ['"$@"', '$MAVEN_ARGS "$@"'], ids=["3.8", "3.9"])
def test_maven_args_reach_maven_once(on_path, monkeypatch, launcher):
    fake_program(on_path, "mvn", f"printf '<%s>' {launcher}; exit 1")
    monkeypatch.setenv("MAVEN_ARGS", ' -s  "my settings.xml"\n-Dwho=it\'s')
    with pytest.raises(PatcherError) as error:
        maven.resolve(JUNIT)
    assert "failed:\n<-s><my settings.xml><-Dwho=it's><--batch-mode>" in str(error.value)
    assert str(error.value).count("<-s>") == 1


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("(https://me:letmein@host/m2): 401", "(https://***@host/m2): 401"),
        ("(https://letmein@host:8443/m2)", "(https://***@host:8443/m2)"),
        ("(dav:http://me@corp:let/me@in@host/m2)", "(dav:http://***@host/m2)"),
        ("index 8: https://me:let me in@host/m2", "index 8: https://***@host/m2"),
        ("http://a:b@one/ and http://c:d@two/", "http://***@one/ and http://***@two/"),
        ("(https://host/m2?token=letmein&sig=x): 403", "(https://host/m2?***): 403"),
        ("(https://host:8443/m2): ask admin@corp", "(https://host:8443/m2): ask admin@corp"),
    ],
)
def test_mavens_output_is_shown_without_credentials(on_path, said, shown):
    failing_maven(on_path, said)
    with pytest.raises(PatcherError) as error:
        maven.resolve(JUNIT)
    assert str(error.value) == f"mvn failed:\n[ERROR] {shown}"


@pytest.mark.jvm
def test_mavens_quote_from_broken_settings_is_hidden(tmp_path, monkeypatch):
    require("mvn")
    settings = tmp_path / "settings.xml"
    settings.write_text("<settings><mirrors><mirror><url>http://me:letmein&more@127.0.0.1/</url>")
    monkeypatch.setenv("MAVEN_ARGS", f"--offline -s {settings}")
    with pytest.raises(PatcherError, match="Non-parseable settings") as error:
        maven.resolve(JUNIT)
    assert "letmein" not in str(error.value)


@pytest.mark.parametrize("version", ["8.11.1.redhat-00001", "8.11.1.7.1.9.0-387", "8.11.1-acme2"])
def test_a_vendors_version_reaches_maven_as_it_is(on_path, version):
    assert jars.parse_release(version) == (8, 11, 1)
    script = f'for word; do case $word in *pom.xml) cp "$word" "{on_path}";; esac; done; exit 1'
    fake_program(on_path, "mvn", script)
    with pytest.raises(PatcherError, match="mvn failed"):
        jars.from_release(version)
    assert f"<version>{version}</version>" in (on_path / "pom.xml").read_text()


@pytest.mark.parametrize("name", ["lucene-core-9.12.3.jar", "lucene-core-9.12.3-sources.jar"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"<html>Please log in</html>",
        lambda data: data[: len(data) // 2],
        lambda data: data[:70] + b"\xff" * 10 + data[80:],
    ],
    ids=["web page", "cut short", "overwritten"],
)
def test_a_damaged_download_is_named(tmp_path, monkeypatch, name, damage):
    contents = {
        "lucene-core-9.12.3.jar": ["org/apache/lucene/util/Version.class", "org/junit/Test.class"],
        "lucene-core-9.12.3-sources.jar": ["org/apache/lucene/util/Version.java"],
        "lucene-test-framework-9.12.3-sources.jar": [],
    }
    for file, entries in contents.items():
        with zipfile.ZipFile(tmp_path / file, "w", zipfile.ZIP_DEFLATED) as jar:
            for entry in entries:
                jar.writestr(entry, str([*range(100)]))
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    monkeypatch.setattr(maven, "resolve", lambda wanted: [tmp_path / file for file in contents])
    with pytest.raises(PatcherError, match=f"{name}: not a jar, or a damaged one"):
        jars.from_release("9.12.3", sources_into=tmp_path / "sources")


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
