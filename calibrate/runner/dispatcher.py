"""Getting the replies that the store lacks, call by call."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from calibrate.core.errors import InputError
from calibrate.judges.chat.endpoints import likely_secrets
from calibrate.judges.config import CHAT_KINDS
from calibrate.judges.interface import (
    AccountError,
    CallError,
    FatalError,
    Json,
    ParsedReply,
    RejectedError,
    Sample,
    TransientError,
    UnreachableError,
)
from calibrate.runner.cost import Budget
from calibrate.runner.jobs import Job, Planned, Progress, ProgressCallback
from calibrate.runner.pacing import Pace, with_retries
from calibrate.runner.store import Store

# This many calls in a row without a reply, or a twentieth of all if more, is an outage.
_OUTAGE = 40
_SKIPS_BETWEEN_PAUSES = 200


@dataclass
class Shared:
    """What the judges of one run have in common."""

    store: Store
    jobs: Sequence[Job]
    budget: Budget | None
    progress: ProgressCallback
    paces: dict[str, Pace] = field(default_factory=dict)
    in_flight: set[str] = field(default_factory=set)
    errors: dict[str, str] = field(default_factory=dict)
    """Why a request got no reply, by its key. Never stored, so the next run asks again."""
    waiting: "dict[asyncio.Task[Any], Job]" = field(default_factory=dict)
    """Workers with no call in flight, which can be cancelled at no loss."""
    submitting: asyncio.Lock = field(default_factory=asyncio.Lock)

    def pace(self, job: Job) -> Pace:
        endpoint = job.judge.endpoint
        if endpoint not in self.paces:
            there = [other.config for other in self.jobs if other.judge.endpoint == endpoint]
            self.paces[endpoint] = Pace.shared_by(there)
        return self.paces[endpoint]

    def stop(self, job: Job, error: Exception) -> None:
        """Start no more calls for this judge, or for this account. Those in flight are kept."""
        account = (job.judge.endpoint, job.judge.account)
        for other in self.jobs:
            shares_account = (other.judge.endpoint, other.judge.account) == account
            if other is job or (shares_account and isinstance(error, AccountError)):
                other.stopped_by = other.stopped_by or error
        for worker, owner in self.waiting.items():
            if owner.stopped_by and worker is not asyncio.current_task():
                worker.cancel()


class Dispatcher:
    """One judge's calls for some rows."""

    def __init__(self, job: Job, rows: Sequence[Sample], shared: Shared) -> None:
        self._job = job
        self._rows = rows
        self._shared = shared
        self._pace = shared.pace(job)
        self._plan: Iterator[Planned] = job.plan(rows)
        self._total = job.count_calls(rows)
        self._done = 0
        self._failed_in_a_row = 0
        self._settings_work = False

    async def run(self) -> None:
        self._advance(0)
        # A judge that takes many requests at once computes them here, on all the cores.
        workers = self._pace.most if self._job.judge.batch_size == 1 else 1
        async with asyncio.TaskGroup() as group:
            for _ in range(min(workers, self._total)):
                group.create_task(self._work())

    async def _work(self) -> None:
        worker = asyncio.current_task()
        assert worker
        self._shared.waiting[worker] = self._job
        try:
            while not self._job.stopped_by and (due := await self._take()):
                try:
                    await self._ask(due, worker)
                except (CallError, InputError) as error:
                    self._note(error, due)
                finally:
                    self._shared.in_flight.difference_update(planned.key for planned in due)
        finally:
            del self._shared.waiting[worker]

    async def _take(self) -> list[Planned]:
        shared = self._shared
        due: list[Planned] = []
        skipped = 0
        await asyncio.sleep(0)
        for planned in self._plan:
            key = planned.key
            if key in shared.in_flight or key in shared.errors or shared.store.has(key):
                skipped += 1
                if skipped == _SKIPS_BETWEEN_PAUSES:
                    self._advance(skipped)
                    skipped = 0
                    await asyncio.sleep(0)
                continue
            shared.in_flight.add(key)
            due.append(planned)
            if len(due) == self._job.judge.batch_size:
                break
        if skipped:
            self._advance(skipped)
        return due

    async def _ask(self, due: list[Planned], worker: "asyncio.Task[Any]") -> None:
        job = self._job
        async with self._spending(due[0].request) as readings:
            replies = await with_retries(lambda: self._send(due, worker), job.config.retries)
            if readings is not None:
                readings.append(job.judge.read(due[0].request, replies[0], due[0].call.sample))
        job.new_replies += len(due)
        self._failed_in_a_row = 0
        self._advance(len(due))

    def _spending(self, request: Json) -> AbstractAsyncContextManager[list[ParsedReply] | None]:
        config, budget = self._job.config, self._shared.budget
        if budget and config.prices and config.kind in CHAT_KINDS:
            return budget.spending(request, config, config.prices)
        return nullcontext()

    async def _send(self, due: list[Planned], worker: "asyncio.Task[Any]") -> list[Json]:
        job, shared = self._job, self._shared
        ticket = await self._pace.enter()
        succeeded = throttled = False
        del shared.waiting[worker]
        try:
            started = time.perf_counter()
            replies = await job.judge.send([planned.request for planned in due])
            latency = (time.perf_counter() - started) / len(due)
            shared.store.put(zip((planned.key for planned in due), replies, strict=True), latency)
            succeeded = True
            return replies
        except TransientError as error:
            if job.stopped_by:
                raise CallError(str(error)) from None
            throttled = error.throttled
            raise
        finally:
            shared.waiting[worker] = job
            self._pace.leave(ticket, succeeded=succeeded, throttled=throttled)

    def _note(self, error: Exception, due: list[Planned]) -> None:
        if isinstance(error, FatalError | UnreachableError | InputError) or (
            isinstance(error, RejectedError) and not self._has_any_reply()
        ):
            self._shared.stop(self._job, error)
            return
        cause = str(error)
        for secret in self._secrets:
            cause = cause.replace(secret, "[key]")
        self._shared.errors.update((planned.key, cause) for planned in due)
        self._advance(len(due))
        if isinstance(error, TransientError | RejectedError):
            self._failed_in_a_row += 1
            if self._failed_in_a_row >= max(_OUTAGE, self._total // 20):
                outage = f"{self._failed_in_a_row} calls in a row got no reply. The last: {error}"
                self._shared.stop(self._job, FatalError(outage))

    @cached_property
    def _secrets(self) -> list[str]:
        """A chat judge knows its key and takes it out; a user's function may hold any."""
        config = self._job.config
        return likely_secrets(config.folder) if config.kind == "python" else []

    def _has_any_reply(self) -> bool:
        """If the same settings were accepted for another item, the fault lies with this one."""
        self._settings_work = self._settings_work or any(
            self._shared.store.has(planned.key) for planned in self._job.plan(self._rows)
        )
        return self._settings_work

    def _advance(self, calls: int) -> None:
        self._done += calls
        self._shared.progress(Progress(self._job.config.name, self._done, self._total))
