"""Turn a pattern's words into the steps that the matcher follows.

The syntax is in `patcher.form`. Spellings that mean the same in every rule are added here.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from patcher.java.tokens import TOKEN, is_name

ASSERTIONS = ("assertEquals", "assertTrue", "assertFalse", "assertNull", "assertNotNull")
_MARKS = r"\([|?*]|[|?*]\)|\.\.\.(?: any)?(?: not\([^)]*\))?"
_WORD = re.compile(f"{_MARKS}|{TOKEN}")
_QUALIFIER = "(? (? org . junit . ?) Assert . ?)"
_MESSAGE = '(? "..." , ?)'


class Kind(Enum):
    JAVA = auto()
    """A token, or another spelling of it."""
    EXACT = auto()
    """A token that no other spelling will do for."""
    NAME = auto()
    RUN = auto()
    MESSAGE = auto()
    GAP = auto()
    FORK = auto()
    ENTER = auto()
    LEAVE = auto()
    END = auto()


_TOKENS = (Kind.JAVA, Kind.EXACT)


class Word(NamedTuple):
    kind: Kind
    text: str
    line: int = 0
    column: int = 0


class Scope(NamedTuple):
    """What the steps of one form share."""

    lines: Sequence[str] = ()
    never: frozenset[str] = frozenset()
    """Words and holes that no statement in between may name."""
    spelled: frozenset[str] = frozenset()
    """The holes and variables that the form, or one around it, names."""
    is_exact: bool = False
    """If so, the tokens must follow each other with nothing in between."""
    is_changed: bool = False
    """Whether this is the form as a fix leaves it."""


class Step:
    """One thing to match. Then comes `next` or, at a fork, any of the `branches`."""

    branches: Sequence["Step"] = ()
    is_optional = False
    expand: Callable[[], "Step"] | None = None
    """Gives `next` on first use, so that a form is compiled only if the code gets that far."""
    label: object = None

    def __init__(self, word: Word, scope: Scope, next: "Step | None" = None) -> None:
        self.kind, self.text, self.word, self.scope = word.kind, word.text, word, scope
        self.is_token = word.kind in _TOKENS
        self.next = next


Part = Word | Callable[[Step, Scope], Step]
"""A word, or a nested form: given the step that follows it, it gives its first."""


@cache
def words_of(line: str, number: int) -> list[Word]:
    found = () if line.lstrip().startswith(("//", "/*")) else _WORD.finditer(line)
    return [Word(_kind(each[0]), each[0], number, each.start()) for each in found]


@cache
def _kind(text: str) -> Kind:
    if text in ("(|", "|", "|)", "(?", "?)", "(*", "*)"):
        return Kind.FORK
    if text[0] == "$":
        return Kind.RUN if text[1] == "$" else Kind.NAME
    if text.startswith("..."):
        return Kind.GAP
    return Kind.MESSAGE if text.endswith('..."') else Kind.JAVA


def link(parts: Sequence[Part], scope: Scope, then: Step | None = None) -> Step:
    """The first step of these parts. By default, the pattern ends with them."""
    step = then or Step(Word(Kind.END, ""), scope)
    groups: list[tuple[Step, Step]] = []  # a fork, and where each of its branches leads
    for part in reversed([*_with_other_spellings(parts)]):
        if not isinstance(part, Word):
            step = part(step, scope)
        elif part.kind is not Kind.FORK:
            step = Step(part, scope, step)
            if groups:
                step.is_optional = any(fork.text != "|)" for fork, _ in groups)
        elif part.text.endswith(")"):
            fork = Step(part, scope)
            fork.branches = [] if part.text == "|)" else [step]
            step = fork if part.text == "*)" else step
            groups.append((fork, step))
        else:
            groups[-1][0].branches = [step, *groups[-1][0].branches]
            step = groups[-1][1] if part.text == "|" else groups.pop()[0]
    return step


def _with_other_spellings(parts: Sequence[Part]) -> Iterator[Part]:
    """Allow `Assert.` before an assertion, a message in it, and `var` for a local's type."""
    texts = [part.text if isinstance(part, Word) else "" for part in parts] + ["", ""]
    takes_message = False
    for at, part in enumerate(parts):
        if not isinstance(part, Word) or part.kind is not Kind.JAVA:
            takes_message = False
            yield part
        elif part.text in (*ASSERTIONS, "fail") and texts[at - 1] != "." and texts[at + 1] == "(":
            takes_message = part.text != "fail"
            yield from (*words_of(_QUALIFIER, part.line), part)
        elif takes_message:
            takes_message = False
            yield from (part, *words_of(_MESSAGE, part.line))
        elif texts[at + 2] in ("=", ":") and is_name(part.text) and is_name(texts[at + 1]):
            opening, *rest = words_of("(| | var |)", part.line)
            yield from (opening, part, *rest)
        else:
            yield part
