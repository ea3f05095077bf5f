"""Ask how many labels a certificate will take, before labelling or paying."""

from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any, overload

from calibrate._plan.from_study import study_setting
from calibrate._plan.label_plan import LabelPlan, Setting, plan_labels
from calibrate._plan.pools import ImaginedPool
from calibrate._plan.simulation import ImaginedJudge, labels_for_agreement, labels_for_power
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.policy import PolicySource, load_policy
from calibrate.core.records import History
from calibrate.core.scales import Scale
from calibrate.design.error_budget import ErrorBudget
from calibrate.metrics.gates import gates_for
from calibrate.metrics.items import MAX_DECIDED_GRADES
from calibrate.study.sampling import Sampling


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


@overload
def plan(
    accuracy: float = ...,
    *,
    scale: str = ...,
    pass_rate: float = ...,
    judges: int = ...,
    power: float = ...,
    policy: PolicySource = ...,
) -> Plan: ...
@overload
def plan(
    accuracy: float = ...,
    *,
    scale: str = ...,
    pass_rate: float = ...,
    judges: int = ...,
    power: float = ...,
    policy: PolicySource = ...,
    labels: int,
    study: str | PathLike[str] | None = ...,
    criterion: str | None = ...,
) -> LabelPlan: ...
@overload
def plan(
    accuracy: float = ...,
    *,
    scale: str = ...,
    pass_rate: float = ...,
    judges: int = ...,
    power: float = ...,
    policy: PolicySource = ...,
    labels: int | None,
    study: str | PathLike[str] | None = ...,
    criterion: str | None = ...,
) -> Plan | LabelPlan: ...
def plan(
    accuracy: float = 0.95,
    *,
    scale: str = "binary",
    pass_rate: float = 0.5,
    judges: int = 1,
    power: float = 0.8,
    policy: PolicySource = None,
    labels: int | None = None,
    study: str | PathLike[str] | None = None,
    criterion: str | None = None,
) -> Plan | LabelPlan:
    """How many labels certify an unbiased judge that is truly right `accuracy` of the time.

    With `labels`, the other way round: what so many labels can show, if a queue chooses them.

    Args:
        accuracy: How often the judge agrees with people; on grades, within one grade. With
            `max_gap_to_raters`, each item has two raters, who agree as often with each other.
        scale: `binary`, `pairwise`, or grades such as `1-5`.
        pass_rate: The share of items that people pass.
        judges: How many configurations will compete. With `candidates` in the policy, rivals
            cost nothing, and the plan is for the first.
        power: The chance of a certificate to plan for.
        policy: A `Policy`, a mapping of its keys, or the path of a YAML file.
        labels: How many labels you have time for, dev and test together.
        study: With `labels`, a study file that gives the scale, the judges and the policy. Once
            its pool is judged, the stored verdicts are used in place of `pass_rate`. No call is
            made.
        criterion: Which of the study's `criteria` to plan for, on the queue that they share.

    Returns:
        The `labels` needed, and the gate that most often stands in the way. With `labels`: how
        many go to `dev` and `test`, the `chance` of a certificate, the `binding_gate`, and the
        `improvements` that raise the chance.

    Examples:
        >>> calibrate.plan(0.85).labels is None  # It would miss the default 90%.
        True
    """
    rules, grades = load_policy(policy), Scale.parse(scale)
    ranges = {
        "accuracy": (accuracy, 0, 1),
        "pass rate": (pass_rate, 0, 1),
        "power": (power, 0.5, 0.95),
    }
    for name, (share, low, high) in ranges.items():
        if not low <= share <= high:
            raise InputError(
                msg(
                    "The {name} is {share:g}. Give a share from {low} to {high}.",
                    name=name,
                    share=share,
                    low=low,
                    high=high,
                )
            )
    if judges < 1:
        raise InputError(msg("The number of judges is {count}. Give 1 or more.", count=judges))
    if study is not None:
        if labels is None:
            raise InputError(
                msg("With a study, say how many labels you have time for: --labels 150.")
            )
        if (scale, judges, policy) != ("binary", 1, None):
            raise InputError(
                msg("The study gives the scale, judges and policy, so leave those out.")
            )
        return plan_labels(study_setting(study, accuracy, pass_rate, criterion), labels, power)
    if len(grades.labels) > MAX_DECIDED_GRADES:
        raise InputError(
            msg("The scale {scale} needs a pass mark, so plan for it as binary.", scale=grades)
        )
    if labels is not None:
        pool = max(Sampling().pool, 2 * labels)  # The last look takes twice the labels.
        pools = ImaginedPool(grades, accuracy, pass_rate, judges, items=pool)
        return plan_labels(Setting(pools, rules, judges, pool), labels, power)
    judge = ImaginedJudge(grades, accuracy, pass_rate)
    if rules.max_gap_to_raters is not None and (objection := judge.objection_to_raters()):
        raise InputError(objection)
    alpha = ErrorBudget.of(rules, judges, History()).alpha
    gates = gates_for(rules.model_copy(update={"max_probe_bias": {}, "min_caught": {}}), grades)
    needed, binding = labels_for_power(judge, gates, alpha, power)
    floor = rules.min_agreement
    alone = labels_for_agreement(accuracy, floor, alpha, power) if floor else None
    return Plan(needed and max(needed, alone or 0), binding, alone)
