"""Studies on disk whose pages have every section, in the working folder."""

from pathlib import Path

import pandas as pd

import calibrate
from tests.analysis.studies import OPPOSITE, balanced, samples, verdicts, wrong_on_every
from tests.calling.labs import number_of, right_label, single_samples, write_study
from tests.calling.scripted_server import verdict
from tests.queues.pools import pool

_WRONG_ON_EVERY = {"steady": 151, "wobbly": 11, "careless": 3}
GRID_NAME = "claude-sonnet[scale=binary,reasoning_first=true,rubric=faithfulness]"


def _script(asked):
    label, step = right_label(asked), _WRONG_ON_EVERY[asked.model]
    wrong = number_of(asked) % step == 0
    return verdict(OPPOSITE[label] if wrong else label, f"The {asked.model} one read it twice.")


def asked_study(server, models=tuple(_WRONG_ON_EVERY), unlabelled=0, **keys):
    """Judges with prices, on samples with slices and a dev split. One sample names ChatGPT."""
    server.script = _script
    rows = single_samples(320 + unlabelled)
    for number, row in enumerate(rows):
        row["topic"] = ["billing", "退货与换货", "international shipping"][number // 2 % 3]
        row["split"] = "dev" if number < 80 else "test"
        row["label"] = row["label"] if number < 320 else None
    rows[33]["question"] = "Is ChatGPT allowed to approve a refund?"
    judges = [
        server.judge(
            name=GRID_NAME if model == "careless" else model,
            model=f"openai/{model}",
            prices={"input": 3 - place, "output": 9},
        )
        for place, model in enumerate(models)
    ]
    return write_study(Path("judges"), judges, rows, slices=["topic"], **keys)


def queued_study(labelled=True):
    """A queue before its first look, or at it with nothing decided."""
    table, said, truth = pool(700, errors=0)
    table.to_csv("logs.csv", index=False)
    said[said["judge"].isin(["good", "b"])].to_csv("verdicts.csv", index=False)
    Path("queued.yaml").write_text(
        "samples: logs.csv\nlabels: labels.csv\njudges: [{recorded: verdicts.csv}]\n"
        "sampling: {size: 100, pool: 500}\npolicy: {candidates: [good]}\n"
    )
    if labelled:
        batch = calibrate.labels_next(study="queued.yaml").samples
        answers = batch[["id", "queue"]].assign(label=truth[batch["id"]].array)
        calibrate.labels_import(answers, out="labels.csv")
    return "queued.yaml"


def two_criteria(**options):
    """A judge is certified on faithfulness, and none on completeness."""
    faithful, complete = balanced(240), ["pass", "pass", "fail"] * 80
    table = samples(faithful).rename(columns={"label": "faithfulness"})
    table = table.assign(
        completeness=complete,
        gpt_faithfulness=wrong_on_every(faithful, 119),
        gpt_completeness=wrong_on_every(complete, 7),
        claude_faithfulness=wrong_on_every(faithful, 5),
        claude_completeness=wrong_on_every(complete, 4),
    )
    table.to_csv("support.csv", index=False)
    return calibrate.certify("support.csv", judge=["gpt", "claude"], **options)


def held_by_a_probe(**options):
    """A judge with scores, whose gate on length is left to the padding probe."""
    labels = balanced(240)
    score = [0.9 if label == "pass" else 0.1 for label in wrong_on_every(labels, 119)]
    rows = pd.concat([verdicts(score=score), verdicts(score=score, probe="padding")])
    policy = {"decide_by_probe": ["length_bias"]}
    return calibrate.certify(samples(labels), verdicts=rows, policy=policy, **options)
