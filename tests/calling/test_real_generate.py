"""`generate` against SmolLM2 behind llama-server. With `-s` it prints what the model wrote."""

import pandas as pd
import pytest

import calibrate
from calibrate.runner.store import STORE_NAME
from tests.calling import test_real_server as real
from tests.calling.labs import stored_replies
from tests.conftest import ROOT

pytestmark = real.pytestmark


@pytest.mark.parametrize("name", ["starter", "starter-zh"])
def test_every_try_is_accounted_for_and_a_rerun_asks_nothing(tmp_path, name):
    starter = pd.read_json(ROOT / "human_labels" / name / "samples.jsonl", lines=True)
    texts = starter["contexts"].str.join(" ").drop_duplicates()
    passages = pd.DataFrame({"text": texts[:24].tolist(), "document": list("abcdefgh") * 3})
    # Left to itself, so small a model repeats a sentence until it is cut off.
    brief = {"repeat_penalty": 1.1, "logit_bias": [['",', 4], ['."', 4], ['"}', 4], ['?",', 4]]}
    model = real.smol(temperature=0, extra_body=brief, concurrency=1)

    def told(out):
        try:
            made = calibrate.generate(passages, model=model, count=4, out=out)
        except calibrate.InputError as error:
            assert "No question could be kept" in str(error)  # noqa: PT017
            return str(error).split("\n")
        assert set(made.samples["question_by_model"]) == {"openai/smol"}
        assert len(made.samples) == 4 or len(made.samples) + len(made.dropped) == 12
        kept = made.samples.drop(columns=["id", "relevant_contexts"]).to_dict("records")
        return [*made.summary[:-1], *map(str, kept)]

    first = told("first.jsonl")
    replies = stored_replies(tmp_path / STORE_NAME)
    print(*first, sep="\n")
    assert 8 <= replies <= 24
    assert (told("second.jsonl"), stored_replies(tmp_path / STORE_NAME)) == (first, replies)
