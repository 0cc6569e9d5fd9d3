"""Which rules run, and with which option: the flags, and below them `patcher.toml`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from patcher.console import plain, warn
from patcher.engine.registry import named_rule, no_such_rule
from patcher.errors import FileError, PatcherError, relative
from patcher.files.origin import Origin
from patcher.files.settings import SETTINGS_FILE, Acceptance, Settings, parse_settings
from patcher.files.targets import Target
from patcher.rule import Finding, Option, Rule

# Among the letters by rule name, the key for a bare `--fix A`.
_EVERY_RULE = ""
ALL = "all"


class TreeChoices(NamedTuple):
    """The flags, completed by one tree's own settings."""

    rules: Sequence[Rule]
    letters: Mapping[str, str]
    """The options that were chosen, by the name of their rule."""
    allows_unsafe: bool
    accepted: Sequence[Acceptance] = ()

    def is_named(self, rule: Rule) -> bool:
        """Whether an option was chosen for this very rule."""
        return rule.name in self.letters

    def letter(self, rule: Rule) -> str | None:
        """The letter that was chosen for this rule, if any."""
        return self.letters.get(rule.name) or self.letters.get(_EVERY_RULE)

    def option(self, rule: Rule, finding: Finding) -> Option:
        """The option for an open finding. By default, a half-made fix is finished as it began."""
        if letter := self.letter(rule):
            return _allowed_option(rule, letter, self.allows_unsafe)
        return begun_option(rule, finding) or rule.options[rule.recommended]


class _RuleList(NamedTuple):
    """A list of rules, as `--select` and `require` give it."""

    named: Sequence[str]
    has_all: bool

    @property
    def is_empty(self) -> bool:
        return not (self.named or self.has_all)


class Choices:
    """The flags of one run, and each tree's settings as they are read."""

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
        self.target_names = {name for rule in rules.values() for name in file_names(rule)}
        self._select = self._names(select)
        self.selected = {named_rule(rules, name) for name in self._select.named}
        """The rules that `--select` gives by name. Each must find a file."""
        self._ignored = list(ignore)
        self.rules = self._running(self._select)
        """The rules that run where a tree has no settings."""
        self._flags = TreeChoices(self.rules, _letters(fix, rules, unsafe), unsafe)
        self._use_settings = use_settings
        self._settings: dict[tuple[Origin, Path], Settings] = {}
        self._by_tree: dict[tuple[Origin, Path, tuple[Path, ...]], TreeChoices] = {}
        self._known_names = set(rules)
        """The names of the loaded rules, and of the rules that some tree requires."""
        self._warned_of: set[str] = set()

    def select_instead(self, select: Iterable[str]) -> None:
        """From now on, choose as if `--select` had given these names."""
        self._select = self._names(select)
        self.selected = {named_rule(self.loaded, name) for name in self._select.named}
        self.rules = self._running(self._select)
        self._flags = self._flags._replace(rules=self.rules)
        self._by_tree.clear()

    def for_target(self, target: Target, origin: Origin) -> TreeChoices:
        return self.for_tree(target.root, origin, target.other_settings)

    def for_tree(self, root: Path, origin: Origin, others: tuple[Path, ...] = ()) -> TreeChoices:
        """One tree's choices. `others` are the folders around its files with more settings."""
        if not self._use_settings:
            return self._flags
        if (origin, root, others) not in self._by_tree:
            own, *around = (self.settings(folder, origin) for folder in (root, *others))
            self._warn_of_unknown_names(own)
            self._warn_of_misplaced_keys(own, around)
            self._by_tree[origin, root, others] = self._completed_by(own, around)
        return self._by_tree[origin, root, others]

    def settings(self, folder: Path, origin: Origin) -> Settings:
        if (origin, folder) not in self._settings:
            path = folder / SETTINGS_FILE
            settings = parse_settings(path, origin.read(path) if self._use_settings else None)
            self._known_names.update(settings.require)
            self._settings[origin, folder] = settings
        return self._settings[origin, folder]

    def lend_settings(self, owner: Path, borrower: Path, origin: Origin) -> None:
        """Make one folder's settings count for another tree."""
        self._settings[origin, borrower] = self.settings(owner, origin)

    def required(self, folder: Path, origin: Origin) -> list[str]:
        """The rules that a folder's settings name, loaded or not, unless a flag leaves them out."""
        named = self._names(self.settings(folder, origin).require).named
        if self._select.named and not self._select.has_all:
            return []
        return [name for name in named if name not in self._ignored]

    def is_required(self, rule: Rule, settings: Settings) -> bool:
        require = self._names(settings.require)
        return rule.name in require.named or (require.has_all and rule.name not in settings.ignore)

    def runs_without_flags(self, rule: Rule, own: Settings, around: Sequence[Settings]) -> bool:
        """Whether a rule runs under these settings if no flag selects or ignores any."""
        is_on = rule.is_default and rule.name not in own.ignore
        return is_on or any(self.is_required(rule, settings) for settings in (own, *around))

    def require_known_names(self) -> None:
        """Fail if `--ignore` names an unknown rule, or `--fix` one that is off."""
        for name in self._ignored:
            if name not in self._known_names:
                raise no_such_rule(self.loaded, name)
        for rule in filter(self._flags.is_named, self.loaded.values()):
            if not rule.is_default and rule not in self.in_use() and rule.name not in self._ignored:
                raise PatcherError(
                    f"--fix names {rule.name}, which is off: add --select {rule.name}"
                )

    def in_use(self) -> list[Rule]:
        """The rules that run on at least one of the trees that were looked at."""
        trees = self._by_tree.values() or [self._flags]
        running = {rule for tree in trees for rule in tree.rules}
        return [rule for rule in self.loaded.values() if rule in running]

    def ignored_by_settings(self) -> list[Rule]:
        """The rules that the flags would run, but that each tree's settings ignore."""
        running = set(self.in_use())
        return [rule for rule in self.rules if rule not in running]

    def off(self) -> list[Rule]:
        """The optional rules that did not run, and that `--select all` would run."""
        running = self.in_use()
        optional = (rule for rule in self.loaded.values() if not rule.is_default)
        return [rule for rule in optional if rule not in running and rule.name not in self._ignored]

    def is_named_by_flag(self, rule: Rule) -> bool:
        """Whether a `--fix RULE=LETTER` flag chose this rule's option."""
        return self._flags.is_named(rule)

    def is_for_every_rule(self, rule: Rule) -> bool:
        """Whether a rule gets its option from a bare `--fix A`, which was not about it alone."""
        is_bare = _EVERY_RULE in self._flags.letters and not self._flags.is_named(rule)
        return is_bare and self.selected != {rule}

    def _names(self, written: Iterable[str]) -> _RuleList:
        """Split a list of rule names into those that name a rule, and whether it has `all`."""
        names = list(written)
        named = [name for name in names if name != ALL or name in self.loaded]
        return _RuleList(named, has_all=named != names)

    def _running(self, chosen: _RuleList) -> list[Rule]:
        """The rules that a `--select` list chooses: the default ones if it is empty."""
        defaults = chosen.is_empty
        return [
            rule
            for name, rule in self.loaded.items()
            if chosen.has_all or name in chosen.named or (defaults and rule.is_default)
            if name not in self._ignored
        ]

    def _completed_by(self, settings: Settings, around: Sequence[Settings]) -> TreeChoices:
        """A tree's choices: those of the flags, and for the rest those of its settings."""
        if not self._select.is_empty:  # `--select` wins over the file's `ignore` and `require`
            rules = self.rules
        else:
            allowed = (rule for name, rule in self.loaded.items() if name not in self._ignored)
            rules = [rule for rule in allowed if self.runs_without_flags(rule, settings, around)]
            for name, _ in settings.fix:
                is_off = name in self.loaded and self.loaded[name] not in rules
                if is_off and name not in (*settings.ignore, *self._ignored):
                    self._warn_once(settings, f"rule {name} has an option, but is not in require")
        letters = dict(self._flags.letters)
        for each in (*superprojects(settings, around), settings):
            letters |= self._letters_in(each, rules)
        return TreeChoices(rules, letters, self._flags.allows_unsafe, settings.accepted)

    def _letters_in(self, settings: Settings, running: Sequence[Rule]) -> dict[str, str]:
        """The settings' option letters by rule, for the running rules that no flag decides."""
        letters = {}
        for name, written in settings.fix:
            rule = self.loaded.get(name)
            if not rule:
                continue
            option = rule.options.get(written.upper())
            if not option:
                cause = f"{name} has no option {written!r}; it has {', '.join(rule.options)}"
                raise FileError(settings.path, cause)
            if rule not in running or self._flags.letter(rule):
                continue
            if option.danger and not self._flags.allows_unsafe:
                cause = f"option {option.letter} of {name} is unsafe: {option.danger}"
                raise FileError(settings.path, f"{cause}. Only --unsafe can allow it.")
            letters[name] = option.letter
        return letters

    def _warn_of_unknown_names(self, settings: Settings) -> None:
        accepted = [entry.rule for entry in settings.accepted]
        for name in [*settings.ignore, *dict(settings.fix), *accepted]:
            if name not in self._known_names:
                self._warn_once(settings, f"rule {name} is not loaded")

    def _warn_of_misplaced_keys(self, own: Settings, around: Sequence[Settings]) -> None:
        for settings in around:
            is_below_root = settings.path.is_relative_to(own.path.parent)
            if is_below_root and (settings.ignore or settings.fix or settings.accepted):
                advice = f"move the rest to {relative(own.path)}"
                self._warn_once(settings, f"only require counts below the top of a tree; {advice}")

    def _warn_once(self, settings: Settings, warning: str) -> None:
        line = plain(f"warning: {relative(settings.path)}: {warning}")
        if line not in self._warned_of:
            self._warned_of.add(line)
            warn(line)


def superprojects(own: Settings, around: Sequence[Settings]) -> list[Settings]:
    """The settings above a submodule, outermost first. They have the options that it lacks."""
    above = (each for each in around if each.path.parent in own.path.parent.parents)
    return sorted(above, key=lambda each: len(each.path.parts))


def _letters(fix: Iterable[str], rules: dict[str, Rule], allows_unsafe: bool) -> dict[str, str]:
    """The letters of the `--fix` flags by rule name. Each flag is `LETTER` or `RULE=LETTER`."""
    letters: dict[str, str] = {}
    for choice in fix:
        name, equals, written = choice.rpartition("=")
        letter = written.upper()
        if equals:
            _allowed_option(named_rule(rules, name), letter, allows_unsafe)
        elif not any(letter in rule.options for rule in rules.values()):
            offers = "; ".join(f"{r.name}: {', '.join(r.options)}" for r in rules.values())
            raise PatcherError(f"--fix {choice}: give a letter, or RULE=LETTER ({offers})")
        earlier = letters.setdefault(name, letter)
        if earlier != letter:
            raise PatcherError(f"--fix {choice} contradicts the earlier choice of {earlier}")
    return letters


def _allowed_option(rule: Rule, letter: str, allows_unsafe: bool) -> Option:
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


def begun_option(rule: Rule, finding: Finding) -> Option | None:
    """The safe option that a finding's file already has, in whole or in part."""
    option = rule.options.get(finding.option or "")
    return option if option and not option.danger else None


def file_names(rule: Rule) -> set[str]:
    """The names of all the files that a rule runs on."""
    return {rule.file, *(PurePosixPath(path).name for path in rule.paths)}
