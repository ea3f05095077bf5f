"""Send a workload as batches, in waves that fit the budget and the provider's queue."""

import asyncio
import re
from collections.abc import Iterator

from calibrate.core.messages import msg
from calibrate.judges.interface import BatchService, FatalError, Json, QueueFullError
from calibrate.runner import batches
from calibrate.runner.batches import BatchDispatcher
from calibrate.runner.cost import estimate_request, price
from calibrate.runner.run_state import RunState, Workload

_STATED_LIMIT = re.compile(r"Limit: (\d[\d,]*)")
_SHARE_OF_LIMIT = 0.8
"""Our count of tokens is only an estimate."""


class Waves:
    """Where neither limit is near, all goes in the first wave."""

    def __init__(self, workload: Workload, service: BatchService, state: RunState) -> None:
        self._client, self._requests = workload.client, workload.requests
        self._config, self._state = workload.client.config, state
        self._batches = BatchDispatcher(workload, service, state)
        self._budget = state.budget if self._config.prices else None
        self._held: dict[str, float] = {}
        self._most_requests: int | None = None
        self._is_partial = False

    async def run(self) -> None:
        # What an earlier run submitted shows how large the next wave may be.
        await self._batches.collect()
        await self._make_room()
        if self._budget:
            for key, request in self._requests():
                if stored := self._state.store.get(key):
                    self._budget.measure(request, self._config, self._client.tokens(stored.reply))
        while True:
            was_empty = await self._send_wave()
            if await self._make_room():
                continue
            self._batches.raise_if_unfit()
            if not self._is_partial:
                break
            if was_empty and self._budget:
                await self._budget.wait_for_money()
        if not_run := self._batches.record_failed_lines():
            raise FatalError(
                msg(
                    "The batch service did not get to {not_run:,} requests, which cost nothing. "
                    "The next run submits only those.",
                    not_run=not_run,
                )
            )

    async def _send_wave(self) -> bool:
        """Submit a wave and collect it. Return whether it was empty."""
        self._state.queued[self._client.endpoint] += 1
        try:
            submitted = await self._batches.submit(self._next_wave())
            await self._batches.collect()
        finally:
            self._state.queued[self._client.endpoint] -= 1
            self._settle()
        return not submitted

    def _next_wave(self) -> Iterator[tuple[str, Json]]:
        self._is_partial = False
        for place, (key, request) in enumerate(self._batches.due()):
            if place == self._most_requests or not self._hold(key, request, place):
                self._is_partial = True
                return
            yield key, request

    def _hold(self, key: str, request: Json, place: int) -> bool:
        if self._budget and self._config.prices:
            cost = self._budget.batch_bound(request, self._config, self._config.prices, place)
            if not self._budget.hold(self._config, cost):
                return False
            self._held[key] = cost
        return True

    def _settle(self) -> None:
        """A request that is still at the provider counts with all that was set aside for it."""
        if not (self._held and self._budget and self._config.prices):
            return
        store = self._state.store
        for key, request in self._requests():
            if (held := self._held.pop(key, None)) is None:
                continue
            spent = held if store.batch_of(key) else 0.0
            if stored := store.get(key):
                tokens = self._client.tokens(stored.reply)
                used = self._budget.measure(request, self._config, tokens)
                spent = price(used, self._config.prices, batch=True)
            self._budget.settle(self._config, held, spent)

    async def _make_room(self) -> bool:
        """If the provider's queue turned a batch away, make the waves smaller and say so."""
        refusal, self._batches.turned_away = self._batches.turned_away, None
        if refusal is None:
            return False
        error, size = refusal
        is_shared = bool(self._state.queued[self._client.endpoint])
        while self._state.queued[self._client.endpoint]:
            await asyncio.sleep(batches.FIRST_POLL)
        if size == 1 and not is_shared:
            raise FatalError(
                msg(
                    "{error} Even one request does not fit. Wait for the account's other batches "
                    "to end, or leave out --batch.",
                    error=error,
                )
            )
        self._most_requests = max(min(size // 2, self._fitting_stated_limit(error) or size), 1)
        return True

    def _fitting_stated_limit(self, error: QueueFullError) -> int | None:
        if not (stated := _STATED_LIMIT.search(str(error))):
            return None
        room = int(stated[1].replace(",", "")) * _SHARE_OF_LIMIT
        for place, (_, request) in enumerate(self._batches.due()):
            room -= estimate_request(request, self._config).input_tokens
            if room < 0:
                return place or 1
        return None
