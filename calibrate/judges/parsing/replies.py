"""The one reader of a chat model's text. A wrong verdict is far worse than none.

Strict JSON comes first. Otherwise thinking is set aside, and every verdict that the rest states
must be the same: nothing picks among drafts, hunts for a digit or supplies a default.
"""

import re
from dataclasses import dataclass
from typing import Any

from calibrate.core.messages import either, msg, quoting_data
from calibrate.core.scales import Scale
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Json, ParsedReply, Sample
from calibrate.judges.parsing.channels import final_channel
from calibrate.judges.parsing.parts import good_share, passage_details, share_passes
from calibrate.judges.parsing.reply_json import UnreadableError, whole_object
from calibrate.judges.parsing.reply_labels import bare, label_of, mark_of
from calibrate.judges.parsing.reply_prose import (
    EXPLANATION_KEYS,
    Statement,
    after_thinking,
    goes_back_on,
    own_statements,
    statements_in,
)
from calibrate.rubrics.part_shapes import PART_SHAPES
from calibrate.rubrics.rubric import BUILT_IN, Rubric
from calibrate.rubrics.samples import numbered_passages, text_of

_VERDICT_KEYS = ("verdict", "judgement", "judgment", "结论", "判定", "判断", "裁定")
_GRADE_KEYS = ("grade", "score", "rating", "评分", "得分", "分数")
_CODE_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_QUOTED_REPLY = 500


def read_reply(text: str, rubric: Rubric, config: JudgeConfig, sample: Sample) -> ParsedReply:
    """What a reply says about the sample as it was shown, or an `unreadable` failure."""
    reader = _Reader(rubric, config, Scale.parse(config.scale), sample)
    try:
        return reader.read(text.strip().removeprefix("\ufeff"))
    except UnreadableError as error:
        quoted = text if len(text) <= _QUOTED_REPLY else f"…{text[-_QUOTED_REPLY:]}"
        cause = msg("The reply cannot be read: {error}. It was: {reply}", error=error, reply=quoted)
        return ParsedReply(failure="unreadable", explanation=quoting_data(cause))


@dataclass(frozen=True)
class _Reader:
    rubric: Rubric
    config: JudgeConfig
    scale: Scale
    sample: Sample

    def read(self, text: str) -> ParsedReply:
        fields = _only_object(text)
        if fields is None:
            text = after_thinking(final_channel(text, self._judged_text), self._judged_text)
            fields = _only_object(text)
        if fields is not None:
            return self._from_fields(fields)
        parts = self.rubric.parts(self.scale)
        statements = statements_in(
            text, (*self._keys, PART_SHAPES[parts].key) if parts else self._keys
        )
        if not statements:
            return self._from_fields({"verdict": self._without_scale_preamble(text)})
        return self._from_statements(statements, text)

    @property
    def _keys(self) -> tuple[str, ...]:
        return _VERDICT_KEYS + (_GRADE_KEYS if self.scale.task == "graded" else ())

    @property
    def _judged_text(self) -> str:
        shown = self.rubric.shown_columns(self.scale)
        return "\n".join(text_of(self.sample, column) for column in shown)

    def _without_scale_preamble(self, text: str) -> str:
        if self.scale.task != "graded":
            return text
        span = rf"{self.scale.labels[0]} ?(?:to|[-–~到至]) ?{self.scale.labels[-1]}"
        english = rf"on (?:a|the) (?:scale (?:of|from) {span}|{span} scale)"
        return re.sub(rf"^(?:{english}|按? ?{span} ?分制?)\s*[:：,，]", "", text, flags=re.I)

    def _from_statements(self, statements: list[Statement], text: str) -> ParsedReply:
        own = own_statements(statements, text, self._judged_text)
        parsed_replies = [self._from_fields(statement.fields) for statement in own]
        if len({(parsed.verdict, parsed.score) for parsed in parsed_replies}) > 1:
            raise UnreadableError(msg("it states more than one verdict"))
        if not any(statement.standalone for statement in own):
            raise UnreadableError(msg("it mentions a verdict without giving one"))
        if goes_back_on(parsed_replies[-1].verdict, text[own[-1].end :]):
            raise UnreadableError(msg("it goes back on its verdict"))
        return parsed_replies[-1]

    def _from_fields(self, fields: Json) -> ParsedReply:
        reasons = (fields.get(key) for key in EXPLANATION_KEYS)
        explanation = next((reason for reason in reasons if isinstance(reason, str)), None)
        if not self.rubric.parts(self.scale):
            return ParsedReply(verdict=self._label(fields), explanation=explanation)
        details = self._details(fields)
        share = good_share(details["parts"], self.rubric)
        if self.scale.task == "binary":
            verdict = "pass" if share_passes(share, self.rubric, self.config) else "fail"
        elif details["parts"]:
            verdict = self._label(fields)
        else:
            verdict = self.scale.labels[-1 if share else 0]
        return ParsedReply(verdict=verdict, score=share, explanation=explanation, details=details)

    def _label(self, fields: Json) -> str:
        keys = ["verdict"] if "verdict" in fields else [key for key in self._keys if key in fields]
        # To a user's "Does it make things up?", yes is a fail.
        yes_is_pass = self.rubric.path.parent == BUILT_IN or self.rubric.file.passes is None
        labels = {label_of(fields[key], self.scale, yes_is_pass=yes_is_pass) for key in keys}
        if len(labels) != 1 or (label := labels.pop()) is None:
            raise UnreadableError(
                msg("it gives no single verdict on the scale {scale}", scale=self.scale)
            )
        return label

    def _details(self, fields: Json) -> Json:
        shape = PART_SHAPES[str(self.rubric.file.parts)]
        entries = fields.get(shape.key)
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise UnreadableError(msg("it has no list of {key}", key=shape.key))
        marks = [mark_of(entry.get("verdict"), shape.marks) for entry in entries]
        if None in marks:
            raise UnreadableError(
                msg("one of its {key} is not {marks}", key=shape.key, marks=either(shape.marks))
            )
        shown = sorted(number for number, _ in numbered_passages(self.sample))
        if shape.key == "passages":
            numbers = [_passage_number(entry.get("passage")) for entry in entries]
            if sorted(numbers) != shown:
                raise UnreadableError(
                    msg("it does not mark each of the {count} passages once", count=len(shown))
                )
            relevant = [mark == "relevant" for mark in marks]
            return passage_details(dict(zip(numbers, relevant, strict=True)), self.sample)
        parts = []
        for entry, mark in zip(entries, marks, strict=True):
            text = entry.get(shape.fields[0])
            if not isinstance(text, str) or not text.strip():
                raise UnreadableError(msg("one of its {key} has no text", key=shape.key))
            if shape.key == "citations":
                number = _passage_number(entry.get("passage"))
                # A passage that does not exist supports nothing, whatever the model says.
                text, mark = f"{text} → [{number}]", mark if number in shown else "not_mentioned"
            parts.append({"text": text, "verdict": mark})
        return {"parts": parts, "measures": {"supported_share": good_share(parts, self.rubric)}}


def _only_object(text: str) -> Json | None:
    fenced = _CODE_FENCE.fullmatch(text)
    return whole_object(fenced[1] if fenced else text)


def _passage_number(value: Any) -> int:
    number = re.fullmatch(r"(?:passage|段落)? ?(\d{1,6})", bare(value))
    if number is None:
        raise UnreadableError(msg("it names a passage without its number"))
    return int(number[1])
