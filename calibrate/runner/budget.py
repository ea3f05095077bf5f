"""Hold a run to its budget. Money is set aside for calls while their real cost is unknown."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from calibrate.core.messages import msg
from calibrate.judges.config import JudgeConfig, Prices
from calibrate.judges.interface import FatalError, Json, Tokens
from calibrate.runner.cost import CACHE_WRITE_FACTOR, estimate_request, price

_LONGEST_POSSIBLE_REPLY = 128_000
_MARGIN = 2
_WAVE_GROWTH = 20
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")


class BudgetError(FatalError):
    """The next call would cost more than is left."""


@dataclass
class _Measured:
    """The most that one judge's replies have used."""

    replies: int = 0
    output_tokens: int = 0
    input_ratio: float = 0.0
    """Input tokens, over their estimate."""

    def likely(self, guess: Tokens) -> Tokens:
        if not self.replies:
            return Tokens(guess.input_tokens, max(guess.output_tokens, self.output_tokens))
        return Tokens(round(guess.input_tokens * self.input_ratio), self.output_tokens)


class SpendingLimit:
    """A limit on what one run spends."""

    def __init__(self, limit: float, spent: float = 0.0) -> None:
        self.limit = limit
        self.spent = spent
        self._held = 0.0
        self._in_flight: Counter[str] = Counter()
        self._measured: defaultdict[str, _Measured] = defaultdict(_Measured)
        self._settled = asyncio.Event()

    def expect(self, config: JudgeConfig, output_tokens: int) -> None:
        """Set aside this much for each reply at least, where replies are longer than a verdict."""
        self._measured[config.name].output_tokens = output_tokens

    def measure(self, request: Json, config: JudgeConfig, reported: Tokens) -> Tokens:
        """Learn from a reply. Return what it used, or the estimate if the server did not say."""
        guess, measured = estimate_request(request, config), self._measured[config.name]
        used = reported if reported.input_tokens else guess
        measured.replies += 1
        measured.output_tokens = max(measured.output_tokens, used.output_tokens)
        measured.input_ratio = max(measured.input_ratio, used.input_tokens / guess.input_tokens)
        return used

    @asynccontextmanager
    async def reserve(
        self, request: Json, config: JudgeConfig, prices: Prices
    ) -> AsyncIterator[list[Tokens]]:
        """Wait until there is money for a call. The caller adds the reply's tokens to the list."""
        guess, measured = estimate_request(request, config), self._measured[config.name]
        while True:
            cost = price(measured.likely(guess), prices)
            # A judge's first call goes alone: only its reply shows what the model really uses.
            if (measured.replies or not self._in_flight[config.name]) and self.hold(config, cost):
                break
            await self.wait_for_money()
        reported: list[Tokens] = []
        try:
            yield reported
        finally:
            used = (self.measure(request, config, tokens) for tokens in reported)
            self.settle(config, cost, sum(price(tokens, prices) for tokens in used))

    def batch_bound(self, request: Json, config: JudgeConfig, prices: Prices, place: int) -> float:
        """What to set aside for the request at this place of a wave, which cannot be called back.

        That is the judge's `max_tokens`, if it has one. Otherwise it is twice the longest reply so
        far, which is trusted only for a wave that is not far larger than the replies seen.
        """
        guess, measured = estimate_request(request, config), self._measured[config.name]
        limits = (request.get(name) for name in _LIMIT_FIELDS)
        output = next((n for n in limits if isinstance(n, int)), _LONGEST_POSSIBLE_REPLY)
        if not config.max_tokens and place < max(_WAVE_GROWTH * measured.replies, 1):
            # The first of a wave needs no margin, as with a call that goes alone.
            output = min(output, measured.likely(guess).output_tokens * (_MARGIN if place else 1))
        input_ratio = measured.input_ratio * CACHE_WRITE_FACTOR or _MARGIN
        most = Tokens(round(guess.input_tokens * input_ratio), max(output, measured.output_tokens))
        return price(most, prices, batch=True)

    def hold(self, config: JudgeConfig, cost: float) -> bool:
        """Set money aside for one call, if there is enough."""
        if self.spent + self._held + cost > self.limit * (1 + 1e-9):
            return False
        self._held += cost
        self._in_flight[config.name] += 1
        return True

    def settle(self, config: JudgeConfig, held: float, spent: float) -> None:
        """End one `hold`."""
        self._held -= held
        self._in_flight[config.name] -= 1
        self.spent += spent
        self._settled.set()

    async def wait_for_money(self) -> None:
        """Wait for a call to be settled, or raise `BudgetError` if there is none to wait for."""
        if not self._in_flight.total():
            raise BudgetError(
                msg("The next call would pass this run's budget of {limit:g}.", limit=self.limit)
            )
        self._settled.clear()
        await self._settled.wait()
