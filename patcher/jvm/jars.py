"""Lucene's jars: given, built in the checkout, or released. Lucene itself is never built."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from patcher.console import warn
from patcher.errors import FileError, PatcherError, relative, shell_command
from patcher.jvm import maven
from patcher.jvm.dialect import Api
from patcher.jvm.maven import Artifact
from patcher.tree import VERSION_CLASS, Tree, Version, class_file, dotted

NO_VERSION = "no Version.java names this Lucene: pass --release or --classpath"
_GIVEN = "the given --classpath"
_LUCENE = "org.apache.lucene"
_SOURCE_MODULES = ("core", "test-framework")
_TEST_LIBRARIES = {
    "junit": "junit",
    "hamcrest": "org.hamcrest",
    "hamcrest-core": "org.hamcrest",
    "randomizedtesting-runner": "com.carrotsearch.randomizedtesting",
    "randomizedtesting-jupiter": "com.carrotsearch.randomizedtesting",
    "junit-jupiter-api": "org.junit.jupiter",
}


class Jars:
    def __init__(self, paths: Sequence[Path], origin: str, *, for_tests: bool = True) -> None:
        self.paths = paths
        self.origin = origin
        self._entries = {name: path for path in reversed(paths) for name in _entry_names(path)}
        for needed in (VERSION_CLASS, "org.junit.Test"):
            if for_tests and not self.has_class(needed):
                advice = "Lucene's core, codecs and test framework, JUnit and randomizedtesting"
                raise PatcherError(f"{needed} is not in {origin}; it needs {advice}")
        constants = re.findall(rb"LUCENE_(\d+)_(\d+)_(\d+)", self.read(VERSION_CLASS))
        numbers = [(int(a), int(b), int(c)) for a, b, c in constants]
        self.version: Version = max(numbers, default=(0, 0, 0))
        self.api = Api(self.version, self.has_class)

    def has_class(self, name: str) -> bool:
        return class_file(name, ".class") in self._entries

    def location_of(self, name: str) -> Path:
        """The jar or folder that a class comes from."""
        return self._entries[class_file(name, ".class")]

    def class_files(self, name: str) -> dict[str, bytes]:
        """The bytes of a class and of the classes nested in it, by their names in the jar."""
        stem = class_file(name, suffix="")
        own = (entry for entry in self._entries if entry.startswith((f"{stem}.class", f"{stem}$")))
        location = self._entries.get(f"{stem}.class")
        return {entry: self.read(name, entry) for entry in own if self._entries[entry] == location}

    def read(self, class_name: str, entry: str | None = None) -> bytes:
        """The bytes of a class's file, or of another `entry` in the jar that has the class."""
        location, entry = self.location_of(class_name), entry or class_file(class_name, ".class")
        if location.is_dir():
            return (location / entry).read_bytes()
        with open_jar(location) as jar:
            if entry not in jar.namelist():
                raise FileError(location, f"it has no {entry}")
            return jar.read(entry)


@contextmanager
def open_jar(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a jar. Damage raises a FileError, even if it shows only when an entry is read."""
    try:
        with zipfile.ZipFile(path) as jar:
            yield jar
    except OSError as error:
        raise FileError(error.filename or path, error) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
        raise FileError(
            path,
            "not a jar, or a damaged one. A download may have been cut short, or have saved "
            "a web page: delete the file, and get it again",
        ) from None


def _entry_names(path: Path) -> list[str]:
    if path.is_dir():
        return [entry.relative_to(path).as_posix() for entry in path.rglob("*.class")]
    with open_jar(path) as jar:
        return jar.namelist()


def parse_release(release: str) -> Version:
    """Lucene's own three numbers, without a vendor's suffix such as `.redhat-00001`."""
    found = re.fullmatch(r"(\d+)\.(\d+)\.(\d+)([-._+][\w.+-]+)?", release, re.ASCII)
    if not found or int(found[1]) < 8:
        raise PatcherError(f"--release {release}: give a version from 8.0.0 on, such as 9.12.3")
    return int(found[1]), int(found[2]), int(found[3])


def from_classpath(classpath: str) -> Jars:
    return Jars(_expand_wildcards(classpath), _GIVEN)


def classpath_entries(classpath: str) -> list[Path]:
    return [Path(entry) for entry in classpath.split(os.pathsep) if entry]


def _expand_wildcards(classpath: str) -> list[Path]:
    """The class path's absolute paths. As for `java`, a last `*` means a folder's jars."""
    paths = []
    for entry in map(Path.absolute, classpath_entries(classpath)):
        if entry.name == "*":
            paths += sorted({*entry.parent.glob("*.jar"), *entry.parent.glob("*.JAR")})
        else:
            paths.append(entry)
    return paths


def of_application(classpath: str) -> Jars:
    """The jars that a server or another program runs on. They must have one Lucene, unfixed."""
    for entry in classpath_entries(classpath):
        if entry.name == "*" and not entry.parent.is_dir():
            raise FileError(entry.parent, "no such folder")
    paths, cores = _expand_wildcards(classpath), {}
    for path in paths:
        entries = _entry_names(path)
        if any(entry.startswith("patcher/overlay/") for entry in entries):
            raise FileError(path, "this is an overlay: keep it apart from the server's jars")
        if class_file(VERSION_CLASS, ".class") in entries:
            cores[relative(path)] = Jars([path], _GIVEN, for_tests=False).version
    if not cores:
        example = shell_command(["lib/*"])
        raise PatcherError(f"{_GIVEN} has no lucene-core; name a folder's jars as in {example}")
    if len(set(cores.values())) > 1:
        listed = ", ".join(f"{dotted(version)} in {name}" for name, version in cores.items())
        raise PatcherError(f"{_GIVEN} has more than one Lucene: {listed}")
    if min(cores.values()) < (8, 0, 0):
        raise PatcherError(f"{next(iter(cores))} is older than Lucene 8.0.0")
    return Jars(paths, _GIVEN, for_tests=False)


def from_release(release: str, *, sources_into: Path | None = None) -> Jars:
    """A release's jars. Its sources can be unpacked too, laid out as in a checkout."""
    warn(f"Getting Lucene {release} through Maven...")
    wanted = [Artifact(_LUCENE, "lucene-test-framework", release)]
    roots = {m: sources_into / m / "src/java" for m in _SOURCE_MODULES} if sources_into else {}
    wanted += [Artifact(_LUCENE, f"lucene-{module}", release, "sources") for module in roots]
    try:
        jars = {jar.name: jar for jar in maven.resolve(wanted)}
    except maven.NotFound as error:
        if wanted[0] in error.artifacts:
            what = f"no release {release} of {wanted[0].name}"
        else:
            what = f"the jars of Lucene {release} but not its sources: use a mirror that has them"
        raise PatcherError(f"Maven's repositories have {what}") from None
    for module, root in roots.items():
        with open_jar(jars.pop(f"lucene-{module}-{release}-sources.jar")) as archive:
            archive.extractall(
                root, [name for name in archive.namelist() if name.endswith(".java")]
            )
    return Jars([*jars.values()], f"Lucene {release} from Maven")


def for_tree(tree: Tree) -> Jars:
    """The checkout's own built jars, or else those of the release that it names."""
    if tree.version is None:
        raise PatcherError(NO_VERSION)
    version = dotted(tree.version)
    if tree.lucene_dir and (built := _built_jars(tree.lucene_dir, version)):
        warn("Getting the test libraries through Maven...")
        libraries = maven.resolve(_test_libraries(tree.lucene_dir))
        return Jars([*built, *libraries], f"the checkout's own jars ({built[0].name} and so on)")
    try:
        return from_release(version)
    except PatcherError as error:
        raise PatcherError(
            f"the checkout has no built jars: build them with `{_build_command(tree)}`, "
            f"or pass --classpath. Lucene {version} cannot be downloaded: {error}"
        ) from None


def _build_command(tree: Tree) -> str:
    """The shell command that builds the jars, from the repository root."""
    if tree.version and tree.version[0] <= 8:
        return "ant -f lucene/build.xml jar"
    return "./gradlew :lucene:core:jar :lucene:codecs:jar :lucene:test-framework:jar"


def _built_jars(lucene_dir: Path, version: str) -> list[Path]:
    """The newest jars of core, codecs and the test framework. Empty unless all are built."""
    jars = []
    for module in ("core", "codecs", "test-framework"):
        folders = (lucene_dir / module / "build/libs", lucene_dir / "build" / module)  # Gradle, Ant
        candidates = [
            jar
            for folder in folders
            for jar in folder.glob(f"lucene-{module}-{version}*.jar")
            if not re.search(r"-(sources|javadoc|tests?|src)\.jar$", jar.name)
        ]
        if not candidates:
            return []
        jars.append(max(candidates, key=lambda jar: jar.stat().st_mtime))
    return jars


def _test_libraries(lucene_dir: Path) -> Iterator[Artifact]:
    """The test libraries that a checkout uses, read from the names of its checksum files."""
    for checksum in sorted(lucene_dir.glob("licenses/*.jar.sha1")):
        found = re.fullmatch(r"(.+?)-(\d[\w.-]*)\.jar\.sha1", checksum.name)
        if found and found[1] in _TEST_LIBRARIES:
            yield Artifact(_TEST_LIBRARIES[found[1]], found[1], found[2])
