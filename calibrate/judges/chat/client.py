"""Send a prompt to a chat model and read its text. Nothing here knows of rubrics or verdicts."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

from calibrate.core.messages import msg
from calibrate.core.records import FailureKind
from calibrate.core.secrets import without_keys
from calibrate.judges.chat.connection import Connection
from calibrate.judges.chat.endpoints import Provider, find_endpoint
from calibrate.judges.chat.environment import with_keys, with_settings
from calibrate.judges.chat.server_errors import classify, dig, is_filtered, parse_body, server_words
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import (
    BatchService,
    CallError,
    Client,
    Json,
    TransientError,
)

CUT_OFF = msg("The reply was cut off at the token limit. Raise 'max_tokens' for this judge.")


class Prompt(NamedTuple):
    system: str
    user: str
    schema: Json | None = None
    """The JSON Schema of the reply, if it is to be JSON."""


class ChatReply(NamedTuple):
    text: str
    """The model's text; on a failure, the cause."""
    failure: FailureKind | None = None


def to_bytes(value: Any) -> bytes:
    """JSON with keys in order and characters as they are. A lone surrogate becomes its escape."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace")


def as_count(value: Any) -> int:
    """A token count from a reply, which may hold anything."""
    return value if isinstance(value, int) and 0 < value < 10**12 else 0


def estimate_tokens(text: str) -> int:
    """A rough count: four ASCII characters to a token, and one token for any other character."""
    in_ascii = len(text.encode("ascii", "ignore"))
    return round(in_ascii / 4) + len(text) - in_ascii


def id_of(described: Any) -> str:
    """The id of a file or batch."""
    if not isinstance(dig(described, "id"), str):
        raise TransientError(
            msg(
                'The batch service gave no id: "{said}"',
                said=server_words(described),
            )
        )
    return str(described["id"])


class ChatClient(Client, BatchService):
    """What the APIs behind the OpenAI and Anthropic SDKs share."""

    provider: ClassVar[Provider]
    chat_path: ClassVar[str]
    models_path: ClassVar[str]
    retirement_field: ClassVar[str]

    def __init__(self, config: JudgeConfig) -> None:
        self.config = config
        self.server = find_endpoint(config, self.provider)
        self.connection = Connection(self.server, self.provider, config)
        self.endpoint = without_keys(self.server.address)
        self._extra_body: Json = with_settings(config.extra_body, config)
        self.account = self.server.key_name or ""
        self.batch_service = self
        self.states_retirement = self.server.is_providers_own

    @property
    def keyed_endpoint(self) -> str:
        return self.server.address

    @staticmethod
    def check_settings(config: JudgeConfig) -> None:
        """Raise `ValueError` for a setting that this API does not take."""

    @abstractmethod
    def _body(self, prompt: Prompt) -> Json:
        """The request, before `extra_body`."""

    @abstractmethod
    def _is_reply(self, body: Any) -> bool:
        """Whether a 200 has the shape of this API's replies."""

    @abstractmethod
    def _content(self, reply: Json) -> ChatReply:
        """The text, or a failure that the API itself reports."""

    def request(self, prompt: Prompt) -> Json:
        body = self._body(prompt)
        # Sorted, so that moving a line in the study file is no new request.
        body.update(sorted(self._extra_body.items()))
        return {name: value for name, value in body.items() if value is not None}

    def shown(self, request: Json) -> Json:
        extra = {name: value for name, value in request.items() if name in self._extra_body}
        return {**request, **without_keys(extra)}

    def settings(self) -> Json:
        return {"extra_body": without_keys(self._extra_body)} if self._extra_body else {}

    @cached_property
    def _unstored_fields(self) -> Json:
        """What is added as a request leaves, and is no part of its key in the reply store."""
        fields = {**self.server.service.always_sent, **with_keys(self._extra_body, self.config)}
        return {name: value for name, value in fields.items() if value is not None}

    def _as_sent(self, request: Json) -> Json:
        return request | self._unstored_fields

    def check_ready(self) -> None:
        self.connection.check_ready()
        _ = self._unstored_fields

    async def send(self, requests: Sequence[Json]) -> list[Json]:
        (request,) = requests
        response = await self.connection.post(self.chat_path, to_bytes(self._as_sent(request)))
        outcome = self._outcome(response.status_code, response.text, response.headers, request)
        if isinstance(outcome, CallError):
            raise outcome
        return [outcome]

    def read(self, reply: Json) -> ChatReply:
        """What a raw reply says. Never raises."""
        if "filtered" in reply and not self._is_reply(reply):
            said = server_words(reply["filtered"])
            return ChatReply(msg('A content filter said: "{said}"', said=said), "refused")
        return self._content(reply)

    async def retirement(self) -> str | None:
        path = f"{self.models_path}/{quote(self.config.model_id, safe='')}"
        stated = (await self.connection.get_json(path, within=10)).get(self.retirement_field)
        with suppress(ValueError):
            return date.fromisoformat(str(stated)[:10]).isoformat()
        return None

    async def close(self) -> None:
        await self.connection.close()

    def _outcome(
        self, status: int, text: str, headers: Mapping[str, str], request: Json
    ) -> Json | CallError:
        """The reply in a response, with no key in it, or the reason why there is none."""
        if status == 200:
            reply = parse_body(self.connection.redact(text, is_reply=True))
            if self._is_reply(reply):
                return dict(reply)
        body = parse_body(self.connection.redact(text))
        if is_filtered(status, body):
            return {"filtered": body}
        return classify(status, body, headers, request, self.connection.key_hint)
