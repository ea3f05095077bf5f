"""Stored certificates that rest on a rule which is no longer in force."""

from collections.abc import Iterator

from calibrate.core.messages import Message, capitalized, msg
from calibrate.metrics.registry import title
from calibrate.results.judge import JudgeResult

REPEATS_COUNTED_APART = msg(
    "Some labelled items repeat another's question and answer. An earlier release counted them as "
    "independent, so this certificate's ranges are too narrow. Run the study again."
)


def earlier_rule_cautions(judge: JudgeResult) -> Iterator[Message]:
    """One for each bias that the certificate claims to hold, and does not."""
    if judge.certificate is None:
        return
    covered = judge.partial or judge
    required = {gate.slice for gate in covered.gates.values()}
    slices = [
        part
        for column, values in judge.slices.items()
        for value, part in values.items()
        if f"{column}={value}" in required
    ]
    gates = [gate for each in (covered, *slices) for gate in each.gates.values()]
    for metric in dict.fromkeys(gate.metric for gate in gates if gate.by_earlier_rule):
        yield capitalized(
            msg(
                "{name} is outside this certificate's scope: an earlier release passed it, though "
                "the labels did not show it to be within the limit. Certify the judge again, with "
                "more labels or with `decide_by_probe: [{gate}]` in the policy.",
                name=title(metric),
                gate=metric,
            )
        )
