"""Populations of items and judges whose true figures are known.

A judge copies the human label, except that at some rate it commits one kind of fault. The true
figures come from the population by plain formulas and scikit-learn, not from the code under test.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import brentq
from sklearn.metrics import cohen_kappa_score

from calibrate.core.arrays import Floats, Ints
from calibrate.core.scales import BINARY, PAIRWISE, Scale
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.calls import Calls
from calibrate.metrics.items import Items
from calibrate.stats.shares import FAILED

SCALES = {"binary": BINARY, "graded": Scale.parse("1-5"), "pairwise": PAIRWISE}
GROUP_SIZES = np.array([1, 2, 3, 6])
OWN_MODEL = "own"

Fault = Callable[[int, int, int], tuple[int, int]]
"""From the human label, the side and the top label, to the verdicts in the two orders."""


def _both(verdict: int) -> tuple[int, int]:
    return verdict, verdict


FAULTS: dict[str, Fault] = {
    "opposite": lambda human, side, top: _both(0 if 2 * human > top else top),
    "lenient": lambda human, side, top: _both(min(human + 1, top)),
    "harsh": lambda human, side, top: _both(0),
    "failure": lambda human, side, top: _both(FAILED),
    "first": lambda human, side, top: (top, 0),
    "side": lambda human, side, top: _both(human if side == 0 else top * (side > 0)),
}


@dataclass(frozen=True)
class Sample:
    """A study's items. A unit is an item, or a group whose items all behave alike."""

    items: Items
    human: Ints
    side: Ints
    sizes: Ints


@dataclass(frozen=True)
class World:
    task: str
    gate: str
    fault: str
    high_share: float
    """The share of passes; of `a` among decided pairs; of the top two grades."""
    grouped: bool = False
    lost_calls: float = 0.0
    """The share of calls that fail at random, whatever the verdict would have been."""

    @property
    def top(self) -> int:
        return len(SCALES[self.task].labels) - 1

    @property
    def label_shares(self) -> Floats:
        high, low = self.high_share, 1 - self.high_share
        return np.array(
            {
                "binary": [low, high],
                "graded": [low / 3] * 3 + [high / 2] * 2,
                "pairwise": [0.9 * low, 0.1, 0.9 * high],
            }[self.task]
        )

    @property
    def side_shares(self) -> Floats:
        """Of sides -1, 0 and 1: which answers are long, or the judge's own."""
        if self.gate != "self_preference":
            return np.array([0.5, 0, 0.5])
        return np.array([0.25, 0.5, 0.25] if self.task == "pairwise" else [2 / 3, 0, 1 / 3])

    def faulty_verdicts(self, fault: str) -> Ints:
        """Human label x side x order."""
        cases = product(range(self.top + 1), (-1, 0, 1))
        return np.array([FAULTS[fault](*case, self.top) for case in cases]).reshape(-1, 3, 2)

    def truth(self, rate: float) -> float:
        """The gate's figure in the population, for a judge that commits its fault at `rate`."""
        faulty, top = self.faulty_verdicts(self.fault), self.top
        cases = product(range(top + 1), (-1, 0, 1), (False, True))
        human, side, at_fault = map(np.array, zip(*cases, strict=True))
        weight = self.label_shares[human] * self.side_shares[side + 1]
        weight *= np.where(at_fault, rate, 1 - rate)
        verdict, swapped = np.where(at_fault[:, None], faulty[human, side + 1], human[:, None]).T
        kinder = (verdict - human) / top

        def mean(values: Floats, among: Floats | bool = True) -> float:
            return float(np.average(values, weights=weight * among))

        match self.gate:
            case "agreement" | "within_one":
                reach = int(self.gate == "within_one")
                return mean((verdict != FAILED) & (abs(verdict - human) <= reach))
            case "recall_pass" | "recall_fail":
                return mean(verdict == human, human == (self.gate == "recall_pass"))
            case "kappa" | "weighted_kappa":
                weights = "quadratic" if self.gate == "weighted_kappa" else None
                return cohen_kappa_score(human, verdict, weights=weights, sample_weight=weight)
            case "leniency":
                return mean(kinder)
            case "position_bias":
                return mean(verdict - swapped) / top / (2 if self.task == "pairwise" else 1)
        # Side and label are independent here, so `excess` and `controlled` are equal.
        if self.task == "pairwise":
            return mean(kinder * side, side != 0)
        return mean(kinder, side > 0) - mean(kinder, side < 0)

    def rate_for(self, figure: float) -> float:
        """The fault rate at which the true figure is `figure`."""
        return float(brentq(lambda rate: self.truth(rate) - figure, 0, 1))

    def sample(self, items: int, random: np.random.Generator) -> Sample:
        units = round(items / GROUP_SIZES.mean()) if self.grouped else items
        sizes = random.choice(GROUP_SIZES, units) if self.grouped else np.ones(units, dtype=int)
        human = random.choice(self.top + 1, units, p=self.label_shares)
        side = random.choice([-1, 0, 1], units, p=self.side_shares)
        unit = np.repeat(np.arange(units), sizes)
        favoured = np.column_stack([side > 0, side < 0][: 1 + (self.task == "pairwise")])[unit]
        return Sample(
            Items(
                SCALES[self.task],
                np.arange(len(unit)),
                np.eye(self.top + 1)[human[unit]],
                SamplingDesign(unit if self.grouped else None),
                lengths=100.0 + 100 * favoured,
                generators=favoured.astype(int),
                generator_names=("other", OWN_MODEL),
            ),
            human,
            side,
            sizes,
        )

    def judge(
        self, sample: Sample, faulty: Ints, rate: float, random: np.random.Generator
    ) -> Calls:
        """One judge's calls. Larger groups are at fault more often, which is the hard case."""
        sizes = sample.sizes
        lean = sizes * GROUP_SIZES.sum() / (GROUP_SIZES**2).sum() if self.grouped else 1
        assert np.max(rate * lean) <= 1
        at_fault = random.random(len(sizes)) < rate * lean
        codes = np.where(
            at_fault[:, None], faulty[sample.human, sample.side + 1], sample.human[:, None]
        )
        orders = np.array([False, True][: 1 + (self.gate == "position_bias")])
        codes = np.repeat(codes, sizes, axis=0)[:, : len(orders)]
        if self.lost_calls:
            codes[random.random(codes.shape) < self.lost_calls] = FAILED
        return Calls(codes, orders)
