from argparse import Namespace

from patcher.cli.commands.shared import planner_for_paths, rule_folders
from patcher.cli.reports import fix_command
from patcher.console import plain, say
from patcher.engine.coverage import no_file
from patcher.engine.fingerprint import fingerprint, recorded_path
from patcher.engine.flags import parse_flags
from patcher.engine.registry import load_rules, named_rule
from patcher.engine.result import Result
from patcher.errors import FileError, PatcherError, relative
from patcher.files.settings import Acceptance
from patcher.files.settings_edits import replacement_for
from patcher.files.sources import Sources
from patcher.files.writer import replace_files


def run(args: Namespace) -> int:
    reason = args.reason.strip().encode(errors="backslashreplace").decode()
    if not reason:
        raise PatcherError("--reason is empty: say why this code is right")
    # No fix is made, so an unsafe option in the settings does no harm.
    rules = load_rules(rule_folders(args))
    rule = named_rule(rules, args.rule)
    flags, sources = parse_flags(rules, select=[rule.name], unsafe=True), Sources()
    planner = planner_for_paths([args.path], flags, sources)
    if not (results := planner.fix_each_alone()):
        raise FileError(args.path, f"{args.rule} {no_file(rule)}")
    if not (doubtful := [r for r in results if r.finding.is_unrecognised]):
        raise _refusal(results, args)
    if len(roots := {result.target.root for result in doubtful}) > 1:
        raise FileError(args.path, "it holds more than one work tree: name one of them")

    entries = [
        Acceptance(
            args.rule,
            recorded_path(r.target),
            reason,
            fingerprint(r.job.deciding_code(r.finding, sources)),
        )
        for r in doubtful
    ]
    settings = planner.choices.settings_in(roots.pop())
    renewed = {(entry.rule, entry.path) for entry in entries}
    replaced = [old for old in settings.accepted if (old.rule, old.path) in renewed]
    kept = [old for old in settings.accepted if old not in replaced]
    replace_files([replacement_for(settings._replace(accepted=(*kept, *entries)), sources.origin)])
    for old in replaced:
        say(plain(f"{old.path}: {args.rule}: replaced the earlier acceptance ({old.reason})"))
    for result in doubtful:
        say(plain(f"{result.target.shown}: {args.rule}: accepted, until this code changes"))
    commit = " Commit it with the code." if doubtful[0].target.is_in_git else ""
    say(f"Wrote {plain(relative(settings.path))}.{commit}")
    return 0


def _refusal(results: list[Result], args: Namespace) -> FileError:
    """The error for results of which none is `unknown`."""
    result = next((result for result in results if result.finding.is_bug), results[0])
    finding = result.finding
    if not finding.is_bug:
        return FileError(
            result.target.found_at, f"nothing to accept: {args.rule} is {finding.state}"
        )
    fix = f" Fix it: {fix_command(result, args.rules)}" if result.repair else ""
    cause = f"a recognised bug cannot be accepted: {args.rule} is {finding.state}: {result.message}"
    return FileError(result.target.found_at, f"{cause}.{fix}")
