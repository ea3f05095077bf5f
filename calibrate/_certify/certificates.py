"""Issuing certificates, with fingerprints of the data that they rest on."""

from collections.abc import Callable, Iterator, Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import pandas as pd

from calibrate._certify.cautions import easing_warnings
from calibrate._certify.generated_scope import with_generated_scope
from calibrate._certify.human_ceiling import rater_level
from calibrate.core.clock import today
from calibrate.core.fingerprints import (
    fingerprint,
    label_rows,
    verdict_fingerprints,
    with_line_ends,
)
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, History, JudgeProfile, Verdicts
from calibrate.data.schema.lengths import standing_in
from calibrate.data.schema.samples import find_column
from calibrate.judges.kinds import find_kind
from calibrate.results.certificate import Certificate, Tested
from calibrate.results.judge import JudgeResult
from calibrate.results.study import StudyResult

_GENERATORS = ("generator", "generator_a", "generator_b")
_TEXTS = ("question", "contexts", "answer", "reference", "earlier_turns")


class Basis:
    """A study's data, from which each of its judges' `Tested` is drawn."""

    def __init__(self, dataset: Dataset, policy: Policy, table: pd.DataFrame | None) -> None:
        """`table` holds the verdicts of the recorded judges."""
        self._table = table
        self._dataset = dataset
        self._policy = policy
        self._columns: dict[str, str] = {}

    def tested(self, judge: JudgeProfile, like: Tested | None = None) -> Tested:
        """A column that differs from `like` only in its line ends gets that one's fingerprint."""
        earlier = like.samples if like else {}
        dataset = self._dataset
        # A certificate that did not rest on a column of lengths is not voided by one.
        lengths = [name for name in standing_in(self._samples) if not like or name in earlier]
        columns = sorted({*self._columns_for(judge), *lengths})
        own_answers = {"own_names": sorted(judge.own_names), "family": judge.family}
        tested = Tested(
            items=len(self._samples),
            scale=str(dataset.scale),
            pass_at=dataset.pass_at,
            labels=self._labels,
            samples={name: self._column(name, earlier.get(name)) for name in columns},
            verdicts=self._verdicts(judge.name) if judge.recorded else None,
            own_answers=own_answers if any(map(self._samples.__contains__, _GENERATORS)) else {},
        )
        if look := dataset.look:
            return tested.model_copy(update={"queue": look.queue.name, "look": look.count})
        return tested

    @cached_property
    def _samples(self) -> pd.DataFrame:
        return self._dataset.labelled_samples

    @cached_property
    def _labels(self) -> str:
        return fingerprint(label_rows(self._dataset))

    @cached_property
    def _verdicts(self) -> Callable[[str], str]:
        assert self._table is not None
        return verdict_fingerprints(self._table, self._dataset)

    def _column(self, name: str, earlier: str | None) -> str:
        table = self._samples[list(dict.fromkeys(["id", name]))]
        if name not in self._columns:
            self._columns[name] = fingerprint(table)
        if earlier not in (None, self._columns[name]):
            # Git changes line ends, inside CSV cells too, between Windows and other systems.
            others = (fingerprint(with_line_ends(table, end)) for end in ("\n", "\r\n"))
            return earlier if earlier in others else self._columns[name]
        return self._columns[name]

    def _columns_for(self, judge: JudgeProfile) -> list[str]:
        samples = self._samples
        kinds = (find_kind(str(part.get("model"))) for part in _parts(judge.configuration))
        if any(kind and kind.reads_any_column for kind in kinds):
            return sorted(set(samples.columns) - {"label"})
        bearing = {
            *("id", "group", "split", *_GENERATORS),
            *shown_columns(judge),
            *(find_column(samples, name) for name in self._policy.required_slices),
        }
        return sorted(bearing.intersection(samples.columns))


def with_certificates(
    result: StudyResult, dataset: Dataset, verdicts: Verdicts, history: History
) -> StudyResult:
    """The result, with a certificate for each judge that passed on all items or on a share."""
    result = with_generated_scope(result, dataset)
    basis, judges = Basis(dataset, result.policy, verdicts.table), dict(result.judges)
    for profile in verdicts.judges:
        judge = judges[profile.name]
        if judge.certified or judge.unattended:
            certificate = _issue(result, judge, profile, basis, verdicts.table, history)
            if eased := list(easing_warnings(history)):
                certificate = certificate.model_copy(update={"eased_policy": eased})
            if level := rater_level(result, judge):
                certificate = certificate.model_copy(update={"raters": level})
            expiry = [certificate.about_expiry()] if certificate.expired else []
            added = {"certificate": certificate, "warnings": [*judge.warnings, *expiry]}
            judges[profile.name] = judge.model_copy(update=added)
    return result.model_copy(update={"judges": judges})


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


def _issue(
    result: StudyResult,
    judge: JudgeResult,
    profile: JudgeProfile,
    basis: Basis,
    table: pd.DataFrame,
    history: History,
) -> Certificate:
    issued_on = date.fromisoformat(profile.asked_on) if profile.asked_on else today()
    retires_on = date.fromisoformat(profile.retires_on) if profile.retires_on else None
    return Certificate(
        covers="all_items" if judge.certified else "sure_items",
        issued_on=issued_on,
        expires_on=min(issued_on + timedelta(result.policy.valid_days), retires_on or date.max),
        retires_on=retires_on,
        configuration=dict(profile.configuration),
        answered_by=answering_models(table, profile.name),
        tested=basis.tested(profile),
        policy=result.policy.model_dump(mode="json"),
        conditions=result.conditions,
        outside_scope=(judge.partial or judge).outside_scope,
        unplanned_look=history.looks > (history.planned_looks or result.policy.looks),
    )
