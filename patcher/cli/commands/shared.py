"""What the commands that run rules have in common."""

import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from patcher.cli.reports import full_message, labelled
from patcher.console import plain, warn
from patcher.engine import coverage
from patcher.engine.choices import Choices
from patcher.engine.flags import Flags, parse_flags
from patcher.engine.judge import HOW_TO_SWITCH, already_fixed
from patcher.engine.plan import Planner
from patcher.engine.registry import load_rules
from patcher.engine.result import Result
from patcher.errors import FileError, PatcherError
from patcher.files.change import ChangedFile
from patcher.files.git_config import configured_rules
from patcher.files.settings import SETTINGS_FILE, read_settings
from patcher.files.sources import Sources
from patcher.files.targets import SearchScope, Target, find_scope, resolve_given, settings_folders
from patcher.files.unpacked import Unpacked
from patcher.rule import Rule, State
from patcher.tree import Tree


def rule_folders(args: Namespace) -> list[str]:
    """The folders to load rules from: those in git's config, and those of `--rules`."""
    if args.rules and args.command in ("new", "golden"):  # these write only where they are told
        return list(args.rules)
    return [*configured_folders(args), *args.rules]


def configured_folders(args: Namespace) -> list[str]:
    """The rule folders in git's config, for the repositories that the command is about."""
    paths = getattr(args, "paths", None) or [getattr(args, "path", None) or "."]
    given = [resolve_given(path) for path in paths]
    # A link and the file that it leads to may be in two repositories.
    configured = configured_rules([*given, *(Path(os.path.realpath(path)) for path in given)])
    for folder in configured:
        if args.command != "new" and not os.path.isdir(folder):
            raise PatcherError(f"git config patcher.rules names {folder}, which is not a folder")
    return configured


def flags_from(args: Namespace) -> Flags:
    return parse_flags(
        load_rules(rule_folders(args)),
        select=args.select,
        ignore=args.ignore,
        fix=args.fix,
        unsafe=args.unsafe,
        rule_folders=args.rules,
    )


def choice_flags(args: Namespace) -> list[str]:
    """The flags that make another command choose the same rules and options."""
    flags = ["--select", ",".join(args.select)] if args.select else []
    flags += ["--ignore", ",".join(args.ignore)] if args.ignore else []
    flags += [word for choice in args.fix for word in ("--fix", choice)]
    return [*flags, "--unsafe"] if args.unsafe else flags


def planner_for_paths(paths: Sequence[str], flags: Flags, sources: Sources) -> Planner:
    """A planner for the files under these paths. It is an error if a required rule cannot run."""
    scope = find_scope(paths, flags.target_names, sources.origin)
    choices = Choices(flags, scope, read_settings(scope.settings, sources.origin))
    for folder, causes in coverage.unmet_requirements(choices, sources.origin).items():
        raise FileError(folder / SETTINGS_FILE, "\n".join(causes.values()))
    check_choices(choices)
    return Planner(choices, sources)


def planner_for_release(lucene: Path, flags: Flags) -> Planner:
    """A planner for a release's unpacked sources, under the current folder's settings."""
    origin = Unpacked()
    root, *others = folders = settings_folders(Path.cwd())
    settings = read_settings(folders, origin)
    for each in settings.values():
        if missing := [name for name in flags.required_by(each) if name not in flags.loaded]:
            raise FileError(each.path, coverage.not_loaded(missing[0]))
    targets = [
        Target(path, path, lucene, lucene, is_in_git=False, other_settings=tuple(others))
        for path, _ in origin.search(lucene, flags.target_names)
    ]
    choices = Choices(flags, SearchScope(targets, [lucene]), settings | {lucene: settings[root]})
    check_choices(choices)
    return Planner(choices, Sources(origin))


def check_choices(*runs: Choices) -> None:
    """Warn of settings that have no effect, and fail for a flag that has none in any run."""
    for warning in dict.fromkeys(warning for choices in runs for warning in choices.warnings):
        warn(plain(warning))
    required = {name for choices in runs for name in choices.required_names}
    runs[0].flags.require_known_names(required, {r for choices in runs for r in choices.in_use})


def require_within_paths(changes: Sequence[ChangedFile], planner: Planner) -> None:
    """Fail if a link would lead a write out of the paths that were given."""
    for target, before, _ in changes:
        path, given = before.path, [*planner.choices.scope.given]
        if target.located:  # all the files of one commit, whichever of them PATH names
            given += [target.root, *(place for _, place in target.located if place)]
        elif path != target.path:  # another file of the target's tree
            tree = Tree(planner.sources[target.path], planner.sources)
            given.append(tree.lucene_dir or target.path.parent)
        if not any(path.is_relative_to(folder) for folder in given):
            cause = f"a link leads to {path}, outside the given paths; name that file to fix it"
            raise FileError(target.found_at, cause)


def rules_without_files(
    paths: Sequence[str], results: Sequence[Result], planner: Planner
) -> list[Rule]:
    """The rules that found no file in the folders given. For a selected one, that is an error."""
    if not any(planner.sources.origin.is_folder(resolve_given(path)) for path in paths):
        return []
    in_use = planner.choices.in_use
    idle = planner.choices.flags.selected - {job.rule for job in planner.jobs}
    if rule := next((rule for rule in in_use if rule in idle), None):
        raise PatcherError(f"--select {rule.name}: {coverage.no_file(rule)} in {', '.join(paths)}")
    reported = {result.rule for result in results}
    return [rule for rule in in_use if rule not in reported]


def announce_options(results: Sequence[Result], flags: Flags) -> None:
    """Warn of each option that is unsafe, or may not be the one that the user meant."""
    used = dict.fromkeys((r.rule, r.option, r.chosen) for r in results if r.repair)
    for rule, option, chosen in used:
        if option and option.danger:
            warn(f"note: option {option.letter} of {rule.name} is unsafe: {option.danger}")
        elif option and option.letter not in (rule.recommended, chosen):
            warn(
                f"note: {rule.name} finishes option {option.letter}, which the file has in part, "
                f"and not the recommended {rule.recommended}"
            )
        elif option and option.drawback and flags.is_for_every_rule(rule):
            warn(
                f"note: option {option.letter} of {rule.name} {option.drawback}; "
                f"the recommended option is {rule.recommended}"
            )


def cautions(results: Sequence[Result]) -> Iterator[str]:
    """One line for each caution of the rules whose fixes are made."""
    rules_by_caution: dict[str, list[str]] = {}
    for rule in dict.fromkeys(result.rule for result in results if result.repair):
        if rule.caution:
            rules_by_caution.setdefault(rule.caution, []).append(rule.name)
    for caution, names in rules_by_caution.items():
        yield f"{', '.join(names)}: {plain(caution)}"


def report_left_alone(results: Sequence[Result], flags: Flags) -> bool:
    """Say what was not changed, and why. Returns whether that leaves a request unmet."""
    unmet = False
    for result in results:
        rule, finding, where = result.rule, result.finding, plain(result.target.shown)
        other_options = rule.options.keys() - {finding.option}
        if result.declined or not (result.repair or result.is_resolved):
            left = (
                result if result.declined else result._replace(finding=result.afterwards or finding)
            )
            warn(f"{where}: {rule.name}: {labelled(left, full_message(left, flags.rule_folders))}")
            unmet = True
        elif finding.state is State.FIXED and result.chosen in other_options:
            warn(f"{where}: {rule.name}: {already_fixed(finding)}, so left alone; {HOW_TO_SWITCH}")
    return unmet
