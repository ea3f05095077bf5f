"""Send a prompt to a chat model and read its text. Nothing here knows of rubrics or verdicts."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, NamedTuple
from urllib.parse import quote

from calibrate.core.errors import InputError
from calibrate.core.records import FailureKind
from calibrate.judges.chat.endpoints import (
    Provider,
    find_endpoint,
    find_key,
    secrets_of,
    shown_name,
)
from calibrate.judges.chat.server_errors import classify, dig, is_filtered, server_words
from calibrate.judges.chat.services import service_at
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import (
    BatchService,
    CallError,
    Client,
    Json,
    TransientError,
    UnreachableError,
)

CUT_OFF = "The reply was cut off at the token limit. Raise 'max_tokens' for this judge."
# Local servers take placeholders such as "EMPTY" as keys, and a reply may use those words.
_SHORTEST_REAL_KEY = 12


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
        raise TransientError(f'The batch service gave no id: "{server_words(described)}"')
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
        self.service = service_at(self.server.url)
        self.endpoint = self.server.address
        self.account = self.server.key_name or ""
        self.batch_service = self
        self.states_retirement = self.server.is_providers_own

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

    @abstractmethod
    def _connect(self, **options: Any) -> Any:
        """The SDK's client."""

    def request(self, prompt: Prompt) -> Json:
        body = self._body(prompt)
        # Sorted, so that moving a line in the study file is no new request.
        body.update(sorted(self.config.extra_body.items()))
        return {name: value for name, value in body.items() if value is not None}

    def _as_sent(self, request: Json) -> Json:
        """With the fields that are no part of its key in the reply store."""
        always = self.service.always_sent.items()
        return request | {
            name: value for name, value in always if name not in self.config.extra_body
        }

    def check_ready(self) -> None:
        find_key(self.server, self.config)

    async def send(self, requests: Sequence[Json]) -> list[Json]:
        (request,) = requests
        with self._translated_errors():
            try:
                response = await self._post(self.chat_path, to_bytes(self._as_sent(request)))
            except self._sdk.APIStatusError as error:
                response = error.response
        outcome = self._outcome(response.status_code, response.text, response.headers, request)
        if isinstance(outcome, CallError):
            raise outcome
        return [outcome]

    def read(self, reply: Json) -> ChatReply:
        """What a raw reply says. Never raises."""
        if "filtered" in reply and not self._is_reply(reply):
            said = server_words(reply["filtered"])
            return ChatReply(f'A content filter said: "{said}"', "refused")
        return self._content(reply)

    async def retirement(self) -> str | None:
        path = f"{self.models_path}/{quote(self.config.model_id, safe='')}"
        stated = (await self._get_json(path, timeout=10)).get(self.retirement_field)
        with suppress(ValueError):
            return date.fromisoformat(str(stated)[:10]).isoformat()
        return None

    async def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            await client.close()

    @cached_property
    def _sdk(self) -> Any:
        return import_module(self.provider.name)

    @cached_property
    def _client(self) -> Any:
        return self._connect(
            # Given no key at all, an SDK would reach for the provider's own in the environment.
            api_key=find_key(self.server, self.config) or "no-key",
            base_url=self.server.url,
            default_query=self.server.query,
            max_retries=0,
            timeout=self._sdk.Timeout(self.config.timeout, connect=min(self.config.timeout, 15)),
            http_client=self._sdk.DefaultAioHttpClient(follow_redirects=False),
        )

    @cached_property
    def _secrets(self) -> list[str]:
        key = None
        with suppress(InputError):
            key = find_key(self.server, self.config)
        return secrets_of(self.server, key)

    def _redact(self, text: str, *, is_reply: bool = False) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                for spelling in {secret, json.dumps(secret)[1:-1], secret.replace("/", r"\/")}:
                    text = text.replace(spelling, "[key]")
            elif not is_reply:
                text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", "[key]", text)
        return text

    # The typed methods rebuild each request and reply field by field, which takes more time than
    # the rest of a call and trusts the reply's shape. `post` and `get` let us skip that.
    async def _post(self, path: str, content: bytes) -> Any:
        url = self.server.url + path  # Given only the path, an SDK parses three URLs a call.
        response = await self._client.post(url, content=content, cast_to=self._raw_response)
        return response.http_response

    async def _post_json(self, path: str, content: bytes) -> Json:
        with self._translated_errors():
            return self._as_object((await self._post(path, content)).text)

    async def _get_text(self, path: str, **options: Any) -> str:
        with self._translated_errors():
            response = await self._client.get(path, cast_to=self._raw_response, options=options)
        return str(response.http_response.content.decode("utf-8", "replace"))

    async def _get_json(self, path: str, **options: Any) -> Json:
        return self._as_object(await self._get_text(path, **options))

    async def _get_lines(self, path: str) -> Iterator[Json]:
        # Not splitlines(), which also splits at characters that JSON leaves unescaped.
        lines = (await self._get_text(path)).split("\n")
        return (self._as_object(line) for line in lines if line.strip())

    @cached_property
    def _raw_response(self) -> Any:
        return self._sdk.AsyncAPIResponse[bytes]

    def _as_object(self, text: str) -> Json:
        body = _parse(self._redact(text, is_reply=True))
        if not isinstance(body, dict):
            raise TransientError(f'Not the JSON that was expected: "{server_words(body)}"')
        return body

    def _outcome(
        self, status: int, text: str, headers: Mapping[str, str], request: Json
    ) -> Json | CallError:
        """The reply in a response, with no key in it, or the reason why there is none."""
        if status == 200:
            reply = _parse(self._redact(text, is_reply=True))
            if self._is_reply(reply):
                return dict(reply)
        body = _parse(self._redact(text))
        if is_filtered(status, body):
            return {"filtered": body}
        return classify(status, body, headers, request, self._key_hint)

    @property
    def _key_hint(self) -> str:
        if self.server.key_name:
            return f"Check the key in {shown_name(self.server.key_name)}."
        return (
            "No key was sent, because this is not the provider's own server. Name the variable "
            f"that holds its key, as in 'api_key_env: {self.provider.name.upper()}_API_KEY'."
        )

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        import aiohttp

        try:
            yield
        except self._sdk.APIStatusError as error:
            body = _parse(self._redact(error.response.text))
            headers = error.response.headers
            raise classify(error.status_code, body, headers, {}, self._key_hint) from None
        except (self._sdk.APIConnectionError, aiohttp.ClientError) as error:
            cause: BaseException = error
            while cause.__cause__ and not isinstance(cause, aiohttp.ClientError):
                cause = cause.__cause__
            said = server_words(self._redact(str(cause) or type(cause).__name__))
            if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
                hint = "Check that the server is up, and 'base_url'."
                raise UnreachableError(f'No connection: "{said}" {hint}') from None
            if isinstance(cause, TimeoutError):
                said = f"nothing came within the 'timeout' of {self.config.timeout:g} seconds"
            raise TransientError(f"No reply: {said}.") from None


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
