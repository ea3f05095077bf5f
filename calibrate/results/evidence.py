"""The labels and verdicts behind a result, kept so that it can be compared and audited later."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import Message, Phrase
from calibrate.core.records import Dataset, Findings, JudgeProfile, Verdicts
from calibrate.core.scales import Scale
from calibrate.data.formats.parquet_files import write_samples_parquet

EVIDENCE_FORMAT = 1


def write_evidence(findings: Findings, folder: Path) -> None:
    dataset, verdicts = findings.dataset, findings.verdicts
    folder.mkdir()
    write_samples_parquet(dataset.samples, folder / "samples.parquet")
    dataset.labels.to_parquet(folder / "labels.parquet", index=False)
    verdicts.table.to_parquet(folder / "verdicts.parquet", index=False)
    index = {
        "format": EVIDENCE_FORMAT,
        "judges": [_profile_to_json(judge) for judge in verdicts.judges],
        "chinese": {str(phrase): phrase.zh for phrase in _phrases(findings.summary)},
    }
    (folder / "index.json").write_text(to_json(index), encoding="utf-8")


def read_evidence(summary: Mapping[str, Any], folder: Path) -> Findings:
    index = read_versioned(folder / "index.json", EVIDENCE_FORMAT)
    try:
        samples, labels, table = (
            pd.read_parquet(folder / f"{name}.parquet")
            for name in ("samples", "labels", "verdicts")
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{folder}: the result's evidence cannot be read: {error}") from None
    # Lists of passages come back as arrays.
    for column in samples.columns[samples.dtypes == "object"]:
        samples[column] = samples[column].map(list, na_action="ignore")
    return Findings(
        _with_phrases(summary, index["chinese"]),
        Dataset(samples, labels, Scale.parse(summary["scale"]), summary["pass_at"]),
        Verdicts(table, tuple(_profile_from_json(judge) for judge in index["judges"])),
    )


def to_json(content: Any) -> str:
    """Strict JSON, with Chinese left readable."""
    return json.dumps(content, ensure_ascii=False, indent=2, allow_nan=False) + "\n"


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A JSON file that this lab wrote, in a format that this release knows."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        too_new = content["format"] > newest
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror}. Give the folder that "
            "`calibrate run` or `calibrate certify` wrote."
        ) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path}: this is damaged, or was not written by calibrate.") from None
    if too_new:
        raise InputError(
            f"{path}: format {content['format']} is from a newer release. Upgrade calibrate."
        )
    return content


def _profile_to_json(judge: JudgeProfile) -> dict[str, Any]:
    seen = None if judge.stopped_after is None else sorted(judge.stopped_after)
    stored = {field.name: getattr(judge, field.name) for field in fields(judge)}
    return stored | {"scale": str(judge.scale), "stopped_after": seen}


def _profile_from_json(stored: dict[str, Any]) -> JudgeProfile:
    seen = stored["stopped_after"]
    typed: dict[str, Any] = {
        "scale": Scale.parse(stored["scale"]),
        **{name: tuple(stored[name]) for name in ("own_names", "warnings", "answered_by")},
        "stopped_after": None if seen is None else frozenset(seen),
    }
    return JudgeProfile(**stored | typed)


def _phrases(content: Any) -> Iterator[Message]:
    if isinstance(content, Message):
        yield content
    elif isinstance(content, Mapping | list):
        for part in content.values() if isinstance(content, Mapping) else content:
            yield from _phrases(part)


def _with_phrases(content: Any, chinese: Mapping[str, str]) -> Any:
    if isinstance(content, Mapping):
        return {key: _with_phrases(value, chinese) for key, value in content.items()}
    if isinstance(content, list):
        return [_with_phrases(value, chinese) for value in content]
    if isinstance(content, str) and content in chinese:
        return Phrase(content, chinese[content])
    return content
