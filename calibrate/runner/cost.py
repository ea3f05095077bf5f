"""Estimate and add up tokens and cost."""

import json
from dataclasses import dataclass, field
from statistics import median

from calibrate.core.records import Usage
from calibrate.judges.chat.client import estimate_tokens
from calibrate.judges.config import JudgeConfig, Prices
from calibrate.judges.interface import Json, Tokens

TYPICAL_OUTPUT_TOKENS = 150
"""A verdict with a short explanation. Thinking comes on top, and cannot be foreseen."""
CACHE_WRITE_FACTOR = 1.25
"""What OpenAI and Anthropic charge for input that their replies count as written to the cache."""


def estimate_request(request: Json, config: JudgeConfig) -> Tokens:
    """The tokens that a request is likely to use."""
    return Tokens(
        input_tokens=estimate_tokens(json.dumps(request, ensure_ascii=False)),
        output_tokens=min(TYPICAL_OUTPUT_TOKENS, config.max_tokens or TYPICAL_OUTPUT_TOKENS),
    )


def price(tokens: Tokens, prices: Prices, *, batch: bool = False) -> float:
    """What one reply cost."""
    fresh = max(tokens.input_tokens - tokens.cached_tokens - tokens.cache_write_tokens, 0)
    read = prices.input if prices.cached_input is None else prices.cached_input
    write = prices.input * CACHE_WRITE_FACTOR if prices.cache_write is None else prices.cache_write
    per_million = (
        fresh * prices.input
        + tokens.cached_tokens * read
        + tokens.cache_write_tokens * write
        + tokens.output_tokens * prices.output
    )
    return per_million / 1e6 * (prices.batch_factor if batch else 1)


@dataclass
class UsageCounter:
    """What one judge's verdicts cost when they were asked for, in this run or an earlier one."""

    config: JudgeConfig
    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    _priced_verdicts: int = 0
    _list_cost: float = 0.0
    _latencies: list[float] = field(default_factory=list)

    def add_reply(self, tokens: Tokens, latency: float | None, *, batch: bool) -> None:
        """Count a reply, once however many verdicts share it."""
        self.calls += 1
        self.input_tokens += tokens.input_tokens
        self.cached_tokens += tokens.cached_tokens
        self.output_tokens += tokens.output_tokens
        if self.config.prices:
            self.cost += price(tokens, self.config.prices, batch=batch)
        if latency is not None:
            # Every other latency is dropped when the list is full, so that memory stays flat.
            if len(self._latencies) == 10_000:
                del self._latencies[::2]
            self._latencies.append(latency)

    def add_verdict(self, tokens: Tokens) -> None:
        """Count a verdict on an unedited sample, at the price of an ordinary call."""
        if self.config.prices and tokens.input_tokens:
            self._priced_verdicts += 1
            self._list_cost += price(tokens, self.config.prices)

    def total(self) -> Usage:
        """Costs are None where prices or token counts are lacking, never zero."""
        cost = per_1000 = 0.0 if self.config.kind.free else None
        if self._priced_verdicts:
            cost = round(self.cost, 8)
            per_1000 = round(1000 * self._list_cost / self._priced_verdicts, 8)
        return Usage(
            calls=self.calls,
            input_tokens=self.input_tokens,
            cached_tokens=self.cached_tokens,
            output_tokens=self.output_tokens,
            cost=cost,
            cost_per_1000=per_1000,
            latency=round(median(self._latencies), 4) if self._latencies else None,
        )
