"""Names as text."""

import re


def simple_name(qualified: str) -> str:
    """`List` for `java.util.List`."""
    return qualified.rpartition(".")[2]


def name_pattern(name: str, *, is_bare: bool) -> str:
    """A regular expression for a whole name. A bare one does not stand behind a dot."""
    before = r"(?<![\w$.])" if is_bare else r"(?<![\w$])"
    return rf"{before}{re.escape(name)}(?![\w$])"
