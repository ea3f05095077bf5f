"""Each judge on three items, to see that its settings work before a whole study is paid for."""

from collections.abc import Iterator
from dataclasses import dataclass
from os import PathLike

import numpy as np

from calibrate._run.asking import named_apart
from calibrate.core.errors import StoppedError
from calibrate.judges.chat.client import ChatClient
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Sample, Tokens
from calibrate.judges.registry import build_judge
from calibrate.runner.calls import plan_requests
from calibrate.runner.cost import price
from calibrate.runner.run_state import RunOptions
from calibrate.runner.runner import Runner
from calibrate.runner.store import STORE_NAME, Store
from calibrate.runner.verdict_frames import rows_without_labels
from calibrate.study.every_criterion import load_studies
from calibrate.study.load import Study

ITEMS = 3


@dataclass(frozen=True)
class TriedCall:
    judge: str
    id: str
    reply: str
    """A chat model's text as it came, or another judge's explanation; with no reply, the cause."""
    verdict: str | None
    score: float | None
    failure: str | None
    tokens: Tokens
    cost: float | None
    """None for a judge with no prices."""


@dataclass(frozen=True)
class Tryout:
    calls: list[TriedCall]
    stopped: str | None
    """Why some judges could not be asked, such as a refused key or setting."""


def try_judges(
    study: str | PathLike[str], *, round: str | None = None, budget: float | None = None
) -> Tryout:
    """Ask each judge of a study about three items, once each. It decides and certifies nothing.

    Dev items are taken first. No label is shown, so it is no try in the ledger, and the replies
    are stored for the study to reuse.

    Args:
        study: The path of the study file.
        round: Ask afresh under this name.
        budget: The most to spend, at the judges' prices.

    Returns:
        `calls`, each with its `judge`, `id`, `reply`, `verdict`, `score`, `failure`, `tokens` and
        `cost`; and `stopped`, the reason if some judge could not be asked. With `criteria`, a
        judge is asked on each, and named like `faithful/gpt`.

    Raises:
        InputError: The study cannot be used, or a key or package is missing.

    Examples:
        >>> tried = calibrate.try_judges("judges/starter.yaml")
        >>> [call.verdict for call in tried.calls if call.judge == "always-pass"]
        ['pass', 'pass', 'pass']
    """
    options = RunOptions(round=round, budget=budget)
    options.check()
    studies, stopped = load_studies(study), None
    once = {"swap": False, "repeats": 1, "probes": ()}
    asked = [
        (config.model_copy(update=once), _some_items(loaded))
        for loaded in studies
        for config in named_apart(loaded)
    ]
    judges, path = [config for config, _ in asked], studies[0].path.parent / STORE_NAME
    with Store(path) as store, Runner(judges, store, options) as runner:
        runner.fetch([work for each, rows in asked for work in runner.workloads(rows, [each.name])])
        try:
            runner.raise_if_stopped()
        except StoppedError as error:
            stopped = str(error)
        calls = [call for each, rows in asked for call in _calls(each, rows, runner, store, round)]
    return Tryout(calls, stopped)


def _some_items(study: Study) -> list[Sample]:
    """Among those that the study will ask about, so that no reply is wasted."""
    dataset = study.dataset
    samples = dataset.labelled_samples if len(dataset.labels) else dataset.samples
    is_test = samples.reindex(columns=["split"])["split"] != "dev"
    first = np.argsort(is_test.to_numpy(), kind="stable")[:ITEMS]
    return rows_without_labels(samples.iloc[first], dataset.labels)


def _calls(
    config: JudgeConfig, rows: list[Sample], runner: Runner, store: Store, round_name: str | None
) -> Iterator[TriedCall]:
    judge = build_judge(config)
    planned = plan_requests(judge, rows, round_name)
    for (call, key, request), row in zip(planned, runner.read(config.name, rows), strict=True):
        reply, tokens = row["explanation"] or "", Tokens()
        if stored := store.get(key):
            tokens = judge.read(request, stored.reply, call.sample).tokens
            if isinstance(judge.client, ChatClient):
                reply = judge.client.read(stored.reply).text
        else:
            reply = runner.why_no_reply(key)
        cost = price(tokens, config.prices) if config.prices else None
        yield TriedCall(
            config.name,
            row["id"],
            reply,
            row["verdict"],
            row["score"],
            row["failure"],
            tokens,
            cost,
        )
