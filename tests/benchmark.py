"""Time `check` and `status` in turn with ast-grep's command line, on a clone of Lucene.

    python tests/benchmark.py CHECKOUT [--tags REPOSITORY] [--rules DIR] [--runs N]

Needs the extras `bench` and `author`. Both tools run as installed beside this Python.
CHECKOUT is not changed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

SCRIPTS = Path(sys.executable).parent
PATCHER = SCRIPTS / "patcher"
RELEASES = ["releases/lucene*/[89].*", "releases/lucene/1[0-9].*"]
FILES = ["CheckHits.java", "BaseSimilarityTestCase.java", "CheckIndex.java"]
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
# For scale: what any Python tool on this parser pays before it does anything.
IMPORTS = "import argparse, pathlib, re, subprocess, typing, ast_grep_py"
# A child's peak memory starts at its parent's, so a bare Python starts each command, not this one.
STOPWATCH = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet)
_, status, usage = os.wait4(child, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss)
"""


def measure(command, folder):
    """Wall time in ms, and peak memory in MB."""
    timed = [sys.executable, "-S", "-c", STOPWATCH, *command]
    status, seconds, peak = subprocess.check_output(timed, cwd=folder, env=ENVIRONMENT).split()
    if int(status) not in (0, 1):
        sys.exit(f"{command[0]} failed")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return float(seconds) * 1000, int(peak) * bytes_per_unit / 1e6


def output(*command, cwd):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True).stdout


def fixed_clone(checkout, clone):
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", checkout, clone], check=True)
    output("git", "read-tree", "HEAD", cwd=clone)
    output("git", "checkout-index", "--all", "--index", cwd=clone)
    subprocess.run([PATCHER, "apply"], cwd=clone, stdout=subprocess.DEVNULL, check=True)
    output("git", "add", "--update", cwd=clone)
    return clone


def fill_with_rules(folder, checkout, wanted):
    """Make rules of the latest commits that only change existing Java files, as fixes do."""
    for commit in output("git", "rev-list", "--no-merges", "HEAD", cwd=checkout).split():
        if len([*folder.glob("golden/*")]) >= wanted:
            return
        show = ["git", "show", "--format=", "--name-status", commit, "--", "*/src/java/*.java"]
        changes = output(*show, cwd=checkout).splitlines()
        if 0 < len(changes) <= 5 and all(change.startswith("M") for change in changes):
            new = ["new", f"fix-{commit[:8]}", "--from-commit", commit, "--rules", folder]
            output(PATCHER, *new, cwd=checkout)
    sys.exit(f"the history gave fewer than {wanted} rules")


def rows(args, scratch):
    """Each row's command, and the folder to run it in."""
    fixed, rules = fixed_clone(args.checkout, scratch / "fixed"), args.rules or scratch / "rules"
    fill_with_rules(rules := rules.resolve(), args.checkout, 100)
    globs = [f"--globs=**/{name}" for name in FILES]
    commands = {
        "ast-grep": ([SCRIPTS / "ast-grep", "scan", "--inline-rules", PATTERNS, *globs], fixed),
        "Python's imports": ([sys.executable, "-c", IMPORTS], fixed),
        "check, fixed": ([PATCHER, "check"], fixed),
        "check --staged, fixed": ([PATCHER, "check", "--staged"], fixed),
        "check, affected": ([PATCHER, "check"], args.checkout),
        "check, 100 more rules": ([PATCHER, "check", "--rules", rules], fixed),
    }
    if args.tags:
        status = [PATCHER, "status", *RELEASES]
        entries = json.loads(output(*status, "--format=json", cwd=args.tags))["results"]
        commands[f"status, {len({entry['ref'] for entry in entries})} tags"] = status, args.tags
    return commands


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("checkout", type=Path, help="a clone of Lucene main that has the bugs")
    parser.add_argument("--tags", type=Path, help="a clone with the release tags, for `status`")
    parser.add_argument("--rules", type=Path, help="keep the 100 rules here, for the next run")
    parser.add_argument("--runs", type=int, default=7, help="how many rounds; default: 7")
    args = parser.parse_args()
    if not (SCRIPTS / "ast-grep").exists():
        sys.exit("ast-grep is not installed: pip install -e '.[bench]'")

    with tempfile.TemporaryDirectory() as scratch:
        commands = rows(args, Path(scratch))
        rounds = [
            {row: measure(*how) for row, how in commands.items()} for _ in range(args.runs + 1)
        ]
    del rounds[0]  # it warms the caches
    scales = ["ast-grep", "check, fixed", "check, affected"]
    print(f"Medians of {args.runs} rounds. Each ratio is of times in the same round.")
    print(f"{'':22}{'ms':>8}{'MB':>7}", *(f"{'to ' + scale:>19}" for scale in scales))
    for row in commands:
        wall, memory = (statistics.median(r[row][i] for r in rounds) for i in (0, 1))
        ratios = (statistics.median(r[row][0] / r[scale][0] for r in rounds) for scale in scales)
        print(f"{row:22}{wall:8.1f}{memory:7.1f}", *(f"{ratio:19.2f}" for ratio in ratios))


if __name__ == "__main__":
    main()
