"""How the services behind the two chat APIs differ, in one table.

What is sent depends on the host. What comes back is read by every row, whatever the host, because
gateways pass on the words of the service behind them. No row may change a request's key in the
reply store.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Service:
    """Hosts and errors are patterns; an error's is looked for in its whole JSON body."""

    name: str
    hosts: str = ""
    always_sent: Mapping[str, Any] = field(default_factory=dict)
    """Fields that cannot change a reply, added as a request leaves."""
    key_headers: Mapping[str, str] = field(default_factory=dict)
    """For each API, where the key goes if not in `Authorization`."""
    not_with_thinking: tuple[str, ...] = ()
    """Fields that its newer models take only with `reasoning_effort: none`."""

    moderated: str = ""
    """An error that turns one item away."""
    moderated_403: str = ""
    """The same with the status 403, which otherwise means that the key is refused."""
    throttled: str = ""
    """An error that passes in a moment, whatever else it says."""
    no_money: str = ""
    queue_full: str = ""
    """An error for a batch that holds more than may wait at once."""

    filter_stops: tuple[str, ...] = ()
    """Finish reasons, up to any colon, of a reply that a filter stopped."""
    fault_stops: tuple[str, ...] = ()
    """Finish reasons of a reply that the server broke off. It is asked again."""


OTHER = Service(
    "Any other server",
    moderated=r"content.(filter|policy|management)",
    no_money=r"insufficient.(quota|balance|credit)|credit.balance",
)

SERVICES = (
    Service(
        "OpenAI",
        hosts=r"([\w-]+\.)?api\.openai\.com",
        always_sent={"store": False},
        not_with_thinking=("temperature", "top_p", "logprobs"),
        moderated=r"invalid_prompt|cyber_policy|bio_policy",
        moderated_403=r"cyber_policy|bio_policy",
        no_money=r"billing_not_active|billing_hard_limit|spend_limit",
        queue_full=r"token_limit_exceeded|enqueued token limit",
        filter_stops=("content_filter",),
    ),
    Service("Anthropic", hosts=r"api\.anthropic\.com", no_money=r"spend_limit"),
    Service(
        "Azure",
        hosts=r".+\.(openai|services\.ai|cognitiveservices)\.azure\.(com|us|cn)",
        key_headers={"anthropic": "x-api-key"},
    ),
    Service(
        "DashScope",
        hosts=r"dashscope[\w-]*\.aliyuncs\.com",
        moderated=r"data_?inspection_?failed",
        throttled=r"#token-limit",
        no_money=r"arrearage",
    ),
    Service(
        "DeepSeek",
        hosts=r"api\.deepseek\.com",
        moderated=r"content exists risk",
        fault_stops=("insufficient_system_resource",),
    ),
    Service(
        "Gemini", hosts=r"generativelanguage\.googleapis\.com", filter_stops=("content_filter",)
    ),
    Service("LiteLLM", no_money=r"budget has been exceeded|budget_exceeded|exceededbudget"),
    Service("Moonshot", hosts=r"api\.moonshot\.(cn|ai)", no_money=r"exceeded_current_quota"),
    Service(
        "OpenRouter",
        hosts=r"openrouter\.ai",
        moderated_403=r'"metadata": \{.*"reasons": \[',
        fault_stops=("error",),
    ),
    Service("vLLM", fault_stops=("abort",)),
    Service(
        "Zhipu",
        hosts=r"open\.bigmodel\.cn|api\.z\.ai",
        moderated=r"敏感内容",
        no_money=r"余额不足|欠费",
        filter_stops=("sensitive",),
        fault_stops=("network_error",),
    ),
    OTHER,
)


def service_at(url: str) -> Service:
    host = urlsplit(url).hostname or ""
    return next((each for each in SERVICES if re.fullmatch(each.hosts, host)), OTHER)


def _of_any(column: Callable[[Service], str]) -> re.Pattern[str]:
    return re.compile("|".join(filter(None, map(column, SERVICES))), re.IGNORECASE)


MODERATED = _of_any(lambda service: service.moderated)
MODERATED_403 = _of_any(lambda service: service.moderated_403)
THROTTLED = _of_any(lambda service: service.throttled)
NO_MONEY = _of_any(lambda service: service.no_money)
QUEUE_FULL = _of_any(lambda service: service.queue_full)
NOT_WITH_THINKING = [name for service in SERVICES for name in service.not_with_thinking]
FILTER_STOPS = {stop for service in SERVICES for stop in service.filter_stops}
FAULT_STOPS = {stop for service in SERVICES for stop in service.fault_stops}
