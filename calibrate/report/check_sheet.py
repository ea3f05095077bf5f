"""What `calibrate check` shows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from calibrate.analysis.certificates import Certificate
from calibrate.analysis.gates import gates_for
from calibrate.metric_names import whole_share, written, written_limit
from calibrate.phrases import Phrase
from calibrate.policy import Policy
from calibrate.report.sheet import Section, Sheet, Table, joined
from calibrate.report.wording import heading, setting, status_mark, status_word
from calibrate.scales import BINARY, Scale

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
    sections = [Section(Phrase("Gates", "门槛"), table=_gates(summary, sure or entry))]
    if certificate:
        stored = entry["certificate"]
        facts = [joined(name, Phrase(": ", "："), value) for name, value in _facts(certificate)]
        sections += [
            Section(Phrase("What was tested", "测试内容"), lines=facts),
            Section(
                Phrase("Scope", "适用范围"), lines=[*stored["outside_scope"], *stored["conditions"]]
            ),
        ]
    title = Phrase("Certificate check", "证书检查")
    if reasons or certificate is None:
        headline = Phrase(f"{judge} may not run unattended", f"{judge} 不能无人值守运行")
        return Sheet(title, "bad", headline, [*reasons, *warnings], sections)
    ends = certificate.expires_on
    lines = [Phrase(f"Its certificate expires on {ends}.", f"其证书于 {ends} 到期。")]
    headline = Phrase(f"{judge} may run unattended", f"{judge} 可以无人值守运行")
    if sure:
        share, least = whole_share(sure["share"]), f"{sure['min_confidence']:g}"
        headline = joined(
            headline, Phrase(" on the items that it is sure of", "（仅限有把握的样本）")
        )
        lines.append(
            Phrase(
                f"That is about {share} of items. "
                f"People must see those under a confidence of {least}.",
                f"约占 {share}。置信度低于 {least} 的样本必须交由人工。",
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
            shown = Phrase(f"{value} ({low} to {high})", f"{value}（{low} 至 {high}）")
        rows.append(
            [
                joined(heading(metric), mark + within),
                shown,
                "" if limit is None else written_limit(metric, limit),
                joined(status_mark(status), status_word(status), by=" "),
            ]
        )
    headings = [("Gate", "门槛"), ("Measured", "测量值"), ("Limit", "限值"), ("Status", "状态")]
    return Table([Phrase(*each) for each in headings], rows)


def _facts(certificate: Certificate) -> Iterator[tuple[Phrase, str]]:
    configuration, tested = certificate.configuration, certificate.tested
    rubric = configuration.get("rubric", {})
    settings = {k: v for k, v in configuration.items() if k not in _NAMED_APART and v is not None}
    settings |= configuration.get("factors", {})
    items, since, until = f"{tested.items:,}", certificate.issued_on, certificate.expires_on
    facts = {
        Phrase("Model", "模型"): configuration.get("model"),
        Phrase("Answered as", "实际作答的模型"): ", ".join(certificate.answered_by),
        Phrase("Endpoint", "服务地址"): configuration.get("endpoint"),
        Phrase("Members", "成员"): ", ".join(configuration.get("members", ())),
        Phrase("Rubric", "评分标准"): rubric.get("question"),
        Phrase("Settings", "设置"): ", ".join(f"{k}={setting(v)}" for k, v in settings.items()),
        Phrase("Recorded verdicts", "记录的判定"): tested.verdicts,
        Phrase("Labels", "标签"): Phrase(
            f"{items} items, fingerprint {tested.labels}", f"{items} 条，指纹 {tested.labels}"
        ),
        Phrase("Dates", "日期"): Phrase(
            f"issued {since}, expires {until}", f"{since} 签发，{until} 到期"
        ),
    }
    yield from ((name, value) for name, value in facts.items() if value)
