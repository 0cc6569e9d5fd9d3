"""Pair each rule with the targets that it runs on, and run its detector on one."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from patcher.engine.choices import Choices
from patcher.engine.crashes import running_rule
from patcher.engine.locate import Locator
from patcher.engine.registry import file_names
from patcher.files.sources import Sources
from patcher.files.targets import Target
from patcher.java import Place, Unrecognised
from patcher.rule import Finding, Rule, State
from patcher.tree import Tree


class Job(NamedTuple):
    """One rule on one target."""

    rule: Rule
    target: Target

    def detect(self, sources: Sources) -> Finding:
        """The finding of the rule's own detector, which runs only once for the same files."""
        if self.target.doubt:
            return Finding(State.UNKNOWN, self.target.doubt)

        def run(view: Sources) -> Finding:
            return detect(self.rule, self.target.path, view.locating(self.target.located))

        return sources.remembered(("detect", self), run)

    def deciding_code(self, finding: Finding, sources: Sources) -> list[Place]:
        """The code that an `unknown` finding rests on: by default, all of the target's files."""
        files = [file for path in self.target.files if (file := sources.follow(path))]
        return list(finding.rests_on) or [Place(file, 0, len(file.text)) for file in files]


def detect(rule: Rule, path: Path, sources: Sources) -> Finding:
    """Run a rule's detector on a file. Code that it does not recognise is an `unknown` finding."""
    file = sources[path]
    file.require_whole()  # a damaged file has no state, whichever part the rule looks at
    tree = Tree(file, sources)
    with running_rule(rule, path):
        try:
            finding = rule.detect(file, tree)
        except Unrecognised as difference:
            at, rests_on = difference.at, rule.rests_on(file, tree)
            if at.file is file:
                return Finding(State.UNKNOWN, str(difference), [at], rests_on=rests_on)
            message = f"{difference} ({at.file.path.name}, line {at.line})"
            return Finding(State.UNKNOWN, message, rests_on=rests_on)
        if not isinstance(finding, Finding):
            raise TypeError(f"its detector must return a Finding, not {finding!r}")
        if isinstance(finding.at, Place):
            raise TypeError("a Finding's places are a list: write Finding(state, message, [place])")
    return finding


def chosen_jobs(choices: Choices, locator: Locator) -> list[Job]:
    """The jobs of the rules that each tree runs, in the order of the targets."""
    jobs: list[Job] = []
    targets = choices.scope.targets
    for root in dict.fromkeys(target.root for target in targets):
        running = {t: set(choices.for_target(t).rules) for t in targets if t.root == root}
        for rule in choices.in_use:
            jobs += jobs_of(rule, [t for t, rules in running.items() if rule in rules], locator)
    position = {target.path: index for index, target in enumerate(targets)}
    return sorted(jobs, key=lambda job: position.get(job.target.path, len(position)))


def jobs_of(rule: Rule, targets: Sequence[Target], locator: Locator) -> list[Job]:
    """A rule's jobs for those of the targets that are its files."""
    names = file_names(rule)
    own = [target for target in targets if target.found_at.name in names]
    return [Job(rule, target) for target in (locator.targets(rule, own) if rule.paths else own)]
