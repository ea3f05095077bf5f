"""What to do next, when no judge may run."""

from collections.abc import Iterator

from calibrate._certify.reasons import ON_DEV_ONLY as DEV_ONLY
from calibrate.core.messages import Message, listed, msg
from calibrate.metrics.registry import title
from calibrate.report.standings import Entry, Standing

_REMEDIES = {
    "position_bias": msg(
        "Its verdict depends on the order of what it is shown: try another model."
    ),
    "length_bias": msg(
        "Its verdict follows length: say in the rubric that length is no sign of quality."
    ),
    "self_preference": msg(
        "It treats its own family's answers differently: use a judge from another family."
    ),
    "leniency": msg(
        "It grades higher or lower than the labels throughout: describe each grade in the rubric."
    ),
}
_IMPROVE = msg(
    "Read where it disagrees with the labels, then sharpen the rubric or try a stronger model."
)
_REVERSED = msg(
    "It mostly says the opposite of the labels, so one of the two may be read the wrong way "
    "round. If yes means a bad answer, say so with `--label-word yes=fail --label-word no=pass`."
)
_FRESH_LABELS = msg(
    "Certify the changed judge on items that you have not read; `calibrate split` sets some aside."
)
_ESCALATE = msg(
    "Set `escalate: true` in the policy to see whether it may run on just the items it is sure of."
)
_TEST_SPLIT = msg(
    "When you have finished tuning, run again without `--split dev` to decide on the test items."
)
_SIGNS_OF_CONFIDENCE = ("flip_rate", "self_disagreement", "rank_correlation", "calibration_error")


def next_steps(summary: Entry, judge: Standing) -> list[Message]:
    """For the judge that came closest."""
    entry = judge.entry
    if DEV_ONLY in entry["reasons"]:
        return [*_repairs(judge), _TEST_SPLIT]
    steps = list(_gaps(judge))
    if more := entry["labels_needed"]:
        steps.append(
            msg(
                "Label about {more:,} more items, picked at random, and test it again. Set "
                "`looks` in the policy to the number of times that you test.",
                more=more,
            )
        )
    elif repairs := _repairs(judge):
        steps += (
            repairs if summary["dev_items"] or _REVERSED in repairs else [*repairs, _FRESH_LABELS]
        )
    elif "inconclusive" in entry["gates"].values():
        steps.append(
            msg("It is too close to the limit for more labels to settle soon: improve the judge.")
        )
    if not judge.policy.escalate and any(name in entry["metrics"] for name in _SIGNS_OF_CONFIDENCE):
        steps.append(_ESCALATE)
    return steps or [_IMPROVE]


def _gaps(judge: Standing) -> Iterator[Message]:
    """What is lacking in the data, as opposed to the judge."""
    entry = judge.entry
    unmeasured = [
        title(line.metric) for line in judge.gates.values() if line.status == "unmeasured"
    ]
    if unmeasured and entry["decision"] != "rejected":
        yield msg(
            "Add what is needed to measure {metrics}; the reasons say what that is.",
            metrics=listed(unmeasured),
        )
    failed_calls = sum(entry["failures"].values())
    if 50 * failed_calls > entry["items"]:
        yield msg(
            "Find out why {failed_calls:,} of its calls gave no verdict: each counts against it.",
            failed_calls=failed_calls,
        )


def _repairs(judge: Standing) -> list[Message]:
    """A change to the judge for each kind of gate that it misses."""
    entry = judge.entry
    kappa = entry["metrics"]["kappa"]["estimate"] or 0
    if kappa < -0.5:
        return [_REVERSED]
    missed = [
        name
        for name, line in judge.gates.items()
        if line.status == "failed"
        or (
            line.status == "inconclusive"
            and line.figure is not None
            and not line.gate.allows(line.figure["estimate"])
        )
    ]
    repairs = list(dict.fromkeys(_REMEDIES.get(name, _IMPROVE) for name in missed))
    if not repairs and entry["decision"] == "rejected":  # On a required slice alone.
        repairs = [_IMPROVE]
    cut_off = entry["suggested_cut_off"]
    if repairs and cut_off and cut_off["kappa"] > max(kappa + 0.03, 0.2):
        threshold, reached = f"{cut_off['threshold']:.3g}", f"{cut_off['kappa']:.2f}"
        repairs.append(
            msg(
                "Try `score_threshold: {threshold}`, which gave a kappa of {reached} on the "
                "items it was chosen on.",
                threshold=threshold,
                reached=reached,
            )
        )
    return repairs
