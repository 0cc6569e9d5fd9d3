"""What `patcher.toml` must say for a plain `check` to guard a run's fixes, as they were made."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.console import plain
from patcher.engine.choices import option_settings
from patcher.engine.jobs import detect
from patcher.engine.plan import Planner
from patcher.engine.result import Result
from patcher.errors import FileError, PatcherError, relative
from patcher.files import git, submodules
from patcher.files.settings import SETTINGS_FILE, Settings
from patcher.files.targets import Target
from patcher.files.writer import Replacement
from patcher.rule import Rule, State


class Saved(NamedTuple):
    files: list[Replacement]
    report: list[str]
    warnings: list[str]
    """One for each option that could not be recorded."""
    settled: list[Result]
    """Files that were fixed with another option than the old settings named."""


class Saver:
    def __init__(self, planner: Planner, flag_folders: Collection[Path]) -> None:
        """`flag_folders` hold the rules that only `--rules` has loaded."""
        self._sources = planner.sources
        self._choices, self._flags = planner.choices, planner.choices.flags
        self._origin = planner.sources.origin
        self._flag_folders = flag_folders

    def reminder(self, results: Sequence[Result]) -> list[str]:
        """For a run without `--save`, a list of one line if the settings lack its fixes."""
        unsaved = dict.fromkeys(name for result in results if (name := self._unsaved(result)))
        if not unsaved:
            return []
        return [
            f"A plain `check` will not guard {plain(', '.join(unsaved))}; "
            f"run this again with --save to record that in {SETTINGS_FILE}."
        ]

    def plan(self, results: Sequence[Result]) -> Saved:
        """The new settings of each tree, and of each superproject. Nothing is written yet."""
        saved = Saved([], [], [], [])
        own: dict[Path, list[Result]] = {}
        for result in (result for result in results if result.has_file):
            own.setdefault(result.target.root, []).append(result)
        in_submodules: dict[Path, list[Result]] = {}
        for root, within in own.items():
            self._require_savable(root, within)
            if superproject := _superproject(within[0].target):
                in_submodules.setdefault(superproject, []).extend(within)
        for root in own | in_submodules:
            settings = self._choices.settings_in(root)
            self._plan_tree(settings, own.get(root, []), in_submodules.get(root, []), saved)
        return saved

    def _unsaved(self, result: Result) -> str | None:
        """The rule, or `RULE=LETTER`, of a fix that is made now and that the settings lack."""
        rule, target, option = result.rule, result.target, result.option
        if not (result.repair and option) or option.danger:  # `check` reports an unsafe fix
            return None
        tree = self._choices.for_target(target)
        if not self._is_guarded(rule, tree.own, *tree.around):
            return rule.name
        letters = (_saved_letter(each, rule) for each in option_settings(tree.own, tree.around))
        if option.letter != [rule.recommended, *filter(None, letters)][-1]:
            return f"{rule.name}={option.letter}"
        return None

    def _is_guarded(self, rule: Rule, *settings: Settings) -> bool:
        """Whether a plain `check` under these settings would run the rule, or fail without it."""
        if rule.folder in self._flag_folders:  # only its name makes a run without the flag fail
            return any(rule.name in each.require for each in settings)
        return self._flags.runs_by_default(rule, *settings)

    def _require_savable(self, root: Path, results: Sequence[Result]) -> None:
        found = self._origin.search(root, self._flags.target_names, nested=False)
        searched = {each.path for each in found}
        for result in results:
            rule, target, option = result.rule, result.target, result.option
            if option and option.danger:
                raise PatcherError(
                    f"option {option.letter} of {rule.name} is unsafe, so --save cannot record it. "
                    "Nothing was changed."
                )
            if searched.isdisjoint([*target.files, *target.links]):
                cause = "it is hidden or git ignores it, so a plain `check` cannot guard it"
                raise FileError(target.found_at, f"{cause}; leave out --save")

    def _plan_tree(
        self, old: Settings, own: Sequence[Result], in_submodules: Sequence[Result], saved: Saved
    ) -> None:
        """Add one tree's new settings, with their report and warnings, to `saved`."""
        from patcher.files import settings_edits  # it loads tomlkit

        # A submodule that moves to an upstream commit has no settings of its own any more.
        needy = (r for r in in_submodules if not self._is_guarded(r.rule, Settings(old.path)))
        rules = dict.fromkeys(result.rule for result in (*own, *needy))
        names = {rule.name for rule in rules}
        new = old._replace(ignore=tuple(name for name in old.ignore if name not in names))
        require = [rule.name for rule in rules if not self._is_guarded(rule, new)]
        letters = self._new_letters(old, own, in_submodules, saved)
        new = new._replace(
            require=(*old.require, *require), fix=tuple((dict(old.fix) | letters).items())
        )
        if new != old:
            saved.files.append(settings_edits.replacement_for(new, self._origin))
            saved.report.extend(plain(f"{relative(old.path)}: {c}") for c in _changes(old, new))
        elif old != Settings(old.path):
            settings_edits.require_committable(old.path, self._origin)

    def _new_letters(
        self, old: Settings, own: Sequence[Result], in_submodules: Sequence[Result], saved: Saved
    ) -> dict[str, str]:
        """The options that the files have and the settings lack. The tree's own files decide."""
        found = {}
        rules = dict.fromkeys(result.rule for result in (*own, *in_submodules))
        for rule in (rule for rule in rules if len(rule.options) > 1):
            results = [r for r in own if r.rule is rule]
            letters = set(self._letters(results or [r for r in in_submodules if r.rule is rule]))
            # The settings hold for the files outside the paths given too.
            letters.update(
                self._other_letters(rule, old, (*own, *in_submodules), nested=not results)
            )
            if len(letters) > 1:
                # Submodules may differ, since each has its own settings.
                lines = saved.warnings if results else saved.report
                cause = f"saved no option for {rule.name}: this tree's files have different fixes"
                lines.append(plain(f"{relative(old.path)}: {cause}"))
            elif letters and (letter := letters.pop()) and letter != _saved_letter(old, rule):
                found[rule.name] = letter
                if rule.name not in self._flags.letters:
                    saved.settled.extend(r for r in results if r.finding.state is State.FIXED)
        return found

    def _letters(self, results: Sequence[Result]) -> Iterator[str | None]:
        """The option of each file that has one rule's fix after the run; None for its own fix."""
        for result in results:
            if result.repair and result.option:
                yield result.option.letter
            elif (finding := result.afterwards or result.finding).state is State.FIXED:
                yield finding.option

    def _other_letters(
        self, rule: Rule, settings: Settings, results: Sequence[Result], *, nested: bool
    ) -> Iterator[str | None]:
        """The same for the rule's other files below the settings. `nested` takes in submodules."""
        if rule.paths:
            return
        seen = {result.target.path for result in results}
        found = self._origin.search(settings.path.parent, {rule.file}, nested=nested)
        for path in {self._origin.resolve(each.path) for each in found} - seen:
            if (finding := detect(rule, path, self._sources)).state is State.FIXED:
                yield finding.option


def _superproject(target: Target) -> Path | None:
    """The outermost superproject of a target's tree, among those that the run was started from."""
    started_in = {git.current_root(), git.root_of(target.given)} - {target.root}
    above = submodules.with_superprojects(target.root) if target.is_in_git else ()
    return next((root for root in reversed([*above]) if root in started_in), None)


def _changes(old: Settings, new: Settings) -> Iterator[str]:
    """What the new settings add, and then each thing that they take away."""
    was = dict(old.fix)
    options = {name: letter for name, letter in new.fix if letter != was.get(name)}
    added = [name for name in new.require if name not in old.require]
    if added := added + [f"{name}={letter}" for name, letter in options.items()]:
        yield f"saved {', '.join(added)}"
    yield from (f"took {name} out of ignore" for name in old.ignore if name not in new.ignore)
    for name in (name for name in options if name in was):
        yield f"replaced option {was[name]} of {name} by {options[name]}"


def _saved_letter(settings: Settings, rule: Rule) -> str:
    return dict(settings.fix).get(rule.name, "").upper()
