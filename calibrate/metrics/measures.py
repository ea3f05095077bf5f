"""The statistic of each metric. Certify, compare, audit and early stopping all measure here.

A measure gives None where its metric has no meaning, which leaves it out of the result, and
`Undefined` where the result must say why it is missing.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from calibrate.core.arrays import Flags, Floats
from calibrate.core.intervals import NotApplicable, Undefined
from calibrate.core.messages import msg
from calibrate.core.planted import PLANTED_PROBES
from calibrate.core.undefined import NO_VERDICTS
from calibrate.metrics import sides
from calibrate.metrics.gates import Gate
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.registry import METRICS, is_bias, is_gap, metric_named, probe_metric
from calibrate.stats import agreement, bias, gaps, scores
from calibrate.stats.bounds import Evidence
from calibrate.stats.means import mean_difference, mean_or_nan, proportion
from calibrate.stats.measurement import Measurement
from calibrate.stats.skips import worst_case

Found = Measurement | Undefined | None
Measure = Callable[[JudgedItems], Found]
MEASURES: dict[str, Measure] = {}


def measure(
    judged: JudgedItems, names: Iterable[str] | None = None
) -> Iterator[tuple[str, Measurement | Undefined]]:
    """The named metrics. By default, all that any part of the items gets, and each probe's."""
    chosen = [each.name for each in METRICS.values() if not (each.overall_only or each.gap_in)]
    names = None if names is None else list(names)
    for name in chosen if names is None else names:
        if name in MEASURES and (found := MEASURES[name](judged)) is not None:
            yield name, found
    for probe, change in judged.calls.probes.items():
        if names is not None and probe_metric(probe) not in names:
            continue
        if probe not in PLANTED_PROBES:
            yield probe_metric(probe), mean_difference(change, why_undefined=NO_VERDICTS)
        elif judged.items.binary:
            why = msg("no answer that people and the judge both passed could take this fault")
            caught = caught_among_passes(change, judged.items)
            yield probe_metric(probe), proportion(caught, why_undefined=why)


def caught_among_passes(caught: Floats, items: Items) -> Floats:
    """NaN where people did not pass the answer, whatever a recorded table holds."""
    return np.where(items.human[:, 1] > 0.5, caught, np.nan)


def evidence_for(judged: JudgedItems, names: Iterable[str] | None = None) -> dict[str, Evidence]:
    """`measure`, summed as the items were sampled and ready for bounds."""
    design, skipped = judged.items.design, judged.items.skipped
    if skipped is not None and skipped.any():
        return _evidence_with_skips(judged, skipped, None if names is None else list(names))
    return {
        name: _NoEvidence(found) if isinstance(found, Undefined) else found.evidence(design)
        for name, found in measure(judged, names)
    }


def evidence_with_gaps(judged: JudgedItems, gates: Iterable[Gate]) -> dict[str, Evidence]:
    """The default metrics, and the gaps to raters that these gates hold."""
    held = [gate.name for gate in gates if is_gap(gate.name)]
    return evidence_for(judged) | (evidence_for(judged, held) if held else {})


def _evidence_with_skips(
    judged: JudgedItems, skipped: Flags, names: list[str] | None
) -> dict[str, Evidence]:
    items, by_label = judged.items, []
    for label in np.eye(items.human.shape[1]):
        filled = replace(items, human=np.where(skipped[:, None], label, items.human))
        by_label.append(dict(measure(replace(judged, items=filled), names)))
    evidence: dict[str, Evidence] = {}
    for name, found in by_label[0].items():
        if isinstance(found, Undefined):
            evidence[name] = _NoEvidence(found)
        else:
            options = [one for each in by_label if isinstance(one := each[name], Measurement)]
            evidence[name] = worst_case(options, skipped, items.design, signed=is_bias(name))
    return evidence


def comparable(judged: JudgedItems) -> dict[str, Measurement]:
    """The metrics that these items can show and whose differences are given."""
    return {
        name: found
        for name, found in measure(judged)
        if isinstance(found, Measurement) and metric_named(name).compared
    }


@dataclass(frozen=True)
class _NoEvidence(Evidence):
    why: Undefined

    def interval(self, alpha: float, growth: float = 1.0, *, rough: bool = False) -> Undefined:
        return self.why


def _measures(name: str) -> Callable[[Measure], Measure]:
    if name not in METRICS or name in MEASURES:
        raise ValueError(f"'{name}' must be listed in registry.py, and measured once")
    return lambda function: MEASURES.setdefault(name, function)


@_measures("agreement")
def _agreement(judged: JudgedItems) -> Found:
    return agreement.agreement(judged.items.human, judged.shares)


@_measures("kappa")
def _kappa(judged: JudgedItems) -> Found:
    return agreement.kappa(judged.items.human, judged.shares)


@_measures("within_one")
def _within_one(judged: JudgedItems) -> Found:
    items = judged.items
    return agreement.agreement(items.human, judged.shares, within=1) if items.graded else None


@_measures("weighted_kappa")
def _weighted_kappa(judged: JudgedItems) -> Found:
    items = judged.items
    return agreement.kappa(items.human, judged.shares, weighted=True) if items.graded else None


@_measures("leniency")
def _leniency(judged: JudgedItems) -> Found:
    return agreement.leniency(judged.items.human, judged.shares) if judged.items.graded else None


@_measures("recall_pass")
def _recall_pass(judged: JudgedItems) -> Found:
    return agreement.recall(judged.items.human, judged.shares, 1) if judged.items.binary else None


@_measures("recall_fail")
def _recall_fail(judged: JudgedItems) -> Found:
    return agreement.recall(judged.items.human, judged.shares, 0) if judged.items.binary else None


@_measures("agreement_gap")
def _agreement_gap(judged: JudgedItems) -> Found:
    return _gap(judged, partial(gaps.agreement_gap, within=int(judged.items.graded)))


@_measures("kappa_gap")
def _kappa_gap(judged: JudgedItems) -> Found:
    return _gap(judged, partial(gaps.kappa_gap, weighted=judged.items.graded))


@_measures("recall_pass_gap")
def _recall_pass_gap(judged: JudgedItems) -> Found:
    return _gap(judged, partial(gaps.recall_gap, label=1)) if judged.items.binary else None


@_measures("recall_fail_gap")
def _recall_fail_gap(judged: JudgedItems) -> Found:
    return _gap(judged, partial(gaps.recall_gap, label=0)) if judged.items.binary else None


def _gap(judged: JudgedItems, statistic: Callable[[gaps.Turns, Floats], Measurement]) -> Found:
    items = judged.items
    if objection := judged.objection_to_gaps:
        return Undefined(objection, items.paired)
    assert items.panel is not None
    turns = items.panel.turns
    if items.skipped is not None:  # At worst, every rater would have given it the same label.
        skipped = np.flatnonzero(items.skipped)
        turns = turns.with_unanimous(skipped, items.human[skipped].argmax(axis=1))
    return statistic(turns, judged.shares)


@_measures("position_bias")
def _position_bias(judged: JudgedItems) -> Found:
    items = judged.items
    if judged.calls.in_both_orders:
        labels = len(items.scale.labels)
        return bias.position_bias(*judged.calls.by_order(), labels, pairwise=items.pairwise)
    if not items.pairwise:
        return NotApplicable(msg("the passages were shown in one order only"))
    return Undefined(
        msg(
            "each pair was judged in one order only; judge both (`swap: true` in a study, or "
            "--verdicts with an `order` column of ab and ba), or waive the gate with "
            "`max_position_bias: null` in the policy"
        )
    )


@_measures("flip_rate")
def _flip_rate(judged: JudgedItems) -> Found:
    return bias.flip_rate(*judged.calls.by_order()) if judged.calls.in_both_orders else None


@_measures("self_disagreement")
def _self_disagreement(judged: JudgedItems) -> Found:
    labels = len(judged.items.scale.labels)
    repeated = [codes for codes in judged.calls.by_order() if codes.shape[1] > 1]
    if not repeated:
        return None
    differs = np.column_stack([bias.repeat_disagreement(codes, labels) for codes in repeated])
    return proportion(mean_or_nan(differs), why_undefined=NO_VERDICTS)


@_measures("length_bias")
def _length_bias(judged: JudgedItems) -> Found:
    items = judged.items
    if items.lengths is None or (items.lengths > 0).mean(axis=0).min() < 0.5:
        return Undefined(
            msg(
                "most samples have no answer text; add it ({columns}) or its length ({lengths}), "
                "or waive the gate with max_length_bias: null",
                lengths="answer_a_length, answer_b_length" if items.pairwise else "answer_length",
                columns="answer_a, answer_b" if items.pairwise else "answer",
            )
        )
    side = sides.longer_side(items.lengths, items.design.weights)
    if not sides.has_contrast(side, items):
        return NotApplicable(msg("the answers are of about equal length"))
    return bias.preference(items.human, judged.shares, side, pairwise=items.pairwise)


@_measures("self_preference")
def _self_preference(judged: JudgedItems) -> Found:
    return _preference_for_own(judged, family=False)


@_measures("family_preference")
def _family_preference(judged: JudgedItems) -> Found:
    return _preference_for_own(judged, family=True)


def _preference_for_own(judged: JudgedItems, *, family: bool) -> Found:
    items = judged.items
    if items.generators is None:
        return NotApplicable(msg("the samples name no generator"))
    if not judged.judge.model_names and "members" in judged.judge.configuration:
        return Undefined(
            msg(
                "the samples name their generators but the model of one of its members is not "
                "named; give that member `own_names` in the study"
            )
        )
    if not judged.judge.model_names:
        return Undefined(
            msg(
                "the samples name their generators but the judge's model is not named; give it in "
                "a model column, as --judge COLUMN=MODEL, or in a study as `own_names`"
            )
        )
    own = sides.own_generators(items, judged.judge)[family]
    side = sides.own_side(items, own)
    if sides.has_contrast(side, items):
        return bias.preference(items.human, judged.shares, side, pairwise=items.pairwise)
    if sides.written_by(items, own).any():
        return NotApplicable(msg("its own answers never stand beside another model's"))
    return NotApplicable(msg("no answer is its own"))


@_measures("auroc")
def _auroc(judged: JudgedItems) -> Found:
    if judged.calls.scores is None or not judged.items.binary:
        return None
    return scores.auroc(mean_or_nan(judged.calls.scores), judged.items.human, judged.items.design)


@_measures("rank_correlation")
def _rank_correlation(judged: JudgedItems) -> Found:
    if judged.calls.scores is None or judged.items.grades is None:
        return None
    return scores.rank_correlation(
        mean_or_nan(judged.calls.scores), judged.items.grades, judged.items.design
    )


@_measures("calibration_error")
def _calibration_error(judged: JudgedItems) -> Found:
    calls = judged.calls
    if calls.confidence is None:
        return None
    right = np.take_along_axis(judged.items.human, np.maximum(calls.codes, 0), axis=1)
    return scores.calibration_error(calls.confidence, right)
