"""What `calibrate audit` shows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from calibrate.analysis.drift import Drift
from calibrate.analysis.drift_words import notes_on, reasons_for
from calibrate.analysis.review import Review
from calibrate.analysis.trend import Trend
from calibrate.metric_names import written
from calibrate.phrases import Phrase
from calibrate.report.change_table import NOTHING, change_rows, with_interval
from calibrate.report.sheet import Section, Sheet, Table, Tone, joined
from calibrate.report.wording import Language, heading, label_word, status_word

if TYPE_CHECKING:
    from markupsafe import Markup

_OUTCOMES: dict[str, tuple[Tone, Phrase]] = {
    "alarm": ("bad", Phrase("alarm", "警报")),
    "inconclusive": ("unsure", Phrase("cannot tell", "无法判断")),
    "steady": ("good", Phrase("steady", "保持稳定")),
}
_COLON = Phrase(": ", "：")
_FIGURE, _EARLIER, _NOW = Phrase("Figure", "指标"), Phrase("Earlier", "之前"), Phrase("Now", "现在")
_MOST_CHARTED_JUDGES = 12


def audit_sheet(
    found: Review, trend: Trend, expiring: Mapping[str, str], baseline: str, new: str
) -> Sheet:
    order = list(_OUTCOMES)
    judges = sorted(found.judges.items(), key=lambda pair: order.index(pair[1].outcome))
    sections = [_items(found, baseline, new)]
    for place, (name, drift) in enumerate(judges):
        sections.append(_judge(name, drift))
        sections.append(_trend(name, drift, trend[name], charted=place < _MOST_CHARTED_JUDGES))
    deciding = [(name, drift) for name, drift in judges if drift.outcome == found.outcome]
    lines = [
        *_grouped({name: reasons_for(drift) for name, drift in deciding}),
        *found.doubts,
        *_grouped({name: list(notes_on(drift)) for name, drift in judges}),
        *found.notes,
        *_grouped({name: [notice] for name, notice in expiring.items()}),
    ]
    tone = _OUTCOMES[found.outcome][0]
    return Sheet(Phrase("Bias audit", "偏差审计"), tone, _headline(found), lines, sections)


def _headline(found: Review) -> Phrase:
    if alarmed := [name for name, drift in found.judges.items() if drift.outcome == "alarm"]:
        return Phrase(f"Alarm for {', '.join(alarmed)}", f"警报：{'、'.join(alarmed)}")
    if found.outcome == "inconclusive":
        return Phrase(
            "Inconclusive: these data cannot rule out drift", "尚无定论：这些数据无法排除漂移"
        )
    return Phrase("No judge has drifted", "没有评判器发生漂移")


def _grouped(sentences: Mapping[str, Sequence[str]]) -> Iterator[Phrase]:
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
            Phrase("Labelled items", "已标注样本"),
            f"{len(overlap.places):,}",
            f"{overlap.new_items:,}",
        ]
    ]
    rows += [
        [
            joined(Phrase("Labelled ", "标签为 "), label_word(label)),
            f"{s.earlier:.0%}",
            f"{s.now:.0%}",
        ]
        for label, s in found.label_mix.items()
        if s.earlier or s.now
    ]
    if length := found.answer_length:
        name = Phrase("Median answer, in characters", "回答长度中位数（字符）")
        rows.append([name, f"{length.earlier:,.0f}", f"{length.now:,.0f}"])
    shared, level = f"{len(overlap.shared):,}", f"{(1 - found.confidence) * 100:g}%"
    return Section(
        Phrase(f"{new} against {baseline}", f"{new} 对比 {baseline}"),
        Phrase(
            f"{shared} items are shared, and compared in pairs. The intervals are set so that the "
            f"whole audit raises a false alarm at most {level} of the time.",
            f"有 {shared} 条样本为两次共有，按配对比较。"
            f"区间已校正，整次审计误报的概率不超过 {level}。",
        ),
        Table([Phrase("Items", "样本"), _EARLIER, _NOW], rows),
    )


def _judge(name: str, drift: Drift) -> Section:
    readings = Phrase("better", "变好"), Phrase("worse", "变差")
    rows = change_rows(drift.changes, readings, second_first=True)
    for metric, row in zip(drift.changes, rows, strict=True):
        if row[-1] == readings[1] and metric not in drift.worse:
            row[-1] = Phrase("lower", "降低")
    if drift.on_shared_items is not None:
        shared = with_interval("agreement", drift.on_shared_items)
        reading = readings[1] if drift.worse_on_shared_items else ""
        rows.insert(1, [Phrase("On shared items", "共有样本上"), "", "", shared, reading])
    then, now = (status_word(side.entry["decision"]) for side in (drift.earlier, drift.now))
    headings = [_FIGURE, _EARLIER, _NOW, Phrase("Change", "变化"), Phrase("Clearly", "明显")]
    return Section(
        joined(name, _COLON, _OUTCOMES[drift.outcome][1]),
        joined(
            Phrase("Earlier ", "之前："), then, Phrase("; now ", "；现在："), now, Phrase(".", "。")
        ),
        Table(headings, rows) if rows else None,
        reasons_for(drift) if drift.outcome == "inconclusive" else (),
    )


def _trend(
    name: str, drift: Drift, series: Sequence[Mapping[str, Any]], *, charted: bool
) -> Section:
    def charts(language: Language) -> "list[Markup]":
        # Only a page needs matplotlib, which is slow to load.
        from calibrate.report.trend_chart import trend_charts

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
        joined(name, _COLON, Phrase("trend", "趋势")),
        table=Table(
            [Phrase("Result", "结果"), *map(heading, metrics), Phrase("Decision", "结论")], rows
        ),
        charts=charts if charted else None,
        page_only=len(series) < 3,
    )
