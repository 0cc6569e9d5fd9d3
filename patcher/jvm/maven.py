"""Get jars through `mvn`, so that the user's own mirrors, proxies and cache apply."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from patcher.errors import PatcherError
from patcher.files.process import Finished, run
from patcher.jvm.jdk import QUICK_START

SECONDS = 900
_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
_POM = """<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>patcher</groupId><artifactId>jars</artifactId><version>0</version>
  <dependencies>{}</dependencies>
</project>
"""
# Maven's words for a repository that answered "not here", and for one that gave no answer.
_ABSENT = "Could not find artifact {0} |Failure to find {0} |{0} was not found in "
_UNANSWERED = re.compile("Could not transfer|(Failure|failed) to transfer|Cannot access")
# Where Maven's output may hold a credential.
_SECRETS = (
    r"(?<=://)(?:[^\s/:]+:[^/\n]*)?\S*(?=@)",  # user:password@, even with a raw space, / or @
    r"(?<=\S\?)[^\s)]+",  # a token in a URL's query
    r"(?<= seen ).*(?= @\d+:\d+)",  # the text around a syntax error in settings.xml
)


class Artifact(NamedTuple):
    group: str
    name: str
    version: str
    classifier: str = ""

    def __str__(self) -> str:
        """The coordinates as Maven prints them, such as `junit:junit:jar:4.13.2`."""
        return ":".join(filter(None, (self.group, self.name, "jar", self.classifier, self.version)))

    def xml(self) -> str:
        tags = ("groupId", "artifactId", "version", "classifier")
        fields = (f"<{t}>{escape(v)}</{t}>" for t, v in zip(tags, self, strict=True) if v)
        return f"<dependency>{''.join(fields)}</dependency>"


class NotFound(PatcherError):
    """Every repository answered, and none has these of the artifacts that were asked for."""

    def __init__(self, artifacts: Sequence[Artifact]) -> None:
        super().__init__(f"Maven's repositories have no {', '.join(map(str, artifacts))}")
        self.artifacts = artifacts


def resolve(artifacts: Iterable[Artifact]) -> list[Path]:
    """The paths of these artifacts' jars and of their dependencies, downloaded if need be."""
    artifacts = list(artifacts)
    if not (mvn := shutil.which("mvn")):
        raise PatcherError("there is no mvn on the PATH: install Apache Maven")
    # Maven looks for `.mvn` beside the POM, so none in the tree being checked gets a say. It still
    # runs in the current folder, where a relative path in MAVEN_ARGS is meant to start.
    with tempfile.TemporaryDirectory(prefix="patcher-") as scratch:
        folder = Path(scratch)
        pom, classpath = folder / "pom.xml", folder / "classpath"
        pom.write_text(_POM.format("".join(a.xml() for a in artifacts)), "utf-8")
        (folder / ".mvn").mkdir()
        (folder / ".mvn/jvm.config").write_text("\n".join(QUICK_START), "utf-8")
        options = ["--batch-mode", "--quiet", "-Dstyle.color=never", "-DoutputEncoding=UTF-8"]
        options += ["-f", str(pom), f"-Dmdep.outputFile={classpath}"]
        options += ["--update-snapshots"]  # or Maven repeats its last "not found" for a day
        finished = _run_maven(mvn, [*options, _GOAL])
        if finished.status:
            raise _error_for(_error_text(finished.output), artifacts)
        return [Path(jar) for jar in classpath.read_text("utf-8").split(os.pathsep)]


def _run_maven(mvn: str, arguments: Sequence[str]) -> Finished:
    """Run Maven with MAVEN_ARGS, which its own launcher reads only from 3.9 on."""
    env = dict(os.environ)
    given = env.pop("MAVEN_ARGS", "")  # or a newer launcher would add them a second time
    words = [word.replace('"', "") for word in re.findall(r'(?:"[^"]*"|\S)+', given)]
    return run([mvn, *words, *arguments], seconds=SECONDS, env=env)


def _error_for(output: str, asked: Sequence[Artifact]) -> PatcherError:
    is_absent = any(re.search(_ABSENT.format(re.escape(str(a))), output) for a in asked)
    if is_absent and not _UNANSWERED.search(output):
        # Maven lists all that it lacks, but may give a reason for only one of them.
        return NotFound([artifact for artifact in asked if str(artifact) in output])
    return PatcherError(f"mvn failed:\n{output}")


def _error_text(output: str) -> str:
    """Maven's output, without colours, credentials, empty lines and its advice on debug flags."""
    text = re.sub(r"\x1b\[[\d;]*m", "", output).partition("[ERROR] To see the full stack trace")[0]
    for secret in _SECRETS:
        text = re.sub(secret, "***", text)
    return "\n".join(line for line in text.splitlines() if line.strip() not in ("", "[ERROR]"))
