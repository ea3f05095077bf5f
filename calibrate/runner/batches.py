"""Getting replies through a provider's batch service, without ever paying twice.

A batch is written to the store before it is submitted. If the process dies, or the provider's
answer is lost, the next run finds the batch in the provider's list and does not submit it again.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext
from typing import TypeVar

from filelock import AsyncFileLock

from calibrate.judges.chat.judge import BatchState, ChatJudge, NotRunError
from calibrate.judges.interface import (
    CallError,
    FatalError,
    Json,
    RejectedError,
    Sample,
    TransientError,
    UnreachableError,
)
from calibrate.runner.cost import BudgetError
from calibrate.runner.dispatcher import Shared
from calibrate.runner.jobs import Job, Progress
from calibrate.runner.pacing import with_retries
from calibrate.runner.store import lock_path

FIRST_POLL = 1.0
_LONGEST_POLL = 60.0
_CLOCK_SKEW = 600
_RESULTS_KEPT = 29 * 24 * 3600

T = TypeVar("T")


class Batching:
    """One judge's batches for some rows."""

    def __init__(
        self, job: Job, judge: ChatJudge, rows: Sequence[Sample], shared: Shared, *, wait: bool
    ) -> None:
        self._job = job
        self._judge = judge
        self._rows = rows
        self._shared = shared
        self._store = shared.store
        self._wait = wait
        self._unanswered: dict[str, CallError] = {}

    async def run(self) -> None:
        """Submit what is neither answered nor submitted, and collect it all."""
        over_budget = None
        async with self._alone():
            for number in self._open_batches():
                await self._find_if_lost(number)
            try:
                await self._submit_due()
            except BudgetError as error:
                over_budget = error
        await self.collect()
        not_run = self._note_failed_lines()
        if over_budget:
            raise over_budget
        if not_run:
            raise FatalError(
                f"The batch service did not get to {not_run:,} requests, which cost nothing. "
                "The next run submits only those."
            )

    async def collect(self) -> None:
        """Wait for the batches that hold any of these calls, and store their replies."""
        self._report()
        pause = FIRST_POLL
        numbers = self._open_batches()
        while running := [number for number in numbers if not await self._collect_one(number)]:
            if not self._wait:
                raise FatalError("The batch service is still at work, for up to 24 hours.")
            numbers = running
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_POLL)

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[None]:
        """Another run must not take a batch that is being submitted for a lost one."""
        path = self._store.path
        across_processes = AsyncFileLock(lock_path(path, "batches")) if path else nullcontext()
        async with self._shared.submitting, across_processes:
            yield

    def _open_batches(self) -> list[int]:
        numbers = (self._batch_of(planned.key) for planned in self._job.plan(self._rows))
        return sorted(set(filter(None, numbers)))

    def _batch_of(self, key: str) -> int | None:
        found = self._store.execute("SELECT batch FROM batched WHERE key = ?", key)
        return found[0][0] if found else None

    async def _submit_due(self) -> None:
        judge, config, budget = self._judge, self._job.config, self._shared.budget
        lines: dict[str, bytes] = {}
        size = 0
        for _, request, key in self._job.plan(self._rows):
            if key in lines or self._store.has(key) or self._batch_of(key):
                continue
            line = judge.batch_line(key, request)
            if len(lines) == judge.most_batch_requests or size + len(line) > judge.most_batch_bytes:
                await self._submit(lines)
                lines, size = {}, 0
            if budget and config.prices:
                try:
                    budget.commit(request, config, config.prices)
                except BudgetError:
                    await self._submit(lines)
                    raise
            lines[key] = line
            size += len(line) + 1
        await self._submit(lines)

    async def _submit(self, keyed_lines: dict[str, bytes]) -> None:
        if not keyed_lines:
            return
        lines = list(keyed_lines.values())
        mark = await self._retried(lambda: self._judge.stage_batch(lines))
        with self._store.transaction():
            self._store.execute("INSERT INTO batches VALUES (NULL, ?, ?, NULL)", mark, time.time())
            [(number,)] = self._store.execute("SELECT last_insert_rowid()")
            for key in keyed_lines:
                self._store.execute("INSERT INTO batched VALUES (?, ?)", key, number)
        try:
            batch_id = await self._retried(lambda: self._create(lines, mark))
        except _UnsureError as error:
            if not await self._find(number):
                raise FatalError(
                    f"A batch may or may not have been accepted: {error} The next run looks for "
                    "it, and submits it only if it is not there."
                ) from None
        except CallError:
            self._release(number)
            raise
        else:
            self._name(number, batch_id)

    async def _create(self, lines: list[bytes], mark: str) -> str:
        try:
            return await self._judge.create_batch(lines, mark)
        except TransientError as error:
            # Only a request that plainly never took effect is safe to send again.
            if isinstance(error, UnreachableError) or error.status == 429:
                raise
            raise _UnsureError(str(error)) from None

    async def _find(self, number: int) -> str | None:
        statement = "SELECT mark, submitted_at, provider_id FROM batches WHERE number = ?"
        [(mark, submitted_at, batch_id)] = self._store.execute(statement, number)
        if batch_id:
            return str(batch_id)
        since = submitted_at - _CLOCK_SKEW
        for candidate in await self._retried(lambda: self._judge.find_batches(mark, since)):
            if not self._store.execute("SELECT 1 FROM batches WHERE provider_id = ?", candidate):
                self._name(number, candidate)
                return candidate
        return None

    async def _find_if_lost(self, number: int) -> str | None:
        batch_id = await self._find(number)
        if batch_id is None:
            self._release(number)
        return batch_id

    async def _collect_one(self, number: int) -> bool:
        """Whether the batch is done with."""
        if not self._store.execute("SELECT 1 FROM batched WHERE batch = ? LIMIT 1", number):
            return True
        async with self._alone():
            batch_id = await self._find_if_lost(number)
        if batch_id is None:
            return True
        try:
            state = await self._retried(lambda: self._judge.batch_state(batch_id))
            return state.ended and await self._retried(lambda: self._keep_results(number, state))
        except FatalError:
            statement = "SELECT 1 FROM batches WHERE number = ? AND submitted_at < ?"
            if not self._store.execute(statement, number, time.time() - _RESULTS_KEPT):
                raise
            self._release(number)
            return True

    async def _keep_results(self, number: int, state: BatchState) -> bool:
        statement = "SELECT key FROM batched WHERE batch = ?"
        keys = {key for (key,) in self._store.execute(statement, number)}
        absent = FatalError(f'The batch failed: "{state.failure}"') if state.failure else None
        unanswered: dict[str, CallError] = dict.fromkeys(keys, absent or NotRunError())
        replies: dict[str, Json] = {}
        strangers = ours = 0
        async for key, outcome in self._judge.batch_results(state):
            if key not in keys:
                strangers += 1
                continue
            ours += 1
            if isinstance(outcome, CallError):
                unanswered[key] = outcome
            else:
                replies[key] = outcome
        if keys and strangers and not ours:
            # It only looked like ours. Its id stays known, so the search goes on past it.
            with self._store.transaction():
                copy = "INSERT INTO batches SELECT NULL, mark, submitted_at, provider_id"
                self._store.execute(f"{copy} FROM batches WHERE number = ?", number)
                self._name(number, None)
            return False
        self._store.put(replies.items(), None, batch=True)
        self._release(number)
        self._job.new_replies += len(replies)
        self._unanswered |= {key: unanswered[key] for key in keys - replies.keys()}
        self._report()
        return True

    def _note_failed_lines(self) -> int:
        """A line that failed is a failed verdict. Return how many requests were never run."""
        missing = [p.key for p in self._job.plan(self._rows) if not self._store.has(p.key)]
        errors = {key: self._unanswered[key] for key in missing if key in self._unanswered}
        settings_work = len(missing) < self._job.count_calls(self._rows)
        for error in errors.values():
            if isinstance(error, FatalError) or (
                isinstance(error, RejectedError) and not settings_work
            ):
                raise error
        self._shared.errors.update(
            (key, str(error)) for key, error in errors.items() if not isinstance(error, NotRunError)
        )
        return len(set(missing) - self._shared.errors.keys())

    def _name(self, number: int, batch_id: str | None) -> None:
        self._store.execute("UPDATE batches SET provider_id = ? WHERE number = ?", batch_id, number)

    def _release(self, number: int) -> None:
        self._store.execute("DELETE FROM batched WHERE batch = ?", number)

    def _report(self) -> None:
        stored = [self._store.has(planned.key) for planned in self._job.plan(self._rows)]
        self._shared.progress(Progress(self._job.config.name, sum(stored), len(stored)))

    async def _retried(self, step: Callable[[], Awaitable[T]]) -> T:
        return await with_retries(step, self._job.config.retries)


class _UnsureError(CallError):
    """The submission's answer was lost, so the batch may exist."""
