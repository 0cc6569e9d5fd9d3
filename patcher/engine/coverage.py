"""The rules that find no file. Where that may hide a bug, it is a finding or an error."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from patcher.engine.choices import Choices
from patcher.engine.jobs import Job
from patcher.engine.registry import file_names
from patcher.engine.result import Result
from patcher.files import git
from patcher.files.origin import Origin
from patcher.files.settings import SETTINGS_FILE
from patcher.files.targets import Target
from patcher.rule import Finding, Rule, State

HOW_TO_LOAD = "load its folder with --rules DIR, or once with: git config patcher.rules DIR"


def no_file(rule: Rule) -> str:
    """The message for a rule that found none of its files."""
    return f"found no file named {' or '.join(sorted(file_names(rule)))}"


def not_loaded(name: str) -> str:
    """The message for a required rule that is not loaded."""
    return f"rule {name} is required, but not loaded: {HOW_TO_LOAD}"


def unmet_requirements(choices: Choices, origin: Origin) -> dict[Path, dict[str, str]]:
    """For each folder with settings: why each rule that they require cannot run in it, by name."""
    flags, unmet = choices.flags, {}
    for folder in choices.scope.settings:
        required = flags.required_by(choices.settings_in(folder))
        found = origin.search(folder, flags.target_names) if required else ()
        present, causes = {each.path.name for each in found}, {}
        for name in required:
            if not (rule := flags.loaded.get(name)):
                causes[name] = not_loaded(name)
            elif present.isdisjoint(file_names(rule)):
                causes[name] = f"rule {name} is required, but {no_file(rule)}"
        if causes:
            unmet[folder] = causes
    return unmet


def lost_rules(jobs: Sequence[Job], choices: Choices, origin: Origin) -> Iterator[Result]:
    """An `unknown` for each generated rule that has none of its files in a whole tree."""
    for root in _whole_trees(choices.scope.given, [job.target for job in jobs], origin):
        busy = {job.rule for job in jobs if job.target.found_at.is_relative_to(root)}
        for rule in choices.rules_in(root):
            if rule.is_generated and rule not in busy:
                path = root / (rule.paths[0] if rule.paths else rule.file)
                target = Target(path, path, root, root, is_in_git=git.root_of(root) is not None)
                yield Result(rule, target, lost(rule), has_file=False)


def lost(rule: Rule) -> Finding:
    """The `unknown` finding for a generated rule that found none of its files."""
    return Finding(
        State.UNKNOWN,
        f"{no_file(rule)}, but the code may be in another class. If this tree does not need the "
        f'fix, put ignore = ["{rule.name}"] in {SETTINGS_FILE}',
    )


def _whole_trees(given: Sequence[Path], targets: Sequence[Target], origin: Origin) -> list[Path]:
    """The roots of the trees that the given paths cover in full, and not only in part."""
    trees = []
    for folder in filter(origin.is_folder, given):
        work_tree = git.root_of(folder)
        if work_tree == folder:
            trees.append(folder)
        elif not work_tree:
            inside = {target.root for target in targets if target.given == folder} or {folder}
            outermost = [root for root in inside if inside.isdisjoint(root.parents)]
            trees += sorted(outermost)
    return list(dict.fromkeys(trees))
