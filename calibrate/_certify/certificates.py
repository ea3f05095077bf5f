"""The certificate of a judge that passed: exactly what was tested, and for how long it holds."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ConfigDict

from calibrate.core.clock import today
from calibrate.core.fingerprints import fingerprint, label_rows, verdict_rows
from calibrate.core.messages import Message, Phrase, counted, msg
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, Findings, JudgeProfile
from calibrate.data.schema.samples import find_column

NOTICE_DAYS = 30

_GENERATORS = ("generator", "generator_a", "generator_b")
_TEXTS = ("question", "contexts", "answer", "reference")


class Tested(BaseModel):
    """The data behind a certificate. Content stands as a fingerprint, never as text."""

    model_config = ConfigDict(frozen=True)

    items: int
    """The labelled items, `dev` included."""
    scale: str
    pass_at: int | None
    labels: str
    samples: dict[str, str]
    """For each column that could bear on a verdict or a gate."""
    verdicts: str | None
    """For a recorded judge, which is known by its verdicts alone."""
    own_answers: dict[str, Any]
    """What decided which answers counted as the judge's own, where generators are named."""


class Certificate(BaseModel):
    """A judge's `certificate` in result.json."""

    model_config = ConfigDict(frozen=True)

    covers: Literal["all_items", "sure_items"]
    """With `sure_items`, people must see the items on which the judge is less confident."""
    issued_on: date
    expires_on: date
    """The first day on which it no longer holds."""
    retires_on: date | None
    configuration: dict[str, Any]
    answered_by: list[str]
    """The models that really answered, as the server named them."""
    tested: Tested
    policy: dict[str, Any]
    conditions: list[str]
    outside_scope: list[str]
    unplanned_look: bool
    """Whether the judges were tested more often than the policy's `looks` planned."""


class Basis:
    """A study's data, from which each of its judges' `Tested` is drawn."""

    def __init__(self, dataset: Dataset, policy: Policy) -> None:
        self._dataset = dataset
        self._policy = policy
        self._columns: dict[str, str] = {}

    def tested(self, judge: JudgeProfile, table: pd.DataFrame | None) -> Tested:
        """`table` holds the judge's verdicts, if it is a recorded one."""
        dataset = self._dataset
        verdicts = None
        if table is not None and judge.configuration.get("recorded"):
            verdicts = fingerprint(verdict_rows(table, judge.name, dataset))
        own_answers = {"own_names": sorted(judge.own_names), "family": judge.family}
        return Tested(
            items=len(self._samples),
            scale=str(dataset.scale),
            pass_at=dataset.pass_at,
            labels=self._labels,
            samples={name: self._column(name) for name in self._columns_for(judge)},
            verdicts=verdicts,
            own_answers=own_answers if any(map(self._samples.__contains__, _GENERATORS)) else {},
        )

    @cached_property
    def _samples(self) -> pd.DataFrame:
        return self._dataset.labelled_samples

    @cached_property
    def _labels(self) -> str:
        return fingerprint(label_rows(self._dataset))

    def _column(self, name: str) -> str:
        if name not in self._columns:
            self._columns[name] = fingerprint(self._samples[list(dict.fromkeys(["id", name]))])
        return self._columns[name]

    def _columns_for(self, judge: JudgeProfile) -> list[str]:
        samples = self._samples
        # A function may read any column.
        if any(
            str(part.get("model")).startswith("python/") for part in _parts(judge.configuration)
        ):
            return sorted(set(samples.columns) - {"label"})
        bearing = {
            *("id", "group", "split", *_GENERATORS),
            *shown_columns(judge),
            *(find_column(samples, name) for name in self._policy.required_slices),
        }
        return sorted(bearing.intersection(samples.columns))


def with_certificates(findings: Findings, policy: Policy) -> dict[str, Any]:
    """The summary, with each judge's `certificate`: null for a judge that has none."""
    summary, basis = findings.summary, Basis(findings.dataset, policy)
    judges = {}
    for judge in findings.verdicts.judges:
        entry: dict[str, Any] = {**summary["judges"][judge.name], "certificate": None}
        if entry["decision"] == "certified" or entry["unattended"]:
            certificate = _issue(findings, judge, basis, policy)
            # A model holds plain text, and these must keep their Chinese wording.
            scope = {"conditions": summary["conditions"], "outside_scope": _outside_scope(entry)}
            entry["certificate"] = certificate.model_dump(mode="json") | scope
            if certificate.expires_on <= today():
                entry["warnings"] = [*entry["warnings"], about_expiry(certificate)]
        judges[judge.name] = entry
    return {**summary, "judges": judges}


def about_expiry(certificate: Certificate) -> Message:
    """Why a certificate no longer holds, and what to do."""
    ended = certificate.expires_on
    if ended == certificate.retires_on:
        return msg(
            "Its certificate ended on {ended}, when the provider retired the model. Certify "
            "another model.",
            ended=ended,
        )
    renew, renew_zh = (
        ("Record new verdicts and certify those", "请重新记录判定后再认证")
        if certificate.configuration.get("recorded")
        else (
            "Ask it afresh with `calibrate run --round NAME`",
            "请用 `calibrate run --round 名称` 重新评判",
        )
    )
    return Phrase(
        f"Its certificate expired on {ended}; it dates from {certificate.issued_on}. {renew}.",
        f"其证书已于 {ended} 到期（起算日为 {certificate.issued_on}）。{renew_zh}。",
    )


def expiry_notice(certificate: Certificate) -> Message | None:
    """A warning for a certificate that has ended, or soon will."""
    ends, left = certificate.expires_on, (certificate.expires_on - today()).days
    if left <= 0:
        return about_expiry(certificate)
    if left > NOTICE_DAYS:
        return None
    why, why_zh = (
        (", when the model retires", "（模型届时下线）")
        if ends == certificate.retires_on
        else ("", "")
    )
    return Phrase(
        f"Its certificate expires in {counted(left, 'day')}, on {ends}{why}.",
        f"其证书将在 {left} 天后，即 {ends} 到期{why_zh}。",
    )


def shown_columns(judge: JudgeProfile) -> set[str]:
    """The columns in which a judge may find an item's text."""
    rubrics = [part.get("rubric", {}) for part in _parts(judge.configuration)]
    own = [n for r in rubrics for key in ("columns", "optional_columns") for n in r.get(key, ())]
    return {name + side for name in (*_TEXTS, *own) for side in ("", "_a", "_b")}


def _parts(configuration: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """A configuration, and those of the judges that it combines."""
    yield configuration
    for member in configuration.get("members", {}).values():
        yield from _parts(member)


def answering_models(table: pd.DataFrame, judge: str) -> list[str]:
    """The models named in a judge's replies."""
    return sorted(map(str, table["model"][table["judge"] == judge].dropna().unique()))


def _issue(findings: Findings, judge: JudgeProfile, basis: Basis, policy: Policy) -> Certificate:
    summary, table = findings.summary, findings.verdicts.table
    entry = summary["judges"][judge.name]
    issued_on = date.fromisoformat(judge.asked_on) if judge.asked_on else today()
    retires_on = date.fromisoformat(judge.retires_on) if judge.retires_on else None
    return Certificate(
        covers="all_items" if entry["decision"] == "certified" else "sure_items",
        issued_on=issued_on,
        expires_on=min(issued_on + timedelta(policy.valid_days), retires_on or date.max),
        retires_on=retires_on,
        configuration=dict(judge.configuration),
        answered_by=answering_models(table, judge.name),
        tested=basis.tested(judge, table),
        policy=summary["policy"],
        conditions=summary["conditions"],
        outside_scope=_outside_scope(entry),
        unplanned_look=summary["error_budget"]["looks"] > policy.looks,
    )


def _outside_scope(entry: Mapping[str, Any]) -> list[str]:
    certified = entry if entry["decision"] == "certified" else entry["unattended"]
    return list(certified["outside_scope"])
