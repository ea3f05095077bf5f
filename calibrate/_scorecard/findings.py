"""What follows from a card's figures: its gates, where to look, and the questions that moved."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from calibrate._estimate.diagnosis import DEFAULT_MIN_RATE, where_to_look
from calibrate._scorecard.judges import Criterion
from calibrate._scorecard.judging import Judging
from calibrate._scorecard.labels import Found
from calibrate._scorecard.pairing import Pairs
from calibrate._scorecard.versions import Version
from calibrate.core.intervals import Interval, estimate_of
from calibrate.results.scorecard import (
    Answer,
    CardGate,
    Doubt,
    Figure,
    Moved,
    Moves,
    Row,
    Status,
    gate_status,
)
from calibrate.rubrics.samples import texts_of


def gates_of(
    rows: Sequence[Row], limits: Mapping[str, float], trusted: Mapping[str, bool], pairs: Pairs
) -> Iterator[CardGate]:
    """The first of several versions is what they are compared with, and is held to nothing.

    `trusted` says for each criterion whether its judge's word will do without labels.
    """
    for row in (each for each in rows if each.is_main):
        for version, figure in list(row.figures.items())[1:] or row.figures.items():
            for gate, limit in limits.items():
                value, corrected, floor = figure.value, figure.corrected, limit
                if gate == "max_drop" and figure.change:
                    value, corrected = figure.change.difference, figure.change.corrected
                    floor = -limit
                unverified = not (corrected or trusted[row.criterion])
                status: Status = "inconclusive"
                if isinstance(value, Interval) and not unverified:
                    status = gate_status(value.low, value.high, floor)
                doubt: Doubt | None = None
                if isinstance(value, Interval) and status == "passed":
                    low = value.low - (0 if corrected else _flattery(row, version, gate))
                    if low < floor:
                        doubt = "judge_errs"
                    elif _with_lost(low, pairs, version, gate) < floor:
                        doubt = "missing_questions"
                yield CardGate(
                    gate=gate,
                    limit=limit,
                    version=version,
                    criterion=row.criterion,
                    status="inconclusive" if doubt else status,
                    unverified=unverified,
                    doubt=doubt,
                )


def _flattery(row: Row, version: str, gate: str) -> float:
    """How much too good the judge's word is, by the labels that one side has."""
    first, own = next(iter(row.figures.values())), row.figures[version]
    if gate == "min_rate":
        return max(_shown_error(first), 0)
    return max(_shown_error(own) - _shown_error(first), 0)


def _shown_error(figure: Figure) -> float:
    """The judge's rate less people's, where labels show that they differ."""
    value, said = figure.value, figure.uncorrected
    if not (figure.corrected and isinstance(value, Interval)) or said is None:
        return 0
    return 0 if value.low <= said <= value.high else said - value.estimate


def _with_lost(low: float, pairs: Pairs, version: str, gate: str) -> float:
    """The bound if every question that the version lacks went badly, as a crash on it would."""
    first, own = (rows >= 0 for rows in (next(iter(pairs.rows.values())), pairs.rows[version]))
    lost = int((first & ~own).sum())
    kept, worst = (own.sum(), 0) if gate == "min_rate" else ((first & own).sum(), -1)
    return float(low + (worst - low) * lost / (kept + lost))


def look_first(
    version: str, rows: Sequence[Row], criteria: Sequence[Criterion], limits: Mapping[str, float]
) -> str | None:
    """A clear drop comes before a rate that was low all along. None if there is neither."""
    floor = limits.get("min_rate", DEFAULT_MIN_RATE)
    dropped, low = (dict.fromkeys((each.name for each in criteria), False) for _ in range(2))
    for row in rows:
        if row.column is None and (figure := row.figures.get(version)):
            dropped[row.criterion] |= bool(figure.change and figure.change.side < 0)
            rate = estimate_of(figure.value)
            low[row.criterion] |= row.is_main and rate is not None and rate < floor
    weak = dropped if any(dropped.values()) else low
    rubrics = {each.name: str(each.profiles[0].factors.get("rubric", "")) for each in criteria}
    return where_to_look(weak, rubrics, fell=weak is dropped) if any(weak.values()) else None


def moves_of(
    judging: Judging, versions: Sequence[Version], pairs: Pairs, found: Mapping[str, Found]
) -> Iterator[Moves]:
    first, *later = versions

    def cell(version: Version, column: str, place: int) -> str | None:
        samples = version.samples
        text = samples[column].iat[pairs.rows[version.name][place]] if column in samples else None
        return text if isinstance(text, str) else None

    def passages(version: Version, place: int) -> list[str]:
        row = version.samples.iloc[pairs.rows[version.name][place]]
        return list(texts_of({"contexts": row.get("contexts")}, "contexts"))

    def answer(version: Version, other: Version, place: int) -> Answer:
        row, found_here = pairs.rows[version.name][place], passages(version, place)
        return Answer(
            id=str(cell(version, "id", place)),
            answer=cell(version, "answer", place),
            passages=None if found_here == passages(other, place) else found_here,
            reason=judging.said[version.name].reasons[row],
            label={1.0: "pass", 0.0: "fail"}.get(found[version.name].label[row]),
        )

    before = pairs.placed(first.name, judging.said[first.name].verdict)
    for version in later:
        after = pairs.placed(version.name, judging.said[version.name].verdict)
        worse, better = (
            [
                Moved(
                    question=cell(version, "question", place),
                    before=answer(first, version, place),
                    after=answer(version, first, place),
                )
                for place in np.flatnonzero(moved).tolist()
            ]
            for moved in ((before > 0.5) & (after < 0.5), (before < 0.5) & (after > 0.5))
        )
        yield Moves(
            version=version.name, criterion=judging.criterion.name, worse=worse, better=better
        )
