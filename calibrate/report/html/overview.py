"""What the top of the report and a notebook's cell both show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from calibrate.core.messages import Message, code_of, is_free_of_data
from calibrate.metrics.gates import Gate
from calibrate.report.answer import answer
from calibrate.report.html.listing import PASSAGE_COLUMNS, TEXT_COLUMNS
from calibrate.report.html.render import render
from calibrate.report.standings import OPEN, Standing, all_gates, as_figure, main_metrics, standings
from calibrate.results.findings import Findings
from calibrate.results.study import MODEL_LABELLED


@dataclass(frozen=True)
class _Warnings:
    model_labelled: list[str]
    study: list[str]
    by_judge: list[tuple[str, str]]
    withheld: int


def render_in_notebook(findings: Findings) -> str:
    """The answer and the table of judges, in the notebook's own style."""
    return render("notebook.html", **overview(findings, standings(findings.summary), text=True))


def overview(findings: Findings, judges: Sequence[Standing], *, text: bool) -> dict[str, Any]:
    summary = findings.summary
    return {
        "summary": summary,
        "judges": judges,
        "answer": answer(summary, judges),
        "metrics": main_metrics(summary),
        "gates": [gate for gate in all_gates(judges) if _tells_something(gate, judges)],
        "warnings": _warnings(findings, judges, text),
    }


def _tells_something(gate: Gate, judges: Sequence[Standing]) -> bool:
    lines = [judge.gates[gate.name] for judge in judges if gate.name in judge.gates]
    return any(line.status in OPEN or as_figure(line.figure) for line in lines)


def slice_columns(judges: Sequence[Standing], *, text: bool = True) -> list[str]:
    columns = dict.fromkeys(column for judge in judges for column in judge.entry["slices"])
    return [name for name in columns if text or name not in (*TEXT_COLUMNS, *PASSAGE_COLUMNS)]


def _warnings(findings: Findings, judges: Sequence[Standing], text: bool) -> _Warnings:
    """Only the analysis is sure to quote nothing: it sees no cell and no reply."""
    every = [
        *(("", warning) for warning in findings.summary["warnings"]),
        *((judge.name, warning) for judge in judges for warning in judge.entry["warnings"]),
    ]
    shown = [(name, warning) for name, warning in every if text or is_free_of_data(warning)]
    study = [warning for name, warning in shown if not name]
    study.sort(key=lambda warning: not isinstance(warning, Message))
    model_labelled = [warning for warning in study if code_of(warning) == MODEL_LABELLED]
    return _Warnings(
        model_labelled,
        [warning for warning in study if warning not in model_labelled],
        [(name, warning) for name, warning in shown if name],
        len(every) - len(shown),
    )
