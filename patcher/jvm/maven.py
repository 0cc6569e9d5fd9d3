"""Get jars through `mvn`, so that the user's own mirrors, proxies and cache apply."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from patcher.errors import PatcherError
from patcher.files.process import run

SECONDS = 900
_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
_POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>patcher</groupId><artifactId>jars</artifactId><version>0</version>
  <dependencies>{}</dependencies>
</project>
"""


class Artifact(NamedTuple):
    group: str
    name: str
    version: str
    classifier: str = ""

    def xml(self) -> str:
        tags = ("groupId", "artifactId", "version", "classifier")
        fields = (f"<{t}>{escape(v)}</{t}>" for t, v in zip(tags, self, strict=True) if v)
        return f"<dependency>{''.join(fields)}</dependency>"


def resolve(artifacts: Iterable[Artifact]) -> list[Path]:
    """The jars of these artifacts and of their dependencies."""
    if not (mvn := shutil.which("mvn")):
        raise PatcherError("there is no mvn on the PATH: install Apache Maven")
    # In a folder of its own, so that no `.mvn` of the tree being checked gets a say.
    with tempfile.TemporaryDirectory(prefix="patcher-") as scratch:
        folder = Path(scratch)
        (folder / ".mvn").mkdir()
        (folder / "pom.xml").write_text(_POM.format("".join(a.xml() for a in artifacts)), "utf-8")
        options = ["-Dmdep.outputFile=classpath", "-DoutputEncoding=UTF-8", "-Dstyle.color=never"]
        finished = run(
            [mvn, "--batch-mode", "--quiet", *options, _GOAL], seconds=SECONDS, cwd=folder
        )
        if finished.status:
            first_error = re.search(r"\[ERROR\] (.+)", finished.output)
            raise PatcherError(f"mvn failed: {first_error[1] if first_error else finished.output}")
        return [Path(jar) for jar in (folder / "classpath").read_text("utf-8").split(os.pathsep)]
