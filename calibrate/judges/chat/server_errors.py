"""What a server's refusal means: try again, give up on the item, or stop."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from calibrate.core.messages import msg, sentences
from calibrate.judges.chat.network import PROXY_LOGIN_HINT
from calibrate.judges.chat.services import (
    MODERATED,
    MODERATED_403,
    NO_MONEY,
    NOT_WITH_THINKING,
    QUEUE_FULL,
    THROTTLED,
)
from calibrate.judges.interface import (
    AccountError,
    CallError,
    FatalError,
    Json,
    QueueFullError,
    RejectedError,
    TransientError,
)

LONGEST_WAIT = 300
"""Seconds. A server that asks for a longer pause stops the judge, so that the user decides."""

_TOO_LONG = re.compile(
    r"context.(length|size|window)|(prompt|input) is too long|input length|token limit"
    r"|request_too_large|string_above_max_length|超长",
    re.IGNORECASE,
)
_SCHEMA = re.compile(r"response.format|json.schema|output_config|structured.output", re.IGNORECASE)
_SCHEMA_HINT = msg("If this server cannot take a reply schema, set 'structured_output: false'.")
_SETTINGS_HINT = msg(
    "Mend the judge's settings; 'extra_body' adds or removes any field of the request."
)


def parse_body(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def dig(value: Any, *path: str | int) -> Any:
    """What lies at `path` in JSON of unknown shape, or None."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        else:
            value = value[step] if isinstance(value, list) and step < len(value) else None
    return value


def finish_reason(reply: Any) -> str:
    """Of a Chat Completions reply, without any detail after a colon."""
    return str(dig(reply, "choices", 0, "finish_reason")).partition(":")[0]


def server_words(body: Any) -> str:
    """The message in an error's body, on one line that is safe to print."""
    places = (dig(body, "error", "message"), dig(body, "message"), dig(body, "error"), body)
    words = next((place for place in places if place and isinstance(place, str)), None)
    text = words or json.dumps(body, ensure_ascii=False)
    return one_line(text[:2000])[:500]


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def is_filtered(status: int, body: Any) -> bool:
    """Whether a content filter turned this item away, which is an answer and not a fault."""
    signs = {400: MODERATED, 403: MODERATED_403, 451: MODERATED}.get(status)
    return bool(signs and signs.search(json.dumps(body, ensure_ascii=False)))


def classify(
    status: int, body: Any, headers: Mapping[str, str], request: Json, key_hint: str
) -> CallError:
    """The error for a response that holds no reply."""
    said = msg('HTTP {status}: "{said}"', status=status, said=server_words(body))
    whole = json.dumps(body, ensure_ascii=False)
    if QUEUE_FULL.search(whole) and not request:
        return QueueFullError(said)
    if THROTTLED.search(whole):
        return _passing_fault(said, 429, headers)
    if status == 402 or NO_MONEY.search(whole):
        return AccountError(
            msg("{said} The account is out of money, or at its spending limit.", said=said)
        )
    if status == 401:
        return AccountError(sentences(said, key_hint))
    if status == 407:
        return AccountError(sentences(said, PROXY_LOGIN_HINT))
    if status == 403:
        return FatalError(
            msg("{said} The key may not cover this model. {key_hint}", said=said, key_hint=key_hint)
        )
    if status in (404, 405) or 300 <= status < 400:
        return FatalError(
            msg("{said} Check 'model' and 'base_url' (for openai/ it ends in /v1).", said=said)
        )
    if status in (408, 409, 425, 429) or not 400 <= status < 500:
        return _passing_fault(said, status, headers)
    if status == 413 or _TOO_LONG.search(whole):
        return CallError(msg("{said} The item is too long for this model.", said=said))
    return _rejection(said, whole, request)


def _passing_fault(said: str, status: int, headers: Mapping[str, str]) -> CallError:
    wait = _retry_after(headers)
    if wait is not None and wait > LONGEST_WAIT:
        return FatalError(
            msg(
                "{said} The server asks for a pause of {minutes:.0f} minutes.",
                said=said,
                minutes=wait / 60,
            )
        )
    return TransientError(said, status=status, retry_after=wait)


def _rejection(said: str, whole: str, request: Json) -> CallError:
    unfit = [name for name in NOT_WITH_THINKING if name in request and name in whole]
    if unfit and request.get("reasoning_effort") != "none":
        return FatalError(
            msg(
                "{said} A model that thinks may take '{unfit}' only with 'reasoning_effort: "
                "none'. Add that, or remove '{unfit}'.",
                said=said,
                unfit=unfit[0],
            )
        )
    if _SCHEMA.search(whole):
        return FatalError(sentences(said, _SCHEMA_HINT))
    sent_schema = "response_format" in request or dig(request, "output_config", "format")
    message = sentences(said, _SETTINGS_HINT, _SCHEMA_HINT if sent_schema else "")
    names_a_setting = any(name in whole for name in request.keys() - {"messages", "model"})
    return FatalError(message) if names_a_setting else RejectedError(message)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            seconds = float(headers[name]) * unit
            return max(seconds, 0) if math.isfinite(seconds) else None
    with suppress(KeyError, ValueError, TypeError):
        until = parsedate_to_datetime(headers["retry-after"])
        return max((until - datetime.now(UTC)).total_seconds(), 0)
    return None
