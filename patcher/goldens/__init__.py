"""What each option must produce. Goldens only ever check: no fix is read from one."""

from collections.abc import Sequence
from typing import NamedTuple

from patcher.engine.choices import Choices
from patcher.engine.flags import parse_flags
from patcher.engine.plan import Planner
from patcher.engine.result import Result
from patcher.files.change import ChangedFile
from patcher.files.sources import Sources
from patcher.files.targets import SearchScope, Target
from patcher.rule import Rule


class GoldenResult(NamedTuple):
    rule: Rule
    subject: str
    difference: str | None = None
    """None if the golden matches."""


def run_option(
    rule: Rule, letter: str, targets: Sequence[Target], sources: Sources
) -> tuple[list[Result], list[ChangedFile]]:
    fix = [f"{rule.name}={letter}"]
    flags = parse_flags({rule.name: rule}, select=[rule.name], fix=fix, unsafe=True)
    return Planner(Choices(flags, SearchScope(targets), settings={}), sources).fix_together()
