"""What to do next, when no judge may run."""

import json
from collections.abc import Iterator

from calibrate.core.intervals import Interval, lacks_control
from calibrate.core.messages import Message, listed, msg, plural
from calibrate.design.error_budget import price_of_unplanned_look
from calibrate.metrics.registry import is_gap, metric_named, title
from calibrate.report.raters import advice_on_the_floors
from calibrate.report.standings import Standing, standings
from calibrate.results.study import QueueProgress, StudyResult

_IMPROVE = msg(
    "Read where it disagrees with the labels, then sharpen the rubric or try a stronger model."
)
_IMPROVE_COMMAND = msg(
    "`calibrate improve STUDY --judge NAME` groups its errors on the dev items by cause, and tries "
    "new guidance on a chat model."
)
_REVERSED = msg(
    "It mostly says the opposite of the labels, so one of the two may be read the wrong way "
    "round. If yes means a bad answer, say so with `--label-word yes=fail --label-word no=pass`."
)
_REVERSED_SCORES = msg(
    "Its scores mostly say the opposite of the labels, so one of the two may be read the wrong "
    "way round."
)
_LOWER_IS_BETTER = msg(
    "If a low number means a good answer, say so with `--lower-is-better` (`lower_is_better` in "
    "a study or in Python)."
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
_MAX_CANDIDATES = 5
_OTHER_WAY = msg("Label items on which people may go the other way, and test it again.")
_SIGNS_OF_CONFIDENCE = ("flip_rate", "self_disagreement", "rank_correlation", "calibration_error")


def next_steps(study: StudyResult, judge: Standing) -> list[str]:
    """For the judge that came closest."""
    result = judge.result
    if study.dev_only:
        return [
            *_repairs(study, judge),
            *advice_on_the_floors(study),
            _TEST_SPLIT,
            *_order_to_paste(study),
        ]
    steps: list[str] = [*_gaps(judge), *_second_raters(study, judge)]
    by_probe = _probe_route(judge)
    if study.queue and result.binding_gate:
        steps += [*to_next_look(study.queue), *_repairs(study, judge)]
    elif result.labels_needed and by_probe:
        steps.append(
            msg(
                "Label more items, picked at random, and test it again; the reasons say how many "
                "it may take. A look beyond those that `looks` first planned takes more."
            )
        )
    elif more := result.labels_needed:
        steps.append(
            _more_pairs(study, judge, more) if _gap_binds(judge) else _more_labels(study, more)
        )
    elif repairs := _repairs(study, judge):
        steps += repairs
        if not study.dev_items and not _is_reversed(judge):
            steps.append(_FRESH_LABELS)
    elif any(map(lacks_control, result.metrics.values())) and by_probe:
        steps.append(_OTHER_WAY)
    elif any(gate.status == "inconclusive" for gate in result.gates.values()):
        steps.append(
            msg("It is too close to the limit for more labels to settle soon: improve the judge.")
        )
    steps += [by_probe] if by_probe else []
    if not study.policy.escalate and any(name in result.metrics for name in _SIGNS_OF_CONFIDENCE):
        steps.append(_ESCALATE)
    return [*advice_on_the_floors(study), *(steps or [_IMPROVE]), *_better_rival(study)]


def to_next_look(queue: QueueProgress) -> list[str]:
    if queue.next_look is None:
        return [
            msg("That was the queue's last look. Improve the judge, and draw from fresh items.")
        ]
    return [
        plural(
            "Label {n:,} more item of the queue to reach the next decision, at {look:,}. "
            "`calibrate labels next --study` hands it out.",
            "Label {n:,} more items of the queue to reach the next decision, at {look:,}. "
            "`calibrate labels next --study` hands them out.",
            queue.remaining,
            look=queue.next_look,
        ),
        msg("A blank is waited for. Where nobody can say, give the label `skip`."),
    ]


def _order_to_paste(study: StudyResult) -> Iterator[Message]:
    """The judges by their hits on the dev items; among equals, the cheaper first."""

    def rank(judge: Standing) -> tuple[float, float]:
        return -judge.estimate(study.main_metrics[0]), judge.result.cost_per_1000 or 0

    names = [judge.name for judge in sorted(standings(study), key=rank)][:_MAX_CANDIDATES]
    if len(study.judges) > 1 and names != study.policy.candidates:
        yield msg(
            "Before that, put this line under `policy` in the study. The judge that agreed most "
            "is then tested first, and its rivals cost no labels: {line}",
            line=f"candidates: {json.dumps(names, ensure_ascii=False)}",
        )


def _better_rival(study: StudyResult) -> Iterator[Message]:
    for judge in standings(study):
        if not judge.tested and all(gate.cleared for gate in judge.result.gates.values()):
            yield msg(
                "{name} met every gate, but its turn did not come. Putting it first now is a new "
                "try on these labels, which widens every range. The ledger counts it; in Python, "
                "`certify` keeps one only with `out`.",
                name=judge.name,
            )
            return


def _probe_route(judge: Standing) -> Message | None:
    """How a probe can hold the gate that binds, and at what price."""
    gate = judge.result.gates.get(judge.result.binding_gate or "")
    if gate is None or metric_named(gate.decided_by).of_probe:
        return None
    if not (probe := metric_named(gate.metric).probe):
        return None
    return msg(
        "Or let a probe hold {name}: give the judge `probes: [{probe}]`, and the policy "
        "`decide_by_probe: [{gate}]`. The price is {calls} for each item and order, and a "
        "certificate that does not cover the {name} seen on real answers. You have now seen these "
        "results, so the full guarantee needs fresh items.",
        name=title(gate.metric),
        probe=probe,
        gate=gate.metric,
        calls=msg("two more calls") if probe == "attribution" else msg("one more call"),
    )


def _more_labels(study: StudyResult, more: int) -> Message:
    if study.error_budget.looks > 1:
        return msg(
            "Label about {more:,} more items, picked at random, and test it again.", more=more
        )
    total = (study.items + more) * price_of_unplanned_look(study.error_budget.per_bound)
    return msg(
        "Label about {unplanned:,} more items, picked at random, and test it again. The {more:,} "
        "above would do for a planned look, but the policy planned no second one, so its ranges "
        "will be wider. In a new study, set `looks` before the first test.",
        unplanned=round(total) - study.items,
        more=more,
    )


def _gap_binds(judge: Standing) -> bool:
    gate = judge.result.gates.get(judge.result.binding_gate or "")
    return gate is not None and is_gap(gate.metric)


def _more_pairs(study: StudyResult, judge: Standing, more: int) -> Message:
    if study.error_budget.looks > 1:
        return msg("Get two labels on about {more:,} more items, and test it again.", more=more)
    paired = judge.result.metrics["agreement_gap"].n
    total = (paired + more) * price_of_unplanned_look(study.error_budget.per_bound)
    return msg(
        "Get two labels on about {unplanned:,} more items, and test it again. The {more:,} above "
        "would do for a planned look, but the policy planned no second one, so its ranges will be "
        "wider. In a new study, set `looks` before the first test.",
        unplanned=round(total) - paired,
        more=more,
    )


def _second_raters(study: StudyResult, judge: Standing) -> Iterator[Message]:
    """How to get the labels that the gaps to raters count."""
    is_open = any(is_gap(gate.metric) and not gate.cleared for gate in judge.result.gates.values())
    if not is_open or judge.result.decision == "rejected":
        return
    skipped = study.queue.skipped if study.queue else 0
    if (single := judge.result.items - judge.result.metrics["agreement_gap"].n) > skipped:
        yield msg(
            "{single:,} test items have one rater. Have someone else label them too, all or a "
            "random part: `calibrate labels sheet SAMPLES --rubric RUBRIC --rater NAME --out "
            "second.xlsx` writes a blind sheet, and `calibrate labels import` reads it back. For "
            "new items, name two raters and leave out `--overlap`.",
            single=single,
        )


def _gaps(judge: Standing) -> Iterator[Message]:
    """What is lacking in the data, as opposed to the judge."""
    result = judge.result
    unmeasured = [
        title(gate.decided_by) for gate in judge.gates.values() if gate.status == "unmeasured"
    ]
    if unmeasured and result.decision != "rejected":
        yield msg(
            "Add what is needed to measure {metrics}; the reasons say what that is.",
            metrics=listed(unmeasured),
        )
    failed_calls = sum(result.failures.values())
    if 50 * failed_calls > result.items:
        yield msg(
            "Find out why {failed_calls:,} of its calls gave no verdict: each counts against it.",
            failed_calls=failed_calls,
        )


def _is_reversed(judge: Standing) -> bool:
    # Where one label is rare, even a judge that is always wrong has a kappa near zero.
    found = [judge.result.metrics.get(name) for name in ("recall_pass", "recall_fail")]
    recalls = [recall.estimate for recall in found if isinstance(recall, Interval)]
    return judge.estimate("kappa") < -0.5 or (
        len(recalls) == 2 and sum(recalls) < 0.5 and not any(judge.result.failures.values())
    )


def _repairs(study: StudyResult, judge: Standing) -> list[str]:
    """A change to the judge for each kind of gate that it misses."""
    result = judge.result
    if _is_reversed(judge):
        return [_REVERSED_SCORES if result.suggested_cut_off else _REVERSED, _LOWER_IS_BETTER]
    remedies = [
        metric_named(name).remedy or _IMPROVE
        for name, gate in judge.gates.items()
        if gate.status == "failed" or (gate.status == "inconclusive" and gate.estimate_misses)
    ]
    repairs = list(dict.fromkeys(remedies))
    if not repairs and result.decision == "rejected":  # On a required slice alone.
        repairs = [_IMPROVE]
    if _IMPROVE in repairs and (study.dev_items or study.dev_only):
        repairs.insert(repairs.index(_IMPROVE) + 1, _IMPROVE_COMMAND)
    cut_off = result.suggested_cut_off
    if repairs and cut_off and cut_off.kappa > max(judge.estimate("kappa") + 0.03, 0.2):
        threshold, reached = f"{cut_off.threshold:.3g}", f"{cut_off.kappa:.2f}"
        repairs.append(
            msg(
                "Try `score_threshold: {threshold}`, which gave a kappa of {reached} on the "
                "items it was chosen on.",
                threshold=threshold,
                reached=reached,
            )
        )
    return repairs
