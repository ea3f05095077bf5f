"""Samples in, verdict rows out, by way of the reply store.

`ask` only fills the store, and `read` only reads it. So a first run, a resumed one and a rerun all
give the same rows.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import date

from calibrate.core.errors import InputError
from calibrate.core.messages import message_of, quoting_data
from calibrate.core.records import JudgeProfile
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import (
    CallError,
    Client,
    Json,
    OutageError,
    ParsedReply,
    RejectedError,
    Sample,
)
from calibrate.judges.registry import build_judge, profile_of
from calibrate.runner.calls import plan_calls, plan_requests
from calibrate.runner.cost import UsageCounter
from calibrate.runner.reply_summary import ReplySummary
from calibrate.runner.run_state import RunOptions, Workload
from calibrate.runner.session import Session
from calibrate.runner.store import Store


class Runner(Session):
    """A session of judges, known by name, for one chunk of samples after another."""

    def __init__(
        self, configs: Sequence[JudgeConfig], store: Store, options: RunOptions | None = None
    ) -> None:
        self._judges = {config.name: build_judge(config) for config in configs}
        # Taken now: a file that is edited while the run lasts is not what was tested.
        self._profiles = {each.name: profile_of(each, self._judges[each.name]) for each in configs}
        self._summaries = {config.name: ReplySummary(UsageCounter(config)) for config in configs}
        self._retirements_asked: set[tuple[str, str]] = set()
        clients = [judge.client for judge in self._judges.values()]
        super().__init__(clients, store, options or RunOptions())

    def needs_calls(self, name: str, rows: Sequence[Sample]) -> bool:
        return self._needs_calls(self._workload(name, rows))

    def check_ready(self, rows: Sequence[Sample]) -> None:
        """Raise `InputError` if a judge with calls to make lacks a key, a package or a price."""
        self._check_ready([self._workload(name, rows) for name in self._judges])

    def ask(self, rows: Sequence[Sample], names: Collection[str] | None = None) -> None:
        """Get the replies that the store lacks, for these judges or for all."""
        self.fetch(self.workloads(rows, self._judges if names is None else names))

    def workloads(self, rows: Sequence[Sample], names: Collection[str]) -> list[Workload]:
        return [self._workload(name, rows) for name in self._judges if name in names]

    def part(self, prefix: str) -> "Runner":
        """The judges whose names begin so, known by the rest, within this session's limits."""
        names = {
            name.removeprefix(prefix): name for name in self._judges if name.startswith(prefix)
        }
        part = copy(self)
        part._judges = {own: self._judges[name] for own, name in names.items()}
        part._summaries = {own: self._summaries[name] for own, name in names.items()}
        part._profiles = {own: replace(self._profiles[n], name=own) for own, n in names.items()}
        return part

    def is_stopped(self, name: str) -> bool:
        return self._judges[name].client in self._state.stopped_by

    def read(self, name: str, rows: Sequence[Sample], *, count: bool = True) -> Iterator[Json]:
        """One judge's verdict rows from the store. With `count`, they go into its profile."""
        judge, summary = self._judges[name], self._summaries[name]
        counted: set[int] = set()
        for call, key, request in plan_requests(judge, rows, self._state.options.round):
            stored = self._state.store.get(key)
            if stored is None:
                cause = self._state.why_no_reply(key)
                parsed = ParsedReply(failure="error", explanation=cause)
            else:
                parsed = judge.read(request, stored.reply, call.sample)
            if count:
                summary.add(parsed)
            if count and stored:
                if call.fault is None:  # Planting faults later must not make old verdicts newer.
                    summary.add_time(stored.received_at)
                if call.probe is None:
                    summary.usage.add_verdict(parsed.tokens)
                if hash(key) not in counted:
                    counted.add(hash(key))
                    summary.usage.add_reply(parsed.tokens, stored.latency, batch=stored.batch)
            yield call.to_row(name, parsed)

    def outages(self, name: str, rows: Sequence[Sample]) -> dict[int, str]:
        """The places, among the rows of `read`, of calls that the server may answer next time."""
        if not self._state.errors:
            return {}
        workload, store = self._workload(name, rows), self._state.store
        errors = {
            place: self._state.errors[key]
            for place, (key, _) in enumerate(workload.requests())
            if key in self._state.errors and not store.has(key)
        }
        passing: tuple[type[CallError], ...] = (OutageError,)
        is_unclear = any(isinstance(error, RejectedError) for error in errors.values())
        if is_unclear and not self._loop.run(self._still_answers(workload)):
            passing += (RejectedError,)
        return {
            place: message_of(error)
            for place, error in errors.items()
            if isinstance(error, passing)
        }

    def why_no_reply(self, key: str) -> str:
        return self._state.why_no_reply(key)

    def profile(self, name: str) -> JudgeProfile:
        """The judge's profile, with the usage and warnings of all that was read so far."""
        summary = self._summaries[name]
        times = summary.asked_between
        return replace(
            self._profiles[name],
            usage=summary.usage.total(),
            asked_on=date.fromtimestamp(times[0]).isoformat() if times else None,
            asked_between=times,
            retires_on=self._retirement(self._judges[name].client),
            warnings=tuple(map(quoting_data, summary.warnings_about(name))),
            answered_by=tuple(sorted(summary.models)),
        )

    def _workload(self, name: str, rows: Sequence[Sample]) -> Workload:
        judge = self._judges[name]

        def requests() -> Iterator[tuple[str, Json]]:
            for _, key, request in plan_requests(judge, rows, self._state.options.round):
                yield key, request

        return Workload(
            judge.client,
            requests,
            lambda: sum(1 for _ in plan_calls(judge.config, rows, judge.rubric)),
        )

    def _retirement(self, client: Client) -> str | None:
        model, setting = (client.endpoint, client.config.model_id), client.config.check_retirement
        known = self._state.store.retirement(*model)
        day = known[0] if known else None
        wanted = client.states_retirement if setting is None else setting
        is_due = client in self._state.got_new_replies or not known
        if wanted and is_due and model not in self._retirements_asked:
            self._retirements_asked.add(model)
            with suppress(CallError, InputError):
                day = self._loop.run(client.retirement())
            self._state.store.set_retirement(*model, day)
        return day
