"""Ragas's faithfulness as a judge: `model: python/recipes/ragas_judge:faithfulness`."""

from openai import AsyncOpenAI
from ragas.llms import llm_factory
from ragas.metrics.collections import Faithfulness

MODEL = "gpt-6-luna"
MAX_TOKENS = 16_000  # Ragas's own limit is 1,024, which thinking alone can use up.


async def faithfulness(sample):
    async with AsyncOpenAI() as client:
        metric = Faithfulness(llm=llm_factory(MODEL, client=client, max_tokens=MAX_TOKENS))
        result = await metric.ascore(
            user_input=sample["question"],
            response=sample["answer"],
            retrieved_contexts=sample["contexts"],
        )
    return {"score": result.value, "model": MODEL}
