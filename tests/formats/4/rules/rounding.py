"""Till.total rounds each line, so the errors add up."""

from patcher.java import Unrecognised
from patcher.rule import Decline, Rule

rule = Rule("rounding", file="Till.java", summary="each line is rounded", about=__doc__)


def require_one_rounding(site):
    for other in site.other_uses("round"):
        raise Unrecognised(other, "did not expect a second rounding")


def require_no_audit(site):
    if site.member.mentions("audit"):
        raise Decline("the audit would see an amount that is not rounded")


rule.patch(
    "Round once",
    """
      for (Line $line : $$_) {
    -   $sum += round($line.price());
    +   $sum += $line.price();
      }
    - return $sum;
    + return round($sum);
    """,
    before="return $_.cents();",
    needs="round",
    check=require_one_rounding,
    check_edit=require_no_audit,
)
