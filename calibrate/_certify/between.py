"""The result of labels on items where two sides differ. It decides on no judge."""

from calibrate._certify.queued import before_first_look
from calibrate.core.errors import InputError
from calibrate.core.intervals import Undefined
from calibrate.core.messages import msg, quoting_data
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, History, Verdicts
from calibrate.queues.between_labels import BetweenLabels
from calibrate.results.findings import Findings
from calibrate.results.study import Sides

_NO_DECISION = msg(
    "These labels are only of items on which two sides differ, so they neither certify nor "
    "reject a judge."
)
_NO_FIGURE = Undefined(msg("the labels are only of items on which two sides differ"), 0)


def without_decisions(
    dataset: Dataset, verdicts: Verdicts, policy: Policy, history: History
) -> Findings:
    """It keeps the labels and verdicts for `compare` and `audit`."""
    labels = BetweenLabels.of(dataset, verdicts)
    between, look = labels.between, labels.look
    rounds = between.earlier is not None
    if rounds and history.round != between.b:
        raise InputError(
            msg(
                "This queue is between the rounds '{a}' and '{b}'. Use it with "
                "`calibrate run --round {b}`.",
                a=between.a,
                b=between.b,
            )
        )
    warnings: list[str] = [*map(quoting_data, (*dataset.warnings, *verdicts.warnings))]
    blank = before_first_look(dataset, verdicts, policy, history, warnings)
    assert blank.queue is not None
    sides = Sides(a=between.a, b=between.b, rounds=rounds, differing=sum(look.queue.strata))
    labelled = len(dataset.skipped.union(dataset.labels["id"]))
    judges = {
        name: judge.model_copy(
            update={
                "reasons": [_NO_DECISION],
                "labels_needed": None,
                "metrics": dict.fromkeys(judge.metrics, _NO_FIGURE),
                "alt_test": judge.alt_test.model_copy(update={"reason": _NO_FIGURE.reason}),
            }
        )
        for name, judge in blank.judges.items()
    }
    update = {
        "items": look.count,
        "unlabelled": len(dataset.samples) - labelled,
        "dev_items": labelled - look.count,
        "humans": blank.humans.model_copy(update={"alpha": _NO_FIGURE}),
        "judges": judges,
        "queue": blank.queue.model_copy(update={"between": sides}),
    }
    return Findings(blank.model_copy(update=update), dataset, verdicts)
