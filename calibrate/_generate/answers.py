"""Put each question to the user's RAG system, and keep its answer and retrieved passages."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd

from calibrate._generate.result import in_brief
from calibrate.core.errors import InputError
from calibrate.core.messages import msg, plural
from calibrate.data.cells import trimmed
from calibrate.data.column_names import LABELS, SAMPLES, column_key, keys_of
from calibrate.data.schema.generated import SYSTEM_ERROR
from calibrate.data.schema.passages import read_passages
from calibrate.judges.chat.environment import likely_secrets
from calibrate.judges.config import JudgeConfig
from calibrate.judges.function import call_error, call_function, find_function
from calibrate.judges.interface import CallError, Client, Json
from calibrate.runner.run_state import RunOptions, Workload
from calibrate.runner.session import Session
from calibrate.runner.store import Store, reply_key

_ANSWERED_BY = "system"
_OTHER_KEYS = {"answer": "result", "contexts": "sourcedocuments"}
_ABOUT_ANSWERS = keys_of(LABELS) - keys_of({"id": LABELS["id"]}) | {"judged", "generator"}


class RagSystem(Client):
    """A function from a question to its answer and passages."""

    def __init__(self, system: str | Callable[[str], Any]) -> None:
        if isinstance(system, str):
            name = system.removeprefix("python/")
            if not re.fullmatch(r".+:[\w.]+", name):
                raise InputError(msg("--system takes module:function, such as my_rag:answer."))
        else:
            name = getattr(system, "__name__", type(system).__name__)
        config = JudgeConfig(name=name, model=f"python/{name}", folder=Path.cwd())
        self._function = (
            find_function(config, "--system", "question")[1] if isinstance(system, str) else system
        )
        # A plain function may not be safe in threads, and mixed-up answers would go unnoticed.
        at_once = config.concurrency if inspect.iscoroutinefunction(self._function) else 1
        self.config, self.endpoint = config.model_copy(update={"concurrency": at_once}), name
        self._threads = ThreadPoolExecutor(1)

    async def send(self, requests: Sequence[Json]) -> list[Json]:
        [request] = requests
        try:
            returned = await call_function(self._function, request["question"], self._threads)
            answer, passages = _parts(returned)
        except (Exception, SystemExit) as error:
            raise call_error(error, self.endpoint, likely_secrets(self.config.folder)) from error
        if not isinstance(answer, str):
            raise CallError(
                msg(
                    "{system} returned a {kind} with no answer as text. Return a dict with "
                    "'answer' and 'contexts', a pair of them, or the answer alone.",
                    system=self.endpoint,
                    kind=type(returned).__name__,
                )
            )
        return [{"answer": answer, "contexts": passages}]

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class _Asking(Session):
    def replies(self, system: RagSystem, questions: Sequence[str]) -> list[Json]:
        requests = [{"question": question} for question in questions]
        keyed = [(reply_key(system.endpoint, one, 0, None), one) for one in requests]
        self.fetch([Workload(system, lambda: keyed, lambda: len(keyed))])
        self.raise_if_stopped()
        store, why = self._state.store, self._state.why_no_reply
        return [
            stored.reply if (stored := store.get(key)) else {SYSTEM_ERROR: why(key)}
            for key, _ in keyed
        ]

    def _stop_line(self, names: Sequence[str], endpoint: str, cause: str) -> str:
        return cause


def with_answers(
    samples: pd.DataFrame, system: RagSystem, store: Store, options: RunOptions, warnings: list[str]
) -> pd.DataFrame:
    """A question on which the system fails stays, with the cause in place of an answer."""
    due = to_ask(samples, system)
    if due.all() and "answer" in samples:
        stale = [
            name for name in samples if re.sub(r"\d+$", "", column_key(str(name))) in _ABOUT_ANSWERS
        ]
        samples = samples.drop(columns=["answer", "contexts", *stale], errors="ignore")
        warnings.append(
            msg("Every question is asked afresh. Earlier answers and their labels are not copied.")
        )
    with _Asking([system], store, options) as asking:
        replies = asking.replies(system, samples["question"][due].tolist())
    new = pd.DataFrame(replies, samples.index[due], ["answer", "contexts", SYSTEM_ERROR], object)
    if new["contexts"].isna().all() and "contexts" not in samples:
        new = new.drop(columns="contexts")
        if new["answer"].notna().any():
            warnings.append(
                msg(
                    "{system} returned no passages, and faithfulness cannot be judged without "
                    "them. Return a dict with 'answer' and 'contexts'.",
                    system=system.endpoint,
                )
            )
    old = samples.reindex(columns=new.columns)[~due].astype(object).assign(**{SYSTEM_ERROR: None})
    both = pd.concat([old, new]).sort_index().assign(**{_ANSWERED_BY: system.endpoint})
    samples = samples.assign(**{str(name): cells for name, cells in both.items()})
    if (errors := new[SYSTEM_ERROR].dropna()).empty:
        return samples.drop(columns=SYSTEM_ERROR)
    warnings.append(
        plural(
            "{n:,} question has no answer yet: {cause}",
            "{n:,} questions have no answer yet. The first: {cause}",
            len(errors),
            cause=in_brief(errors.iloc[0]),
        )
    )
    return samples


def to_ask(samples: pd.DataFrame, system: RagSystem) -> "pd.Series[bool]":
    """The questions on which this very system failed before, or else all: versions never mix."""
    earlier = samples.reindex(columns=["answer", SYSTEM_ERROR, _ANSWERED_BY])
    failed = earlier[SYSTEM_ERROR].notna() & trimmed(earlier["answer"]).isna()
    if failed.any() and earlier[_ANSWERED_BY].eq(system.endpoint).all():
        return failed
    return pd.Series(True, samples.index)


def _parts(returned: Any) -> tuple[Any, list[str] | None]:
    answer, passages = returned, None
    if isinstance(returned, Mapping):
        answer, passages = _field(returned, "answer"), _field(returned, "contexts")
    elif isinstance(returned, tuple | list) and len(returned) == 2:
        answer, passages = returned
    if isinstance(passages, list | tuple):
        passages = [getattr(passage, "text", passage) for passage in passages]
    return answer, None if passages is None else read_passages(passages)


def _field(returned: Mapping[Any, Any], ours: str) -> Any:
    """Under any name that a column of samples may have, or under LangChain's."""
    ranks = (*SAMPLES[ours], {_OTHER_KEYS[ours]})
    found = (returned[key] for rank in ranks for key in returned if column_key(str(key)) in rank)
    return next(found, None)
