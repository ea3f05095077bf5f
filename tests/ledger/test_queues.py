"""What the ledger makes of a queue's labels."""

import pandas as pd
import pytest

import calibrate
from tests.ledger.test_ledger import LOW_BAR, counted, sheet

POOL = sheet(400)
SAMPLES, VERDICTS = POOL.drop(columns=["label", "j"]), POOL[["id"]].assign(verdict=POOL["j"])
QUEUE = calibrate.label_queue(SAMPLES, VERDICTS, size=40, policy=LOW_BAR)
LABELS = POOL.set_index("id").loc[QUEUE.ids, ["label"]].reset_index().assign(rater="one")
OTHER = {"pass": "fail", "fail": "pass"}


@pytest.fixture
def looks(tmp_path):
    def after(labels, queue=QUEUE):
        more = {"policy": LOW_BAR, "queue": queue, "out": tmp_path}
        return counted(calibrate.certify(SAMPLES, labels, VERDICTS, **more))[1]

    return after


def with_label(place, label):
    return LABELS.assign(label=LABELS["label"].mask(LABELS.index == place, label))


def test_a_label_changed_after_any_look_costs_one_more(looks):
    assert [looks(LABELS[:20]), looks(LABELS[:40])] == [1, 1]
    mended = with_label(35, OTHER[LABELS["label"][35]])
    assert [looks(mended[:40]), looks(mended[:60])] == [2, 2]


def test_a_second_rater_costs_a_look_only_by_differing(looks):
    first = LABELS[:20]
    second = first[first["label"] == "fail"][:1].assign(rater="two")
    assert [looks(first), looks(pd.concat([first, second]))] == [1, 1]
    assert looks(pd.concat([first, second.assign(label="pass")])) == 2


def test_a_label_for_a_skipped_item_is_free(looks):
    assert [looks(with_label(3, "skip")[:20]), looks(LABELS[:20])] == [1, 1]


def test_unmarked_labels_of_a_known_queue_are_refused_without_it(looks):
    looks(LABELS[:20])
    for count in (20, 80):
        with pytest.raises(calibrate.InputError, match=f"chosen by the queue {QUEUE.name}"):
            looks(LABELS[:count], queue=None)
    assert looks(POOL[["id", "label"]], queue=None) == 2


def test_random_labels_that_started_a_queue_are_still_a_random_sample(looks):
    random = POOL[["id", "label"]][:60]
    queue = calibrate.label_queue(SAMPLES, VERDICTS, size=40, policy=LOW_BAR, labels=random)
    assert [looks(random, None), looks(random, queue), looks(random, None)] == [1, 2, 2]
