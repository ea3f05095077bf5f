"""What there is to say of one judge beyond its figures and its reasons."""

from collections.abc import Iterator, Mapping

from calibrate.metric_names import title, written
from calibrate.phrases import Phrase
from calibrate.records import JudgeProfile
from calibrate.report.standings import Entry, Standing
from calibrate.report.wording import money, setting

_LONGEST_SETTING = 200
# Facts for a certificate to compare, which tell a reader nothing.
_INTERNAL = ("algorithm", "prompt_format", "probe_format", "recorded", "model")


def notes(judge: Standing, *, slices: bool = True) -> Iterator[str]:
    """Sentences that follow a judge's reasons."""
    entry = judge.entry
    for part in ("combined", "escalation"):
        if entry.get(part):
            yield entry[part]["summary"]
    if slices and (worst := entry["worst_slice"]):
        where, name = f"{worst['column']}={worst['value']}", title(worst["metric"])
        value, items = written(worst["metric"], worst["estimate"]), worst["n"]
        yield Phrase(
            f"Its worst slice is {where}: {name} {value} on {items:,} items.",
            f"最弱的分组是 {where}：{items:,} 条样本上的{name.zh}为 {value}。",
        )
    if (cut_off := entry["suggested_cut_off"]) and entry["decision"] != "certified":
        yield _about_cut_off(cut_off)
    if judge.certificate:
        yield from judge.certificate["outside_scope"]


def _about_cut_off(cut_off: Entry) -> Phrase:
    threshold, kappa = f"{cut_off['threshold']:.3g}", f"{cut_off['kappa']:.2f}"
    if cut_off["tuned_on"] == "dev":
        return Phrase(
            f"Its best cut-off is {threshold} (kappa {kappa} on dev).",
            f"最佳阈值为 {threshold}（在 dev 上 Kappa 为 {kappa}）。",
        )
    return Phrase(
        f"Its best cut-off is {threshold} (kappa {kappa} here); chosen on these items, it needs "
        "fresh labels to be certified.",
        f"最佳阈值为 {threshold}（Kappa 为 {kappa}）；它是在这些样本上选出的，须用新的标注来认证。",
    )


def particulars(judge: Standing, profile: JudgeProfile) -> Iterator[tuple[str, str]]:
    """Names and values: its certificate, what it used, and how it was set up."""
    entry = judge.entry
    if held := judge.certificate:
        issued, expires = held["issued_on"], held["expires_on"]
        dates = Phrase(f"issued {issued}, expires {expires}", f"{issued} 签发，{expires} 到期")
        yield Phrase("Certificate", "证书"), dates
        if held["answered_by"] not in ([], [entry["model"]]):
            yield Phrase("Answered by", "实际应答的模型"), ", ".join(held["answered_by"][:10])
    yield Phrase("Model", "模型"), entry["model"] or Phrase("not named", "未注明")
    if profile.configuration.get("recorded"):
        yield Phrase("Verdicts", "判定来源"), Phrase("recorded earlier", "已有的记录")
    yield from _usage(entry["usage"] or {})
    if (test := entry["alt_test"])["winning_rate"] is not None:
        share, raters = f"{test['winning_rate']:.0%}", test["raters"]
        stands_in = Phrase(
            f"could stand in for {share} of {raters} raters",
            f"可以替代 {raters} 名标注员中的 {share}",
        )
        yield Phrase("Alt-test", "替代标注员检验"), stands_in
    for pair in (entry.get("combined") or {}).get("shared_errors", ())[:10]:
        both, apart = f"{pair['both_wrong']:.1%}", f"{pair['if_independent']:.1%}"
        shared = Phrase(
            f"both wrong on {both}; {apart} if independent",
            f"同时出错 {both}；若相互独立应为 {apart}",
        )
        yield " + ".join(pair["judges"]), shared
    for name, measure in list(entry["measures"].items())[:20]:
        yield name, Phrase(f"mean {measure['mean']:.2f}", f"平均 {measure['mean']:.2f}")
    yield from _settings(profile, scores="rank_correlation" in entry["metrics"])


def _usage(usage: Entry) -> Iterator[tuple[str, str]]:
    if usage.get("calls"):
        yield Phrase("Calls", "调用次数"), f"{usage['calls']:,}"
    if usage.get("input_tokens"):
        read, wrote = f"{usage['input_tokens']:,}", f"{usage['output_tokens']:,}"
        yield (
            Phrase("Tokens", "Token 数"),
            Phrase(f"{read} in, {wrote} out", f"输入 {read}，输出 {wrote}"),
        )
    if usage.get("cost"):
        yield Phrase("Cost of this study", "本次研究的花费"), money(usage["cost"])
    if usage.get("latency"):
        yield Phrase("Median time a call", "耗时中位数"), f"{usage['latency']:.2g} s"


def _settings(profile: JudgeProfile, *, scores: bool) -> Iterator[tuple[str, str]]:
    """Single values only: a rubric's examples may be samples."""
    unused = _INTERNAL if scores else (*_INTERNAL, "score_threshold")
    for name, value in {**profile.configuration, **profile.factors}.items():
        if name == "rubric" and isinstance(value, Mapping):
            value = value.get("name")
        if name not in unused and not isinstance(value, Mapping | list | None):
            yield name, setting(value)[:_LONGEST_SETTING]
