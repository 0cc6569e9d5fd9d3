"""Which rules run on each tree, and with which option: the flags, and below them `patcher.toml`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.engine.flags import EVERY_RULE, Flags, allowed_option
from patcher.errors import FileError, relative
from patcher.files.settings import SETTINGS_FILE, Settings
from patcher.files.targets import SearchScope, Target
from patcher.rule import Finding, Option, Rule


class TreeChoices(NamedTuple):
    """The flags, completed by one tree's settings."""

    flags: Flags
    own: Settings
    around: Sequence[Settings]
    """The other settings above its files: in superprojects, and in folders below its root."""
    rules: Sequence[Rule]
    letters: Mapping[str, str]
    """The options that were chosen, by the name of their rule."""

    def letter(self, rule: Rule) -> str | None:
        """The letter that was chosen for this rule, if any."""
        return self.letters.get(rule.name) or self.letters.get(EVERY_RULE)

    def option(self, rule: Rule, finding: Finding) -> Option:
        """The option for an open finding. By default, a half-made fix is finished as it began."""
        if letter := self.letter(rule):
            return allowed_option(rule, letter, self.flags.allows_unsafe)
        return begun_option(rule, finding) or rule.options[rule.recommended]


class Choices:
    """The choices for all the trees of a scope. They are worked out once, and never change."""

    def __init__(self, flags: Flags, scope: SearchScope, settings: Mapping[Path, Settings]) -> None:
        self.flags, self.scope, self.settings = flags, scope, settings
        trees = [(target.root, target.other_settings) for target in scope.targets]
        self._by_tree = {
            (root, others): _choose(flags, *map(self.settings_in, (root, *others)))
            for root, others in dict.fromkeys([*((root, ()) for root in scope.roots), *trees])
        }
        running = {rule for tree in self._by_tree.values() for rule in tree.rules}
        self.in_use = [rule for rule in flags.allowed if rule in running]
        """The rules that run on at least one of the trees."""
        self.off = [rule for rule in flags.allowed if not rule.is_default and rule not in running]
        """The optional rules that do not run, and that `--select all` would run."""
        self.ignored_by_settings = [rule for rule in flags.rules_under() if rule not in running]
        self.required_names = {name for each in settings.values() for name in each.require}

    def settings_in(self, folder: Path) -> Settings:
        return self.settings.get(folder) or Settings(folder / SETTINGS_FILE)

    def for_target(self, target: Target) -> TreeChoices:
        return self._by_tree[target.root, target.other_settings]

    def rules_in(self, root: Path) -> list[Rule]:
        return self.flags.rules_under(self.settings_in(root))

    @property
    def warnings(self) -> list[str]:
        """A line for each entry of the settings that has no effect."""
        found = (each for tree in self._by_tree.values() for each in self._idle_entries(tree))
        return sorted({f"warning: {relative(path)}: {what}" for path, what in found})

    def _idle_entries(self, tree: TreeChoices) -> Iterator[tuple[Path, str]]:
        flags, own = self.flags, tree.own
        for name in [*own.ignore, *dict(own.fix), *(entry.rule for entry in own.accepted)]:
            if name not in flags.loaded and name not in self.required_names:
                yield own.path, f"rule {name} is not loaded"
        for rule in (rule for rule in flags.allowed if rule.name in dict(own.fix)):
            if not flags.select and rule not in tree.rules and rule.name not in own.ignore:
                yield own.path, f"rule {rule.name} has an option, but is not in require"
        for other in tree.around:
            is_below_root = other.path.is_relative_to(own.path.parent)
            if is_below_root and (other.ignore or other.fix or other.accepted):
                advice = f"move the rest to {relative(own.path)}"
                yield other.path, f"only require counts below the top of a tree; {advice}"


def _choose(flags: Flags, own: Settings, *around: Settings) -> TreeChoices:
    rules, letters = flags.rules_under(own, *around), dict(flags.letters)
    for settings in option_settings(own, around):
        letters |= _letters_in(settings, flags, rules)
    return TreeChoices(flags, own, around, rules, letters)


def option_settings(own: Settings, around: Sequence[Settings]) -> list[Settings]:
    """The settings whose `[fix]` counts, the weakest first: superprojects' and then the tree's."""
    above = (each for each in around if each.path.parent in own.path.parent.parents)
    return [*sorted(above, key=lambda each: len(each.path.parts)), own]


def _letters_in(settings: Settings, flags: Flags, running: Sequence[Rule]) -> dict[str, str]:
    """The settings' option letters by rule, for the running rules that no flag decides."""
    letters = {}
    for name, written in settings.fix:
        if not (rule := flags.loaded.get(name)):
            continue
        if not (option := rule.options.get(written.upper())):
            cause = f"{name} has no option {written!r}; it has {', '.join(rule.options)}"
            raise FileError(settings.path, cause)
        if rule not in running or name in flags.letters or EVERY_RULE in flags.letters:
            continue
        if option.danger and not flags.allows_unsafe:
            cause = f"option {option.letter} of {name} is unsafe: {option.danger}"
            raise FileError(settings.path, f"{cause}. Only --unsafe can allow it.")
        letters[name] = option.letter
    return letters


def begun_option(rule: Rule, finding: Finding) -> Option | None:
    """The safe option that a finding's file already has, in whole or in part."""
    option = rule.options.get(finding.option or "")
    return option if option and not option.danger else None
