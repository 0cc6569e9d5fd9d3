"""The user's JDK: find it, compile with it, run with it."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from patcher.errors import PatcherError
from patcher.files.process import Finished, run

COMPILE_SECONDS = 300
RUN_SECONDS = 600
_QUICK_START = "-J-XX:TieredStopAtLevel=1"  # javac is done before the optimizing JIT pays off


class CompileError(PatcherError):
    pass


class Jdk:
    def __init__(self, level: int) -> None:
        """The JDK in JAVA_HOME, or else on the PATH. It must be able to compile for `level`."""
        self.level = level
        home = os.environ.get("JAVA_HOME")
        javac = shutil.which("javac", path=os.path.join(home, "bin") if home else None)
        advice = f"install JDK {level} or newer, and point JAVA_HOME at it"
        if not javac:
            where = f"JAVA_HOME ({home})" if home else "the PATH"
            raise PatcherError(f"there is no javac in {where}: {advice}")
        self._javac = Path(javac).resolve()
        banner = run([self._javac, "-version"], seconds=60).output
        if not (found := re.search(r"javac (?:1\.)?(\d+)", banner)):
            raise PatcherError(f"{javac} gives no version ({banner}): {advice}")
        self.version = int(found[1])
        if self.version < level:
            raise PatcherError(f"{javac} is JDK {self.version}, too old for this Lucene: {advice}")

    def __str__(self) -> str:
        return f"JDK {self.version} ({self._javac.parent.parent})"

    def compile(self, sources: Mapping[str, str], classpath: Sequence[Path], into: Path) -> Path:
        """Compile these texts, keyed by file name, and nothing else. Returns the classes."""
        classes, source_folder = into / "classes", into / "src"
        classes.mkdir(parents=True)
        source_folder.mkdir()
        for name, text in sources.items():
            # javac rejects a BOM, and any byte that is not UTF-8, even in a comment.
            data = text.removeprefix("\ufeff").encode(errors="replace")
            (source_folder / name).write_bytes(data)
        release = ["--release", str(self.level)] if self.version > 8 else []
        command: list[str | Path] = [self._javac, _QUICK_START, *release, "-g", "-nowarn"]
        command += ["-proc:none", "-encoding", "UTF-8", "-d", classes, "-cp", _joined(classpath)]
        command += ["-sourcepath", source_folder, *(source_folder / name for name in sources)]
        finished = run(command, seconds=COMPILE_SECONDS, cwd=into)
        if finished.status:
            complaint = finished.output.replace(f"{source_folder}{os.sep}", "").splitlines()
            raise CompileError("\n".join(["javac failed:", *complaint[:20]]))
        return classes

    def run(
        self,
        main: Sequence[str | Path],
        classpath: Sequence[Path],
        properties: Mapping[str, object],
        cwd: Path,
    ) -> Finished:
        java = self._javac.with_name("java")
        defined = [f"-D{name}={value}" for name, value in properties.items()]
        command = [java, "-ea", *defined, "-cp", _joined(classpath), *main]
        return run(command, seconds=RUN_SECONDS, cwd=cwd)


def _joined(classpath: Sequence[Path]) -> str:
    return os.pathsep.join(map(str, classpath))
