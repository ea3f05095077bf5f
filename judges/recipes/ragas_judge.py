"""Ragas's faithfulness as a judge: `model: python/recipes/ragas_judge:faithfulness`."""

from openai import AsyncOpenAI
from ragas.llms import llm_factory
from ragas.metrics.collections import Faithfulness

MODEL = "gpt-6-luna"


async def faithfulness(sample):
    async with AsyncOpenAI() as client:
        metric = Faithfulness(llm=llm_factory(MODEL, client=client))
        result = await metric.ascore(
            user_input=sample["question"],
            response=sample["answer"],
            retrieved_contexts=sample["contexts"],
        )
    return {"score": result.value, "model": MODEL}
