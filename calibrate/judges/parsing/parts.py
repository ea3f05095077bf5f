"""Verdicts on claims, citations and passages, and what they add up to."""

from collections.abc import Mapping, Sequence

from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import Json, Sample
from calibrate.judges.parsing.ranking import ranking_measures, recall_measures
from calibrate.rubrics.rubric import Rubric
from calibrate.rubrics.samples import numbered_passages, texts_of

_EXCERPT = 200


def good_share(parts: Sequence[Json], rubric: Rubric) -> float:
    """The share of supported or relevant parts; with no parts, the rubric's stated outcome."""
    if not parts:
        return float(rubric.file.no_parts == "pass")
    return sum(part["verdict"] in ("supported", "relevant") for part in parts) / len(parts)


def share_passes(share: float, rubric: Rubric, config: JudgeConfig) -> bool:
    """By the judge's threshold only if it sets one: the default passes a half-false answer."""
    if "score_threshold" in config.model_fields_set:
        return share >= config.score_threshold
    return share == 1 if rubric.file.pass_when == "all" else share > 0


def passage_details(relevant: Mapping[int, bool], sample: Sample) -> Json:
    """Parts and ranking measures in the stored order, from a verdict for each passage number."""
    passages = sorted(numbered_passages(sample))
    hits = [relevant[number] for number, _ in passages]
    measures = ranking_measures(hits)
    if unfound := {"".join(text.split()) for text in texts_of(sample, "relevant_contexts")}:
        known, found = len(unfound), []
        for hit, (_, text) in zip(hits, passages, strict=True):
            found.append(hit and "".join(text.split()) in unfound)
            unfound.discard("".join(text.split()))
        measures |= recall_measures(found, known)
    parts = [
        {
            "text": f"[{number}] {text[:_EXCERPT]}{'…' if len(text) > _EXCERPT else ''}",
            "verdict": "relevant" if relevant[number] else "not_relevant",
        }
        for number, text in passages
    ]
    return {"parts": parts, "measures": measures}
