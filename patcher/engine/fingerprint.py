"""What `patcher accept` remembers of the code that a person has vouched for."""

from collections.abc import Iterator

from patcher.engine.places import deciding_code
from patcher.errors import relative
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.imports import declared_imports
from patcher.java import JavaFile
from patcher.java.tokens import tokens
from patcher.rule import Finding


def recorded_path(target: Target) -> str:
    return relative(target.found_at, target.top).encode(errors="backslashreplace").decode()


def fingerprint(finding: Finding, target: Target, sources: Sources) -> str:
    """A hash of that code's tokens. Layout, comments and the order of the places do not count."""
    from hashlib import sha256

    spans = {(p.file, p.start, p.end) for p in deciding_code(finding, target, sources)}
    pieces = sorted([file.path.name, *_words(file, start, end)] for file, start, end in spans)
    text = "\0\0".join(map("\0".join, pieces))
    return sha256(text.encode(errors="surrogateescape")).hexdigest()[:32]


def _words(file: JavaFile, start: int, end: int) -> Iterator[str]:
    """The imports that give the tokens their meaning, and then the tokens."""
    words = [token.text for token in tokens(file.code, start, end) if token.text != "\ufeff"]
    named = {*words, "*"}  # a wildcard may stand for any of them
    yield from sorted(name for name in declared_imports(file) if name.rpartition(".")[2] in named)
    yield from words
