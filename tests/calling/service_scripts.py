"""What eight services refuse, ignore and send back, as scripts for the scripted server.

The rules are for the model that each judge file names. The words of the errors are ours.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from calibrate.judges.chat.server_errors import dig
from tests.calling.labs import perfect
from tests.calling.scripted_server import Reply, error

INPUT_TOKENS, ANSWER_TOKENS = 900, 40
THINKING_TOKENS = {"off": 0, "low": 200, "full": 20_000}


@dataclass
class ServiceScript:
    host: str
    path: str
    thinking: Callable[[dict], str]
    """How much the model thinks for a request's body."""
    refuses: Callable[[dict], object] = lambda body: False
    needs_key: bool = True
    takes_schema: bool = True
    limit_fields: tuple[str, ...] = ("max_tokens",)
    """The names under which it reads a limit. It ignores any other."""
    thinking_field: str | None = "reasoning_content"
    thinking_in_total_only: bool = False
    message: dict = field(default_factory=dict)
    usage: dict = field(default_factory=dict)

    def limit(self, body):
        return next((body[name] for name in self.limit_fields if name in body), None)

    def __call__(self, asked):
        body = asked.body
        form = dig(body, "response_format", "type")
        if self.needs_key and asked.headers.get("authorization") != "Bearer scripted-key":
            return error(401, "No valid key.")
        if form == "json_schema" and not self.takes_schema:
            return error(400, "This response_format is not offered.")
        if form == "json_object" and "json" not in (asked.system + asked.user).lower():
            return error(400, "For json_object, the messages need the word 'json'.")
        if self.refuses(body):
            return error(400, "This model does not take one of these parameters.")
        return self._reply(asked)

    def _reply(self, asked):
        thought = THINKING_TOKENS[self.thinking(asked.body)]
        wanted = thought + ANSWER_TOKENS
        written = min(wanted, self.limit(asked.body) or wanted)
        shown = {self.thinking_field: "Let me see."} if thought and self.thinking_field else {}
        return Reply(
            perfect(asked) if written == wanted else "",
            stop="stop" if written == wanted else "length",
            input_tokens=INPUT_TOKENS,
            output_tokens=max(written - thought, 0) if self.thinking_in_total_only else written,
            message=self.message | shown,
            usage=self.usage | {"total_tokens": INPUT_TOKENS + written},
        )


def by_effort(effort):
    return {"none": "off", "low": "low"}.get(effort, "full")


def off_if(condition):
    return "off" if condition else "full"


SCRIPTS = {
    "azure": ServiceScript(
        "https://${AZURE_OPENAI_RESOURCE}.openai.azure.com",
        "/openai/v1/chat/completions",
        thinking=lambda body: by_effort(body.get("reasoning_effort")),
        refuses=lambda body: body.keys() & {"max_tokens", "enable_thinking", "thinking"},
        limit_fields=("max_completion_tokens",),
        thinking_field=None,
        message={"refusal": None, "annotations": []},
        usage={"prompt_tokens_details": {"audio_tokens": 0, "cached_tokens": 0}},
    ),
    "dashscope": ServiceScript(
        "https://dashscope.aliyuncs.com",
        "/compatible-mode/v1/chat/completions",
        thinking=lambda body: off_if(body.get("enable_thinking") is False),
        usage={"prompt_tokens_details": {"cached_tokens": 0}},
    ),
    "deepseek": ServiceScript(
        "https://api.deepseek.com",
        "/chat/completions",
        thinking=lambda body: off_if(dig(body, "thinking", "type") == "disabled"),
        takes_schema=False,
        usage={"prompt_cache_hit_tokens": 0, "prompt_cache_miss_tokens": INPUT_TOKENS},
    ),
    "gemini": ServiceScript(
        "https://generativelanguage.googleapis.com",
        "/v1beta/openai/chat/completions",
        thinking=lambda body: by_effort(body.get("reasoning_effort")),
        refuses=lambda body: (
            body.get("reasoning_effort") in ("none", "minimal")
            or body.keys() & {"store", "enable_thinking", "thinking"}
        ),
        thinking_field=None,
        thinking_in_total_only=True,
        message={"extra_content": {"google": {"thought_signature": "c2lnbmVk"}}},
    ),
    "ollama": ServiceScript(
        "http://localhost:11434",
        "/v1/chat/completions",
        thinking=lambda body: "low" if body.get("reasoning_effort") == "low" else "full",
        needs_key=False,
        thinking_field="reasoning",
    ),
    "openrouter": ServiceScript(
        "https://openrouter.ai",
        "/api/v1/chat/completions",
        thinking=lambda body: by_effort(dig(body, "reasoning", "effort")),
        thinking_field="reasoning",
        message={"refusal": None, "reasoning": None},
        usage={"cost": 0.0001, "is_byok": False},
    ),
    "vllm": ServiceScript(
        "http://localhost:8000",
        "/v1/chat/completions",
        thinking=lambda body: off_if(dig(body, "chat_template_kwargs", "enable_thinking") is False),
        needs_key=False,
        limit_fields=("max_completion_tokens", "max_tokens"),
        thinking_field="reasoning",
        message={"refusal": None, "reasoning": None, "tool_calls": []},
        usage={"prompt_tokens_details": None},
    ),
    "zhipu": ServiceScript(
        "https://open.bigmodel.cn",
        "/api/paas/v4/chat/completions",
        thinking=lambda body: by_effort(body.get("reasoning_effort")),
        refuses=lambda body: (
            dig(body, "thinking", "type") == "disabled"
            or body.get("reasoning_effort", "max") not in ("low", "high", "max")
        ),
        takes_schema=False,
        usage={"prompt_tokens_details": {"cached_tokens": 0}},
    ),
}
