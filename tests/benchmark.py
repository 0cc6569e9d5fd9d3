"""Time each command in turn with what it is measured against, on a clone of Lucene.

    python tests/benchmark.py CHECKOUT [--before PATCHER] [--rules DIR] [--only TEXT] [--runs N]

Needs the extras `bench` and `author`, and for `overlay` and `verify` Maven and a JDK. Both tools
run as installed beside this Python. CHECKOUT is not changed.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(sys.executable).parent
PATCHER = SCRIPTS / "patcher"
RELEASES = ["releases/lucene*/[89].*", "releases/lucene/1[0-9].*"]
FILES = ["CheckHits.java", "BaseSimilarityTestCase.java", "CheckIndex.java"]
CHECK_INDEX = "lucene/core/src/java/org/apache/lucene/index/CheckIndex.java"
# An installed package has its bytecode; let a checkout get it too.
ENVIRONMENT = {name: v for name, v in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
PATTERNS = """
id: lockstep
language: java
rule:
  kind: expression_statement
  has: {kind: method_invocation, has: {field: name, regex: ^assertEquals$}}
  follows: {pattern: "for ($A = $STEP; $A < $B; $A = $ITERATOR.nextDoc()) $BODY"}
---
id: rarer-term
language: java
rule:
  pattern: $TYPE $SCORER = $SIMILARITY.scorer($BOOST, $CORPUS, $TERM);
  follows: {has: {pattern: $TERM.docFreq() - 1, stopBy: end}}
---
id: hnsw-rethrow
language: java
rule:
  pattern: $SEGMENT.$STATUS = testHnswGraphs($$$ARGUMENTS);
  not: {precedes: {has: {kind: if_statement, regex: hnswGraphsStatus, stopBy: end}, stopBy: end}}
"""
# A child's peak memory starts at its parent's, so a bare Python starts each command, not this one.
STOPWATCH = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""


class Run(NamedTuple):
    command: list
    folder: Path
    reset: Callable = lambda: None
    """Takes back what the last run wrote. It is not timed."""

    def measure(self):
        """Wall time in ms, and peak memory in MB."""
        self.reset()
        timed = [sys.executable, "-S", "-c", STOPWATCH, *self.command]
        done = subprocess.run(timed, cwd=self.folder, env=ENVIRONMENT, capture_output=True)
        status, seconds, peak = done.stdout.split()
        if int(status) not in (0, 1):
            sys.exit(f"{self.command} failed: {done.stderr.decode()}")
        bytes_per_unit = 1 if sys.platform == "darwin" else 1024
        return float(seconds) * 1000, int(peak) * bytes_per_unit / 1e6


class Mean(NamedTuple):
    runs: list

    def measure(self):
        return [*map(statistics.mean, zip(*(run.measure() for run in self.runs), strict=True))]


def output(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True).stdout


def fixed_clone(checkout, clone, *flags):
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", checkout, clone], check=True)
    output("git", "read-tree", "HEAD", cwd=clone)
    output("git", "checkout-index", "--all", "--index", cwd=clone)
    subprocess.run([PATCHER, "apply", *flags], cwd=clone, stdout=subprocess.DEVNULL, check=True)
    output("git", "add", "--update", cwd=clone)
    return clone


def fill_with_rules(folder, checkout, wanted):
    """Make rules of the latest commits that only change existing Java files, as fixes do."""
    for commit in output("git", "rev-list", "--no-merges", "HEAD", cwd=checkout).split():
        if len([*folder.glob("golden/*")]) >= wanted:
            return folder
        show = ["git", "show", "--format=", "--name-status", commit, "--", "*/src/java/*.java"]
        changes = output(*show, cwd=checkout).splitlines()
        if 0 < len(changes) <= 5 and all(change.startswith("M") for change in changes):
            new = ["new", f"fix-{commit[:8]}", "--from-commit", commit, "--rules", folder]
            output(PATCHER, *new, cwd=checkout)
    sys.exit(f"the history gave fewer than {wanted} rules")


def stage_unrelated_edit(clone):
    with open(clone / "README.md", "a") as readme:
        readme.write("edited\n")
    output("git", "add", "README.md", cwd=clone)


def daily_commands(args, scratch):
    """Each row has what is timed, what it is measured against, and a name for that."""
    stock, before = args.checkout, args.before
    fixed = fixed_clone(stock, scratch / "fixed")
    all_fixed = fixed_clone(stock, scratch / "all", "--select", "all")
    globs = [f"--globs=**/{name}" for name in FILES]
    scan = Run([SCRIPTS / "ast-grep", "scan", "--inline-rules", PATTERNS, *globs], fixed)
    every = ["--select", "all"]

    def hook(clone, *flags, patcher=PATCHER):
        return Run(
            [patcher, "check", "--staged", *flags], clone, lambda: stage_unrelated_edit(clone)
        )

    def forget():
        shutil.rmtree(fixed / ".git/patcher", ignore_errors=True)

    yield "hook", hook(fixed), scan, "ast-grep"
    yield "hook, all rules", hook(all_fixed, *every), scan, "ast-grep"
    yield "hook, to before", hook(fixed), hook(fixed, patcher=before), "before"
    first, earlier = (
        hook(fixed, patcher=each)._replace(reset=forget) for each in (PATCHER, before)
    )
    yield "hook, first run", first, scan, "ast-grep"
    yield "hook, first run, to before", first, earlier, "before"
    check = Run([before, "check"], fixed)
    yield "check, fixed", Run([PATCHER, "check"], fixed), scan, "ast-grep"
    yield "check, fixed, to before", Run([PATCHER, "check"], fixed), check, "before"
    for name, words in [
        ("check, stock, all rules", ["check", *every]),
        ("diff, all rules", ["diff", *every]),
        ("status, tags from 8.0, all rules", ["status", *every, *RELEASES]),
        ("status, every tag, all rules", ["status", *every, "releases/*"]),
    ]:
        yield name, Run([PATCHER, *words], stock), Run([before, *words], stock), "before"
    # One commit can be half of all the text, so a single sample of 20 would be a matter of luck.
    tenths = [some_rules(args.rules, 20, scratch / f"tenth{n}", first=n) for n in range(10)]
    for command in "check", "diff", "status":
        many, *few = (Run([PATCHER, command, "--rules", r], stock) for r in (args.rules, *tenths))
        yield f"200 commits' rules, {command}", many, Mean(few), "20 rules"


def some_rules(folder, wanted, copy, first=0):
    """A copy of a rules folder that keeps `wanted` of its rules, evenly spread."""
    shutil.copytree(folder, copy)
    modules = sorted(copy.glob("*.py"))
    kept = {modules[first + n * len(modules) // wanted] for n in range(wanted)}
    for module in set(modules) - kept:
        module.unlink()
    return copy


def one_line_rules(args, scratch):
    """40 rules from `new` against 4, each of which changes one condition in CheckIndex."""
    name = CHECK_INDEX
    stock = (args.checkout / name).read_text()
    conditions = [
        line for line in re.findall(r"(?m)^ +if \(.*\) \{\n", stock) if stock.count(line) == 1
    ]
    lines = [conditions[n * len(conditions) // 40] for n in range(40)]

    def with_condition(changed, extra):
        text = stock
        for line in changed:
            text = text.replace(line, line.replace("if (", f"if ({extra} && ", 1))
        return text

    top, rules = scratch / "one-file", scratch / "forty"
    repository(top, {name: stock})
    for number, line in enumerate(lines):
        (top / name).write_text(with_condition([line], "1 < 2"))
        (scratch / "one.diff").write_text(output("git", "diff", cwd=top))
        (top / name).write_text(stock)
        new = ["new", f"r{number:02}", "--from-diff", scratch / "one.diff", "--rules", rules]
        subprocess.run([PATCHER, *new], cwd=top, stdout=subprocess.DEVNULL, check=True)
    few = some_rules(rules, 4, scratch / "four")
    unknown = [line for number, line in enumerate(lines) if number // 10 % 2]
    for code, text in [
        ("stock", stock),
        ("fixed", with_condition(lines, "1 < 2")),
        ("unknown", with_condition(unknown, "3 < 4")),
    ]:
        run = repository(scratch / f"forty-{code}", {name: text})
        for command in "check", "diff", "apply":
            only = [command, "--ignore=dropped-error,hnsw-rethrow", "--rules"]
            yield f"40 rules, {command}, {code}", run(*only, rules), run(*only, few), "4 rules"


def forks(args, scratch):
    """60 branches against 6. Each has a CheckIndex of its own, which some rules call unknown."""
    stock = (args.checkout / CHECK_INDEX).read_text()
    run = repository(top := scratch / "forks", {CHECK_INDEX: stock})
    for number in range(60):
        (top / CHECK_INDEX).write_text(stock.replace("exorciseIndex", f"exorcise{number}"))
        output("git", "commit", "-am", "Rename", cwd=top)
        output("git", "branch", f"fork{number:02}", cwd=top)
    status = ["status", "--select", "all"]
    yield "status, 60 forks", run(*status, "fork*"), run(*status, "fork0[0-5]"), "6 forks"


def repository(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)
    for step in "init", "config user.name A", "config user.email a@example.org", "add -A":
        output("git", *step.split(), cwd=top)
    output("git", "commit", "-m", "Start", cwd=top)

    def reset():
        output("git", "reset", "--hard", cwd=top)
        output("git", "clean", "-fd", cwd=top)

    return lambda *words: Run([PATCHER, *words], top, reset)


def at_scale(args, scratch, times):
    """The other commands, with `times` as many trees, or as much code, or as many rules."""
    scratch.mkdir()
    names = output("git", "ls-files", cwd=args.checkout).splitlines()
    wanted = [*FILES, "Version.java", "Lucene99HnswVectorsWriter.java", "LuceneTestCase.java"]
    lucene = {n: (args.checkout / n).read_text() for n in names if Path(n).name in wanted}
    copies = {
        f"{copy}/{name}": re.sub(r"\) throws IOException", rf"\g<0>, Error{copy}", text)
        for copy in range(times)
        for name, text in lucene.items()
    }
    trees = repository(scratch / "trees", copies)
    yield "diff, trees", trees("diff")
    yield "apply, trees", trees("apply")

    (hits,) = (name for name in lucene if name.endswith("/CheckHits.java"))
    count = len(lucene[hits]) * (times - 1) // 40
    padding = "".join(f"  static int pad{n}(int a) {{ return a; }}\n" for n in range(count))
    longer = lucene[hits].rstrip().removesuffix("}") + padding + "}\n"
    yield (
        "export, file size",
        repository(scratch / "long", lucene | {hits: longer})("export", "lockstep"),
    )
    forked = lucene | {hits: longer.replace("assertEquals(doc1, doc2)", "compare(doc1, doc2)")}
    yield (
        "accept, file size",
        repository(scratch / "fork", forked)("accept", "lockstep", "--reason=ours"),
    )

    def method(changed):
        calls = (f"    step{n}({changed and n % 20 == 0:d});\n" for n in range(200 * times))
        return f"class Long {{\n  void run() {{\n{''.join(calls)}  }}\n}}\n"

    hunks = repository(scratch / "hunks", {"Long.java": method(False)})
    (scratch / "hunks/Long.java").write_text(method(True))
    (scratch / "fix.diff").write_text(output("git", "diff", cwd=scratch / "hunks"))
    yield "new, hunks", hunks("new", "fix", "--from-diff", scratch / "fix.diff", "--rules=rules")

    rules = some_rules(args.rules, 20 * times, scratch / "rules")
    yield "golden, rules", Run([PATCHER, "golden", "--rules", rules], scratch)


def rows(args, scratch):
    yield from daily_commands(args, scratch)
    yield from forks(args, scratch)
    yield from one_line_rules(args, scratch)
    usual = dict(at_scale(args, scratch / "usual", 1))
    for name, run in at_scale(args, scratch / "tenfold", 10):
        yield f"{name} x 10", run, usual[name], "x 1"
    for command, *flags in ["overlay", "-o", "fixes.jar"], ["verify"]:
        default = [PATCHER, command, "--release", "10.5.1", *flags]
        all_rules = Run([*default, "--select", "all"], scratch)
        yield f"{command}, all rules", all_rules, Run(default, scratch), "default"


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("checkout", type=Path, help="a clone of Lucene main, with release tags")
    parser.add_argument("--before", default=PATCHER, help="an earlier patcher, to compare with")
    parser.add_argument("--rules", type=Path, help="keep the 200 rules here, for the next run")
    parser.add_argument("--only", default="", help="a regular expression for the rows' names")
    parser.add_argument("--runs", type=int, default=7, help="how many rounds; default: 7")
    args = parser.parse_args()
    if not (SCRIPTS / "ast-grep").exists():
        sys.exit("ast-grep is not installed: pip install -e '.[bench]'")
    args.checkout, args.before = args.checkout.resolve(), Path(args.before).resolve()

    print(f"Medians of {args.runs} rounds. Each ratio is of times in the same round.")
    print(f"{'':34}{'ms':>7}{'MB':>6}{'ratio':>7}{'to ms':>8}{'to MB':>7}")
    with tempfile.TemporaryDirectory() as scratch:
        rules = (args.rules or Path(scratch, "rules")).resolve()
        args.rules = fill_with_rules(rules, args.checkout, 200)
        for name, run, other, label in rows(args, Path(scratch)):
            if re.search(args.only, name):
                # The first round warms the caches.
                rounds = [(*run.measure(), *other.measure()) for _ in range(args.runs + 1)][1:]
                wall, memory, to_wall, to_memory = map(statistics.median, zip(*rounds, strict=True))
                ratio = statistics.median(own / theirs for own, _, theirs, _ in rounds)
                own = f"{name:34}{wall:7.0f}{memory:6.0f}{ratio:7.2f}"
                print(f"{own}{to_wall:8.0f}{to_memory:7.0f}  {label}", flush=True)


if __name__ == "__main__":
    main()
