"""How many labels a study needs, found by running the real gates on imagined studies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, exp, log

import numpy as np
from scipy.stats import binom

from calibrate.core.scales import Scale
from calibrate.metrics.gates import CLEARED, Gate, deciding_probes
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for

MAX_PLANNED_LABELS = 50_000
_STUDIES = 1500


@dataclass(frozen=True)
class ImaginedJudge:
    """An unbiased judge whose errors fall at random, on independent items."""

    scale: Scale
    accuracy: float
    """How often it agrees with people; on grades, within one grade."""
    pass_rate: float = 0.5

    def blocked_by(
        self, gates: Sequence[Gate], size: int, alpha: float, random: np.random.Generator
    ) -> list[str]:
        """The gates that keep it from a certificate in one study of `size` items."""
        judged = self._study(size, random).unmoved_by(deciding_probes(gates))
        evidence = evidence_for(judged, [metric for gate in gates for metric in gate.needs])
        statuses = {
            gate.name: gate.decide_from(evidence, alpha, rough=True).status for gate in gates
        }
        return [name for name, status in statuses.items() if status not in CLEARED]

    def _study(self, size: int, random: np.random.Generator) -> JudgedItems:
        labels, pairwise = len(self.scale.labels), self.scale.task == "pairwise"
        errors = 1 - self.accuracy
        if self.scale.task == "graded":
            human = random.integers(labels, size=size)
            wrong = np.where(human >= 2, human - 2, human + 2)
            if labels == 3:  # No grade is two away from the middle one, so the ends err more.
                wrong, errors = 2 - human, errors * 3 / 2
        else:
            human = (random.random(size) < self.pass_rate) * (labels - 1)
            wrong = labels - 1 - human
        verdict = np.where(random.random(size) < 1 - errors, human, wrong)
        lengths = random.lognormal(5, 0.6, (size, 1 + pairwise))
        items = Items(self.scale, np.arange(size), np.eye(labels)[human], lengths=lengths)
        # The same verdict in both orders: the second call then adds nothing, the cautious case.
        return JudgedItems.always_saying(items, verdict, both_orders=pairwise)


def labels_for_power(
    judge: ImaginedJudge, gates: Sequence[Gate], alpha: float, power: float
) -> tuple[int | None, str | None]:
    """The labels that certify the judge in `power` of studies, and the gate that most often blocks.

    A Robbins-Monro search: grow the study after a miss and shrink it after a certificate, by steps
    that balance at `power`. None where the judge misses the policy, or too nearly meets it.
    """
    random = np.random.default_rng(0)
    if blocked := judge.blocked_by(gates, MAX_PLANNED_LABELS, alpha, random):
        return None, blocked[0]
    log_size, settled = log(300), []
    blocks: Counter[str] = Counter()
    for study in range(_STUDIES):
        blocked = judge.blocked_by(gates, ceil(exp(log_size)), alpha, random)
        step = (power - (not blocked)) / (1 - power) / (study + 10) ** 0.7 / 2
        log_size = min(max(log_size + step, log(2)), log(MAX_PLANNED_LABELS))
        if study >= _STUDIES // 6:
            settled.append(log_size)
            blocks.update(blocked)
    return ceil(exp(float(np.mean(settled)))), max(blocks, key=blocks.__getitem__, default=None)


def labels_for_agreement(accuracy: float, floor: float, alpha: float, power: float) -> int | None:
    """The fewest items on which the agreement gate alone passes in `power` of studies; exact."""
    sizes = np.arange(1, MAX_PLANNED_LABELS + 1)
    too_few_hits = binom.isf(alpha, sizes, floor)
    enough = np.asarray(binom.sf(too_few_hits, sizes, accuracy) >= power)
    return int(sizes[enough.argmax()]) if enough.any() else None
