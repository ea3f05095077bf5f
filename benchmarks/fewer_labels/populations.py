"""Large populations from which pools are drawn. Their true figures come from plain formulas."""

from dataclasses import dataclass, replace
from functools import cached_property
from zlib import crc32

import numpy as np
from sklearn.metrics import cohen_kappa_score

from benchmarks.guarantee.worlds import GROUP_SIZES, OWN_MODEL, SCALES
from calibrate._plan.pools import Pool, mistaken
from calibrate.core.arrays import Floats, Ints
from calibrate.core.records import JudgeProfile
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.calls import Calls
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.stats.shares import FAILED

_UNITS = 60_000


@dataclass(frozen=True)
class Population:
    """Everything that a pool can be drawn from. The items of a group stand together."""

    whole: Pool
    side: Ints | None = None
    """Which answers a bias would favour: the longer ones, or the judge's own."""

    @cached_property
    def _starts_and_sizes(self) -> tuple[Ints, Ints]:
        items = self.whole.candidate.items
        groups = items.rows if items.design.groups is None else items.design.groups
        starts = np.flatnonzero(np.diff(groups, prepend=-1))
        return starts, np.diff(starts, append=len(groups))

    def pool(self, size: int, random: np.random.Generator) -> Pool:
        """About `size` items, in whole groups, with replacement. Their `rows` are ours."""
        judged, items = self.whole.candidate, self.whole.candidate.items
        starts, sizes = self._starts_and_sizes
        chosen = random.integers(len(starts), size=round(size * len(starts) / len(items)))
        starts, sizes = starts[chosen], sizes[chosen]
        group = np.repeat(np.arange(len(chosen)), sizes)
        at = np.arange(len(group)) + (starts - sizes.cumsum() + sizes)[group]

        def taken(values: np.ndarray | None) -> np.ndarray | None:
            return None if values is None else values.take(at, axis=0)

        drawn = replace(
            items,
            rows=at,
            human=taken(items.human),
            design=SamplingDesign(group if items.design.grouped else None),
            lengths=taken(items.lengths),
            generators=taken(items.generators),
            grades=None,
            skipped=taken(items.skipped),
        )
        calls = Calls(taken(judged.calls.codes), judged.calls.swapped)
        return Pool(
            JudgedItems(judged.judge, drawn, calls, np.ones(len(at), dtype=bool)),
            [taken(codes) for codes in self.whole.rivals],
            [taken(members) for members in self.whole.slices],
        )

    def truth(self, metric: str, codes: Ints) -> float:
        """The figure of a judge with these codes; on the required slice, if there is one."""
        human = self.whole.candidate.items.human
        top, inside = human.shape[1] - 1, (*self.whole.slices, np.ones(len(human)))[0]
        item, label = np.nonzero(human * inside[:, None])
        if metric == "position_bias":
            return float(np.mean(codes[:, 0] - codes[:, 1]) / top / 2)
        verdict = codes[item].ravel()
        weight, label, item = (a.repeat(codes.shape[1]) for a in (human[item, label], label, item))

        def mean(values: Floats, among: Floats | bool = True) -> float:
            return float(np.average(values, weights=weight * among))

        match metric:
            case "agreement" | "within_one":
                return mean(
                    (verdict != FAILED) & (abs(verdict - label) <= (metric == "within_one"))
                )
            case "recall_fail":
                return mean(verdict == 0, label == 0)
            case "kappa" | "weighted_kappa":
                weights = "quadratic" if metric == "weighted_kappa" else None
                return cohen_kappa_score(label, verdict, weights=weights, sample_weight=weight)
            case "leniency":
                return mean(verdict - label) / top
        side, won, kinder = self.side[item], verdict / top, (verdict - label) / top
        if self.whole.candidate.items.pairwise:
            excess, won = mean(kinder * side, side != 0), np.where(side > 0, won, 1 - won)
            controlled = np.mean([mean(won, side * (label - 1) == to) for to in (-1, 1)]) - 0.5
        else:
            excess = mean(kinder, side > 0) - mean(kinder, side < 0)
            cells = [[(label == each) & (side == s) for s in (1, -1)] for each in range(top + 1)]
            controlled = np.average(
                [mean(won, these) - mean(won, rest) for these, rest in cells],
                weights=[1 / (1 / these.sum() + 1 / rest.sum()) for these, rest in cells],
            )
        return float(min(excess, controlled))


@dataclass(frozen=True)
class World:
    """Judges that copy the human label, except where they commit a fault."""

    faults: float
    """The candidate's share of faults. Its rivals have six points more."""
    fault: str = "opposite"
    task: str = "binary"
    pass_rate: float = 0.5
    judges: int = 4
    shared: float = 0.3
    """The part of the candidate's faults that every judge commits. If not zero, the others fall
    mostly on a hard fifth of the items."""
    group_sizes: tuple[int, ...] = ()
    """The items of a group behave alike, and larger groups are at fault more often."""
    repeats: int = 1
    failed_calls: float = 0.0
    skipped_faults: float = 0.0
    """The share of the candidate's faults that raters skip. They skip 1% of other items."""
    own_share: float = 0.0
    slice_share: float = 0.0
    """Of a required slice. Outside it, the candidate has 5% faults."""

    def population(self) -> Population:
        random, scale = np.random.default_rng(crc32(str(self).encode())), SCALES[self.task]
        labels, pairwise = len(scale.labels), self.task == "pairwise"
        sizes = random.choice(self.group_sizes or [1], _UNITS)
        unit = np.repeat(np.arange(_UNITS), sizes)
        human, side = self._labels(random), self._sides(random)
        inside = random.random(_UNITS) < (self.slice_share or 1)
        rate = np.where(inside, self.faults, 0.05) * sizes * sizes.sum() / (sizes @ sizes)
        blind = random.random(_UNITS) < self.shared * rate
        risk = np.where(random.random(_UNITS) < 0.2, 4.5, 0.125) if self.shared else 1.0
        faulty, codes = self._faulty(human, side), []
        for judge in range(self.judges):
            alone = (rate * (1 - self.shared) + 0.06 * (judge > 0)) / (1 - self.shared * rate)
            # Each call draws its own luck one time in four, so repeats and orders can differ.
            luck = random.random((_UNITS, faulty.shape[1]))
            luck = np.where(random.random(luck.shape) < 0.25, luck, luck[:, :1])
            at_fault = blind[:, None] | (luck < (alone * risk)[:, None])
            said = np.where(at_fault, faulty, self._near(human, random)[:, None])[unit]
            codes.append(np.where(random.random(said.shape) < self.failed_calls, FAILED, said))
        favoured = np.column_stack([side > 0, side < 0][: 1 + pairwise])[unit]
        longer = random.random(favoured.shape) if self.own_share else favoured
        wrong = codes[0][:, 0] != human[unit]
        skipped = random.random(len(unit)) < np.where(wrong, self.skipped_faults, 0.01)
        items = Items(
            scale,
            np.arange(len(unit)),
            np.eye(labels)[human[unit]],
            SamplingDesign(unit if self.group_sizes else None),
            lengths=100.0 + 100 * longer,
            generators=favoured.astype(int) if self.own_share else None,
            generator_names=("other", OWN_MODEL),
            skipped=skipped if self.skipped_faults else None,
        )
        calls = Calls(codes[0], np.repeat([False, True][: 1 + pairwise], self.repeats))
        judge = JudgeProfile("", scale, model=OWN_MODEL)
        judged = JudgedItems(judge, items, calls, np.ones(len(unit), dtype=bool))
        slices = [inside[unit]] if self.slice_share else []
        return Population(Pool(judged, codes[1:], slices), side[unit])

    def _labels(self, random: np.random.Generator) -> Ints:
        high, low = self.pass_rate, 1 - self.pass_rate
        shares = {
            "binary": [low, high],
            "graded": [low / 3] * 3 + [high / 2] * 2,
            "pairwise": [0.9 * low, 0.1, 0.9 * high],
        }[self.task]
        return random.choice(len(shares), _UNITS, p=shares)

    def _sides(self, random: np.random.Generator) -> Ints:
        own = self.own_share or 0.5
        shares = [own, 1 - 2 * own, own] if self.task == "pairwise" else [1 - own, 0, own]
        return random.choice([-1, 0, 1], _UNITS, p=shares)

    def _near(self, human: Ints, random: np.random.Generator) -> Ints:
        """On grades, a judge that is right is often one grade off."""
        if self.task != "graded":
            return human
        return np.clip(human + random.choice([-1, 0, 1], _UNITS, p=[0.15, 0.7, 0.15]), 0, 4)

    def _faulty(self, human: Ints, side: Ints) -> Ints:
        """What a judge at fault says, units x calls."""
        scale = SCALES[self.task]
        top = len(scale.labels) - 1
        if self.fault == "first":
            return np.tile(np.repeat([top, 0], self.repeats), (_UNITS, 1))
        said = {
            "opposite": mistaken(human, scale),
            "lenient": np.full(_UNITS, top),
            "side": np.where(side == 0, human, top * (side > 0)),
        }[self.fault]
        return np.tile(said[:, None], self.repeats * (1 + (self.task == "pairwise")))


USUAL_GROUPS = tuple(map(int, GROUP_SIZES))
