"""`openai/` judges: Chat Completions, at OpenAI or any compatible server."""

import json
from collections.abc import AsyncIterator, Sequence
from typing import Any

from calibrate.core.messages import msg
from calibrate.core.model_names import family_key
from calibrate.judges.chat.client import (
    CUT_OFF,
    ChatClient,
    ChatReply,
    Prompt,
    as_count,
    id_of,
    to_bytes,
)
from calibrate.judges.chat.endpoints import Provider
from calibrate.judges.chat.judge import chat_kind
from calibrate.judges.chat.server_errors import dig, finish_reason, server_words
from calibrate.judges.chat.services import FAULT_STOPS, FILTER_STOPS, QUEUE_FULL
from calibrate.judges.interface import (
    BatchState,
    CallError,
    FatalError,
    Json,
    NotRunError,
    QueueFullError,
    Tokens,
)

_ONLY_THINKING = msg(
    "The reply's content is empty, and its text is in 'reasoning_content'. Check the server's "
    "reasoning parser, or turn thinking off with 'extra_body'."
)
_ENDED = ("completed", "failed", "expired", "cancelled")


class OpenAIClient(ChatClient):
    provider = Provider("openai", "AsyncOpenAI", "https://api.openai.com/v1", r"/chat/completions$")
    chat_path = "/chat/completions"
    models_path = "/models"
    retirement_field = "shutdown_date"
    max_batch_requests = 50_000
    max_batch_bytes = 190_000_000

    def _body(self, prompt: Prompt) -> Json:
        config = self.config
        body = {
            "model": config.model_id,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": prompt.user},
            ],
            "response_format": self._response_format(prompt),
            "temperature": config.temperature,
            "top_p": config.top_p,
            "seed": config.seed,
            "reasoning_effort": config.reasoning_effort,
        }
        if config.max_tokens:
            # OpenAI's models refuse the old name, and several other servers ignore the new one.
            is_openais = self.server.is_providers_own or family_key(config.model_id) == "gpt"
            body["max_completion_tokens" if is_openais else "max_tokens"] = config.max_tokens
        if config.logprobs:
            body |= {"logprobs": True, "top_logprobs": 5}
        if self.server.is_providers_own:
            body["store"] = False
        return body

    def _response_format(self, prompt: Prompt) -> Json | None:
        if prompt.schema is None or not self.config.structured_output:
            return None
        if self.config.structured_output == "json_object":
            return {"type": "json_object"}
        schema = {"name": "verdict", "strict": True, "schema": prompt.schema}
        return {"type": "json_schema", "json_schema": schema}

    def _is_reply(self, body: Any) -> bool:
        stop = finish_reason(body)
        has_message = isinstance(dig(body, "choices", 0, "message"), dict)
        return (has_message and stop not in FAULT_STOPS) or stop in FILTER_STOPS

    def tokens(self, reply: Json) -> Tokens:
        usage = reply.get("usage")
        sent = as_count(dig(usage, "prompt_tokens"))
        # Some services count thinking in the total alone, and bill it as output.
        beyond_input = as_count(dig(usage, "total_tokens")) - sent if sent else 0
        return Tokens(
            input_tokens=sent,
            output_tokens=max(as_count(dig(usage, "completion_tokens")), beyond_input),
            cached_tokens=as_count(dig(usage, "prompt_tokens_details", "cached_tokens")),
            cache_write_tokens=as_count(dig(usage, "prompt_tokens_details", "cache_write_tokens")),
        )

    def _content(self, reply: Json) -> ChatReply:
        stop = finish_reason(reply)
        message = dig(reply, "choices", 0, "message")
        text = _text_of(dig(message, "content"))
        refusal = dig(message, "refusal")
        if stop == "length":
            return ChatReply(CUT_OFF, "truncated")
        if refusal or stop in FILTER_STOPS:
            why = server_words(refusal) if refusal else msg("A content filter stopped the reply.")
            return ChatReply(why, "refused")
        if not text.strip() and (dig(message, "reasoning_content") or dig(message, "reasoning")):
            return ChatReply(_ONLY_THINKING, "unreadable")
        return ChatReply(text)

    def batch_line(self, key: str, request: Json) -> bytes:
        line = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions"}
        return to_bytes(line | {"body": self._as_sent(request)})

    async def stage_batch(self, lines: Sequence[bytes]) -> str:
        async with self.connection.translated_errors():
            response = await self.connection.client.files.with_raw_response.create(
                file=("requests.jsonl", b"\n".join([*lines, b""])), purpose="batch"
            )
        return id_of(self.connection.as_object(response.http_response.text))

    async def create_batch(self, lines: Sequence[bytes], mark: str) -> str:
        order = {
            "input_file_id": mark,
            "endpoint": "/v1/chat/completions",
            "completion_window": "24h",
        }
        return id_of(await self.connection.post_json("/batches", to_bytes(order)))

    async def find_batches(self, mark: str, since: float) -> list[str]:
        after: Json = {}
        while True:
            page = await self.connection.get_json("/batches", params={"limit": 100, **after})
            batches = page.get("data") or []
            found = [id_of(batch) for batch in batches if dig(batch, "input_file_id") == mark]
            if found or not (batches and page.get("has_more")):
                return found
            if as_count(dig(batches[-1], "created_at")) < since:
                return []
            after = {"after": id_of(batches[-1])}

    async def batch_state(self, batch_id: str) -> BatchState:
        batch = await self.connection.get_json(f"/batches/{batch_id}")
        failure = None
        if batch.get("status") == "failed":
            reason = dig(batch, "errors", "data", 0)
            kind = QueueFullError if QUEUE_FULL.search(json.dumps(reason)) else FatalError
            said = server_words(reason) if reason else msg("no reason given")
            failure = kind(msg('The batch failed: "{said}"', said=said))
        return BatchState(batch_id, batch.get("status") in _ENDED, batch, failure)

    async def batch_results(self, state: BatchState) -> AsyncIterator[tuple[str, Json | CallError]]:
        for name in ("output_file_id", "error_file_id"):
            if file_id := state.described.get(name):
                for line in await self.connection.get_lines(f"/files/{file_id}/content"):
                    yield str(line.get("custom_id")), self._line_outcome(line)

    def _line_outcome(self, line: Json) -> Json | CallError:
        if dig(line, "error", "code") in ("batch_expired", "batch_cancelled"):
            return NotRunError()
        status = as_count(dig(line, "response", "status_code")) or 500
        body = dig(line, "response", "body") or {"error": line.get("error")}
        return self._outcome(status, json.dumps(body), {}, {})


KIND = chat_kind(OpenAIClient)


def _text_of(content: Any) -> str:
    if isinstance(content, list):
        parts = [dig(part, "text") for part in content if dig(part, "type") == "text"]
        return "".join(part for part in parts if isinstance(part, str))
    return content if isinstance(content, str) else ""
