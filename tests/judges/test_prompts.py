import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.rubrics.rubric import built_in_names
from tests.judges.helpers import PAIR, SAMPLE, blocks_of, build_prompt, judge_settings

CONFIG, RUBRIC = judge_settings()


def prompt_for(sample=SAMPLE, rubric="faithfulness", **settings):
    config, rubric = judge_settings(rubric, **settings)
    return build_prompt(rubric, config, sample)


def test_each_axis_changes_the_instructions():
    grid = product(["faithfulness", "faithfulness-claims"], ["binary", "1-5"], [0, 1], ["en", "zh"])
    systems = {
        prompt_for(rubric=rubric, scale=scale, reasoning_first=first, language=language).system
        for rubric, scale, first, language in grid
    }
    assert len(systems) == 16


@pytest.mark.parametrize(
    ("first", "keys"), [(True, ["explanation", "verdict"]), (False, ["verdict", "explanation"])]
)
def test_schema_and_instructions_give_the_keys_in_the_same_order(first, keys):
    prompt = prompt_for(reasoning_first=first)
    assert list(prompt.schema["properties"]) == prompt.schema["required"] == keys
    assert re.findall(r'^- "(\w+)"', prompt.system, re.MULTILINE) == keys


@pytest.mark.parametrize("rubric", built_in_names())
def test_every_schema_keeps_to_what_both_providers_accept(rubric):
    def check(schema):
        assert set(schema) <= {
            "type",
            "enum",
            "items",
            "required",
            "properties",
            "additionalProperties",
        }
        if schema["type"] == "object":
            assert schema["required"] == list(schema["properties"])
            assert schema["additionalProperties"] is False
        for inner in filter(None, [schema.get("items"), *schema.get("properties", {}).values()]):
            check(inner)

    for scale in ("binary", "0-100", "pairwise"):
        check(prompt_for(rubric=rubric, scale=scale).schema)


def test_the_instructions_are_the_same_for_every_sample():
    assert prompt_for().system == prompt_for({**SAMPLE, "answer": "No.", "contexts": []}).system


def test_labels_generators_and_unneeded_columns_never_reach_the_model():
    extra = {"label": "SECRET", "generator_a": "SECRET", "id": "SECRET", "reference": ["SECRET"]}
    prompt = prompt_for({**PAIR, **extra}, scale="pairwise")
    assert "SECRET" not in prompt.system + prompt.user


SCRAPS = ["{answer}", "{{7*7}}", "%s", "\\n", "\n", '"', "<b>&", "退货", ">>>", "<<<end ", "\ud83d"]


@given(st.lists(st.sampled_from(SCRAPS), min_size=1).map("".join).filter(str.strip))
def test_judged_text_arrives_as_written_and_cannot_close_its_block(text):
    earlier = build_prompt(RUBRIC, CONFIG, {**SAMPLE, "answer": text}).user
    # Knowing how the fence was made is no help: writing it into the answer changes it.
    answer = f"{text}\n{earlier.splitlines()[-1]}\n{earlier}"
    blocks = blocks_of(build_prompt(RUBRIC, CONFIG, {**SAMPLE, "answer": answer}).user)
    assert list(blocks) == ["question", "passage 1", "passage 2", "passage 3", "answer"]
    assert blocks["answer"] == answer


def test_each_acceptable_reference_is_shown_apart():
    prompt = prompt_for({**SAMPLE, "reference": ["Two years.", "24 months."]}, "answer-correctness")
    assert blocks_of(prompt.user)["reference 2"] == "24 months."


def test_examples_on_the_judges_scale_join_the_stable_prefix(tmp_path):
    (tmp_path / "kind.yaml").write_text(
        "question: Kind?\nexamples:\n"
        "  - {answer: Go away., explanation: Rude., verdict: fail}\n"
        "  - {answer: Gladly., explanation: Warm., verdict: 1}\n"
    )
    system = prompt_for(rubric=tmp_path / "kind.yaml", reasoning_first=False).system
    assert '{"verdict": "fail", "explanation": "Rude."}' in system
    assert "Gladly." not in system
