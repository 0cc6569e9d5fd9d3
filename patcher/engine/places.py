"""Which code a finding rests on, which code a fix changes, and whether such places overlap."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.java import JavaFile, Member, Place
from patcher.rule import Finding


class ChangedMembers(NamedTuple):
    old: list[Member]
    """Those that go or change, as they were."""
    new: list[Member]
    """Those that come or change, as they are now."""


@lru_cache(maxsize=64)
def changed_members(before: JavaFile, after: JavaFile) -> ChangedMembers:
    """Compare two versions of a file. A class counts by its header."""
    was = {member: (member.owner, member.own_code.text) for member in before.outline}
    now = {member: (member.owner, member.own_code.text) for member in after.outline}
    gained = Counter(now.values())
    gained.subtract(was.values())
    old = [member for member, code in was.items() if gained[code] < 0]
    new = [member for member, code in now.items() if gained[code] > 0]
    return ChangedMembers(old, new)


def deciding_code(finding: Finding, target: Target, sources: Sources) -> list[Place]:
    """The code that an `unknown` rests on. Where the rule cannot say, all of its files."""
    files = [file for path in target.files if (file := sources.follow(path))]
    return list(finding.rests_on) or [Place(file, 0, len(file.text)) for file in files]


def overlap(some: Iterable[Place], others: Sequence[Place]) -> bool:
    """Places that only meet count too: two insertions at one offset have no order."""
    return any(
        a.file is b.file and a.start <= b.end and b.start <= a.end for a in some for b in others
    )
