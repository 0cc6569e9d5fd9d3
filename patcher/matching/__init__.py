"""Patterns, the spellings that count as the same code, and the matcher. Every rule uses them.

A *pattern* is Java with *holes*, such as `$name`, and *gaps* (`...`) that stand for statements. Its
*words* are its tokens, holes, gaps and other marks. A *form* is a pattern together with the changes
that fix it, and *stock* code is code that has none of those changes. See `patcher.form`.
"""
