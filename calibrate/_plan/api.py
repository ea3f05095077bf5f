"""Ask how many labels a certificate will take, before labelling or paying."""

from dataclasses import asdict, dataclass
from typing import Any

from calibrate._plan.simulation import ImaginedJudge, labels_for_agreement, labels_for_power
from calibrate.core.errors import InputError
from calibrate.core.policy import PolicySource, load_policy
from calibrate.core.records import History
from calibrate.core.scales import Scale
from calibrate.design.error_budget import ErrorBudget
from calibrate.metrics.gates import gates_for
from calibrate.metrics.items import MAX_DECIDED_GRADES


@dataclass(frozen=True)
class Plan:
    """The labelled test items that a study needs. None where no likely number would do."""

    labels: int | None
    binding_gate: str | None
    """The gate that most often stands in the way."""
    labels_for_agreement: int | None
    """What the agreement gate alone would need."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def plan(
    accuracy: float = 0.95,
    *,
    scale: str = "binary",
    pass_rate: float = 0.5,
    judges: int = 1,
    power: float = 0.8,
    policy: PolicySource = None,
) -> Plan:
    """How many labels certify an unbiased judge that is truly right `accuracy` of the time.

    Args:
        accuracy: How often the judge agrees with people; on grades, within one grade.
        scale: `binary`, `pairwise`, or grades such as `1-5`.
        pass_rate: The share of items that people pass.
        judges: How many configurations will compete. With `candidates` in the policy, rivals
            cost nothing, and the plan is for the first.
        power: The chance of a certificate to plan for.
        policy: A `Policy`, a mapping of its keys, or the path of a YAML file.

    Returns:
        The `labels` needed, and the gate that most often stands in the way.

    Examples:
        >>> calibrate.plan(0.85).labels is None  # It would miss the default 90%.
        True
    """
    rules, labels = load_policy(policy), Scale.parse(scale)
    ranges = {
        "accuracy": (accuracy, 0, 1),
        "pass rate": (pass_rate, 0, 1),
        "power": (power, 0.5, 0.95),
    }
    for name, (share, low, high) in ranges.items():
        if not low <= share <= high:
            raise InputError(f"The {name} is {share:g}. Give a share from {low} to {high}.")
    if judges < 1:
        raise InputError(f"The number of judges is {judges}. Give 1 or more.")
    if len(labels.labels) > MAX_DECIDED_GRADES:
        raise InputError(f"The scale {labels} needs a pass mark, so plan for it as binary.")
    judge = ImaginedJudge(labels, accuracy, pass_rate)
    alpha = ErrorBudget.of(rules, judges, History()).alpha
    gates = gates_for(rules.model_copy(update={"max_probe_bias": {}}), labels)
    needed, binding = labels_for_power(judge, gates, alpha, power)
    floor = rules.min_agreement
    alone = labels_for_agreement(accuracy, floor, alpha, power) if floor else None
    return Plan(needed and max(needed, alone or 0), binding, alone)
