"""Which local a name means, as rules ask it through `Node`."""

from pathlib import Path

from patcher.java import JavaFile

SOURCE = """
class Shop {
  void sell(int count) {
    { int due = 1; pay(due); }
    pay(due);
    for (int due = 2; ; ) {
      due = 3;
      this.due(this.due, count);
      new Till() { void ring(int due) { pay(due); } };
    }
  }
}
"""


def values(name):
    (method,) = JavaFile(Path("Shop.java"), SOURCE).methods()
    return [[value.text for value in use.values] for use in method.uses(name)]


def test_a_name_means_the_local_that_is_in_scope():
    first_block, field, loop = [["1"]] * 2, [[]], [["2", "3"]] * 2
    behind_this, inner_parameter = [[]] * 2, [[]] * 2
    assert values("due") == first_block + field + loop + behind_this + inner_parameter


def test_a_parameter_has_no_known_values():
    assert values("count") == [[], []]
