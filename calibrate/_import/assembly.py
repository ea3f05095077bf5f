"""One trace's spans as a sample."""

from collections.abc import Sequence
from typing import Any

from calibrate.core.records import EARLIER_TURNS
from calibrate.data.importers.cases import text
from calibrate.data.importers.payloads import (
    answer_in,
    field,
    is_cut_off,
    passages_beside,
    passages_in,
    question_in,
)
from calibrate.data.importers.traces import Span
from calibrate.data.options import ReadOptions

Step = dict[str, Any]


def step_of(span: Span, options: ReadOptions) -> Step:
    """Only the texts that a sample may need. `columns` can name an application's own fields."""

    def named(ours: str, *values: Any) -> Any:
        path = options.columns.get(ours)
        return path and next(filter(None, (field(value, str(path)) for value in values)), None)

    step: Step = {"kind": span.kind, "id": text(span.id), "parent": text(span.parent)}
    step |= {"failed": span.failed, "conversation": text(span.conversation)}
    if span.kind in ("chain", "llm", "retriever"):
        step["question"], step["earlier"] = question_in(named("question", span.input) or span.input)
    if span.kind in ("retriever", "reranker"):
        step["passages"], step["cut_off"] = passages_in(span.output), is_cut_off(span.output)
    elif span.kind in ("chain", "llm"):
        step["answer"] = answer_in(named("answer", span.output) or span.output)
        step["model"] = text(span.model)
        own = named("contexts", span.output, span.input)
        step["passages"] = passages_in(own) if own else passages_beside(span.output, span.input)
    return step


def trace_sample(steps: Sequence[Step]) -> dict[str, Any]:
    """`steps` are in order of their start. The question or the answer may come out as None."""
    ids = {step["id"] for step in steps}
    tops = [s for s in steps if s["parent"] not in ids and s["kind"] == "chain"]
    calls = [step for step in steps if step["kind"] == "llm"]
    asking = next((step for step in tops if step["question"]), None)
    question, earlier = (asking["question"], asking["earlier"]) if asking else _asked(steps, calls)
    answer = next((step["answer"] for step in tops if step["answer"] is not None), None)
    # After a failure, the last thing that a model said may be a draft or a search query.
    if answer is None and calls and not any(step["failed"] for step in tops):
        answer = calls[-1]["answer"]
    writers = [call for call in calls if answer and call["answer"] == answer] or calls
    return {
        "question": question,
        "contexts": _passages(steps, tops),
        "answer": answer,
        "generator": writers[-1]["model"] if writers else None,
        "group": next(filter(None, (step["conversation"] for step in steps)), None),
        EARLIER_TURNS: earlier,
    }


def _asked(steps: Sequence[Step], calls: Sequence[Step]) -> tuple[str | None, list[Any]]:
    """A prompt often wraps the question in a template, while the search has it bare."""
    asking = next((call for call in reversed(calls) if call["question"]), None)
    if asking is None:
        return None, []
    prompt = asking["question"]
    searches = [step for step in steps if step["kind"] == "retriever" and step["question"]]
    for search in searches:
        if search["question"] in prompt and any(found in prompt for found in search["passages"]):
            return search["question"], asking["earlier"]
    return prompt, asking["earlier"]


def _passages(steps: Sequence[Step], tops: Sequence[Step]) -> list[str] | None:
    """What was left after reranking, or after a retriever that filters another's results."""
    searches = {step["id"]: step for step in steps if step["kind"] == "retriever"}
    reranked = [step for step in steps if step["kind"] == "reranker" and step["passages"]]
    last = reranked or [step for step in searches.values() if step["parent"] not in searches]
    if not last:
        return next((top["passages"] for top in tops if top["passages"] is not None), None)
    return list(dict.fromkeys(passage for step in last for passage in step["passages"]))
