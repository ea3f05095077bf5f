"""What a chat model is sent: the rubric as a stable prefix, then one sample, fenced as data."""

import json
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby

from calibrate.core.records import EARLIER_TURNS
from calibrate.core.scales import Scale
from calibrate.rubrics.part_shapes import PART_SHAPES
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import Json, Sample, numbered_passages, text_of, texts_of
from calibrate.rubrics.wording import WORDING

PROMPT_FORMAT = 1
"""Raised whenever the text around a rubric changes, since that can change a verdict."""


def instructions_and_schema(
    rubric: Rubric, scale: Scale, *, reasoning_first: bool = True
) -> tuple[str, Json]:
    """The system prompt and the reply's JSON Schema. Both are the same for every sample, so that
    providers can cache them."""
    fields = _reply_fields(rubric, scale, reasoning_first)
    return _instructions(rubric, scale, fields), _object_schema(fields)


@dataclass(frozen=True)
class _Field:
    """One key of the reply, as the schema states it and as the prompt explains it."""

    key: str
    schema: Json
    meaning: str


def _object_schema(fields: list[_Field]) -> Json:
    return {
        "type": "object",
        "additionalProperties": False,
        "required": [field.key for field in fields],
        "properties": {field.key: field.schema for field in fields},
    }


def _reply_fields(rubric: Rubric, scale: Scale, reasoning_first: bool) -> list[_Field]:
    words = WORDING[rubric.language]
    judgement = []
    if rubric.parts(scale):
        judgement.append(_parts_field(rubric))
    if scale.task == "graded":
        grades = [int(label) for label in scale.labels]
        meaning = words["grade"].format(low=grades[0], high=grades[-1])
        judgement.append(_Field("verdict", {"type": "integer", "enum": grades}, meaning))
    elif not judgement:
        labels = _best_first(scale)
        meaning = words["one_of"].format(labels=", ".join(f'"{label}"' for label in labels))
        judgement.append(_Field("verdict", {"type": "string", "enum": labels}, meaning))
    explanation = _Field("explanation", {"type": "string"}, words["explanation"])
    return [explanation, *judgement] if reasoning_first else [*judgement, explanation]


def _parts_field(rubric: Rubric) -> _Field:
    words = WORDING[rubric.language]
    shape = PART_SHAPES[str(rubric.file.parts)]
    marks = ", ".join(f'"{mark}" ({words[mark]})' for mark in shape.marks)
    fields = [
        _Field(key, {"type": "integer" if key == "passage" else "string"}, words[key])
        for key in shape.fields
    ]
    mark_schema = {"type": "string", "enum": list(shape.marks)}
    fields.append(_Field("verdict", mark_schema, words["one_of"].format(labels=marks)))
    meaning = words["list"] + "".join(f'\n  - "{field.key}": {field.meaning}' for field in fields)
    return _Field(shape.key, {"type": "array", "items": _object_schema(fields)}, meaning)


def _best_first(scale: Scale) -> list[str]:
    return ["a", "b", "tie"] if scale.task == "pairwise" else list(reversed(scale.labels))


def _instructions(rubric: Rubric, scale: Scale, fields: list[_Field]) -> str:
    words = WORDING[rubric.language]
    keys = [field.key for field in fields]
    parts = rubric.parts(scale)
    sections = [
        words["role"],
        words["question"].format(question=rubric.question(scale)),
        rubric.guidance,
        words["pair_note"] if scale.task == "pairwise" else "",
        words[parts] if parts else "",
        _described_verdicts(rubric, scale) if "verdict" in keys else "",
        words["fence"],
        *_examples(rubric, scale, keys),
        "\n".join([words["reply"], *(f'- "{field.key}": {field.meaning}' for field in fields)]),
    ]
    return "\n\n".join(filter(None, sections))


def _described_verdicts(rubric: Rubric, scale: Scale) -> str:
    words = WORDING[rubric.language]
    meanings = rubric.labels(scale)
    lines = [words["verdicts"]]
    for meaning, run in groupby(_best_first(scale), key=meanings.__getitem__):
        high, *rest = run
        name = words["span"].format(low=rest[-1], high=high) if rest else high
        lines.append(f"- {name}: {meaning}")
    return "\n".join(lines)


def _examples(rubric: Rubric, scale: Scale, keys: list[str]) -> list[str]:
    shown = []
    for number, (example, label) in enumerate(rubric.examples(scale), 1):
        values = {
            "explanation": text_of(example, "explanation"),
            "verdict": int(label) if scale.task == "graded" else label,
        }
        # Where the reply has other keys too, a partial JSON object would teach the wrong shape.
        if set(keys) == set(values) and values["explanation"]:
            outcome = json.dumps({key: values[key] for key in keys}, ensure_ascii=False)
        else:
            outcome = f"=> {label}. {values['explanation']}".strip()
        heading = WORDING[rubric.language]["example"].format(number=number)
        shown.append(f"{heading}\n{user_message(rubric, scale, example)}\n{outcome}")
    return shown


def user_message(rubric: Rubric, scale: Scale, sample: Sample) -> str:
    """The columns of the sample that the rubric shows, each in a fenced block."""
    words = WORDING[rubric.language]
    blocks: list[tuple[str, str]] = []
    for column in rubric.shown_columns(scale):
        if column == "contexts":
            blocks += [(f"passage {number}", text) for number, text in numbered_passages(sample)]
        else:
            texts = texts_of(sample, column) or [""] * (column in rubric.judged_columns(scale))
            for number, text in enumerate(texts, 1):
                blocks.append((f"{column} {number}" if len(texts) > 1 else column, text))
    code = fence_code([text for _, text in blocks])
    lines = [words["code"].format(code=code)]
    if "contexts" in rubric.columns_for(scale) and not texts_of(sample, "contexts"):
        lines.append(words["no_passages"])
    if EARLIER_TURNS in rubric.shown_columns(scale) and texts_of(sample, EARLIER_TURNS):
        lines.append(words[EARLIER_TURNS])
    return "\n\n".join([*lines, *fenced_blocks(blocks, code)])


def fenced_blocks(blocks: list[tuple[str, str]], code: str) -> list[str]:
    """Each name and text between two lines that hold the `fence_code`."""
    return [f"<<<{name} {code}>>>\n{text}\n<<<end {code}>>>" for name, text in blocks]


def fence_code(texts: list[str]) -> str:
    """A code that none of the texts holds, so none can close its block and none needs escaping.

    It is a hash of the texts, not random, so that a rerun finds its replies in the store.
    """
    material = "\n".join(sorted(texts))
    digest = sha256(material.encode(errors="surrogatepass"))
    while (code := digest.hexdigest()[:8]) in material:
        digest.update(b"again")
    return code
