"""The mistakes that can be seen in a patch's text alone. Each would give a wrong state or edit."""

from collections.abc import Sequence

from patcher.matching.hunks import Block, DiffLine, blocks_at
from patcher.matching.pattern import Word, WordKind, ends_statement, unclosed, words_of
from patcher.matching.pattern_errors import PatternError
from patcher.matching.versions import variables_declared_in, words_in

_HOLES = (WordKind.NAME, WordKind.WILDCARD)


def require_sound_patch(lines: Sequence[DiffLine]) -> None:
    old = [line.text.strip() for line in lines if line.mark != "+"]
    new = [line.text.strip() for line in lines if line.mark != "-"]
    added = [line.text for line in lines if line.mark == "+"]
    first_change = next(line.text for line in lines if line.mark in "+-")
    blocks = blocks_at(0, lines)

    for line in (line.text.strip() for line in lines):
        if line.startswith("@@") and line != "@@":
            raise PatternError("`@@` stands alone on its line, or as `@@ or`", line)
        if line.startswith("/*") and not line.endswith("*/"):
            raise PatternError("a comment of several lines needs `//` on each", line)
    if not any(map(_is_code, old)):
        raise PatternError("a `+` line needs a line of code right above or below it", first_change)
    _require_known_holes(old, added)
    for block in blocks:
        _require_writable(old, block)
    if _match_key(old) == _match_key(new):
        cause = "a patch must change code, so the fix can be told from the bug"
        raise PatternError(cause, first_change)
    if not words_in(added):
        for block in blocks:
            _require_neighbours(old, block.removed)


def _is_code(line: str) -> bool:
    return bool(words_of(line)) and not line.startswith(("...", "@@"))


def _require_known_holes(old: Sequence[str], added: Sequence[str]) -> None:
    known = {word.text for word in words_in(old)} | variables_declared_in(added)
    for word in words_in(added):
        if word.kind in _HOLES and word.text not in known:
            cause = f"`{word.text}` is in no other line, and is not declared"
            raise PatternError(cause, added[word.line])


def _require_writable(old: Sequence[str], block: Block) -> None:
    """Raise PatternError unless a block's `+` lines can be written out as Java.

    They must be whole statements. They may have a gap, a message or a group only if the `-` lines
    have one too.
    """
    removed = old[block.removed.start : block.removed.stop]
    kinds = {word.kind for word in words_in(removed)}
    for word in words_in(block.added):
        if word.kind not in (WordKind.JAVA, *_HOLES, *kinds):
            cause = f"there is no telling what to write for `{word.text}`"
            raise PatternError(cause, block.added[word.line])
    if not block.added:
        return
    replaced = old[block.removed.stop - 1] if block.removed.stop else ";"
    is_unfinished = ends_statement(replaced) and not ends_statement(block.added[-1])
    if is_unfinished or unclosed(block.added, "()") != unclosed(removed, "()"):
        raise PatternError("this statement is not whole", block.added[-1])


def _match_key(lines: Sequence[str]) -> list[object]:
    """A key that is equal for lines that match the same code, whatever their holes are called."""
    holes: dict[str, int] = {}

    def key_of(word: Word) -> object:
        if word.kind in _HOLES and not word.text.endswith("$_"):
            return word.kind, holes.setdefault(word.text, len(holes))
        return word.kind if word.kind is WordKind.MESSAGE else word.text

    return [key_of(word) for word in words_in(lines)]


def _require_neighbours(old: Sequence[str], removed: range) -> None:
    """Raise PatternError unless a removed statement has a line of code right above and below.

    If a patch only removes `b();`, fixed code is recognised by `a();` being next to `c();`.
    """
    around = [old[line] for line in (removed.start - 1, removed.stop) if 0 <= line < len(old)]
    deletes_a_statement = any(old[line].endswith(";") for line in removed)
    if deletes_a_statement and sum(map(_is_code, around)) < 2:
        cause = "a patch that only removes needs a line of code right above and below"
        raise PatternError(cause, old[removed.start])
