"""Figures and bounds from a stratified sample, and with skipped items."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from calibrate.core.errors import InputError
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for
from calibrate.metrics.sides import longer_side
from calibrate.stats.agreement import kappa
from calibrate.stats.bias import preference
from calibrate.stats.differences import difference
from calibrate.stats.means import proportion
from calibrate.stats.paired_means import paired_mean
from calibrate.stats.scores import auroc, best_cut_off

POOL_STRATA = np.repeat([0, 1, 2], [2400, 450, 150])
POSITIONS = np.r_[0:60, 2400:2440, 2850:2880]
STRATUM = POOL_STRATA[POSITIONS]
WEIGHTS = np.array([40, 11.25, 5])[STRATUM]
DESIGN = SamplingDesign.stratified(POOL_STRATA, POSITIONS)
RANDOM = np.random.default_rng(0)
HUMAN = (RANDOM.random(130) < 0.7).astype(int)
RIGHT = RANDOM.random(130) < np.array([0.97, 0.8, 0.5])[STRATUM]
VERDICT = np.where(RIGHT, HUMAN, 1 - HUMAN)


def plain_low(top, bottom, alpha, groups=None):
    """The low bound of a ratio, written out item by item."""
    random = np.random.default_rng(1)
    groups = np.arange(3000) if groups is None else groups
    labelled, place = np.unique(groups[POSITIONS], return_inverse=True)
    members = np.bincount(place)
    counts = np.column_stack([np.bincount(groups, s == POOL_STRATA) for s in range(3)])
    drawn = random.standard_exponential((4000, len(counts)))
    sizes, weights = drawn @ counts, drawn[:, labelled][:, place]
    missed = random.standard_exponential((4000, 1)) * (members @ members) / members.sum()
    inside = np.eye(3)[STRATUM]
    lows = []
    for added in np.eye(3):
        scale = sizes / (weights @ inside + missed * added)
        hits = (scale * ((weights * top) @ inside)).sum(axis=1)
        tries = (scale * ((weights * bottom) @ inside + missed * added)).sum(axis=1)
        lows.append(np.quantile(hits / tries, alpha))
    return min(lows)


def test_estimates_are_those_of_weighted_items():
    scores = HUMAN + RANDOM.normal(size=130)
    human, judge = np.eye(2)[HUMAN], np.eye(3)[VERDICT]
    assert DESIGN.weighted
    assert DESIGN.weights == pytest.approx(WEIGHTS / WEIGHTS.mean())
    assert DESIGN.mean(RIGHT) == pytest.approx(np.average(RIGHT, weights=WEIGHTS))
    found = kappa(human, judge).evidence(DESIGN).interval(0.05)
    assert found.estimate == pytest.approx(cohen_kappa_score(HUMAN, VERDICT, sample_weight=WEIGHTS))
    ranked = auroc(scores, human, DESIGN).estimate(DESIGN)
    assert ranked == pytest.approx(roc_auc_score(HUMAN, scores, sample_weight=WEIGHTS))
    cut = best_cut_off(scores, HUMAN.astype(float), DESIGN)
    passed = scores > cut.threshold
    assert cut.kappa == pytest.approx(cohen_kappa_score(HUMAN, passed, sample_weight=WEIGHTS))


@pytest.mark.parametrize("groups", [None, np.arange(3000) // 4, np.arange(3000) % 601])
def test_bounds_of_the_whole_and_of_a_slice_match_a_plain_resampling(groups):
    design, kept = SamplingDesign.stratified(POOL_STRATA, POSITIONS, groups), HUMAN == 1
    whole = proportion(RIGHT * 1.0).evidence(design).interval(0.05)
    part = proportion(RIGHT[kept] * 1.0).evidence(design.subset(kept)).interval(0.05)
    assert whole.low == pytest.approx(plain_low(RIGHT, 1, 0.05, groups), abs=0.008)
    assert part.low == pytest.approx(plain_low(RIGHT & kept, kept, 0.05, groups), abs=0.01)
    assert part == proportion(RIGHT * 1.0, weights=kept * 1.0).evidence(design).interval(0.05)


def test_a_pool_that_is_all_labelled_gives_clopper_pearson():
    design = SamplingDesign.stratified(STRATUM, np.arange(130))
    found = proportion(RIGHT * 1.0).evidence(design).interval(0.05)
    assert found.low == pytest.approx(beta.ppf(0.05, RIGHT.sum(), (~RIGHT).sum() + 1), abs=0.005)


def test_one_stratum_is_a_simple_random_sample_and_an_empty_one_is_refused():
    assert not SamplingDesign.stratified(np.zeros(3000, dtype=int), POSITIONS).weighted
    with pytest.raises(InputError, match="no label yet"):
        SamplingDesign.stratified(POOL_STRATA, POSITIONS[:100])


def test_a_known_slice_is_not_charged_for_strata_that_hold_none_of_it():
    members, kept = POOL_STRATA == 2, STRATUM == 2
    known = SamplingDesign.stratified(POOL_STRATA, POSITIONS, pool_slices=[members])
    exact, wary = (
        proportion(np.ones(30)).evidence(design.subset(kept)).interval(0.05).low
        for design in (known, DESIGN)
    )
    assert exact == pytest.approx(0.05 ** (1 / 30), abs=0.005)
    assert wary < 0.7


def test_a_missed_item_has_the_verdict_of_its_stratum_only_where_that_is_known():
    pool_verdicts, side = np.minimum(POOL_STRATA, 1), np.resize([1, -1], 130)
    verdict = pool_verdicts[POSITIONS]
    bias = preference(np.eye(2)[verdict], np.eye(3)[verdict], side, pairwise=False)
    rival = np.where(np.arange(3000) == 2000, 1, pool_verdicts)
    unknown, known, one_of_two = (
        bias.evidence(SamplingDesign.stratified(POOL_STRATA, POSITIONS, None, (), verdicts))
        for verdicts in ([], [pool_verdicts], [pool_verdicts, rival])
    )
    # Each stratum has eight cells, and a stratum with one verdict can fill four.
    assert [len(each.tally.places) for each in (unknown, known, one_of_two)] == [24, 12, 16]
    assert known.interval(0.05).high < unknown.interval(0.05).high


def test_repeating_every_row_adds_no_evidence():
    twice = np.repeat(np.arange(130), 2)
    once = proportion(RIGHT * 1.0).evidence(DESIGN).interval(0.05)
    again = proportion(RIGHT[twice] * 1.0).evidence(DESIGN.repeated(twice)).interval(0.05)
    assert (again.estimate, again.low) == pytest.approx((once.estimate, once.low), abs=0.006)


def test_differences_are_weighted_and_agree_with_each_other():
    other = (RANDOM.random(130) < 0.8) * 1.0
    paired = paired_mean(RIGHT - other, DESIGN).interval(0.05)
    apart = difference(proportion(RIGHT * 1.0), proportion(other), DESIGN, 0.05)
    assert paired.estimate == pytest.approx(np.average(RIGHT - other, weights=WEIGHTS))
    assert (apart.estimate, apart.low, apart.high) == pytest.approx(
        (paired.estimate, paired.low, paired.high), abs=0.008
    )


def test_growth_gives_the_bounds_of_a_larger_sample():
    doubled = SamplingDesign.stratified(POOL_STRATA, np.r_[POSITIONS, POSITIONS + 60])
    larger = proportion(np.tile(RIGHT, 2) * 1.0).evidence(doubled).interval(0.05)
    grown = proportion(RIGHT * 1.0).evidence(DESIGN).interval(0.05, 2.0)
    assert (grown.low, grown.high) == pytest.approx((larger.low, larger.high), abs=0.004)


def test_long_answers_are_those_over_the_median_of_the_pool():
    lengths = np.arange(1.0, 101)
    positions = np.r_[0:50:10, 50:100]
    design = SamplingDesign.stratified((lengths > 50).astype(int), positions)
    assert longer_side(lengths[positions, None], design.weights).tolist() == [-1] * 5 + [1] * 50


@pytest.mark.parametrize("scale", [BINARY, PAIRWISE, Scale.parse("1-4")])
def test_bounds_with_skips_span_every_way_to_label_them(scale):
    random, labels = np.random.default_rng(2), len(scale.labels)
    human = random.integers(labels, size=130)
    verdict = np.where(RIGHT, human, random.integers(labels, size=130))
    lengths = random.lognormal(5, 0.6, (130, 1 + (scale == PAIRWISE)))
    items = Items(scale, np.arange(130), np.eye(labels)[human], DESIGN, lengths)
    skipped = np.isin(np.arange(130), [3, 70])

    def measured(items):
        evidence = evidence_for(JudgedItems.always_saying(items, verdict))
        found = {name: each.interval(0.2) for name, each in evidence.items()}
        return {name: each for name, each in found.items() if hasattr(each, "low")}

    cases = []
    for human[skipped] in product(range(labels), repeat=2):
        cases.append(measured(replace(items, human=np.eye(labels)[human])))
    worst = measured(replace(items, skipped=skipped))
    assert "length_bias" in worst
    for name, found in worst.items():
        assert found.low == pytest.approx(min(case[name].low for case in cases), abs=0.01), name
        assert found.high == pytest.approx(max(case[name].high for case in cases), abs=0.01), name
    assert worst["kappa"].estimate == min(case["kappa"].estimate for case in cases)
