"""Which figures apply to a judge on some items, and the evidence for each."""

from dataclasses import dataclass

import numpy as np

from calibrate.core.intervals import Undefined
from calibrate.core.messages import Phrase
from calibrate.core.model_names import family_keys, model_key
from calibrate.core.records import JudgeProfile
from calibrate.metrics.calls import Calls
from calibrate.metrics.items import Items
from calibrate.stats import agreement, bias
from calibrate.stats.arrays import Flags, Floats, Ints
from calibrate.stats.bounds import Evidence
from calibrate.stats.means import mean_difference, mean_or_nan, proportion
from calibrate.stats.shares import verdict_shares


class NotApplicable(Undefined):
    """A bias that could not show in these samples, whatever the judge did."""


@dataclass(frozen=True)
class Absent(Evidence):
    """No evidence, and why."""

    why: Undefined

    def interval(self, tail: float, growth: float = 1.0, *, rough: bool = False) -> Undefined:
        return self.why


def _unmeasured(english: str, chinese: str) -> Absent:
    return Absent(Undefined(Phrase(english, chinese)))


def _not_applicable(english: str, chinese: str) -> Absent:
    return Absent(NotApplicable(Phrase(english, chinese)))


def measure(items: Items, calls: Calls, judge: JudgeProfile) -> dict[str, Evidence]:
    """The evidence for every figure that a gate can hold, and for those shown beside them."""
    shares = verdict_shares(calls.codes, len(items.scale.labels))
    return {
        **agreement_measures(items, shares),
        **order_measures(items, calls),
        "length_bias": length_measure(items, shares),
        **preference_measures(items, shares, judge),
        **{
            f"{name}_bias": mean_difference(
                change, items.groups, why_undefined=agreement.NO_VERDICTS
            )
            for name, change in calls.probes.items()
        },
    }


def agreement_measures(items: Items, shares: Floats) -> dict[str, Evidence]:
    """Agreement and kappa, with each recall on pass or fail and the graded forms on grades."""
    human, groups = items.human, items.groups
    found: dict[str, Evidence] = {
        "agreement": agreement.agreement(human, shares, groups),
        "kappa": agreement.kappa(human, shares, groups),
    }
    if items.graded:
        found["within_one"] = agreement.agreement(human, shares, groups, within=1)
        found["weighted_kappa"] = agreement.kappa(human, shares, groups, weighted=True)
        found["leniency"] = agreement.leniency(human, shares, groups)
    elif not items.pairwise:
        found["recall_pass"] = agreement.recall(human, shares, 1, groups)
        found["recall_fail"] = agreement.recall(human, shares, 0, groups)
    return found


def order_measures(items: Items, calls: Calls) -> dict[str, Evidence]:
    """Position bias and flips where both orders were asked; self-disagreement with repeats."""
    labels = len(items.scale.labels)
    stored, swapped = calls.codes[:, ~calls.swapped], calls.codes[:, calls.swapped]
    found: dict[str, Evidence] = {}
    if stored.shape[1] and swapped.shape[1]:
        found["position_bias"] = bias.position_bias(
            stored, swapped, labels, items.groups, pairwise=items.pairwise
        )
        found["flip_rate"] = bias.flip_rate(stored, swapped, items.groups)
    elif items.pairwise:
        found["position_bias"] = _unmeasured(
            "each pair was judged in one order only; judge both (`swap: true` in a study, or "
            "--verdicts with an `order` column of ab and ba), or waive the gate with "
            "`max_position_bias: null` in the policy",
            "每对回答只按一种顺序评判；请两种顺序都评（研究文件中设 `swap: true`，或用 --verdicts "
            "提供含 `order` 列的表，取值 ab 和 ba），"
            "或在策略中设 `max_position_bias: null` 豁免此项",
        )
    else:
        found["position_bias"] = _not_applicable(
            "the passages were shown in one order only", "段落只按一种顺序展示"
        )
    repeated = [order for order in (stored, swapped) if order.shape[1] > 1]
    if repeated:
        differs = np.column_stack([bias.repeat_disagreement(order, labels) for order in repeated])
        found["self_disagreement"] = proportion(
            mean_or_nan(differs), items.groups, why_undefined=agreement.NO_VERDICTS
        )
    return found


def longer_side(lengths: Floats) -> Ints:
    """1 for a long answer (a longer `a`), -1 for a short one (a longer `b`), 0 if left out."""
    if lengths.shape[1] == 2:
        gap = lengths[:, 0] - lengths[:, 1]
        return np.where(10 * np.abs(gap) > lengths.max(axis=1), np.sign(gap), 0).astype(int)
    length = lengths[:, 0]
    median = np.median(length[length > 0])
    is_long = length > median if (length > median).any() else length == median
    return np.where(length > 0, np.where(is_long, 1, -1), 0)


def length_measure(items: Items, shares: Floats) -> Evidence:
    """Bias toward the longer answer."""
    if items.lengths is None or (items.lengths > 0).mean(axis=0).min() < 0.5:
        columns = "answer_a, answer_b" if items.pairwise else "answer"
        return _unmeasured(
            f"most samples have no answer text; add it ({columns}), or waive the gate with "
            "max_length_bias: null",
            f"多数样本没有回答文本；请补上（{columns}），或用 max_length_bias: null 豁免此项",
        )
    side = longer_side(items.lengths)
    if not _has_contrast(side, items):
        return _not_applicable("the answers are of about equal length", "各回答的长度基本相同")
    return bias.preference(items.human, shares, side, items.groups, pairwise=items.pairwise)


def own_generators(items: Items, judge: JudgeProfile) -> tuple[Flags, Flags]:
    """For each generator's name: is it the judge's own model, and is it of its family?"""
    models = set(map(model_key, judge.model_names))
    families = set().union(*map(family_keys, filter(None, [*judge.model_names, judge.family])))
    own = np.array([model_key(name) in models for name in items.generator_names], dtype=bool)
    kin = np.array(
        [bool(family_keys(name) & families) for name in items.generator_names], dtype=bool
    )
    return own, own | kin


def own_side(items: Items, is_own: Flags) -> Ints:
    """As `longer_side`, for the generators in `is_own`. An unnamed one counts among the rest."""
    own = np.append(is_own, False)[items.generators].astype(int)
    return np.asarray(own[:, 0] - own[:, 1] if items.pairwise else 2 * own[:, 0] - 1)


def preference_measures(items: Items, shares: Floats, judge: JudgeProfile) -> dict[str, Evidence]:
    """Bias toward answers by the judge's own model, and by its family."""
    names = ("self_preference", "family_preference")
    if items.generators is None:
        absent = _not_applicable("the samples name no generator", "样本未注明回答由哪个模型生成")
        return dict.fromkeys(names, absent)
    if not judge.model_names:
        absent = _unmeasured(
            "the samples name their generators but the judge's model is not named; give it in "
            "a model column, as --judge COLUMN=MODEL, or in a study as `own_names`",
            "样本注明了生成模型，但未注明评判器的模型；请加 model 列、使用 --judge 列名=模型，"
            "或在研究文件中设置 `own_names`",
        )
        return dict.fromkeys(names, absent)
    found: dict[str, Evidence] = {}
    for name, is_own in zip(names, own_generators(items, judge), strict=True):
        side = own_side(items, is_own)
        if _has_contrast(side, items):
            found[name] = bias.preference(
                items.human, shares, side, items.groups, pairwise=items.pairwise
            )
        elif np.append(is_own, False)[items.generators].any():
            found[name] = _not_applicable(
                "its own answers never stand beside another model's",
                "它自己的回答没有与其他模型的回答形成对照",
            )
        else:
            found[name] = _not_applicable("no answer is its own", "没有回答出自它自己")
    return found


def _has_contrast(side: Ints, items: Items) -> bool:
    return bool(side.any() if items.pairwise else (side > 0).any() and (side < 0).any())
