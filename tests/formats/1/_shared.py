"""Shared code: not a rule."""

NEGATION = "!$LIST.isEmpty()"
