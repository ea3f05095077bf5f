"""How fast one endpoint is called, and when a failed call is sent again."""

import asyncio
import random
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Self, TypeVar

from aiolimiter import AsyncLimiter

from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import TransientError

MIN_BACK_OFF = 0.25
MAX_BACK_OFF = 20.0

T = TypeVar("T")


class ConcurrencyLimiter:
    """A limit on calls in flight that halves on throttling and grows slowly as calls succeed."""

    def __init__(self, maximum: int, per_minute: float | None = None) -> None:
        self.maximum = maximum
        self.limit = float(maximum)
        self._in_flight = 0
        self._cuts = 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        # One at a time, evenly: providers enforce a minute's limit over much shorter spans.
        self._rate = AsyncLimiter(1, 60 / per_minute) if per_minute else None

    @classmethod
    def shared_by(cls, configs: Sequence[JudgeConfig]) -> Self:
        """The strictest of the limits that these judges set."""
        chosen = [config for config in configs if "concurrency" in config.model_fields_set]
        rates: Iterable[float] = filter(None, (config.requests_per_minute for config in configs))
        return cls(
            min(config.concurrency for config in chosen or configs), min(rates, default=None)
        )

    async def acquire(self) -> int:
        """Wait for a turn, first come first served. The ticket goes back to `release`."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
            if self._rate:
                await self._rate.acquire()
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.release(self._cuts)
            raise
        return self._cuts

    def release(self, ticket: int, *, succeeded: bool = False, throttled: bool = False) -> None:
        self._in_flight -= 1
        if succeeded:
            self.limit = min(self.limit + 1 / self.limit, self.maximum)
        # Calls that started before the last cut say nothing about the new limit.
        elif throttled and ticket == self._cuts:
            self.limit = max(self.limit / 2, 1)
            self._cuts += 1
        self._admit()

    def _admit(self) -> None:
        while self._waiting and self._in_flight < int(self.limit):
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._in_flight += 1
                turn.set_result(None)


async def with_retries(step: Callable[[], Awaitable[T]], retries: int) -> T:
    """The outcome of `step`. Throttling is no fault of a call, so it gets twice the retries."""
    attempt = 0
    while True:
        attempt += 1
        try:
            return await step()
        except TransientError as error:
            if attempt > retries * (2 if error.throttled else 1):
                raise
            pause = _pause(attempt, error.retry_after)
        await asyncio.sleep(pause)


def _pause(attempt: int, retry_after: float | None) -> float:
    """Exponential back-off. The jitter keeps throttled calls from all coming back at once."""
    if retry_after is not None:
        return retry_after * random.uniform(1, 1.2)
    return random.uniform(MIN_BACK_OFF, min(MIN_BACK_OFF * 2**attempt, MAX_BACK_OFF))
