"""What a run would send and cost. Nothing is called, and no key is needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

from calibrate._run.asking import design_warnings, named_apart
from calibrate._run.run_plan import plan_run
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Json, Sample, Tokens
from calibrate.judges.registry import build_judge
from calibrate.runner.calls import plan_requests
from calibrate.runner.cost import estimate_request, price
from calibrate.runner.run_state import RunOptions
from calibrate.runner.store import Store
from calibrate.study.every_criterion import load_studies


@dataclass(frozen=True)
class JudgePreview:
    name: str
    endpoint: str
    calls: int
    """Those still to be made."""
    stored: int
    """Those that are answered or submitted already, or shared with another call."""
    tokens: Tokens | None
    """An estimate for all of `calls`; None for a judge that is not paid by the token."""
    cost: float | None
    request: Json
    """The first request, whole."""


@dataclass(frozen=True)
class Preview:
    judges: list[JudgePreview]
    warnings: list[str]


def dry_run(
    study: str | PathLike[str],
    *,
    round: str | None = None,
    split: str | None = None,
    budget: float | None = None,
    batch: bool = False,
    early_stop: bool = False,
) -> Preview:
    """What `run` would send and cost with the same arguments. It calls nothing, and needs no key.

    Args:
        study: The path of the study file.
        round: Count only this round's replies as stored.
        split: `"dev"` counts only the dev items.
        budget: Only checked; the whole run is counted.
        batch: Use the prices of the providers' batch services.
        early_stop: Only checked; the whole run is counted.

    Returns:
        `warnings` about the design, and `judges`: each with its `name`, `endpoint`, `calls` to
        make, `stored` replies, estimated `tokens` and `cost`, and its first `request`. With
        `criteria`, a judge is there once for each, named like `faithful/gpt`.

    Raises:
        InputError: The study, a file that it names, or an argument cannot be used.

    Examples:
        >>> first = calibrate.dry_run("judges/starter.yaml").judges[0]
        >>> first.calls > 0, first.cost
        (True, None)
    """
    options = RunOptions(round=round, budget=budget, batch=batch)
    plans = [plan_run(each, split, options, early_stop=early_stop) for each in load_studies(study)]
    warnings, path = design_warnings(plans, round), plans[0].store_path
    with Store(path if path.exists() else None) as store:
        counted = store.batched_keys()
        judges = [
            preview_of(judge, plan.rows, store, counted, options)
            for plan in plans
            for judge in named_apart(plan.study)
        ]
    return Preview(judges, warnings)


def preview_of(
    config: JudgeConfig,
    rows: Sequence[Sample],
    store: Store,
    counted: set[str],
    options: RunOptions,
) -> JudgePreview:
    judge = build_judge(config)
    calls = stored = input_tokens = output_tokens = 0
    for _, key, request in plan_requests(judge, rows, options.round):
        if key in counted or store.has(key):
            stored += 1
            continue
        counted.add(key)
        calls += 1
        likely = estimate_request(request, config)
        input_tokens += likely.input_tokens
        output_tokens += likely.output_tokens
    tokens = cost = None
    if config.kind.paid_by_token:
        tokens = Tokens(input_tokens=input_tokens, output_tokens=output_tokens)
        cost = price(tokens, config.prices, batch=options.batch) if config.prices else None
    _, _, first = next(plan_requests(judge, rows, options.round))
    shown = judge.client.shown(first)
    return JudgePreview(config.name, judge.client.endpoint, calls, stored, tokens, cost, shown)
