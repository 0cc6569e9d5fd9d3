"""Two hunks that only a blank line parts, and that both delete the same comment."""

from workshop import Workshop

OLD = """\
    open();

    // in cents

    count();
    // in cents
    pay();
"""
NEW = """\
    open();

    ring();

    thank();
"""
SOURCE = f"class Shop {{\n  void sell() {{\n{OLD}  }}\n}}\n"


def test_each_comment_goes_once(tmp_path):
    shop = Workshop(tmp_path, SOURCE)
    run = shop.new(OLD, NEW)
    assert run.status == 0, run.err
    assert shop.apply().status == 0
    assert shop.file.read_text() == SOURCE.replace(OLD, NEW)
