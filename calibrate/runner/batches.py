"""Getting replies through a provider's batch service, without ever paying twice.

A batch is written to the store before it is submitted. If the process dies, or the provider's
answer is lost, the next run finds the batch in the provider's list and does not submit it again.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, nullcontext
from typing import TypeVar

from filelock import AsyncFileLock

from calibrate.core.messages import message_of, msg
from calibrate.judges.interface import (
    BatchService,
    BatchState,
    CallError,
    FatalError,
    Json,
    NotRunError,
    QueueFullError,
    RejectedError,
    TransientError,
    UnreachableError,
)
from calibrate.runner.pacing import with_retries
from calibrate.runner.run_state import RunState, Workload
from calibrate.runner.store import lock_path

FIRST_POLL = 1.0
_LONGEST_POLL = 60.0
_CLOCK_SKEW = 600
_RESULTS_KEPT = 29 * 24 * 3600

T = TypeVar("T")


class BatchDispatcher:
    """Submits and collects the batches of one workload."""

    def __init__(self, workload: Workload, service: BatchService, state: RunState) -> None:
        self._client, self._requests = workload.client, workload.requests
        self._service = service
        self._state = state
        self._store = state.store
        self._unanswered: dict[str, CallError] = {}
        self.turned_away: tuple[QueueFullError, int] | None = None
        """The last batch for which the provider's queue had no room, and its size."""

    def due(self) -> Iterator[tuple[str, Json]]:
        """The requests that are not answered, at the provider, or failed in this run."""
        seen = set(self._unanswered)
        for key, request in self._requests():
            if not (key in seen or self._store.has(key) or self._store.batch_of(key)):
                seen.add(key)
                yield key, request

    async def collect(self) -> None:
        """Wait for the batches that hold any of these calls, and store their replies."""
        self._report()
        pause = FIRST_POLL
        numbers = self._open_batches()
        while running := [number for number in numbers if not await self._collect_one(number)]:
            if not self._state.options.wait:
                raise FatalError(msg("The batch service is still at work, for up to 24 hours."))
            numbers = running
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_POLL)

    @asynccontextmanager
    async def _exclusive(self) -> AsyncIterator[None]:
        """Another run must not take a batch that is being submitted for a lost one."""
        path = self._store.path
        across_processes = AsyncFileLock(lock_path(path, "batches")) if path else nullcontext()
        async with self._state.submitting, across_processes:
            yield

    def _open_batches(self) -> list[int]:
        numbers = (self._store.batch_of(key) for key, _ in self._requests())
        return sorted(set(filter(None, numbers)))

    async def submit(self, requests: Iterable[tuple[str, Json]]) -> int:
        """Submit them, split at the service's limits on one batch. Return how many were taken."""
        service, lines = self._service, dict[str, bytes]()
        size = taken = 0
        async with self._exclusive():
            try:
                for key, request in requests:
                    line = service.batch_line(key, request)
                    is_full = len(lines) == service.max_batch_requests
                    if is_full or size + len(line) > service.max_batch_bytes:
                        await self._submit(lines)
                        lines, size = {}, 0
                    lines[key] = line
                    size += len(line) + 1
                    taken += 1
                await self._submit(lines)
            except QueueFullError as error:
                self.turned_away = error, len(lines)
        return taken

    async def _submit(self, keyed_lines: dict[str, bytes]) -> None:
        if not keyed_lines:
            return
        lines = list(keyed_lines.values())
        mark = await self._retried(lambda: self._service.stage_batch(lines))
        number = self._store.add_batch(mark, keyed_lines)
        try:
            batch_id = await self._retried(lambda: self._create(lines, mark))
        except _UnconfirmedError as error:
            if not await self._find(number):
                raise FatalError(
                    msg(
                        "A batch may or may not have been accepted: {error} The next run looks "
                        "for it, and submits it only if it is not there.",
                        error=error,
                    )
                ) from None
        except CallError:
            self._store.release_batch(number)
            raise
        else:
            self._store.set_provider_id(number, batch_id)

    async def _create(self, lines: list[bytes], mark: str) -> str:
        try:
            return await self._service.create_batch(lines, mark)
        except TransientError as error:
            # Only a request that certainly had no effect is safe to send again.
            if isinstance(error, UnreachableError) or error.status == 429:
                raise
            raise _UnconfirmedError(message_of(error)) from None

    async def _find(self, number: int) -> str | None:
        mark, submitted_at, batch_id = self._store.batch(number)
        if batch_id:
            return batch_id
        since = submitted_at - _CLOCK_SKEW
        for candidate in await self._retried(lambda: self._service.find_batches(mark, since)):
            if not self._store.knows_batch(candidate):
                self._store.set_provider_id(number, candidate)
                return candidate
        return None

    async def _find_or_release(self, number: int) -> str | None:
        batch_id = await self._find(number)
        if batch_id is None:
            self._store.release_batch(number)
        return batch_id

    async def _collect_one(self, number: int) -> bool:
        """Whether the batch needs no more polling."""
        if not self._store.batched_keys(number, limit=1):
            return True
        async with self._exclusive():
            batch_id = await self._find_or_release(number)
        if batch_id is None:
            return True
        try:
            state = await self._retried(lambda: self._service.batch_state(batch_id))
            return state.ended and await self._retried(lambda: self._keep_results(number, state))
        except FatalError:
            if self._store.batch(number).submitted_at >= time.time() - _RESULTS_KEPT:
                raise
            self._store.release_batch(number)
            return True

    async def _keep_results(self, number: int, state: BatchState) -> bool:
        keys = self._store.batched_keys(number)
        if isinstance(state.failure, QueueFullError):
            self.turned_away = state.failure, len(keys)
            self._store.release_batch(number)
            return True
        unanswered: dict[str, CallError] = dict.fromkeys(keys, state.failure or NotRunError())
        replies: dict[str, Json] = {}
        foreign = ours = 0
        async for key, outcome in self._service.batch_results(state):
            if key not in keys:
                foreign += 1
                continue
            ours += 1
            if isinstance(outcome, CallError):
                unanswered[key] = outcome
            else:
                replies[key] = outcome
        if keys and foreign and not ours:
            self._store.unlink_provider_id(number)
            return False
        self._store.put(replies.items(), None, batch=True)
        self._store.release_batch(number)
        if replies:
            self._state.got_new_replies.add(self._client)
        self._unanswered |= {key: unanswered[key] for key in keys - replies.keys()}
        self._report()
        return True

    def raise_if_unfit(self) -> None:
        """Raise the error of a line that shows that no other would fare better."""
        if not self._unanswered:
            return
        errors = self._failed_lines().values()
        settings_work = any(self._store.has(key) for key, _ in self._requests())
        for error in errors:
            if isinstance(error, FatalError) or (
                isinstance(error, RejectedError) and not settings_work
            ):
                raise error

    def record_failed_lines(self) -> int:
        """A line that failed is a failed verdict. Return how many requests were never run."""
        errors = self._state.errors
        for key, error in self._failed_lines().items():
            if not isinstance(error, NotRunError):
                errors[key] = error
        return len({key for key, _ in self._requests() if not self._store.has(key)} - errors.keys())

    def _failed_lines(self) -> dict[str, CallError]:
        ours = (key for key, _ in self._requests() if key in self._unanswered)
        return {key: self._unanswered[key] for key in ours if not self._store.has(key)}

    def _report(self) -> None:
        stored = [self._store.has(key) for key, _ in self._requests()]
        self._state.report(self._client, sum(stored), len(stored))

    async def _retried(self, step: Callable[[], Awaitable[T]]) -> T:
        return await with_retries(step, self._client.config.retries)


class _UnconfirmedError(CallError):
    """The submission's answer was lost, so the batch may exist."""
