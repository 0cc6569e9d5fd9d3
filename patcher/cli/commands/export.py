import re
from argparse import Namespace
from pathlib import Path

from patcher.cli.commands.shared import announce_options, report_left_alone
from patcher.console import emit, warn
from patcher.engine.choices import Choices, file_names
from patcher.engine.plan import Result, examine
from patcher.engine.registry import load_rules, named_rule
from patcher.errors import FileError, PatcherError
from patcher.files import git
from patcher.files.diffs import file_diff
from patcher.files.snapshots import head
from patcher.files.sources import Sources
from patcher.files.targets import Target, find_targets
from patcher.jvm.dialect import Api
from patcher.jvm.proofs import Proof
from patcher.rule import Rule
from patcher.tree import Tree, class_file
from patcher.upstream.changes import with_entry
from patcher.upstream.mail import Author, format_patch


def run(args: Namespace) -> int:
    rules = load_rules(args.rules)
    rule = named_rule(rules, args.rule)
    if args.issue is not None and not re.fullmatch("[1-9][0-9]*", args.issue):
        raise PatcherError(f"--issue {args.issue}: give the GitHub issue's number")
    choices = Choices(rules, select=[rule.name], fix=args.fix, unsafe=True)
    option = rule.options.get(choices.letter(rule) or "")
    if option and option.danger:
        raise PatcherError(
            f"option {option.letter} is unsafe, so it is not exported: {option.danger}"
        )

    targets = find_targets([args.path], file_names(rule))
    tops = {next(git.work_trees(target.path.parent), None) for target in targets}
    if len(tops) != 1 or (top := tops.pop()) is None:
        raise FileError(args.path, f"export needs {rule.file} in one git checkout")
    with head(top, choices.target_names) as ref:
        return _export(args, rule, choices, targets, Sources(ref), top)


def _export(
    args: Namespace,
    rule: Rule,
    choices: Choices,
    targets: list[Target],
    sources: Sources,
    top: Path,
) -> int:
    at_head = sources.origin.read
    committed = [target for target in targets if sources.find(target.path)]
    results = [r for r in examine(committed, choices, sources) if r.finding.is_open]
    if len(results) != 1:
        how_many = "more than one tree has" if results else "no file has"
        raise FileError(args.path, f"at HEAD, {how_many} a {rule.name} finding to export")
    if report_left_alone(results, choices):
        return 1
    announce_options(results)

    (result,) = results
    assert result.option and result.repair
    author, proof = Author.configured_in(top), Proof.of(rule, result.finding)
    tree = Tree(sources[result.target.path], sources)
    files = {file.path: file.encode() for file in result.repair.files}
    if proof and proof.ships_regression(result.option.letter):
        files |= _regression_test(proof, tree, result, sources)
    else:
        warn(f"note: {rule.name} has no regression test for option {result.option.letter} here")
    subject = proof.subject if proof else f"Fix {rule.name}"
    if args.issue:
        entry = f"GITHUB#{args.issue}: {proof.changes if proof else subject + '.'} ({author.name})"
        path = _lucene_dir(tree, result) / "CHANGES.txt"
        files[path] = _changes(path, at_head(path), entry)

    diffs = (
        file_diff(
            path.relative_to(top).as_posix(),
            at_head(path),
            new,
            executable=git.is_committed_executable(top, path),
            top=top,
        )
        for path, new in sorted(files.items())
    )
    credit = proof.credit if proof and result.option.letter == rule.recommended else ""
    emit(format_patch(author, subject, credit, b"".join(diffs)))
    return 0


def _lucene_dir(tree: Tree, result: Result) -> Path:
    if not (tree.lucene_dir and tree.version):
        raise FileError(result.target.path, "at HEAD, it is in no Lucene tree with a Version.java")
    return tree.lucene_dir


def _regression_test(
    proof: Proof, tree: Tree, result: Result, sources: Sources
) -> dict[Path, bytes]:
    path = _lucene_dir(tree, result) / "core/src/test" / class_file(proof.regression)
    if sources.find(path):
        raise FileError(path, "HEAD already has a test of this name")
    assert tree.version
    api = Api(tree.version, lambda name: tree.find(name) is not None)
    return {path: proof.sources(api)[path.name].encode()}


def _changes(path: Path, old: bytes | None, entry: str) -> bytes:
    if old is None:
        raise FileError(path, "HEAD has no such file to add the entry to")
    try:
        new = with_entry(old.decode(errors="surrogateescape"), entry)
    except ValueError as error:
        raise FileError(path, str(error)) from None
    return new.encode(errors="surrogateescape")
