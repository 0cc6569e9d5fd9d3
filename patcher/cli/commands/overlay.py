import os
import tempfile
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from patcher.cli.commands.shared import (
    announce_options,
    cautions,
    flags_from,
    planner_for_release,
    report_left_alone,
)
from patcher.console import has_raw_bytes, plain, say, warn
from patcher.engine.choices import Choices
from patcher.engine.coverage import no_file
from patcher.engine.plan import Planner
from patcher.engine.result import Result
from patcher.errors import FileError, PatcherError, relative, shell_command
from patcher.files.settings import SETTINGS_FILE
from patcher.files.writer import write_files
from patcher.java import JavaFile
from patcher.jvm import jars, sealing
from patcher.jvm.jars import Jars
from patcher.jvm.jdk import Jdk, source_name
from patcher.jvm.overlay import CHECK_INDEX, Overlay
from patcher.rule import Rule
from patcher.tree import VERSION_CLASS, class_file, dotted, java_level

_SAFEGUARD = "unchecked-segment"
"""Without this rule, -exorcise drops a sound segment if its check fails for any reason."""
_TEST_CASES = (
    "org.apache.lucene.tests.util.LuceneTestCase",
    "org.apache.lucene.util.LuceneTestCase",
)


def run(args: Namespace) -> int:
    flags, output = flags_from(args), Path(args.output)
    _require_usable_name(output)
    given = _given_jars(args.classpath, output) if args.classpath else None
    is_for_server = given is not None and not any(map(given.has_class, _TEST_CASES))
    version = _release_version(args.release, given)
    jdk = Jdk(java_level(jars.parse_release(version)))

    with tempfile.TemporaryDirectory(prefix="patcher-") as folder:
        scratch = Path(folder).resolve()
        lucene = scratch / "lucene"
        release = jars.from_release(version, sources_into=lucene)
        check_index = lucene / "core/src/java" / class_file(CHECK_INDEX)
        allowed = [lucene / "test-framework"]
        planner = planner_for_release(lucene, flags)
        wanted = _requested_rules(planner.choices)
        for rule in planner.choices.ignored_by_settings:
            warn(plain(f"Left out {rule.name}: {SETTINGS_FILE} ignores it"))
        # A jar for tests must not change how the product behaves, unless it is asked to.
        found = planner.fix_each_alone()
        is_requested = any(_fix_edits(r, check_index) for r in found if r.rule in wanted)
        if is_requested or (is_for_server and not flags.select):
            allowed.append(check_index)
            flags = flags._replace(select=_select_with_safeguard(planner.choices))
            scope, settings = planner.choices.scope, planner.choices.settings
            planner = Planner(Choices(flags, scope, settings), planner.sources)

        inside = [job for job in planner.jobs if _is_within(job.target.path, allowed)]
        results, changes = planner.fix_together(inside)
        outside = [result for result in found if not _is_within(result.target.path, allowed)]
        unmet = _report_left_out(planner.choices.in_use, wanted, results, outside, check_index)
        files = [change.after for change in changes]
        if stray := [file.path for file in files if not _is_within(file.path, allowed)]:
            raise PatcherError(f"a fix also changes {stray[0].name}, which is in lucene-core")
        announce_options(results, flags)
        unmet |= report_left_alone([r for r in results if r.repair], flags)
        if not changes:
            raise PatcherError(f"no selected rule has a fix for a jar for {version}")
        _require_safeguard(results)
        _require_open_packages(files, given or release)
        if given:
            _require_same_classes(files, given, release, is_chosen=bool(args.release))

        warn(f"Compiling for Java {jdk.level} with {jdk}...")
        command = _rebuild_command(args, flags.select, version)
        own_core = [given.location_of(VERSION_CLASS)] if given else []
        overlay = Overlay(release, files, _fixes_by_file(results, files), command, own_core)
        jar = overlay.build_jar(jdk, scratch / "build")

    write_files({output: jar}, overwrite=True)
    say(f"Wrote {plain(output)} ({plain('; '.join(overlay.summary_lines))}).")
    for caution in cautions(results):
        say(caution)
    if any(file.path != check_index for file in files) and not is_for_server:
        say("For tests, put it first on the test class path.")
    if any(file.path == check_index for file in files):
        _say_how_to_check(args, release)
    return int(unmet)


def _require_usable_name(output: Path) -> None:
    name = str(output)
    if output.suffix != ".jar":
        raise FileError(output, "the output's name must end in .jar")
    for mark in (os.pathsep, f"!{os.sep}"):  # the second ends a jar's path in a resource's URL
        if mark in name:
            raise FileError(output, f"a class path cannot hold a name with `{mark}` in it")
    if plain(name) != name or has_raw_bytes(name):
        raise PatcherError(f"{plain(name)}: a printed class path cannot hold this name")


def _given_jars(words: Sequence[str], output: Path) -> Jars:
    if len(words) > 1:
        example = shell_command([os.pathsep.join(["lib/*", "plugins/NAME/*"])])
        raise PatcherError(
            f"--classpath takes one value, but got {len(words)}. "
            f"Keep the shell from expanding it, as in --classpath {example}"
        )
    for entry in jars.classpath_entries(words[0]):
        if entry.name == "*" and entry.parent.resolve() == output.parent.resolve():
            cause = f"write it outside {relative(entry.parent)}, or the server may load it too"
            raise FileError(output, cause)
        if entry.resolve() == output.resolve():
            raise FileError(output, "it is one of the jars that --classpath names")
    return jars.of_application(words[0])


def _release_version(release: str | None, given: Jars | None) -> str:
    """The version to download: `--release`, which may have a vendor's suffix, or the jars'."""
    if not given:
        if not release:
            raise PatcherError("give --classpath with your jars, or --release VERSION")
        return release
    if release and jars.parse_release(release) != given.version:
        core = relative(given.location_of(VERSION_CLASS))
        raise PatcherError(f"--release is {release}, but {core} is Lucene {dotted(given.version)}")
    return release or dotted(given.version)


def _requested_rules(choices: Choices) -> list[Rule]:
    """The rules that `--select` or the settings ask for, and not those that run by default."""
    flags, settings = choices.flags, choices.settings.values()
    return [rule for rule in choices.in_use if flags.select or flags.is_required(rule, settings)]


def _select_with_safeguard(choices: Choices) -> Sequence[str]:
    """The names to select: the rules in use, and the safeguard unless `--ignore` names it."""
    in_use = [rule.name for rule in choices.in_use]
    select = choices.flags.select or in_use
    return select if _SAFEGUARD in (*choices.flags.ignore, *in_use) else [*select, _SAFEGUARD]


def _require_safeguard(results: Sequence[Result]) -> None:
    for result in results:
        if result.rule.name == _SAFEGUARD and not result.is_resolved:
            raise PatcherError(
                f"{_SAFEGUARD} cannot be applied, so this jar's -exorcise could drop sound "
                f"segments. To build it all the same, add --ignore {_SAFEGUARD}"
            )


def _is_within(path: Path, places: list[Path]) -> bool:
    return any(map(path.is_relative_to, places))


def _fix_edits(result: Result, path: Path) -> bool:
    return bool(result.repair and path in result.repair.paths)


def _report_left_out(
    rules: Sequence[Rule],
    wanted: Sequence[Rule],
    inside: Sequence[Result],
    outside: Sequence[Result],
    check_index: Path,
) -> bool:
    """Say why each rule is not in the jar. Returns whether that leaves a request unmet."""
    unmet = False
    for result in [*inside, *outside]:
        rule, is_outside = result.rule, result in outside
        if result.repair and not is_outside:
            continue
        why = f"{result.finding.state} in this release ({result.message})"
        if is_outside and result.is_open and (result.repair or rule not in wanted):
            why += f", but {result.target.path.name} is in lucene-core, "
            if result.target.path == check_index:
                why += "and goes into the jar only if --select chooses the rule"
            else:
                why += "of which this jar can replace only CheckIndex"
        warn(plain(f"Left out {rule.name}: {why}"))
        unmet |= result.is_open and (rule in wanted or not is_outside)
    for rule in rules:
        if not any(result.rule is rule for result in [*inside, *outside]):
            why = f"{no_file(rule)} in the release's core and test framework"
            warn(plain(f"Left out {rule.name}: {why}"))
            unmet |= rule in wanted
    return unmet


def _require_open_packages(files: Sequence[JavaFile], beside: Jars) -> None:
    """Raise if Java would not let a fixed class share its package with one of these jars."""
    for path in filter(Path.is_file, beside.paths):
        with jars.open_jar(path) as jar:
            for file in files:
                if how := sealing.protection(jar, file.package.replace(".", "/")):
                    raise FileError(
                        path,
                        f"it is {how}, so Java would refuse another jar's {file.path.stem} with a "
                        "SecurityException. Use a copy that is neither signed nor sealed, "
                        "both in --classpath and when you run Java",
                    )


def _require_same_classes(
    files: Sequence[JavaFile], given: Jars, release: Jars, *, is_chosen: bool
) -> None:
    """Raise if the user's build of a fixed class is not the release's; warn if they chose it."""
    for file in files:
        name = source_name(file).removesuffix(".java").replace("/", ".")
        if given.has_class(name) and given.class_files(name) != release.class_files(name):
            location, number = given.location_of(name), dotted(given.version)
            cause = f"its {file.path.stem} is not that of {release.origin}"
            if not is_chosen:
                raise FileError(
                    location,
                    f"{cause}. For a snapshot or a vendor's build, add --release with the full "
                    f"version under which Maven has its sources. With --release {number}, the "
                    "jar hides whatever that build changed in this class",
                )
            warn(plain(f"warning: {relative(location)}: {cause}, and the jar hides its changes"))


def _fixes_by_file(results: Sequence[Result], files: Sequence[JavaFile]) -> dict[Path, list[str]]:
    return {
        file.path: [
            f"{result.rule.name} {result.option.letter}"
            for result in results
            if result.option and _fix_edits(result, file.path)
        ]
        for file in files
    }


def _say_how_to_check(args: Namespace, release: Jars) -> None:
    if args.classpath:
        others = jars.classpath_entries(args.classpath[0])
        advice = "Add the jars of any module or plugin whose codec the index uses."
    else:
        others = [release.location_of(CHECK_INDEX), Path("LIB/*")]
        advice = (
            "LIB is the folder of the application's jars, with every codec that the index uses."
        )
    if _SAFEGUARD in args.ignore:
        advice += f" Without {_SAFEGUARD}, -exorcise can drop sound segments."
    classpath = os.pathsep.join(map(str, [Path(args.output), *others]))
    if classpath.startswith("@"):  # java would read its arguments from a file of that name
        classpath = os.path.join(os.curdir, classpath)
    command = shell_command(["java", "-cp", classpath, CHECK_INDEX, "INDEX"])
    say(f"{advice}\nTo check the index in the folder INDEX:\n    {plain(command)}")


def _rebuild_command(args: Namespace, select: Sequence[str], version: str) -> list[str]:
    """This shell command, split wherever it names the release, even in the jar's name.

    `--classpath` is left out, since it may still lead to the old release's jars.
    """
    flags = [f"--rules={folder}" for folder in args.rules]
    flags += [f"--select={rule}" for rule in select]
    flags += [f"--ignore={rule}" for rule in args.ignore]
    flags += [f"--fix={choice}" for choice in args.fix]
    if args.unsafe:
        flags.append("--unsafe")
    output = Path(args.output)
    first, *rest = output.name.split(version)
    folder = args.output.removesuffix(output.name)
    flags.append(f"--output={folder}{first}")
    name_parts = [shell_command([part]) for part in rest]
    return ["patcher overlay --release ", f" {shell_command(flags)}", *name_parts]
