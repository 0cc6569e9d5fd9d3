"""`Source.uses` is a stored format: its words must read back as what they were written from."""

import pytest

from patcher.commits.meanings import UNDECLARED, Kind, Name, stored_meanings, to_store
from patcher.rewrite import Source


@pytest.mark.parametrize(
    ("words", "kinds"),
    [
        ("a local", [Kind.LOCAL]),
        ("a class of the file", [Kind.CLASS]),
        ("a field or a local", [Kind.FIELD, Kind.LOCAL]),
        (" or a local", [Kind.LOCAL]),
        ("the method f(int, long), the method f(long, int)", [Kind.METHOD, Kind.METHOD]),
        ("import java.util.*, import static a.B.*", [Kind.IMPORT, Kind.IMPORT]),
        ("in sight of `import module java.base, java.sql`", [Kind.MODULE]),
        ("whatever a person wrote", [Kind.OTHER]),
    ],
)
def test_words_are_read_and_written_back(words, kinds):
    read = stored_meanings(Source(uses={"f()": words}))
    assert [each.kind for each in read[Name("f", is_call=True)].candidates] == kinds
    assert read[Name("f")] == UNDECLARED
    assert to_store(read) == {"f()": words}
