"""A rule's proof: a folder with Java tests and `scenarios.toml`, whose keys are the fields here."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.engine.registry import proof_folder
from patcher.errors import FileError
from patcher.jvm.dialect import Api, render
from patcher.rule import Finding, Rule, State


class Scenario(NamedTuple):
    name: str
    test: str
    """`package.Class#method`"""
    passed: str
    failed: str
    """What the report says when the test passes, and when it fails as `failure` describes."""
    failure: str
    """A regular expression. A failure whose stack trace lacks it is for another reason."""
    shows_bug: bool = False
    """It must fail before the fix. Any other scenario shows that the fix does no harm."""
    covers: str = ""
    """A regular expression. The scenario does not show a bug whose code lacks it."""
    since: str = "0"
    options: Sequence[str] = ()
    misses: Sequence[str] = ()
    """The options that are known to fail it."""
    needs: Sequence[str] = ()
    """Classes of the user's tree to compile along. Without them, the scenario is left out."""
    unknown_only: bool = False
    """It checks something that the rule itself vouches for in code that it recognises."""

    def is_for(self, option: str) -> bool:
        return not self.options or option in self.options


class Wording(NamedTuple):
    """What an exported patch says of itself."""

    subject: str = ""
    changes: str = ""
    credit: str = ""


class Proof(NamedTuple):
    folder: Path
    scenarios: list[Scenario]
    option: Mapping[str, Wording]
    regression: str = ""
    """The test class that `export` ships."""
    subject: str = ""
    changes: str = ""
    """These two are for an option that has none of its own."""
    credit: str = ""
    """For the recommended option's commit message."""
    covers: str = ""
    """A regular expression. The tests say nothing about a finding whose code lacks it."""
    since: str = "0"
    """The first Lucene version that has the bug."""

    @classmethod
    def of(cls, rule: Rule) -> Proof | None:
        path = proof_folder(rule) / "scenarios.toml"
        if not path.exists():
            return None
        try:
            fields = tomllib.loads(path.read_text("utf-8-sig"))
            scenarios = [Scenario(**scenario) for scenario in fields.pop("scenario", [])]
            options = {letter: Wording(**w) for letter, w in dict(fields.pop("option", {})).items()}
            proof = cls(path.parent, scenarios, options, **fields)
            for pattern in [proof.covers, *(p for s in scenarios for p in (s.failure, s.covers))]:
                re.compile(pattern)
            for version in [proof.since, *(scenario.since for scenario in scenarios)]:
                if not re.fullmatch(r"\d+(\.\d+)*", version):
                    raise ValueError(f"since = {version!r} is no version")
        except (ValueError, TypeError, re.error) as error:
            raise FileError(path, str(error)) from None
        return proof

    def speaks_of(self, finding: Finding) -> bool:
        if is_unrecognised(finding):
            # Its place is only the first that differs, so a proof of some places is not enough.
            return not self.covers
        return _is_covered(finding, self.covers)

    def scenarios_for(self, finding: Finding, option: str, api: Api) -> list[Scenario]:
        return [
            s._replace(shows_bug=s.shows_bug and _is_covered(finding, s.covers))
            for s in self.scenarios
            if s.is_for(option) and api.is_at_least(s.since)
            if is_unrecognised(finding) or not s.unknown_only
        ]

    def sources(self, api: Api, option: str | None = None) -> dict[str, str]:
        """The Java tests by file name, fitted to a tree's API and, for export, to one option."""
        sources = {}
        for template in sorted(self.folder.glob("*.java")):
            try:
                sources[template.name] = render(template.read_text("utf-8-sig"), api, option)
            except ValueError as error:
                raise FileError(template, str(error)) from None
        return sources

    def ships_regression(self, finding: Finding, option: str) -> bool:
        """Whether the regression test passes with this option, and fails without it."""
        own = [s for s in self.scenarios if s.test.partition("#")[0] == self.regression]
        return any(s.shows_bug and s.is_for(option) and _is_covered(finding, s.covers) for s in own)

    def wording(self, rule: Rule, option: str) -> Wording:
        own = self.option.get(option, Wording())
        credit = self.credit if option == rule.recommended else ""
        return Wording(
            own.subject or self.subject, own.changes or self.changes, own.credit or credit
        )


def is_unrecognised(finding: Finding) -> bool:
    return finding.state in (State.UNKNOWN, State.ACCEPTED)


def _is_covered(finding: Finding, pattern: str) -> bool:
    return not finding.is_bug or bool(re.search(pattern, " ".join(p.text for p in finding.at)))
