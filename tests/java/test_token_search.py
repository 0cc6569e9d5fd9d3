import pytest

from patcher.java.tokens import TokenSearch


@pytest.mark.parametrize(
    ("run", "free", "starts"),
    [
        ("a = b ;", [], [0]),
        ("x = b ;", ["x"], [0, 4]),
        ("a x b", ["x"], []),  # a free word is no operator
        ("x a =", ["x"], []),  # it would start before the first token
        ("c = b ; x", ["x"], []),  # or end after the last
        ("d", [], []),
    ],
)
def test_a_run_is_found_whole(run, free, starts):
    search = TokenSearch(["a", "=", "b", ";", "c", "=", "b", ";"])
    assert list(search.starts(run.split(), free)) == starts
