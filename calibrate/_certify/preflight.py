"""What can be said of a study before any judge is paid."""

from collections.abc import Iterator, Sequence

import numpy as np

from calibrate._certify import cautions
from calibrate.core.intervals import lacks_control
from calibrate.core.messages import Message, listed, msg
from calibrate.core.policy import Policy, check_candidates
from calibrate.core.records import Dataset, History, JudgeProfile
from calibrate.design.error_budget import ErrorBudget
from calibrate.metrics.calls import verdict_codes
from calibrate.metrics.gates import CLEARED, Outcome, deciding_probes, gates_for
from calibrate.metrics.items import Items, labelled_items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.labels_needed import labels_needed
from calibrate.metrics.measures import evidence_for
from calibrate.metrics.panel import FEW_PAIRED
from calibrate.metrics.registry import title
from calibrate.metrics.slices import Slice, find_slices
from calibrate.rubrics.questions import other_question_warnings


def check_design(
    dataset: Dataset,
    judges: Sequence[JudgeProfile],
    policy: Policy,
    *,
    slices: Sequence[str] = (),
    history: History | None = None,
) -> list[str]:
    """Refuse scales and slices that do not fit, and return the warnings to show at the start."""
    check_judges(dataset, judges, policy)
    history = history or History()
    labelled = labelled_items(dataset)
    parts = find_slices(dataset.samples, labelled.test, slices, policy)
    alpha = ErrorBudget.of(policy, len(judges), history).alpha
    warnings: list[str] = list(cautions.design_warnings(dataset, labelled, policy, history))
    warnings += other_question_warnings(dataset, judges)
    warnings += _missing_probes(judges, policy, labelled.test)
    warnings += _unfit_raters(labelled.test, policy)
    warnings += _missing_faults(judges, policy)
    hopeless = perfect_judge_warning(labelled.test, parts, policy, alpha)
    return [*warnings, hopeless] if hopeless else warnings


def _unfit_raters(test: Items, policy: Policy) -> Iterator[Message]:
    if policy.max_gap_to_raters is None or test.panel is None:
        return
    if objection := test.panel.objection:
        yield msg("No judge can be certified under `max_gap_to_raters`: {cause}.", cause=objection)
    elif test.paired < FEW_PAIRED:
        yield msg(
            "`max_gap_to_raters` counts only the {paired:,} test items that have two raters, and "
            "usually needs some hundreds. `calibrate plan --max-gap-to-raters 0.05` says how many.",
            paired=test.paired,
        )


def _missing_probes(
    judges: Sequence[JudgeProfile], policy: Policy, test: Items
) -> Iterator[Message]:
    asked = [each for each in judges if not each.recorded and "members" not in each.configuration]
    for probe in deciding_probes(gates_for(policy, test.scale)):
        if names := [j.name for j in asked if probe not in j.configuration.get("probes", ())]:
            yield msg(
                "`decide_by_probe` needs the {probe} probe, so {names} cannot be certified. Add "
                "`probes: [{probe}]` to each.",
                probe=probe,
                names=listed(names),
            )


def _missing_faults(judges: Sequence[JudgeProfile], policy: Policy) -> Iterator[Message]:
    for kind, limit in policy.min_caught.items():
        names = [each.name for each in judges if not each.recorded and kind not in each.planted]
        if names and limit is not None:
            yield msg(
                "`min_caught` needs planted faults, so {names} cannot be certified. Add "
                "`planted: [{kind}]` to each judge that is asked.",
                kind=kind,
                names=listed(names),
            )


def check_judges(dataset: Dataset, judges: Sequence[JudgeProfile], policy: Policy) -> None:
    """The part of `check_design` that needs no label."""
    check_candidates(policy, [judge.name for judge in judges])
    for judge in judges:
        if not judge.recorded:
            verdict_codes(dataset, judge)


def perfect_judge_warning(
    test: Items, slices: Sequence[Slice], policy: Policy, alpha: float
) -> Message | None:
    """A warning if even a judge that always gave the reference label could not be certified.

    A judge with a few errors can have a narrower range for a bias, so only some gates rule out all.
    """
    total = len(test)
    needs: dict[str, float] = {}
    rules_out_all = False
    for items in [test, *(test.subset(part.kept) for part in slices if part.required)]:
        # A model that wrote none of the answers, so that self-preference does not hold it back.
        perfect = JudgedItems.always_saying(
            items, items.human.argmax(axis=1), both_orders=items.pairwise, model="perfect"
        )
        gates = gates_for(policy, items.scale)
        evidence = evidence_for(perfect.unmoved_by(deciding_probes(gates)))
        for gate in gates:
            outcome = gate.decide_from(evidence, alpha)
            if outcome.status in CLEARED or outcome.measured is None:
                continue
            rules_out_all |= _no_judge_does_better(outcome, items) and not policy.escalate
            open_ = outcome.status == "inconclusive" and not outcome.on_the_wrong_side
            more = labels_needed(gate, evidence, total, alpha) if open_ else None
            needs[gate.name] = max(needs.get(gate.name, 0), more or float("inf"))
    if not needs:
        return None
    binding = max(needs, key=lambda name: needs[name])
    if not rules_out_all:
        return _probably_too_few(total, binding, needs[binding])
    if np.isinf(needs[binding]):
        return msg(
            "Even a perfect judge could not be certified on these {total:,} items: they cannot "
            "show the {name} that the policy requires.",
            total=total,
            name=title(binding),
        )
    return msg(
        "Even a perfect judge could not be certified on these {total:,} items: {name} needs about "
        "{least:,}, and a real judge more. `calibrate plan` says how many.",
        total=total,
        name=title(binding),
        least=total + int(needs[binding]),
    )


def _no_judge_does_better(outcome: Outcome, items: Items) -> bool:
    """Where raters are split evenly, siding with the other half can raise a recall or kappa."""
    if outcome.status == "unmeasured" or lacks_control(outcome.measured):
        return True
    undisputed = bool((items.human.max(axis=1) == 1).all())
    return outcome.gate.name == "agreement" or (outcome.gate.floor and undisputed)


def _probably_too_few(total: int, gate: str, more: float) -> Message:
    if np.isinf(more):
        return msg(
            "These {total:,} items are unlikely to show the {name} that the policy requires, even "
            "of a judge with no errors.",
            total=total,
            name=title(gate),
        )
    return msg(
        "These {total:,} items are probably too few: for {name}, a judge with no errors needs "
        "about {least:,}. `calibrate plan` says how many a real one needs.",
        total=total,
        name=title(gate),
        least=total + int(more),
    )
