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
        "patcher": [scripts / "patcher", "check"],
        "ast-grep": [scripts / "ast-grep", "scan", "--inline-rules", PATTERNS, *globs, "."],
    }

    rounds = [[measure(c, args.checkout) for c in commands.values()] for _ in range(args.runs + 1)]
    del rounds[0]  # it warms the caches
    for name, samples in zip(commands, zip(*rounds, strict=True), strict=True):
        wall, memory = map(statistics.median, zip(*samples, strict=True))
        print(f"{name:9} {wall:6.1f} ms {memory:6.1f} MB")
    time_ratio, memory_ratio = (
        statistics.median(ours[i] / theirs[i] for ours, theirs in rounds) for i in (0, 1)
    )
    print(f"{'ratio':9} {time_ratio:6.2f} x  {memory_ratio:6.2f} x  (medians of {args.runs} pairs)")


if __name__ == "__main__":
    main()
