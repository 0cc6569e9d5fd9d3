"""What the CheckIndex rules share."""

from collections.abc import Iterable

from patcher.form import Match
from patcher.java import Node, Place, Unrecognised
from patcher.rule import Decline, Rule

REPORTS = "https://github.com/shbhar/lucene-ai-bug-hunt/blob/main/bugs"
FIND_DAMAGE = "findDamage"
"""The method that unchecked-segment adds, and calls for each segment that has failed."""
LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
TRIES = ("try_statement", "try_with_resources_statement")

# Before 8.11 there are no threads: one loop opens each segment, and keeps it if it is sound.
ONE_THREAD = """
    for (int $i = 0; $i < $$_; $i++) {
      SegmentCommitInfo $info = $commit.info($i);
      ... any
      try {
        ... any
        $_ = new SegmentReader($info, $$$_);
        ... any
      } catch (Throwable $_) { ... any } (? finally { ... any } ?)
      ... any
      $_.newSegments.add($info.clone());
    }
"""
THREAD_CLASSES = "ExecutorService Executor Executors ForkJoinPool CompletableFuture Future"


def check_index_rule(
    name: str, *, summary: str, about: str | None, reports: str = "", is_stricter: bool = False
) -> Rule:
    """A new rule for CheckIndex.java, whose text links to the reports with these numbers.

    It is off until chosen: it changes a production class, and no committer has triaged its bug.
    """
    links = "".join(f"\nReport: {REPORTS}/LFV-{number}.html" for number in reports.split())
    return Rule(
        name,
        file="CheckIndex.java",
        summary=summary,
        about=f"{about}{links}",
        default=False,
        caution=exorcise_caution("that fails the stricter check") if is_stricter else "",
    )


def exorcise_caution(which: str) -> str:
    """The caution of a fix that makes more segments fail."""
    return (
        f"-exorcise now drops a segment {which}, even if its documents are readable, "
        "unless you also apply unchecked-segment, which keeps it"
    )


def require_none(site: Match, places: Iterable[Place], what: str) -> None:
    """Raise Unrecognised if one of the places is outside the patch's lines."""
    if other := next((place for place in places if not site.owns(place)), None):
        raise Unrecognised(other, f"in {site.member.name}, did not expect {what}")


def decline_for(places: Iterable[Place], what: str) -> None:
    """Raise Decline if there is any place. The reason is its line number, and then `what`."""
    if place := next(iter(places), None):
        raise Decline(f"line {place.line} {what}")


def node_at(site: Match, place: Place, kind: str) -> Node:
    """The innermost node of this kind that holds the start of a place in the site's method."""
    return [n for n in site.member.node.all(kind) if n.start <= place.start < n.end][-1]


def catching_tries(node: Node) -> list[Node]:
    """The `try` statements that may catch what this node throws."""
    around = (each for each in node.ancestors(*TRIES) if node in each["body"])
    return [each for each in around if any(c.kind == "catch_clause" for c in each.children)]
