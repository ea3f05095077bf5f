import pytest

import calibrate
from calibrate.metrics import measures, registry
from calibrate.stats.means import proportion
from tests.analysis.studies import balanced, samples, wrong_on_every


def test_a_new_metric_needs_only_its_entry_and_its_statistic(monkeypatch):
    def precision(judged):
        return proportion(judged.items.human[:, 1], weights=judged.shares[:, 1])

    entry = registry.Metric("precision", "precision", percent=True, limit="min_recall")
    monkeypatch.setitem(registry.METRICS, "precision", entry)
    monkeypatch.setitem(measures.MEASURES, "precision", precision)
    labels = balanced(200)
    sheet = samples(labels, good=wrong_on_every(labels, 50), lazy="pass", lang=["en", "zh"] * 100)
    result = calibrate.certify(sheet, judge=["good", "lazy"], slices="lang")

    lazy = result.to_dict()["judges"]["lazy"]
    assert (lazy["metrics"]["precision"]["estimate"], lazy["gates"]["precision"]) == (0.5, "failed")
    assert lazy["slices"]["lang"]["zh"]["metrics"]["precision"]["n"] == 100
    assert "Precision is 50.0%" in result.to_html()
    difference = calibrate.compare(result, "good", "lazy").to_dict()["differences"]["precision"]
    assert difference["estimate"] == pytest.approx(0.48)
    assert (
        "precision"
        in calibrate.audit(
            result, calibrate.certify(sheet.assign(lazy=labels), judge="lazy")
        ).to_dict()["judges"]["lazy"]["clearly_worse"]
    )


def test_every_gated_metric_has_a_statistic_and_a_key_of_the_policy():
    gated = [metric for metric in registry.METRICS.values() if metric.limit]
    assert {metric.name for metric in gated} <= measures.MEASURES.keys()
    assert {metric.limit for metric in gated} <= calibrate.Policy.model_fields.keys()
