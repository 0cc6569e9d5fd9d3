"""Whether a jar keeps other jars' classes out of a package, as the JAR specification has it."""

import posixpath
import re
from zipfile import ZipFile

_SIGNATURE = re.compile(r"(META-INF/[^/]+)\.SF")
_SIGNATURE_BLOCKS = (".RSA", ".DSA", ".EC")


def protection(jar: ZipFile, package: str) -> str | None:
    """How the jar protects a package such as `org/apache/lucene/index`, in words, or None."""
    classes = {
        name
        for name in jar.namelist()
        if name.endswith(".class") and posixpath.dirname(name) == package
    }
    names = {name.upper(): name for name in jar.namelist()}  # Java ignores case in META-INF
    if not classes or not (manifest := names.get("META-INF/MANIFEST.MF")):
        return None
    for upper, name in names.items():
        found = _SIGNATURE.fullmatch(upper)
        is_signature = found and any(found[1] + block in names for block in _SIGNATURE_BLOCKS)
        if is_signature and classes & _sections(jar.read(name)).keys():
            return f"signed ({name})"
    sections = _sections(jar.read(manifest))
    attributes = sections[""] | sections.get(f"{package}/", {})
    return f"sealed ({manifest})" if attributes.get("sealed", "").lower() == "true" else None


def _sections(manifest: bytes) -> dict[str, dict[str, str]]:
    """The attributes of each section, by its `Name`. The main section's name is empty."""
    unfolded = re.sub(rb"\r\n?", b"\n", manifest).replace(b"\n ", b"").decode(errors="replace")
    sections: dict[str, dict[str, str]] = {}
    for text in unfolded.split("\n\n"):
        pairs = (line.partition(": ") for line in text.split("\n"))
        attributes = {key.lower(): value for key, _, value in pairs}
        if not sections:
            sections[""] = attributes
        elif name := attributes.get("name"):
            sections.setdefault(name, {}).update(attributes)
    return sections
