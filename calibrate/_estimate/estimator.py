"""The corrected rate of one version of a system, and its difference from a baseline's."""

from dataclasses import dataclass, replace

import numpy as np

from calibrate._estimate.result import ShownEstimate
from calibrate._estimate.system_versions import SystemVersion, sampling_warnings
from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError
from calibrate.core.intervals import Interval, tidy
from calibrate.core.messages import msg, plural
from calibrate.design.sampling import SamplingDesign
from calibrate.results.estimate import Method
from calibrate.stats import rates
from calibrate.stats.means import proportion
from calibrate.stats.rates import Outcomes, Rate

ASSUMPTIONS = {
    "ppi": msg("The labelled items are a random sample of the judged ones."),
    "recall": msg(
        "Among the answers that people would pass, and among those that they would fail, the "
        "judge is right as often on the unlabelled items as on the labelled ones. That is not so "
        "if items were labelled for being hard, or for the verdict that the judge gave them."
    ),
}
_SAME_RECALL = msg(
    "The baseline has no labels, so the judge is taken to be right as often on its passes and "
    "fails as on this version's. Label the baseline too if the versions fail in different ways."
)


@dataclass(frozen=True)
class Estimator:
    method: Method
    confidence: float
    design: SamplingDesign
    pairwise: bool

    def rate(self, judged: Outcomes, labelled: Outcomes, among: Flags) -> Rate:
        if self.method == "ppi":
            return rates.prediction_powered(judged, rates.tuned_weight(judged))
        _check_recalls(labelled, among, self.pairwise)
        return rates.recall_corrected(judged, labelled, among)

    def estimate(self, version: SystemVersion, labelled: Outcomes) -> ShownEstimate:
        """`labelled` holds the labels that show the judge's errors, perhaps another version's."""
        judged, random = version.outcomes, self.method == "ppi"
        counted_items = judged.present if random else judged.unlabelled
        rate = self.rate(judged, labelled, counted_items)
        found = rates.rate_interval(rate, self.design, self.confidence)
        verdicts = judged.verdict[counted_items]
        failures = int(np.isnan(verdicts).sum())
        warnings = [
            *version.warnings,
            *(sampling_warnings(judged, self.design) if random else ()),
        ]
        if failures:
            warnings.append(
                plural(
                    "The judge gave no verdict on {n:,} item. It stays in the count, and the "
                    "labels correct for it.",
                    "The judge gave no verdict on {n:,} items. They stay in the count, and the "
                    "labels correct for them.",
                    failures,
                )
            )
        return ShownEstimate(
            found.estimate,
            found.low,
            found.high,
            self.confidence,
            self.method,
            judge=version.judge.name,
            metric=version.metric,
            pairwise=self.pairwise,
            judge_rate=tidy(np.nan_to_num(verdicts).mean()),
            items=len(verdicts),
            labelled=int(judged.labelled.sum()),
            failures=failures,
            labels_only=self._labels_only(judged) if random else None,
            assumptions=(ASSUMPTIONS[self.method],),
            warnings=tuple(dict.fromkeys(warnings)),
        )

    def _labels_only(self, judged: Outcomes) -> Interval | None:
        kept = judged.labelled
        found = (
            proportion(judged.label[kept])
            .evidence(self.design.subset(kept))
            .interval((1 - self.confidence) / 2)
        )
        return found if isinstance(found, Interval) else None


def with_baseline(
    found: ShownEstimate, new: Outcomes, version: SystemVersion, estimator: Estimator
) -> ShownEstimate:
    """`found` is the estimate from `new`, and `version` is the baseline."""
    old = version.outcomes
    shared = new.present & old.present
    if not shared.any():
        raise InputError(
            msg(
                "The baseline shares no id with the verdicts. Give each question the same id in "
                "both."
            )
        )
    assumptions, warnings, old_labels = found.assumptions, found.warnings, old
    if not old.labelled.any():
        estimator, old_labels = replace(estimator, method="recall"), new
        assumptions += (_SAME_RECALL,)
    if alone := int((new.present ^ old.present).sum()):
        warnings += (
            plural(
                "The two versions differ in {n:,} id, which only one of them has. "
                "The comparison is fair only on the same questions.",
                "The two versions differ in {n:,} ids, which only one of them has. "
                "The comparison is fair only on the same questions.",
                alone,
            ),
        )
    if version.judge.name != found.judge and old_labels is new:
        warnings += (
            msg(
                "The baseline's judge is named '{old}' and this one '{new}'. "
                "Without baseline labels they must be the same judge.",
                old=version.judge.name,
                new=found.judge,
            ),
        )
    baseline = estimator.estimate(version, old_labels)
    # Items that were picked for labelling are left out of both versions, or of neither.
    among = shared if found.method == "ppi" else shared & ~new.labelled & ~old.labelled
    pair = estimator.rate(new, new, among), estimator.rate(old, old_labels, among)
    return replace(
        found,
        baseline=baseline,
        difference=rates.difference_interval(*pair, estimator.design, estimator.confidence),
        assumptions=assumptions,
        warnings=warnings,
    )


def _check_recalls(labelled: Outcomes, among: Flags, pairwise: bool) -> None:
    fix = msg("Label a random sample of each version, which needs no such correction.")
    if pairwise:
        raise InputError(
            msg("Correcting by recall needs pass or fail, and these are pairs. {fix}", fix=fix)
        )
    if not among.any():
        raise InputError(msg("Every item has a label, so there is none left to correct by recall."))
    gap = rates.separation(labelled)
    if np.isnan(gap):
        raise InputError(
            msg("Correcting by recall needs both passes and fails in the labels. {fix}", fix=fix)
        )
    if gap <= 0:
        raise InputError(
            msg(
                "On the labelled items the judge is no better than chance, so its verdicts cannot "
                "be corrected by recall. {fix}",
                fix=fix,
            )
        )
