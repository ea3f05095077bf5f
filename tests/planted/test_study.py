import json
import re

import pandas as pd
import pytest
import yaml
from scipy.stats import beta

import calibrate
from calibrate.core.planted import FAULT_KINDS
from calibrate.core.records import Dataset
from calibrate.core.scales import BINARY
from calibrate.ensembles.planted import shown_to_all
from calibrate.report.planted import described
from calibrate.results.planted import PlantedExample
from calibrate.rubrics.planted.faults import Fault

JUDGES = """
def exact(sample):
    assert set(sample) <= {"id", "question", "contexts", "answer", "split"}
    return sample["answer"] in sample["contexts"]

def blind_to_numbers(sample):
    def bare(text):
        return "".join(each for each in text if not each.isdigit())
    return bare(sample["answer"]) in map(bare, sample["contexts"])

def fails_all(sample):
    return False

def silent_on_damage(sample):
    return exact(sample) or (False if "rubbish" in sample["answer"] else None)
"""
EASY = {"min_agreement": 0.6, "min_kappa": None, "min_recall": None, "max_length_bias": None}
PASSES = 30


def judge(function, planted=("number", "negation"), **settings):
    model = f"python/planted_judges:{function}"
    return {"name": function, "model": model, "planted": list(planted), **settings}


@pytest.fixture
def study(tmp_path):
    """Thirty good answers and ten bad ones. With `dev`, the first six are dev items."""
    (tmp_path / "planted_judges.py").write_text(JUDGES)

    def write(*judges, policy=None, dev=False, reverse=False, **settings):
        rows = []
        for n in range(PASSES + 10):
            word = "".join(chr(97 + int(digit)) for digit in f"{n:03}")
            fact = f"The {word}ish {word}er is {n + 20} {word}s."
            answer = fact if n < PASSES else f"Utter {word} rubbish."
            row = {"id": f"i{n:02}", "question": f"{word}?", "contexts": [fact], "answer": answer}
            rows.append(row | ({"split": "dev" if n < 6 else "test"} if dev else {}))
        table = pd.DataFrame(rows[::-1] if reverse else rows)
        table.to_json(tmp_path / "samples.jsonl", orient="records", lines=True)
        passed = table["answer"].str.startswith("The").map({True: "pass", False: "fail"})
        table[["id"]].assign(label=passed).to_csv(tmp_path / "labels.csv", index=False)
        given = {"samples": "samples.jsonl", "labels": "labels.csv", "judges": list(judges)}
        given |= {"policy": EASY | (policy or {}), **settings}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(given))
        return tmp_path / "study.yaml"

    return write


def caught(found, kind):
    return found["metrics"][f"caught_{kind}"]


def test_the_share_caught_of_each_kind(study):
    others = map(judge, ("blind_to_numbers", "fails_all", "silent_on_damage"))
    result = calibrate.run(study(judge("exact", FAULT_KINDS), *others)).to_dict()
    exact, blind, harsh, silent = result["judges"].values()
    for kind in ("number", "negation", "addition", "passages"):
        assert (caught(exact, kind)["estimate"], caught(exact, kind)["n"]) == (1, PASSES)
    alpha = result["error_budget"]["per_bound"]
    assert caught(exact, "number")["low"] == pytest.approx(beta.ppf(alpha, PASSES, 1))
    assert caught(exact, "entity")["estimate"] is None
    assert "applies to no answer" in exact["planted"]["kinds"]["entity"]["note"]
    assert [caught(blind, kind)["estimate"] for kind in ("number", "negation")] == [0, 1]
    assert "0% of changed numbers." in blind["planted"]["caution"]
    assert exact["planted"]["caution"] is None
    assert caught(harsh, "number")["estimate"] is None
    assert caught(silent, "number")["estimate"] == 0
    assert silent["failures"] == {}


def test_planting_changes_no_certificate_try_or_other_figure(study, tmp_path):
    before = calibrate.run(study(judge("blind_to_numbers", ())), out=tmp_path / "out").to_dict()
    path = study(judge("blind_to_numbers"))
    assert calibrate.check(tmp_path / "out", "blind_to_numbers", study=path)
    assert calibrate.dry_run(path).judges[0].calls == 2 * PASSES
    after = calibrate.run(path, out=tmp_path / "again").to_dict()
    found = after["judges"]["blind_to_numbers"]
    for key in ("caught_number", "caught_negation"):
        del found["metrics"][key]
    del found["planted"]
    found["usage"] = before["judges"]["blind_to_numbers"]["usage"]
    assert after == before
    assert calibrate.check(tmp_path / "out", "blind_to_numbers", study=path)
    assert "misses most" in calibrate.check(tmp_path / "again", "blind_to_numbers").warnings[0]


def test_the_order_of_rows_changes_no_fault(study):
    calibrate.run(study(judge("exact", FAULT_KINDS)))
    assert calibrate.dry_run(study(judge("exact", FAULT_KINDS), reverse=True)).judges[0].calls == 0


def test_a_limit_is_a_gate(study, tmp_path):
    judges = judge("exact"), judge("blind_to_numbers"), judge("exact", (), name="none", repeats=2)
    path, said = study(*judges, policy={"min_caught": {"number": 0.8}}), []
    calibrate.run(path, out=tmp_path / "out", notify=said.append, early_stop=True)
    found = calibrate.Result.load(tmp_path / "out").to_dict()["judges"]
    assert [each["gates"]["caught_number"] for each in found.values()] == [
        "passed",
        "failed",
        "unmeasured",
    ]
    assert "planted: [number]" in found["none"]["reasons"][0]
    assert any("none cannot be certified" in warning for warning in said)
    eased = calibrate.run(study(*judges, policy={"min_caught": {"number": 0.1}})).to_dict()
    assert any("eased" in warning for warning in eased["warnings"])


def test_planted_faults_alone_certify_nothing(study):
    policy = {"min_agreement": None, "min_caught": {"number": 0.8}}
    with pytest.raises(calibrate.InputError, match="cannot stand in for people's labels"):
        calibrate.run(study(judge("exact"), policy=policy))
    assert calibrate.Policy(**policy, max_gap_to_raters=0.05).min_caught == {"number": 0.8}
    with pytest.raises(calibrate.InputError, match="a share for each kind"):
        calibrate.run(study(judge("exact"), policy={"min_caught": 0.8}))


def test_an_example_is_cut_between_words():
    was = "Afterwards " * 5 + "it took 18 months" + " altogether" * 5
    example = PlantedExample(id="1", caught=False, was=was, now=was.replace("18", "27"))
    words = set(re.findall(r"[A-Za-z]+", described(example)))
    assert words == {"Afterwards", "it", "took", "months", "altogether", "became"}


def test_examples_come_from_dev_and_never_show_without_text(study, tmp_path, cli):
    path = study(judge("blind_to_numbers", ["number", "addition"]), dev=True)
    shown = cli("run", path, "--out", tmp_path / "out")
    stored = json.loads((tmp_path / "out" / "result.json").read_text())
    kinds = stored["judges"]["blind_to_numbers"]["planted"]["kinds"]
    assert kinds["number"]["counted"] == PASSES - 6
    assert kinds["number"]["examples"][0]["was"] == "The aaaish aaaer is 20 aaas."
    assert kinds["addition"]["examples"][0]["now"][4:7] in ("aab", "aac", "aad", "aae", "aaf")
    assert "aaaish" in shown.out
    result = calibrate.Result.load(tmp_path / "out")
    assert "aaaish" in result.to_html(language="zh")
    assert "aaaish" not in result.to_html(text=False)
    hidden = cli("run", path, "--out", tmp_path / "bare", "--no-text")
    assert "Changed numbers" in hidden.out
    assert "aaaish" not in hidden.out + (tmp_path / "bare" / "result.json").read_text()


def test_combined_judges_get_the_kinds_that_all_members_have(study):
    members = judge("exact"), judge("blind_to_numbers", ["number"]), judge("fails_all", ["number"])
    panel = {"name": "panel", "panel": [each["name"] for each in members]}
    found = calibrate.run(study(*members, panel)).to_dict()["judges"]["panel"]
    assert (caught(found, "number")["estimate"], caught(found, "number")["n"]) == (1, PASSES)
    assert found["planted"]["kinds"]["number"]["examples"][0]["was"]
    assert "caught_negation" not in found["metrics"]


def test_a_judge_that_reads_text_features_is_given_the_damaged_text():
    samples = pd.DataFrame({"id": ["a", "b"], "answer": ["It is 2.", "No."]})
    dataset = Dataset(samples.assign(contexts=[["x"], ["y"]]), samples, BINARY)
    faults = Fault("It is 2.", "It is 5."), Fault(passages_of="a")
    details = [json.dumps(fault.to_details()) for fault in faults]
    asked = pd.DataFrame({"id": ["a", "b"], "judge": "member", "details": details})
    damaged = shown_to_all(asked, ["member"], dataset, reads_text=True)[1].samples
    assert damaged[["answer", "contexts"]].to_numpy().tolist() == [
        ["It is 5.", ["x"]],
        ["No.", ["x"]],
    ]


def test_a_queue_counts_its_labelled_answers(study):
    path = study(judge("exact"), sampling={"size": 40, "pool": 40})
    found = calibrate.run(path).to_dict()["judges"]["exact"]
    assert caught(found, "number")["estimate"] == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"planted": ["numbers"]}, "the kinds are number, negation"),
        ({"rubric": "conciseness"}, "does not hold an answer to passages"),
        ({"rubric": "context-relevance"}, "does not hold an answer to passages"),
        ({"rubric": "completeness"}, "may still deserve a pass"),
        ({"rubric": "answer-correctness", "planted": ["passages"]}, "may still deserve a pass"),
    ],
)
def test_a_fault_that_makes_no_sense_is_refused(study, settings, message):
    with pytest.raises(calibrate.InputError, match=message):
        calibrate.dry_run(study(judge("exact") | settings))


@pytest.mark.parametrize(
    ("scale", "labels", "message"), [("pairwise", "ab", "a pair has no"), ("1-5", "15", "pass_at")]
)
def test_labels_without_a_pass_are_refused(study, tmp_path, scale, labels, message):
    path = study(judge("exact"), scale=scale)
    (tmp_path / "labels.csv").write_text("id,label\ni00,{}\ni01,{}\n".format(*labels))
    with pytest.raises(calibrate.InputError, match=message):
        calibrate.dry_run(path)
