"""Judges with no model: the floor that a real judge has to beat."""

import re
from collections.abc import Sequence

from calibrate.core.errors import InputError, suggest
from calibrate.core.scales import Scale
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Json, Judge, ParsedReply, Sample
from calibrate.judges.scores import lean, on_scale
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import text_of
from calibrate.rubrics.sentences import content_words, without_citations

ALGORITHM = 1
BASELINES = ("always-pass", "word-overlap", "longer")
_SPELLINGS = {"overlap": "word-overlap", "longer-answer": "longer", "alwayspass": "always-pass"}
_PASSING_LENGTH = 200


def build(config: JudgeConfig, rubric: Rubric) -> "Baseline":
    typed = re.sub(r"[_ ]", "-", config.model_id.strip().lower())
    kind = _SPELLINGS.get(typed, typed)
    if kind not in BASELINES:
        raise InputError(
            f"The judge '{config.name}': '{config.model}' is not a built-in judge. "
            f"{suggest(config.model, (f'builtin/{name}' for name in BASELINES))}"
        )
    return Baseline(kind, Scale.parse(config.scale), rubric)


class Baseline(Judge):
    batch_size = 1000

    def __init__(self, kind: str, scale: Scale, rubric: Rubric) -> None:
        self.endpoint = f"builtin/{kind}"
        self._kind = kind
        self._scale = scale
        self._judged = rubric.judged_columns(scale)
        shown = set(rubric.file.shown_columns) - {rubric.judged_column}
        self._sources = [name for name in ("reference", "contexts", "question") if name in shown]
        # Passages are judged by how much of the question or reference they hold.
        self._covers_source = rubric.judged_column == "contexts"
        self.columns: tuple[str, ...] = {
            "always-pass": (),
            "longer": self._judged,
            "word-overlap": rubric.columns_for(scale),
        }[kind]
        """What it needs of the samples, which may be less than its rubric does."""

    def request(self, sample: Sample) -> Json:
        request: Json = {"algorithm": ALGORITHM}
        if self._kind == "longer":
            request["lengths"] = [len(text_of(sample, column)) for column in self._judged]
        elif self._kind == "word-overlap":
            source = next(filter(None, (text_of(sample, name) for name in self._sources)), "")
            pairs = [[text_of(sample, column), source] for column in self._judged]
            request["pairs"] = [pair[::-1] for pair in pairs] if self._covers_source else pairs
        return request

    async def send(self, requests: Sequence[Json]) -> list[Json]:
        return [{"scores": _scores(request)} for request in requests]

    def read(self, request: Json, reply: Json, sample: Sample) -> ParsedReply:
        if self._kind == "always-pass":
            return ParsedReply(verdict="tie" if len(self._judged) == 2 else self._scale.labels[-1])
        scores = reply["scores"]
        return on_scale(ParsedReply(score=lean(*scores) if scores[1:] else scores[0]), self._scale)


def _scores(request: Json) -> list[float]:
    if "lengths" in request:
        return [length / (length + _PASSING_LENGTH) for length in request["lengths"]]
    return [_overlap(text, source) for text, source in request.get("pairs", ())]


def _overlap(text: str, source: str) -> float:
    words = content_words(without_citations(text))
    return len(words & content_words(source)) / len(words) if words else 0.0
