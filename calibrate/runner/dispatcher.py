"""Get the replies that the store lacks, call by call."""

import asyncio
import time
from typing import Any

from calibrate.core.errors import InputError
from calibrate.core.messages import message_of, msg
from calibrate.judges.interface import (
    CallError,
    FatalError,
    Json,
    RejectedError,
    TransientError,
    UnreachableError,
)
from calibrate.runner.pacing import with_retries
from calibrate.runner.run_state import RunState, Workload

# This many calls in a row without a reply, or a twentieth of all if more, is an outage.
_OUTAGE = 40
_SKIPS_BETWEEN_PAUSES = 200


class Dispatcher:
    """Sends one workload, within the run's limits."""

    def __init__(self, workload: Workload, state: RunState) -> None:
        self._client, self._requests = workload.client, workload.requests
        self._total = workload.count_requests()
        self._state = state
        self._limiter = state.limiters[self._client.endpoint]
        self._remaining = iter(self._requests())
        self._done = 0
        self._failed_in_a_row = 0
        self._settings_work = False

    async def run(self) -> None:
        self._advance(0)
        # A client that takes many requests at once computes them here, on all the cores.
        workers = self._limiter.maximum if self._client.batch_size == 1 else 1
        async with asyncio.TaskGroup() as group:
            for _ in range(min(workers, self._total)):
                group.create_task(self._work())

    async def _work(self) -> None:
        state, worker = self._state, asyncio.current_task()
        assert worker
        state.idle_workers[worker] = self._client
        try:
            while self._client not in state.stopped_by and (due := await self._take()):
                try:
                    await self._ask(due, worker)
                except (CallError, InputError) as error:
                    self._record_failure(error, due)
                finally:
                    state.in_flight.difference_update(due)
        finally:
            del state.idle_workers[worker]

    async def _take(self) -> dict[str, Json]:
        """The next requests to send together, by key."""
        state = self._state
        due: dict[str, Json] = {}
        skipped = 0
        await asyncio.sleep(0)
        for key, request in self._remaining:
            if key in state.in_flight or key in state.errors or state.store.has(key):
                skipped += 1
                if skipped == _SKIPS_BETWEEN_PAUSES:
                    self._advance(skipped)
                    skipped = 0
                    await asyncio.sleep(0)
                continue
            state.in_flight.add(key)
            due[key] = request
            if len(due) == self._client.batch_size:
                break
        if skipped:
            self._advance(skipped)
        return due

    async def _ask(self, due: dict[str, Json], worker: "asyncio.Task[Any]") -> None:
        config, budget = self._client.config, self._state.budget
        if budget and config.prices and config.kind.paid_by_token:
            [request] = due.values()
            async with budget.reserve(request, config, config.prices) as reported:
                [reply] = await with_retries(lambda: self._send(due, worker), config.retries)
                reported.append(self._client.tokens(reply))
        else:
            await with_retries(lambda: self._send(due, worker), config.retries)
        self._state.got_new_replies.add(self._client)
        self._failed_in_a_row = 0
        self._advance(len(due))

    async def _send(self, due: dict[str, Json], worker: "asyncio.Task[Any]") -> list[Json]:
        state = self._state
        ticket = await self._limiter.acquire()
        succeeded = throttled = False
        del state.idle_workers[worker]
        try:
            started = time.perf_counter()
            replies = await self._client.send(list(due.values()))
            latency = (time.perf_counter() - started) / len(due)
            state.store.put(zip(due, replies, strict=True), latency)
            succeeded = True
            return replies
        except TransientError as error:
            if self._client in state.stopped_by:
                raise CallError(message_of(error)) from None
            throttled = error.throttled
            raise
        finally:
            state.idle_workers[worker] = self._client
            self._limiter.release(ticket, succeeded=succeeded, throttled=throttled)

    def _record_failure(self, error: Exception, due: dict[str, Json]) -> None:
        if isinstance(error, FatalError | UnreachableError | InputError) or (
            isinstance(error, RejectedError) and not self._has_any_reply()
        ):
            self._state.stop(self._client, error)
            return
        self._state.errors.update(dict.fromkeys(due, error.with_traceback(None)))
        self._advance(len(due))
        if isinstance(error, TransientError | RejectedError):
            self._failed_in_a_row += 1
            if self._failed_in_a_row >= max(_OUTAGE, self._total // 20):
                outage = msg(
                    "{count} calls in a row got no reply. The last: {error}",
                    count=self._failed_in_a_row,
                    error=error,
                )
                self._state.stop(self._client, FatalError(outage))

    def _has_any_reply(self) -> bool:
        """If the same settings were accepted for another item, the fault lies with this one."""
        self._settings_work = self._settings_work or any(
            self._state.store.has(key) for key, _ in self._requests()
        )
        return self._settings_work

    def _advance(self, calls: int) -> None:
        self._done += calls
        self._state.report(self._client, self._done, self._total)
