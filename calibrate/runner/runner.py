"""Samples in, verdict rows out, by way of the reply store.

Asking only fills the store, and verdicts are only ever read from it. So a first run, a resumed
one and a rerun all give the same rows.
"""

import asyncio
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Self

from calibrate.core.errors import InputError, StoppedError
from calibrate.core.records import JudgeProfile, Usage
from calibrate.judges.chat.judge import ChatJudge
from calibrate.judges.config import CHAT_KINDS, JudgeConfig
from calibrate.judges.interface import CallError, ParsedReply, Sample
from calibrate.runner.background import BackgroundLoop, fewer_collections
from calibrate.runner.batches import Batching
from calibrate.runner.cost import Budget
from calibrate.runner.dispatcher import Dispatcher, Shared
from calibrate.runner.jobs import Job, ProgressCallback, Seen
from calibrate.runner.reply_warnings import warnings_about
from calibrate.runner.store import Store

RESUME = "Every reply so far is kept, and the same command resumes."

Row = dict[str, Any]


@dataclass(frozen=True)
class RunOptions:
    round: str | None = None
    """Ask afresh under this name; replies of other rounds are kept and not used."""
    budget: float | None = None
    """The most to spend, in the currency of the judges' prices."""
    batch: bool = False
    wait: bool = True
    """Wait for batches to end. Otherwise `StoppedError` is raised while one is running."""
    progress: ProgressCallback | None = None


class Runner:
    """Runs judges on one chunk of samples after another, with connections and limits kept.

    with Store(path) as store, Runner(configs, store) as runner:
        for chunk in chunks:
            rows = runner.judge(chunk)
    """

    def __init__(
        self, configs: Sequence[JudgeConfig], store: Store, options: RunOptions | None = None
    ) -> None:
        self._options = options = options or RunOptions()
        self._store = store
        self._jobs = {config.name: Job(config, options.round) for config in configs}
        self._ready: set[str] = set()
        self._retirements_asked: set[tuple[str, str]] = set()
        self._shared = Shared(
            store,
            list(self._jobs.values()),
            None if options.budget is None else Budget(options.budget),
            options.progress or (lambda _: None),
        )

    def __enter__(self) -> Self:
        self._loop = BackgroundLoop()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            for job in self._jobs.values():
                self._loop.run(job.judge.close())
        finally:
            self._loop.close()

    def judge(self, rows: Sequence[Sample]) -> list[Row]:
        """Every judge's verdict rows for these samples, or `StoppedError`."""
        self._shared.errors.clear()
        self.ask(rows)
        self.raise_if_stopped()
        return [row for name in self._jobs for row in self.read(name, rows)]

    def needs_calls(self, name: str, rows: Sequence[Sample]) -> bool:
        return not all(self._store.has(planned.key) for planned in self._jobs[name].plan(rows))

    def check_ready(self, rows: Sequence[Sample], names: Collection[str] | None = None) -> None:
        """Raise `InputError` if a judge with calls to make lacks a key, a package or a price."""
        for job in self._chosen(names):
            config = job.config
            if config.name in self._ready or not self.needs_calls(config.name, rows):
                continue
            job.judge.check_ready()
            if self._shared.budget and config.kind in CHAT_KINDS and not config.prices:
                raise InputError(
                    f"A budget needs prices, and judge '{config.name}' has none. Give what a "
                    "million tokens cost, as in 'prices: {input: 0.5, output: 2}'."
                )
            self._ready.add(config.name)

    def ask(self, rows: Sequence[Sample], names: Collection[str] | None = None) -> None:
        """Get the replies that the store lacks. A judge that must stop leaves the rest running."""
        self.check_ready(rows, names)
        try:
            with fewer_collections():
                self._loop.run(self._ask_all(self._chosen(names), rows))
        except KeyboardInterrupt:
            raise StoppedError(f"interrupted. {RESUME}") from None

    def is_stopped(self, name: str) -> bool:
        return self._jobs[name].stopped_by is not None

    def raise_if_stopped(self) -> None:
        """One message for each cause, however many judges it stopped."""
        causes: dict[str, list[str]] = {}
        for name, job in self._jobs.items():
            if isinstance(job.stopped_by, InputError):
                raise job.stopped_by
            if job.stopped_by:
                causes.setdefault(f"at {job.judge.endpoint}: {job.stopped_by}", []).append(name)
        lines = [
            f"judge '{names[0]}'{f' and {len(names) - 1} more' if names[1:] else ''} {cause}"
            for cause, names in causes.items()
        ]
        if lines:
            raise StoppedError("\n".join([*lines, RESUME]))

    def read(self, name: str, rows: Sequence[Sample], *, count: bool = True) -> Iterator[Row]:
        """One judge's verdict rows from the store. With `count`, they go into its profile."""
        job = self._jobs[name]
        counted: set[int] = set()
        for call, request, key in job.plan(rows):
            stored = self._store.get(key)
            if stored is None:
                cause = self._shared.errors.get(key, "No reply arrived.")
                reading = ParsedReply(failure="error", explanation=cause)
            else:
                reading = job.judge.read(request, stored.reply, call.sample)
            if count:
                _note_reading(job.seen, reading)
            if count and stored:
                job.seen.oldest = min(job.seen.oldest or stored.received_at, stored.received_at)
                if call.probe is None:
                    job.seen.usage.add_verdict(reading)
                if hash(key) not in counted:
                    counted.add(hash(key))
                    job.seen.usage.add_reply(reading, stored.latency, batch=stored.batch)
            yield call.to_row(name, reading)

    def profile(self, name: str) -> JudgeProfile:
        """The judge's profile, with the usage and warnings of all that was read so far."""
        job = self._jobs[name]
        return replace(
            job.profile,
            usage=Usage(**job.seen.usage.to_json()),
            asked_on=date.fromtimestamp(job.seen.oldest).isoformat() if job.seen.oldest else None,
            retires_on=self._retirement(job),
            warnings=warnings_about(name, job.seen),
            answered_by=tuple(sorted(job.seen.models)),
        )

    def _chosen(self, names: Collection[str] | None) -> list[Job]:
        return [job for name, job in self._jobs.items() if names is None or name in names]

    async def _ask_all(self, jobs: list[Job], rows: Sequence[Sample]) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for job in jobs:
                    if not job.stopped_by:
                        group.create_task(self._ask_one(job, rows))
        except ExceptionGroup as errors:
            # Whatever gets here, such as a full disk, has stopped every judge alike.
            first: Exception = errors
            while isinstance(first, ExceptionGroup):
                first = first.exceptions[0]
            raise first from first.__cause__

    async def _ask_one(self, job: Job, rows: Sequence[Sample]) -> None:
        if isinstance(job.judge, ChatJudge):
            batching = Batching(job, job.judge, rows, self._shared, wait=self._options.wait)
            try:
                if self._options.batch:
                    await batching.run()
                    return
                # What an earlier run submitted is paid for already.
                if self._store.execute("SELECT 1 FROM batched LIMIT 1"):
                    await batching.collect()
            except CallError as error:
                self._shared.stop(job, error)
                return
        await Dispatcher(job, rows, self._shared).run()

    def _retirement(self, job: Job) -> str | None:
        judge, asked_for = job.judge, job.config.check_retirement
        if not isinstance(judge, ChatJudge):
            return None
        model = job.config.model_id
        known = self._store.retirement(judge.endpoint, model)
        day = known[0] if known else None
        wanted = judge.server.is_providers_own if asked_for is None else asked_for
        is_due = job.new_replies or not known
        if wanted and is_due and (judge.endpoint, model) not in self._retirements_asked:
            self._retirements_asked.add((judge.endpoint, model))
            with suppress(CallError, InputError):
                day = self._loop.run(judge.retirement())
            self._store.set_retirement(judge.endpoint, model, day)
        return day


def _note_reading(seen: Seen, reading: ParsedReply) -> None:
    if reading.model:
        seen.models[reading.model] += 1
    if reading.warning:
        seen.warnings[reading.warning] += 1
    if reading.failure:
        so_far, cause = seen.failures.get(reading.failure, (0, reading.explanation or ""))
        seen.failures[reading.failure] = (so_far + 1, cause)
