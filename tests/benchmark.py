"""Time `patcher check` in turn with ast-grep's command line, on a Lucene checkout.

    python tests/benchmark.py CHECKOUT [--runs N]

Needs the extra `bench`. Both tools run as installed beside this Python.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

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
# For scale: the least that any Python tool must do, with no rules and no word to git.
FLOOR = f"""
import os, ast_grep_py
pending, names = ["."], set({FILES})
while pending:
    for entry in os.scandir(pending.pop()):
        if entry.name in names:
            ast_grep_py.SgRoot(open(entry, encoding="utf-8").read(), "java")
        elif entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
            pending.append(entry.path)
"""


def measure(command, checkout):
    """Wall time in ms, and peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=checkout, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    elapsed = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode not in (0, 1):
        sys.exit(f"{command[0]} failed")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return elapsed * 1000, usage.ru_maxrss * bytes_per_unit / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--runs", type=int, default=41)
    args = parser.parse_args()
    scripts = Path(sys.executable).parent
    if not (scripts / "ast-grep").exists():
        sys.exit("ast-grep is not installed: pip install -e '.[bench]'")
    globs = [f"--globs=**/{name}" for name in FILES]
    commands = {
        "ast-grep": [scripts / "ast-grep", "scan", "--inline-rules", PATTERNS, *globs, "."],
        "patcher": [scripts / "patcher", "check"],
        "parse only": [sys.executable, "-c", FLOOR],
    }

    rounds = [[measure(c, args.checkout) for c in commands.values()] for _ in range(args.runs + 1)]
    del rounds[0]  # it warms the caches
    print(f"Medians of {args.runs} rounds. Each ratio is to ast-grep, in the same round.")
    for index, name in enumerate(commands):
        wall, memory = (statistics.median(r[index][i] for r in rounds) for i in (0, 1))
        slower, larger = (statistics.median(r[index][i] / r[0][i] for r in rounds) for i in (0, 1))
        print(f"{name:10} {wall:6.1f} ms {slower:5.2f}x {memory:6.1f} MB {larger:5.2f}x")


if __name__ == "__main__":
    main()
