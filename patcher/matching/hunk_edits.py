"""Make a form's change in the code that matched it, and leave the rest as the file has it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from patcher import edit
from patcher.edit import Edit
from patcher.errors import Decline
from patcher.java import Place
from patcher.java.layout import Style, indentation, line_start, next_line, starts_line
from patcher.java.tokens import Code, words
from patcher.matching.hunks import Block
from patcher.matching.line_edits import WordAt, edit_line, fill_line, one_line, span, with_layout
from patcher.matching.pattern import Names, WordKind, ends_statement, is_comment, unclosed, words_of
from patcher.matching.pattern_errors import PatternError
from patcher.matching.tolerances import ASSERTIONS
from patcher.matching.versions import variables_declared_in

_BEFORE_A_BLOCKS_STATEMENT = re.compile(r"(?:[;{}]|\b(?:case\b[^;{}]*|default\s*):)\Z")
_ASSERTION = re.compile(rf"\b({'|'.join(ASSERTIONS)})\(")


class Editor:
    """Turns a change's `-` and `+` lines into edits of the code that one match covers.

    `lines` are the form's lines, and `found` pairs their words with the code that each matched.
    `skipped` is the code that the match passed over, such as a statement that the user added.
    """

    def __init__(
        self, code: Code, lines: Sequence[str], found: Sequence[WordAt], skipped: Sequence[Place]
    ) -> None:
        self._code = code
        self._file = code.place.file
        self._lines = lines
        self._found = found
        self._skipped = skipped

    def edits(
        self, blocks: Sequence[Block], names: dict[str, str], keeps_line_breaks: bool
    ) -> list[Edit]:
        """The edits for a change's blocks. Code that gains or loses braces is re-indented."""
        holes = self._code_for_holes(blocks, names)
        self._require_no_lost_variable(blocks, names)
        edits: list[Edit] = []
        in_place: list[Edit] = []
        shifts: list[Edit] = []
        depth = 0  # how many more blocks are open than in the old code
        for block, following in zip(blocks, [*blocks[1:], None], strict=True):
            old = self._statements(block.removed)
            pairs = self._pairs(old, block.added)
            self._require_room(block, old, pairs)
            for lines, new in pairs:
                in_place += edit_line(self._words(lines), self._joined_lines(lines), new, holes)
            if pairs:
                unpaired = old[: len(old) - len(pairs)]
                edits += [edit.delete(self._code_of(lines)) for lines in unpaired]
            elif old:
                edits += self._replace(old, block.added, holes, depth)
                edits += self._comments_among(block, old, depth)
            else:
                edits.append(self._insert(block, holes, depth))
            depth += unclosed(block.added) - unclosed([self._lines[n] for n in block.removed])
            if depth and not following:
                line = block.added[0] if block.added else self._lines[block.removed.start]
                raise PatternError("the braces of its `-` and `+` lines do not pair up", line)
            if depth and following:
                shifts += self._shift(self._extent(block).end, self._extent(following).start, depth)
        edits += with_layout(in_place, self._code, keeps_line_breaks)
        return edits + [s for s in shifts if not any(e.start <= s.start < e.end for e in edits)]

    def _code_for_holes(self, blocks: Sequence[Block], names: dict[str, str]) -> Names:
        """The code to write for each hole. A variable that the fix declares gets an unused name."""
        added = [line for block in blocks for line in block.added]
        new = {
            hole: self._file.unused_name(hole.lstrip("$"), self._code.place)
            for hole in variables_declared_in(added)
            if re.fullmatch(r"\$+\w+", hole)
        }
        wildcards = {word.text: one_line(at.text) for word, at in self._found if word.is_wildcard}
        return {**new, **names, **wildcards}

    def _require_no_lost_variable(self, blocks: Sequence[Block], names: dict[str, str]) -> None:
        """Raise Decline if a hole's code is kept, but uses a variable that the fix removes.

        Say the fix turns `int n = f(); g($$x);` into `g($$x);`. That would break `g(n + 1);`.
        """
        added = [line for block in blocks for line in block.added]
        removed = [self._lines[line] for block in blocks for line in block.removed]
        lost = variables_declared_in(removed) - variables_declared_in(added)
        lost = {names.get(name, name) for name in lost}
        carried = {word.text for line in added for word in words_of(line) if word.is_wildcard}
        for at in (at for word, at in self._found if word.text in carried):
            for before, name in pairwise(["", *words(at.text)]):
                if name in lost and before != ".":
                    raise Decline(f"line {at.line} uses `{name}`, which the fix removes")

    def _statements(self, lines: range) -> list[range]:
        """Group the form's lines into statements, and keep those that matched some code."""
        cuts = [line + 1 for line in lines[:-1] if ends_statement(self._lines[line])]
        parts = [range(*each) for each in pairwise([lines.start, *cuts, lines.stop])]
        for line in lines:
            if self._lines[line].startswith(("...", "@@")):
                raise PatternError("a `-` line must spell out what it removes", self._lines[line])
        return [part for part in parts if self._words(part)]

    def _words(self, lines: range) -> list[WordAt]:
        """The words on these lines of the form, each with the code that it matched.

        A statement may span several lines, but `edit_line` compares it with the `+` line as one
        line. So each word's `position` is counted from the start of the first line: for the lines
        `f(a,` and `b);`, the position of `b` is 4 instead of 0.
        """
        found = []
        before = 0
        for line in lines:
            own = (each for each in self._found if each.word.line == line)
            found += [WordAt(w._replace(position=w.position + before), at) for w, at in own]
            before += len(words_of(self._lines[line]))
        return found

    def _joined_lines(self, lines: range) -> str:
        return " ".join(self._lines[line] for line in lines)

    def _code_of(self, lines: range) -> Place:
        return span(self._words(lines))

    def _code_of_line(self, line: int) -> Place | None:
        found = self._words(range(line, line + 1)) if 0 <= line < len(self._lines) else []
        return span(found) if found else None

    def _anchor(self, block: Block) -> tuple[Place, bool]:
        """The code that new lines go beside, and whether they go after it."""
        above = self._code_of_line(block.removed.start - 1)
        below = self._code_of_line(block.removed.start)
        if above and (block.goes_below or not below):
            return above, True
        if below:
            return below, False
        cause = "a `+` line needs a line of code right above or below it"
        raise PatternError(cause, block.added[0])

    def _extent(self, block: Block) -> Place:
        """The code that a block removes, or else the empty place at which it inserts."""
        if self._words(block.removed):
            return self._code_of(block.removed)
        anchor, is_after = self._anchor(block)
        at = anchor.end if is_after else edit.introduction(anchor)
        return Place(self._file, at, at)

    def _pairs(self, old: list[range], added: list[str]) -> list[tuple[range, str]]:
        """Pair old statements with the `+` lines that they can be edited into, word by word.

        `f(a);` pairs with `f(a, b);`, but not with `if (a) {`. If the result is empty, the old
        statements are replaced as a whole.
        """
        if not old or len(added) not in (1, len(old)):
            return []
        pairs = list(zip(old[-len(added) :], added, strict=True))
        is_alike = all(
            _structure(self._joined_lines(lines)) == _structure(new) for lines, new in pairs
        )
        return pairs if is_alike else []

    def _require_room(self, block: Block, old: list[range], pairs: list[tuple[range, str]]) -> None:
        """Raise Decline if statements cannot safely be added or removed at this place.

        In `if (a) b();`, a statement added after `b();` would be outside the `if`. And one variable
        of `int a, b;` cannot be edited as a statement of its own.
        """
        extent = self._extent(block)
        if self._code.cuts_a_declaration(extent.start, extent.end):
            raise Decline(f"line {extent.line} declares several variables at once")
        is_in_place = pairs and len(pairs) == len(old)
        if is_in_place and all(
            _has_if(self._joined_lines(was)) == _has_if(new) for was, new in pairs
        ):
            return
        statement = self._code_of(old[0]) if old else self._anchor(block)[0]
        opens_block = block.goes_below and statement.text.endswith("{")
        adds_annotations = all(line.lstrip().startswith("@") for line in block.added)
        if not old and (opens_block or adds_annotations):
            return
        before = self._file.skeleton[: statement.start].rstrip()[-200:]
        if not _BEFORE_A_BLOCKS_STATEMENT.search(before):
            cause = "has a label, an annotation, or no braces"
            raise Decline(f"the statement at line {statement.line} {cause}")

    def _replace(
        self, old: list[range], added: list[str], holes: Names, depth: int
    ) -> Iterator[Edit]:
        places = [self._code_of(lines) for lines in old]
        self._require_no_users_code(old, places)
        if not added:
            yield from map(edit.delete, places)
            return
        styles = [Style.at(self._file, place.start) for place in places]
        # Comments among the old lines then stay above the new code.
        replaced_at = -1 if styles[0].indent == styles[-1].indent else 0
        java = self._java_for(added, holes, self._words(old[replaced_at]))
        levels = depth + _levels_closed(self._joined_lines(old[0])) - _levels_closed(added[0])
        yield from (edit.delete(place) for place in places if place is not places[replaced_at])
        yield edit.replace_indented(places[replaced_at], java, styles[0].deeper(levels))

    def _comments_among(self, block: Block, old: list[range], depth: int) -> Iterator[Edit]:
        """Yield edits for the comments between removed statements.

        A comment that is in the `-` lines is deleted. The others are re-indented to the new code.
        """
        file, places = self._file, [self._code_of(lines) for lines in old]
        named = [self._lines[line] for line in block.removed if is_comment(self._lines[line])]
        first, last = (Style.at(file, place.start) for place in (places[0], places[-1]))
        indent = first.deeper(depth).indent
        for above, below in pairwise(places):
            for comment in Place(file, above.end, below.start).comments:
                text = file.text[comment.start : comment.end]
                if not starts_line(file.text, comment.start) or "\n" in text:
                    continue
                margin = line_start(file.text, comment.start)
                if any(_matches_comment(line, text) for line in named):
                    yield edit.remove(file, comment.start, comment.end, keep=lambda _: False)
                elif first.indent == last.indent and comment.start - margin > len(indent):
                    yield Edit(file, margin, comment.start, indent)

    def _require_no_users_code(self, old: list[range], places: list[Place]) -> None:
        """Raise Decline if the fix removes a block in which the user has added a statement.

        For example, the `-` lines are `if (a) {`, `b();` and `}`, and the file has a `log();` in
        there.
        """
        texts = [self._joined_lines(lines) for lines in old]
        for at, (above, below) in enumerate(pairwise(places), 1):
            is_inside = unclosed(texts[:at]) > 0 and unclosed(texts[at:]) < 0
            between = Place(self._file, above.end, below.start)
            if is_inside and (own := [each for each in self._skipped if each in between]):
                raise Decline(f"the statement at line {own[0].line} is among the lines to replace")

    def _insert(self, block: Block, holes: Names, depth: int) -> Edit:
        anchor, is_after = self._anchor(block)
        java = self._java_for(block.added, holes, [])
        is_inside = anchor.text.endswith("{") if is_after else anchor.text.startswith("}")
        levels = depth + 1 if is_inside else depth
        style = Style.at(self._file, anchor.start).deeper(levels - _levels_closed(block.added[0]))
        # A bare `+` sets the new lines off from the code that they go beside.
        above = "" if block.added[0].strip() else style.newline
        below = "" if block.added[-1].strip() else style.newline
        if is_after or anchor.text.startswith("}"):
            at = edit.past_comment(self._file, anchor.end if is_after else anchor.above.start)
            return Edit(self._file, at, at, above + style.line_break + style.render(java))
        at = edit.introduction(anchor)
        following = Style.at(self._file, anchor.start).deeper(depth + unclosed(block.added))
        then = below + following.line_break
        return edit.replace_indented(Place(self._file, at, at), java, style, then=then)

    def _shift(self, start: int, end: int, levels: int) -> Iterator[Edit]:
        """Yield edits that indent, or outdent, the lines that begin in this span."""
        file = self._file
        unit = Style.at(file, start).unit
        at = next_line(file.text, start)
        while file.text[at:end].strip():
            line = file.text[at : next_line(file.text, at)]
            is_in_text_block = file.skeleton[at - 1] == "_"
            if line.strip() and not is_in_text_block:
                if levels > 0:
                    yield Edit(file, at, at, unit * levels)
                elif indentation(line).startswith(unit * -levels):
                    yield Edit(file, at, at + len(unit) * -levels, "")
            at += len(line)

    def _java_for(self, added: list[str], holes: Names, old: Sequence[WordAt]) -> str:
        """The `+` lines as Java, with their holes filled.

        Assertions follow the file. If the `old` code was `Assert.assertTrue("why", a);`, the line
        `assertTrue(b);` becomes `Assert.assertTrue("why", b);`.
        """
        java = "\n".join(fill_line(line, holes) for line in added)
        messages = [one_line(at.text) for word, at in old if word.kind is WordKind.MESSAGE]
        calls = [*_ASSERTION.finditer(java)]

        def spelled(call: re.Match[str]) -> str:
            is_last = call.start() == calls[-1].start()
            message = f"{messages[0]}, " if messages and is_last else ""
            return self._qualifier(call[1]) + call[0] + message

        return _ASSERTION.sub(spelled, java)

    def _qualifier(self, assertion: str) -> str:
        """What the matched code writes before this assertion, such as `Assert.`; often empty."""
        own = next((word for word, _ in self._found if word.text == assertion), None)
        if own is None:
            return ""
        statement = "".join(words(self._code_of(range(own.line, own.line + 1)).text))
        qualifier = re.search(rf"[\w.]*(?={assertion}\()", statement)
        return qualifier[0] if qualifier else ""


def _matches_comment(line: str, comment: str) -> bool:
    """Whether a pattern's comment, in which `...` is any text, matches the code's."""
    return bool(re.fullmatch(".*".join(map(re.escape, line.split("..."))), comment.rstrip()))


def _has_if(line: str) -> bool:
    return any(word.text == "if" for word in words_of(line))


def _levels_closed(line: str) -> int:
    return 1 if line.lstrip().startswith("}") else 0


def _structure(line: str) -> tuple[bool, bool, int, int]:
    """The shape of a line. A line can be edited word by word only into one of the same shape.

    The shape is whether the line has code, whether it ends a statement, whether it begins with `}`,
    and how many braces it leaves open. `f(a);` and `g();` have the same shape; `if (a) {` does not.
    """
    return bool(words_of(line)), ends_statement(line), _levels_closed(line), unclosed([line])
