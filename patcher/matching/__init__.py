"""Patterns, the spellings that count as the same code, and the matcher. Every rule uses them."""
