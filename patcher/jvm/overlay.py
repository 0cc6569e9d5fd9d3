"""Build a jar of fixed classes, each of which refuses to run beside another Lucene release."""

import io
import json
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple

from patcher import __version__
from patcher.console import plain
from patcher.errors import PatcherError
from patcher.java import JavaFile
from patcher.jvm.classfile import is_interface, with_interface
from patcher.jvm.jars import Jars
from patcher.jvm.jdk import Jdk, by_source_name, source_name
from patcher.tree import VERSION_CLASS, class_file, dotted

CHECK_INDEX = "org.apache.lucene.index.CheckIndex"
_GUARD = Path(__file__).with_name("ReleaseGuard.java")
_GUARD_PACKAGE = "patcher.overlay"
_LEGAL = ("META-INF/LICENSE.txt", "META-INF/NOTICE.txt")


class Overlay(NamedTuple):
    release: Jars
    fixed_files: Sequence[JavaFile]
    fixes: Mapping[Path, Sequence[str]]
    """The rules and options that each file has."""
    command: Sequence[str]
    """The shell command that builds this overlay, split wherever it names the release."""
    own_core: Sequence[Path] = ()
    """The user's own build of the core, against which the classes must compile."""

    def build_jar(self, jdk: Jdk, scratch: Path) -> bytes:
        return _jar_bytes(self._meta_inf_files() | self._class_files(jdk, scratch))

    @property
    def summary_lines(self) -> list[str]:
        return [f"{path.name}: {', '.join(fixes)}" for path, fixes in self.fixes.items()]

    @property
    def _version(self) -> str:
        return dotted(self.release.version)

    @property
    def _guard_name(self) -> str:
        """The guard's full name. It has the release, so no other overlay's can stand in."""
        return f"{_GUARD_PACKAGE}.OnlyForLucene_{self._version.replace('.', '_')}"

    def _class_files(self, jdk: Jdk, scratch: Path) -> dict[str, bytes]:
        files = by_source_name(self.fixed_files)
        if class_file(VERSION_CLASS) in files:
            raise PatcherError("an overlay cannot replace Version.java, which names the release")
        if check_index := files.get(class_file(CHECK_INDEX)):
            files[class_file(CHECK_INDEX)] = self._with_banner(check_index)
        sources = {name: self._with_guarded_interfaces(file) for name, file in files.items()}
        sources[class_file(self._guard_name)] = self._guard_source()
        folder = jdk.compile(sources, [*self.own_core, *self.release.paths], scratch)

        guard = class_file(self._guard_name, suffix="")
        classes = {}
        for path in sorted(folder.rglob("*.class")):
            name = path.relative_to(folder).as_posix()
            data = path.read_bytes()
            # Source has no way to guard an anonymous class, or one that javac makes up.
            if not (name.startswith(guard) or is_interface(data)):
                data = with_interface(data, guard)
            classes[name] = data
        return classes

    def _with_banner(self, file: JavaFile) -> JavaFile:
        """CheckIndex, printing its fixes on its first use, to tell it from the stock one.

        A static initializer does that, since a server's shard tool never calls `main`.
        """
        fixes = ", ".join(self.fixes[file.path])
        banner = f"CheckIndex {self._version}, fixed by patcher {__version__}: {fixes}"
        block = f" static {{ System.out.println({_java_strings([plain(banner)])}); }}"
        inside = file.classes[0].head.end + 1  # on the brace's line, so line numbers stay
        return JavaFile(file.path, file.text[:inside] + block + file.text[inside:])

    def _with_guarded_interfaces(self, file: JavaFile) -> str:
        """The text with a guard field in each interface, as those initialize no supertype."""
        field = f" boolean PATCHER_GUARDED = {self._guard_name}.PATCHER_RELEASE_CHECKED;"
        text = file.text
        for declared in reversed(file.classes):
            if "interface" in declared.head.skeleton.replace("@", " ").split():
                inside = declared.head.end + 1  # on the brace's line, so line numbers stay
                text = text[:inside] + field + text[inside:]
        return text

    def _guard_source(self) -> str:
        replaced = [source_name(file).removesuffix(".java") + ".class" for file in self.fixed_files]
        return Template(_GUARD.read_text("utf-8")).substitute(
            guard=self._guard_name.rpartition(".")[2],
            release=_java_strings([self._version]),
            replaced=_java_strings(replaced),
            command=_java_strings(self.command),
        )

    def _meta_inf_files(self) -> dict[str, bytes]:
        notice = [
            f"Classes of Apache Lucene {self._version}, changed by patcher {__version__}:",
            *self.summary_lines,
            "Each class also checks that it runs beside that release.",
        ]
        return {
            "META-INF/MANIFEST.MF": b"Manifest-Version: 1.0\r\n\r\n",
            **{name: self.release.read(VERSION_CLASS, name) for name in _LEGAL},
            "META-INF/MODIFICATIONS.txt": "".join(f"{line}\n" for line in notice).encode(),
        }


def _java_strings(texts: Iterable[str]) -> str:
    """The texts as Java string literals, joined by commas. JSON's escapes are valid Java."""
    return ", ".join(json.dumps(text) for text in texts)


def _jar_bytes(entries: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as jar:
        for name, data in entries.items():
            # A bare ZipInfo has a fixed date, so the same input gives the same jar.
            jar.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
