import os
import re
import shlex
import shutil
import tempfile
import uuid
import zipfile
from pathlib import Path

import pytest
from support import ROOT, RULES, change, commit_all, in_matrix, patcher, require_jdk, sh, snapshot

from patcher import __version__
from patcher.java import JavaFile
from patcher.jvm import jars
from patcher.jvm.jdk import QUICK_START, RUN_SECONDS
from patcher.jvm.overlay import Overlay
from patcher.jvm.proofs import Proof
from patcher.tree import java_level

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>search</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
    <lucene.version>9.12.3</lucene.version>
  </properties>
  <dependencies>{}
    <dependency>
      <groupId>org.apache.lucene</groupId><artifactId>lucene-test-framework</artifactId>
      <version>9.12.3</version><scope>test</scope>
    </dependency>
  </dependencies>
</project>
"""


# Initializes each class in a loader of its own, so that none is refused for another's sake.
LOAD = """
import java.net.*;

public class Load {
  public static void main(String[] names) throws Exception {
    String[] paths = System.getProperty("java.class.path").split(java.io.File.pathSeparator);
    URL[] urls = new URL[paths.length];
    for (int i = 0; i < paths.length; i++) {
      urls[i] = new java.io.File(paths[i]).toURI().toURL();
    }
    for (String name : names) {
      try {
        Class.forName(name, true, new URLClassLoader(urls, ClassLoader.getPlatformClassLoader()));
        System.out.println("outcome: loaded");
      } catch (LinkageError e) {
        System.out.println("outcome: " + e.getMessage());
      }
    }
  }
}
"""
SHAPES = """package org.apache.lucene.util;

public interface Shapes {
  static long big() { return 1L << 40; }
  enum Kind { PLAIN, ODD {} }
  @interface Marked {}
  class Nested implements Cloneable {
    class Inner {}
    Runnable anonymous = new Runnable() { public void run() {} };
    Runnable lambda = () -> System.out.println(0.25 + big());
  }
}
"""
# The segments are not in the order of their sizes.
WRITE_INDEX = """
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.store.*;

public class WriteIndex {
  public static void main(String[] args) throws Exception {
    IndexWriterConfig config = new IndexWriterConfig().setUseCompoundFile(false);
    config.setMergePolicy(NoMergePolicy.INSTANCE); // CODEC
    try (Directory dir = FSDirectory.open(java.nio.file.Paths.get(args[0]));
        IndexWriter writer = new IndexWriter(dir, config)) {
      for (int size : new int[] {100, 1, 1}) {
        for (int i = 0; i < size; i++) {
          Document doc = new Document();
          doc.add(new StringField("id", "doc " + i, Field.Store.YES));
          writer.addDocument(doc);
        }
        writer.flush();
      }
    }
  }
}
"""
# As a server's shard tool does, this never calls CheckIndex's `main`.
SHARD_TOOL = """
import org.apache.lucene.index.CheckIndex;
import org.apache.lucene.store.*;

public class ShardTool {
  public static void main(String[] args) throws Exception {
    try (Directory dir = FSDirectory.open(java.nio.file.Paths.get(args[0]));
        CheckIndex checker = new CheckIndex(dir)) {
      System.out.println("clean: " + checker.checkIndex().clean);
    }
  }
}
"""
# FST50 is in lucene-codecs.
WRITE_FST_INDEX = WRITE_INDEX.replace(
    "// CODEC",
    """config.setCodec(new org.apache.lucene.codecs.lucene912.Lucene912Codec() {
      public org.apache.lucene.codecs.PostingsFormat getPostingsFormatForField(String field) {
        return org.apache.lucene.codecs.PostingsFormat.forName("FST50");
      }
    });""",
)


@pytest.fixture
def load(tmp_path):
    """What comes of initializing each class of a jar, in front of other jars."""
    jdk = require_jdk(11)
    loader = jdk.compile({"Load.java": LOAD}, [tmp_path], tmp_path / "loader")

    def outcomes(jar, others):
        with zipfile.ZipFile(jar) as archive:
            entries = [name for name in archive.namelist() if name.startswith("org/")]
        names = [name.removesuffix(".class").replace("/", ".") for name in entries]
        with jdk.start_java(["Load", *names], [loader, jar, *others], tmp_path) as java:
            found = re.findall("outcome: (.*)", java.finish(RUN_SECONDS).output)
        assert len(found) == len(names)
        return set(found)

    return outcomes


@pytest.fixture
def group(release):
    """A Maven group of this test's own, which it takes out of the local repository again."""
    name = f"patcher-test-{uuid.uuid4().hex}"
    jar = release("9.12.3")[1].paths[0]
    repository = Path(str(jar).rpartition("/org/apache/lucene/")[0])
    yield name
    shutil.rmtree(repository / name, ignore_errors=True)


@pytest.mark.jvm
def test_every_class_refuses_another_release_and_gives_the_command(release, load, tmp_path):
    own = release("9.12.3")[1].paths
    other = release("9.12.2")[1].paths
    folder = tmp_path / 'it\'s "$release" \\u0022'
    flags = ["--ignore=dropped-error", "--fix=rarer-term=B", "--unsafe"]
    jar = folder / "fixes-9.12.3.jar"
    patcher("overlay", "--release", "9.12.3", *flags, "-o", jar)
    assert load(jar, own) == {"loaded"}

    (message,) = load(jar, other)
    versions, command = message.split(". Build it again: ")
    assert versions == "This overlay is for Lucene 9.12.3, but runs beside Lucene 9.12.2"
    output = f"--output={folder / 'fixes-9.12.2.jar'}"
    assert shlex.split(command) == ["patcher", "overlay", "--release", "9.12.2", *flags, output]

    other_framework = [path for path in other if "test-framework" in path.name]
    assert load(jar, [*other_framework, *own]) == {message}


@pytest.mark.jvm
def test_every_kind_of_class_is_guarded(release, load, tmp_path):
    own = release("9.12.3")[1]
    overlay = Overlay(own, [JavaFile(Path("Shapes.java"), SHAPES)], {}, ["build ", ""])
    jar = tmp_path / "shapes.jar"
    jar.write_bytes(overlay.build_jar(require_jdk(11), tmp_path / "build"))
    assert load(jar, own.paths) == {"loaded"}
    (message,) = load(jar, release("9.12.2")[1].paths)
    assert message.endswith("Build it again: build 9.12.2")


@pytest.mark.jvm
@pytest.mark.matrix
def test_a_maven_projects_tests_fail_without_the_jar_and_pass_with_it(
    release, with_maven, group, tmp_path
):
    tests = tmp_path / "src/test/java"
    tests.mkdir(parents=True)
    (tmp_path / ".mvn").mkdir()
    (tmp_path / ".mvn/jvm.config").write_text("\n".join(QUICK_START))
    for rule in ("lockstep", "rarer-term"):
        proof = Proof.of(RULES[rule])
        name = f"{proof.regression.rpartition('.')[2]}.java"
        (tests / name).write_text(proof.sources(release("9.12.3")[1].api)[name])

    def mvn_test(dependency, *flags):
        (tmp_path / "pom.xml").write_text(POM.format(dependency))
        command = ["mvn", "--batch-mode", f"-DargLine={' '.join(QUICK_START)}", *flags, "test"]
        return with_maven(sh, *command, cwd=tmp_path, check=False)

    without = mvn_test("")
    assert "Tests run: 2, Failures: 2, Errors: 0" in without.text
    manual = (ROOT / "docs/overlay.md").read_text().replace("com.example", group)
    dependency = manual.split("```xml")[1].split("```")[0]
    missing = mvn_test(dependency, "--offline")
    assert missing.returncode == 1
    assert f"{group}:lucene-fixes:jar:9.12.3" in missing.text

    build, install = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)[:2]
    run = patcher(*shlex.split(build)[1:], cwd=tmp_path)
    assert run.status == 0, run.err
    (tmp_path / "pom.xml").write_text(POM.format(dependency))
    with_maven(sh, "sh", "-c", install, cwd=tmp_path)
    assert "Tests run: 2, Failures: 0, Errors: 0" in mvn_test(dependency).text


@pytest.mark.jvm
def test_the_jar_holds_the_fixed_classes_for_the_releases_java(release, tmp_path):
    release("8.8.1")
    run = patcher("overlay", "--release", "8.8.1", "-o", tmp_path / "x.jar")
    assert run.status == 0
    left_out = dict(re.findall(r"Left out ([\w-]+): (.*)", run.err))
    assert left_out.keys() == {"dropped-error", "hnsw-rethrow"}
    assert re.match("affected .* CheckIndex.java is in lucene-core", left_out["dropped-error"])
    assert left_out["hnsw-rethrow"].startswith("absent")
    with zipfile.ZipFile(tmp_path / "x.jar") as jar:
        classes = [name for name in jar.namelist() if name.endswith(".class")]
        outer = {name.rpartition("/")[2].split("$")[0].removesuffix(".class") for name in classes}
        assert outer == {"CheckHits", "BaseSimilarityTestCase", "OnlyForLucene_8_8_1"}
        assert {jar.read(name)[7] for name in classes} == {52}  # Java 8's class file version
        assert b"Apache License" in jar.read("META-INF/LICENSE.txt")
        assert b"Apache Lucene" in jar.read("META-INF/NOTICE.txt")


def core_of(jars):
    (core,) = (path for path in jars.paths if path.name.startswith("lucene-core"))
    return core


@pytest.mark.jvm
@pytest.mark.parametrize("version", [in_matrix("8.11.4"), "9.12.3", in_matrix("10.5.1")])
def test_the_printed_line_repairs_a_damaged_index_in_order(version, release, tmp_path):
    jars, other = release(version)[1], release("9.12.2")[1]
    jdk, core = require_jdk(java_level(jars.version)), core_of(jars)
    writer = jdk.compile({"WriteIndex.java": WRITE_INDEX}, [core], tmp_path / "writer")

    def java(classpath, *args):
        command = [jdk.home / "bin/java", *QUICK_START, "-cp", os.pathsep.join(map(str, classpath))]
        return sh(*command, *args, cwd=tmp_path, check=False)

    assert java([writer, core], "WriteIndex", "INDEX").returncode == 0
    (tmp_path / "INDEX/_1.fdt").write_bytes(b"")
    shutil.copytree(tmp_path / "INDEX", tmp_path / "COPY")

    run = patcher("overlay", "--release", version, "--select=all", "-o", "fixes.jar", cwd=tmp_path)
    assert run.status == 0, run.err
    assert RULES["min-term"].caution in run.out
    *start, classpath, main, index = shlex.split(run.out.splitlines()[-1])
    fixed = classpath.split(os.pathsep)
    assert (start, fixed) == (["java", "-cp"], ["fixes.jar", str(core), "LIB/*"])

    # Beside another core, it stops before it touches the index.
    before = snapshot(tmp_path / index)
    refused = java(["fixes.jar", core_of(other)], main, index, "-exorcise")
    assert (refused.returncode, snapshot(tmp_path / index)) == (1, before)
    assert version != "9.12.3" or "This overlay is for Lucene 9.12.3" in refused.text

    def segments_after_repair(classpath, folder):
        repair = java(classpath, main, folder, "-exorcise", "-threadCount", "2")
        assert "1 broken segments" in repair.text
        check = java(classpath, main, folder, "-threadCount", "1")
        assert check.returncode == 0, check.text
        return re.findall(r"of 2: name=(\w+)", check.text)

    assert segments_after_repair(fixed, index) == ["_0", "_2"]
    assert segments_after_repair([core], "COPY") == ["_2", "_0"]


@pytest.mark.jvm
@pytest.mark.matrix
def test_a_rule_by_name_brings_checkindex_alone(release, load, tmp_path):
    core, jar = core_of(release("8.8.1")[1]), tmp_path / "x.jar"
    run = patcher("overlay", "--release", "8.8.1", "--select", "dropped-error", "-o", jar)
    assert (run.status, "test class path" in run.out) == (0, False)
    assert load(jar, [core]) == {"loaded"}


@pytest.fixture
def server(release, tmp_path):
    """A server's folder. Its `lib` has Lucene's core and codecs, and no test library."""
    (tmp_path / "lib").mkdir()
    for jar in release("9.12.3")[1].paths:
        if jar.name.startswith(("lucene-core", "lucene-codecs")):
            shutil.copy(jar, tmp_path / "lib")
    return tmp_path


def run_overlay(folder, flags):
    return patcher("overlay", "-o", "fixes.jar", *shlex.split(flags), cwd=folder)


def in_shell(command, folder):
    path = f"{require_jdk(11).home / 'bin'}{os.pathsep}{os.environ['PATH']}"
    return sh("sh", "-c", command, cwd=folder, check=False, env={**os.environ, "PATH": path})


@pytest.mark.jvm
def test_from_the_hint_to_a_repair_that_keeps_the_sound_segments(server):
    lib = sorted(server.glob("lib/*"))
    sources = {"WriteIndex.java": WRITE_FST_INDEX, "ShardTool.java": SHARD_TOOL}
    writer = require_jdk(11).compile(sources, lib, server / "writer")
    assert in_shell(f"java -cp '{writer}:lib/*' WriteIndex INDEX", server).returncode == 0
    (server / "INDEX/_1.fdt").write_bytes(b"")

    hint = patcher("check", "lib", cwd=server).err.partition("patcher overlay")[2]
    run = patcher("overlay", *shlex.split(hint), cwd=server)
    assert run.status == 0, run.err
    command = run.out.splitlines()[-1]

    # Without lucene-codecs the sound segments fail too, but only the damaged one is dropped.
    without_codecs = command.replace("lib/*", "lib/lucene-core-9.12.3.jar") + " -exorcise"
    repair = in_shell(without_codecs, server)
    assert repair.returncode == 1
    assert re.findall(r"^  (_\d): .*FST50", repair.text, re.MULTILINE) == ["_0", "_2"]
    repaired = snapshot(server / "INDEX")
    again = in_shell(without_codecs, server)
    assert (again.returncode, snapshot(server / "INDEX")) == (1, repaired)

    fixes = re.search(r"CheckIndex.java: ([^;)]+)", run.out)[1]
    banner = f"CheckIndex 9.12.3, fixed by patcher {__version__}: {fixes}"
    assert (repair.text.splitlines()[0], repair.text.count(banner)) == (banner, 1)
    tool = in_shell(f"java -cp 'fixes.jar:{writer}:lib/*' ShardTool INDEX", server)
    assert tool.stdout.decode().splitlines() == [banner, "clean: true"]
    check = in_shell(command, server)
    assert (check.returncode, "101 documents" in check.text) == (0, True)
    assert "patcher" not in in_shell(command.replace("fixes.jar", "missing.jar"), server).text


@pytest.mark.jvm
@pytest.mark.parametrize(
    ("flags", "fixes"),
    [
        ("--release 9.12.3 --select min-term", "min-term A, unchecked-segment A"),
        ("--release 9.12.3 --select min-term --ignore unchecked-segment", "min-term A"),
        ("--release 9.12.3", "size-sort A, unchecked-segment A"),
        ("--classpath lib/* --ignore size-sort", "unchecked-segment A"),
        ("--release 9.12.3 --select lockstep", None),
    ],
)
def test_only_a_flag_keeps_unchecked_segment_out_of_checkindex(server, flags, fixes):
    (server / "patcher.toml").write_text('ignore = ["unchecked-segment"]\nrequire = ["size-sort"]')
    run = run_overlay(server, flags)
    assert run.status == 0, run.err
    found = re.search(r"CheckIndex.java: ([^;)]+)", run.out)
    assert (found and found[1]) == fixes


@pytest.mark.jvm
def test_no_jar_is_written_if_unchecked_segment_cannot_be_applied(server, monkeypatch):
    from_release = jars.from_release

    def forked(version, sources_into):
        found = from_release(version, sources_into=sources_into)
        (checker,) = sources_into.rglob("CheckIndex.java")
        change(checker, "result.newSegments.changed();", "")
        return found

    monkeypatch.setattr(jars, "from_release", forked)
    run = run_overlay(server, "--release 9.12.3 --select min-term")
    assert (run.status, "add --ignore unchecked-segment" in run.err) == (2, True)
    assert not (server / "fixes.jar").exists()


@pytest.mark.jvm
def test_the_guards_command_builds_the_same_fixes_whatever_lib_holds(server, release, load):
    built = run_overlay(server, "--classpath lib/*")
    other = release("9.12.2")[1].paths
    (message,) = load(server / "fixes.jar", other)
    rebuilt = patcher(*shlex.split(message.partition("again: patcher")[2]), cwd=server)
    assert rebuilt.out.splitlines()[0] == built.out.splitlines()[0]
    assert load(server / "fixes.jar", other) == {"loaded"}


@pytest.mark.jvm
def test_a_vendors_checkindex_is_hidden_only_on_request(server):
    core = server / "lib/lucene-core-9.12.3.jar"
    with zipfile.ZipFile(core, "a") as jar:
        jar.writestr("org/apache/lucene/index/CheckIndex$Vendor.class", "")
    run = run_overlay(server, "--classpath lib/*")
    assert (run.status, "its CheckIndex is not that of Lucene 9.12.3" in run.err) == (2, True)
    run = run_overlay(server, "--classpath lib/* --release 9.12.3")
    assert (run.status, "the jar hides its changes" in run.err) == (0, True)


@pytest.mark.jvm
def test_a_vendors_suffix_is_not_compared_with_the_release(server, load, monkeypatch):
    vendor, core = "9.12.3.redhat-00001", server / "lib/lucene-core-9.12.3.jar"
    from_release = jars.from_release
    monkeypatch.setattr(
        jars,
        "from_release",
        lambda version, **more: from_release({vendor: "9.12.3"}[version], **more),
    )
    run = run_overlay(server, f"--classpath lib/* --release {vendor} --select min-term")
    assert run.status == 0, run.err

    def beside(version):
        (server / "manifest").write_text(f"Specification-Version: {version}\n")
        sh(require_jdk(11).home / "bin/jar", "ufm", core, server / "manifest")
        (outcome,) = load(server / "fixes.jar", [core])
        return outcome

    assert beside(vendor) == "loaded"
    assert "patcher overlay --release 9.12.30.redhat-1 " in beside("9.12.30.redhat-1")


@pytest.mark.jvm
def test_settings_count_wherever_the_temporary_folder_is(release, tmp_path, monkeypatch):
    release("9.12.3")
    for name, settings in ("here", 'ignore = ["rarer-term"]\nfix.lockstep = "C"'), ("other", "?"):
        sh("git", "init", tmp_path / name)
        (tmp_path / name / "sub").mkdir()
        (tmp_path / name / "patcher.toml").write_text(settings)
        (tmp_path / name / ".gitignore").write_text("CheckHits.java")
    for temporary in (tmp_path, tmp_path / "here", tmp_path / "other"):
        monkeypatch.setattr(tempfile, "tempdir", str(temporary))
        run = run_overlay(tmp_path / "here/sub", "--release 9.12.3")
        assert run.out.startswith("Wrote fixes.jar (CheckHits.java: lockstep C)."), run.err
        assert "Left out rarer-term: patcher.toml ignores it" in run.err
    run = patcher(
        "verify", "--release=9.12.3", "--ignore=lockstep,dropped-error", cwd=tmp_path / "here"
    )
    assert "patcher.toml ignores it" in run.err


@pytest.mark.jvm
@pytest.mark.parametrize(
    ("flags", "status"), [("", 0), ("--select mine,lockstep", 1), ("--select all", 1)]
)
def test_a_selected_fix_that_stays_out_of_the_jar_is_a_failure(release, tmp_path, flags, status):
    (source,) = release("9.12.3")[0].rglob("MathUtil.java")
    fork = tmp_path / "fork"
    (fork / "org/apache/lucene/util").mkdir(parents=True)
    copy = Path(shutil.copy(source, fork / "org/apache/lucene/util"))
    commit_all(fork)
    change(copy, "new IllegalArgumentException", "new IllegalStateException")
    commit_all(fork)
    assert patcher("new", "mine", "--from-commit=HEAD", "--rules=../rules", cwd=fork).status == 0
    run = run_overlay(tmp_path, f"--release 9.12.3 --rules rules {flags}")
    assert (run.status, "Left out mine: affected" in run.err) == (status, True)


def jar_with(path, entry, text=""):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr(entry, text)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "give --classpath with your jars, or --release"),
        ("--release 9.12.3 -o pom.xml", "must end in .jar"),
        ("--release 9.12.3 -o 09:15/fixes.jar", "cannot hold a name with `:`"),
        ("--release 9.12.3 -o new!/fixes.jar", "cannot hold a name with `!/`"),
        ("--release 9.12.3 -o 'a\nb.jar'", "cannot hold this name"),
        ("--classpath lib/* -o lib/fixes.jar", "write it outside lib"),
        ("--classpath lib/core.jar -o lib/core.jar", "one of the jars"),
        ("--classpath lib/core.jar lib/other.jar", "Keep the shell from expanding it"),
        ("--classpath lib", "has no lucene-core"),
        ("--classpath lib/*:plugins/*/*", "plugins/*: no such folder"),
        ("--classpath lib/*:old/*", "9.12.3 in lib/core.jar, 7.7.3 in old/core.JAR"),
        ("--classpath old/*", "older than Lucene 8"),
        ("--classpath lib/* --release 9.12.2", "lib/core.jar is Lucene 9.12.3"),
        ("--classpath lib/*:earlier.jar", "earlier.jar: this is an overlay"),
    ],
)
def test_bad_usage_is_refused_before_any_work(tmp_path, flags, words):
    version = "org/apache/lucene/util/Version.class"
    jar_with(tmp_path / "lib/core.jar", version, "LUCENE_9_9_0 LUCENE_9_12_3")
    jar_with(tmp_path / "old/core.JAR", version, "LUCENE_7_7_3")
    jar_with(tmp_path / "earlier.jar", "patcher/overlay/OnlyForLucene_9_12_3.class")
    before = snapshot(tmp_path)
    run = run_overlay(tmp_path, flags)
    assert (run.status, snapshot(tmp_path)) == (2, before)
    assert words in run.err
    assert "Maven" not in run.err
