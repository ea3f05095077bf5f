"""`decide_by_probe` in `run`, `plan` and `score`."""

import json

import pandas as pd
import pytest

import calibrate
from benchmarks.guarantee.probes import JUST_OVER, Setting, outcomes
from calibrate.results.folder import save_findings
from tests.calling.labs import NO_GATES, single_samples, write_study

BY_PROBE = NO_GATES | {"max_length_bias": 0.12, "decide_by_probe": ["length_bias"]}


def test_run_names_the_judge_that_lacks_the_probe_before_any_call(tmp_path, server):
    judges = [server.judge(name="bare"), server.judge(name="probed", probes=["padding"])]
    said = []
    result = calibrate.run(
        write_study(tmp_path, judges, 30, policy=BY_PROBE),
        notify=lambda words: said.append((words, len(server.asked))),
    )
    [(notice, calls)] = [each for each in said if "decide_by_probe" in each[0]]
    assert "needs the padding probe, so bare cannot be certified" in notice
    assert (calls, result.certified) == (0, ["probed"])


def test_plan_asks_only_for_the_labels_that_the_probe_needs():
    # No change in n items bounds the effect at 1 - 0.05 ** (1 / n), however often the judge errs.
    assert 24 <= calibrate.plan(0.7, policy=BY_PROBE).labels <= 40


@pytest.mark.parametrize("old", [True, False])
def test_score_warns_as_check_does_of_an_old_certificate_that_a_probe_decided(
    tmp_path, server, old
):
    study = write_study(tmp_path, [server.judge(name="j", probes=["padding"])], 30, policy=BY_PROBE)
    folder = tmp_path / "result"
    save_findings(calibrate.run(study).findings, "", folder)
    if old:  # As the first release wrote it.
        stored = json.loads((folder / "result.json").read_bytes())
        del stored["policy"]["decide_by_probe"]
        (folder / "result.json").write_text(json.dumps(stored), encoding="utf-8")

    new = pd.DataFrame(single_samples(4, start=30)).drop(columns="label")
    summary = calibrate.score(
        folder, new, study=study, judge="j", out=tmp_path / "scored", allow_uncertified=True
    )

    cautions = [each for each in calibrate.check(folder, "j").warnings if "earlier release" in each]
    assert len(cautions) == old
    assert [each for each in summary["warnings"] if "earlier release" in each] == cautions


@pytest.mark.parametrize("gate", ["length_bias", "self_preference"])
def test_a_biased_judge_that_ignores_the_probe_passes_only_where_the_probe_decides(gate):
    assert outcomes(Setting(gate, 0.15), 20)[1] <= 0.05
    assert outcomes(Setting(gate, 0.15, by_probe=True), 3)[1] == 1
    assert outcomes(Setting(gate, 0, JUST_OVER, by_probe=True), 20)[1] <= 0.15
