import os
import tempfile
from argparse import Namespace
from pathlib import Path

from patcher.cli.commands.shared import (
    announce_options,
    cautions,
    choices_from,
    examine_paths,
    report_left_alone,
)
from patcher.console import plain, say, warn
from patcher.engine.coverage import no_file
from patcher.engine.plan import combine
from patcher.engine.result import Result
from patcher.errors import FileError, PatcherError, shell_command
from patcher.files.sources import Sources
from patcher.files.writer import write_files
from patcher.jvm import jars
from patcher.jvm.jdk import Jdk
from patcher.jvm.overlay import Overlay
from patcher.rule import Rule
from patcher.tree import class_file, java_level

_CHECK_INDEX = "org.apache.lucene.index.CheckIndex"


def run(args: Namespace) -> int:
    choices, output = choices_from(args), Path(args.output)
    if output.suffix != ".jar":
        raise FileError(output, "the output's name must end in .jar")
    jdk = Jdk(java_level(jars.parse_release(args.release)))

    with tempfile.TemporaryDirectory(prefix="patcher-") as folder:
        scratch = Path(folder).resolve()
        release = jars.from_release(args.release, sources_into=scratch / "lucene")
        lucene, sources = scratch / "lucene", Sources()
        # A jar for tests must not change how the product behaves, unless it is asked to.
        checker = lucene / "core/src/java" / class_file(_CHECK_INDEX)
        allowed = [lucene / "test-framework", *([checker] if args.select else [])]
        found = examine_paths([str(lucene)], choices, sources)
        inside = [result for result in found if _is_within(result.target.path, allowed)]
        results, changes = combine(inside, choices, sources)
        for rule in choices.rules:
            if not any(result.rule is rule and result.repair for result in results):
                warn(plain(f"Left out {rule.name}: {_why_left_out(rule, results, found, checker)}"))
        files = [change.after for change in changes]
        if outside := [file.path for file in files if not _is_within(file.path, allowed)]:
            raise PatcherError(f"a fix also changes {outside[0].name}, which is in lucene-core")
        announce_options(results, choices)
        unmet = any(result.is_open and not result.repair for result in results)
        unmet |= report_left_alone([r for r in results if r.repair], choices)
        if not changes:
            raise PatcherError(f"no selected rule has a fix for a jar for {args.release}")
        warn(f"Compiling for Java {jdk.level} with {jdk}...")
        made = [(r.rule, r.option) for r in results if r.option and r.repair]
        fixes = [
            f"{name}: " + ", ".join(f"{r.name} {o.letter}" for r, o in made if r.file == name)
            for name in dict.fromkeys(rule.file for rule, _ in made)
        ]
        overlay = Overlay(release, files, fixes, _command_around_release(args))
        jar = overlay.build(jdk, scratch / "build")

    write_files({output: jar}, overwrite=True)
    say(f"Wrote {plain(output)} ({'; '.join(fixes)}).")
    for caution in cautions(results):
        say(caution)
    if any(file.path != checker for file in files):
        say("For tests, put it first on the test class path.")
    if any(file.path == checker for file in files):
        classpath = f"{output}{os.pathsep}{release.holder_of(_CHECK_INDEX)}"
        command = shell_command(["java", "-cp", classpath, _CHECK_INDEX, "INDEX"])
        say(f"To check the index in the folder INDEX:\n    {plain(command)}")
    return int(unmet)


def _is_within(path: Path, places: list[Path]) -> bool:
    return any(map(path.is_relative_to, places))


def _why_left_out(rule: Rule, inside: list[Result], everywhere: list[Result], checker: Path) -> str:
    result = next((result for result in [*inside, *everywhere] if result.rule is rule), None)
    if result is None:
        return f"{no_file(rule)} in the release's core and test framework"
    why = f"{result.finding.state} in this release ({result.message})"
    if not result.finding.is_open or result in inside:
        return why
    why += f", but {rule.file} is in lucene-core"
    if result.target.path == checker:
        return f"{why}, and goes into the jar only if --select chooses the rule"
    return f"{why}, of which this jar can replace only CheckIndex"


def _command_around_release(args: Namespace) -> list[str]:
    """This very command, split wherever it names the release: in the jar's name too."""
    flags = [f"--rules={folder}" for folder in args.rules]
    flags += [f"--select={rule}" for rule in args.select]
    flags += [f"--ignore={rule}" for rule in args.ignore]
    flags += [f"--fix={choice}" for choice in args.fix]
    if args.unsafe:
        flags.append("--unsafe")
    output = Path(args.output)
    first, *rest = output.name.split(args.release)
    folder = args.output.removesuffix(output.name)
    flags.append(f"--output={folder}{first}")
    name_parts = [shell_command([part]) for part in rest]
    return ["patcher overlay --release ", f" {shell_command(flags)}", *name_parts]
