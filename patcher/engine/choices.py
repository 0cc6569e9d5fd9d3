"""Which rules run, and with which option: the flags, and below them `patcher.toml`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path, PurePosixPath

from patcher.console import plain, warn
from patcher.engine.registry import named_rule
from patcher.errors import FileError, PatcherError, relative
from patcher.files.origin import Origin
from patcher.files.settings import SETTINGS_FILE, Acceptance, Settings, parse_settings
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
        use_settings: bool = False,
        rule_folders: Sequence[str] = (),
    ) -> None:
        self.loaded = rules
        self.rule_folders = rule_folders
        """The `--rules` flags, which a command that a message suggests must repeat."""
        self.selected = {named_rule(rules, name) for name in select}
        self._ignored = list(ignore)
        wanted = self.selected or set(rules.values())
        self.rules = [r for r in rules.values() if r in wanted and r.name not in self._ignored]
        self.required: Sequence[str] = ()
        """The rules that the tree asks for, loaded or not, unless the flags leave them out."""
        self._known = set(rules)
        self.target_names = {name for rule in rules.values() for name in file_names(rule)}
        self.accepted: Sequence[Acceptance] = ()
        self._unsafe, self._use_settings = unsafe, use_settings
        self._by_tree: dict[tuple[Origin, Path], Choices] = {}
        self._warned: set[str] = set()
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

    def for_tree(self, top: Path, origin: Origin) -> Choices:
        """These choices, completed by the tree's own settings."""
        if not self._use_settings:
            return self
        if (origin, top) not in self._by_tree:
            path = top / SETTINGS_FILE
            self._by_tree[origin, top] = self._over(parse_settings(path, origin.read(path)))
        return self._by_tree[origin, top]

    def require_known_names(self) -> None:
        """`--ignore` may name a rule that is not loaded, if one of the trees requires it."""
        for name in self._ignored:
            if name not in self._known:
                named_rule(self.loaded, name)

    def in_use(self) -> list[Rule]:
        """The rules that run on at least one of the trees that were looked at."""
        trees = self._by_tree.values() or [self]
        return [rule for rule in self.rules if any(rule in tree.rules for tree in trees)]

    def _over(self, settings: Settings) -> Choices:
        merged, letters = copy(self), dict(settings.fix)
        merged.rules = [r for r in self.rules if self.selected or r.name not in settings.ignore]
        merged.accepted, merged._letters = settings.accepted, dict(self._letters)
        self._known.update(settings.require)
        if not self.selected:
            merged.required = [name for name in settings.require if name not in self._ignored]
        for name in (*settings.ignore, *letters, *(entry.rule for entry in settings.accepted)):
            if name not in self._known and name not in self._warned:
                self._warned.add(name)
                warn(plain(f"warning: {relative(settings.path)}: rule {name} is not loaded"))
        for rule in (self.loaded[name] for name in letters if name in self.loaded):
            if not (option := rule.options.get(letter := letters[rule.name].upper())):
                offers = ", ".join(rule.options)
                cause = f"{rule.name} has no option {letters[rule.name]!r}; it has {offers}"
                raise FileError(settings.path, cause)
            if rule in merged.rules and not self.letter(rule):
                if option.danger and not self._unsafe:
                    cause = f"option {letter} of {rule.name} is unsafe: {option.danger}"
                    raise FileError(settings.path, f"{cause}. Only --unsafe can allow it.")
                merged._letters[rule.name] = letter
        return merged

    def is_named(self, rule: Rule) -> bool:
        """Whether an option was chosen for this very rule."""
        return rule.name in self._letters

    def letter(self, rule: Rule) -> str | None:
        """The letter that was chosen for this rule, if any."""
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


def file_names(rule: Rule) -> set[str]:
    return {rule.file, *(PurePosixPath(path).name for path in rule.paths)}
