"""What the judges behind the OpenAI and Anthropic SDKs share."""

import json
import re
from abc import abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar
from urllib.parse import quote

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.judges.chat.endpoints import find_endpoint, find_key, secrets_of, shown_name
from calibrate.judges.chat.server_errors import classify, dig, is_filtered, server_words
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import (
    CallError,
    Json,
    Judge,
    ParsedReply,
    Sample,
    TransientError,
    UnreachableError,
)
from calibrate.judges.parsing.replies import read_reply
from calibrate.rubrics.prompts import Prompt, build_prompt
from calibrate.rubrics.rubric import Rubric
from calibrate.runner.cost import estimate_tokens

CUT_OFF = "The reply was cut off at the token limit. Raise 'max_tokens' for this judge."
_CUT_PROMPT = msg(
    "The server counted far fewer input tokens than were sent, so it probably cut the prompt. "
    "Raise its context length (in Ollama, num_ctx), then ask afresh with --round."
)
# Local servers take placeholders such as "EMPTY" as keys, and a reply may use those words.
_SHORTEST_REAL_KEY = 12


class NotRunError(CallError):
    """A batch expired, or was cancelled, before this request was reached."""


@dataclass(frozen=True)
class BatchState:
    """A batch at the provider."""

    id: str
    ended: bool
    described: Json
    failure: str | None = None
    """Why the whole batch was refused."""


def to_bytes(value: Any) -> bytes:
    """JSON with keys in order and characters as they are. A lone surrogate becomes its escape."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "backslashreplace")


def count(value: Any) -> int:
    """A token count from a reply, which may hold anything."""
    return value if isinstance(value, int) and 0 < value < 10**12 else 0


def id_of(described: Any) -> str:
    """The id of a file or batch."""
    if not isinstance(dig(described, "id"), str):
        raise TransientError(f'The batch service gave no id: "{server_words(described)}"')
    return str(described["id"])


class ChatJudge(Judge):
    """A chat model that is asked for one JSON object."""

    chat_path: ClassVar[str]
    models_path: ClassVar[str]
    retirement_field: ClassVar[str]
    most_batch_requests: ClassVar[int]
    most_batch_bytes: ClassVar[int]

    def __init__(self, config: JudgeConfig, rubric: Rubric) -> None:
        self.config = config
        self.rubric = rubric
        self.server = find_endpoint(config)
        self.endpoint = self.server.address
        self.account = self.server.key_name or ""

    @abstractmethod
    def _body(self, prompt: Prompt) -> Json:
        """The request, before `extra_body`."""

    @abstractmethod
    def _is_reply(self, body: Any) -> bool:
        """Whether a 200 has the shape of this API's replies."""

    @abstractmethod
    def _read_envelope(self, reply: Json) -> tuple[ParsedReply, str]:
        """The usage, the model and any failure that the API itself reports; and the text."""

    def _confidence(self, reply: Json, reading: ParsedReply) -> float | None:
        return None

    @abstractmethod
    def _connect(self, **options: Any) -> Any:
        """The SDK's client."""

    @abstractmethod
    def batch_line(self, key: str, request: Json) -> bytes:
        """One request, as the batch service takes it."""

    @abstractmethod
    async def stage_batch(self, lines: Sequence[bytes]) -> str:
        """Do what comes before paying; return a mark by which the batch can be found again."""

    @abstractmethod
    async def create_batch(self, lines: Sequence[bytes], mark: str) -> str:
        """Submit the batch, once, and return its id."""

    @abstractmethod
    async def find_batches(self, mark: str, since: float) -> list[str]:
        """The ids of batches that may be the one submitted with `mark`, oldest first."""

    @abstractmethod
    async def batch_state(self, batch_id: str) -> BatchState:
        """How far a batch is."""

    @abstractmethod
    def batch_results(self, state: BatchState) -> AsyncIterator[tuple[str, Json | CallError]]:
        """Each line of an ended batch, by its key, in any order."""

    def request(self, sample: Sample) -> Json:
        body = self._body(build_prompt(self.rubric, self.config, sample))
        # Sorted, so that moving a line in the study file is no new request.
        body.update(sorted(self.config.extra_body.items()))
        return {name: value for name, value in body.items() if value is not None}

    def check_ready(self) -> None:
        find_key(self.server, self.config)

    async def send(self, requests: Sequence[Json]) -> list[Json]:
        (request,) = requests
        with self._translated_errors():
            try:
                response = await self._post(self.chat_path, to_bytes(request))
            except self._sdk.APIStatusError as error:
                response = error.response
        outcome = self._outcome(response.status_code, response.text, response.headers, request)
        if isinstance(outcome, CallError):
            raise outcome
        return [outcome]

    def read(self, request: Json, reply: Json, sample: Sample) -> ParsedReply:
        if "filtered" in reply and not self._is_reply(reply):
            said = server_words(reply["filtered"])
            return ParsedReply(failure="refused", explanation=f'A content filter said: "{said}"')
        envelope, text = self._read_envelope(reply)
        model = reply.get("model")
        envelope = replace(
            envelope,
            model=model if model and isinstance(model, str) else None,
            warning=_CUT_PROMPT if _was_cut(request, envelope.input_tokens) else None,
        )
        if envelope.failure:
            return envelope
        said_by_judge = read_reply(text, self.rubric, self.config, sample)
        return replace(
            envelope,
            verdict=said_by_judge.verdict,
            score=said_by_judge.score,
            failure=said_by_judge.failure,
            explanation=said_by_judge.explanation,
            details=said_by_judge.details,
            confidence=self._confidence(reply, said_by_judge),
        )

    async def retirement(self) -> str | None:
        """The ISO date on which the provider retires the model, or `CallError`."""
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
        return import_module(self.config.kind)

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

    def _scrub(self, text: str, *, is_reply: bool = False) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                for spelling in {secret, json.dumps(secret)[1:-1], secret.replace("/", r"\/")}:
                    text = text.replace(spelling, "[key]")
            elif not is_reply:
                text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", "[key]", text)
        return text

    # The typed methods rebuild each request and reply field by field, which takes more time than
    # the rest of a call and trusts the reply's shape. `post` and `get` are the SDKs' own way round.
    async def _post(self, path: str, content: bytes) -> Any:
        url = self.server.url + path  # Given only the path, an SDK parses three URLs a call.
        return await self._client.post(url, content=content, cast_to=self._response_type)

    async def _post_json(self, path: str, content: bytes) -> Json:
        with self._translated_errors():
            return self._as_object((await self._post(path, content)).text)

    async def _get_text(self, path: str, **options: Any) -> str:
        with self._translated_errors():
            response = await self._client.get(path, cast_to=self._response_type, options=options)
        return str(response.content.decode("utf-8", "replace"))

    async def _get_json(self, path: str, **options: Any) -> Json:
        return self._as_object(await self._get_text(path, **options))

    async def _get_lines(self, path: str) -> Iterator[Json]:
        # Not splitlines(), which also splits at characters that JSON leaves unescaped.
        lines = (await self._get_text(path)).split("\n")
        return (self._as_object(line) for line in lines if line.strip())

    @cached_property
    def _response_type(self) -> Any:
        return import_module("httpx2").Response

    def _as_object(self, text: str) -> Json:
        body = _parse(self._scrub(text, is_reply=True))
        if not isinstance(body, dict):
            raise TransientError(f'Not the JSON that was expected: "{server_words(body)}"')
        return body

    def _outcome(
        self, status: int, text: str, headers: Mapping[str, str], request: Json
    ) -> Json | CallError:
        """The reply in a response, with no key in it, or the reason why there is none."""
        if status == 200:
            reply = _parse(self._scrub(text, is_reply=True))
            if self._is_reply(reply):
                return dict(reply)
        body = _parse(self._scrub(text))
        if is_filtered(status, body):
            return {"filtered": body}
        return classify(status, body, headers, request, self._key_hint)

    @property
    def _key_hint(self) -> str:
        if self.server.key_name:
            return f"Check the key in {shown_name(self.server.key_name)}."
        return (
            "No key was sent, because this is not the provider's own server. Name the variable "
            f"that holds its key, as in 'api_key_env: {self.config.kind.upper()}_API_KEY'."
        )

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        import aiohttp
        import httpx2

        try:
            yield
        except self._sdk.APIStatusError as error:
            body = _parse(self._scrub(error.response.text))
            headers = error.response.headers
            raise classify(error.status_code, body, headers, {}, self._key_hint) from None
        except (self._sdk.APIConnectionError, aiohttp.ClientError, httpx2.HTTPError) as error:
            cause: BaseException = error
            while cause.__cause__ and not isinstance(cause, aiohttp.ClientError):
                cause = cause.__cause__
            said = server_words(self._scrub(str(cause) or type(cause).__name__))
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


def _was_cut(request: Json, counted: int) -> bool:
    texts = [message.get("content") for message in request.get("messages", ())]
    sent = " ".join(text for text in texts if isinstance(text, str))
    # No tokeniser needs under half the estimate, once runs of spaces are set aside.
    if not counted or len(sent) < max(2 * counted, 2000):
        return False
    return estimate_tokens(" ".join(sent.split())) > max(2 * counted, 2000)
