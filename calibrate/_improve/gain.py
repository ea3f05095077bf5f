"""Whether one rubric agrees with people better than another, on the same items.

The measure is kappa, which is zero for a judge that always says the same, however rare fails are.
"""

from dataclasses import dataclass

from calibrate.core.intervals import Interval, Measured
from calibrate.metrics.judged import JudgedItems
from calibrate.stats.agreement import kappa
from calibrate.stats.differences import difference
from calibrate.stats.measurement import Measurement

ERROR_RATE = 0.05


@dataclass(frozen=True)
class Gain:
    """The new rubric against the old, on the held-out dev items."""

    shown: bool
    items: int
    check: int
    """Its number among the checks on these items."""
    alpha: float
    kappa_gain: Measured
    kappa_before: float
    kappa_after: float
    agreement_before: float
    agreement_after: float


def alpha_of(check: int) -> float:
    """A half of the error rate, then a sixth, a twelfth and so on. They add up to the whole."""
    return ERROR_RATE / (check * (check + 1))


def kappa_of(judged: JudgedItems) -> float:
    return _kappa(judged).estimate(judged.items.design) or 0.0


def measure_gain(old: JudgedItems, new: JudgedItems, check: int) -> Gain:
    design, alpha = new.items.design, alpha_of(check)
    change = difference(_kappa(new), _kappa(old), design, alpha)
    # Against a judge that is worse than chance, always saying pass would be a gain.
    shown = _above_zero(change) and _above_zero(_kappa(new).evidence(design).interval(alpha))
    return Gain(
        shown=shown,
        items=len(new.items),
        check=check,
        alpha=alpha,
        kappa_gain=change,
        kappa_before=kappa_of(old),
        kappa_after=kappa_of(new),
        agreement_before=float(old.gated_agreement.mean()),
        agreement_after=float(new.gated_agreement.mean()),
    )


def _kappa(judged: JudgedItems) -> Measurement:
    return kappa(judged.items.human, judged.shares, weighted=judged.items.graded)


def _above_zero(measured: Measured) -> bool:
    return isinstance(measured, Interval) and measured.low > 0
