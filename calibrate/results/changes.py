"""What differs between two descriptions of a judge or a policy, in plain words."""

import json
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, Literal

from calibrate.core.messages import Message, joined, msg
from calibrate.core.secrets import shown_configuration

_SHORT_TEXT = 60
_CONTEXT = 20
_MAX_EDITS = 3
_OF_THE_RELEASE = ("prompt_format", "probe_format", "algorithm")
_OWNERS = {"judge": msg("judge"), "policy": msg("policy"), "data set": msg("data set")}


def differing(
    then: Mapping[str, Any], now: Mapping[str, Any], within: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """Each setting that differs, by its dotted name, with both values. Unset is None."""
    for key in dict.fromkeys([*then, *now]):
        old, new = then.get(key), now.get(key)
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            inner = list(differing(old, new, f"{within}{key}."))
            # In a request's body, a null is not the same as no field.
            yield from inner or ([(f"{within}{key}", old, new)] if old != new else [])
        elif old != new:
            yield f"{within}{key}", old, new


def setting_changes(
    then: Mapping[str, Any], now: Mapping[str, Any], owner: Literal["judge", "policy", "data set"]
) -> list[Message]:
    """A sentence for each setting that differs."""
    then, now = shown_configuration(then), shown_configuration(now)
    return [
        msg(
            "The {owner}'s {name} changed{how}{why}.",
            owner=_OWNERS[owner],
            name=name,
            how=_how(old, new),
            why=msg(" with this release of calibrate") if name in _OF_THE_RELEASE else "",
        )
        for name, old, new in differing(*json.loads(json.dumps([dict(then), dict(now)])))
    ]


def _how(old: Any, new: Any) -> Message:
    before, after = _written(old), _written(new)
    if max(len(before), len(after)) <= _SHORT_TEXT or old is None or new is None:
        before, after = _shortened(before), _shortened(after)
        return msg(" from {before} to {after}", before=before, after=after)
    if isinstance(old, str) and isinstance(new, str):
        before, after = old, new
    edits = [
        (_excerpt(before, group[0][1], group[-1][2]), _excerpt(after, group[0][3], group[-1][4]))
        for group in SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT)
    ]
    said = (msg("{old} is now {new}", old=old, new=new) for old, new in edits[:_MAX_EDITS])
    more = "; ..." * (len(edits) > _MAX_EDITS)
    return msg(": {edits}{more}", edits=joined(*said, by=msg("; ")), more=more)


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _excerpt(text: str, start: int, end: int) -> str:
    return _written("..." * (start > 0) + _shortened(text[start:end]) + "..." * (end < len(text)))


def _shortened(text: str) -> str:
    half = 2 * _SHORT_TEXT
    return text if len(text) <= 2 * half else f"{text[:half]} ... {text[-half:]}"
