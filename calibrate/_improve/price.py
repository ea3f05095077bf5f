"""What an improvement would cost if it used all its attempts. Nothing is called."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate._improve.asking import CHECK_ROUND, Asker
from calibrate._improve.guidance import most_tokens
from calibrate._improve.mistakes import Mistake
from calibrate._improve.search import ATTEMPTS, MOST_ERRORS, prompt_about
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Sample, Tokens
from calibrate.judges.registry import build_judge
from calibrate.runner.calls import plan_requests
from calibrate.runner.cost import estimate_request, price
from calibrate.runner.store import Store

Calls = list[tuple[JudgeConfig, Tokens]]


@dataclass(frozen=True)
class Price:
    """Of the calls that are paid by the token."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None if a model has no prices."""

    @classmethod
    def of(cls, calls: Calls) -> "Price":
        costs = [price(tokens, config.prices) for config, tokens in calls if config.prices]
        return cls(
            len(calls),
            sum(tokens.input_tokens for _, tokens in calls),
            sum(tokens.output_tokens for _, tokens in calls),
            sum(costs) if len(costs) == len(calls) else None,
        )


def judging_calls(
    config: JudgeConfig, rows: Sequence[Sample], store: Store, round_name: str | None = None
) -> Calls:
    if not config.kind.paid_by_token:
        return []
    planned = plan_requests(build_judge(config), rows, round_name)
    due = {key: request for _, key, request in planned if not store.has(key)}
    return [(config, estimate_request(request, config)) for request in due.values()]


def rewriting_calls(asker: Asker) -> Calls:
    """The attempts and the check, with guidance as long as it may get."""
    dev, store = asker.dev, asker.store
    searched, held_out = dev.rows_in(dev.searched), dev.rows_in(dev.held_out)
    longest = "word" * most_tokens(asker.rubric)
    errors = [Mistake(row["id"], "", "", "ab", "word" * 100, ()) for row in searched[:MOST_ERRORS]]
    prompt, _ = prompt_about(asker, longest, errors, [])
    rewritten = asker.with_guidance(longest)
    attempt = [(asker.rewriter, tokens) for tokens in asker.writer().to_send([prompt])]
    attempt += judging_calls(rewritten, searched, store)
    return [
        *attempt * ATTEMPTS,
        *judging_calls(asker.judge, held_out, store, CHECK_ROUND),
        *judging_calls(rewritten, held_out, store, CHECK_ROUND),
    ]
