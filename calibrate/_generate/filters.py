"""Reading what the model wrote, and the reasons to drop a question that need no model."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from calibrate._generate.prompts import Task
from calibrate.core.messages import msg
from calibrate.judges.parsing.channels import final_channel
from calibrate.judges.parsing.reply_json import UnreadableError, objects_in, whole_object
from calibrate.judges.parsing.reply_prose import after_thinking
from calibrate.rubrics.sentences import content_words, is_chinese

REASONS = {
    "error": msg("no reply arrived"),
    "truncated": msg("the reply was cut off; raise `max_tokens` in a judge file"),
    "refused": msg("the model refused"),
    "unreadable": msg("the reply could not be read"),
    "other_language": msg("not in the document's language"),
    "not_a_question": msg("not phrased as a question"),
    "needs_the_passage": msg("refers to a passage that a user would not see"),
    "duplicate": msg("the same as another question, or nearly"),
    "unsupported": msg("the passages do not support the reference answer"),
    "one_is_enough": msg("meant to need two passages, but one answers it"),
    "answered": msg("meant to be unanswerable, but the documents answer it"),
}

_SAME_WORDING = 0.7
_SAME_SUBJECT, _SAME_REFERENCE = 0.3, 0.8
_LEAST_FROM_PASSAGES = 0.3
_POINTS_AT_PASSAGE = re.compile(
    r"(?i)\b(?:the|this|these|both) (?:given |provided |above |first |second |two )?"
    r"(?:passages?|excerpts?)\b(?! of\b)|\bpassage [12]\b|<<<"
    r"|\baccording to (?:the|this) (?:text|material|document|context)(?=[,?])"
    r"|根[据據](?:上述|以上|[这這]段)?(?:段落|材料|[上本]文)|[该該此上]述?段落|[这這]段(?:文字|材料)"
    r"|段落 ?[12一二]|^文中"
)
_ASKS = re.compile(
    r"(?i)[?？؟]|[吗嗎呢哪几幾谁誰何请請]|什[么麼]|怎[么麼样樣]|多[少久]|是否"
    r"|^(?:please|list|name|explain|describe|tell|give|compare|wh\w+|how)\b"
)


@dataclass(frozen=True)
class Draft:
    task: Task
    question: str
    reference: str
    """Empty for an unanswerable question."""

    @cached_property
    def asked(self) -> set[str]:
        return _words(self.question)

    @cached_property
    def answered(self) -> set[str]:
        return _words(self.reference)


def reply_fields(text: str, keys: Sequence[str], shown: str) -> dict[str, str] | None:
    """The texts under `keys`, from a reply with one object that has them and is not `shown`'s."""
    try:
        if whole := whole_object(text.strip()):
            found = [whole]
        else:
            text = after_thinking(final_channel(text.strip(), shown), shown)
            found = [one for start, end, one in objects_in(text) if text[start:end] not in shown]
    except UnreadableError:
        return None
    whole_ones = [
        # Half of an escaped emoji is valid JSON, but no file can hold it.
        {key: one[key].strip().encode(errors="replace").decode() for key in keys}
        for one in found
        if all(isinstance(one.get(key), str) and one[key].strip() for key in keys)
    ]
    return whole_ones[0] if len(whole_ones) == 1 else None


def flaw(draft: Draft, others: Iterable[Draft]) -> str | None:
    """The key in `REASONS` for which to drop it, if there is one."""
    task, question = draft.task, draft.question
    source = "\n".join(f"{one.document.title}\n{one.text}" for one in task.passages)
    # A Chinese question may be mostly the names of products.
    has_chinese = is_chinese(re.sub("[A-Za-z]", "", question))
    if not has_chinese if task.language == "zh" else task.language == "en" and is_chinese(question):
        return "other_language"
    if not draft.asked or (task.language != "other" and not _ASKS.search(question)):
        return "not_a_question"
    if _POINTS_AT_PASSAGE.search(question):
        return "needs_the_passage"
    if task.kind != "unanswerable" and not _drawn_from(draft, _words(source)):
        return "unsupported"
    return "duplicate" if any(_alike(draft, other) for other in others) else None


def _drawn_from(draft: Draft, source: set[str]) -> bool:
    """A model may pass its own invention, so numbers and some words must be in the passages."""
    if _numbers(draft.answered) - source - draft.asked or draft.reference == draft.question:
        return False
    return len(draft.answered & source) >= max(_LEAST_FROM_PASSAGES * len(draft.answered), 1)


def _alike(one: Draft, other: Draft) -> bool:
    wording = _overlap(one.asked, other.asked)
    if wording < _SAME_SUBJECT or _numbers(one.asked) != _numbers(other.asked):
        return False
    same_source = not set(one.task.passages).isdisjoint(other.task.passages)
    return wording >= _SAME_WORDING or (
        same_source and _overlap(one.answered, other.answered) >= _SAME_REFERENCE
    )


def _words(text: str) -> set[str]:
    return content_words(re.sub(r"(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text)))


def _numbers(words: set[str]) -> set[str]:
    return {word for word in words if word[0].isdigit()}


def _overlap(one: set[str], other: set[str]) -> float:
    shared = len(one & other)
    return shared and shared / (len(one) + len(other) - shared)
