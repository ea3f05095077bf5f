"""What `calibrate check` shows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from calibrate.core.messages import Message, joined, msg
from calibrate.core.policy import Policy
from calibrate.core.scales import BINARY, Scale
from calibrate.metrics.gates import gates_for
from calibrate.metrics.registry import whole_share, written, written_limit
from calibrate.report.sheets.sheet import Section, Sheet, Table
from calibrate.report.wording import heading, setting, status_mark, status_word
from calibrate.results.certificate import Certificate

Entry = Mapping[str, Any]

_NAMED_APART = ("model", "endpoint", "rubric", "recorded", "factors", "members")


def check_sheet(
    summary: Entry,
    judge: str,
    certificate: Certificate | None,
    reasons: Sequence[str],
    warnings: Sequence[str],
) -> Sheet:
    entry = summary["judges"][judge]
    sure = entry["unattended"] if certificate and certificate.covers == "sure_items" else None
    sections = [Section(msg("Gates"), table=_gates(summary, sure or entry))]
    if certificate:
        stored = entry["certificate"]
        facts = [joined(name, msg(": "), value) for name, value in _facts(certificate)]
        sections += [
            Section(msg("What was tested"), lines=facts),
            Section(msg("Scope"), lines=[*stored["outside_scope"], *stored["conditions"]]),
        ]
    title = msg("Certificate check")
    if reasons or certificate is None:
        headline = msg("{judge} may not run unattended", judge=judge)
        return Sheet(title, "bad", headline, [*reasons, *warnings], sections)
    ends = certificate.expires_on
    lines = [msg("Its certificate expires on {ends}.", ends=ends)]
    headline = msg("{judge} may run unattended", judge=judge)
    if sure:
        share, least = whole_share(sure["share"]), f"{sure['min_confidence']:g}"
        headline = joined(headline, msg(" on the items that it is sure of"))
        lines.append(
            msg(
                "That is about {share} of items. People must see those under a confidence of "
                "{least}.",
                share=share,
                least=least,
            )
        )
    return Sheet(title, "good", headline, [*lines, *warnings], sections)


def _gates(summary: Entry, entry: Entry) -> Table:
    scale = Scale.parse(summary["scale"]) if summary["pass_at"] is None else BINARY
    policy = Policy.parse(summary["policy"], "result.json: policy")
    probes = [name.removesuffix("_bias") for name in entry["gates"]]
    limits = {gate.name: gate.limit for gate in gates_for(policy, scale, probes)}
    rows = []
    for gate, status in entry["gates"].items():
        metric, mark, within = gate.partition("[")
        figure, limit = entry["metrics"].get(gate), limits.get(metric)
        shown = ""
        if figure and figure["estimate"] is not None:
            value, low, high = (written(metric, figure[key]) for key in ("estimate", "low", "high"))
            shown = msg("{value} ({low} to {high})", value=value, low=low, high=high)
        rows.append(
            [
                joined(heading(metric), mark + within),
                shown,
                "" if limit is None else written_limit(metric, limit),
                joined(status_mark(status), status_word(status), by=" "),
            ]
        )
    return Table([msg("Gate"), msg("Measured"), msg("Limit"), msg("Status")], rows)


def _facts(certificate: Certificate) -> Iterator[tuple[Message, str]]:
    configuration, tested = certificate.configuration, certificate.tested
    rubric = configuration.get("rubric", {})
    settings = {k: v for k, v in configuration.items() if k not in _NAMED_APART and v is not None}
    settings |= configuration.get("factors", {})
    items, since, until = f"{tested.items:,}", certificate.issued_on, certificate.expires_on
    facts = {
        msg("Model"): configuration.get("model"),
        msg("Answered as"): ", ".join(certificate.answered_by),
        msg("Endpoint"): configuration.get("endpoint"),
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
