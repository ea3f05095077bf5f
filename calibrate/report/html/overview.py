"""The page that stands above a report for each criterion."""

from pathlib import PurePosixPath
from urllib.parse import quote

from calibrate.core.messages import code_of, is_free_of_data
from calibrate.report.html.page import MAX_DETAILED_JUDGES
from calibrate.report.html.render import render
from calibrate.report.overview import Glance
from calibrate.report.standings import periods
from calibrate.report.subject import about_data
from calibrate.results.origin import file_name
from calibrate.results.study import MODEL_LABELLED


def render_overview(glance: Glance, language: str, *, text: bool, under: str = "") -> str:
    """`under` is the folder that holds those of the criteria, as seen from the page."""
    warnings = dict.fromkeys(each for row in glance.rows for each in row.study.warnings)
    origin = glance.rows[0].subject.origin
    return render(
        "overview.html",
        language,
        glance=glance,
        model_labelled=[each for each in warnings if code_of(each) == MODEL_LABELLED],
        glances=[
            (start, end, Glance(glance.subjects, start))
            for start, end in periods(row.study for row in glance.rows)
        ],
        names=[file_name(path) for path in (*origin.samples[:1], origin.study) if path],
        data=list(about_data(list(glance.subjects.values()))),
        places={row.name: {n: at for at, n in enumerate(row.judges)} for row in glance.rows},
        detailed=MAX_DETAILED_JUDGES,
        link=lambda row: quote(PurePosixPath(under, row.name, "report.html").as_posix()),
        shows=lambda line: text or is_free_of_data(line),
    )
