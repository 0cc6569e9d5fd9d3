"""Shop.total adds prices with +=, so a large order overflows without a word."""

from patcher.form import Change, Form, Match
from patcher.java import JavaFile
from patcher.rule import Finding, Rule, State, Steps
from patcher.tree import Tree

rule = Rule("overflow", file="Shop.java", summary="the total can overflow", about=__doc__)

CHECK_FIRST = """
    + if ($sum > Integer.MAX_VALUE - $price) {
    +   throw new ArithmeticException("the total is too large");
    + }
      $sum += $price;
"""
TOTAL = Form(
    """
    $$$_ int total($$$_) {
      int $sum = 0;
      for (int $price : $$_) {
        $sum += $price;
      }
      return $sum;
    }
    """,
    changes=[Change("A", CHECK_FIRST)],
)


def total(file: JavaFile) -> Match:
    return TOTAL.match(file.only_method("total", file.body))


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    match = total(file)
    if match.option:
        return Finding(State.FIXED, "it checks first", option=match.option)
    return Finding(State.AFFECTED, rule.summary, [match.at("+=")])


@rule.option("A", "Throw on overflow")
def check_first(file: JavaFile, tree: Tree) -> Steps:
    """This docstring is what `patcher explain` prints."""
    return total(file).make("A")
