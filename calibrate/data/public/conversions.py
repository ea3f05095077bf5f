"""Each set as its makers publish it, to samples, labels and verdicts."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Files = Mapping[str, bytes]
Row = dict[str, Any]

_PAIR_LABELS = {"1": "a", "2": "b", "0": "tie", "Tie": "tie"}
_LLMBAR_SUBSETS = (
    "Natural",
    "Adversarial/Neighbor",
    "Adversarial/GPTInst",
    "Adversarial/GPTOut",
    "Adversarial/Manual",
)
_LLMBAR_MODELS = ("GPT-4", "ChatGPT", "ChatGPT-0301", "LLaMA2", "PaLM2", "Falcon")
_MTRAG_JUDGES = {"ragas-faithfulness": "rl_f", "reference-llm": "rb_llm", "rouge-l": "RougeL"}


@dataclass
class Tables:
    samples: list[Row] = field(default_factory=list)
    labels: list[Row] = field(default_factory=list)
    verdicts: list[Row] = field(default_factory=list)


def _pair_verdict(winner: object) -> Row:
    verdict = _PAIR_LABELS.get(str(winner))
    return {"verdict": verdict, "failure": None if verdict else "unreadable"}


def llmbar(files: Files) -> Tables:
    tables = Tables()
    for path in _LLMBAR_SUBSETS:
        folder, subset = f"Dataset/LLMBar/{path}", path.rpartition("/")[2].lower()
        pairs = json.loads(files[f"{folder}/dataset.json"])
        ids = [f"{subset}-{position}" for position in range(len(pairs))]
        for item, pair in zip(ids, pairs, strict=True):
            answers = {"answer_a": pair["output_1"], "answer_b": pair["output_2"]}
            tables.samples.append(
                {"id": item, "question": pair["input"], **answers, "subset": subset}
            )
            label = _PAIR_LABELS[str(pair["label"])]
            tables.labels.append({"id": item, "rater": "gold", "label": label})
        for model in _LLMBAR_MODELS:
            for prompt in ("Vanilla", "CoT"):
                judged = json.loads(files[f"{folder}/evaluators/{model}/{prompt}/result.json"])
                # The files have no ids, and a swapped winner already names the stored answer.
                tables.verdicts += [
                    {
                        "id": item,
                        "judge": f"{model}/{prompt}",
                        "order": order,
                        **_pair_verdict(record["results"][-1][f"swap = {order == 'ba'}"]["winner"]),
                        "model": model,
                        "reasoning_first": prompt == "CoT",
                    }
                    for item, record in zip(ids, judged, strict=True)
                    for order in ("ab", "ba")
                ]
    return tables


def mtrag(files: Files) -> Tables:
    path = "mtrag-human/evaluations/reference_subset_with_human_evaluations.json"
    content = json.loads(files[path])
    passages = {document["document_id"]: document["text"] for document in content["documents"]}
    turns = {task["task_id"]: task for task in content["tasks"]}
    tables = Tables()
    for position, evaluation in enumerate(content["evaluations"]):
        item, turn = f"mtrag-{position}", turns[evaluation["task_id"]]
        tables.samples.append(
            {
                "id": item,
                "question": turn["input"][-1]["text"],
                "contexts": [passages[context["document_id"]] for context in turn["contexts"]],
                "answer": evaluation["model_response"],
                "reference": turn["targets"][0]["text"],
                "generator": evaluation["model_id"],
                "group": turn["task_id"].replace("<::>", "-"),
                "answerability": turn["Answerability"][0].lower(),
            }
        )
        marks = evaluation["annotations"]
        tables.labels += [
            {"id": item, "rater": rater, "label": mark["value"]}
            for rater, mark in marks["faithfulness"].items()
        ]
        for judge, metric in _MTRAG_JUDGES.items():
            [mark] = marks[metric].values()
            tables.verdicts.append({"id": item, "judge": judge, "score": mark["value"]})
    return tables


def pandalm(files: Files) -> Tables:
    tables = Tables()
    groups: dict[str, str] = {}
    for pair in json.loads(files["data/testset-v1.json"]):
        item = f"p{pair['idx']}"
        question = f"{pair['instruction']}\n{pair['input']}".strip()
        first, second = pair["cmp_key"].split("_")
        tables.samples.append(
            {
                "id": item,
                "question": question,
                # The answer "True" was published as a JSON boolean.
                "answer_a": str(pair["response1"]),
                "answer_b": str(pair["response2"]),
                "generator_a": first,
                "generator_b": second,
                "group": groups.setdefault(question, f"g{len(groups)}"),
            }
        )
        tables.labels += [
            {"id": item, "rater": rater, "label": _PAIR_LABELS[str(pair[rater])]}
            for rater in ("annotator1", "annotator2", "annotator3")
        ]
    for judge, key in (("gpt-3.5-turbo", "gpt_result"), ("pandalm-7b", "pandalm_result")):
        tables.verdicts += [
            {"id": f"p{record['idx']}", "judge": judge, "model": judge} | _pair_verdict(record[key])
            for record in json.loads(files[f"data/{judge}-testset-v1.json"])
        ]
    return tables


def citecheck(files: Files) -> Tables:
    tables = Tables()
    for record in map(json.loads, files["dataset/dev.jsonl"].splitlines()):
        item = f"c{record['idx']}"
        tables.samples.append(
            {
                "id": item,
                "question": record["query"],
                "contexts": [record["quote"]],
                "answer": record["statement"],
            }
        )
        label = "pass" if record["label"] == 1 else "fail"
        tables.labels.append({"id": item, "rater": "gold", "label": label})
    return tables
