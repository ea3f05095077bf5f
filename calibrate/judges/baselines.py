"""Baselines: judges with no model, which a real judge has to beat."""

import re
from collections.abc import Sequence

import pandas as pd

from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import msg, sentences
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import InProcessJudge, Json, ParsedReply, Sample
from calibrate.judges.kinds import JudgeKind
from calibrate.judges.scores import on_scale, pair_score
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import require_columns, text_of
from calibrate.rubrics.sentences import content_words, without_citations

ALGORITHM = 1
BASELINES = ("always-pass", "word-overlap", "longer")
_SPELLINGS = {"overlap": "word-overlap", "longer-answer": "longer", "alwayspass": "always-pass"}
_PASSING_LENGTH = 200


class Baseline(InProcessJudge):
    batch_size = 1000

    def __init__(self, config: JudgeConfig, rubric: Rubric) -> None:
        super().__init__(config, rubric)
        typed = re.sub(r"[_ ]", "-", config.model_id.strip().lower())
        self._name = _SPELLINGS.get(typed, typed)
        if self._name not in BASELINES:
            raise InputError(
                sentences(
                    msg(
                        "The judge '{name}': '{model}' is not a built-in judge.",
                        name=config.name,
                        model=config.model,
                    ),
                    suggest(config.model, (f"builtin/{name}" for name in BASELINES)),
                )
            )
        self.endpoint = f"builtin/{self._name}"
        self.versions = {"algorithm": ALGORITHM}
        self._judged = rubric.judged_columns(self.scale)
        shown = set(rubric.file.shown_columns) - {rubric.judged_column}
        self._sources = [name for name in ("reference", "contexts", "question") if name in shown]
        # Passages are judged by how much of the question or reference they hold.
        self._covers_source = rubric.judged_column == "contexts"

    def check_samples(self, samples: pd.DataFrame) -> None:
        """It may need fewer columns than its rubric does."""
        needed = {"longer": self._judged, "word-overlap": self.rubric.columns_for(self.scale)}
        who = msg("The judge '{name}'", name=self.config.name)
        require_columns(samples, needed.get(self._name, ()), who)

    def request(self, sample: Sample) -> Json:
        request: Json = {"algorithm": ALGORITHM}
        if self._name == "longer":
            request["lengths"] = [len(text_of(sample, column)) for column in self._judged]
        elif self._name == "word-overlap":
            source = next(filter(None, (text_of(sample, name) for name in self._sources)), "")
            pairs = [[text_of(sample, column), source] for column in self._judged]
            request["pairs"] = [pair[::-1] for pair in pairs] if self._covers_source else pairs
        return request

    async def send(self, requests: Sequence[Json]) -> list[Json]:
        return [{"scores": _scores(request)} for request in requests]

    def read(self, request: Json, reply: Json, sample: Sample) -> ParsedReply:
        if self._name == "always-pass":
            return ParsedReply(verdict="tie" if len(self._judged) == 2 else self.scale.labels[-1])
        scores = reply["scores"]
        return on_scale(
            ParsedReply(score=pair_score(*scores) if scores[1:] else scores[0]), self.scale
        )


KIND = JudgeKind(Baseline, free=True)


def _scores(request: Json) -> list[float]:
    if "lengths" in request:
        return [length / (length + _PASSING_LENGTH) for length in request["lengths"]]
    return [_overlap(text, source) for text, source in request.get("pairs", ())]


def _overlap(text: str, source: str) -> float:
    words = content_words(without_citations(text))
    return len(words & content_words(source)) / len(words) if words else 0.0
