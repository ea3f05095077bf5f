"""The user's system answers, and the file goes on to labels, a study and a certificate.

The files in ragas/ were written by Ragas 0.4.3's `to_csv`, `to_jsonl` and `to_pandas`.
"""

import json
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import calibrate
from calibrate.core.messages import localize
from calibrate.data.schema.generated import model_written
from calibrate.data.schema.samples import read_samples
from tests.calling.labs import NO_GATES, write_study
from tests.generating.shop import rag, write_documents

RAGAS = Path(__file__).parent / "ragas"
QUESTIONS = pd.DataFrame({"question": ["One?", "Two?", "Three?"]})
HOW = "calibrate generate FILE --system"


@pytest.mark.parametrize("name", ["testset.csv", "testset.jsonl", "testset-pandas.csv"])
def test_a_ragas_test_set_is_model_written_and_can_be_answered(name):
    assert model_written(read_samples(RAGAS / name)).all()
    with pytest.raises(calibrate.InputError, match=HOW):
        calibrate.labels_sheet(RAGAS / name, rubric="faithfulness", out="sheet.xlsx")
    with pytest.raises(calibrate.InputError, match=HOW):
        calibrate.import_traces([RAGAS / name], out="imported")

    calibrate.generate(RAGAS / name, system=rag, out="v1.csv")

    samples = read_samples("v1.csv")
    assert model_written(samples).all()
    assert samples["contexts"][1] == ["A year.", "About 会员每月有几张免运费券？"]
    assert samples["relevant_contexts"][2][1] == samples["relevant_contexts"][0][0]
    assert samples["group"][0] == samples["group"][2] != samples["group"][1]


def test_the_mark_survives_an_import_of_ragas_results():
    scored = pd.read_csv(RAGAS / "testset.csv").assign(response=list("abc"), faithfulness=0.5)
    scored.to_csv("scored.csv", index=False)
    imported = calibrate.import_traces(["scored.csv"], out="imported")
    assert model_written(read_samples(imported.samples)).all()


async def later(question):
    return "Yes.", ["A year."]


@pytest.mark.parametrize(
    "system",
    [
        later,
        lambda _: {"Response": "Yes.", "retrieved_contexts": [{"text": "A year."}]},
        lambda _: {"result": "Yes.", "source_documents": [SimpleNamespace(page_content="A year.")]},
    ],
)
def test_what_a_system_may_return(system):
    samples = calibrate.generate(QUESTIONS, system=system, out="v1.jsonl").samples
    assert samples[["answer", "contexts"]].to_numpy().tolist() == [["Yes.", ["A year."]]] * 3


def test_an_answer_alone_gets_no_passages_and_no_answer_is_a_failure():
    made = calibrate.generate(QUESTIONS, system={"One?": "Yes."}.get, out="v1.jsonl")
    assert ("contexts" in made.samples, made.unanswered) == (False, 2)
    assert "returned no passages" in made.warnings[0]


@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_one_failure_loses_nothing_and_only_it_is_asked_again(cli, suffix):
    QUESTIONS.to_csv("questions.csv", index=False)
    source = "def answer(question):\n    return {}, ['A year.']\n"
    Path("mine.py").write_text(source.format("{'One?': 'First.', 'Three?': ''}[question]"))

    ran = cli("generate", "questions.csv", "--system", "mine:answer", "--out", f"v1{suffix}")

    assert ran.status == 3
    assert "1 question has no answer yet: mine:answer raised KeyError" in ran.said
    with pytest.raises(calibrate.InputError, match="the system failed on it"):
        calibrate.labels_sheet(f"v1{suffix}", rubric="faithfulness", out="sheet.xlsx")
    Path("mine.py").write_text(source.format("'Second.'"))
    again = cli(*ran.out.partition("Next: calibrate ")[2].split())
    answers = read_samples(f"v1-answered{suffix}")["answer"].fillna("")
    assert answers.tolist() == ["First.", "Second.", ""]
    assert cli(*again.out.partition("Next: calibrate ")[2].split()).status == 0


def test_answers_outlast_an_interruption_but_never_reach_another_version():
    asked = []

    def system(question):
        asked.append(question)
        return f"Answer {len(asked)}.", []

    def interrupt(progress):
        if progress.done == 2:
            raise calibrate.StoppedError("interrupted")

    with pytest.raises(calibrate.StoppedError):
        calibrate.generate(QUESTIONS, system=system, out="v1.jsonl", progress=interrupt)
    first = calibrate.generate(QUESTIONS, system=system, out="v1.jsonl").samples
    assert len(asked) == 3
    Path("v1.jsonl").unlink()
    second = calibrate.generate(first.assign(label="pass"), system=system, out="v1.jsonl").samples
    assert second["answer"].tolist() == ["Answer 4.", "Answer 5.", "Answer 6."]
    assert (second["id"].equals(first["id"]), "label" in second) == (True, False)
    assert list(Path().iterdir()) == [Path("v1.jsonl")]


def test_from_documents_to_a_certificate_that_states_its_scope(tmp_path, generate, cli):
    generate(write_documents(tmp_path / "docs", 10), 20, out="q.jsonl")
    with pytest.raises(calibrate.InputError, match=HOW):
        calibrate.labels_sheet("q.jsonl", rubric="faithfulness", out="sheet.xlsx")
    calibrate.generate("q.jsonl", system=rag, out="v1.jsonl")
    calibrate.split("v1.jsonl", out="split.csv", dev=0.4)
    chosen = calibrate.labels_next("split.csv", out="batch.jsonl").samples
    calibrate.labels_sheet("batch.jsonl", rubric="faithfulness", out="sheet.xlsx")
    chosen[["id"]].assign(label=(["pass", "fail"] * 10)[: len(chosen)]).to_csv("labels.csv")
    judge = {"name": "overlap", "model": "builtin/word-overlap"}
    study = write_study(tmp_path, [judge], labels="labels.csv", policy=NO_GATES)
    study.write_text(study.read_text().replace("samples.jsonl", "batch.jsonl"))

    result = calibrate.run(study, out="result")

    said = f"A model wrote {len(chosen)} of the {len(chosen)} test questions"
    stored = json.loads(Path("result/result.json").read_text("utf-8"))
    assert said in stored["judges"]["overlap"]["certificate"]["outside_scope"][0]
    assert said in Path("result/report.html").read_text("utf-8")
    checked = cli("check", "result", "--judge", "overlap", "--study", study)
    assert (checked.status, said in checked.said) == (0, True)
    [note, *_] = result.findings.result.judge("overlap").certificate.outside_scope
    assert "由模型编写" in localize("zh", note)
    scoring = {"study": study, "judge": "overlap", "spot_check": 5}
    with pytest.raises(calibrate.InputError, match=HOW):
        calibrate.score(result, "q.jsonl", out="unanswered", **scoring)
    assert said not in str(calibrate.score(result, "v1.jsonl", out="scored", **scoring))
    real = read_samples("v1.jsonl").drop(columns="question_by_model")
    assert said in calibrate.score("result", real, out="real", **scoring)["warnings"][0]
    assert model_written(read_samples("scored/queue.csv")).all()


def test_only_marked_test_items_narrow_the_scope():
    table = pd.DataFrame(
        {"label": ["pass", "fail"] * 6, "split": ["dev"] * 4 + ["test"] * 8}
    ).assign(gpt=lambda rows: rows["label"])

    def scope(marked):
        marks = ["a synthesizer"] * marked + [None] * (12 - marked)
        samples = table.assign(synthesizer_name=marks)
        result = calibrate.certify(samples, judge="gpt", policy=NO_GATES)
        return " ".join(result.findings.result.judge("gpt").certificate.outside_scope)

    assert "A model wrote" not in scope(4)
    assert "A model wrote 2 of the 8" in scope(6)
