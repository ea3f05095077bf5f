"""The HTML report."""

from jinja2 import Environment, PackageLoader

from calibrate.metric_names import title, written
from calibrate.records import Findings


def render_report(findings: Findings) -> str:
    """One page that loads nothing from outside."""
    templates = Environment(loader=PackageLoader("calibrate.report"), autoescape=True)
    template = templates.get_template("report.html")
    return template.render(result=findings.summary, title=title, written=written)
