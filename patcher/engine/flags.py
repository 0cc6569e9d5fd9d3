"""What the command line says about rules and options. `choices` adds each tree's settings."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from patcher.engine.registry import file_names, named_rule, no_such_rule
from patcher.errors import PatcherError
from patcher.files.settings import Settings
from patcher.rule import Option, Rule

ALL = "all"
EVERY_RULE = ""
"""Among the letters by rule name, the key for a bare `--fix A`."""


class Flags(NamedTuple):
    loaded: dict[str, Rule]
    select: Sequence[str]
    ignore: Sequence[str]
    letters: Mapping[str, str]
    """The options that `--fix` chose, by the name of their rule."""
    allows_unsafe: bool
    rule_folders: Sequence[str]
    """The `--rules` flags, which a command that a message suggests must repeat."""

    @property
    def target_names(self) -> set[str]:
        return {name for rule in self.loaded.values() for name in file_names(rule)}

    @property
    def selected(self) -> set[Rule]:
        """The rules that `--select` gives by name. Each must find a file."""
        return {self.loaded[name] for name in self._named(self.select)}

    @property
    def allowed(self) -> list[Rule]:
        """The rules that `--ignore` leaves."""
        return [rule for name, rule in self.loaded.items() if name not in self.ignore]

    def rules_under(self, *settings: Settings) -> list[Rule]:
        """The rules that run on a tree, given its own settings first. `--select` wins over them."""
        if self.select:
            return [rule for rule in self.allowed if self._includes(self.select, rule)]
        return [rule for rule in self.allowed if self.runs_by_default(rule, *settings)]

    def runs_by_default(self, rule: Rule, *settings: Settings) -> bool:
        """Whether a rule runs under these settings if no flag selects or ignores any."""
        is_ignored = any(rule.name in own.ignore for own in settings[:1])
        return (rule.is_default and not is_ignored) or self.is_required(rule, settings)

    def is_required(self, rule: Rule, settings: Iterable[Settings]) -> bool:
        heeded = (each.require for each in settings if rule.name not in each.ignore)
        return any(self._includes(names, rule) for names in heeded)

    def required_by(self, settings: Settings) -> list[str]:
        """The rules that the settings name, loaded or not, unless a flag leaves them out."""
        if self.select and not self._has_all(self.select):
            return []
        return [name for name in self._named(settings.require) if name not in self.ignore]

    def is_for_every_rule(self, rule: Rule) -> bool:
        """Whether a rule gets its option from a bare `--fix A`, which was not about it alone."""
        is_bare = EVERY_RULE in self.letters and rule.name not in self.letters
        return is_bare and self.selected != {rule}

    def require_known_names(self, required: Collection[str], in_use: Collection[Rule]) -> None:
        """Fail if `--ignore` names an unknown rule, or `--fix` one that is off."""
        for name in self.ignore:
            if name not in self.loaded and name not in required:
                raise no_such_rule(self.loaded, name)
        for rule in self.allowed:
            if rule.name in self.letters and not rule.is_default and rule not in in_use:
                advice = f"add --select {rule.name}"
                raise PatcherError(f"--fix names {rule.name}, which is off: {advice}")

    def _includes(self, names: Sequence[str], rule: Rule) -> bool:
        return rule.name in names or self._has_all(names)

    def _has_all(self, names: Sequence[str]) -> bool:
        return ALL in names and ALL not in self.loaded

    def _named(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name != ALL or name in self.loaded]


def parse_flags(
    rules: dict[str, Rule],
    *,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    fix: Iterable[str] = (),
    unsafe: bool = False,
    rule_folders: Sequence[str] = (),
) -> Flags:
    """The flags as a value. Raises PatcherError for a rule or an option that does not exist."""
    for name in (name for name in select if name != ALL):
        named_rule(rules, name)
    return Flags(rules, select, ignore, _letters(fix, rules, unsafe), unsafe, rule_folders)


def _letters(fix: Iterable[str], rules: dict[str, Rule], allows_unsafe: bool) -> dict[str, str]:
    """The letters of the `--fix` flags by rule name. Each flag is `LETTER` or `RULE=LETTER`."""
    letters: dict[str, str] = {}
    for choice in fix:
        name, equals, written = choice.rpartition("=")
        letter = written.upper()
        if equals:
            allowed_option(named_rule(rules, name), letter, allows_unsafe)
        elif not any(letter in rule.options for rule in rules.values()):
            offers = "; ".join(f"{r.name}: {', '.join(r.options)}" for r in rules.values())
            raise PatcherError(f"--fix {choice}: give a letter, or RULE=LETTER ({offers})")
        earlier = letters.setdefault(name, letter)
        if earlier != letter:
            raise PatcherError(f"--fix {choice} contradicts the earlier choice of {earlier}")
    return letters


def allowed_option(rule: Rule, letter: str, allows_unsafe: bool) -> Option:
    """A rule's option of this letter. It is an error if it has none, or it is unsafe unasked."""
    if letter not in rule.options:
        offers = "".join(f"\n  {o.letter}: {o.title}" for o in rule.options.values())
        raise PatcherError(
            f"{rule.name} has no option {letter}. Choose per rule, with --fix RULE=LETTER. "
            f"Its options are:{offers}"
        )
    option = rule.options[letter]
    if option.danger and not allows_unsafe:
        raise PatcherError(
            f"option {letter} of {rule.name} is unsafe: {option.danger}. Nothing was changed. "
            f"Choose per rule, as in --fix {rule.name}={rule.recommended}, or pass --unsafe "
            f"with --fix {rule.name}={letter} if you mean it."
        )
    return option
