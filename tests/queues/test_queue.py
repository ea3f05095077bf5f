"""`label_queue`, and `certify` on its labels."""

import pandas as pd
import pytest

import calibrate
from tests.queues.pools import POLICY, pool

SAMPLES, VERDICTS, TRUTH = pool()
FEW = VERDICTS[VERDICTS["judge"].isin(["good", "b"])]
QUEUE = calibrate.label_queue(SAMPLES, FEW, size=160, policy=POLICY)


def labels(count):
    return TRUTH[QUEUE.ids[:count]].rename_axis("id").reset_index(name="label")


def certify(given, verdicts=FEW, policy=POLICY, queue=QUEUE):
    return calibrate.certify(SAMPLES, given, verdicts, policy=policy, queue=queue)


@pytest.fixture(scope="module")
def at_size():
    return certify(labels(160))


def test_the_queue_depends_on_no_label_and_no_row_order():
    assert QUEUE.looks == [80, 120, 160, 240, 320]
    assert len(set(QUEUE.ids)) == 320
    labelled = SAMPLES.assign(label=TRUTH.array)[::-1]
    assert calibrate.label_queue(labelled, FEW, size=160, policy=POLICY) == QUEUE
    assert calibrate.label_queue(SAMPLES, FEW, size=160, policy=POLICY, seed=1).ids != QUEUE.ids


def test_figures_are_weighted_by_the_strata(at_size):
    strata = pd.Series(QUEUE.strata, QUEUE.pool)
    right = (FEW[FEW["judge"] == "b"].set_index("id")["verdict"] == TRUTH)[QUEUE.ids[:160]]
    by_hand = (right.groupby(strata).mean() * strata.value_counts(normalize=True)).sum()
    found = at_size.to_dict()["judges"]["b"]["metrics"]["agreement"]["estimate"]
    assert found == pytest.approx(by_hand, abs=1e-4)
    assert abs(found - right.mean()) > 0.02
    assert at_size.certified == ["good"]


def test_between_looks_nothing_is_decided_anew(at_size):
    later = certify(labels(200)).to_dict()
    assert later["judges"] == at_size.to_dict()["judges"]
    assert (later["queue"]["look"], later["queue"]["remaining"]) == (160, 40)
    assert later["error_budget"]["per_bound"] == pytest.approx(QUEUE.alphas[2], rel=0.01)


@pytest.mark.parametrize("count", [0, 79])
def test_before_the_first_look_there_is_no_figure(count):
    result = certify(labels(count))
    assert result.to_frame()["labels_needed"].tolist() == [80 - count] * 2
    assert result.metrics()["estimate"].isna().all()
    assert "尚无结论" in result.to_html(language="zh")


def test_a_blank_is_waited_for_and_a_skip_is_the_worst_case():
    said = FEW[FEW["judge"] == "good"].set_index("id")["verdict"]
    given = labels(80)
    item = given["id"] == next(i for i in QUEUE.ids if said[i] == TRUTH[i] == "pass")
    blank, skip, wrong = (
        certify(given.assign(label=given["label"].mask(item, word))).to_dict()
        for word in (None, "跳过", "fail")
    )
    assert (blank["items"], blank["queue"]["remaining"]) == (0, 1)
    assert (skip["items"], skip["queue"]["skipped"]) == (80, 1)
    one, other = (each["judges"]["good"]["metrics"]["agreement"] for each in (skip, wrong))
    assert (one["estimate"], one["low"]) == (other["estimate"], other["low"])


def test_a_changed_candidate_or_order_is_a_new_try():
    changed = FEW.assign(verdict=FEW["verdict"].mask(FEW["id"].isin(QUEUE.ids[:9]), "pass"))
    for result in (certify(labels(0), changed), certify(labels(0), policy={"candidates": ["b"]})):
        assert result.to_dict()["error_budget"]["judges"] == 2


def test_random_labels_so_far_come_first():
    have = TRUTH[:40].rename_axis("id").reset_index(name="label")
    queue = calibrate.label_queue(SAMPLES, FEW, size=160, policy=POLICY, labels=have)
    assert set(have["id"]) <= set(queue.ids[:160])


def test_a_saved_result_keeps_its_weights(at_size, tmp_path):
    at_size.save(tmp_path)
    loaded = calibrate.Result.load(tmp_path)
    before, after = (each.findings.labelled.test.design.weights for each in (at_size, loaded))
    assert list(before) == list(after)
    assert "A queue chose the labels" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_what_does_not_fit_the_queue_is_refused(tmp_path):
    with pytest.raises(calibrate.InputError, match="no random sample"):
        certify(labels(80).assign(queue=QUEUE.name), queue=None)
    with pytest.raises(calibrate.InputError, match="no random sample"):
        calibrate.estimate(labels(80).assign(queue=QUEUE.name), FEW, judge="good")
    with pytest.raises(calibrate.InputError, match="their own queue"):
        certify(labels(80).assign(queue="planned-0123456789"))
    with pytest.raises(calibrate.InputError, match="only a queue can count it"):
        certify(labels(80).replace({"fail": "skip"}), queue=None)
    with pytest.raises(calibrate.InputError, match="on the whole pool"):
        certify(labels(80), FEW[FEW["id"].isin(QUEUE.ids)])
    with pytest.raises(calibrate.InputError, match="lack 1 item of the queue's pool"):
        calibrate.certify(SAMPLES[1:], labels(0), FEW[FEW["id"] != "i0"], queue=QUEUE)
    QUEUE.save(path := tmp_path / "queue.json")
    assert calibrate.LabelQueue.load(path) == QUEUE
    path.write_text(path.read_text().replace("[80, ", "[81, "))
    with pytest.raises(calibrate.InputError, match="edited or damaged"):
        certify(labels(81), queue=path)


@pytest.mark.parametrize(("limit", "warned"), [(0.8, False), (0.7, True), (None, True)])
def test_strata_under_a_bar_that_they_do_not_hold_are_warned_of(limit, warned):
    warnings = certify(labels(3), policy=POLICY | {"min_agreement": limit}).to_dict()["warnings"]
    assert any("a little too narrow" in each for each in warnings) == warned
