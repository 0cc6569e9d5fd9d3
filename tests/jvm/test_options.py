"""Every rule's proof, with every option, on each line of releases."""

import json

import pytest
from support import RULES, patcher, require_jdk, results

from patcher.cli.commands.shared import planner_for_paths
from patcher.engine.flags import parse_flags
from patcher.files.sources import Sources
from patcher.jvm.proofs import Proof
from patcher.jvm.proving import ProofRun
from patcher.jvm.runner import RunEnvironment, run_suites
from patcher.tree import java_level

pytestmark = [pytest.mark.jvm, pytest.mark.matrix]


def affected(top):
    return [r["rule"] for r in results("--select=all", top) if r["state"] == "affected"]


@pytest.mark.parametrize("version", ["8.0.0", "8.11.4", "9.12.3", "10.5.1"])
def test_every_option_on_every_line(version, release, tmp_path):
    """Beneath the command, so that all the options share one run of the stock code."""
    top, jars = release(version)
    runs, sources = {}, Sources()
    for name in affected(top):
        for letter in RULES[name].options:
            flags = parse_flags(RULES, select=[name], fix=[letter], unsafe=True)
            (result,) = planner_for_paths([str(top)], flags, sources).fix_each_alone()
            runs[name, letter] = ProofRun(result, Proof.of(RULES[name]), sources, jars)
    env = RunEnvironment(require_jdk(java_level(jars.version)), jars, "5EED", tmp_path)
    ran = run_suites([suite for run in runs.values() for suite in (run.before, run.after)], env)

    for key, run in runs.items():
        rows = run.judge(ran)
        wrong = [(row.scenario.name, row.verdict) for row in rows if not row.verdict.is_ok]
        assert wrong == [("Lucene's own models", "HARM")] * (key == ("rarer-term", "B")), key
        assert {row.verdict for row in rows if row.scenario.shows_bug} == {"proved"}, key
        # The documented misses are exactly what is measured.
        limits = sum(row.verdict == "known limit" for row in rows)
        assert limits == {("lockstep", "A"): 3, ("lockstep", "B"): 2}.get(key, 0), key


@pytest.mark.parametrize("version", ["9.12.3", "10.5.1"])
def test_every_proof_holds_with_all_the_fixes_together(version, checkout):
    top = checkout(version)
    fixed = affected(top)
    assert patcher("apply", "--select=all", top).status == 0
    run = patcher("verify", "--select=all", "--format=json", "--seed=5EED", top)
    assert run.status == 0, run.out + run.err
    assert {row["rule"] for row in json.loads(run.out)["results"]} >= set(fixed)
