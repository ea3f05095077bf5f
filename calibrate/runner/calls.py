"""Which calls a judge makes for each sample, and the verdict row that each becomes."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from calibrate.core.planted import PLANTED
from calibrate.core.records import ORDERS, Order
from calibrate.core.scales import Scale
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Json, Judge, ParsedReply, Sample
from calibrate.rubrics.planted.faults import Fault, Passed
from calibrate.rubrics.planted.fit import source_of
from calibrate.rubrics.probes import edit_sample
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import numbered_passages, with_passages
from calibrate.runner.store import reply_key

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
    fault: Fault | None = None

    def to_row(self, judge_name: str, parsed: ParsedReply) -> dict[str, Any]:
        """A row in `VERDICT_COLUMNS`, in which `a` is the stored answer whatever was shown."""
        verdict, score = (None, None) if parsed.failure else (parsed.verdict, parsed.score)
        if self.pairwise and self.order == "ba":
            verdict = verdict and _OTHER_SIDE.get(verdict, verdict)
            score = None if score is None else 1 - score
        undecided = verdict is None and score is None
        details = self.fault.to_details() if self.fault else parsed.details
        return {
            "id": self.id,
            "judge": judge_name,
            "order": self.order,
            "repeat": self.repeat,
            "verdict": verdict,
            "score": score,
            "confidence": None if undecided else parsed.confidence,
            "failure": (parsed.failure or "missing") if undecided else None,
            "model": parsed.model,
            "explanation": parsed.explanation and _writable(parsed.explanation),
            "details": _writable(json.dumps(details, ensure_ascii=False)) if details else None,
            "probe": self.probe,
            "probe_side": self.probe_side,
        }


def plan_calls(
    config: JudgeConfig, rows: Iterable[Sample], rubric: Rubric | None = None
) -> Iterator[Call]:
    """Item by item: each order and repeat, then each probe and planted fault once in each order.

    No fault is planted without the `rubric`, or in a row that is not marked as `Passed`.
    """
    source = rubric and source_of(rubric)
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
            for edit in edit_sample(probe, sample, task, config.own_models):
                for order in orders:
                    shown = _in_order(edit.sample, order, pairwise)
                    yield Call(item, order, 0, shown, pairwise, edit.probe, edit.side)
        for kind in dict.fromkeys(config.planted):
            if source and isinstance(sample, Passed) and (damage := sample.damaged(kind, source)):
                for order in orders:
                    shown = _in_order(damage[1], order, pairwise)
                    yield Call(item, order, 0, shown, pairwise, PLANTED + kind, fault=damage[0])


def plan_requests(
    judge: Judge, rows: Iterable[Sample], round_name: str | None
) -> Iterator[tuple[Call, str, Json]]:
    """Each call with its key in the store and its request, made one at a time."""
    endpoint = judge.client.keyed_endpoint
    for call in plan_calls(judge.config, rows, judge.rubric):
        request = judge.request(call.sample)
        yield call, reply_key(endpoint, request, call.repeat, round_name), request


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
