"""Carry a change from one version of the code to others: the names that generated rules import.

A `Rewrite` holds a hunk: some code before and after the change. The hunks of one member must be
found in their order, and in exactly one way. Otherwise the state is `unknown`. The work is done in
`patcher.commits`.
"""

from collections.abc import Sequence

from patcher.commits import progress
from patcher.commits.change import make, rewrite_all, undo
from patcher.commits.guard import lost_import, require_added_classes_visible
from patcher.commits.model import FileChange, Located, Rewrite, Source
from patcher.edit import Edit
from patcher.java import JavaFile, Place, Unrecognised
from patcher.java.names import simple_name
from patcher.rule import Finding, Rule, State, Steps
from patcher.tree import Tree

__all__ = ["FileChange", "Rewrite", "Source", "carry", "judge", "rewrite_all"]


def carry(rule: Rule, changes: Sequence[FileChange]) -> None:
    """Give a rule a detector for these changes, and one option that makes all of them."""

    def locate(file: JavaFile, tree: Tree) -> list[Located]:
        files = []
        for change in changes:
            found = tree.locate(change.path) if rule.paths else file
            files.append(Located(change, progress.own_file(change, found)))
        return files

    @rule.detector
    def detect(file: JavaFile, tree: Tree) -> Finding:
        files = locate(file, tree)
        finding = judge_files(files, rule.summary)
        for change, own in files if finding.state is State.FIXED else ():
            if own and (name := lost_import(change, own, tree.find)):
                message = f"the change is made, but {own.path.name} lacks `import {name};`"
                use = own.body.find_name(simple_name(name))
                return _unknown(files, message, use)._replace(option="A")
        may_be_other_class = finding.state is State.UNKNOWN and not rule.paths
        if may_be_other_class and progress.is_other_class(changes[0], file):
            return Finding(State.ABSENT, "this is another class of that name")
        return finding

    @rule.option("A", "Make the change")
    def make_change(file: JavaFile, tree: Tree) -> Steps:
        """The change as its diff had it."""
        files = locate(file, tree)
        steps = [step for each in files for step in make(each.change, each.file, tree.find)]
        require_added_classes_visible(files, [step for step in steps if isinstance(step, Edit)])
        return steps

    def undo_change(file: JavaFile, tree: Tree) -> Steps:
        return [step for each in locate(file, tree) for step in undo(each.change, each.file)]

    rule.is_generated = True
    rule.undo = undo_change


def judge(file: JavaFile, rewrites: Sequence[Rewrite], summary: str) -> Finding:
    change = FileChange(file.path.name, file.package, rewrites)
    return judge_files([Located(change, file)], summary)


def judge_files(files: Sequence[Located], summary: str) -> Finding:
    """One finding for all the files of a change."""
    for change, file in files:
        if not file and change.kind == "edited" and (change.rewrites or change.imports):
            return _unknown(files, f"expected {change.path}, but found no {change.name}")
    try:
        parts = [part for change, file in files for part in progress.parts(change, file)]
    except Unrecognised as difference:
        return _unknown(files, str(difference), difference.at)
    if not parts or not any(each.file for each in files):
        return _unknown(files, "found neither the old code nor the new")
    if all(part.is_done for part in parts):
        return Finding(State.FIXED, "the change is made", option="A")
    state = State.PARTIAL if any(part.is_done for part in parts) else State.AFFECTED
    places = [part.at for part in parts if part.at]
    by_line = {(at.file.path, at.file.position(at.start)[0]): at for at in reversed(places)}
    return Finding(state, summary, [*reversed(by_line.values())])


def _unknown(files: Sequence[Located], message: str, at: Place | None = None) -> Finding:
    rests_on = []
    for change, file in files:
        if file:
            rests_on += progress.deciding_code(change, file, at)
    return Finding(State.UNKNOWN, message, [at] if at else [], rests_on=rests_on)
