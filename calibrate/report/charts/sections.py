"""Every chart of a result, by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from calibrate.metrics.registry import is_bias
from calibrate.report.charts.curves import cost_chart, length_charts, share_chart
from calibrate.report.charts.gates import factor_chart, gate_charts, slice_chart
from calibrate.report.charts.intervals import draw_intervals
from calibrate.report.charts.svg import Chart
from calibrate.report.standings import Standing, defined
from calibrate.results.factors import FactorEffect
from calibrate.results.findings import Findings

FEATURED = 3
"""How many judges have charts of their own."""
MAX_SLICE_COLUMNS = 6
MAX_FACTORS = 9

_PREFIXES = {"shares": "share: ", "length": "answer length: ", "factors": "factor: "}


@dataclass(frozen=True)
class Charts:
    """Charts by the section of the report, and then by metric, judge or factor."""

    agreement: dict[str, Chart]
    bias: dict[str, Chart]
    shares: dict[str, Chart]
    slices: dict[str, Chart]
    length: dict[str, Chart]
    cost: dict[str, Chart]
    factors: dict[str, Chart]

    def by_name(self) -> dict[str, Chart]:
        return {
            _PREFIXES.get(section, "") + name: chart
            for section, charts in vars(self).items()
            for name, chart in charts.items()
        }


def draw_charts(
    findings: Findings,
    judges: Sequence[Standing],
    effects: Sequence[FactorEffect],
    slice_columns: Sequence[str],
    language: str,
) -> Charts:
    """`judges` are the standings."""
    draw, agreement = partial(draw_intervals, language=language), findings.result.main_metrics[0]
    gated = {name: draw(chart) for name, chart in gate_charts(findings.result, judges)}
    cost = cost_chart(judges, agreement, language)
    searches = [(one, one.result.escalation) for one in judges]
    curved = [(one, search) for one, search in searches if search and len(search.curve) > 1]
    factors = sorted({effect.factor for effect in effects})[:MAX_FACTORS]
    return Charts(
        agreement={name: chart for name, chart in gated.items() if not is_bias(name)},
        bias={name: chart for name, chart in gated.items() if is_bias(name)},
        shares={one.name: share_chart(one, search, language) for one, search in curved[:FEATURED]},
        slices={
            f"{column}: {judge.name}": draw(slice_chart(judge, column, agreement))
            for column in slice_columns[:MAX_SLICE_COLUMNS]
            for judge in judges[: FEATURED if len(slice_columns) < 3 else 1]
            if column in judge.result.slices
        },
        length=dict(length_charts(findings, _for_length(judges), language)),
        cost={} if cost is None else {"cost": cost},
        factors={
            name: draw(factor_chart([each for each in effects if each.factor == name]))
            for name in factors
        },
    )


def most_length_biased(judges: Sequence[Standing]) -> Standing | None:
    """Of the judges that would have no chart, the one that length sways most, if any clearly."""
    swayed = [
        judge
        for judge in judges[FEATURED:]
        if (bias := defined(judge.result.metrics["length_bias"])) and not bias.low <= 0 <= bias.high
    ]
    return max(swayed, key=lambda judge: abs(judge.estimate("length_bias")), default=None)


def _for_length(judges: Sequence[Standing]) -> list[str]:
    swayed = most_length_biased(judges)
    shown = [*judges[: FEATURED - 1], swayed] if swayed else judges[:FEATURED]
    return [judge.name for judge in shown]
