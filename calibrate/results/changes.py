"""What differs between two descriptions of a judge, a policy or the data, in plain words."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from typing import Any, Literal

import numpy as np
import pandas as pd

from calibrate.core.fingerprints import label_rows, row_hashes, verdict_rows
from calibrate.core.messages import Message, Phrase, counted, msg
from calibrate.core.records import Dataset
from calibrate.results.certificate import Tested
from calibrate.results.findings import Findings

_SHORT_TEXT = 60
_CONTEXT = 20
_MAX_EDITS = 3
_MAX_IDS = 5
_OF_THE_RELEASE = ("prompt_format", "probe_format", "algorithm")
_OWNERS = {"judge": "评判器", "policy": "策略", "data set": "数据集"}


def differing(
    then: Mapping[str, Any], now: Mapping[str, Any], within: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """Each setting that differs, by its dotted name, with both values. Unset is None."""
    for key in dict.fromkeys([*then, *now]):
        old, new = then.get(key), now.get(key)
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            inner = list(differing(old, new, f"{within}{key}."))
            # In a request's body, a null is not the same as no field.
            yield from inner or ([(f"{within}{key}", old, new)] if old != new else [])
        elif old != new:
            yield f"{within}{key}", old, new


def setting_changes(
    then: Mapping[str, Any], now: Mapping[str, Any], owner: Literal["judge", "policy", "data set"]
) -> list[Message]:
    """A sentence for each setting that differs."""
    found = []
    for name, old, new in differing(*json.loads(json.dumps([dict(then), dict(now)]))):
        how = _how(old, new)
        why, why_zh = (" with this release of calibrate", "（随 calibrate 版本更新）")
        if name not in _OF_THE_RELEASE:
            why = why_zh = ""
        found.append(
            Phrase(
                f"The {owner}'s {name} changed{how}{why}.",
                f"{_OWNERS[owner]}的 {name} {how.zh}{why_zh}。",
            )
        )
    return found


def rubric_diff(a: Mapping[str, Any], b: Mapping[str, Any]) -> list[str]:
    """Two configurations' rubrics as the lines of a unified diff, without its two headings."""
    if "rubric" not in a or "rubric" not in b:
        return []
    old, new = (list(_lines(side["rubric"])) for side in (a, b))
    return list(unified_diff(old, new, n=1))[2:]


@dataclass(frozen=True)
class Tables:
    """The data then and now, from which the items that a change touched can be named."""

    then: Findings
    now: Dataset
    verdicts: pd.DataFrame | None
    judge: str

    def labels(self) -> Message:
        return _touched(label_rows(self.then.dataset), label_rows(self.now))

    def column(self, name: str) -> Message:
        columns = list(dict.fromkeys(["id", name]))
        return _touched(*(d.labelled_samples[columns] for d in (self.then.dataset, self.now)))

    def recorded(self) -> Message:
        assert self.verdicts is not None
        return _touched(
            verdict_rows(self.then.verdicts.table, self.judge, self.then.dataset),
            verdict_rows(self.verdicts, self.judge, self.now),
        )


def data_changes(then: Tested, now: Tested, tables: Tables | None) -> Iterator[Message]:
    """A sentence for each way in which the data differ from those that were tested."""

    def changed(english: str, chinese: str, where: Message | None) -> Message:
        return Phrase(
            f"{english} changed{where or ''}.", f"{chinese}变了{where.zh if where else ''}。"
        )

    old_marks, new_marks = (side.model_dump(include={"scale", "pass_at"}) for side in (then, now))
    yield from setting_changes(old_marks, new_marks, "data set")
    if then.own_answers and now.own_answers:
        yield from setting_changes(then.own_answers, now.own_answers, "judge")
    if then.samples.get("id") != now.samples.get("id"):
        # Every other fingerprint covers the ids too, and would only repeat this.
        where = tables.column("id") if tables else Phrase("", "")
        yield Phrase(
            f"The set of labelled items changed{where}: "
            f"it had {then.items:,} and has {now.items:,}.",
            f"已标注样本的范围变了{where.zh}：原有 {then.items:,} 条，现有 {now.items:,} 条。",
        )
        return
    if then.labels != now.labels:
        yield changed("The human labels", "人工标签", tables.labels() if tables else None)
    for name, old, new in differing(then.samples, now.samples):
        if old and new:
            touched = tables.column(name) if tables else None
            yield changed(f"The samples' {name}", f"样本的 {name} ", touched)
        elif new:
            yield msg("The column {name} was not tested.", name=name)
        else:
            yield msg("The column {name} is no longer used.", name=name)
    if then.verdicts and now.verdicts and then.verdicts != now.verdicts:
        yield changed("The recorded verdicts", "记录的判定", tables.recorded() if tables else None)


def _touched(then: pd.DataFrame, now: pd.DataFrame) -> Message:
    hashes = np.concatenate([row_hashes(then), row_hashes(now)])
    _, first, kind = np.unique(hashes, return_index=True, return_inverse=True)
    balance = np.bincount(kind, np.repeat([1, -1], [len(then), len(now)]))
    every_id = pd.concat([then["id"].astype("str"), now["id"].astype("str")])
    ids = sorted(set(every_id.iloc[first[balance != 0]]))
    named = ", ".join(ids[:_MAX_IDS]) + (", ..." if len(ids) > _MAX_IDS else "")
    return Phrase(f" on {counted(len(ids), 'item')} ({named})", f"（{len(ids):,} 条：{named}）")


def _lines(rubric: Mapping[str, Any], within: str = "") -> Iterator[str]:
    for key, value in rubric.items():
        if isinstance(value, list) and key == "examples":
            value = dict(enumerate(value, 1))
        if isinstance(value, Mapping):
            yield from _lines(value, f"{within}{key}.")
        elif value is not None:
            text = value if isinstance(value, str) else _written(value)
            yield from (f"{within}{key}: {line}" for line in text.splitlines())


def _how(old: Any, new: Any) -> Message:
    before, after = _written(old), _written(new)
    if max(len(before), len(after)) <= _SHORT_TEXT or old is None or new is None:
        before, after = _shortened(before), _shortened(after)
        return msg(" from {before} to {after}", before=before, after=after)
    if isinstance(old, str) and isinstance(new, str):
        before, after = old, new
    edits = [
        (_excerpt(before, group[0][1], group[-1][2]), _excerpt(after, group[0][3], group[-1][4]))
        for group in SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT)
    ]
    more = "; ..." * (len(edits) > _MAX_EDITS)
    return Phrase(
        ": " + "; ".join(f"{was} is now {is_}" for was, is_ in edits[:_MAX_EDITS]) + more,
        "变了：" + "；".join(f"{was} 改为 {is_}" for was, is_ in edits[:_MAX_EDITS]) + more,
    )


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _excerpt(text: str, start: int, end: int) -> str:
    return _written("..." * (start > 0) + _shortened(text[start:end]) + "..." * (end < len(text)))


def _shortened(text: str) -> str:
    half = 2 * _SHORT_TEXT
    return text if len(text) <= 2 * half else f"{text[:half]} ... {text[-half:]}"
