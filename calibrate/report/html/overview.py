"""The page that stands above a report for each criterion."""

from pathlib import PurePosixPath
from urllib.parse import quote

from calibrate.core.messages import code_of, is_free_of_data
from calibrate.report.html.render import render
from calibrate.report.overview import Glance
from calibrate.results.study import MODEL_LABELLED


def render_overview(glance: Glance, language: str, *, text: bool, under: str = "") -> str:
    """`under` is the folder that holds those of the criteria, as seen from the page."""
    warnings = dict.fromkeys(each for row in glance.rows for each in row.study.warnings)
    return render(
        "overview.html",
        language,
        glance=glance,
        model_labelled=[each for each in warnings if code_of(each) == MODEL_LABELLED],
        first_expiry=min(
            filter(None, (row.summary.expires_on for row in glance.rows)), default=None
        ),
        link=lambda row: quote(PurePosixPath(under, row.name, "report.html").as_posix()),
        shows=lambda line: text or is_free_of_data(line),
    )
