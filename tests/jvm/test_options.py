"""Every option's proof, on a release of each line."""

import pytest
from support import RULES, require_jdk

from patcher.cli.commands.shared import examine_paths
from patcher.engine.choices import Choices
from patcher.files.sources import Sources
from patcher.jvm.proofs import Proof
from patcher.jvm.runner import Bench, run_jobs
from patcher.jvm.trial import Trial
from patcher.tree import java_level


@pytest.mark.jvm
@pytest.mark.parametrize("version", ["8.0.0", "8.8.1", "9.12.3", "10.5.1"])
def test_every_option_on_every_line(version, release, tmp_path):
    """Beneath the command, so that all the options share one run of the stock code."""
    top, jars = release(version)
    trials = {}
    for name in ["lockstep", "rarer-term"] + ["dropped-error"] * version.startswith("8"):
        for letter in RULES[name].options:
            choices, sources = Choices(RULES, select=[name], fix=[letter], unsafe=True), Sources()
            (result,) = examine_paths([str(top)], choices, sources)
            trials[name, letter] = Trial(result, Proof.of(RULES[name]), sources, jars)
    bench = Bench(require_jdk(java_level(jars.version)), jars, "5EED", tmp_path)
    reports = run_jobs([job for trial in trials.values() for job in trial.jobs], bench)

    for key, trial in trials.items():
        rows = trial.rows(reports)
        wrong = [(row.scenario.name, row.verdict) for row in rows if not row.is_ok]
        assert wrong == [("Lucene's own models", "HARM")] * (key == ("rarer-term", "B")), key
        assert {row.verdict for row in rows if row.scenario.shows_bug} == {"proved"}, key
        # The documented misses are exactly what is measured.
        limits = sum(row.verdict == "known limit" for row in rows)
        assert limits == {("lockstep", "A"): 3, ("lockstep", "B"): 2}.get(key, 0), key
