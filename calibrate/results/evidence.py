"""The labels and verdicts behind a result, kept so that it can be compared and audited later."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.label_queue import LabelQueue, Look
from calibrate.core.messages import msg
from calibrate.core.packed_lists import unpacked
from calibrate.core.records import Dataset, JudgeProfile, Usage, Verdicts
from calibrate.core.scales import Scale
from calibrate.data.formats.parquet_files import write_samples_parquet
from calibrate.queues.progress import knowing_pool
from calibrate.results.findings import Findings
from calibrate.results.origin import read_origin, write_origin
from calibrate.results.result_file import (
    EVIDENCE_FORMAT,
    read_index,
    read_versioned,
    stored_messages,
    to_json,
)
from calibrate.results.study import StudyResult

TIME_FILE = "made.json"
"""Apart from the index, since a result that is made again is still the same result."""
_TIME_FORMAT = 1


def write_evidence(findings: Findings, folder: Path) -> None:
    dataset, verdicts = findings.dataset, findings.verdicts
    folder.mkdir()
    write_samples_parquet(dataset.samples, folder / "samples.parquet")
    dataset.labels.to_parquet(folder / "labels.parquet", index=False)
    verdicts.table.to_parquet(folder / "verdicts.parquet", index=False)
    index: dict[str, Any] = {
        "format": EVIDENCE_FORMAT,
        "judges": [_profile_to_json(judge) for judge in verdicts.judges],
        "messages": stored_messages(findings.result),
    }
    if look := dataset.look:
        look.queue.save(folder / "queue.json")
        index["look"] = {"count": look.count, "missing": look.missing}
        index["skipped"] = sorted(dataset.skipped)
    (folder / "index.json").write_text(to_json(index), encoding="utf-8")
    made = {"format": _TIME_FORMAT, "made_at": findings.made_at}
    (folder / TIME_FILE).write_text(to_json(made), encoding="utf-8")
    write_origin(findings.origin, folder)


def read_evidence(result: StudyResult, folder: Path) -> Findings:
    index = read_index(folder)
    try:
        samples, labels, table = (
            pd.read_parquet(folder / f"{name}.parquet")
            for name in ("samples", "labels", "verdicts")
        )
    except (OSError, ValueError) as error:
        raise InputError(
            msg(
                "{folder}: the result's evidence cannot be read: {error}",
                folder=folder,
                error=error,
            )
        ) from None
    path = folder / TIME_FILE
    findings = Findings(
        result,
        Dataset(unpacked(samples), labels, Scale.parse(result.scale), result.pass_at),
        Verdicts(table, tuple(_profile_from_json(judge) for judge in index["judges"])),
        made_at=read_versioned(path, _TIME_FORMAT).get("made_at") if path.exists() else None,
        origin=read_origin(folder),
    )
    return _with_queue(findings, index, folder) if result.queue else findings


def _with_queue(findings: Findings, index: dict[str, Any], folder: Path) -> Findings:
    queue, stored = LabelQueue.load(folder / "queue.json"), index["look"]
    look = Look(queue, stored["count"], tuple(stored["missing"]))
    dataset = replace(findings.dataset, look=look, skipped=frozenset(index["skipped"]))
    dataset, _ = knowing_pool(dataset, findings.verdicts, findings.result.policy)
    return replace(findings, dataset=dataset)


def _profile_to_json(judge: JudgeProfile) -> dict[str, Any]:
    seen = None if judge.stopped_after is None else sorted(judge.stopped_after)
    stored = {field.name: getattr(judge, field.name) for field in fields(judge)}
    if not judge.planted:  # So that a result that is made again is not taken for another.
        del stored["planted"]
    usage = judge.usage.model_dump(exclude_unset=True) if judge.usage else {}
    return stored | {"scale": str(judge.scale), "stopped_after": seen, "usage": usage}


def _profile_from_json(stored: dict[str, Any]) -> JudgeProfile:
    seen = stored["stopped_after"]
    typed: dict[str, Any] = {
        "scale": Scale.parse(stored["scale"]),
        **{name: tuple(stored[name]) for name in ("own_names", "warnings", "answered_by")},
        "planted": tuple(stored.get("planted", ())),
        "stopped_after": None if seen is None else frozenset(seen),
        "asked_between": tuple(stored.get("asked_between") or ()) or None,
        "usage": Usage(**stored["usage"]) if stored["usage"] else None,
    }
    return JudgeProfile(**stored | typed)
