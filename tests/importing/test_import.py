"""The files in exports/ come from scripts/make_exports.py. Each holds the same three turns."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import load_workbook

import calibrate
from calibrate import InputError
from calibrate.data.formats import json_stream
from calibrate.data.importers.payloads import answer_in, question_in
from calibrate.data.options import ReadOptions
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdicts import read_verdicts
from tests.calling.scripted_server import verdict

EXPORTS = Path(__file__).parent / "exports"
TURNS = {
    "Do you ship to Oslo?": (["We ship to Oslo in five days."], "Yes, in five days.", "pass"),
    "And what does it cost?": (["Shipping costs 9 euros."], "It is free.", "fail"),
    "可以退货吗？": (["三十天内可以退货。"], "三十天内可以退货。", "pass"),
}
RIGHT = {question: turn[2] for question, turn in TURNS.items()}
RATED = [
    "phoenix-spans.csv phoenix-annotations.csv",
    "phoenix-annotations.json phoenix-spans.json",
    "phoenix-spans.parquet phoenix-annotations.json",
    "phoenix-spans.jsonl phoenix-spans.json phoenix-annotations.csv",
    "langsmith-runs.jsonl langsmith-feedback.jsonl",
    "langfuse-observations.json langfuse-scores.json",
]
TRACES = [*RATED, "otel-otlp.json", "otel-console.json"]
RESULTS = ["deepeval.json", "inspect.json", "promptfoo.json", "ragas.csv", "trulens.csv"]


def imported(names, folder):
    return calibrate.import_traces([EXPORTS / name for name in names.split()], out=folder)


def rows_of(result):
    return [json.loads(line) for line in result.samples.read_text("utf-8").splitlines()]


def decisions(source, dataset, **given):
    table = read_verdicts(source, dataset, **given).table.merge(dataset.samples, on="id")
    by_score = (
        table["score"].ge(given.get("score_threshold", 0.5)).map({True: "pass", False: "fail"})
    )
    said = (
        table["verdict"].astype(object).fillna(by_score).mask(table["failure"].notna(), "failure")
    )
    return dict(zip(table["question"], said, strict=True))


def own_dataset(ids="cba"):
    rows = [(i, q, turn[1], turn[2]) for i, (q, turn) in zip(ids, TURNS.items(), strict=True)]
    return read_dataset(pd.DataFrame(rows, columns=["id", "question", "answer", "label"]))


def saved(folder, content, name="export.json"):
    (folder / name).write_text(json.dumps(content), encoding="utf-8")
    return folder / name


@pytest.mark.parametrize("names", TRACES + RESULTS)
def test_every_export_gives_the_same_samples_and_verdicts(names, tmp_path):
    result = imported(names, tmp_path)
    rows = {row["question"]: row for row in rows_of(result)}
    assert {q: row["answer"] for q, row in rows.items()} == {q: t[1] for q, t in TURNS.items()}
    if names != "trulens.csv":
        assert all(row["contexts"] == TURNS[q][0] for q, row in rows.items())
    assert "ShopBot" not in result.samples.read_text("utf-8")
    dataset = read_dataset(result.samples, result.labels, need_labels=False)
    assert decisions(result.verdicts, dataset) == RIGHT
    if names in TRACES:
        first, second, third = (rows[question] for question in TURNS)
        assert [row["group"] for row in (first, second, third)] == ["c1", "c1", "c2"]
        assert [turn["content"] for turn in second["earlier_turns"]] == [
            first["question"],
            first["answer"],
        ]
        assert "earlier_turns" not in first | third
        assert first["generator"] == "shop-model-7"
    if names in RATED:
        labels = dataset.labels.merge(dataset.samples, on="id")
        assert dict(zip(labels["question"], labels["label"], strict=True)) == RIGHT
        assert [rows[question]["feedback"] for question in TURNS] == ["up", "down", "up"]


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_file_is_a_verdict_table_as_it_stands(name):
    assert decisions(EXPORTS / name, own_dataset()) == RIGHT


def test_a_tools_row_numbers_are_not_taken_for_the_samples_ids():
    assert decisions(EXPORTS / "inspect.json", own_dataset("213")) == RIGHT


def test_a_given_threshold_decides_in_place_of_the_tools():
    said = decisions(EXPORTS / "deepeval.json", own_dataset(), score_threshold=0.55)
    assert set(said.values()) == {"pass"}


def test_only_a_failed_call_of_promptfoo_is_a_failure(tmp_path):
    results = [
        {"vars": {"id": item}, "success": not reason, "failureReason": reason, "error": error}
        for item, reason, error in [("c", 0, None), ("b", 1, "too short"), ("a", 2, "timeout")]
    ]
    path = saved(tmp_path, {"results": {"prompts": [{"raw": "x"}], "results": results}})
    named = ReadOptions(columns={"id": "vars.id", "verdict": "success"})
    for given in ({}, {"options": named}):
        assert list(decisions(path, own_dataset(), **given).values()) == ["pass", "fail", "failure"]


def test_any_other_json_has_its_list_found_or_its_candidates_listed(tmp_path):
    rows = [
        {"id": item, "verdict": label} for item, label in zip("cba", RIGHT.values(), strict=True)
    ]
    assert decisions(saved(tmp_path, {"run": {"out": rows}}), own_dataset()) == RIGHT
    path = saved(tmp_path, {"run": {"models": [{"id": "a"}], "out": rows}})
    with pytest.raises(InputError, match=r"run.models \(1\), run.out \(3\).*--records run.out"):
        decisions(path, own_dataset())
    options = ReadOptions(records="run.out")
    assert decisions(path, own_dataset(), options=options) == RIGHT


def test_phoenix_goes_to_a_blind_sheet_and_a_run(cli, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("import", EXPORTS / "phoenix-spans.parquet", "--out", "in").status == 0
    assert (
        cli(
            "labels", "sheet", "in/samples.jsonl", "--rubric", "faithfulness", "--out", "b.xlsx"
        ).status
        == 0
    )
    book = load_workbook("b.xlsx")
    shown = str(list(book["labels"].values))
    assert "user: Do you ship to Oslo?" in shown
    assert not any(hidden in shown for hidden in ("ShopBot", "shop-model", "{"))
    for row in book["labels"].iter_rows(min_row=3):
        row[0].value = RIGHT[row[2].value]
    book.save("b.xlsx")
    asked = []
    server.script = lambda call: (
        asked.append(call.user) or verdict("fail" if "free" in call.user else "pass")
    )
    monkeypatch.setenv("OPENAI_BASE_URL", server.openai_url)
    monkeypatch.setenv("OPENAI_API_KEY", "made-up")
    Path("study.yaml").write_text(
        "samples: in/samples.jsonl\nlabels: b.xlsx\njudges: [{model: openai/judge}]"
    )
    outcome = cli("run", "study.yaml", "--out", "result")
    assert (outcome.status, "100" in outcome.out) in [(0, True), (1, True)], outcome.said
    assert all(("assistant: Yes, in five" in prompt) == ("free" in prompt) for prompt in asked)
    assert all(("earlier_turns" in prompt) == ("free" in prompt) for prompt in asked)
    assert len(asked) >= 3


CHAT = [{"role": "system", "content": "Secret"}, {"role": "user", "content": "Q"}]


@pytest.mark.parametrize(
    ("logged", "question"),
    [
        ({"args": [], "kwargs": {"query": "Q"}}, "Q"),
        (json.dumps({"messages": CHAT, "model": "m"}), "Q"),
        (repr({"topic": "Q", "system_prompt": "Secret"}), "Q"),
        ({"messages": [["system", "Secret"], ["human", "Q"]]}, "Q"),
        ([{"role": "user", "content": [{"type": "text", "text": "Q"}, {"type": "image"}]}], "Q"),
        ('"Dune" is by whom?', '"Dune" is by whom?'),
        (CHAT[:1], None),
        (json.dumps(CHAT)[:-9], None),
        ({"a": "one", "b": "two"}, None),
    ],
)
def test_the_question_is_never_raw_json_or_the_system_prompt(logged, question):
    assert question_in(logged) == (question, [])


def test_the_answer_is_what_the_assistant_said_last():
    reply = {"role": "assistant", "content": [{"type": "thinking", "text": "Hm"}, {"text": "A"}]}
    assert answer_in({"choices": [{"message": reply}], "model": "m"}) == "A"
    assert answer_in({"messages": [*CHAT, reply]}) == "A"
    assert answer_in({"messages": CHAT}) is None
    assert answer_in({"error": "timeout"}) is None


def test_what_cannot_be_placed_is_counted_and_can_be_named(tmp_path):
    def trace(item, given):
        return {"id": item, "timestamp": 1, "input": given, "output": "A"}

    scores = [{"traceId": item, "name": "qa", "source": "API", "value": 1} for item in "ax"]
    path = saved(tmp_path, [trace("a", "Q"), trace("b", {"x": "Q", "y": "en"}), *scores])
    first = calibrate.import_traces(path, out=tmp_path / "1")
    assert (first.items, first.labels) == (1, None)
    assert "1 trace left out, with no readable question" in first.warnings[0]
    assert "1 score left out" in first.warnings[1]
    second = calibrate.import_traces(
        path, out=tmp_path / "2", columns={"question": "x"}, labels="qa"
    )
    assert (second.items, second.verdicts, second.labels.name) == (2, None, "labels.csv")
    with pytest.raises(InputError, match="exists"):
        calibrate.import_traces(path, out=tmp_path / "2")
    path.write_text(path.read_text()[:-9])
    with pytest.raises(InputError, match="not valid JSON"):
        calibrate.import_traces(path, out=tmp_path / "3")


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_streaming_finds_the_same_records_however_the_file_is_cut(size, monkeypatch):
    monkeypatch.setattr(json_stream, "_CHARACTERS_AT_ONCE", size)
    rows = [{"n": number, "text": '],"}' * 40} for number in range(4)]
    text = json.dumps({"n": float("nan"), "a": [{"b": rows[:1]}, {"b": []}, {"b": rows[1:]}]})
    assert list(json_stream.streamed_records(io.StringIO(text + '\n{"n": 9}'), ["a.b"])) == [
        *rows,
        {"n": 9},
    ]


def test_a_result_file_saved_from_a_spreadsheet_imports_alike(tmp_path):
    table = pd.read_csv(EXPORTS / "ragas.csv").rename(columns=lambda c: c.replace("_", " ").title())
    table["User Input"] = table["User Input"].str.replace(" ", "\xa0")
    table.to_csv(tmp_path / "r.csv", sep=";", decimal=",", index=False)
    again = calibrate.import_traces(tmp_path / "r.csv", out=tmp_path / "again")
    assert again.verdicts.read_bytes() == imported("ragas.csv", tmp_path).verdicts.read_bytes()
