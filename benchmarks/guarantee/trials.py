"""Many studies in one world, decided by the lab's gate and by the two usual rules."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np

from benchmarks.guarantee.worlds import OWN_MODEL, SCALES, World
from calibrate.core.policy import Policy
from calibrate.core.records import JudgeProfile
from calibrate.design.error_budget import ErrorBudget
from calibrate.metrics.calls import Calls
from calibrate.metrics.gates import Gate, gates_for
from calibrate.metrics.items import Items
from calibrate.metrics.judged import JudgedItems
from calibrate.metrics.measures import evidence_for
from calibrate.stats.bias import PreferenceEvidence
from calibrate.stats.bounds import Evidence, TableEvidence, evaluate

RIVALS = 12
JUST_MISSES_BY = 0.001


@dataclass(frozen=True)
class Setting:
    world: World
    items: int
    limit: float | None = None
    """The gate's limit, where it is not the default policy's."""
    looks: int = 1

    @property
    def gate(self) -> Gate:
        world = self.world
        usual = next(g for g in gates_for(Policy(), SCALES[world.task]) if g.name == world.gate)
        return Gate((world.gate,), self.limit or usual.limit)

    def random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(crc32(f"{self}{purpose}".encode()))


@dataclass(frozen=True)
class Rates:
    """The share of studies that certify a judge, when it is alone and when twelve compete."""

    alone: float
    of_twelve: float

    @classmethod
    def of(cls, alone: np.ndarray, of_twelve: np.ndarray) -> "Rates":
        return cls(float(alone.mean()), float(of_twelve.any(axis=1).mean()))


def false_certification(setting: Setting, studies: int) -> dict[str, Rates]:
    """Twelve judges that each just miss the gate, under each rule."""
    world, gate, random = setting.world, setting.gate, setting.random("false")
    rate = world.rate_for(gate.limit + (-JUST_MISSES_BY if gate.floor else JUST_MISSES_BY))
    faulty = world.faulty_verdicts(world.fault)
    passed = np.zeros((4, studies, RIVALS), dtype=bool)
    for study in range(studies):
        sample = world.sample(setting.items, random)
        for rival in range(RIVALS):
            calls = world.judge(sample, faulty, rate, random)
            for evidence in _at_each_look(setting, sample.items, calls):
                passed[:, study, rival] |= _rules(setting, evidence, random)
    point, bootstrap, alone, of_twelve = passed
    return {
        "calibrate": Rates.of(alone, of_twelve),
        "point estimate": Rates.of(point, point),
        "bootstrap": Rates.of(bootstrap, bootstrap),
    }


def power(setting: Setting, studies: int) -> Rates:
    """One good judge: half the faults that the gate allows; for a bias, none, and 95% right."""
    world, gate, random = setting.world, setting.gate, setting.random("power")
    fault, rate = (
        (world.fault, world.rate_for(gate.limit) / 2) if gate.floor else ("opposite", 0.05)
    )
    faulty = world.faulty_verdicts(fault)
    passed = np.zeros((2, studies), dtype=bool)
    for study in range(studies):
        sample = world.sample(setting.items, random)
        calls = world.judge(sample, faulty, rate, random)
        for evidence in _at_each_look(setting, sample.items, calls):
            passed[:, study] |= _lab_passes(setting, evidence, rough=True)
    return Rates(*map(float, passed.mean(axis=1)))


def gate_evidence(gate: str, items: Items, calls: Calls) -> Evidence:
    judge = JudgeProfile("", items.scale, model=OWN_MODEL)
    return evidence_for(JudgedItems(judge, items, calls, np.ones(len(items), bool)), [gate])[gate]


def _at_each_look(setting: Setting, items: Items, calls: Calls) -> list[Evidence]:
    so_far = [items.rows < len(items) * (look + 1) / setting.looks for look in range(setting.looks)]
    return [
        gate_evidence(setting.world.gate, items.subset(kept), calls.take(kept)) for kept in so_far
    ]


def _rules(setting: Setting, evidence: Evidence, random: np.random.Generator) -> list[bool]:
    if not isinstance(evidence, TableEvidence | PreferenceEvidence):
        return [False] * 4
    gate, tally = setting.gate, evidence.tally
    estimate = _values(evidence, tally.total)
    if np.isnan(estimate) or not gate.allows(estimate):
        return [False] * 4
    counts = random.multinomial(tally.counts.sum(), tally.counts / tally.counts.sum(), 400)
    resampled = np.sort(_values(evidence, counts @ tally.kinds))
    resampled = resampled[np.isfinite(resampled)]
    edge = len(resampled) // 20
    bootstrap = gate.allows(resampled[edge]) and gate.allows(resampled[-1 - edge])
    return [True, bootstrap, *_lab_passes(setting, evidence, rough=False)]


def _values(evidence: TableEvidence | PreferenceEvidence, tables: np.ndarray) -> np.ndarray:
    if isinstance(evidence, TableEvidence):
        return evaluate(evidence.statistic, tables)
    excess, controlled = (evaluate(estimator, tables) for estimator in evidence.estimators.values())
    controlled = np.where(np.isnan(controlled), excess, controlled)
    return np.clip(0, np.minimum(excess, controlled), np.maximum(excess, controlled))


def _lab_passes(setting: Setting, evidence: Evidence, *, rough: bool) -> tuple[bool, bool]:
    """Alone and among twelve. What fails a far looser bound is spared the costly ones."""
    gate = setting.gate

    def passes(alpha: float, rough: bool) -> bool:
        return gate.status_of(evidence.interval(alpha, rough=rough)) == "passed"

    alone, of_twelve = (ErrorBudget(0.95, judges, setting.looks).alpha for judges in (1, RIVALS))
    if not (passes(4 * alone, rough=True) and passes(alone, rough)):
        return False, False
    return True, passes(4 * of_twelve, rough=True) and passes(of_twelve, rough)
