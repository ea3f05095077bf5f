"""What a given number of labels can show, and what would improve on it."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from math import ceil, sqrt
from typing import Any, Literal

import numpy as np

from calibrate._plan.pools import ImaginedPool, Pool, RealPool, WithRivals
from calibrate._plan.queue_power import chance_at_size, queue_power
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.policy import Policy
from calibrate.design.strata import Fallback
from calibrate.metrics.registry import metric_named
from calibrate.queues.draw import DEV_ITEMS

_STUDIES = 150
_SCOUTING_STUDIES = 20
_LEAST_GAIN = 0.6
"""In margins. A change is tried on the same pools, so its gain is surer than either chance."""
_MIN_LABELS = 10
_ENOUGH_JUDGES = 4
_EASED_BY = 0.05
_GROWTH = (1.5, 2, 3, 5)

Change = Literal["accuracy", "judges", "candidates", "limit", "labels"]


@dataclass(frozen=True)
class Improvement:
    """One change to the plan, with all else as it is."""

    change: Change
    to: float
    """The new accuracy, number of judges, limit or labels; for `candidates`, the test labels."""
    chance: float
    """Of a certificate at the planned size."""
    key: str | None = None
    """The policy's key for a `limit`."""


@dataclass(frozen=True)
class LabelPlan:
    """What so many labels can show, if a queue chooses them."""

    labels: int
    dev: int
    """Those that put the judges in order."""
    test: int
    """The `size` of the study's `sampling`."""
    pool: int
    accuracy: float
    """Assumed: only labels could show it."""
    pass_rate: float | None
    """That of imagined items, on pass or fail."""
    judges: int
    candidate: str | None
    """The judge whose real verdicts were used. None if the judges are imagined."""
    unjudged: list[str]
    """The study's judges that have not seen its pool yet."""
    drawn_size: int | None
    """The size of the study's queue, if that is drawn already."""
    chance: float
    """Of a certificate by `test` labels."""
    last_look: int
    chance_by_last_look: float
    margin: float
    """How far the simulation may be off in a chance, either way, 19 times in 20."""
    binding_gate: str | None
    """The gate that most often stands in the way."""
    one_stratum: Fallback | None
    """Why the queue would be a plain random sample."""
    improvements: list[Improvement]
    """Those that raise the chance, best first."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Setting:
    """All that a plan rests on, but for the number of labels."""

    pools: ImaginedPool | RealPool
    policy: Policy
    judges: int
    pool: int
    dev_labels: int = 0
    candidate: str | None = None
    unjudged: tuple[str, ...] = ()
    drawn_size: int | None = None

    @property
    def pass_rate(self) -> float | None:
        if isinstance(self.pools, ImaginedPool) and self.pools.scale.task == "binary":
            return self.pools.pass_rate
        return None

    @property
    def studies(self) -> int:
        """How many to simulate. Groups and slices make each slower."""
        if isinstance(self.pools, ImaginedPool):
            return _STUDIES
        pool = self.pools.pool
        slow = pool.slices or pool.candidate.items.design.groups is not None
        return _STUDIES // 2 if slow else _STUDIES


@dataclass(frozen=True)
class _Trial:
    pools: Callable[[np.random.Generator], Pool]
    policy: Policy
    size: int
    tries: int

    def chance(self, studies: int) -> float:
        return chance_at_size(self.pools, self.policy, self.size, tries=self.tries, studies=studies)


def plan_labels(setting: Setting, labels: int, power: float) -> LabelPlan:
    """`power` is the chance that the advice to label more aims at."""
    if setting.policy.max_gap_to_raters is not None:
        raise InputError(
            msg(
                "--labels plans a queue that saves labels, and under `max_gap_to_raters` none "
                "does. Ask how many items two raters must label instead: `calibrate plan "
                "--max-gap-to-raters 0.05 --accuracy 0.85`, with how often they agree."
            )
        )
    if labels < _MIN_LABELS:
        raise InputError(
            msg(
                "The number of labels is {count}. Give {least} or more.",
                count=labels,
                least=_MIN_LABELS,
            )
        )
    unordered = setting.judges > 1 and not setting.policy.candidates
    # Once the queue is drawn, it is too late to order the judges for free.
    tries = setting.policy.looks * (setting.judges if unordered and setting.drawn_size else 1)
    wanted = min(DEV_ITEMS, labels // 4) if unordered and not setting.drawn_size else 0
    dev = max(wanted - setting.dev_labels, 0)
    if labels - dev > setting.pool:
        raise InputError(
            msg(
                "The study's pool has {pool:,} test samples, too few for {count:,} labels. Add "
                "samples, raise 'pool' under 'sampling', or plan for fewer labels.",
                pool=setting.pool,
                count=labels - dev,
            )
        )
    trial = _Trial(setting.pools, setting.policy, labels - dev, tries)
    found = queue_power(trial.pools, trial.policy, trial.size, tries=tries, studies=setting.studies)
    margin = 1 / sqrt(setting.studies)
    worthwhile = found.by_size + _LEAST_GAIN * margin
    tried = []
    if worthwhile <= 1:
        tried = [*_changes(setting, trial, dev, found.binding_gate)]
    if found.by_size < power:
        tried += _more_labels(setting, trial, dev, power)
    helpful = [each for each in tried if each.chance >= worthwhile]
    return LabelPlan(
        labels=labels,
        dev=dev,
        test=trial.size,
        pool=setting.pool,
        accuracy=setting.pools.accuracy,
        pass_rate=setting.pass_rate,
        judges=setting.judges,
        candidate=setting.candidate,
        unjudged=list(setting.unjudged),
        drawn_size=setting.drawn_size,
        chance=found.by_size,
        last_look=found.last_look,
        chance_by_last_look=found.by_last_look,
        margin=round(margin, 2),
        binding_gate=found.binding_gate,
        one_stratum=found.fallback,
        improvements=sorted(helpful, key=lambda each: -each.chance),
    )


def _changes(setting: Setting, trial: _Trial, dev: int, gate: str | None) -> Iterator[Improvement]:
    def chance(**changed: Any) -> float:
        return replace(trial, **changed).chance(setting.studies)

    if setting.pools.accuracy < 1:
        better = round(max((1 + setting.pools.accuracy) / 2, 0.95), 4)  # Half of the errors.
        yield Improvement("accuracy", better, chance(pools=replace(setting.pools, accuracy=better)))
    if setting.judges < _ENOUGH_JUDGES:
        rivals = WithRivals(setting.pools, _ENOUGH_JUDGES - setting.judges)
        yield Improvement("judges", _ENOUGH_JUDGES, chance(pools=rivals))
    looks = trial.policy.looks
    if (dev or trial.tries > looks) and (size := trial.size + dev) <= setting.pool:
        yield Improvement("candidates", size, chance(size=size, tries=looks))
    if gate and (key := metric_named(gate).limit) and getattr(trial.policy, key) is not None:
        step = -_EASED_BY if metric_named(gate).best == "high" else _EASED_BY
        if 0 < (limit := round(getattr(trial.policy, key) + step, 4)) < 1:
            eased = trial.policy.model_copy(update={key: limit})
            yield Improvement("limit", limit, chance(policy=eased), key)


def _more_labels(setting: Setting, trial: _Trial, dev: int, power: float) -> Iterator[Improvement]:
    """The first of a few larger sizes that seems to reach `power`, or else the largest."""
    totals = (10 * ceil((trial.size + dev) * growth / 10) for growth in _GROWTH)
    sizes = {min(total - dev, setting.pool) for total in totals}
    larger = [replace(trial, size=size) for size in sorted(sizes) if size > trial.size]
    if larger:
        enough = (each for each in larger[:-1] if each.chance(_SCOUTING_STUDIES) >= power)
        chosen = next(enough, larger[-1])
        yield Improvement("labels", chosen.size + dev, chosen.chance(setting.studies))
