"""A made-up shop's documents in both languages, and a scripted model that writes from them."""

import json
import re
from hashlib import sha256

from tests.calling.scripted_server import verdict
from tests.judges.helpers import blocks_of


def passage(number, language="en"):
    if language == "zh":
        return (
            f"型号{number}的保修期是{number + 10}个月。" + "维修请寄回仓库，运费由商店承担。" * 17
        )
    rest = " Send repairs to the depot, and the shop pays for the postage." * 11
    return f"The warranty on model {number} lasts {number + 10} months.{rest}"


def write_documents(folder, documents, passages=2, language="en", start=0):
    folder.mkdir(exist_ok=True)
    for number in range(start, start + documents):
        parts = [
            f"## {100 * number + part}\n\n{passage(100 * number + part, language)}\n"
            for part in range(passages)
        ]
        (folder / f"{language}{number}.md").write_text("\n".join(parts), encoding="utf-8")
    return folder


def is_check(asked):
    return "verdict" in asked.schema["properties"]


def author(asked):
    """It writes a new question for each prompt, and its checks keep them all."""
    if is_check(asked):
        return verdict(asked.schema["properties"]["verdict"]["enum"][0])
    passages = [text for name, text in blocks_of(asked.user).items() if "passage" in name]
    facts = [re.search(r"The warranty.*?\.|型号.*?。", text)[0] for text in passages]
    order = int(sha256(asked.raw).hexdigest()[:8], 16)
    question = f"How long is the warranty for order {order}?"
    if "中文" in asked.system:
        question = f"订单{order}的保修期是多久？"
    return json.dumps({"question": question, "reference": " ".join(facts)}, ensure_ascii=False)


def rag(question):
    return {"answer": f"On '{question}': a year.", "contexts": ["A year.", f"About {question}"]}
