"""How the chance of a wrong certificate is divided among the tries that could produce one."""

from dataclasses import dataclass, replace
from statistics import NormalDist

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.core.records import History

MIN_ALPHA = 1e-6
"""Resampling cannot reach further into the tail."""

UNPLANNED_SHARE = 0.1
"""Planned looks spend the whole error rate. All others together add at most this part of it."""


@dataclass(frozen=True)
class ErrorBudget:
    """Bonferroni's correction over judges and looks. An order of candidates is one judge."""

    confidence: float
    judges: int
    looks: int
    escalate: bool = False
    """Whether half of each judge's part is kept for certifying it on some of the items."""
    unplanned: int = 0
    """How many of the looks so far go beyond those planned before any result was seen."""

    @classmethod
    def of(cls, policy: Policy, judges: int, history: History) -> "ErrorBudget":
        planned = history.planned_looks or policy.looks
        budget = cls(
            policy.confidence,
            (1 if policy.candidates else judges) + history.other_judges,
            max(planned, policy.looks, history.looks),
            policy.escalate,
            max(0, history.looks - planned),
        )
        if replace(budget, unplanned=0).alpha < MIN_ALPHA:
            raise InputError(
                msg(
                    "A confidence of {confidence} over {judges} judges and {looks} looks leaves "
                    "each bound under one chance in a million of being wrong, which cannot be "
                    "computed. Lower the confidence or the looks.",
                    confidence=policy.confidence,
                    judges=budget.judges,
                    looks=budget.looks,
                )
            )
        return budget

    @property
    def alpha(self) -> float:
        """The one-sided alpha: the chance that any one bound is wrong."""
        parts = self.judges * (1 + self.escalate)
        even = (1 - self.confidence) / (parts * self.looks)
        if not self.unplanned:
            return even
        # 1/2, 1/6, 1/12 and so on add up to one, however many looks there will be.
        share = UNPLANNED_SHARE / (self.unplanned * (self.unplanned + 1))
        return min(even, max(MIN_ALPHA, (1 - self.confidence) * share / parts))

    def at_next_look(self, history: History) -> "ErrorBudget":
        """For a forecast. The first look forecasts the second as if it had been planned."""
        planned = history.planned_looks or self.looks - self.unplanned
        unplanned = max(0, history.looks + 1 - planned) if history.looks > 1 else 0
        looks = max(self.looks, history.looks + 1)
        return replace(self, looks=looks, unplanned=unplanned)


def price_of_unplanned_look(first_alpha: float) -> float:
    """About how many times the items a second look needs, for not having been planned."""
    quantile = NormalDist().inv_cdf
    return (quantile(first_alpha * UNPLANNED_SHARE / 2) / quantile(first_alpha / 2)) ** 2
