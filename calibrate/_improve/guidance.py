"""A rubric with other guidance, and what that guidance may not be. Nothing else in it changes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import unified_diff

import yaml

from calibrate.core.scales import Scale
from calibrate.core.yaml_files import read_yaml
from calibrate.judges.chat.client import estimate_tokens
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import Sample, texts_of
from calibrate.rubrics.sentences import is_chinese, sentences_of

HEADING = "# The guidance was rewritten by `calibrate improve`.\n"

_MOST_TOKENS = 600
_ROOM_TO_GROW = 1.25
# In bytes of UTF-8 without spaces or punctuation: about eight English words, or twelve characters
# of Chinese. A shorter text counts when it is quoted whole, unless it is a mere stock phrase.
_COPIED_RUN, _COPIED_WHOLE = 36, 18
_ABOUT_THE_REPLY = re.compile(
    r"json|<<<|[{}]|\b(?:output|reply|response) format\b|\bformat your\b"
    r"|\b(?:reply|respond|output) (?:only|with)\b|输出格式|回复格式|只输出|仅输出|只回复"
)


def most_tokens(rubric: Rubric) -> int:
    return max(_MOST_TOKENS, round(_ROOM_TO_GROW * estimate_tokens(rubric.guidance)))


def in_chinese(rubric: Rubric, scale: Scale) -> bool:
    """By its text, since a user's Chinese rubric needs no `language: zh`."""
    return is_chinese(rubric.guidance or rubric.question(scale))


def objection(guidance: str, rubric: Rubric, scale: Scale, samples: Sequence[Sample]) -> str | None:
    """Why this guidance cannot be used, as a key of `rewriting.SETBACKS`."""
    own = "\n".join([rubric.question(scale), rubric.guidance, *rubric.labels(scale).values()])
    if not _squeezed(guidance):
        return "empty"
    if estimate_tokens(guidance) > most_tokens(rubric):
        return "long"
    if is_chinese(guidance) != in_chinese(rubric, scale):
        return "language"
    new_talk = set(_ABOUT_THE_REPLY.findall(guidance.casefold()))
    if new_talk - set(_ABOUT_THE_REPLY.findall(own.casefold())):
        return "format"
    written, known = _squeezed(guidance), _squeezed(own)
    new_runs = set(_runs(written)) - set(_runs(known))
    columns = rubric.shown_columns(scale)
    texts = (text for sample in samples for name in columns for text in texts_of(sample, name))
    for text in map(_squeezed, texts):
        is_quoted = len(text) >= _COPIED_WHOLE and text in written and text not in known
        if is_quoted or not new_runs.isdisjoint(_runs(text)):
            return "copied"
    return None


def rubric_text(rubric: Rubric, guidance: str) -> str:
    """The rubric's file with this guidance. That in another language stays as it was."""
    content = read_yaml(rubric.path)
    old = content.get("guidance")
    if isinstance(old, dict):
        used = rubric.language if rubric.language in old else next(iter(old))
        content["guidance"] = old | {used: guidance}
    else:
        content["guidance"] = guidance
    return HEADING + yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def guidance_diff(rubric: Rubric, guidance: str) -> str:
    """A sentence to a line, since guidance is often one paragraph."""
    old, new = sentences_of(rubric.guidance), sentences_of(guidance)
    names = f"{rubric.name}: guidance", "rewritten"
    return "\n".join(unified_diff(old, new, *names, n=len(old), lineterm="")) + "\n"


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


def _squeezed(text: str) -> bytes:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold()).encode()


def _runs(text: bytes) -> Iterator[bytes]:
    return (text[start : start + _COPIED_RUN] for start in range(len(text) - _COPIED_RUN + 1))
