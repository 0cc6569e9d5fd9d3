"""The built-in rules, one module each. A module whose name starts with `_` is shared code."""
