import tempfile
from argparse import Namespace
from pathlib import Path

from patcher.cli.commands.shared import (
    announce_options,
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
from patcher.tree import java_level


def run(args: Namespace) -> int:
    choices, output = choices_from(args), Path(args.output)
    if output.suffix != ".jar":
        raise FileError(output, "the output's name must end in .jar")
    jdk = Jdk(java_level(jars.parse_release(args.release)))

    with tempfile.TemporaryDirectory(prefix="patcher-") as folder:
        scratch = Path(folder).resolve()
        release = jars.from_release(args.release, sources_into=scratch / "lucene")
        # The test framework only: a jar for tests must not change how the product behaves.
        framework, sources = scratch / "lucene/test-framework", Sources()
        found = examine_paths([str(scratch / "lucene")], choices, sources)
        inside = [result for result in found if result.target.path.is_relative_to(framework)]
        results, changes = combine(inside, choices, sources)
        for rule in choices.rules:
            if not any(result.rule is rule and result.repair for result in results):
                warn(plain(f"Left out {rule.name}: {_why_left_out(rule, results, found)}"))
        if outside := [c.after.path for c in changes if not c.after.path.is_relative_to(framework)]:
            raise PatcherError(f"a fix also changes {outside[0].name}, which is in lucene-core")
        announce_options(results, choices)
        unmet = any(result.is_open and not result.repair for result in results)
        unmet |= report_left_alone([r for r in results if r.repair], choices)
        if not changes:
            raise PatcherError(f"no selected rule changes the test framework of {args.release}")
        warn(f"Compiling for Java {jdk.level} with {jdk}...")
        files = [change.after for change in changes]
        fixes = [
            f"{r.rule.file}: {r.rule.name} {r.option.letter}"
            for r in results
            if r.option and r.repair
        ]
        overlay = Overlay(release, files, fixes, _command_around_release(args))
        jar = overlay.build(jdk, scratch / "build")

    write_files({output: jar}, overwrite=True)
    say(f"Wrote {plain(output)} ({'; '.join(fixes)}). Put it first on the test class path.")
    return int(unmet)


def _why_left_out(rule: Rule, inside: list[Result], everywhere: list[Result]) -> str:
    result = next((result for result in [*inside, *everywhere] if result.rule is rule), None)
    if result is None:
        return f"{no_file(rule)} in the release's core and test framework"
    why = f"{result.finding.state} in this release ({result.message})"
    if result.finding.is_open and result not in inside:
        return f"{why}, but {rule.file} is in lucene-core, which this jar does not replace"
    return why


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
