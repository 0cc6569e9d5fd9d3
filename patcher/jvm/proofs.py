"""A rule's proof: `proofs/RULE/` beside its module, with Java tests and `scenarios.toml`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.engine.registry import proof_folder
from patcher.errors import FileError
from patcher.jvm.dialect import Api, render
from patcher.rule import Finding, Rule


class Scenario(NamedTuple):
    name: str
    test: str
    """`package.Class#method`"""
    passed: str
    failed: str
    """What the table says when the test passes, and when it fails as `failure` describes."""
    failure: str
    """A regular expression. A failure whose stack trace lacks it is for another reason."""
    shows_bug: bool = False
    """It must fail before the fix. Any other scenario shows that the fix does no harm."""
    since: str = "0"
    options: Sequence[str] = ()
    misses: Sequence[str] = ()
    """The options that are known to fail it."""
    needs: Sequence[str] = ()
    """Classes of the user's tree to compile along. Without them, the scenario is left out."""

    def is_for(self, option: str) -> bool:
        return not self.options or option in self.options

    def applies(self, option: str, api: Api) -> bool:
        return api.is_at_least(self.since) and self.is_for(option)


class Proof(NamedTuple):
    folder: Path
    scenarios: list[Scenario]
    regression: str
    """The test class that `export` ships."""
    subject: str
    changes: str
    credit: str = ""
    """For the recommended option's commit message."""
    covers: str = ""
    """A regular expression. The tests say nothing about a finding whose code lacks it."""

    @classmethod
    def of(cls, rule: Rule, finding: Finding) -> Proof | None:
        path = proof_folder(rule) / "scenarios.toml"
        if not path.exists():
            return None
        try:
            fields = tomllib.loads(path.read_text("utf-8"))
            scenarios = [Scenario(**scenario) for scenario in fields.pop("scenario", [])]
            proof = cls(path.parent, scenarios, **fields)
        except (ValueError, TypeError) as error:
            raise FileError(path, str(error)) from None
        code = " ".join(node.text for node in finding.at)
        return None if finding.is_open and not re.search(proof.covers, code) else proof

    def sources(self, api: Api) -> dict[str, str]:
        """The Java tests by file name, fitted to a tree's API."""
        sources = {}
        for template in sorted(self.folder.glob("*.java")):
            try:
                sources[template.name] = render(template.read_text("utf-8"), api)
            except ValueError as error:
                raise FileError(template, str(error)) from None
        return sources

    def ships_regression(self, option: str) -> bool:
        """Whether the regression test passes with this option, and fails without it."""
        own = [s for s in self.scenarios if s.test.partition("#")[0] == self.regression]
        return any(s.shows_bug and s.is_for(option) for s in own)
