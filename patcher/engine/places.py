"""Which code a finding rests on, and whether two pieces of work touch the same code."""

from collections.abc import Iterable, Sequence

from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.java import Place
from patcher.rule import Finding


def deciding_code(finding: Finding, target: Target, sources: Sources) -> list[Place]:
    """The code that an `unknown` rests on. Where the rule cannot say, all of its files."""
    files = [file for path in target.files if (file := sources.follow(path))]
    return list(finding.rests_on) or [Place(file, 0, len(file.text)) for file in files]


def overlap(some: Iterable[Place], others: Sequence[Place]) -> bool:
    """Places that only meet count too: two insertions at one offset have no order."""
    return any(
        a.file is b.file and a.start <= b.end and b.start <= a.end for a in some for b in others
    )
