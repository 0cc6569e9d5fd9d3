"""Signed and sealed jars. Each verdict is compared with the JVM's own."""

import shutil
import zipfile

import pytest
from support import patcher, require_jdk, sh

from patcher.jvm import jars, sealing
from patcher.jvm.jdk import QUICK_START, RUN_SECONDS

MANIFEST = "META-INF/MANIFEST.MF"
SOURCES = {
    "a/b/Stock.java": "package a.b; public class Stock {}",
    "a/b/Fixed.java": """package a.b;
        public class Fixed { public static void main(String[] args) { new Stock(); } }""",
}


def write_jar(path, entries):
    with zipfile.ZipFile(path, "w") as jar:
        for name, data in entries.items():
            jar.writestr(name, data)
    return path


def entries_of(path):
    with zipfile.ZipFile(path) as jar:
        return {name: jar.read(name) for name in jar.namelist()}


def jdk_tool(name, *args):
    sh(require_jdk(8).home / "bin" / name, *(f"-J{flag}" for flag in QUICK_START), *args)


@pytest.fixture(scope="module")
def sign(tmp_path_factory):
    store = ["-keystore", tmp_path_factory.mktemp("keys") / "store", "-storepass", "secret"]
    jdk_tool("keytool", "-genkeypair", *store, "-alias", "acme", "-keyalg", "EC", "-dname", "CN=a")
    return lambda jar: jdk_tool("jarsigner", *store, jar, "acme")


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    built = require_jdk(8).compile(SOURCES, [folder], folder)
    return [{name: (built / name).read_bytes()} for name in ("a/b/Stock.class", "a/b/Fixed.class")]


def verdicts(stock, fixed_class):
    """Whether we expect a refusal, and whether the JVM refuses."""
    fixed = write_jar(stock.with_name("fixed.jar"), fixed_class)
    with require_jdk(8).start_java(["a.b.Fixed"], [fixed, stock], stock.parent) as java:
        finished = java.finish(RUN_SECONDS)
    assert finished.status == 0 or "SecurityException" in finished.output
    with zipfile.ZipFile(stock) as jar:
        return bool(sealing.protection(jar, "a/b")), bool(finished.status)


@pytest.mark.jvm
@pytest.mark.parametrize(
    ("manifest", "is_refused"),
    [
        ("Sealed: true\n", True),
        ("SEALED: True\r", True),
        ("Sealed: false\n", False),
        ("Note: not\n Sealed: true\n", False),
        ("\nName: a/b/\nSealed: true\n", True),
        ("\r\nName: a/\r\n b/\r\nSealed: tr\r\n ue\r\n", True),
        ("\nName: a/b/\nSealed: true\n\n\nName: a/b/\nNote: again\n", True),
        ("\nName: a/\nSealed: true\n\nName: a/b/c/\nSealed: true\n", False),
        ("\nName: a/b\nSealed: true\n", False),
        ("Sealed: true\n\nName: a/b/\nSealed: false\n", False),
        ("Sealed: true\n\nName: a/b/\nNote: other\n", True),
    ],
)
def test_a_seal_counts_where_java_says_so(tmp_path, classes, manifest, is_refused):
    entries = {MANIFEST: f"Manifest-Version: 1.0\n{manifest}", **classes[0]}
    assert verdicts(write_jar(tmp_path / "stock.jar", entries), classes[1]) == (is_refused,) * 2


@pytest.mark.jvm
def test_a_signature_counts_where_java_says_so(tmp_path, classes, sign):
    stock, fixed = classes
    jar = write_jar(tmp_path / "stock.jar", stock)
    sign(jar)
    assert verdicts(jar, fixed) == (True, True)
    with zipfile.ZipFile(jar) as archive:
        assert sealing.protection(archive, "a") is None

    signed = entries_of(jar)
    lower = {name.lower() if "ACME" in name else name: data for name, data in signed.items()}
    assert verdicts(write_jar(jar, lower), fixed) == (True, True)
    for half in ("META-INF/ACME.SF", "META-INF/ACME.EC"):
        write_jar(jar, {name: data for name, data in signed.items() if name != half})
        assert verdicts(jar, fixed) == (False, False)

    sign(write_jar(jar, {"other.txt": ""}))
    assert verdicts(write_jar(jar, entries_of(jar) | stock), fixed) == (False, False)


@pytest.mark.jvm
@pytest.mark.parametrize(
    ("module", "how", "flags", "refused"),
    [
        ("core", "signed", "--classpath lib/* --select min-term", "CheckIndex"),
        ("core", "sealed", "--release 9.12.3 --select min-term", "CheckIndex"),
        ("test-framework", "sealed", "--classpath lib/* --select lockstep", "CheckHits"),
        ("test-framework", "signed", "--release 9.12.3 --select lockstep", "CheckHits"),
        ("core", "sealed", "--classpath lib/* --select lockstep", None),
    ],
)
def test_overlay_refuses_only_for_a_package_that_it_adds_to(
    release, sign, tmp_path, monkeypatch, module, how, flags, refused
):
    (tmp_path / "lib").mkdir()
    for path in release("9.12.3")[1].paths:
        shutil.copy(path, tmp_path / "lib")
    jar = tmp_path / f"lib/lucene-{module}-9.12.3.jar"
    if how == "signed":
        sign(jar)
    else:
        write_jar(jar, entries_of(jar) | {MANIFEST: "Manifest-Version: 1.0\nSealed: true\n"})
    if "--release" in flags:
        resolve = jars.maven.resolve
        monkeypatch.setattr(
            jars.maven,
            "resolve",
            lambda wanted: [jar if path.name == jar.name else path for path in resolve(wanted)],
        )

    run = patcher("overlay", "-o", "fixes.jar", *flags.split(), cwd=tmp_path)
    assert (run.status, (tmp_path / "fixes.jar").exists()) == ((2, False) if refused else (0, True))
    if refused:
        assert f"lib/{jar.name}: it is {how} (META-INF/" in run.err
        assert f"another jar's {refused} with a SecurityException" in run.err
