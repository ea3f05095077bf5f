"""How fast one endpoint is called, and when a failed call is sent again."""

import asyncio
import random
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Self, TypeVar

from aiolimiter import AsyncLimiter
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_random_exponential

from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import TransientError

BACK_OFF = wait_random_exponential(multiplier=0.5, min=0.25, max=20)

T = TypeVar("T")


class Pace:
    """A limit on calls in flight that halves under throttling and creeps back as calls succeed."""

    def __init__(self, most: int, per_minute: float | None = None) -> None:
        self.most = most
        self.limit = float(most)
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

    async def enter(self) -> int:
        """Wait for a turn, first come first served. The ticket goes back to `leave`."""
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._admit()
        try:
            await turn
            if self._rate:
                await self._rate.acquire()
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.leave(self._cuts)
            raise
        return self._cuts

    def leave(self, ticket: int, *, succeeded: bool = False, throttled: bool = False) -> None:
        self._in_flight -= 1
        if succeeded:
            self.limit = min(self.limit + 1 / self.limit, self.most)
        # Calls that set out before the last cut say nothing about the new limit.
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
    # Nearly every call works at once, and setting up its retries would cost a tenth of its time.
    try:
        return await step()
    except TransientError as error:
        first_failure = [error]

    async def attempt() -> T:
        if first_failure:
            raise first_failure.pop()
        return await step()

    def used_up(state: RetryCallState) -> bool:
        return state.attempt_number > retries * (2 if _error(state).throttled else 1)

    retry = retry_if_exception_type(TransientError)
    return await AsyncRetrying(retry=retry, stop=used_up, wait=_pause, reraise=True)(attempt)


def _pause(state: RetryCallState) -> float:
    asked = _error(state).retry_after
    # The jitter keeps throttled calls from all coming back at one instant.
    return BACK_OFF(state) if asked is None else asked * random.uniform(1, 1.2)


def _error(state: RetryCallState) -> TransientError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, TransientError)
    return error
