"""What can be said of a study before any judge is paid."""

from collections.abc import Sequence

import numpy as np

from calibrate._certify import cautions
from calibrate.core.messages import Message, Phrase
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, History, JudgeProfile
from calibrate.metrics.calls import Calls, verdict_codes
from calibrate.metrics.gates import CLEARED, Budget, gates_for
from calibrate.metrics.items import Items, labelled_items
from calibrate.metrics.labels_needed import labels_needed
from calibrate.metrics.measures import measure
from calibrate.metrics.registry import title
from calibrate.metrics.slices import find_slices


def check_design(
    dataset: Dataset,
    judges: Sequence[JudgeProfile],
    policy: Policy,
    *,
    slices: Sequence[str] = (),
    history: History | None = None,
) -> list[str]:
    """Refuse scales and slices that do not fit, and return the warnings to show at the start."""
    history = history or History()
    labelled = labelled_items(dataset)
    for judge in judges:
        if not judge.configuration.get("recorded"):
            verdict_codes(dataset, judge)
    parts = find_slices(dataset.samples, labelled.test, slices, policy)
    tail = Budget.of(policy, len(judges), history).tail
    must_pass = [
        labelled.test,
        *(labelled.test.subset(part.kept) for part in parts if part.required),
    ]
    hopeless = perfect_judge_warning(must_pass, policy, tail)
    return [
        *cautions.design_warnings(dataset, labelled, policy, history),
        *([hopeless] if hopeless else []),
    ]


def perfect_judge_warning(
    must_pass: Sequence[Items], policy: Policy, tail: float
) -> Message | None:
    """A warning if even a judge that always gave the reference label could not be certified.

    `must_pass` holds all the test items, and then each slice that the policy requires.
    """
    total = len(must_pass[0])
    needs: dict[str, float] = {}
    for items in must_pass:
        orders = np.array([False, True][: 1 + items.pairwise])
        perfect = Calls(np.tile(items.human.argmax(axis=1)[:, None], len(orders)), orders)
        # A model that wrote none of the answers, so that self-preference does not hold it back.
        evidence = measure(items, perfect, JudgeProfile("", items.scale, model="perfect"))
        for gate in gates_for(policy, items.scale):
            outcome = gate.decide_from(evidence, tail)
            if outcome.status in CLEARED or outcome.figure is None:
                continue
            open_ = outcome.status == "inconclusive" and not outcome.on_the_wrong_side
            more = labels_needed(gate, evidence, total, tail) if open_ else None
            needs[gate.name] = max(needs.get(gate.name, 0), more or float("inf"))
    if not needs:
        return None
    gate_name = max(needs, key=lambda name: needs[name])
    name = title(gate_name)
    english = f"Even a perfect judge could not be certified on these {total:,} items"
    chinese = f"即使是完美的评判器，也无法凭这 {total:,} 条样本通过认证"
    if np.isinf(needs[gate_name]):
        return Phrase(
            f"{english}: they cannot show the {name} that the policy requires.",
            f"{chinese}：这些样本无法证明策略所要求的{name.zh}。",
        )
    least = total + int(needs[gate_name])
    return Phrase(
        f"{english}: {name} needs about {least:,}, and a real judge more. "
        "`calibrate plan` says how many.",
        f"{chinese}：{name.zh}至少需要约 {least:,} 条，真实的评判器还需更多。"
        "可用 `calibrate plan` 估算。",
    )
