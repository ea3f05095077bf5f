"""Fill the reply store through any clients, within one budget. It knows no rubric or verdict."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Self

from calibrate.core.errors import InputError, StoppedError
from calibrate.core.messages import joined, message_of, msg
from calibrate.judges.interface import CallError, Client, Tokens
from calibrate.runner.background import BackgroundLoop, fewer_collections
from calibrate.runner.batches import BatchDispatcher
from calibrate.runner.dispatcher import Dispatcher
from calibrate.runner.pacing import with_retries
from calibrate.runner.run_state import RunOptions, RunState, Workload
from calibrate.runner.store import Store
from calibrate.runner.waves import Waves

RESUME = msg("Every reply so far is kept, and the same command resumes.")


class Session:
    """A context manager that keeps connections and limits from one `fetch` to the next."""

    def __init__(self, clients: Sequence[Client], store: Store, options: RunOptions) -> None:
        self._state = RunState(clients, store, options)
        self._ready: set[Client] = set()

    def __enter__(self) -> Self:
        self._loop = BackgroundLoop()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            for client in self._state.clients:
                self._loop.run(client.close())
        finally:
            self._loop.close()

    def fetch(self, workloads: Sequence[Workload]) -> None:
        """Get the replies that the store lacks. A client that must stop leaves the rest running."""
        self._check_ready(workloads)
        try:
            with fewer_collections():
                self._loop.run(self._fetch_all(workloads))
            self._state.store.save()
        except KeyboardInterrupt:
            raise StoppedError(msg("interrupted. {resume}", resume=RESUME)) from None

    @property
    def made_calls(self) -> bool:
        return bool(self._state.got_new_replies or self._state.errors)

    @property
    def spent(self) -> float:
        """How much of the budget is gone, for the `RunOptions.spent` of a later session."""
        return self._state.budget.spent if self._state.budget else 0.0

    def raise_if_stopped(self) -> None:
        """One message for each cause, however many clients it stopped."""
        causes: dict[tuple[str, str], list[str]] = {}
        for client in self._state.clients:
            error = self._state.stopped_by.get(client)
            if isinstance(error, InputError):
                raise error
            if error:
                cause = client.endpoint, message_of(error)
                causes.setdefault(cause, []).append(client.config.name)
        lines = [self._stop_line(names, *cause) for cause, names in causes.items()]
        if lines:
            raise StoppedError(joined(*lines, RESUME, by="\n"))

    def _stop_line(self, names: Sequence[str], endpoint: str, cause: str) -> str:
        said = {"name": names[0], "endpoint": endpoint, "cause": cause}
        if others := len(names) - 1:
            return msg(
                "judge '{name}' and {others} more at {endpoint}: {cause}", others=others, **said
            )
        return msg("judge '{name}' at {endpoint}: {cause}", **said)

    def _needs_calls(self, workload: Workload) -> bool:
        return not all(self._state.store.has(key) for key, _ in workload.requests())

    def _check_ready(self, workloads: Sequence[Workload]) -> None:
        for workload in workloads:
            client, config = workload.client, workload.client.config
            if client in self._ready or not self._needs_calls(workload):
                continue
            client.check_ready()
            if self._state.budget and config.kind.paid_by_token and not config.prices:
                raise InputError(
                    msg(
                        "A budget needs prices, and judge '{name}' has none. Give what a million "
                        "tokens cost, as in 'prices: {{input: 0.5, output: 2}}'.",
                        name=config.name,
                    )
                )
            self._ready.add(client)

    async def _still_answers(self, workload: Workload) -> bool:
        """Whether a request that worked before works now. If so, a refusal was about its item.

        The reply is not kept, so the judge gets no second try at that request.
        """
        client, config, budget = workload.client, workload.client.config, self._state.budget
        request = next((r for key, r in workload.requests() if self._state.store.has(key)), None)
        if request is None:
            return False
        paid = budget.reserve(request, config, config.prices) if budget and config.prices else None
        try:
            async with paid or nullcontext(list[Tokens]()) as reported:
                [reply] = await with_retries(lambda: client.send([request]), config.retries)
                reported.append(client.tokens(reply))
        except CallError:
            return False
        return True

    async def _fetch_all(self, workloads: Sequence[Workload]) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for workload in workloads:
                    if workload.client not in self._state.stopped_by:
                        group.create_task(self._fetch_one(workload))
        except ExceptionGroup as errors:
            # Whatever gets here, such as a full disk, has stopped every client alike.
            first: Exception = errors
            while isinstance(first, ExceptionGroup):
                first = first.exceptions[0]
            raise first from first.__cause__

    async def _fetch_one(self, workload: Workload) -> None:
        state = self._state
        if service := workload.client.batch_service:
            try:
                if state.options.batch:
                    await Waves(workload, service, state).run()
                    return
                # What an earlier run submitted is paid for already.
                if state.store.batched_keys(limit=1):
                    await BatchDispatcher(workload, service, state).collect()
            except CallError as error:
                state.stop(workload.client, error)
                return
        await Dispatcher(workload, state).run()
