"""The chance that a queue ends in a certificate, found by running the real gates on pools."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrate._plan.pools import Pool
from calibrate.core.arrays import Flags, Ints
from calibrate.core.policy import Policy
from calibrate.design.looks import Looks, plan_looks
from calibrate.design.queue_order import queue_order
from calibrate.design.sampling import SamplingDesign
from calibrate.design.shared_strata import shared_strata
from calibrate.design.strata import Fallback, Strata, stratify
from calibrate.metrics import sides
from calibrate.metrics.gates import CLEARED, Gate, gates_for
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for

_STUDIES = 400
_LOOSER = 8


@dataclass(frozen=True)
class QueuePower:
    """The share of studies that certify the candidate."""

    by_size: float
    """At the planned size, or at a look before it."""
    by_last_look: float
    last_look: int
    binding_gate: str | None
    """The gate that most often stands in the way at the planned size."""
    fallback: Fallback | None
    """Why the queue would most often have one stratum."""


@dataclass(frozen=True)
class QueuedStudy:
    """One pool with its queue drawn."""

    pool: Pool
    strata: Strata
    looks: Looks
    order: Ints
    known: Sequence[Flags]
    """The parts of the pool that have gates of their own."""

    @classmethod
    def drawn(
        cls, pool: Pool, policy: Policy, size: int, seed: int, tries: float = 1
    ) -> "QueuedStudy":
        first, own = _own_strata(pool, policy, size)
        others = (_own_strata(each, policy, size)[0] for each in pool.beside)
        strata = shared_strata([first, *others], size)
        looks = plan_looks(size, policy.confidence, strata, tries * (1 + policy.escalate))
        known = [*pool.slices, *([] if own is None else [own > 0, own < 0, own != 0])]
        return cls(pool, strata, looks, queue_order(strata, looks.counts[-1], seed), known)

    def labelled(self, count: int) -> Iterator[JudgedItems]:
        """The first `count` items of the queue, and then those of them in each required slice."""
        whole, positions = self.pool.candidate, np.sort(self.order[:count])
        kept = np.zeros(len(whole.items), dtype=bool)
        kept[positions] = True
        verdicts = [whole.calls.codes, *self.pool.rivals]
        design = SamplingDesign.stratified(
            self.strata.of_item, positions, whole.items.design.groups, self.known, verdicts
        )
        part = whole.subset(kept)
        judged = replace(part, items=replace(part.items, design=design))
        yield judged
        for members in self.pool.slices:
            if members[positions].any():
                yield judged.subset(members[positions])

    def blocked_by(self, gates: Sequence[Gate], look: int) -> Iterator[str]:
        """The gates that keep the candidate from a certificate at a look, each as it is found."""
        alpha = self.looks.alphas[look]
        # A small alpha takes many draws, which what fails a far looser bound is spared.
        alphas = [_LOOSER * alpha, alpha] if _LOOSER * alpha < 0.1 else [alpha]
        parts = list(self.labelled(self.looks.counts[look]))
        if len(parts) <= len(self.pool.slices):
            yield gates[0].name
        for judged in parts:
            for gate in gates:
                evidence = evidence_for(judged, gate.metrics)
                if any(
                    gate.decide_from(evidence, a, rough=True).status not in CLEARED for a in alphas
                ):
                    yield gate.name

    def passes(self, gates: Sequence[Gate], look: int) -> bool:
        return next(self.blocked_by(gates, look), None) is None


def _own_strata(pool: Pool, policy: Policy, size: int) -> tuple[Strata, Ints | None]:
    """With the side of the candidate's own answers, where that is gated."""
    judged, items = pool.candidate, pool.candidate.items
    longer = own = None
    if items.lengths is not None and policy.max_length_bias is not None:
        longer = sides.longer_side(items.lengths)
    if items.generators is not None and policy.max_self_preference is not None:
        own = sides.own_side(items, sides.own_generators(items, judged.judge)[0])
    strata = stratify(
        [judged.calls.codes, *pool.rivals],
        task=items.scale.task,
        min_agreement=policy.min_agreement,
        size=size,
        longer=longer,
        own=own,
        slices=pool.slices,
    )
    return strata, own


def queue_power(
    pools: Callable[[np.random.Generator], Pool],
    policy: Policy,
    size: int,
    *,
    tries: float = 1,
    studies: int = _STUDIES,
) -> QueuePower:
    """How often a queue planned for `size` labels certifies the candidate. Probes are left out.

    `pools` is an `ImaginedPool` or a `RealPool`. With 400 studies, a share is good to about four
    points either way.
    """
    by_size = by_last_look = last_look = 0
    blocks: Counter[str] = Counter()
    fallbacks: Counter[Fallback | None] = Counter()
    for study, gates in _studies(pools, policy, size, tries, studies):
        counts = study.looks.counts
        planned, last_look = counts.index(size), counts[-1]
        blocked = list(dict.fromkeys(study.blocked_by(gates, planned)))
        blocks.update(blocked)
        fallbacks[study.strata.fallback] += 1
        # What blocks at one look most likely blocks at the others, so it is tried first.
        gates = sorted(gates, key=lambda gate: gate.name not in blocked)
        early = not blocked or any(study.passes(gates, look) for look in range(planned))
        by_size += early
        by_last_look += early or any(
            study.passes(gates, n) for n in range(planned + 1, len(counts))
        )
    return QueuePower(
        by_size / studies,
        by_last_look / studies,
        last_look,
        max(blocks, key=blocks.__getitem__, default=None),
        max(fallbacks, key=fallbacks.__getitem__),
    )


def chance_at_size(
    pools: Callable[[np.random.Generator], Pool],
    policy: Policy,
    size: int,
    *,
    tries: float = 1,
    studies: int = _STUDIES,
) -> float:
    """As `by_size`, on the same pools, without the earlier looks: they are slow and add little."""
    passed = 0
    blocks: Counter[str | None] = Counter()
    for study, gates in _studies(pools, policy, size, tries, studies):
        likeliest_first = sorted(gates, key=lambda gate: -blocks[gate.name])
        blocked = next(study.blocked_by(likeliest_first, study.looks.counts.index(size)), None)
        blocks[blocked] += 1
        passed += blocked is None
    return passed / studies


def _studies(
    pools: Callable[[np.random.Generator], Pool],
    policy: Policy,
    size: int,
    tries: float,
    count: int,
) -> Iterator[tuple[QueuedStudy, list[Gate]]]:
    """Each study with its gates, less those that a probe holds."""
    random, policy = (
        np.random.default_rng(0),
        policy.model_copy(update={"max_probe_bias": {}, "min_caught": {}}),
    )
    for seed in range(count):
        study = QueuedStudy.drawn(pools(random), policy, size, seed, tries)
        gates = gates_for(policy, study.pool.candidate.items.scale)
        yield study, [gate for gate in gates if not gate.by_probe]
