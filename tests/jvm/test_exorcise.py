"""`unchecked-segment` and `unread-commit` together, on every file of a small index.

Set PATCHER_FLIPS to flip more bytes in each file, and pass -s to see the counts.
"""

import os
from collections import Counter
from pathlib import Path

import pytest
from support import in_matrix, patcher, require_jdk, sh

from patcher.jvm.dialect import render
from patcher.tree import java_level

pytestmark = pytest.mark.jvm

FLIPS = os.environ.get("PATCHER_FLIPS", "8")
MENDED = {"NullPointerException": "refused", "repaired but miscounted": "repaired"}
MATRIX = Path(__file__).with_name("ExorciseMatrix.java")


def outcomes(checker, jars, folder):
    """How often each trial has each outcome, with this CheckIndex in front of the release's."""
    jdk = require_jdk(java_level(jars.version))
    sources = {
        MATRIX.name: render(MATRIX.read_text(), jars.api),
        "org/apache/lucene/index/CheckIndex.java": checker.read_text(),
    }
    classpath = os.pathsep.join(map(str, [jdk.compile(sources, jars.paths, folder), *jars.paths]))
    output = sh(jdk.home / "bin/java", "-cp", classpath, MATRIX.stem, FLIPS).stdout.decode()
    print(f"\n{folder.name}:\n{output}")
    lines = (line.split(": ") for line in output.splitlines())
    return Counter({tuple(what.split(", ")): int(count) for what, count in lines})


@pytest.mark.parametrize("version", ["9.12.3", *map(in_matrix, ["8.0.0", "8.11.4", "10.5.1"])])
def test_damage_is_repaired_and_no_sound_segment_is_lost(version, release, checkout, tmp_path):
    (checker,) = checkout(version).rglob("CheckIndex.java")
    jars = release(version)[1]
    stock = outcomes(checker, jars, tmp_path / "stock")
    assert stock["damaged data", "repaired"] > 20
    assert stock["damaged data", "repaired but miscounted"] > 200
    assert stock["damaged commit", "NullPointerException"] > 20
    assert stock["unclosed data", "check ended"] > 5
    for trial in ("unopened data", "unread data", "unclosed data", "unopened text", "stray file"):
        assert stock[trial, "sound segment lost"]

    # The other outcomes stay. Updates leave a few files that no check reads, which are "unnoticed".
    expected = Counter()
    for (trial, outcome), count in stock.items():
        if outcome in ("sound segment lost", "check ended"):
            outcome = "repaired" if trial.endswith("beside damage") else "refused"
        expected[trial, MENDED.get(outcome, outcome)] += count
    assert patcher("apply", "--select", "unchecked-segment,unread-commit", checker).status == 0
    assert outcomes(checker, jars, tmp_path / "fixed") == expected
