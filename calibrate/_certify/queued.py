"""What a labelling queue changes in a result: the error rate of its look, and what comes next."""

from collections.abc import Iterator

from calibrate.core.intervals import Undefined
from calibrate.core.label_queue import Look
from calibrate.core.messages import Message, msg, plural
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, History, JudgeProfile, Verdicts
from calibrate.design.error_budget import ErrorBudget
from calibrate.design.looks import Looks, rescaled
from calibrate.design.strata import MIN_AGREEMENT
from calibrate.metrics.items import decision_scale
from calibrate.metrics.registry import held_by
from calibrate.results.judge import AltTest, JudgeResult
from calibrate.results.study import (
    RESULT_FORMAT,
    Baseline,
    HumanCeiling,
    QueueProgress,
    StudyResult,
    Tries,
)

_TOO_EARLY = msg("The queue's first look is not reached, so nothing is decided yet.")
_NO_FIGURE = Undefined(msg("the queue's first look is not reached"), 0)
_WHY_ONE_STRATUM = {
    "low_agreement": msg("the policy asks for under 80% agreement"),
    "nothing_to_divide_by": msg("the verdicts give nothing to divide the pool by"),
    "too_few_labels": msg("its size is too small for strata"),
}


def look_alpha(look: Look, budget: ErrorBudget) -> float:
    """All the looks together spend what one look of a random sample would."""
    planned = Looks(tuple(look.queue.looks), tuple(look.queue.alphas))
    return rescaled(planned, budget.alpha).alphas[planned.counts.index(look.count)]


def progress(dataset: Dataset, look: Look) -> QueueProgress:
    queue = look.queue
    return QueueProgress(
        name=queue.name,
        pool=len(queue.pool),
        strata=len(set(queue.strata)),
        looks=queue.looks,
        look=look.count,
        skipped=len(dataset.skipped),
        next_look=look.next_count,
        remaining=len(look.missing),
    )


def queue_warnings(
    dataset: Dataset, look: Look, policy: Policy, *, changed: bool
) -> Iterator[Message]:
    if changed:
        yield msg(
            "The candidates, their order or their verdicts changed after the queue was drawn. Its "
            "strata are kept, and this counts as a new try, which widens every range."
        )
    if policy.max_gap_to_raters is not None:
        yield msg(
            "Under `max_gap_to_raters`, a queue must be a plain random sample, and saves no labels "
            "by its choice. Have two people label each item before you run again: a second label "
            "that comes after a decision counts as another look."
        )
    elif why := look.queue.one_stratum:
        yield msg(
            "This queue is a plain random sample, and saves no labels by its choice: {why}.",
            why=_WHY_ONE_STRATUM[why],
        )
    elif (policy.min_agreement or 0) < MIN_AGREEMENT:
        yield msg(
            "This queue was drawn for a policy that asked for at least 80% agreement. Under that, "
            "its ranges may be a little too narrow. Put `min_agreement` back, or draw a queue of "
            "fresh items for this policy."
        )
    if dataset.skipped:
        yield plural(
            "{n:,} item was skipped, and counts as the worst case. A label for it can only help.",
            "{n:,} items were skipped, and count as the worst case. Labels for them can only help.",
            len(dataset.skipped),
        )


def before_first_look(
    dataset: Dataset, verdicts: Verdicts, policy: Policy, history: History, warnings: list[str]
) -> StudyResult:
    """A result with no figure: it says how many labels remain."""
    assert dataset.look is not None
    scale, budget = decision_scale(dataset), ErrorBudget.of(policy, len(verdicts.judges), history)
    metrics = [held_by(limit, scale.task) for limit in ("min_agreement", "min_kappa")]
    remaining = len(dataset.look.missing)
    dev_items = dataset.labels["id"].nunique()
    return StudyResult(
        format=RESULT_FORMAT,
        task=dataset.scale.task,
        items=0,
        groups=None,
        dev_items=dev_items,
        unlabelled=len(dataset.samples) - dev_items,
        scale=str(dataset.scale),
        pass_at=dataset.pass_at,
        policy=Policy.model_validate(policy.model_dump()),
        error_budget=Tries(judges=budget.judges, looks=budget.looks, per_bound=0),
        round=history.round,
        recommended=None,
        humans=HumanCeiling(
            alpha=_NO_FIGURE, raters=0, labels={}, against_the_rest=None, each_rater={}
        ),
        baseline=Baseline(label=scale.labels[-1], metrics={}),
        judges={judge.name: _undecided(judge, metrics, remaining) for judge in verdicts.judges},
        conditions=[],
        warnings=warnings,
        queue=progress(dataset, dataset.look),
    )


def _undecided(judge: JudgeProfile, metrics: list[str], remaining: int) -> JudgeResult:
    return JudgeResult(
        decision="inconclusive",
        reasons=[_TOO_EARLY],
        labels_needed=remaining,
        binding_gate=None,
        gates={},
        outside_scope=[],
        items=0,
        stopped=False,
        failures={},
        metrics=dict.fromkeys(metrics, _NO_FIGURE),
        confusion={},
        alt_test=AltTest(winning_rate=None, advantage=None, reason=_NO_FIGURE.reason),
        unattended=None,
        escalation=None,
        combined=None,
        suggested_cut_off=None,
        measures={},
        slices={},
        worst_slice=None,
        model=judge.model,
        factors=dict(judge.factors),
        usage=judge.usage,
        warnings=list(judge.warnings),
        certificate=None,
    )
