"""Which rules run, and with which option: `--select`, `--ignore`, `--fix` and `--unsafe`."""

from collections.abc import Iterable

from patcher.engine.registry import named_rule
from patcher.errors import PatcherError
from patcher.rule import Finding, Option, Rule

_EVERY_RULE = ""


class Choices:
    def __init__(
        self,
        rules: dict[str, Rule],
        *,
        select: Iterable[str] = (),
        ignore: Iterable[str] = (),
        fix: Iterable[str] = (),
        unsafe: bool = False,
    ) -> None:
        selected = {named_rule(rules, name) for name in select} or set(rules.values())
        selected -= {named_rule(rules, name) for name in ignore}
        self.rules = [rule for rule in rules.values() if rule in selected]
        self.target_names = {rule.file for rule in rules.values()}
        self._unsafe = unsafe
        self._letters: dict[str, str] = {}
        for choice in fix:
            name, equals, letter = choice.rpartition("=")
            letter = letter.upper()
            if equals:
                self._checked(named_rule(rules, name), letter)
            elif not any(letter in rule.options for rule in rules.values()):
                offers = "; ".join(f"{r.name}: {', '.join(r.options)}" for r in rules.values())
                raise PatcherError(f"--fix {choice}: give a letter, or RULE=LETTER ({offers})")
            if (earlier := self._letters.setdefault(name, letter)) != letter:
                raise PatcherError(f"--fix {choice} contradicts the earlier choice of {earlier}")

    def is_named(self, rule: Rule) -> bool:
        return rule.name in self._letters

    def letter(self, rule: Rule) -> str | None:
        """The letter that `--fix` gives this rule, if any."""
        return self._letters.get(rule.name) or self._letters.get(_EVERY_RULE)

    def option(self, rule: Rule, finding: Finding) -> Option:
        """The option for an open finding. By default, a half-made fix is finished as it began."""
        if letter := self.letter(rule):
            return self._checked(rule, letter)
        return begun(rule, finding) or rule.options[rule.recommended]

    def _checked(self, rule: Rule, letter: str) -> Option:
        if letter not in rule.options:
            offers = "".join(f"\n  {o.letter}: {o.title}" for o in rule.options.values())
            raise PatcherError(
                f"{rule.name} has no option {letter}. Choose per rule, with --fix RULE=LETTER. "
                f"Its options are:{offers}"
            )
        option = rule.options[letter]
        if option.danger and not self._unsafe:
            raise PatcherError(
                f"option {letter} of {rule.name} is unsafe: {option.danger}. Nothing was changed. "
                f"Choose per rule, as in --fix {rule.name}={rule.recommended}, or pass --unsafe "
                f"with --fix {rule.name}={letter} if you mean it."
            )
        return option


def begun(rule: Rule, finding: Finding) -> Option | None:
    """The safe option that a finding's file already has, in whole or in part."""
    option = rule.options.get(finding.option or "")
    return option if option and not option.danger else None
