"""What has changed in a study since a certificate was issued."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from calibrate._certify.certificates import Basis
from calibrate.core.errors import InputError
from calibrate.core.fingerprints import fingerprint, label_rows, row_hashes, verdict_rows
from calibrate.core.messages import Message, msg, plural
from calibrate.core.policy import Policy
from calibrate.core.records import Dataset, JudgeProfile
from calibrate.core.secrets import without_keys
from calibrate.ensembles.profiles import combined_profiles, models_in
from calibrate.ensembles.recipe import parts_of
from calibrate.judges.registry import profile_of
from calibrate.results.certificate import Certificate, Tested
from calibrate.results.changes import differing, setting_changes
from calibrate.results.findings import Findings
from calibrate.study.load import Study, load_study

_MAX_IDS = 5


def changes_since(
    certificate: Certificate, study: Study, judge: str, findings: Findings | None
) -> Iterator[Message]:
    """With the result's `findings`, it can also name the items that changed."""
    judge = without_keys(judge) if without_keys(judge) in study.names else judge
    study = with_repeats_as_tested(certificate, study, judge) or study
    look = study.dataset.look
    if certificate.tested.queue != (look.queue.name if look else None):
        yield msg("The study's queue is not the one on which it was certified.")
        return
    if study.sampling and look:  # Labels beyond its own look take nothing from a certificate.
        study = replace(study, dataset=study.sampling.dataset(certificate.tested.look))
    profiles = _as_configured(study, judge, certificate)
    if judge not in profiles:
        known = [*study.names, *(each.name for each in study.combined)]
        names = ", ".join(known[:10]) + ", ..." * (len(known) > 10)
        yield msg(
            "{path} no longer has a judge of this name; it has {names}.",
            path=study.path,
            names=names,
        )
        return
    profile = profiles[judge]
    verdicts = next((each.table for each in study.recorded if profile in each.judges), None)
    yield from setting_changes(certificate.configuration, profile.configuration, "judge")
    # A key that a later release adds voids nothing while it has its default.
    policy: Mapping[str, Any] = Policy().model_dump(mode="json") | certificate.policy
    yield from setting_changes(policy, study.policy.model_dump(mode="json"), "policy")
    tested = Basis(study.dataset, study.policy, verdicts).tested(profile, like=certificate.tested)
    tables = _Tables(findings, study.dataset, verdicts, judge) if findings else None
    yield from _data_changes(certificate.tested, tested, tables)


def with_repeats_as_tested(certificate: Certificate, study: Study, judge: str) -> Study | None:
    """The study with its repeated items counted apart, if the certificate was issued on those.

    The first release counted them so. That they now count once is no change to the user's files.
    """
    if study.sampling or _has_items_of(certificate.tested, study.dataset):
        return None
    with suppress(InputError):
        then = load_study(study.path, criterion=study.criterion, only=judge, keep_repeats=True)
        if _has_items_of(certificate.tested, then.dataset):
            return replace(study, dataset=then.dataset, recorded=then.recorded)
    return None


def _has_items_of(tested: Tested, dataset: Dataset) -> bool:
    """Whether the same items are labelled, in the same groups."""
    samples = dataset.labelled_samples
    groups = fingerprint(samples[["id", "group"]]) if "group" in samples else None
    then = tested.samples
    return then.get("id") == fingerprint(samples[["id"]]) and then.get("group") == groups


def _as_configured(study: Study, name: str, certificate: Certificate) -> dict[str, JudgeProfile]:
    """A judge and its members, as the study has them now. Trained numbers are the certificate's."""
    needed = set(parts_of(name, study.combined))
    judges = [profile_of(config) for config in study.judges if config.name in needed]
    judges += [judge for each in study.recorded for judge in each.judges]
    combined = [each for each in study.combined if each.name in needed]
    recorded, models = [e.table for e in study.recorded], models_in(name, certificate.configuration)
    judges += combined_profiles(combined, judges, study.dataset, recorded, models)
    return {judge.name: judge for judge in judges}


@dataclass(frozen=True)
class _Tables:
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


def _data_changes(then: Tested, now: Tested, tables: _Tables | None) -> Iterator[Message]:
    old_marks, new_marks = (side.model_dump(include={"scale", "pass_at"}) for side in (then, now))
    yield from setting_changes(old_marks, new_marks, "data set")
    if then.own_answers and now.own_answers:
        yield from setting_changes(then.own_answers, now.own_answers, "judge")
    if then.samples.get("id") != now.samples.get("id"):
        # Every other fingerprint covers the ids too, and would only repeat this.
        yield msg(
            "The set of labelled items changed{where}: it had {then:,} and has {now:,}.",
            where=tables.column("id") if tables else "",
            then=then.items,
            now=now.items,
        )
        return
    if then.labels != now.labels:
        yield msg("The human labels changed{where}.", where=tables.labels() if tables else "")
    for name, old, new in differing(then.samples, now.samples):
        if old and new:
            where = tables.column(name) if tables else ""
            yield msg("The samples' {name} changed{where}.", name=name, where=where)
        elif new:
            yield msg("The column {name} was not tested.", name=name)
        else:
            yield msg("The column {name} is no longer used.", name=name)
    if then.verdicts and now.verdicts and then.verdicts != now.verdicts:
        yield msg(
            "The recorded verdicts changed{where}.", where=tables.recorded() if tables else ""
        )


def _touched(then: pd.DataFrame, now: pd.DataFrame) -> Message:
    hashes = np.concatenate([row_hashes(then), row_hashes(now)])
    _, first, kind = np.unique(hashes, return_index=True, return_inverse=True)
    balance = np.bincount(kind, np.repeat([1, -1], [len(then), len(now)]))
    every_id = pd.concat([then["id"].astype("str"), now["id"].astype("str")])
    ids = sorted(set(every_id.iloc[first[balance != 0]]))
    named = ", ".join(ids[:_MAX_IDS]) + (", ..." if len(ids) > _MAX_IDS else "")
    return plural(" on {n:,} item ({ids})", " on {n:,} items ({ids})", len(ids), ids=named)
