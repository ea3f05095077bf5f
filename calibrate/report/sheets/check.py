"""What `calibrate check` shows."""

from collections.abc import Iterator, Sequence

from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, joined, msg
from calibrate.core.secrets import shown_configuration
from calibrate.metrics.registry import metric_named, title, whole_share, written, written_limit
from calibrate.report.raters import about_the_level
from calibrate.report.sheets.sheet import Section, Sheet, Table
from calibrate.report.wording import heading, setting, status_mark, status_word
from calibrate.results.certificate import Certificate
from calibrate.results.judge import JudgeResult, Unattended

_NAMED_APART = ("model", "endpoint", "rubric", "recorded", "factors", "members", "fitted")
_OF_A_RECIPE = ("combined", "algorithm")

_KINDS = {
    "both_orders": msg("one judge, asked in both orders"),
    "panel": msg("a panel, whose majority decides"),
    "cascade": msg("a cascade, asked in turn"),
    "trained": msg("a model trained on dev labels"),
}


def check_sheet(
    judge: str,
    result: JudgeResult,
    reasons: Sequence[str],
    warnings: Sequence[str],
    criterion: str | None,
) -> Sheet:
    certificate, sure = result.certificate, result.partial
    sections = [Section(msg("Gates"), table=_gates(sure or result))]
    if certificate:
        facts = [joined(name, msg(": "), value) for name, value in _facts(certificate)]
        sections += [
            Section(msg("What was tested"), lines=facts),
            Section(msg("Scope"), lines=[*certificate.outside_scope, *certificate.conditions]),
        ]
    name = msg("Certificate check")
    about = joined(criterion, msg(": ")) if criterion else ""
    if reasons or certificate is None:
        headline = msg("{judge} may not run unattended", judge=judge)
        return Sheet(name, "bad", joined(about, headline), [*reasons, *warnings], sections)
    ends = certificate.expires_on
    lines = [msg("Its certificate expires on {ends}.", ends=ends)]
    headline = msg("{judge} may run unattended", judge=judge)
    if sure:
        share, least = whole_share(sure.share), f"{sure.min_confidence:g}"
        headline = joined(headline, msg(" on the items that it is sure of"))
        lines.append(
            msg(
                "That is about {share} of items. People must see those under a confidence of "
                "{least}.",
                share=share,
                least=least,
            )
        )
    if certificate.raters:
        lines.append(about_the_level(certificate.raters))
    return Sheet(name, "good", joined(about, headline), [*lines, *warnings], sections)


def _gates(result: JudgeResult | Unattended) -> Table:
    rows = []
    for gate in result.gates.values():
        by_probe = gate.decided_by != gate.metric and metric_named(gate.decided_by).of_probe
        metric = gate.decided_by if by_probe else gate.metric
        found, shown = None if gate.slice else result.metrics.get(metric), ""
        if isinstance(found, Interval):
            value, low, high = (
                written(gate.metric, x) for x in (found.estimate, found.low, found.high)
            )
            shown = msg("{value} ({low} to {high})", value=value, low=low, high=high)
            shown = joined(title(metric), msg(": "), shown) if by_probe else shown
        rows.append(
            [
                joined(heading(gate.metric), f"[{gate.slice}]" if gate.slice else ""),
                shown,
                "" if gate.limit is None else written_limit(gate.metric, gate.limit),
                joined(status_mark(gate.status), status_word(gate.status), by=" "),
            ]
        )
    return Table([msg("Gate"), msg("Measured"), msg("Limit"), msg("Status")], rows)


def _facts(certificate: Certificate) -> Iterator[tuple[Message, str]]:
    configuration, tested = shown_configuration(certificate.configuration), certificate.tested
    rubric = configuration.get("rubric", {})
    settings = {k: v for k, v in configuration.items() if k not in _NAMED_APART and v is not None}
    settings |= configuration.get("factors", {})
    recipe = configuration.get("combined", {})
    settings = {k: v for k, v in settings.items() if not (recipe and k in _OF_A_RECIPE)}
    settings |= {k: v for k, v in recipe.items() if k not in _KINDS}
    items, since, until = f"{tested.items:,}", certificate.issued_on, certificate.expires_on
    facts = {
        msg("Model"): configuration.get("model"),
        msg("Answered as"): ", ".join(certificate.answered_by),
        msg("Endpoint"): configuration.get("endpoint"),
        msg("Combined as"): next((words for kind, words in _KINDS.items() if kind in recipe), None),
        msg("Members"): ", ".join(configuration.get("members", ())),
        msg("Rubric"): rubric.get("question"),
        msg("Settings"): ", ".join(f"{k}={setting(v)}" for k, v in settings.items()),
        msg("Recorded verdicts"): tested.verdicts,
        msg("Labels"): msg(
            "{items} items, fingerprint {labels}", items=items, labels=tested.labels
        ),
        msg("Dates"): msg("issued {since}, expires {until}", since=since, until=until),
    }
    yield from ((name, value) for name, value in facts.items() if value)
