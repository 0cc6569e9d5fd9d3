"""A user's diff of one Java file, applied in memory to the checkout that it was made for."""

import codecs
import io
import os
from itertools import product
from pathlib import Path
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from patcher.errors import FileError, relative
from patcher.files import git
from patcher.files.origin import MAX_FILE_BYTES, TOO_LARGE
from patcher.files.sources import Sources
from patcher.java import JavaFile


class AppliedDiff(NamedTuple):
    diff_path: Path
    original: JavaFile
    old: JavaFile
    new: JavaFile
    """Before and after the diff, both with LF line endings."""
    hunks: list[tuple[int, str]]
    """Where each hunk starts in the old file, from line 1, and what to call it."""

    def refusal(self, line: int, reason: str) -> FileError:
        names = [name for start, name in self.hunks if start <= line] or [self.hunks[0][1]]
        return FileError(self.diff_path, f"{names[-1]} {reason}")


def apply_diff(diff_path: Path) -> AppliedDiff:
    patched = _only_file(diff_path)
    original = _original(diff_path, patched)
    old = original.text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    new: list[str] = []
    done, hunks = 0, []
    for number, hunk in enumerate(patched, 1):
        name = f"hunk {number} (@@ -{hunk.source_start},{hunk.source_length})"
        before, after = (
            [line.value.removeprefix("\ufeff").removesuffix("\n") for line in side]
            for side in (hunk.source_lines(), hunk.target_lines())
        )
        stated = hunk.source_start - bool(before)
        places = [at for at in range(done, len(old)) if old[at : at + len(before)] == before]
        if not places:
            cause = (
                f"{name} does not apply to {relative(original.path)}: its old lines are not there"
            )
            raise FileError(diff_path, f"{cause}. Run this in a checkout from before the change")
        at = min((abs(place - stated), place) for place in places)[1]
        new += old[done:at] + after
        done = at + len(before)
        hunks.append((at + 1, name))
    old_file, new_file = (JavaFile(original.path, "\n".join(t)) for t in (old, new + old[done:]))
    return AppliedDiff(diff_path, original, old_file, new_file, hunks)


def _only_file(diff_path: Path) -> PatchedFile:
    try:
        with diff_path.open("rb") as stream:  # it may be a pipe, which has no size to ask for
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FileError(diff_path, error) from None
    if len(data) > MAX_FILE_BYTES:
        raise FileError(diff_path, TOO_LARGE)
    text = data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
    try:
        files = PatchSet(io.StringIO(text))
    except UnidiffParseError as error:
        raise FileError(diff_path, f"not a valid diff: {str(error).strip()}") from None
    if not any(files):
        raise FileError(diff_path, "not a unified diff: it has no hunks")
    if len(files) > 1:
        names = ", ".join(dict.fromkeys(file.path for file in files))
        raise FileError(
            diff_path, f"it holds {len(files)} diffs ({names}); cut out the one that you want"
        )
    (patched,) = files
    sides = {Path(_name(side)).name for side in (patched.source_file, patched.target_file)}
    java_names = [name for name in sides if name.endswith(".java")]
    if patched.is_added_file or patched.is_removed_file or len(java_names) != 1:
        raise FileError(diff_path, "it must edit one existing Java file")
    return patched


def _name(header: str) -> str:
    if header.startswith('"'):  # git's quoting is C's, byte by byte
        raw = codecs.decode(os.fsencode(header[1:-1]), "unicode_escape").encode("latin-1")
        return os.fsdecode(raw)
    return header


def _original(diff_path: Path, patched: PatchedFile) -> JavaFile:
    # As `patch` does, try either side's name, with and without its first folder.
    names = [_name(patched.source_file), _name(patched.target_file)]
    names = [name for full in names for name in (full.partition("/")[2], full)]
    for folder, name in product([Path.cwd(), *git.work_trees(Path.cwd())], names):
        if name.endswith(".java") and (file := Sources().find(folder / name)):
            return file
    name = patched.path
    raise FileError(diff_path, f"{name} is not here: run this in the checkout that it applies to")
