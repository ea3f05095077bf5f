"""The HTML report, and the part of it that a notebook shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

from calibrate.core.fingerprints import fingerprint, label_rows
from calibrate.core.messages import Message, code_of, is_free_of_data
from calibrate.report.advice.steps import next_steps
from calibrate.report.answer import answer, task_words
from calibrate.report.html.listing import PASSAGE_COLUMNS, TEXT_COLUMNS, list_disagreements
from calibrate.report.html.render import render
from calibrate.report.particulars import notes, particulars
from calibrate.report.planted import about_planted, planted_rows
from calibrate.report.standings import BIASES, Standing, all_gates, periods, standings
from calibrate.report.subject import Subject, about_data
from calibrate.results.factors import FactorEffect
from calibrate.results.findings import Findings
from calibrate.results.study import MODEL_LABELLED, StudyResult

MAX_DETAILED_JUDGES = 50


@dataclass(frozen=True)
class _Warnings:
    model_labelled: list[str]
    study: list[str]
    by_judge: list[tuple[str, str]]
    withheld: int


def render_report(
    findings: Findings,
    subject: Subject,
    effects: Sequence[FactorEffect],
    language: str,
    *,
    text: bool,
) -> str:
    """One page that loads nothing from outside. Without `text`, it quotes no sample or reply."""
    from calibrate.report.charts import sections, svg  # Matplotlib is slow to load.

    study = findings.result
    judges = standings(study)
    columns = slice_columns(judges, text=text)
    detailed = judges[:MAX_DETAILED_JUDGES]
    return render(
        "report.html",
        language,
        **_overview(subject, judges, text),
        answers=[
            (start, end, answer(subject, standings(study, start)))
            for start, end in periods([study])
        ],
        steps=partial(next_steps, subject),
        once_expired=lambda judge: replace(judge, on=date.max),
        most_length_biased=sections.most_length_biased(judges),
        task=task_words(study),
        text=text,
        detailed=detailed,
        profiles=subject.profiles,
        charts=sections.draw_charts(findings, detailed, effects, columns, language),
        svg=svg.inline_svg,
        slice_columns=columns,
        listing=list_disagreements(findings, [judge.name for judge in detailed], language, text),
        from_dev=findings.labelled.dev is not None,
        biases=BIASES,
        planted=planted_rows(detailed),
        about_planted=about_planted(),
        notes=partial(notes, slices=columns == slice_columns(judges)),
        particulars=particulars,
        fingerprint=fingerprint(label_rows(findings.dataset)),
        featured=sections.FEATURED,
        max_slice_columns=sections.MAX_SLICE_COLUMNS,
    )


def render_waiting(subject: Subject, language: str, *, text: bool) -> str:
    """The page of a queue that has not reached its first look."""
    return render("waiting.html", language, **_overview(subject, standings(subject.study), text))


def render_in_notebook(subject: Subject) -> str:
    """The answer and the table of judges, in the notebook's own style."""
    return render("notebook.html", "en", **_overview(subject, standings(subject.study), text=True))


def slice_columns(judges: Sequence[Standing], *, text: bool = True) -> list[str]:
    columns = dict.fromkeys(column for judge in judges for column in judge.result.slices)
    return [name for name in columns if text or name not in (*TEXT_COLUMNS, *PASSAGE_COLUMNS)]


def _overview(subject: Subject, judges: Sequence[Standing], text: bool) -> dict[str, object]:
    study = subject.study
    informative = {
        name
        for judge in judges
        for name, gate in judge.gates.items()
        if not gate.cleared or judge.shown_for(name)
    }
    return {
        "study": study,
        "judges": judges,
        "answer": answer(subject, judges),
        "names": subject.short_names,
        "data": list(about_data([subject])),
        "gates": [gate for gate in all_gates(judges) if gate.name in informative],
        "warnings": _warnings(study, judges, text),
    }


def _warnings(study: StudyResult, judges: Sequence[Standing], text: bool) -> _Warnings:
    every = [("", warning) for warning in study.warnings]
    every += [(judge.name, warning) for judge in judges for warning in judge.result.warnings]
    shown = [(name, warning) for name, warning in every if text or is_free_of_data(warning)]
    general = [warning for name, warning in shown if not name]
    general.sort(key=lambda warning: not isinstance(warning, Message))
    return _Warnings(
        [warning for warning in general if code_of(warning) == MODEL_LABELLED],
        [warning for warning in general if code_of(warning) != MODEL_LABELLED],
        [(name, warning) for name, warning in shown if name],
        len(every) - len(shown),
    )
