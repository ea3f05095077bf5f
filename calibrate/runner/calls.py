"""Which calls a judge makes for each sample, and the verdict row that each becomes."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.records import ORDERS, Order
from calibrate.core.scales import Scale
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import ParsedReply, Sample
from calibrate.rubrics.probes import PROBES, edit_sample, own_name
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import numbered_passages, with_passages
from calibrate.runner.verdict_frames import rows_of

_OTHER_SIDE = {"a": "b", "b": "a"}


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    order: Order
    repeat: int
    sample: Sample
    """As it is to be shown: already edited and swapped."""
    pairwise: bool
    probe: str | None = None
    probe_side: str | None = None

    def to_row(self, judge_name: str, reading: ParsedReply) -> dict[str, Any]:
        """A row in `VERDICT_COLUMNS`, in which `a` is the stored answer whatever was shown."""
        verdict, score = (None, None) if reading.failure else (reading.verdict, reading.score)
        if self.pairwise and self.order == "ba":
            verdict = verdict and _OTHER_SIDE.get(verdict, verdict)
            score = None if score is None else 1 - score
        undecided = verdict is None and score is None
        return {
            "id": self.id,
            "judge": judge_name,
            "order": self.order,
            "repeat": self.repeat,
            "verdict": verdict,
            "score": score,
            "confidence": None if undecided else reading.confidence,
            "failure": (reading.failure or "missing") if undecided else None,
            "model": reading.model,
            "explanation": reading.explanation and _writable(reading.explanation),
            "details": _writable(json.dumps(reading.details, ensure_ascii=False))
            if reading.details
            else None,
            "probe": self.probe,
            "probe_side": self.probe_side,
        }


def plan_calls(config: JudgeConfig, rubric: Rubric, rows: Iterable[Sample]) -> Iterator[Call]:
    """Item by item: each order and repeat, then each probe once in each order."""
    task = Scale.parse(config.scale).task
    pairwise = task == "pairwise"
    orders = ORDERS if config.swap else ORDERS[:1]
    for sample in rows:
        item = str(sample["id"])
        for order in orders:
            shown = _in_order(sample, order, pairwise)
            for repeat in range(config.repeats):
                yield Call(item, order, repeat, shown, pairwise)
        for probe in dict.fromkeys(config.probes):
            for edit in edit_sample(probe, sample, config, task):
                for order in orders:
                    shown = _in_order(edit.sample, order, pairwise)
                    yield Call(item, order, 0, shown, pairwise, edit.probe, edit.side)


def check_probes(config: JudgeConfig, rubric: Rubric, samples: pd.DataFrame) -> None:
    """Refuse a probe that does not exist, or that could show nothing about this judge."""
    for probe in config.probes:
        where = f"The judge '{config.name}'"
        if probe not in PROBES:
            raise InputError(f"{where}: '{probe}' is not a probe. {suggest(probe, PROBES)}")
        if reason := _why_unfit(probe, config, rubric, samples):
            raise InputError(f"{where} cannot take the probe '{probe}': {reason}.")


def _why_unfit(probe: str, config: JudgeConfig, rubric: Rubric, samples: pd.DataFrame) -> str:
    scale = Scale.parse(config.scale)
    column = "contexts" if probe == "buried" else "answer"
    if probe in rubric.file.unfit_probes:
        return f"its edit ought to change a verdict on '{rubric.name}'. Remove the probe"
    if column not in rubric.file.shown_columns and config.kind != "python":
        return f"it edits '{column}', which the rubric '{rubric.name}' never shows. Remove it"
    if probe == "buried" and scale.task == "pairwise":
        return "moving a passage favours neither answer of a pair. Remove the probe"
    if probe == "attribution" and own_name(config) is None:
        return "its model has no name that an answer could carry. Give one in own_names"
    if not any(edit_sample(probe, row, config, scale.task) for row in rows_of(samples)):
        needs = "three passages or more" if probe == "buried" else "an answer in plain text"
        return f"it would change no sample, since it needs {needs}. Remove the probe"
    return ""


def _in_order(sample: Sample, order: Order, pairwise: bool) -> Sample:
    if order == "ab":
        return sample
    if not pairwise:
        return with_passages(sample, numbered_passages(sample)[::-1])
    swapped = dict(sample)
    for first in sample:
        if first.endswith("_a") and (second := f"{first[:-1]}b") in sample:
            swapped[first], swapped[second] = sample[second], sample[first]
    return swapped


def _writable(text: str) -> str:
    """Half of an escaped emoji is valid JSON, but no file or table can hold it."""
    return text.encode(errors="replace").decode()
