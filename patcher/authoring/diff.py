"""A user's diff, applied in memory to the checkout that it was made for."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import product, takewhile
from pathlib import Path

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from patcher.authoring.change import Changeset, FileVersions, is_class, with_lf
from patcher.authoring.commit import nearest
from patcher.errors import FileError, relative
from patcher.files import git
from patcher.files.origin import MAX_FILE_BYTES, TOO_LARGE
from patcher.files.sources import Sources
from patcher.java import JavaFile
from patcher.java.tokens import TokenSearch

_NO_BREAK = "it has no-break spaces (U+00A0), as after a mail or a web page; save it as plain text"
_WRONG_COUNTS = "the line counts in a hunk's @@ header are wrong, or the diff is cut short"
_MOST_CONTEXT = 3


def read_diff(diff_path: Path) -> Changeset:
    root = git.root_of(Path.cwd()) or Path.cwd()
    patches: dict[str, list[PatchedFile]] = {}  # a series of patches can change a file twice
    files = {}
    for patched in _parse_diff(diff_path, _diff_text(diff_path)):
        source = _unquoted(patched.source_file)
        target = _unquoted(patched.target_file)
        path = _path(root, [source, target])
        patches.setdefault(path, []).append(patched)
        files[path] = partial(_file_versions, diff_path, root, path, patches[path])
        if re.search("(?m)^(rename|copy) from ", about := str(patched.patch_info or "")):
            whole = files.pop(path)
            new_path = _path(root, [target])
            files[new_path] = partial(lambda both: FileVersions(None, both().new), whole)
            if "rename from " in about:
                files[path] = partial(lambda both: FileVersions(both().old, None), whole)

    def neighbour(path: str) -> tuple[str, JavaFile] | None:
        for folder in Path(path).parents:
            names = (relative(each, root) for each in (root / folder).glob("**/*.java"))
            if name := nearest(path, [n for n in names if is_class(n) and n not in files]):
                return name, Sources()[root / name]
        return None

    return Changeset(relative(diff_path), {**files}, neighbour)


def _diff_text(diff_path: Path) -> str:
    """Read a diff, and undo what a terminal, an editor or a mail program may have done to it.

    Colour codes, indentation and `>` quoting are removed, and line endings become LF. In a `---` or
    `+++` header, the tab after the file's name is restored if it has turned into spaces.
    """
    try:
        with diff_path.open("rb") as stream:  # it may be a pipe, which has no size to ask for
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(diff_path, error) from None
    if len(data) > MAX_FILE_BYTES:
        raise FileError(diff_path, TOO_LARGE)
    if b"\0" in data:
        raise FileError(diff_path, "it is UTF-16, or binary; save it as UTF-8")
    text = re.sub("\r*\n|\r", "\n", data.decode("utf-8-sig", "surrogateescape"))
    text = re.sub(r"\x1b\[[\d;]*[mK]", "", text)
    if indent := re.search(r"(?m)^([ \t>]*)@@ -\d", text):
        text = re.sub(rf"(?m)^(?:{indent[1]}|{indent[1].rstrip()}$)", "", text)
    text = re.sub(r"(?m)^((?:diff|index|rename|new|deleted|---|\+\+\+) .*\S)[ \t]+$", r"\1", text)
    # Before a date or a revision, a header has a tab, which may have become spaces.
    header = r"(?m)^((?:---|\+\+\+) [^\t\n]*?\.java\S*) +(?=[(\d]|[A-Z][a-z]{2} )"
    return re.sub(header, "\\1\t", text).rstrip() + "\n"


def _parse_diff(diff_path: Path, text: str) -> PatchSet:
    def refusal(cause: str) -> FileError:
        return FileError(diff_path, _NO_BREAK if re.search("(?m)^[-+@]*\xa0", text) else cause)

    if not re.search(r"(?m)^\+\+\+ |^diff --git ", text):
        raise refusal("not a unified diff: it has no --- and +++ headers that name a file")
    causes = []
    for blank_lines in range(_MOST_CONTEXT + 1):  # blank context at the end is often trimmed
        try:
            files = PatchSet(io.StringIO(text + " \n" * blank_lines))
            break
        except UnidiffParseError as error:
            causes.append(str(error).strip())
    else:
        is_miscounted = causes[0].startswith(("Hunk", "Unexpected hunk"))
        raise refusal(f"not a valid diff: {_WRONG_COUNTS if is_miscounted else causes[0]}")
    if not any(patched or patched.is_rename for patched in files):
        raise refusal("not a unified diff: it has no hunks, which start with @@")
    lines = text.split("\n")
    for name, hunk in (each for patched in files for each in _hunks(patched)):
        below = lines[max(line.diff_line_no or 0 for line in hunk) :] if hunk else []
        rest = takewhile(lambda line: not re.match(r"[^-+ \\]|--- |---? ?$", line), below)
        if any(line.startswith(("+", "-")) for line in rest):
            raise refusal(f"{name} has more lines than its @@ header counts")
    return files


def _hunks(patched: PatchedFile) -> Iterator[tuple[str, Hunk]]:
    for number, hunk in enumerate(patched, 1):
        yield f"hunk {number} (@@ -{hunk.source_start},{hunk.source_length})", hunk


def _unquoted(header: str) -> str:
    if header.startswith('"'):  # git's quoting is C's, byte by byte
        raw = codecs.decode(os.fsencode(header[1:-1]), "unicode_escape").encode("latin-1")
        return os.fsdecode(raw)
    return header.strip()


def _path(root: Path, headers: list[str]) -> str:
    """Find the file that a diff's `---` and `+++` headers name, and return its path from `root`.

    Each name is tried without and with its first folder, so `a/src/Shop.java` finds
    `src/Shop.java`.
    """
    headers = [header for header in headers if header != "/dev/null"]
    names = [name for full in headers for name in (full.partition("/")[2], full) if name]
    names.sort(key=lambda name: not name.endswith(".java"))  # not Shop.java.orig
    places = [folder / name for name, folder in product(names, [Path.cwd(), root])]
    found = (
        place for place in places if place.suffix == places[0].suffix and os.path.isfile(place)
    )
    return relative(next(found, root / re.sub("^[ab]/", "", headers[-1])), root)


def _file_versions(
    diff_path: Path, root: Path, path: str, patches: list[PatchedFile]
) -> FileVersions:
    is_new = patches[0].is_added_file and not Sources().find(root / path)
    is_new |= patches[0].source_file == "/dev/null"
    original = None if is_new else Sources().find(root / path)
    if not (original or is_new):
        raise FileError(
            diff_path, f"{path} is not here: run this in the checkout that it applies to"
        )
    lines = with_lf(original).text.split("\n") if original else [""]
    for patched in patches:
        lines = _applied(diff_path, path, patched, lines)
    new = JavaFile(root / path, "\n".join(lines))
    if "\xa0" in new.skeleton:
        raise FileError(diff_path, _NO_BREAK)
    return FileVersions(original, new if new.text.strip() else None)


def _applied(diff_path: Path, path: str, patched: PatchedFile, old: list[str]) -> list[str]:
    """The file's lines after the hunks. White space in the old lines need not be the same."""
    new: list[str] = []
    done = 0
    search = TokenSearch([_single_spaced(line) for line in old])
    for name, hunk in _hunks(patched):
        before = [_single_spaced(line.value.removeprefix("\ufeff")) for line in hunk.source_lines()]
        starts = search.starts(before) if before else range(len(old))
        places = [at for at in starts if at >= done]
        if not places:
            cause = f"{name} does not apply to {path}: its old lines are not there"
            advice = "Run this in a checkout from before the change"
            if "\udc80" <= max(str(hunk)) <= "\udcff":
                advice = "The diff is not UTF-8: save it in the file's encoding"
            elif hunk is patched[-1] and not before[-1]:
                advice += f". Or else {_WRONG_COUNTS}"
            raise FileError(diff_path, f"{cause}. {advice}")
        stated = hunk.source_start - 1 if before else hunk.source_start
        at = min(places, key=lambda place: abs(place - stated))
        new += old[done:at]
        for line in hunk:
            if line.is_added:
                new.append(line.value.removeprefix("\ufeff").removesuffix("\n"))
            elif line.is_context:
                new.append(old[at])
            if line.is_context or line.is_removed:
                at += 1
        done = at
    return new + old[done:]


def _single_spaced(line: str) -> str:
    return " ".join(line.split())
