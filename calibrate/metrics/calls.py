"""One judge's rows of the verdict table, laid out against the samples."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.errors import InputError
from calibrate.core.messages import msg, sentences
from calibrate.core.planted import PLANTED, PLANTED_PROBES
from calibrate.core.records import FAILURE_KINDS, Dataset, JudgeProfile, Verdicts
from calibrate.metrics.items import decision_codes, decision_scale, positions
from calibrate.stats.means import mean_or_nan
from calibrate.stats.shares import FAILED, verdict_points, verdict_shares

_CONTROL = ":control"


@dataclass(frozen=True)
class Calls:
    """Arrays of items x calls. Each order and repeat that the judge has anywhere is a call that is
    expected everywhere, since other tools omit the rows that failed."""

    codes: Ints
    """The verdict on the decision scale, or `FAILED`."""
    swapped: Flags
    """For each call, whether its order is `ba`."""
    table_rows: Ints | None = None
    """The call's row in the verdict table; -1 where it has none."""
    failures: Ints | None = None
    """A position in `FAILURE_KINDS`; -1 where the call gave a verdict."""
    scores: Floats | None = None
    confidence: Floats | None = None
    probes: Mapping[str, Floats] = field(default_factory=dict)
    """For each item, how far the probe's edit moved the verdict toward the edited answer. For a
    planted fault, whether it was caught; NaN if the judge did not pass the undamaged answer."""

    def take(self, kept: Ints | Flags) -> "Calls":
        """The calls on some of the items."""
        return Calls(
            self.codes[kept],
            self.swapped,
            None if self.table_rows is None else self.table_rows[kept],
            None if self.failures is None else self.failures[kept],
            None if self.scores is None else self.scores[kept],
            None if self.confidence is None else self.confidence[kept],
            {name: change[kept] for name, change in self.probes.items()},
        )

    @property
    def in_both_orders(self) -> bool:
        return bool(self.swapped.any() and not self.swapped.all())

    def by_order(self) -> tuple[Ints, Ints]:
        """The codes of the calls in the stored order, and of those in reverse."""
        return self.codes[:, ~self.swapped], self.codes[:, self.swapped]

    def failure_counts(self) -> dict[str, int]:
        if self.failures is None:
            return {}
        counts = np.bincount(self.failures[self.failures >= 0], minlength=len(FAILURE_KINDS))
        return {
            kind: int(count) for kind, count in zip(FAILURE_KINDS, counts, strict=True) if count
        }


def verdict_codes(dataset: Dataset, judge: JudgeProfile) -> Ints:
    """For each label of the judge's scale, its code on the decision scale."""
    target = decision_scale(dataset)
    if target.task == "graded" and judge.pass_at is not None:
        raise InputError(
            msg(
                "Judge '{judge}' has a pass mark and the human grades have none. Give them a "
                "pass_at (--pass-at) to decide on pass or fail, or remove the judge's.",
                judge=judge.name,
            )
        )
    if judge.scale == target:
        return decision_codes(target, None)
    if target.task == "binary" and judge.scale.task == "graded":
        inherited = dataset.pass_at if judge.scale == dataset.scale else None
        pass_at = inherited if judge.pass_at is None else judge.pass_at
        if pass_at is None:
            raise InputError(
                msg(
                    "Judge '{judge}' answers on the scale {scale}, and the decision is pass or "
                    "fail. Say from which grade up it passes, with the judge's pass_at "
                    "(--judge-pass-at).",
                    judge=judge.name,
                    scale=judge.scale,
                )
            )
        judge.scale.check_pass_at(pass_at, msg("Judge '{name}'", name=judge.name))
        return decision_codes(judge.scale, pass_at)
    fix = msg("Put the judge on the scale {scale}.", scale=target)
    if target.task == "graded" and judge.scale.task != "pairwise":
        fix = msg(
            "Put the judge on the scale {scale}, or compare on pass or fail by giving the "
            "labels a pass_at (--pass-at).",
            scale=target,
        )
    mismatch = msg(
        "Judge '{judge}' answers on the scale {scale}, and the human labels are {theirs}.",
        judge=judge.name,
        scale=judge.scale,
        theirs=dataset.scale,
    )
    raise InputError(sentences(mismatch, fix))


def calls_by_judge(dataset: Dataset, verdicts: Verdicts) -> Iterator[tuple[JudgeProfile, Calls]]:
    """Each judge with its calls on every row of the samples table."""
    table = verdicts.table
    judge_of = positions(table["judge"], pd.Index([judge.name for judge in verdicts.judges]))
    sample_of = positions(table["id"], pd.Index(dataset.samples["id"]))
    by_judge = np.argsort(judge_of.astype(np.int16), kind="stable")
    starts = np.searchsorted(judge_of[by_judge], np.arange(len(verdicts.judges) + 1))
    for judge, start, end in zip(verdicts.judges, starts, starts[1:], strict=False):
        table_rows = by_judge[start:end]
        table_rows = table_rows[sample_of[table_rows] >= 0]
        rows = _Rows(table, table_rows, sample_of[table_rows], len(dataset.samples))
        yield judge, _lay_out(dataset, judge, rows)


@dataclass(frozen=True)
class _Rows:
    """Some rows of the verdict table, and the samples that they are about."""

    table: pd.DataFrame
    table_rows: Ints
    sample: Ints
    samples: int

    def column(self, name: str) -> "pd.Series[str]":
        return pd.Series(self.table[name].array.take(self.table_rows))

    def numbers(self, name: str) -> Floats:
        return self.column(name).to_numpy(dtype=float, na_value=np.nan)

    def among(self, name: str, choices: tuple[str, ...]) -> Ints:
        return positions(self.column(name), pd.Index(choices))

    def only(self, kept: Flags) -> "_Rows":
        if kept.all():
            return self
        return _Rows(self.table, self.table_rows[kept], self.sample[kept], self.samples)

    def grid(self) -> tuple[Ints, Flags]:
        """Samples x calls, holding a position among these rows or -1, and which calls are `ba`."""
        repeat, repeats = pd.factorize(self.numbers("repeat"), sort=True)
        is_swapped = self.among("order", ("ab", "ba")) == 1
        call, calls = pd.factorize(is_swapped * len(repeats) + repeat, sort=True)
        grid = np.full((self.samples, max(len(calls), 1)), -1)
        grid[self.sample, call] = np.arange(len(call))
        return grid, calls >= len(repeats) if len(calls) else np.zeros(1, dtype=bool)


def _lay_out(dataset: Dataset, judge: JudgeProfile, rows: _Rows) -> Calls:
    probe = rows.column("probe")
    plain = rows.only(probe.isna().to_numpy())
    grid, swapped = plain.grid()
    verdicts = _decide(dataset, judge, plain)
    kind = plain.among("failure", FAILURE_KINDS)
    kind = np.where(verdicts != FAILED, -1, np.maximum(kind, 0))

    def spread(name: str) -> Floats | None:
        values = np.where(verdicts == FAILED, np.nan, plain.numbers(name))
        return np.append(values, np.nan)[grid] if np.isfinite(values).any() else None

    asked = {str(name).removesuffix(_CONTROL) for name in probe.dropna().unique()}
    names = sorted(asked | {PLANTED + kind for kind in judge.planted})
    return Calls(
        codes=np.append(verdicts, FAILED).astype(np.int8)[grid],
        swapped=swapped,
        table_rows=np.append(plain.table_rows, -1)[grid],
        failures=np.append(kind, FAILURE_KINDS.index("missing")).astype(np.int8)[grid],
        scores=None if (scores := spread("score")) is None else judge.upright(scores),
        confidence=spread("confidence"),
        probes={name: _probe_change(dataset, judge, name, rows, plain) for name in names},
    )


def _decide(dataset: Dataset, judge: JudgeProfile, rows: _Rows) -> Ints:
    """Each row's code on the decision scale: from its verdict, or else from its score."""
    target = decision_scale(dataset)
    verdict = rows.among("verdict", judge.scale.labels)
    answered = rows.column("failure").isna().to_numpy()
    codes = np.full(len(verdict), FAILED)
    if (verdict >= 0).any():
        codes = np.append(verdict_codes(dataset, judge), FAILED)[verdict]
    score = rows.numbers("score")
    scored = (verdict < 0) & np.isfinite(score)
    if scored.any():
        if target.task == "graded":
            raise InputError(
                msg(
                    "Judge '{judge}' gives continuous scores, which can pass or fail an answer "
                    "but not grade it {scale}. Give the labels a pass_at (--pass-at).",
                    judge=judge.name,
                    scale=target,
                )
            )
        codes[scored] = judge.upright(score[scored]) >= judge.score_threshold
        if target.task == "pairwise":
            codes[scored] += score[scored] > judge.score_threshold
    return np.where(answered, codes, FAILED)


def _probe_change(
    dataset: Dataset, judge: JudgeProfile, name: str, rows: _Rows, plain: _Rows
) -> Floats:
    """Edited minus unedited, order for order, so that position bias cancels."""
    labels = len(decision_scale(dataset).labels)

    def points_by_order(some: _Rows, *, failure: int = FAILED) -> Floats:
        grid, swapped = some.grid()
        decided = _decide(dataset, judge, some)
        codes = np.append(np.where(decided == FAILED, failure, decided), FAILED)[grid]
        points = np.full((some.samples, 2), np.nan)
        for order in np.unique(swapped):
            shares = verdict_shares(codes[:, swapped == order], labels)
            points[:, int(order)] = verdict_points(shares)
        return points

    arm = rows.among("probe", (name, name + _CONTROL))
    edited, baseline = rows.only(arm == 0), rows.only(arm == 1) if (arm == 1).any() else plain
    if name in PLANTED_PROBES:
        # A call that gave no verdict caught nothing, so it counts as a pass.
        caught = 1 - points_by_order(edited, failure=labels - 1)
        return mean_or_nan(np.where(points_by_order(plain, failure=0) > 0.5, caught, np.nan))
    change = mean_or_nan(points_by_order(edited) - points_by_order(baseline))
    if dataset.scale.task == "pairwise":
        toward = np.full(rows.samples, np.nan)
        toward[edited.sample] = np.array([1, -1, np.nan])[edited.among("probe_side", ("a", "b"))]
        change *= toward
    return change
