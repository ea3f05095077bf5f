"""Prompts in, a chat model's text out, by way of the reply store, its retries and the budget."""

from collections.abc import Sequence
from typing import NamedTuple

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import FailureKind
from calibrate.judges.chat.client import Prompt
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import NO_TOKENS, Json, OutageError, Tokens
from calibrate.runner.cost import TYPICAL_OUTPUT_TOKENS, estimate_request
from calibrate.runner.run_state import RunOptions, Workload
from calibrate.runner.session import Session
from calibrate.runner.store import Store, reply_key


class Written(NamedTuple):
    text: str
    """What the model wrote; on a failure, the cause."""
    failure: FailureKind | None = None
    """`error` if no reply arrived, so that the same prompt is sent again next time."""
    tokens: Tokens = NO_TOKENS


class Writer(Session):
    """A session of one chat model, which is sent any prompts. Equal prompts share one reply."""

    def __init__(
        self,
        config: JudgeConfig,
        store: Store,
        options: RunOptions | None = None,
        *,
        reply_tokens: int = TYPICAL_OUTPUT_TOKENS,
    ) -> None:
        """`reply_tokens` is the likely length of a reply, for the budget and for `to_send`."""
        if config.kind.chat_client is None:
            raise InputError(
                msg(
                    "{model} cannot write text. Name a chat model, such as openai/gpt-6-luna.",
                    model=config.model,
                )
            )
        self._client = config.kind.chat_client(config)
        self._reply_tokens = min(reply_tokens, config.max_tokens or reply_tokens)
        super().__init__([self._client], store, options or RunOptions())
        if self._state.budget:
            self._state.budget.expect(config, self._reply_tokens)

    def write(self, prompts: Sequence[Prompt]) -> list[Written]:
        """The reply to each prompt. `StoppedError` means a spent budget, an outage or the like."""
        keyed = self._keyed(prompts)
        self.fetch([Workload(self._client, lambda: keyed, lambda: len(keyed))])
        self.raise_if_stopped()
        return [self._read(key) for key, _ in keyed]

    def met_outage(self, prompt: Prompt) -> bool:
        """Whether it got no reply by a server's fault, and not by its own, such as its length."""
        [(key, _)] = self._keyed([prompt])
        return isinstance(self._state.errors.get(key), OutageError)

    def to_send(self, prompts: Sequence[Prompt]) -> list[Tokens]:
        """The likely tokens of each call that `write` would make. It needs no key."""
        config, store = self._client.config, self._state.store
        return [
            Tokens(estimate_request(request, config).input_tokens, self._reply_tokens)
            for key, request in dict(self._keyed(prompts)).items()
            if not store.has(key)
        ]

    def _stop_line(self, names: Sequence[str], endpoint: str, cause: str) -> str:
        model = self._client.config.model
        return msg("{model} at {endpoint}: {cause}", model=model, endpoint=endpoint, cause=cause)

    def _keyed(self, prompts: Sequence[Prompt]) -> list[tuple[str, Json]]:
        endpoint, round_name = self._client.keyed_endpoint, self._state.options.round
        requests = map(self._client.request, prompts)
        return [(reply_key(endpoint, request, 0, round_name), request) for request in requests]

    def _read(self, key: str) -> Written:
        stored = self._state.store.get(key)
        if stored is None:
            return Written(self._state.why_no_reply(key), "error")
        text, failure = self._client.read(stored.reply)
        # Half of an escaped emoji is valid JSON, but no file can hold it.
        return Written(
            text.encode(errors="replace").decode(), failure, self._client.tokens(stored.reply)
        )
