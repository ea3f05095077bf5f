"""Judges that run on this machine: NLI models, and rerankers for the relevance of passages."""

import asyncio
from abc import abstractmethod
from collections.abc import Callable, Sequence
from threading import Lock

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.judges.config import LOCAL, JudgeConfig
from calibrate.judges.interface import InProcessJudge, Json, ParsedReply, Sample
from calibrate.judges.kinds import JudgeKind
from calibrate.judges.local.coverage import (
    Check,
    claims_to_check,
    find_covered_support,
    mean_support,
    plain_mean_support,
    share_of_words_in,
)
from calibrate.judges.local.cross_encoder import (
    ADVISED_MODEL,
    Checkpoint,
    CrossEncoder,
    Scorer,
    find_checkpoint,
    require_packages,
    windows,
)
from calibrate.judges.local.entailment import Support, claims_in, entailment_index, find_support
from calibrate.judges.parsing.parts import good_share, passage_details
from calibrate.judges.scores import on_scale, pair_score
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import numbered_passages, text_of, texts_of
from calibrate.rubrics.sentences import cited_numbers, content_words, split_sentences

# An NLI model reads no instructions, so a rubric tells it only which text must entail which.
_CLAIMS_AND_SOURCE = {
    "faithfulness": ("answer", "contexts"),
    "claims": ("answer", "contexts"),
    "citations": ("answer", "contexts"),
    "reference_claims": ("reference", "contexts"),
    "answer-correctness": ("answer", "reference"),
}
_MEANS: dict[str | None, Callable[[Sequence[tuple[str, float]]], float]] = {
    "mean": mean_support,
    "with_overlap": plain_mean_support,
}
# One model already uses every core; two at once only slow each other.
_ONE_AT_A_TIME = Lock()


def build(config: JudgeConfig, rubric: Rubric) -> "LocalJudge":
    checkpoint = find_checkpoint(config.model_id, config.folder)
    return judge_with(config, rubric, checkpoint, CrossEncoder(checkpoint))


KIND = JudgeKind(build, settings=(LOCAL,), free=True)


def judge_with(
    config: JudgeConfig, rubric: Rubric, checkpoint: Checkpoint, scorer: Scorer
) -> "LocalJudge":
    """The kind of judge that this model's outputs make it, if it can apply the rubric."""
    judge = {"name": config.name, "model": config.model}
    if len(checkpoint.labels) == 1:
        if rubric.file.parts != "passages" or "question" not in rubric.columns:
            raise InputError(
                msg(
                    "The judge '{name}': {model} is a reranker. Give it 'rubric: "
                    "context-relevance'.",
                    **judge,
                )
            )
        if config.aggregation:
            raise InputError(
                msg(
                    "The judge '{name}' is a reranker, which has no claims to aggregate. Remove "
                    "`aggregation`.",
                    name=config.name,
                )
            )
        return RerankerJudge(config, rubric, checkpoint, scorer)
    if entailment_index(checkpoint.labels) is None:
        raise InputError(
            msg(
                "The judge '{name}': {model} is neither an NLI model nor a reranker: its "
                "config names no entailment label. Try hf/{example}. For a chat model, "
                "start a server and use openai/ with base_url.",
                example=ADVISED_MODEL,
                **judge,
            )
        )
    if (rubric.file.parts or rubric.name) not in _CLAIMS_AND_SOURCE:
        raise InputError(
            msg(
                "The judge '{name}': {model} is an NLI model, which cannot apply the "
                "rubric '{rubric}'. Choose faithfulness, faithfulness-claims, "
                "citation-quality, context-recall or answer-correctness.",
                rubric=rubric.name,
                **judge,
            )
        )
    return (CoveringNliJudge if config.aggregation else NliJudge)(
        config, rubric, checkpoint, scorer
    )


class LocalJudge(InProcessJudge):
    batch_size = 32
    algorithm = 1

    def __init__(
        self, config: JudgeConfig, rubric: Rubric, checkpoint: Checkpoint, scorer: Scorer
    ) -> None:
        super().__init__(config, rubric)
        self.fingerprint = checkpoint.revision
        self.versions = {"algorithm": self.algorithm, "fingerprint": self.fingerprint}
        self._labels = checkpoint.labels
        self._scorer = scorer

    def check_ready(self) -> None:
        require_packages(self.config.model_id, "torch", "transformers")

    def request(self, sample: Sample) -> Json:
        column = self.rubric.judged_column
        sides = [
            self._side({**sample, column: sample.get(side)})
            for side in self.rubric.judged_columns(self.scale)
        ]
        return {"algorithm": self.algorithm, "weights": self.fingerprint, "sides": sides}

    async def send(self, requests: Sequence[Json]) -> list[Json]:
        def work() -> list[Json]:
            with _ONE_AT_A_TIME:
                scored = iter(self._score([side for r in requests for side in r["sides"]]))
            return [{"sides": [next(scored) for _ in request["sides"]]} for request in requests]

        return await asyncio.to_thread(work)

    def read(self, request: Json, reply: Json, sample: Sample) -> ParsedReply:
        sides = zip(request["sides"], reply["sides"], strict=True)
        first, *second = (self._read_side(side, numbers, sample) for side, numbers in sides)
        if second:
            first = ParsedReply(score=pair_score(first.score or 0, second[0].score or 0))
        return on_scale(first, self.scale)

    async def close(self) -> None:
        if isinstance(self._scorer, CrossEncoder):
            self._scorer.unload()

    @abstractmethod
    def _side(self, sample: Sample) -> Json:
        """What the model must score for one answer."""

    @abstractmethod
    def _score(self, sides: list[Json]) -> list[list[list[float]]]:
        """The model's numbers for each part of each side."""

    @abstractmethod
    def _read_side(self, side: Json, numbers: list[list[float]], sample: Sample) -> ParsedReply: ...


class NliJudge(LocalJudge):
    """Its score is the entailment of the weakest sentence."""

    def _side(self, sample: Sample) -> Json:
        claimed, source = _CLAIMS_AND_SOURCE[self.rubric.file.parts or self.rubric.name]
        if self.rubric.file.parts == "citations":
            passages = dict(numbered_passages(sample))
            claims = [
                {"text": claim, "version": 0, "cites": number, "source": passages.get(number, "")}
                for claim in self._claims(text_of(sample, claimed))
                for number in cited_numbers(claim)
            ]
            return {"claims": claims}
        claims = [
            {"text": claim, "version": version}
            for version, text in enumerate(texts_of(sample, claimed))
            for claim in self._claims(text)
        ]
        return {"claims": claims, "sources": texts_of(sample, source)}

    def _claims(self, text: str) -> list[str]:
        return claims_in(split_sentences(text))

    def _support(self, checks: list[Check]) -> list[Support]:
        return find_support([check[:2] for check in checks], self._scorer, self._labels)

    def _score(self, sides: list[Json]) -> list[list[list[float]]]:
        checks = [
            Check(
                claim["text"],
                (claim["source"],) if "source" in claim else tuple(side["sources"]),
                side.get("question", ""),
            )
            for side in sides
            for claim in side["claims"]
        ]
        found = (
            [round(support.entailed, 4), round(support.contradicted, 4)]
            for support in self._support(checks)
        )
        return [[next(found) for _ in side["claims"]] for side in sides]

    def _aggregated(self, claims: list[tuple[float, Json]]) -> float:
        if mean := _MEANS.get(self.config.aggregation):
            return mean([(part["text"], entailed) for entailed, part in claims])
        return min(entailed for entailed, _ in claims)

    def _read_side(self, side: Json, numbers: list[list[float]], sample: Sample) -> ParsedReply:
        # A cut-off for the mean says nothing of one claim.
        enough = 0.5 if self.config.aggregation in _MEANS else self.config.score_threshold
        versions: dict[int, list[tuple[float, Json]]] = {}
        for claim, (entailed, contradicted) in zip(side["claims"], numbers, strict=True):
            unsupported = "contradicted" if contradicted >= 0.5 else "not_mentioned"
            part = {
                "text": claim["text"] + (f" → [{claim['cites']}]" if "cites" in claim else ""),
                "verdict": "supported" if entailed >= enough else unsupported,
            }
            versions.setdefault(claim["version"], []).append((entailed, part))
        if not versions:
            return ParsedReply(score=good_share([], self.rubric), explanation="Nothing to check.")
        # Of several acceptable references, the best supported one counts.
        marked = max(versions.values(), key=self._aggregated)
        lowest, weakest = min(marked, key=lambda claim: claim[0])
        parts = [part for _, part in marked]
        measure = "support" if self.config.aggregation == "with_overlap" else "entailment"
        return ParsedReply(
            score=self._aggregated(marked),
            explanation=f"The weakest sentence ({measure} {lowest:.2f}): {weakest['text']}",
            details={
                "parts": parts,
                "measures": {"supported_share": good_share(parts, self.rubric)},
            },
        )


class CoveringNliJudge(NliJudge):
    """`aggregation` is no part of its request, so a grid over it runs the model once."""

    algorithm = 2

    def _side(self, sample: Sample) -> Json:
        shown = "question" in self.rubric.file.shown_columns
        return super()._side(sample) | {"question": text_of(sample, "question") if shown else ""}

    def _claims(self, text: str) -> list[str]:
        return claims_to_check(text)

    def _support(self, checks: list[Check]) -> list[Support]:
        return find_covered_support(checks, self._scorer, self._labels)

    def _read_side(self, side: Json, numbers: list[list[float]], sample: Sample) -> ParsedReply:
        if self.config.aggregation == "with_overlap":
            # The model doubts many a sentence that gathers facts from all over long passages.
            shared = content_words(" ".join(side.get("sources", ())))
            shares = (
                share_of_words_in(claim["text"], shared | content_words(claim.get("source", "")))
                for claim in side["claims"]
            )
            numbers = [
                [max(entailed, share), contradicted]
                for (entailed, contradicted), share in zip(numbers, shares, strict=True)
            ]
        return super()._read_side(side, numbers, sample)


class RerankerJudge(LocalJudge):
    """Its score is the relevance of the best passage, or of the worst if all must be relevant."""

    def _side(self, sample: Sample) -> Json:
        return {"question": text_of(sample, "question"), "passages": texts_of(sample, "contexts")}

    def _score(self, sides: list[Json]) -> list[list[list[float]]]:
        scorer = self._scorer
        pairs_by_passage = [
            [
                (question, window)
                for question in windows(side["question"], scorer.max_tokens // 2, scorer)
                for window in windows(
                    passage, scorer.max_tokens - scorer.count_tokens(question), scorer
                )
            ]
            for side in sides
            for passage in side["passages"]
        ]
        shares = iter(scorer.probabilities([pair for pairs in pairs_by_passage for pair in pairs]))
        best = ([round(max(next(shares)[0] for _ in pairs), 4)] for pairs in pairs_by_passage)
        return [[next(best) for _ in side["passages"]] for side in sides]

    def _read_side(self, side: Json, numbers: list[list[float]], sample: Sample) -> ParsedReply:
        scores = [score for (score,) in numbers]
        decide = max if self.rubric.file.pass_when == "any" else min
        score = decide(scores, default=good_share([], self.rubric))
        if self.scale.task == "pairwise":
            return ParsedReply(score=score)
        relevant = {
            number: passage_score >= self.config.score_threshold
            for (number, _), passage_score in zip(numbered_passages(sample), scores, strict=True)
        }
        return ParsedReply(score=score, details=passage_details(relevant, sample))
