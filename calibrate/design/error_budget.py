"""How the chance of a wrong certificate is divided among the tries that could produce one."""

from dataclasses import dataclass

from calibrate.core.errors import InputError
from calibrate.core.policy import Policy
from calibrate.core.records import History

MIN_ALPHA = 1e-6
"""Resampling cannot reach further into the tail."""


@dataclass(frozen=True)
class ErrorBudget:
    """Bonferroni's correction over judges and looks. An order of candidates is one judge."""

    confidence: float
    judges: int
    looks: int
    escalate: bool = False
    """Whether half of each judge's part is kept for certifying it on some of the items."""

    @classmethod
    def of(cls, policy: Policy, judges: int, history: History) -> "ErrorBudget":
        budget = cls(
            policy.confidence,
            (1 if policy.candidates else judges) + history.other_judges,
            max(policy.looks, history.looks),
            policy.escalate,
        )
        if budget.alpha < MIN_ALPHA:
            raise InputError(
                f"A confidence of {policy.confidence} over {budget.judges} judges and "
                f"{budget.looks} looks leaves each bound under one chance in a million of being "
                "wrong, which cannot be computed. Lower the confidence or the looks."
            )
        return budget

    @property
    def alpha(self) -> float:
        """The one-sided alpha: the chance that any one bound is wrong."""
        return (1 - self.confidence) / (self.judges * self.looks * (1 + self.escalate))
