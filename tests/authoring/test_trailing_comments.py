"""A comment that starts behind one member and runs over several lines is no part of the next."""

import pytest
from workshop import Workshop

SOURCE = """\
class Shop {
  int stock; /* counted at night,
              * by hand
              */

  int spare() {
    return stock - 1;
  }

  int all() {
    return stock;
  }
}
"""
SPARE = "  int spare() {\n    return stock - 1;\n  }\n\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [(SPARE, ""), ("int spare", "long spare")],
    ids=["removed", "changed"],
)
def test_the_member_below_it(tmp_path, old, new):
    shop = Workshop(tmp_path, SOURCE)
    run = shop.new(old, new)
    assert run.status == 0, run.err
    assert shop.apply().status == 0
    assert shop.file.read_text() == SOURCE.replace(old, new)
