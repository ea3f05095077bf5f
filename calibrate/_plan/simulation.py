"""How many labels a study needs, found by running the real gates on imagined studies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, exp, log, sqrt

import numpy as np
from scipy.stats import binom

from calibrate.core.arrays import Ints
from calibrate.core.messages import Message, msg
from calibrate.core.scales import Scale
from calibrate.metrics.gates import CLEARED, Gate, deciding_probes
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for
from calibrate.metrics.panel import Panel
from calibrate.metrics.registry import is_gap
from calibrate.stats.raters import Ratings
from calibrate.stats.shares import reference_shares, vote_counts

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
        study = self._beside_raters if any(is_gap(gate.name) for gate in gates) else self._study
        judged = study(size, random).unmoved_by(deciding_probes(gates))
        evidence = evidence_for(judged, [metric for gate in gates for metric in gate.needs])
        statuses = {
            gate.name: gate.decide_from(evidence, alpha, rough=True).status for gate in gates
        }
        return [name for name, status in statuses.items() if status not in CLEARED]

    def objection_to_raters(self) -> Message | None:
        """Why raters who agree at this `accuracy` could set no bar, if that is so."""
        if not self._beside_raters(MAX_PLANNED_LABELS, np.random.default_rng(0)).objection_to_gaps:
            return None
        return msg(
            "Raters who agree {accuracy:g}% of the time (--accuracy), on labels in these "
            "proportions (--pass-rate), agree too little beyond chance to set a bar.",
            accuracy=self.accuracy * 100,
        )

    def _beside_raters(self, size: int, random: np.random.Generator) -> JudgedItems:
        """With two raters as good as the judge: any two of the three agree at its `accuracy`."""
        errors = (1 - sqrt(max(2 * self.accuracy - 1, 0))) / 2
        items, said = self._draw(size, random, errors, voices=3)
        item, rater = np.divmod(np.arange(2 * size), 2)
        ratings = Ratings(item, rater, said[1:].T.ravel())
        votes = vote_counts(item, ratings.label, size, len(self.scale.labels))
        panel = Panel(ratings, ("", ""), votes, items.graded, items.design)
        items = replace(items, human=reference_shares(votes, graded=items.graded), panel=panel)
        return JudgedItems.always_saying(items, said[0], both_orders=items.pairwise)

    def _study(self, size: int, random: np.random.Generator) -> JudgedItems:
        items, said = self._draw(size, random, 1 - self.accuracy, voices=1)
        # The same verdict in both orders: the second call then adds nothing, the cautious case.
        return JudgedItems.always_saying(items, said[0], both_orders=items.pairwise)

    def _draw(
        self, size: int, random: np.random.Generator, errors: float, voices: int
    ) -> tuple[Items, Ints]:
        """Items with their true labels, and a row of what each voice said of them."""
        labels, pairwise = len(self.scale.labels), self.scale.task == "pairwise"
        if self.scale.task == "graded":
            human = random.integers(labels, size=size)
            wrong = np.where(human >= 2, human - 2, human + 2)
            if labels == 3:  # No grade is two away from the middle one, so the ends err more.
                wrong, errors = 2 - human, errors * 3 / 2
        else:
            human = (random.random(size) < self.pass_rate) * (labels - 1)
            wrong = labels - 1 - human
        said = np.where(random.random((voices, size)) < 1 - errors, human, wrong)
        lengths = random.lognormal(5, 0.6, (size, 1 + pairwise))
        return Items(self.scale, np.arange(size), np.eye(labels)[human], lengths=lengths), said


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
