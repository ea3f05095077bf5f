"""Keep keys that were typed into a judge's settings out of everything that is written.

What might be a key is replaced by a short hash of itself. A wrong guess then costs little: a
changed value still shows as a change.
"""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any, Self

VARIABLE = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)\}")
"""Stands for a value from the environment."""
SECRET_NAME = re.compile(
    r"key(?!word)|token(?!s|iz)|secret|passw|auth(?!or(?!i))|credential|signature", re.IGNORECASE
)

_HASHED = re.compile(r"hidden-[0-9a-f]{8}")
_URL = re.compile(
    r"(https?://)([^/?#\s]*@)?(\[[\w:.]+\][:\d]*|[^/?#\s,\]]+)([^?#\s,\]]*)(\?[^#\s,\]]*)?"
)
_KEY_SHAPE = re.compile(
    r"(sk|pk)[-_]\S{6,}|(Bearer|Basic) \S{8,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?=.*\d)(?=.*[A-Za-z])[\w.+=-]{0,40}[A-Za-z0-9]{20}[\w.+/=-]*",
    re.ASCII,
)
_PLAIN_SEGMENT = re.compile(r".{0,7}|v\d\w{1,7}|[a-z]{1,15}([-_.][a-z]{1,15})?")
_BEFORE_A_NAME = ("deployments", "models", "locations", "serving-endpoints")
_MAY_HOLD_KEYS = ("endpoint", "extra_body", "combined")


class Hidden(str):
    """Text without its keys. It is written as it reads; `typed` stays in memory."""

    typed: str

    @classmethod
    def of(cls, shown: str, typed: str) -> Self:
        hidden = cls(shown)
        hidden.typed = typed
        return hidden


def map_texts(value: Any, change: Callable[[str, bool], str], named_secret: bool = False) -> Any:
    """JSON with each text changed. `change` is also told whether its field is named like a key."""
    if isinstance(value, Mapping):
        return {
            name: map_texts(inner, change, named_secret or bool(SECRET_NAME.search(str(name))))
            for name, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [map_texts(inner, change, named_secret) for inner in value]
    return change(value, named_secret) if isinstance(value, str) else value


def without_keys(value: Any, found: list[str] | None = None) -> Any:
    """An address, a judge's name or `extra_body` as it may be written. Keys go into `found`."""

    def hide(key: str) -> str:
        if not key or _HASHED.fullmatch(key) or VARIABLE.search(key):
            return key
        if found is not None:
            found.append(key)
        return f"hidden-{sha256(key.encode(errors='replace')).hexdigest()[:8]}"

    def change(text: str, named_secret: bool) -> str:
        # A model's special token, such as <|end|>, is no key.
        is_key = (named_secret and not text.startswith("<")) or _KEY_SHAPE.fullmatch(text)
        shown = hide(text) if is_key else _URL.sub(lambda url: _hide_in_url(url, hide), text)
        return text if shown == text else Hidden.of(shown, text)

    return map_texts(value, change)


def _hide_in_url(url: re.Match[str], hide: Callable[[str], str]) -> str:
    scheme, login, host, path, query = url.groups("")
    segments = path.split("/")
    shown = [
        segment
        if before in _BEFORE_A_NAME
        or (_PLAIN_SEGMENT.fullmatch(segment) and not _is_worded_like_a_key(segment))
        else hide(segment)
        for before, segment in zip(["", *segments], segments, strict=False)
    ]
    query = re.sub(r"(?<!api-version)=([^&]+)", lambda value: f"={hide(value[1])}", query)
    return f"{scheme}{login and hide(login[:-1]) + '@'}{host}{'/'.join(shown)}{query}"


def _is_worded_like_a_key(segment: str) -> bool:
    return segment.startswith("sk-") or bool(SECRET_NAME.search(segment))


def shown_configuration(configuration: Mapping[str, Any]) -> dict[str, Any]:
    """A judge's configuration without its keys. Older certificates hold them as typed."""
    shown = dict(configuration)
    shown |= {name: without_keys(shown[name]) for name in _MAY_HOLD_KEYS if name in shown}
    if isinstance(members := shown.get("members"), Mapping):
        shown["members"] = {
            without_keys(name): shown_configuration(member) for name, member in members.items()
        }
    return shown


def as_typed(configuration: Mapping[str, Any]) -> Any:
    """A configuration with its keys, for hashes that older releases stored."""
    return map_texts(configuration, lambda text, _: getattr(text, "typed", text))
