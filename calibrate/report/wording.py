"""The words that pages, charts and the terminal share."""

import json
from typing import Literal

from calibrate.errors import InputError
from calibrate.metric_names import title
from calibrate.phrases import Phrase, in_chinese

Language = Literal["en", "zh"]

_STATUSES = {
    "certified": ("✓", Phrase("certified", "已认证")),
    "rejected": ("✗", Phrase("rejected", "不合格")),
    "inconclusive": ("?", Phrase("inconclusive", "尚无定论")),
    "stopped": ("✗", Phrase("stopped", "提前停止")),
    "expired": ("!", Phrase("expired", "已过期")),
    "passed": ("✓", Phrase("passed", "达标")),
    "failed": ("✗", Phrase("failed", "未达标")),
    "unmeasured": ("!", Phrase("not measured", "无法测量")),
    "not_applicable": ("–", Phrase("does not apply", "不适用")),
    "waived": ("–", Phrase("waived", "已豁免")),
}
_LABELS = {
    "pass": Phrase("pass", "通过"),
    "fail": Phrase("fail", "不通过"),
    "a": Phrase("A", "A"),
    "b": Phrase("B", "B"),
    "tie": Phrase("tie", "平局"),
    "failure": Phrase("no verdict", "无判定"),
    "missing": Phrase("missing", "缺失"),
    "unreadable": Phrase("unreadable", "无法解析"),
    "truncated": Phrase("truncated", "被截断"),
    "refused": Phrase("refused", "拒答"),
    "error": Phrase("error", "调用出错"),
    "supported": Phrase("supported", "有依据"),
    "contradicted": Phrase("contradicted", "与段落矛盾"),
    "not_mentioned": Phrase("not mentioned", "段落未提及"),
    "relevant": Phrase("relevant", "相关"),
    "not_relevant": Phrase("not relevant", "不相关"),
}


def parse_language(typed: str) -> Language:
    """Read `en` or `zh`, with or without a region as in `zh-CN`."""
    code = str(typed).strip().lower().replace("_", "-").partition("-")[0]
    if code not in ("en", "zh"):
        raise InputError(f"The report's language is en (English) or zh (Chinese), not '{typed}'.")
    return "zh" if code == "zh" else "en"


def say(language: Language, english: str, chinese: str | None = None) -> str:
    """One of two wordings, or a `Phrase` in that language. Other text is returned as it is."""
    if language == "en":
        return english
    return in_chinese(english) if chinese is None else chinese


def heading(metric: str) -> Phrase:
    """A figure's name at the start of a line."""
    name = title(metric)
    return Phrase(name[:1].upper() + name[1:], name.zh)


def status_word(status: str) -> str:
    """A judge's decision or a gate's status."""
    return _STATUSES[status][1] if status in _STATUSES else status


def status_mark(status: str) -> str:
    """The sign that tells a status without colour."""
    return _STATUSES[status][0] if status in _STATUSES else "•"


def label_word(label: str) -> str:
    """A label, a kind of failure or a verdict on a claim. Grades stay as they are."""
    return _LABELS.get(label, label)


def money(amount: float) -> str:
    """A price, in whatever currency the judge's prices were given."""
    return f"{amount:.2g}" if 0 < amount < 0.1 else f"{amount:,.2f}"


def setting(value: object) -> str:
    """A setting's value as a study file would have it."""
    return json.dumps(value) if value is None or isinstance(value, bool) else str(value)
