"""A/B tests and audits from labels only where two judges differ."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import calibrate
from calibrate import InputError

PAIR = ("old", "new")


def logs(items=1000, old_wrong=80, new_wrong=20):
    """They differ on the first `old_wrong + new_wrong` items, and share 30 more errors."""
    row = np.arange(items)
    truth, shared = row % 3 > 0, row >= items - 30
    wrong = {"old": row < old_wrong, "new": (row >= old_wrong) & (row < old_wrong + new_wrong)}
    said = {name: np.where(truth ^ (each | shared), "pass", "fail") for name, each in wrong.items()}
    return pd.DataFrame(
        {"id": [f"i{n}" for n in row], "truth": np.where(truth, "pass", "fail"), **said}
    )


def long(samples):
    return samples.melt("id", PAIR, "judge", "verdict")


def labelled(samples, count=None, verdicts=None, skip=0, size=60, **options):
    verdicts = long(samples) if verdicts is None else verdicts
    queue = calibrate.label_queue(samples, verdicts, size=size, between=PAIR, **options)
    labels = samples.set_index("id")["truth"][queue.ids[: count or size]].rename("label")
    labels.iloc[:skip] = "skip"
    return calibrate.certify(samples, labels.reset_index(), verdicts, queue=queue, **options), queue


def lead(result, a="old", b="new", metric="agreement"):
    return calibrate.compare(result, a, b).to_dict()["differences"][metric]


def test_the_lead_is_the_share_that_differs_times_the_lead_there():
    result, queue = labelled(logs())
    assert (queue.looks, sorted(queue.ids)) == ([60, 100], sorted(f"i{n}" for n in range(100)))
    found = calibrate.compare(result, "old", "new")
    right = sum(int(item[1:]) < 80 for item in queue.ids[:60])
    assert (found.winner, len(found.fixed), len(found.broken)) == ("new", right, 60 - right)
    assert lead(result, "new", "old")["estimate"] == pytest.approx(0.1 * (2 * right / 60 - 1))
    assert lead(result)["high"] == -lead(result, "new", "old")["low"]
    assert found.to_dict()["estimates"] == {"agreement": {"a": None, "b": None}}
    assert "certify nothing" in str(found)


def test_one_look_gives_the_bounds_of_clopper_and_pearson():
    share = binomtest(100, 1000).proportion_ci(1 - 2 * 0.0025)
    right = binomtest(80, 100).proportion_ci(1 - 2 * 0.0225)
    found = lead(labelled(logs(), size=100)[0], "new", "old")
    assert found["low"] == pytest.approx(share.low * (2 * right.low - 1), abs=1e-4)
    assert found["high"] == pytest.approx(share.high * (2 * right.high - 1), abs=1e-4)


def test_such_labels_decide_nothing_and_give_no_figure_of_one_judge(tmp_path, cli):
    result, queue = labelled(logs())
    for judge in result.to_dict()["judges"].values():
        assert (judge["decision"], judge["certificate"]) == ("inconclusive", None)
        assert {metric["estimate"] for metric in judge["metrics"].values()} == {None}
    assert not calibrate.check(result, "new")
    assert result.figures() == {}
    for call in (result.disagreements, lambda: calibrate.compare(result)):
        with pytest.raises(InputError, match="chosen where 'old' and 'new' differ"):
            call()
    result.save(tmp_path / "ab")
    assert "certify nothing" in (tmp_path / "ab/report.html").read_text(encoding="utf-8")
    assert lead(tmp_path / "ab") == lead(result)
    assert "new wins" in cli("compare", str(tmp_path / "ab"), "old", "new").out
    marked = pd.DataFrame({"id": queue.ids, "label": "pass", "queue": queue.name})
    with pytest.raises(InputError, match="no random sample"):
        calibrate.certify(logs(), marked, long(logs()))


def test_answers_come_only_at_the_looks():
    samples = logs(3000, 150, 150)
    with pytest.raises(InputError, match="still needs 1 label,"):
        lead(labelled(samples, 59)[0])
    between, last = (calibrate.compare(labelled(samples, n)[0], *PAIR) for n in (100, 120))
    assert between.to_dict()["differences"]["agreement"] == lead(labelled(samples)[0])
    assert (between.winner, between.labels_needed, last.labels_needed) == (None, 20, None)


def test_a_second_draw_or_a_changed_judge_is_refused():
    samples = logs()
    first = calibrate.label_queue(samples, long(samples), between=PAIR)
    again = calibrate.label_queue(samples, long(samples), between=PAIR[::-1], size=80)
    labels = pd.DataFrame({"id": first.ids, "label": "pass", "queue": first.name})
    with pytest.raises(InputError, match="Restore their own queue"):
        calibrate.certify(samples, labels, long(samples), queue=again)
    with pytest.raises(InputError, match="changed after the queue"):
        calibrate.certify(samples, labels, long(logs(new_wrong=19)), queue=first)


@pytest.mark.parametrize(
    ("between", "said"),
    [(("old", "nwe"), "no judge named 'nwe'"), (("old", "old"), "two different"), ("ab", "two")],
)
def test_names_are_checked(between, said):
    with pytest.raises(InputError, match=said):
        calibrate.label_queue(logs(), long(logs()), between=between)


def test_skips_and_groups_widen_the_range():
    plain, skipped = (lead(labelled(logs(), skip=count)[0]) for count in (0, 25))
    assert skipped["low"] < plain["low"] < plain["high"] < 0 < skipped["high"]
    assert lead(labelled(logs(), skip=60)[0])["estimate"] == 0
    assert lead(labelled(logs().assign(group=np.arange(1000) // 20))[0])["high"] > 0


def test_a_failed_call_differs_from_a_verdict_and_is_wrong():
    samples = logs(old_wrong=0, new_wrong=0)
    samples.loc[:39, "old"] = None
    result, queue = labelled(samples)
    assert (len(queue.ids), lead(result)["estimate"]) == (40, -0.04)


def test_on_grades_a_judge_is_right_within_one():
    samples = logs().assign(truth="5", old="5", new="5")
    samples.loc[:49, "old"], samples.loc[50:99, "old"] = "4", "2"
    result, _ = labelled(samples, size=100, scale="1-5")
    assert lead(result, metric="within_one")["estimate"] == -0.05


def test_on_pairs_each_order_counts_for_half():
    samples = logs().assign(truth="a", old="a", new="a")
    reverse = samples.assign(old=["b"] * 40 + ["a"] * 960)
    verdicts = pd.concat([long(samples).assign(order="ab"), long(reverse).assign(order="ba")])
    assert lead(labelled(samples, verdicts=verdicts, scale="pairwise")[0])["estimate"] == -0.02


@pytest.mark.parametrize(
    ("old_wrong", "new_wrong", "outcome"),
    [(20, 80, "alarm"), (20, 20, "steady"), (200, 200, "inconclusive"), (0, 0, "inconclusive")],
)
def test_an_audit_says_that_it_saw_no_traffic(old_wrong, new_wrong, outcome):
    samples = logs(1000, old_wrong, new_wrong)
    earlier = calibrate.certify(samples[:50].rename(columns={"truth": "label"}), judge="old")
    result, _ = labelled(samples)
    found = calibrate.audit(result, earlier)
    assert found.outcome == outcome
    with pytest.raises(InputError, match="The baseline's labels were chosen"):
        calibrate.audit(earlier, result)
    assert "saw the judge's change and not the traffic's" in " ".join(str(found).split())
