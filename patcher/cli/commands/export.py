import re
from argparse import Namespace
from pathlib import Path

from patcher.cli.commands.shared import (
    announce_options,
    check_choices,
    report_left_alone,
    rule_folders,
)
from patcher.console import emit, warn
from patcher.engine.choices import Choices
from patcher.engine.flags import parse_flags
from patcher.engine.plan import Planner
from patcher.engine.registry import file_names, load_rules, named_rule
from patcher.engine.result import Result
from patcher.errors import FileError, PatcherError
from patcher.files import git
from patcher.files.diffs import file_diff
from patcher.files.settings import read_settings
from patcher.files.snapshots import head
from patcher.files.sources import Sources
from patcher.files.targets import SearchScope, find_targets
from patcher.jvm.dialect import Api
from patcher.jvm.proofs import Proof, Wording
from patcher.rule import Rule
from patcher.tree import Tree, class_file
from patcher.upstream.changes import with_entry
from patcher.upstream.mail import PatchAuthor, format_patch, one_line


def run(args: Namespace) -> int:
    rules = load_rules(rule_folders(args))
    rule = named_rule(rules, args.rule)
    if args.issue is not None and not re.fullmatch("[1-9][0-9]*", args.issue):
        raise PatcherError(f"--issue {args.issue}: give the GitHub issue's number")
    if args.changes_in is not None and args.issue is None:
        raise PatcherError("--changes-in needs --issue: an entry begins with its issue's number")
    # Unsafe options are allowed here, so that the refusal below is the one that the user sees.
    flags = parse_flags(
        rules, select=[rule.name], fix=args.fix, unsafe=True, rule_folders=args.rules
    )

    targets = find_targets([args.path], file_names(rule))
    roots = {next(git.work_trees(target.path.parent), None) for target in targets}
    if len(roots) != 1 or (root := roots.pop()) is None:
        raise FileError(args.path, f"export needs {rule.file} in one git checkout")
    with head(root, flags.target_names) as ref:
        sources = Sources(ref)
        committed = [target for target in targets if sources.find(target.path)]
        folders = {folder for t in committed for folder in (t.root, *t.other_settings)}
        choices = Choices(flags, SearchScope(committed), read_settings(folders, ref))
        check_choices(choices)
        return _export(args, rule, Planner(choices, sources), root)


def _export(args: Namespace, rule: Rule, planner: Planner, root: Path) -> int:
    flags, sources, at_head = planner.choices.flags, planner.sources, planner.sources.origin.read
    results = [result for result in planner.fix_each_alone() if result.finding.is_open]
    if len(results) != 1:
        how_many = "more than one tree has" if results else "no file has"
        raise FileError(args.path, f"at HEAD, {how_many} a {rule.name} finding to export")
    (result,) = results
    if (option := result.option) and option.danger:
        raise PatcherError(
            f"option {option.letter} is unsafe, so it is not exported: {option.danger}"
        )
    if report_left_alone(results, flags):
        return 1
    announce_options(results, flags)

    assert result.option and result.repair
    letter = result.option.letter
    author, proof = PatchAuthor.from_git_config(root), Proof.of(rule)
    tree = Tree(sources[result.target.path], sources)
    files = {file.path: file.encode() for file in result.repair.files}
    if proof and proof.ships_regression(result.finding, letter):
        files |= _regression_test_file(proof, letter, tree, result, sources)
    else:
        warn(f"note: {rule.name} has no regression test for option {letter} here")
    wording = _wording(rule, letter, proof)
    if args.issue:
        names = [rule.commit.author.rpartition(" <")[0]] if rule.commit else []
        credited = ", ".join(dict.fromkeys(filter(None, [*names, author.name])))
        entry = f"GITHUB#{args.issue}: {wording.changes} ({credited})"
        logs = (folder / "CHANGES.txt" for folder in result.target.path.parents)
        path = next((log for log in logs if at_head(log) is not None), root / "lucene/CHANGES.txt")
        files[path] = _updated_changelog(path, at_head(path), entry, args.changes_in)
        if proof and args.changes_in:
            _warn_if_unaffected(args.changes_in, rule, proof, tree)

    diffs = (
        file_diff(
            path.relative_to(root).as_posix(),
            at_head(path),
            new,
            executable=git.is_committed_executable(root, path),
            root=root,
        )
        for path, new in sorted(files.items())
    )
    emit(format_patch(author, wording.subject, wording.credit, b"".join(diffs)))
    return 0


def _wording(rule: Rule, letter: str, proof: Proof | None) -> Wording:
    """The patch's subject, CHANGES entry and credit, from the proof or the rule's commit."""
    subject, changes, credit = proof.wording(rule, letter) if proof else Wording()
    if commit := rule.commit:
        subject = subject or commit.subject
        origin = f"Based on commit {commit.id}.\n\nCo-authored-by: {one_line(commit.author)}"
        credit = f"{credit}\n\n{origin}".lstrip()
    subject = subject or f"Fix {rule.name}"
    # The entry has its own issue number, so it drops those of a commit's subject.
    bare = re.sub(r"^(?:GITHUB#|LUCENE-)\d+: *|(?: *\(#\d+\))+$", "", subject)
    return Wording(subject, changes or f"{bare.rstrip('.')}.", credit)


def _regression_test_file(
    proof: Proof, letter: str, tree: Tree, result: Result, sources: Sources
) -> dict[Path, bytes]:
    if not (tree.lucene_dir and tree.version):
        raise FileError(result.target.path, "at HEAD, it is in no Lucene tree with a Version.java")
    path = tree.lucene_dir / "core/src/test" / class_file(proof.regression)
    if sources.find(path):
        raise FileError(path, "HEAD already has a test of this name")
    api = Api(tree.version, lambda name: tree.find(name) is not None)
    return {path: proof.sources(api, letter)[path.name].encode()}


def _warn_if_unaffected(version: str, rule: Rule, proof: Proof, tree: Tree) -> None:
    """Warn if `version` is older than the bug, unless it is HEAD's, which has the bug."""
    wanted = _version_numbers(version)
    if wanted < _version_numbers(proof.since) and wanted[:2] != (tree.version or ())[:2]:
        warn(
            f"warning: Lucene has the {rule.name} bug only from {proof.since} on, so {version} "
            "has nothing to fix. Leave out --changes-in to put the entry in the top section."
        )


def _version_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))


def _updated_changelog(path: Path, old: bytes | None, entry: str, version: str | None) -> bytes:
    if old is None:
        raise FileError(path, "HEAD has no such file to add the entry to")
    try:
        new = with_entry(old.decode(errors="surrogateescape"), entry, version)
    except ValueError as error:
        raise FileError(path, str(error)) from None
    return new.encode(errors="surrogateescape")
