"""One judge's calls on a result's labelled items, in the form that differences are taken in."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from calibrate.core.records import Findings, JudgeProfile
from calibrate.metrics.calls import Calls, calls_by_judge
from calibrate.metrics.confidence import Source, item_votes
from calibrate.metrics.items import Items
from calibrate.metrics.measures import Absent, longer_side, measure, own_generators, own_side
from calibrate.stats import agreement, bias
from calibrate.stats.arrays import Flags, Floats, Ints
from calibrate.stats.differences import Measurement, mean_of
from calibrate.stats.shares import points, verdict_points, verdict_shares

_SIGNED = (-1.0, 1.0)


@dataclass(frozen=True)
class Judged:
    """Items, and what one judge said of each."""

    judge: JudgeProfile
    items: Items
    calls: Calls
    seen: Flags
    """False for the items that a judge stopped early never saw."""

    def subset(self, kept: Flags) -> "Judged":
        return Judged(self.judge, self.items.subset(kept), self.calls.take(kept), self.seen[kept])

    @property
    def shares(self) -> Floats:
        return verdict_shares(self.calls.codes, len(self.items.scale.labels))

    @property
    def agreement(self) -> Floats:
        """Each item's agreement with people; NaN where the judge never saw it."""
        return np.where(self.seen, agreement.item_agreement(self.items.human, self.shares), np.nan)

    def measurements(self) -> dict[str, Measurement]:
        """The figures of `measure` that can be compared and that these items can show."""
        evidence = measure(self.items, self.calls, self.judge)
        return {
            name: found
            for name, each in evidence.items()
            if not isinstance(each, Absent) and (found := self._measurement(name))
        }

    def when_sure(self, source: Source, min_confidence: float) -> Measurement:
        """Its agreement on the items that it would not escalate."""
        items = self.items
        votes = item_votes(self.calls, self.judge, source, pairwise=items.pairwise)
        shares = verdict_shares(votes.codes[:, None], len(items.scale.labels))
        agrees = agreement.item_agreement(items.human, shares, within=int(items.graded))
        return mean_of(agrees, weights=votes.sure(min_confidence).astype(float))

    def _measurement(self, name: str) -> Measurement | None:
        human, shares, labels = self.items.human, self.shares, len(self.items.scale.labels)
        match name:
            case "agreement" | "within_one":
                within = int(name == "within_one")
                return mean_of(agreement.item_agreement(human, shares, within=within))
            case "kappa" | "weighted_kappa":
                statistic = agreement.kappa_statistic(labels, weighted=name != "kappa")
                return Measurement(agreement.confusion_mass(human, shares), (statistic,))
            case "recall_pass" | "recall_fail":
                label = int(name == "recall_pass")
                return mean_of(shares[:, label], weights=human[:, label])
            case "leniency":
                return mean_of(verdict_points(shares) - human @ points(labels), ends=_SIGNED)
            case "position_bias":
                return self._position_bias()
            case "length_bias" | "self_preference" | "family_preference":
                pairwise = self.items.pairwise
                mass = bias.preference_mass(human, shares, self._side(name), pairwise=pairwise)
                ways = bias.pair_ways() if pairwise else bias.single_ways(labels)
                return Measurement(mass, tuple(ways.values()))
        probed = self.calls.probes.get(name.removesuffix("_bias"))
        return None if probed is None else mean_of(probed, ends=_SIGNED)

    def _position_bias(self) -> Measurement:
        codes, swapped, labels = self.calls.codes, self.calls.swapped, len(self.items.scale.labels)
        stored, turned = (
            verdict_points(verdict_shares(codes[:, order], labels)) for order in (~swapped, swapped)
        )
        reach = 0.5 if self.items.pairwise else 1.0
        return mean_of((stored - turned) * reach, ends=(-reach, reach))

    def _side(self, name: str) -> Ints:
        items = self.items
        if name == "length_bias":
            return longer_side(np.asarray(items.lengths))
        return own_side(items, own_generators(items, self.judge)[name == "family_preference"])


def judged_on(findings: Findings, items: Items, names: Collection[str]) -> dict[str, Judged]:
    """The named judges' calls on `items`."""
    profiles = tuple(judge for judge in findings.verdicts.judges if judge.name in names)
    ids = findings.dataset.samples["id"].iloc[items.rows]
    found = {}
    for judge, calls in calls_by_judge(
        findings.dataset, replace(findings.verdicts, judges=profiles)
    ):
        seen = np.ones(len(items), dtype=bool)
        if judge.stopped_after is not None:
            seen = ids.isin(judge.stopped_after).to_numpy(dtype=bool)
        found[judge.name] = Judged(judge, items, calls.take(items.rows), seen)
    return found
