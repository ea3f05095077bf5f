import asyncio
import json

import pytest

import calibrate
from tests.calling.labs import (
    NO_GATES,
    number_of,
    pair_samples,
    perfect,
    right_label,
    single_samples,
    write_study,
)
from tests.calling.scripted_server import Reply, error, verdict
from tests.judges.helpers import blocks_of


@pytest.mark.parametrize("api", ["openai", "anthropic"])
def test_a_perfect_judge_is_certified_and_one_that_picks_the_first_shows_its_bias(
    api, server, tmp_path, cli
):
    server.script = lambda asked: verdict("a") if asked.model == "first" else perfect(asked)
    judges = [server.judge(api, name="good"), server.judge(api, name="first", model=f"{api}/first")]
    study = write_study(tmp_path, judges, pair_samples(100))

    outcome = cli("run", study)

    result = json.loads((tmp_path / "reports/study/result.json").read_text())
    assert outcome.status == 0
    assert result["judges"]["good"]["decision"] == "certified"
    assert result["judges"]["first"]["decision"] == "rejected"
    assert result["judges"]["first"]["metrics"]["position_bias"]["estimate"] == 0.5
    assert len(server.asked) == 400


def test_a_second_run_makes_no_request_needs_no_key_and_gives_the_same_result(
    server, tmp_path, monkeypatch
):
    monkeypatch.setenv("MY_KEY", "made-up-key-0123456789")
    study = write_study(tmp_path, [server.judge(api_key_env="MY_KEY")], policy=NO_GATES)
    first = calibrate.run(study).to_dict()
    monkeypatch.delenv("MY_KEY")

    assert calibrate.run(study).to_dict() == first
    assert len(server.paths) == 4
    assert not (tmp_path / "reports").exists()


def test_every_axis_of_the_grid_changes_what_is_sent(server, tmp_path):
    grid = server.judge(
        model=["openai/x", "openai/y"],
        rubric=["faithfulness", "answer-relevance"],
        scale=["binary", "1-5"],
        pass_at=4,
        reasoning_first=[True, False],
    )
    calibrate.run(write_study(tmp_path, [grid], 1, policy=NO_GATES))
    assert len({asked.raw for asked in server.asked}) == len(server.asked) == 16
    assert {tuple(asked.schema["properties"]) for asked in server.asked} == {
        ("explanation", "verdict"),
        ("verdict", "explanation"),
    }


def test_swap_reverses_the_passages_and_repeats_are_separate_calls(server, tmp_path):
    calibrate.run(write_study(tmp_path, [server.judge(swap=True, repeats=3)], 1, policy=NO_GATES))
    in_order = [asked.user.index("First") < asked.user.index("Second") for asked in server.asked]
    assert sorted(in_order) == [False] * 3 + [True] * 3


def test_only_labelled_items_are_judged(server, tmp_path):
    samples = single_samples(4) + [row | {"label": None} for row in single_samples(3, start=4)]
    result = calibrate.run(
        write_study(tmp_path, [server.judge()], samples, policy=NO_GATES)
    ).to_dict()
    assert (len(server.asked), result["items"], result["unlabelled"]) == (4, 4, 3)


def test_asked_recorded_and_built_in_judges_stand_side_by_side(server, tmp_path):
    (tmp_path / "old.csv").write_text("id,verdict\ns0,pass\ns1,pass\ns2,pass\n")
    judges = [{"recorded": "old.csv"}, server.judge(), {"model": "builtin/always-pass"}]
    result = calibrate.run(write_study(tmp_path, judges, policy=NO_GATES)).to_dict()
    agreement = {n: j["metrics"]["agreement"]["estimate"] for n, j in result["judges"].items()}
    assert list(agreement.items()) == [("old", 0.5), ("openai", 1), ("builtin/always-pass", 0.5)]


def test_it_runs_twice_inside_a_running_loop_and_leaves_the_loop_alone(server, tmp_path):
    study = write_study(tmp_path, [server.judge()], policy=NO_GATES)

    async def notebook_cells():
        loop = asyncio.get_running_loop()
        before = (asyncio.run, type(loop).run_until_complete)
        results = [calibrate.run(study, round=name).to_dict()["items"] for name in "ab"]
        assert (asyncio.run, type(loop).run_until_complete) == before
        return results

    assert asyncio.run(notebook_cells()) == [4, 4]
    assert len(server.asked) == 8


def test_a_hopeless_design_is_said_before_the_first_call(server, tmp_path):
    said = []
    calibrate.run(
        write_study(tmp_path, [server.judge()]),
        notify=lambda words: said.append((words, len(server.asked))),
    )
    assert [calls for words, calls in said if "Even a perfect judge" in words] == [0]


def test_progress_reaches_the_total(server, tmp_path):
    seen = []
    calibrate.run(
        write_study(tmp_path, [server.judge(repeats=2)], policy=NO_GATES), progress=seen.append
    )
    assert [(step.done, step.total) for step in seen] == [(done, 8) for done in range(9)]


def test_a_stopped_run_exits_3_writes_no_result_and_lets_the_others_finish(server, tmp_path, cli):
    def script(asked):
        return error(401, "Bad key.") if asked.api == "openai" else perfect(asked)

    server.script = script
    judges = [server.judge(reasoning_first=[True, False]), server.judge("anthropic")]
    study = write_study(tmp_path, judges, 30, policy=NO_GATES)

    outcome = cli("run", study)

    assert outcome.status == 3
    assert outcome.err.count("Bad key.") == 1
    assert not (tmp_path / "reports").exists()
    assert sum(asked.api == "openai" for asked in server.asked) <= 8
    server.script, server.asked = perfect, []
    assert cli("run", study).status == 0
    assert {asked.api for asked in server.asked} == {"openai"}


@pytest.mark.parametrize(
    ("judge", "arguments", "words"),
    [
        ({"api_key_env": "UNSET_KEY"}, [], "UNSET_KEY is not set"),
        ({"rubric": "answer-correctness"}, [], "needs the column 'reference'"),
        ({"scale": "1-5"}, [], "pass_at"),
        ({}, ["--budget", "5"], "needs prices"),
        ({}, ["--budget", "nan"], "amount of money"),
        ({}, ["--split", "dev"], "calibrate split"),
        ({}, ["--language", "fr"], "en (English) or zh"),
        ({}, ["--round", " "], "takes a name"),
        ({}, ["--batch", "--early-stop"], "Choose --early-stop or --batch"),
        ({}, ["--out", "samples.jsonl/here"], "writable folder"),
    ],
)
def test_bad_input_exits_2_before_any_call(judge, arguments, words, server, tmp_path, cli):
    sound = server.judge("anthropic", prices={"input": 1, "output": 1})
    outcome = cli("run", write_study(tmp_path, [sound, server.judge(**judge)]), *arguments)
    assert (outcome.status, server.paths) == (2, [])
    assert words in outcome.err


def test_a_dry_run_shows_calls_price_and_a_whole_prompt_and_touches_nothing(server, tmp_path, cli):
    priced = server.judge(api_key_env="UNSET_KEY", prices={"input": 0, "output": 1000})
    samples = [row | {"question": "退货[bold]政策？"} for row in single_samples(4)]
    outcome = cli("run", write_study(tmp_path, [priced], samples), "--dry-run")

    assert (outcome.status, server.paths) == (0, [])
    assert "4 calls would be made, for about 0.60." in outcome.out
    assert "退货[bold]政策？" in outcome.out
    assert "Reply with one JSON object" in outcome.out
    assert {path.name for path in tmp_path.iterdir()} == {"study.yaml", "samples.jsonl"}


def test_a_dry_run_leaves_out_what_is_stored(server, tmp_path, cli):
    calibrate.run(write_study(tmp_path, [server.judge("anthropic")], 4))
    outcome = cli("run", write_study(tmp_path, [server.judge("anthropic")], 6), "--dry-run")
    assert "2 calls would be made" in outcome.out


def test_the_cheapest_certified_judge_is_recommended(server, tmp_path):
    server.script = lambda asked: verdict("pass" if asked.model == "free" else right_label(asked))
    judges = [
        server.judge(name=name, model=f"openai/{name}", prices={"input": price, "output": price})
        for name, price in (("dear", 9), ("cheap", 1), ("free", 0))
    ]
    lenient = {"min_agreement": 0.7, "min_kappa": None, "max_length_bias": None}
    result = calibrate.run(write_study(tmp_path, judges, 30, policy=lenient))
    assert result.certified == ["dear", "cheap"]
    assert result.to_dict()["recommended"] == "cheap"


def test_an_empty_answer_is_judged_as_one(tmp_path, server):
    rows = single_samples(2)
    result = calibrate.run(
        write_study(tmp_path, [server.judge()], [rows[0], rows[1] | {"answer": ""}])
    )
    assert sorted(blocks_of(asked.user)["answer"] for asked in server.asked) == [
        "",
        rows[0]["answer"],
    ]
    assert "counts as an empty answer" in result.to_dict()["warnings"][0]


def test_a_function_sees_no_raters_column(tmp_path):
    (tmp_path / "nosy.py").write_text("def judge(sample):\n    return 'fail' in sample.values()\n")
    rows = [{"answer": f"a{n}", "rater_1": "fail", "rater_2": "fail"} for n in range(4)]
    result = calibrate.run(
        write_study(tmp_path, [{"name": "j", "model": "python/nosy:judge"}], rows)
    )
    assert result.to_frame().loc["j", "agreement"] == 1


def test_the_model_that_really_answers_is_the_judges_own(tmp_path, server):
    rows = [
        row | {"generator": "gpt-4o" if n % 3 == 0 else "qwen3"}
        for n, row in enumerate(single_samples(120))
    ]
    server.script = lambda asked: Reply(
        verdict("pass") if number_of(asked) % 3 == 0 else perfect(asked), model="gpt-4o-2024-08-06"
    )
    (tmp_path / "nameless.py").write_text(
        "def judge(sample):\n    return 'SOUND' in sample['answer']\n"
    )
    judges = [
        {"name": "alias", "model": "openai/prod-judge", "base_url": server.openai_url},
        {"name": "function", "model": "python/nameless:judge"},
        {"name": "both", "cascade": ["alias", "function"]},
    ]
    found = calibrate.run(write_study(tmp_path, judges, rows)).to_dict()["judges"]
    assert [judge["gates"]["self_preference"] for judge in found.values()] == [
        "failed",
        "unmeasured",
        "unmeasured",
    ]
