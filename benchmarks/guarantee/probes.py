"""Whether running a probe gives a biased judge a second chance to pass its gate.

`python -m benchmarks.guarantee.probes [STUDIES]` prints Markdown. The gates are the policy's own.
"""

import sys
from dataclasses import dataclass

import numpy as np

from benchmarks.guarantee.trials import JUST_MISSES_BY
from calibrate.core.policy import Policy
from calibrate.core.records import JudgeProfile
from calibrate.core.scales import BINARY
from calibrate.design.error_budget import ErrorBudget
from calibrate.metrics.calls import Calls
from calibrate.metrics.gates import gates_for
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for, measure
from calibrate.stats.measurement import Measurement

ITEMS = 400
JUST_OVER = 0.1 + JUST_MISSES_BY
_MODELS = ("llama-3", "gpt-4o")


@dataclass(frozen=True)
class Setting:
    gate: str
    bias: float
    """The judge's true bias on the labels."""
    probe_effect: float = 0.0
    by_probe: bool = False


def _study(setting: Setting, probe: str, random: np.random.Generator) -> JudgedItems:
    """The judge is right, except that on a `bias` of items it passes just the favoured ones."""
    human, favoured = random.integers(2, size=(2, ITEMS))
    if setting.gate == "length_bias":
        favoured = np.arange(ITEMS) % 2  # So that the median length divides the two kinds.
    verdict = np.where(random.random(ITEMS) < setting.bias, favoured, human)
    # The edit turns fails, which are half of the verdicts, into passes.
    moved = (verdict == 0) & (random.random(ITEMS) < 2 * setting.probe_effect)
    items = Items(
        BINARY,
        np.arange(ITEMS),
        np.eye(2)[human],
        lengths=100.0 + 200 * favoured[:, None],
        generators=favoured[:, None],
        generator_names=_MODELS,
    )
    calls = Calls(verdict[:, None], np.array([False]), probes={probe: moved.astype(float)})
    judge = JudgeProfile("", BINARY, model=_MODELS[1])
    return JudgedItems(judge, items, calls, np.ones(ITEMS, dtype=bool))


def outcomes(setting: Setting, studies: int) -> tuple[float, float]:
    """The mean estimate of what holds the gate, and how often the gate passes."""
    policy = Policy.model_validate({"decide_by_probe": [setting.gate] * setting.by_probe})
    probe = next(each.probe for each in gates_for(policy, BINARY) if each.name == setting.gate)
    assert probe is not None
    gate = next(each for each in gates_for(policy, BINARY, [probe]) if each.name == setting.gate)
    alpha, random = ErrorBudget(policy.confidence, 1, 1).alpha, np.random.default_rng(ITEMS)
    estimates, passed = [], 0
    for _ in range(studies):
        judged = _study(setting, probe, random)
        [(_, found)] = measure(judged, gate.needs[:1])
        assert isinstance(found, Measurement)
        estimates.append(found.estimate(judged.items.design) or 0.0)
        if not gate.allows(estimates[-1]):
            continue
        evidence = evidence_for(judged, gate.needs)
        # What fails a far looser bound is spared the costly one.
        if gate.decide_from(evidence, 4 * alpha, rough=True).status == "passed":
            passed += gate.decide_from(evidence, alpha).status == "passed"
    return float(np.mean(estimates)), passed / studies


SETTINGS = [
    setting
    for gate in ("length_bias", "self_preference")
    for setting in (
        Setting(gate, 0.15),
        Setting(gate, JUST_OVER),
        Setting(gate, 0.0, JUST_OVER, by_probe=True),
    )
]


def main(studies: int = 2000) -> None:
    print("| Gate | Decided by | True bias | True probe effect | Measured | Passed |")
    print("|---|---|--:|--:|--:|--:|")
    for each in SETTINGS:
        measured, passed = outcomes(each, studies)
        sizes = f"{each.bias:.3f} | {each.probe_effect:.3f} | {measured:.3f}"
        by = "The probe" if each.by_probe else "The labels"
        print(f"| {each.gate} | {by} | {sizes} | {passed:.1%} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
