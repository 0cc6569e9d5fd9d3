import re
import zipfile

import pytest
from support import ROOT, RULES, patcher, sh

from patcher.jvm.jdk import QUICK_START
from patcher.jvm.proofs import Proof

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>search</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
  </properties>
  <dependencies>{}
    <dependency>
      <groupId>org.apache.lucene</groupId><artifactId>lucene-test-framework</artifactId>
      <version>9.12.3</version><scope>test</scope>
    </dependency>
  </dependencies>
</project>
"""


@pytest.mark.jvm
def test_a_maven_projects_tests_fail_without_the_jar_and_pass_with_it(
    release, with_maven, tmp_path
):
    tests = tmp_path / "src/test/java"
    tests.mkdir(parents=True)
    (tmp_path / ".mvn").mkdir()
    (tmp_path / ".mvn/jvm.config").write_text("\n".join(QUICK_START))
    for rule in ("lockstep", "rarer-term"):
        proof = Proof.of(RULES[rule])
        name = f"{proof.regression.rpartition('.')[2]}.java"
        (tests / name).write_text(proof.sources(release("9.12.3")[1].api)[name])

    def mvn_test(dependency):
        (tmp_path / "pom.xml").write_text(POM.format(dependency))
        command = ["mvn", "--batch-mode", f"-DargLine={' '.join(QUICK_START)}", "test"]
        return with_maven(sh, *command, cwd=tmp_path, check=False)

    without = mvn_test("")
    assert "Tests run: 2, Failures: 2, Errors: 0" in without.text
    run = patcher("overlay", "--release", "9.12.3", "-o", tmp_path / "lib/lucene-fixes.jar")
    assert run.status == 0, run.err
    documented = (ROOT / "docs/overlay.md").read_text().split("```xml")[1].split("```")[0]
    assert "Tests run: 2, Failures: 0, Errors: 0" in mvn_test(documented).text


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
        assert outer == {"CheckHits", "BaseSimilarityTestCase"}
        assert {jar.read(name)[7] for name in classes} == {52}  # Java 8's class file version
        assert b"Apache License" in jar.read("META-INF/LICENSE.txt")
        assert b"Apache Lucene" in jar.read("META-INF/NOTICE.txt")


def test_only_a_jar_is_written_to(tmp_path):
    run = patcher("overlay", "--release", "9.12.3", "-o", tmp_path / "pom.xml")
    assert run.status == 2
    assert ".jar" in run.err
