"""Where patcher's own code, rules and goldens are."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# `rules/` and `golden/` are inside the package in a wheel, and beside it in a checkout.
BUNDLE = PACKAGE if (PACKAGE / "rules").is_dir() else PACKAGE.parent
BUILT_IN = BUNDLE / "rules"
