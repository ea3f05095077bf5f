"""DeepEval's faithfulness as a judge: `model: python/recipes/deepeval_judge:faithfulness`."""

from deepeval.metrics import FaithfulnessMetric
from deepeval.test_case import LLMTestCase

MODEL = "gpt-6-luna"


async def faithfulness(sample):
    # A metric keeps its last result, so calls that run at once need one each.
    metric = FaithfulnessMetric(model=MODEL, penalize_ambiguous_claims=True)
    case = LLMTestCase(
        input=sample["question"],
        actual_output=sample["answer"],
        retrieval_context=sample["contexts"],
    )
    await metric.a_measure(case, _show_indicator=False)
    return {"score": metric.score, "explanation": metric.reason, "model": MODEL}
