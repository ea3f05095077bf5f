"""`anthropic/` judges: the Messages API."""

import json
from collections.abc import AsyncIterator, Sequence
from datetime import datetime
from typing import Any

from calibrate.core.messages import msg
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
from calibrate.judges.chat.server_errors import dig
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import BatchState, CallError, Json, NotRunError, Tokens

# The API requires a limit, and thinking counts against it.
DEFAULT_MAX_TOKENS = 8192

_BATCHES = "/v1/messages/batches"
_STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


class AnthropicClient(ChatClient):
    provider = Provider(
        "anthropic", "AsyncAnthropic", "https://api.anthropic.com", r"/v1(/messages)?$"
    )
    chat_path = "/v1/messages"
    models_path = "/v1/models"
    retirement_field = "retires_at"
    max_batch_requests = 100_000
    max_batch_bytes = 240_000_000

    @staticmethod
    def check_settings(config: JudgeConfig) -> None:
        for setting in ("temperature", "top_p", "seed", "logprobs"):
            if getattr(config, setting) is not None:
                raise ValueError(
                    msg(
                        "Anthropic's API takes no '{setting}'. Remove it, or put it under "
                        "extra_body if your server does take it.",
                        setting=setting,
                    )
                )
        if config.structured_output == "json_object":
            raise ValueError(msg("structured_output: Anthropic's API takes only true or false."))

    def _body(self, prompt: Prompt) -> Json:
        output: Json = {}
        if prompt.schema is not None and self.config.structured_output:
            output["format"] = {"type": "json_schema", "schema": prompt.schema}
        if self.config.reasoning_effort:
            output["effort"] = self.config.reasoning_effort
        system = {"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}
        return {
            "model": self.config.model_id,
            "max_tokens": self.config.max_tokens or DEFAULT_MAX_TOKENS,
            "system": [system],
            "messages": [{"role": "user", "content": prompt.user}],
            "output_config": output or None,
        }

    def _is_reply(self, body: Any) -> bool:
        return isinstance(dig(body, "content"), list)

    def tokens(self, reply: Json) -> Tokens:
        cached = as_count(dig(reply, "usage", "cache_read_input_tokens"))
        written = as_count(dig(reply, "usage", "cache_creation_input_tokens"))
        return Tokens(
            input_tokens=as_count(dig(reply, "usage", "input_tokens")) + cached + written,
            output_tokens=as_count(dig(reply, "usage", "output_tokens")),
            cached_tokens=cached,
            cache_write_tokens=written,
        )

    def _content(self, reply: Json) -> ChatReply:
        match reply.get("stop_reason"):
            case "max_tokens" | "pause_turn":
                return ChatReply(CUT_OFF, "truncated")
            case "model_context_window_exceeded":
                why: str = msg(
                    "The reply was cut off, because the item fills the model's context window."
                )
                return ChatReply(why, "truncated")
            case "refusal":
                category = dig(reply, "stop_details", "category")
                why = (
                    msg("The model refused ({category}).", category=category)
                    if category
                    else msg("The model refused.")
                )
                return ChatReply(why, "refused")
            case "schema_enforcement_failed":
                why = msg("The provider could not hold the reply to its schema.")
                return ChatReply(why, "unreadable")
        texts = [dig(block, "text") for block in reply["content"] if dig(block, "type") == "text"]
        return ChatReply("".join(text for text in texts if isinstance(text, str)))

    def batch_line(self, key: str, request: Json) -> bytes:
        return to_bytes({"custom_id": key, "params": self._as_sent(request)})

    async def stage_batch(self, lines: Sequence[bytes]) -> str:
        # A batch here carries no label of ours, so its size and time are all there is to go by.
        return str(len(lines))

    async def create_batch(self, lines: Sequence[bytes], mark: str) -> str:
        return id_of(
            await self.connection.post_json(_BATCHES, b'{"requests":[' + b",".join(lines) + b"]}")
        )

    async def find_batches(self, mark: str, since: float) -> list[str]:
        found: list[str] = []
        after: Json = {}
        while True:
            page = await self.connection.get_json(_BATCHES, params={"limit": 100, **after})
            batches = page.get("data") or []
            recent = [batch for batch in batches if _created(batch) >= since]
            found += [id_of(batch) for batch in recent if str(_size(batch)) == mark]
            if not (recent and len(recent) == len(batches) and page.get("has_more")):
                return found[::-1]
            after = {"after_id": id_of(batches[-1])}

    async def batch_state(self, batch_id: str) -> BatchState:
        batch = await self.connection.get_json(f"{_BATCHES}/{batch_id}")
        return BatchState(batch_id, batch.get("processing_status") == "ended", batch)

    async def batch_results(self, state: BatchState) -> AsyncIterator[tuple[str, Json | CallError]]:
        # The key goes with this request, so a `results_url` at another server is not followed.
        url = str(state.described.get("results_url"))
        if not url.startswith(f"{self.connection.url}/"):
            url = f"{_BATCHES}/{state.id}/results"
        for line in await self.connection.get_lines(url):
            yield str(line.get("custom_id")), self._line_outcome(line.get("result"))

    def _line_outcome(self, result: Any) -> Json | CallError:
        if dig(result, "type") in ("expired", "canceled"):
            return NotRunError()
        if dig(result, "type") == "succeeded":
            return self._outcome(200, json.dumps(result.get("message")), {}, {})
        status = _STATUS_OF_ERROR.get(str(dig(result, "error", "error", "type")), 500)
        return self._outcome(status, json.dumps(dig(result, "error")), {}, {})


KIND = chat_kind(AnthropicClient)


def _created(batch: Any) -> float:
    try:
        return datetime.fromisoformat(str(dig(batch, "created_at"))).timestamp()
    except ValueError:
        return float("inf")


def _size(batch: Any) -> int:
    counts = dig(batch, "request_counts")
    return sum(map(as_count, counts.values())) if isinstance(counts, dict) else 0
