"""The answers of `estimate` and `estimate_metrics`, which show themselves as a scorecard."""

from collections.abc import Iterator, Mapping

from calibrate.core.intervals import Interval
from calibrate.core.messages import msg, msg_in
from calibrate.report.scorecard.shown import ShownCard
from calibrate.results.estimate import BASELINE, CURRENT, Estimate, Estimates
from calibrate.results.scorecard import (
    Card,
    CardCriterion,
    CardGate,
    CardVersion,
    Change,
    Figure,
    Row,
)

_BASELINE = msg_in("a version of a system", "baseline")
_CURRENT = msg_in("a version of a system", "current")
_SLICES = msg(
    "A slice is corrected by its own random labels, where it has any. Each metric's differences "
    "by slice are corrected for their number."
)


class ShownEstimate(Estimate, ShownCard):
    def card(self, *, text: bool = True) -> Card:
        return _card({self.metric: self}, None, text)


class ShownEstimates(Estimates, ShownCard):
    def card(self, *, text: bool = True) -> Card:
        return _card(self.metrics, self.look_first, text)


def _card(metrics: Mapping[str, Estimate], look_first: str | None, text: bool) -> Card:
    found = list(metrics.values())
    baselines = [each.baseline for each in found if each.baseline]
    versions = [
        CardVersion(name=BASELINE, title=_BASELINE, items=each.items) for each in baselines[:1]
    ]
    assumed = [line for each in found for line in each.assumptions]
    card = Card(
        confidence=found[0].confidence,
        versions=[
            *versions,
            CardVersion(name=CURRENT, title=_CURRENT, items=found[0].items, look_first=look_first),
        ],
        criteria=[
            CardCriterion(name=name, judge=each.judge, standing="unknown")
            for name, each in metrics.items()
        ],
        rows=[row for name, each in metrics.items() for row in _rows(name, each)],
        gates=[
            CardGate(
                gate=gate, limit=limit, version=CURRENT, criterion=name, status=each.gates[gate]
            )
            for name, each in metrics.items()
            for gate, limit in each.limits.items()
            if gate in each.gates
        ],
        method=[*dict.fromkeys(assumed), *([_SLICES] if any(e.slices for e in found) else [])],
        warnings=list(dict.fromkeys(line for each in found for line in _warnings(each))),
    )
    return card if text else card.without_text()


def _rows(name: str, found: Estimate) -> Iterator[Row]:
    figures, change = {}, None
    if found.baseline and found.difference:
        figures[BASELINE] = _figure(found.baseline, None)
        change = Change(difference=found.difference, corrected=True, confidence=found.confidence)
    yield Row(criterion=name, figures={**figures, CURRENT: _figure(found, change)})
    yield from (row.model_copy(update={"criterion": name}) for row in found.slices)


def _figure(found: Estimate, change: Change | None) -> Figure:
    return Figure(
        value=Interval(found.estimate, found.low, found.high, found.items),
        corrected=True,
        uncorrected=found.judge_rate,
        items=found.items,
        labelled=found.labelled,
        failures=found.failures,
        change=change,
    )


def _warnings(found: Estimate) -> Iterator[str]:
    if found.pairwise:
        yield msg("{name} is on pairs: its rate is how often answer a wins.", name=found.metric)
    yield from found.warnings
    if found.baseline:
        yield from (msg("Baseline: {warning}", warning=each) for each in found.baseline.warnings)
        if found.baseline.method != found.method:
            yield msg(
                "The baseline's rate is corrected in another way, so the difference is not that "
                "of the two rates."
            )
