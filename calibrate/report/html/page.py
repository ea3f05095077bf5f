"""The HTML report."""

from functools import partial

from calibrate._certify.reasons import ON_DEV_ONLY as DEV_ONLY
from calibrate.core.fingerprints import fingerprint, label_rows
from calibrate.metrics.items import labelled_items
from calibrate.report.answer import task_words
from calibrate.report.charts import sections
from calibrate.report.charts.svg import inline_svg
from calibrate.report.html.listing import list_disagreements
from calibrate.report.html.overview import overview, slice_columns
from calibrate.report.html.render import render
from calibrate.report.particulars import notes, particulars
from calibrate.report.standings import BIASES, standings
from calibrate.results.findings import Findings

MAX_DETAILED_JUDGES = 50
MAX_WARNINGS = 200


def render_report(findings: Findings, language: str = "en", *, text: bool = True) -> str:
    """One page that loads nothing from outside. Without `text`, it quotes no sample or reply."""
    summary, labelled = findings.summary, labelled_items(findings.dataset)
    judges = standings(summary)
    columns = slice_columns(judges, text=text)
    detailed = judges[:MAX_DETAILED_JUDGES]
    names = [judge.name for judge in detailed]
    return render(
        "report.html",
        language,
        **overview(findings, judges, text=text),
        task=task_words(summary),
        text=text,
        detailed=detailed,
        profiles={judge.name: judge for judge in findings.verdicts.judges},
        charts=sections.draw_charts(findings, detailed, labelled.test, columns, language),
        svg=inline_svg,
        slice_columns=columns,
        listing=list_disagreements(findings, labelled, names, language, text),
        from_dev=labelled.dev is not None,
        dev_only=DEV_ONLY in judges[0].entry["reasons"],
        biases=BIASES,
        notes=partial(notes, slices=columns == slice_columns(judges)),
        particulars=particulars,
        fingerprint=fingerprint(label_rows(findings.dataset)),
        most={
            "featured": sections.FEATURED,
            "slice_columns": sections.MAX_SLICE_COLUMNS,
            "warnings": MAX_WARNINGS,
        },
    )
