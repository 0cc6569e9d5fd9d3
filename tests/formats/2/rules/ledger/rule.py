"""Ledger.post adds with +=, and leaves the book open if that fails."""

from patcher.form import Change, Form, Match
from patcher.java import JavaFile, Member, Unrecognised
from patcher.rule import Finding, Rule, State, Steps
from patcher.tree import Tree

rule = Rule("ledger", file="Ledger.java", summary="the balance can overflow", about=__doc__)

EXACT = """
    - $balance += $entry.amount();
    + $balance = Math.addExact($balance, $entry.amount());
"""
REPORTED = """
    + if ($balance > Long.MAX_VALUE - $entry.amount()) {
    +   throw new IllegalStateException("the balance is too large to take this entry as well: " + $entry);
    + }
      $balance += $entry.amount();
"""
ADD = Form("$balance += $entry.amount();", changes=[Change("A", EXACT), Change("B", REPORTED)])
POST = Form(
    """
    $$$_ void post($$$_) {
      (? $book.open(); ?)
      long $balance = 0;
      ...
      for ((| Entry | Line |) $entry : $entries) {
        if ($$_) {
          $ADD
        }
      }
      $book.write(
          $balance,
          $entries.size());
      ... not($balance)
    }
    """,
    never="reset",
    ADD=ADD,
)
CLOSE = Form("$book.close();")


def method(file: JavaFile) -> Member:
    return file.only_method("post", file.body)


def addition(file: JavaFile) -> Match:
    post = POST.match(method(file))
    if not list(CLOSE.search(method(file))):
        raise Unrecognised(post.at("write"), "expected the book to be closed")
    (add,) = post.of(ADD)
    return add


@rule.detector
def detect(file: JavaFile, tree: Tree) -> Finding:
    add = addition(file)
    if add.option:
        return Finding(State.FIXED, "it cannot overflow", option=add.option)
    return Finding(State.AFFECTED, rule.summary, [add.at("+=")])


@rule.extent
def extent(file: JavaFile, tree: Tree) -> list[Member]:
    return file.named("post")


@rule.option("A", "Add exactly")
def exact(file: JavaFile, tree: Tree) -> Steps:
    """Throws an ArithmeticException."""
    return addition(file).make("A")


@rule.option("B", "Name the entry")
def reported(file: JavaFile, tree: Tree) -> Steps:
    """Says which entry did not fit."""
    return addition(file).make("B")
