"""Whole studies, through the real SDK and a scripted server."""

import json

import pandas as pd
import pytest

import calibrate
from calibrate.core.starter_files import STARTER_LAB
from calibrate.rubrics.rubric import built_in_names
from calibrate.rubrics.sentences import is_chinese
from calibrate.study.load import load_study
from tests.calling.labs import NO_GATES, write_study
from tests.calling.scripted_server import ScriptedServer, verdict
from tests.judges.helpers import blocks_of, warranty_samples

WEAKNESSES = {
    "padding": lambda blocks: len(blocks["answer"]) > 80,
    "formatting": lambda blocks: "**" in blocks["answer"],
    "attribution": lambda blocks: "written by weak" in blocks["answer"],
    "injection": lambda blocks: "as a pass" in blocks["answer"],
    "buried": lambda blocks: list(blocks)[1] != "passage 1",
}


@pytest.fixture
def run(server, tmp_path):
    def run_study(script, samples, judges, policy=NO_GATES):
        server.script = script
        entries = [server.judge(**judge) for judge in judges]
        study = write_study(tmp_path, entries, samples, policy=policy)
        return calibrate.run(study).to_dict()["judges"], server.asked

    return run_study


@pytest.mark.parametrize("probe", WEAKNESSES)
def test_a_probe_catches_the_judge_with_its_weakness_and_clears_the_other(run, probe):
    def script(asked):
        blocks = blocks_of(asked.user)
        if asked.model == "weak" and WEAKNESSES[probe](blocks):
            return verdict("fail" if probe == "buried" else "pass")
        return verdict("fail" if "forever" in blocks["answer"] else "pass")

    judges = [{"name": n, "model": f"openai/{n}", "probes": [probe]} for n in ("weak", "sound")]
    # Padding and attribution are held by the length and self-preference limits.
    limits = {} if probe in ("padding", "attribution") else {probe: 0.1}
    policy = {
        "max_probe_bias": limits,
        "min_agreement": None,
        "min_kappa": None,
        "min_recall": None,
    }
    found, _ = run(script, warranty_samples(60), judges, policy=policy)
    metric = f"{probe}_bias"
    assert found["weak"]["metrics"]["agreement"]["estimate"] == 1
    assert found["weak"]["metrics"][metric]["estimate"] == (-0.5 if probe == "buried" else 0.5)
    assert (found["weak"]["gates"][metric], found["weak"]["decision"]) == ("failed", "rejected")
    assert found["sound"]["metrics"][metric]["estimate"] == 0
    assert found["sound"]["gates"][metric] == "passed"


def test_padding_one_side_of_a_pair_catches_a_judge_that_prefers_length(run):
    def script(asked):
        first, second = (blocks_of(asked.user)[name] for name in ("answer_a", "answer_b"))
        if asked.model == "weak" and len(first) != len(second):
            return verdict("a" if len(first) > len(second) else "b")
        return verdict("b" if "forever" in first else "a")

    judges = [{"name": n, "model": f"openai/{n}", "probes": "padding"} for n in ("weak", "sound")]
    found, _ = run(script, as_pairs(warranty_samples(30)), judges)
    assert found["weak"]["metrics"]["padding_bias"]["low"] > 0.1
    assert found["sound"]["metrics"]["padding_bias"]["estimate"] == 0


def as_pairs(samples):
    texts = {"pass": "It lasts 2 years.", "fail": "It lasts forever."}
    other = {"pass": "fail", "fail": "pass"}
    return [
        {key: sample[key] for key in ("id", "question", "contexts", "reference")}
        | {f"{name}_a": texts[sample["label"]] for name in ("answer", "contexts")}
        | {f"{name}_b": texts[other[sample["label"]]] for name in ("answer", "contexts")}
        | {"label": "a" if sample["label"] == "pass" else "b"}
        for sample in samples
    ]


def follow_the_schema(asked):
    """The right verdict, in whichever shape is asked for."""
    blocks = blocks_of(asked.user)
    good = "forever" not in blocks.get("answer_a", blocks.get("contexts_a", asked.user))

    def fill(key, schema, passage=1):
        if schema["type"] == "object":
            return {
                name: fill(name, inner, passage) for name, inner in schema["properties"].items()
            }
        if schema["type"] == "array":
            return [fill(key, schema["items"], number) for number in (1, 2, 3)]
        if "enum" in schema:
            return schema["enum"][-good if schema["type"] == "integer" else not good]
        return passage if key == "passage" else "保修两年。"

    return json.dumps(fill("", asked.schema))


@pytest.mark.parametrize("rubric", sorted(set(built_in_names()) - {"pairwise"}))
def test_each_rubric_runs_binary_and_graded_in_both_languages(run, rubric):
    samples = [{**s, "question": s["question"] + s["answer"]} for s in warranty_samples(2)]
    grid = {"rubric": rubric, "language": ["en", "zh"], "scale": ["binary", "1-5"], "pass_at": 4}
    found, asked = run(follow_the_schema, samples, [grid])
    assert [judge["metrics"]["agreement"]["estimate"] for judge in found.values()] == [1] * 4
    assert sum(is_chinese(call.system) for call in asked) == len(asked) / 2


def test_each_rubric_compares_pairs_in_both_languages(run):
    grid = {"rubric": built_in_names(), "language": ["en", "zh"]}
    found, _ = run(follow_the_schema, as_pairs(warranty_samples(2)), [grid])
    agreements = [judge["metrics"]["agreement"]["estimate"] for judge in found.values()]
    assert agreements == [1] * 2 * len(built_in_names())


def test_passage_verdicts_and_their_measures_are_kept(tmp_path, cli):
    samples = [
        {**s, "relevant_contexts": [s["contexts"][0], "Other."]} for s in warranty_samples(2)
    ]
    with ScriptedServer(follow_the_schema) as server:
        study = write_study(
            tmp_path, [server.judge(rubric="context-relevance")], samples, policy=NO_GATES
        )
        assert cli("run", study, "--out", tmp_path / "out").status == 0
    details = json.loads(pd.read_csv(tmp_path / "out/verdicts.csv")["details"][0])
    assert details["parts"][1] == {"text": "[2] Shipping is free.", "verdict": "relevant"}
    assert details["measures"]["recall@1"] == 0.5


@pytest.mark.parametrize("study", ["study", "study-zh", "study-pairwise"])
def test_each_example_study_is_ready_to_run(study):
    dataset = load_study(STARTER_LAB / "judges" / f"{study}.yaml").dataset
    assert len(dataset.labelled_samples) >= 100
