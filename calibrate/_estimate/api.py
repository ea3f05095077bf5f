"""Estimate a pass rate from a judge's verdicts, corrected by a few human labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from calibrate._estimate.diagnosis import USUAL_FLOOR, where_to_look
from calibrate._estimate.system_versions import Version, sampling_warnings, side_by_side, version_of
from calibrate._estimate.tables import HowToRead, read_scored
from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError, suggest
from calibrate.core.intervals import Interval, tidy
from calibrate.core.messages import counted
from calibrate.data.options import TableSource, read_options
from calibrate.design.sampling import SamplingDesign
from calibrate.results.estimate import Estimate, Method
from calibrate.stats import rates
from calibrate.stats.means import proportion
from calibrate.stats.rates import Outcomes, Rate

_ASSUMPTIONS = {
    "ppi": "The labelled items are a random sample of the judged ones.",
    "recall": "Among the answers that people would pass, and among those that they would fail, the "
    "judge is right as often on the unlabelled items as on the labelled ones. That is not so if "
    "items were labelled for being hard, or for the verdict that the judge gave them.",
}
_SAME_RECALL = (
    "The baseline has no labels, so the judge is taken to be right as often on its passes and "
    "fails as on this version's. Label the baseline too if the versions fail in different ways."
)


def estimate(
    labels: TableSource,
    verdicts: TableSource,
    *,
    samples: "TableSource | None" = None,
    judge: str | None = None,
    method: Method = "ppi",
    confidence: float = 0.95,
    baseline: "TableSource | None" = None,
    baseline_labels: "TableSource | None" = None,
    min_rate: float | None = None,
    max_drop: float | None = None,
    scale: str | None = None,
    pass_at: int | None = None,
    judge_scale: str | None = None,
    judge_pass_at: int | None = None,
    score_threshold: float | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Estimate:
    """The share of the judged items that people would pass, with a two-sided interval.

    `verdicts` holds one judge's verdicts on all the items, and `labels` people's on a random few.
    If those are no random sample, use `method="recall"`. A `group` column in either table, or in
    `samples`, marks items that are not independent. `baseline` holds the same judge's verdicts on
    another version's answers, under the same ids. `min_rate` and `max_drop`, both on 0..1, decide
    the result's `passed`.
    """
    limits = _checked_limits(min_rate, max_drop, confidence, has_baseline=baseline is not None)
    if method not in _ASSUMPTIONS:
        raise InputError(f"'{method}' is no method. {suggest(str(method), _ASSUMPTIONS)}")
    if baseline is None and baseline_labels is not None:
        raise InputError("The baseline's labels need its verdicts too (`baseline`, --baseline).")
    options = read_options(columns=columns, label_words=label_words, encoding=encoding, sheet=sheet)
    how = HowToRead(judge, scale, pass_at, judge_scale, judge_pass_at, score_threshold, options)
    dataset, judged = read_scored(labels, verdicts, samples, how)
    versions = [version_of(dataset, judged)]
    if baseline is not None:
        earlier, judged = read_scored(baseline_labels, baseline, samples, how, dataset.scale)
        if earlier.scale != dataset.scale:
            raise InputError(
                f"The labels are {dataset.scale} and the baseline's are "
                f"{earlier.scale}. Check that the files belong together."
            )
        versions.append(version_of(earlier, judged))
    aligned, groups = side_by_side(versions)
    plan = _Plan(method, confidence, SamplingDesign(groups), dataset.scale.task == "pairwise")
    found = replace(plan.estimate(versions[0], aligned[0], aligned[0]), limits=limits)
    return found if baseline is None else _compared(found, versions[1], aligned, plan)


def diagnose(estimates: Mapping[str, Estimate]) -> str:
    """Where to look first, from the estimates of several metrics, by name.

    A metric is low if it is under its `min_rate` (or else 80%), or clearly under its baseline.
    """
    return where_to_look(
        {
            name: each.estimate < each.limits.get("min_rate", USUAL_FLOOR)
            or (each.difference is not None and each.difference.high < 0)
            for name, each in estimates.items()
        }
    )


@dataclass(frozen=True)
class _Plan:
    method: Method
    confidence: float
    design: SamplingDesign
    pairwise: bool

    def rate(self, judged: Outcomes, labelled: Outcomes, among: Flags) -> Rate:
        if self.method == "ppi":
            return rates.prediction_powered(judged, rates.tuned_weight(judged))
        _check_recalls(labelled, among, self.pairwise)
        return rates.recall_corrected(judged, labelled, among)

    def estimate(self, version: Version, judged: Outcomes, labelled: Outcomes) -> Estimate:
        """`labelled` is the version whose labels show how the judge errs."""
        random = self.method == "ppi"
        counted_items = judged.present if random else judged.unlabelled
        rate = self.rate(judged, labelled, counted_items)
        found = rates.rate_interval(rate, self.design, self.confidence)
        verdicts = judged.verdict[counted_items]
        failures = int(np.isnan(verdicts).sum())
        warnings = [
            *version.warnings,
            *(sampling_warnings(judged, self.design.groups) if random else ()),
        ]
        if failures:
            warnings.append(
                f"The judge gave no verdict on {counted(failures, 'item')}. They stay in the "
                "count, and the labels correct for them."
            )
        return Estimate(
            found.estimate,
            found.low,
            found.high,
            self.confidence,
            self.method,
            judge=version.judge.name,
            metric=str(version.judge.factors.get("rubric", version.judge.name)),
            pairwise=self.pairwise,
            judge_rate=tidy(np.nan_to_num(verdicts).mean()),
            items=len(verdicts),
            labelled=int(judged.labelled.sum()),
            failures=failures,
            labels_only=self._labels_only(judged) if random else None,
            assumptions=(_ASSUMPTIONS[self.method],),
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


def _compared(found: Estimate, version: Version, aligned: list[Outcomes], plan: _Plan) -> Estimate:
    new, old = aligned
    shared = new.present & old.present
    if not shared.any():
        raise InputError(
            "The baseline shares no id with the verdicts. Give each question the same id in both."
        )
    assumptions, warnings, old_labels = found.assumptions, found.warnings, old
    if not old.labelled.any():
        plan, old_labels = replace(plan, method="recall"), new
        assumptions += (_SAME_RECALL,)
    if alone := int((new.present ^ old.present).sum()):
        warnings += (
            f"The two versions differ in {counted(alone, 'id')}, which only one of them has. "
            "The comparison is fair only on the same questions.",
        )
    if version.judge.name != found.judge and old_labels is new:
        warnings += (
            f"The baseline's judge is named '{version.judge.name}' and this one '{found.judge}'. "
            "Without baseline labels they must be the same judge.",
        )
    baseline = plan.estimate(version, old, old_labels)
    # Items that were picked for labelling are left out of both versions, or of neither.
    among = shared if found.method == "ppi" else shared & ~new.labelled & ~old.labelled
    pair = plan.rate(new, new, among), plan.rate(old, old_labels, among)
    return replace(
        found,
        baseline=baseline,
        difference=rates.difference_interval(*pair, plan.design, plan.confidence),
        assumptions=assumptions,
        warnings=warnings,
    )


def _check_recalls(labelled: Outcomes, among: Flags, pairwise: bool) -> None:
    fix = "Label a random sample of each version, which needs no such correction."
    if pairwise:
        raise InputError(f"Correcting by recall needs pass or fail, and these are pairs. {fix}")
    if not among.any():
        raise InputError("Every item has a label, so there is none left to correct by recall.")
    gap = rates.separation(labelled)
    if np.isnan(gap):
        raise InputError(f"Correcting by recall needs both passes and fails in the labels. {fix}")
    if gap <= 0:
        raise InputError(
            "On the labelled items the judge is no better than chance, so its verdicts cannot be "
            f"corrected by recall. {fix}"
        )


def _checked_limits(
    min_rate: float | None, max_drop: float | None, confidence: float, *, has_baseline: bool
) -> dict[str, float]:
    if not 0.5 < confidence <= 0.9999:
        raise InputError(f"The confidence is {confidence:g}. Give a share, such as 0.95.")
    if min_rate is not None and not 0 <= min_rate <= 1:
        raise InputError(f"--min-rate is {min_rate:g}. Give a share from 0 to 1: 90% is 0.9.")
    if max_drop is not None and not 0 <= max_drop < 1:
        raise InputError(f"--max-drop is {max_drop:g}. Give a share under 1: 2 points is 0.02.")
    if max_drop is not None and not has_baseline:
        raise InputError("--max-drop needs the verdicts on an earlier version (--baseline).")
    given = {"min_rate": min_rate, "max_drop": max_drop}
    return {name: limit for name, limit in given.items() if limit is not None}
