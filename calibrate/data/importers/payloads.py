"""The question, answer and passages in whatever an application logged. Nothing is executed."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from calibrate.core.packed_lists import PackedList
from calibrate.data.column_names import SAMPLES, column_key
from calibrate.data.schema.passages import read_passages

Turns = list[tuple[str, str]]
"""Who spoke, `user` or `assistant`, and what they said."""

_ROLES = {
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "ai", "model", "bot", "chatbot"], "assistant"),
    **dict.fromkeys(["system", "developer", "tool", "function"], ""),
}
_QUESTION = (
    "question user_input user_query user_message query query_str q 问题 input inputs messages "
    "message contents prompt text content args kwargs"
)
_ANSWER = (
    "answer final_answer response reply 回答 output outputs result output_text completion choices "
    "candidates generations messages message content text kwargs"
)
_DOCUMENTS = (
    "contexts retrieved_contexts retrieval_context context documents source_documents "
    "source_nodes passages docs chunks"
)
_DOCUMENT_TEXT = "page_content pageContent document.content content text document node kwargs"
_HISTORY = "earlier_turns chat_history history"
_HIDDEN = re.compile(r"system|instruction|prompt|model|provider|role|type|(^|_)id$|Id$", re.I)
_OPENS_LIKE_DATA = re.compile(r"""\s*(?:\{\s*["'}]|\[\s*["'{\[\]]|")""")


def parsed(value: Any) -> Any:
    """A value with any JSON or Python spelling undone."""
    if isinstance(value, PackedList | np.ndarray):
        return list(value)
    if isinstance(value, str) and _OPENS_LIKE_DATA.match(value):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
        failures = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
        with suppress(*failures), warnings.catch_warnings(action="ignore"):
            return value if value.lstrip()[0] == '"' else ast.literal_eval(value)
    return value


def is_cut_off(value: Any) -> bool:
    """Whether it is JSON that cannot be parsed, as when a tool has shortened a long value."""
    opens = isinstance(value, str) and re.match(r"""\s*(\[\s*)?\{\s*["']""", value)
    return bool(opens) and isinstance(parsed(value), str)


def field(record: Any, *paths: str) -> Any:
    """The first of these dotted paths that holds something, be the record nested or flat."""
    record = parsed(record)
    if not isinstance(record, Mapping):
        return None
    for path in paths:
        value, end = record.get(path), path.find(".")
        while value is None and end > 0:
            if path[:end] in record:
                value = field(record[path[:end]], path[end + 1 :])
            end = path.find(".", end + 1)
        if value is not None and not (isinstance(value, str | list | dict) and not value):
            return value
    return None


def listed_in(record: Any, *paths: str) -> list[Any]:
    value = parsed(field(record, *paths))
    return value if isinstance(value, list) else []


def turns_in(value: Any) -> Turns | None:
    """What the user and the assistant said, or None if these are no chat messages."""
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], list):
        value = value[0]  # LangChain logs a batch of one.
    messages = [_message(each) for each in (value if isinstance(value, list) else [value])]
    if not any(messages):
        return None
    return [(role, text) for role, text in filter(None, messages) if role and text.strip()]


def _message(message: Any) -> tuple[str, str] | None:
    if isinstance(message, list) and len(message) == 2:
        message = {"role": message[0], "content": message[1]}
    paths = ("role", "message.role", "kwargs.type", "type")
    role = field(message, *paths) if isinstance(message, dict) else None
    if role == "constructor":
        role = str(listed_in(message, "id")[-1:]).strip("[']")
    role = str(role).lower().removesuffix("chunk").removesuffix("message")
    if role not in _ROLES:
        return None
    places = ("content", "parts", "message.content", "message.contents", "kwargs.content")
    content = field(message, *places, "data.content")
    parts = content if isinstance(content, list) else [content]
    return _ROLES[role], "\n".join(filter(None, map(_part_text, parts)))


def _part_text(part: Any) -> str:
    """Reasoning, tool calls and images are no part of what was said."""
    if isinstance(part, dict):
        kind = str(field(part, "type", "message_content.type") or "text")
        said = kind.endswith("text") and not part.get("thought")
        part = field(part, "text", "content", "message_content.text") if said else None
    return part if isinstance(part, str) else ""


def _under(value: dict[str, Any], keys: str) -> Iterable[Any]:
    present = {column_key(str(key)): part for key, part in value.items()}
    return (present[key] for key in map(_KEYS.__getitem__, keys.split()) if key in present)


_KEYS = {key: column_key(key) for key in f"{_QUESTION} {_ANSWER} {_DOCUMENTS} {_HISTORY}".split()}


def _only_text(value: dict[str, Any], other: str) -> str | None:
    """The one text that an object holds, unless its name says that it is something else."""
    others = (other, "contexts", "reference", "group", "id")
    texts = [
        (key, part)
        for key, part in value.items()
        if isinstance(part, str) and not _HIDDEN.search(str(key))
    ]
    if len(texts) != 1 or texts[0][0] in ("error", "status"):
        return None
    key = column_key(str(texts[0][0]))
    return None if any(key in rank for name in others for rank in SAMPLES[name]) else texts[0][1]


def question_in(value: Any) -> tuple[str | None, Turns]:
    """What the user asked last, and what was said before it."""
    value = parsed(value)
    if (turns := turns_in(value)) is not None:
        last = max((at for at, (role, _) in enumerate(turns) if role == "user"), default=None)
        return (None, []) if last is None else (turns[last][1], turns[:last])
    if isinstance(value, list):
        return question_in(value[0]) if len(value) == 1 else (None, [])
    if isinstance(value, dict):
        beside = next(filter(None, (turns_in(parsed(v)) for v in _under(value, _HISTORY))), [])
        for question, earlier in map(question_in, _under(value, _QUESTION)):
            if question:
                return question, earlier or beside
        return question_in(_only_text(value, "answer"))[0], beside
    is_text = isinstance(value, str) and value.strip() and not is_cut_off(value)
    return (value if is_text else None), []


def answer_in(value: Any) -> str | None:
    """What the assistant said last."""
    value = parsed(value)
    if (turns := turns_in(value)) is not None:
        if not turns or turns[-1][0] != "assistant":
            return None
        value = parsed(turns[-1][1])
    if isinstance(value, list):
        return answer_in(value[0]) if len(value) == 1 else None
    if isinstance(value, dict):
        found = (answer for answer in map(answer_in, _under(value, _ANSWER)) if answer)
        return next(found, None) or answer_in(_only_text(value, "question"))
    if isinstance(value, int | float):
        return json.dumps(value)
    return value if isinstance(value, str) and not is_cut_off(value) else None


def passages_in(value: Any) -> list[str]:
    """The texts of what a retriever returned."""
    data = parsed(value)
    if isinstance(data, list):
        return [text for part in data for text in passages_in(part)]
    if isinstance(data, dict):
        places = f"{_DOCUMENT_TEXT} {_DOCUMENTS} output results".split()
        return passages_in(field(data, *places))
    return read_passages(data) if isinstance(data, str) else []


def passages_beside(*values: Any) -> list[str] | None:
    """Passages that stand beside a question or an answer."""
    objects = [value for value in map(parsed, values) if isinstance(value, dict)]
    return next((passages_in(part) for one in objects for part in _under(one, _DOCUMENTS)), None)
