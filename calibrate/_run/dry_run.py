"""What a run would send and cost. Nothing is called, and no key is needed."""

from dataclasses import dataclass
from os import PathLike

from calibrate._run.run_plan import RunPlan, plan_run
from calibrate.judges.config import CHAT_KINDS, JudgeConfig
from calibrate.judges.interface import Json, ParsedReply
from calibrate.runner.cost import estimate_reading, price
from calibrate.runner.jobs import Job
from calibrate.runner.runner import RunOptions
from calibrate.runner.store import Store


@dataclass(frozen=True)
class JudgePreview:
    name: str
    endpoint: str
    calls: int
    """Those still to be made."""
    stored: int
    """Those that are answered or submitted already, or shared with another call."""
    tokens: ParsedReply | None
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
    options: RunOptions,
    *,
    split: str | None = None,
    early_stop: bool = False,
) -> Preview:
    """Each judge's calls, tokens and price, and one whole request."""
    plan = plan_run(study, split, options, early_stop=early_stop)
    warnings = plan.check_design(options.round)
    counted: set[str] = set()
    with Store(plan.store_path if plan.store_path.exists() else None) as store:
        counted.update(key for (key,) in store.execute("SELECT key FROM batched"))
        judges = [_preview(judge, plan, store, counted, options) for judge in plan.study.judges]
    return Preview(judges, warnings)


def _preview(
    config: JudgeConfig, plan: RunPlan, store: Store, counted: set[str], options: RunOptions
) -> JudgePreview:
    job = Job(config, options.round)
    calls = stored = input_tokens = output_tokens = 0
    for _, request, key in job.plan(plan.rows):
        if key in counted or store.has(key):
            stored += 1
            continue
        counted.add(key)
        calls += 1
        likely = estimate_reading(request, config)
        input_tokens += likely.input_tokens
        output_tokens += likely.output_tokens
    tokens = cost = None
    if config.kind in CHAT_KINDS:
        tokens = ParsedReply(input_tokens=input_tokens, output_tokens=output_tokens)
        cost = price(tokens, config.prices, batch=options.batch) if config.prices else None
    first = next(job.plan(plan.rows)).request
    return JudgePreview(config.name, job.judge.endpoint, calls, stored, tokens, cost, first)
