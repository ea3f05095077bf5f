"""Every figure of a card: versions against criteria, by slice, and their paired differences.

The chance of showing any difference between equal versions is one budget for the whole card. Half
goes to the criteria on all items, which is what people decide on, and half to the slices and the
retrieval measures. Within each half it is divided evenly (Bonferroni).
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from calibrate.core.arrays import Flags, Floats
from calibrate.core.intervals import Interval, Measured, Undefined, interval, tidy
from calibrate.core.undefined import NO_ITEMS
from calibrate.design.sampling import SamplingDesign
from calibrate.results.scorecard import Change, Figure, Row
from calibrate.stats import rates
from calibrate.stats.means import proportion
from calibrate.stats.paired_means import paired_mean
from calibrate.stats.rates import Outcomes, Rate

QueuedRate = Callable[[Flags, float], Measured]
"""From some of the items and a confidence to their rate, by the labels of a planned queue."""


@dataclass(frozen=True)
class Judged:
    """One version on one criterion. All arrays run over one list of items that versions share."""

    outcomes: Outcomes
    """Its labels are a random sample."""
    measures: Mapping[str, Floats] = field(default_factory=dict)
    queued: QueuedRate | None = None


@dataclass(frozen=True)
class Part:
    """A slice, with its items in each version."""

    column: str | None
    value: str | None
    members: Mapping[str, Flags]


@dataclass(frozen=True)
class Figures:
    design: SamplingDesign
    confidence: float
    rough: bool = False
    """Take few random draws, for simulations."""

    def rows(
        self,
        criteria: Mapping[str, Mapping[str, Judged]],
        slices: Sequence[Part],
        *,
        overall: bool = True,
    ) -> list[Row]:
        """`criteria` holds each one's versions, the first one first."""
        lines = [
            _Line(name, measure, part, versions)
            for name, versions in criteria.items()
            for part in [*([_everything(versions)] if overall else []), *slices]
            for measure in (None, *_measures_of(versions))
        ]
        counts = {
            main: sum(len(line.pairs()) for line in lines if line.is_main == main)
            for main in (True, False)
        }
        each_half = (1 - self.confidence) / max(sum(map(bool, counts.values())), 1)
        return [self._row(line, each_half / max(counts[line.is_main], 1)) for line in lines]

    def _row(self, line: "_Line", alpha: float) -> Row:
        figures = {name: self._figure(line, name, kept) for name, kept in line.members()}
        for name, shared in line.pairs().items():
            change = self._change(line, name, shared, alpha)
            figures[name] = figures[name].model_copy(update={"change": change})
        return Row(
            criterion=line.criterion,
            measure=line.measure,
            column=line.part.column,
            value=line.part.value,
            figures=figures,
        )

    def _figure(self, line: "_Line", version: str, kept: Flags) -> Figure:
        own, design = line.outcomes(version, kept), self.design.subset(kept)
        queued = None if line.measure else line.versions[version].queued
        labelled, answered = int(own.labelled.sum()), np.isfinite(own.verdict)
        if queued and isinstance(by_queue := queued(kept, self.confidence), Interval):
            value: Measured = by_queue
            labelled = by_queue.n
        elif labelled:
            value = rates.rate_interval(_corrected(own), design, self.confidence, rough=self.rough)
        else:
            value = _either_way(
                own.verdict,
                np.nan_to_num(own.verdict, nan=0.0),
                np.nan_to_num(own.verdict, nan=1.0),
                lambda values: (
                    proportion(values)
                    .evidence(design)
                    .interval((1 - self.confidence) / 2, rough=self.rough)
                ),
            )
        return Figure(
            value=value,
            corrected=bool(labelled),
            uncorrected=tidy(own.verdict[answered].mean()) if answered.any() else None,
            items=len(answered),
            labelled=labelled,
            failures=int((~answered).sum()),
        )

    def _change(self, line: "_Line", version: str, shared: Flags, alpha: float) -> Change:
        """Like is compared with like: a corrected rate less an uncorrected one holds the bias."""
        new, old = line.outcomes(version, shared), line.outcomes(line.first, shared)
        design = self.design.subset(shared)
        corrected = bool(new.labelled.any() and old.labelled.any())
        if corrected:
            difference: Measured = rates.difference_interval(
                _corrected(new), _corrected(old), design, 1 - alpha, rough=self.rough
            )
        else:
            difference = _either_way(
                new.verdict - old.verdict,
                np.nan_to_num(new.verdict, nan=0.0) - np.nan_to_num(old.verdict, nan=1.0),
                np.nan_to_num(new.verdict, nan=1.0) - np.nan_to_num(old.verdict, nan=0.0),
                lambda values: paired_mean(values, design).interval(alpha / 2),
            )
        return Change(difference=difference, corrected=corrected, confidence=tidy(1 - alpha))


@dataclass(frozen=True)
class _Line:
    """A row before it is measured."""

    criterion: str
    measure: str | None
    part: Part
    versions: Mapping[str, Judged]

    @property
    def is_main(self) -> bool:
        return self.measure is None and self.part.column is None

    @property
    def first(self) -> str:
        return next(iter(self.versions))

    def members(self) -> Iterator[tuple[str, Flags]]:
        """Each version that has any item here, with those items."""
        for name, judged in self.versions.items():
            kept = self.part.members[name] & judged.outcomes.present
            if self.measure:
                kept &= np.isfinite(judged.measures.get(self.measure, np.nan))
            if kept.any():
                yield name, kept

    def pairs(self) -> dict[str, Flags]:
        """For each later version, the items that are here in both it and the first."""
        members = dict(self.members())
        first = members.pop(self.first, False)
        return {name: kept & first for name, kept in members.items() if (kept & first).any()}

    def outcomes(self, version: str, kept: Flags) -> Outcomes:
        judged, everything = self.versions[version], np.ones(int(kept.sum()), bool)
        if self.measure:
            values = judged.measures[self.measure][kept]
            return Outcomes(values, np.full(len(values), np.nan), everything)
        return Outcomes(judged.outcomes.verdict[kept], judged.outcomes.label[kept], everything)


def _everything(versions: Mapping[str, Judged]) -> Part:
    return Part(None, None, {name: each.outcomes.present for name, each in versions.items()})


def _measures_of(versions: Mapping[str, Judged]) -> list[str]:
    return list(dict.fromkeys(name for each in versions.values() for name in each.measures))


def _corrected(outcomes: Outcomes) -> Rate:
    return rates.prediction_powered(outcomes, rates.tuned_weight(outcomes))


def _either_way(
    values: Floats, least: Floats, most: Floats, bounds: Callable[[Floats], Measured]
) -> Measured:
    """The mean of the known values, with bounds that hold whatever the unknown ones are.

    Calls fail more often on some answers, such as long ones, so leaving them out could mislead.
    """
    known = np.isfinite(values)
    if not known.any():
        return Undefined(NO_ITEMS)
    low = bounds(least)
    high = low if known.all() else bounds(most)
    assert isinstance(low, Interval)
    assert isinstance(high, Interval)
    return interval(float(values[known].mean()), low.low, high.high, len(values))
