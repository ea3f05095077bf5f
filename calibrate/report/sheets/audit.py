"""What `calibrate audit` shows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from calibrate._audit.drift import Drift
from calibrate._audit.reasons import notes_on, reasons_for
from calibrate._audit.review import Review
from calibrate._audit.trend import Trend
from calibrate.core.messages import Message, joined, listed, msg
from calibrate.metrics.registry import written
from calibrate.report.sheets.change_table import NOTHING, change_rows, with_interval
from calibrate.report.sheets.sheet import Section, Sheet, Table, Tone
from calibrate.report.wording import heading, label_word, status_word

if TYPE_CHECKING:
    from markupsafe import Markup

_OUTCOMES: dict[str, tuple[Tone, Message]] = {
    "alarm": ("bad", msg("alarm")),
    "inconclusive": ("unsure", msg("cannot tell")),
    "steady": ("good", msg("steady")),
}
_COLON = msg(": ")
_FIGURE, _EARLIER, _NOW = msg("Figure"), msg("Earlier"), msg("Now")
_MAX_CHARTED_JUDGES = 12


def audit_sheet(
    found: Review, trend: Trend, expiring: Mapping[str, str], baseline: str, new: str
) -> Sheet:
    order = list(_OUTCOMES)
    judges = sorted(found.judges.items(), key=lambda pair: order.index(pair[1].outcome))
    sections = [_items(found, baseline, new)]
    for place, (name, drift) in enumerate(judges):
        sections.append(_judge(name, drift))
        sections.append(_trend(name, drift, trend[name], charted=place < _MAX_CHARTED_JUDGES))
    deciding = [(name, drift) for name, drift in judges if drift.outcome == found.outcome]
    lines = [
        *_grouped({name: reasons_for(drift) for name, drift in deciding}),
        *found.doubts,
        *_grouped({name: list(notes_on(drift)) for name, drift in judges}),
        *found.notes,
        *_grouped({name: [notice] for name, notice in expiring.items()}),
    ]
    tone = _OUTCOMES[found.outcome][0]
    return Sheet(msg("Bias audit"), tone, _headline(found), lines, sections)


def _headline(found: Review) -> Message:
    if alarmed := [name for name, drift in found.judges.items() if drift.outcome == "alarm"]:
        return msg("Alarm for {names}", names=listed(alarmed))
    if found.outcome == "inconclusive":
        return msg("Inconclusive: these data cannot rule out drift")
    return msg("No judge has drifted")


def _grouped(sentences: Mapping[str, Sequence[str]]) -> Iterator[Message]:
    """Each sentence once, after the judges that it is about."""
    whose: dict[str, list[str]] = {}
    for name, own in sentences.items():
        for line in own:
            whose.setdefault(line, []).append(name)
    return (joined(", ".join(names), _COLON, line) for line, names in whose.items())


def _items(found: Review, baseline: str, new: str) -> Section:
    overlap = found.overlap
    rows = [
        [
            msg("Labelled items"),
            f"{len(overlap.places):,}",
            f"{overlap.new_items:,}",
        ]
    ]
    rows += [
        [
            joined(msg("Labelled "), label_word(label)),
            f"{s.earlier:.0%}",
            f"{s.now:.0%}",
        ]
        for label, s in found.label_mix.items()
        if s.earlier or s.now
    ]
    if length := found.answer_length:
        name = msg("Median answer, in characters")
        rows.append([name, f"{length.earlier:,.0f}", f"{length.now:,.0f}"])
    shared, level = f"{len(overlap.shared):,}", f"{(1 - found.confidence) * 100:g}%"
    return Section(
        msg("{new} against {baseline}", new=new, baseline=baseline),
        msg(
            "{shared} items are shared, and compared in pairs. The intervals are set so that the "
            "whole audit raises a false alarm at most {level} of the time.",
            shared=shared,
            level=level,
        ),
        Table([msg("Items"), _EARLIER, _NOW], rows),
    )


def _judge(name: str, drift: Drift) -> Section:
    readings = msg("better"), msg("worse")
    rows = change_rows(drift.changes, readings, second_first=True)
    for metric, row in zip(drift.changes, rows, strict=True):
        if row[-1] == readings[1] and metric not in drift.worse:
            row[-1] = msg("lower")
    if drift.on_shared_items is not None:
        shared = with_interval("agreement", drift.on_shared_items)
        reading = readings[1] if drift.worse_on_shared_items else ""
        rows.insert(1, [msg("On shared items"), "", "", shared, reading])
    then, now = (status_word(side.entry["decision"]) for side in (drift.earlier, drift.now))
    headings = [_FIGURE, _EARLIER, _NOW, msg("Change"), msg("Clearly")]
    return Section(
        joined(name, _COLON, _OUTCOMES[drift.outcome][1]),
        joined(msg("Earlier "), then, msg("; now "), now, msg(".")),
        Table(headings, rows) if rows else None,
        reasons_for(drift) if drift.outcome == "inconclusive" else (),
    )


def _trend(
    name: str, drift: Drift, series: Sequence[Mapping[str, Any]], *, charted: bool
) -> Section:
    def charts(language: str) -> "list[Markup]":
        # Only a page needs matplotlib, which is slow to load.
        from calibrate.report.charts.trend import trend_charts

        return trend_charts(name, series, drift.gates, language)

    metrics = list(dict.fromkeys(metric for point in series for metric in point["metrics"]))
    rows = [
        [
            point["result"],
            *(
                written(metric, point["metrics"][metric]["estimate"])
                if metric in point["metrics"]
                else NOTHING
                for metric in metrics
            ),
            status_word(point["decision"]),
        ]
        for point in series
    ]
    return Section(
        joined(name, _COLON, msg("trend")),
        table=Table([msg("Result"), *map(heading, metrics), msg("Decision")], rows),
        charts=charts if charted else None,
        page_only=len(series) < 3,
    )
