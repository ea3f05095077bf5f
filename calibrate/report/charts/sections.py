"""Every chart of a result, by name."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from calibrate._certify.factors import factor_effects
from calibrate.metrics.items import Items
from calibrate.metrics.registry import is_bias
from calibrate.report.charts.curves import cost_chart, length_charts, share_chart
from calibrate.report.charts.gates import factor_chart, gate_charts, slice_chart
from calibrate.report.charts.svg import Chart
from calibrate.report.standings import Standing, main_metrics
from calibrate.results.findings import Findings

FEATURED = 3
"""How many judges have charts of their own."""
MAX_SLICE_COLUMNS = 6
MAX_FACTORS = 9


@dataclass(frozen=True)
class Charts:
    """Charts by the section of the report in which they stand."""

    agreement: dict[str, Chart]
    bias: dict[str, Chart]
    shares: dict[str, Chart]
    slices: dict[str, Chart]
    length: dict[str, Chart]
    cost: dict[str, Chart]
    factors: dict[str, Chart]

    def by_name(self) -> dict[str, Chart]:
        return {name: chart for section in vars(self).values() for name, chart in section.items()}


def draw_charts(
    findings: Findings,
    judges: Sequence[Standing],
    items: Items,
    slice_columns: Sequence[str],
    language: str,
) -> Charts:
    """`judges` are the standings, and `items` the test items."""
    summary = findings.summary
    gated = dict(gate_charts(summary, judges, language))
    cost = cost_chart(judges, main_metrics(summary)[0], language)
    curved = [one for one in judges if len((one.entry["escalation"] or {}).get("curve", ())) > 1]
    lengths = length_charts(findings, items, _for_length(judges), language)
    effects = sorted(factor_effects(findings), key=lambda effect: effect.factor)
    factors = [(name, list(same)) for name, same in groupby(effects, lambda each: each.factor)]
    return Charts(
        agreement={name: chart for name, chart in gated.items() if not is_bias(name)},
        bias={name: chart for name, chart in gated.items() if is_bias(name)},
        shares={f"share: {one.name}": share_chart(one, language) for one in curved[:FEATURED]},
        slices={
            f"{column}: {judge.name}": slice_chart(summary, judge, column, language)
            for column in slice_columns[:MAX_SLICE_COLUMNS]
            for judge in judges[: FEATURED if len(slice_columns) < 3 else 1]
            if column in judge.entry["slices"]
        },
        length={f"answer length: {name}": chart for name, chart in lengths},
        cost={} if cost is None else {"cost": cost},
        factors={
            f"factor: {name}": factor_chart(same, language) for name, same in factors[:MAX_FACTORS]
        },
    )


def _for_length(judges: Sequence[Standing]) -> list[str]:
    """The best judges, and last the one of the others that length sways most."""
    swayed = sorted(
        judges[FEATURED - 1 :],
        key=lambda judge: -abs(judge.entry["metrics"]["length_bias"]["estimate"] or 0),
    )
    return [judge.name for judge in (*judges[: FEATURED - 1], *swayed[:1])]
