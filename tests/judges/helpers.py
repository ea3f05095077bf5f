import asyncio
import re

from calibrate.core.scales import Scale
from calibrate.judges.chat.client import Prompt
from calibrate.judges.config import JudgeConfig
from calibrate.rubrics.prompts import instructions_and_schema, user_message
from calibrate.rubrics.rubric import load_rubric

SAMPLE = {
    "id": "007",
    "question": "How long is the warranty?",
    "contexts": ["The warranty lasts two years.", "Shipping is free.", "The shop opens at nine."],
    "answer": "The warranty lasts two years [1].",
    "reference": ["Two years."],
}
PAIR = {
    **{name: cell for name, cell in SAMPLE.items() if name != "answer"},
    "answer_a": "The warranty lasts two years.",
    "answer_b": "It never ends, as far as anyone can tell.",
}


def judge_settings(rubric="faithfulness", **settings):
    """A judge's configuration and its rubric."""
    config = JudgeConfig(**{"name": "j", "model": "openai/gpt-6-luna", **settings})
    return config, load_rubric(rubric, config.language)


def build_prompt(rubric, config, sample):
    scale = Scale.parse(config.scale)
    system, schema = instructions_and_schema(rubric, scale, reasoning_first=config.reasoning_first)
    return Prompt(system, user_message(rubric, scale, sample), schema)


def ask(judge, sample):
    request = judge.request(sample)
    (reply,) = asyncio.run(judge.send([request]))
    return judge.read(request, reply, sample)


def blocks_of(message):
    """The fenced blocks of a prompt, by name, read as its instructions say."""
    code = re.search(r"[0-9a-f]{8}", message)[0]
    return dict(re.findall(rf"<<<([\w ]+) {code}>>>\n(.*?)\n<<<end {code}>>>", message, re.DOTALL))


def warranty_samples(count):
    """Every other answer says "forever", which no passage does, and is labelled fail."""
    return [
        {
            **SAMPLE,
            "id": str(number),
            "question": f"How long is the warranty on model {number}?",
            "answer": f"The warranty lasts {'forever' if number % 2 else '2 years'} [1].",
            "label": "fail" if number % 2 else "pass",
        }
        for number in range(count)
    ]
