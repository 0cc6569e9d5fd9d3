"""What the optional CheckIndex rules share."""

from patcher.rule import Rule

REPORTS = "https://github.com/shbhar/lucene-ai-bug-hunt/blob/main/bugs"
STRICTER = "CheckIndex is now stricter, and -exorcise deletes each segment that fails it."


def check_index_rule(
    name: str, *, summary: str, about: str | None, reports: str, is_stricter: bool = False
) -> Rule:
    """A rule that is off until chosen: it changes a production class, and no committer has
    triaged its report. `reports` has the reports' numbers."""
    links = "".join(f"\nReport: {REPORTS}/LFV-{number}.html" for number in reports.split())
    return Rule(
        name,
        file="CheckIndex.java",
        summary=summary,
        about=f"{about}{links}",
        default=False,
        caution=STRICTER if is_stricter else "",
    )
